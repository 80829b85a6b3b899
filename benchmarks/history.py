"""A daily run, after a short history and a long one: `python -m benchmarks.history`."""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks.generate import Shape, generate
from benchmarks.measure import Cost, measure, show_growth
from benchmarks.projects import ASSAY, copy_orders, new_project

NEXT_ROWS = 1000
DAYS = 3
HISTORIES = {
    "rows": {n: Shape(n, files=n // 1_000_000) for n in (10_000_000, 100_000_000)},
    "datasets": {n: Shape(100_000, datasets=n) for n in (1, 10)},
    "files": {n: Shape(10 * n, files=n) for n in (20, 20_000)},
}


def daily_cost(shape: Shape) -> Cost:
    """The median of some days, on each of which one dataset gets a file."""
    with tempfile.TemporaryDirectory() as scratch:
        root = new_project(Path(scratch) / "shop")
        for name in shape.dataset_names[1:]:
            copy_orders(root, name)
        shape.write(root / "inbox")
        # A small file can have so many bad rows that it is held.
        measure([ASSAY, "run"], root, (0, 1))
        costs = []
        for day in range(DAYS):
            generate(root / "inbox/orders", NEXT_ROWS, files=1, first=shape.rows + day * NEXT_ROWS)
            costs.append(measure([ASSAY, "run"], root, (0, 1)))
    return Cost(statistics.median(c.seconds for c in costs), max(c.peak_bytes for c in costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=HISTORIES, default=list(HISTORIES))
    for unit in parser.parse_args().only:
        shapes = HISTORIES[unit].items()
        costs = {size: {f"{NEXT_ROWS:,} more rows": daily_cost(shape)} for size, shape in shapes}
        show_growth("History", unit, costs)


if __name__ == "__main__":
    main()
