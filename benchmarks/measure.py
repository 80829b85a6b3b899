"""Timing a whole process."""

import argparse
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import psutil

_SECONDS_BETWEEN_SAMPLES = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def measure(command: Sequence[str | Path], folder: Path, allowed: Sequence[int] = (0,)) -> Cost:
    """The wall time, and the most resident memory of the process and its children together."""
    environment = os.environ | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    log, has_ended = folder / "benchmark.log", Event()

    def watch(process: psutil.Process) -> int:
        peak = 0
        while not has_ended.wait(_SECONDS_BETWEEN_SAMPLES):
            peak = max(peak, _resident(process))
        return peak

    with log.open("w") as output, ThreadPoolExecutor(1) as background:
        start = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        peak = background.submit(watch, process)
        try:
            # With a timeout this would poll, and add up to 40 ms.
            code = process.wait()
            seconds = time.perf_counter() - start
        finally:
            has_ended.set()
    if code not in allowed:
        raise subprocess.SubprocessError(
            f"{command} exited with {code}:\n{log.read_text()[-3000:]}"
        )
    return Cost(seconds, peak.result())


def show_growth(title: str, unit: str, costs: dict[int, dict[str, Cost]]) -> None:
    """Print each step's cost at a small size and a large one, and how much its time grew."""
    (small, before), (large, after) = costs.items()
    print(f"\n{title}: {small:,} and {large:,} {unit}")
    for name in before:
        pair = (before[name], after[name])
        both = "".join(f"{cost.seconds:8.1f} s{cost.peak_bytes / 1e9:6.2f} GB" for cost in pair)
        print(f"  {name:<18}{both}{after[name].seconds / before[name].seconds:7.1f}x", flush=True)


def at_two_sizes(title: str, costs: Callable[[int], dict[str, Cost]]) -> None:
    """A benchmark's whole `main`."""
    parser = argparse.ArgumentParser(description=title)
    parser.add_argument("--rows", type=int, default=10_000_000, help="the larger size")
    rows = parser.parse_args().rows
    show_growth(title, "rows", {size: costs(size) for size in (rows // 10, rows)})


def _resident(process: psutil.Process) -> int:
    try:
        return sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
    except psutil.Error:
        return 0
