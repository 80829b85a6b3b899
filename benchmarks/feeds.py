"""Whether history slows a feed down: `python -m benchmarks.feeds`.

Under the stand-in, `--athena` counts the bytes that a snapshot scans instead.
"""

import argparse
import shutil
import statistics
import tempfile
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from benchmarks.generate import generate
from benchmarks.measure import measure
from benchmarks.projects import ASSAY, DBT, new_project

KEY = "{key: [order_id]}"
FIRST_DAY = date(2025, 1, 1)


def set_feed(root: Path, settings: str) -> None:
    file = root / "models/orders/orders.yml"
    file.write_text(file.read_text().replace(KEY, settings))


def write_snapshots(root: Path, rows: int, days: range) -> None:
    """Each day a hundredth of the rows leave, as many come, and as many change."""
    whole = root / "all"
    if not whole.exists():
        generate(whole, 3 * rows, files=1)
    header, *lines = next(whole.iterdir()).read_text(encoding="utf-8").splitlines()
    # A row with no key would hold every snapshot that removes any.
    lines = [line for line in lines if not line.startswith(",")]
    inbox = root / "inbox/orders"
    inbox.mkdir(exist_ok=True)
    for day in days:
        own = lines[day * rows // 100 :][:rows]
        own[day % 100 :: 100] = [line.replace("North", "South") for line in own[day % 100 :: 100]]
        file = inbox / f"orders_{FIRST_DAY + timedelta(day)}.csv"
        file.write_text("\n".join([header, *own, ""]), encoding="utf-8")


def snapshots(root: Path, rows: int, days: int, runs: int, run: Callable[[], float]) -> list[float]:
    """The median cost of the days from the second on, and of the last ones."""
    set_feed(root, "{key: [order_id], feed: snapshot}")
    costs, done = [], 0
    for first in (1, days - 1):
        # The days between are loaded at once, and the run after that clears up behind them.
        for backlog in filter(None, (range(done, first - 1), range(first - 1, first))):
            write_snapshots(root, rows, backlog)
            run()
        each = []
        for done in range(first + 1, first + runs + 1):
            write_snapshots(root, rows, range(done - 1, done))
            each.append(run())
        costs.append(statistics.median(each))
    return costs


def first_load(root: Path, inbox: Path, settings: str) -> float:
    (new_project(root) / "inbox/orders").symlink_to(inbox)
    set_feed(root, settings)
    measure([DBT, "parse"], root)
    return measure([ASSAY, "run"], root).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--days", type=int, default=100)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--athena", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if options.athena:
            from benchmarks.scanned import assay_queries, harness, show

            lab = harness.AthenaLab(folder, example=True)
            shutil.rmtree(lab.root / "inbox/orders")

            def scanned() -> int:
                lab.land()
                return show("A run", assay_queries(lab))

            early, late = snapshots(lab.root, options.rows, options.days, 1, scanned)
            print(f"\nSnapshot {options.days} scans {late / early:.2f} times the second's bytes.")
            return
        root = new_project(folder / "snapshots")
        early, late = snapshots(
            root, options.rows, options.days, 3, lambda: measure([ASSAY, "run"], root).seconds
        )
        print(f"Snapshot 2: {early:.1f} s. {options.days}: {late:.1f} s, {late / early:.2f}x")
        generate(folder / "inbox", 100 * options.files, files=options.files)
        keyed = first_load(folder / "keyed", folder / "inbox", KEY)
        plain = first_load(folder / "plain", folder / "inbox", "{}")
        print(f"{options.files:,} files: {keyed:.1f} s with a key, {plain:.1f} s without")


if __name__ == "__main__":
    main()
