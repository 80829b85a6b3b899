"""Assay and plain dbt in turn, on the same files: `python -m benchmarks.compare`."""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.generate import generate
from benchmarks.measure import Cost, measure

TOOLS = Path(sys.executable).parent
COMMANDS: dict[str, list[str | Path]] = {
    "Assay": [TOOLS / "assay", "run"],
    "plain dbt": [TOOLS / "dbt", "build"],
}


def make_projects(folder: Path, inbox: Path) -> dict[str, Path]:
    projects = {"Assay": folder / "assay_project", "plain dbt": folder / "plain_dbt"}
    subprocess.run([TOOLS / "assay", "init", projects["Assay"]], check=True, capture_output=True)
    shutil.copytree(Path(__file__).with_name("plain_dbt"), projects["plain dbt"])
    for project in projects.values():
        shutil.rmtree(project / "inbox", ignore_errors=True)
        (project / "inbox").symlink_to(inbox)
        # A project in daily use has been parsed before.
        measure([TOOLS / "dbt", "parse"], project)
    return projects


def gold(project: Path) -> list[tuple[Any, ...]]:
    with duckdb.connect(project / "warehouse.duckdb", read_only=True) as warehouse:
        return warehouse.sql("from gold_restaurant_metrics order by all").fetchall()


def clear(project: Path) -> None:
    shutil.rmtree(project / "bronze", ignore_errors=True)
    (project / "warehouse.duckdb").unlink(missing_ok=True)


def race(title: str, projects: dict[str, Path], runs: int, prepare: Callable[[int], None]) -> None:
    costs: dict[str, list[Cost]] = {name: [] for name in projects}
    for run in range(runs):
        prepare(run)
        for name, project in projects.items():
            costs[name].append(measure(COMMANDS[name], project))
        if gold(projects["Assay"]) != gold(projects["plain dbt"]):
            sys.exit(f"{title}: the two gold tables differ.")

    print(f"\n{title}, median of {runs}; gold agrees")
    medians = {name: statistics.median(c.seconds for c in each) for name, each in costs.items()}
    for name, seconds in medians.items():
        peak = max(cost.peak_bytes for cost in costs[name])
        print(f"  {name:<10}{seconds:7.1f} s{seconds / medians['Assay']:7.2f}x{peak / 1e9:7.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    rows, daily = options.rows, max(options.rows // 100, 10)

    with tempfile.TemporaryDirectory() as scratch:
        orders = Path(scratch) / "inbox" / "orders"
        generate(orders, rows)
        projects = make_projects(Path(scratch), orders.parent)

        def start_afresh(run: int) -> None:
            for project in projects.values():
                clear(project)

        def add_a_day(run: int) -> None:
            # A tenth of the ids are those of the latest orders, which so are updated.
            first = rows + run * daily - daily // 10
            generate(orders, daily, files=1, seed=2 + run, first=first)

        race(f"First load of {rows:,} rows", projects, options.runs, start_afresh)
        race(f"{daily:,} more rows", projects, options.runs, add_a_day)


if __name__ == "__main__":
    main()
