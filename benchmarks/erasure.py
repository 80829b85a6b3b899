"""Erasing a person who is in one file, against the first load: `python -m benchmarks.erasure`."""

import tempfile
from pathlib import Path

from benchmarks.generate import generate
from benchmarks.measure import Cost, at_two_sizes, measure
from benchmarks.projects import ASSAY, DBT, new_project


def costs(rows: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        root = new_project(Path(scratch) / "shop")
        generate(root / "inbox/orders", rows)
        measure([DBT, "parse"], root)
        found = {
            "first load": measure([ASSAY, "run"], root),
            "erase": measure([ASSAY, "erase", "orders", "order_id", "O000000001", "--yes"], root),
        }
        generate(root / "inbox/orders", rows // 100, files=1, first=rows)
        return found | {"1% more": measure([ASSAY, "run"], root)}


if __name__ == "__main__":
    at_two_sizes("Erasure", costs)
