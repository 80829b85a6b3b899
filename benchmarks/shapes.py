"""`assay run` on awkward shapes, each at two sizes: `python -m benchmarks.shapes [SHAPE...]`."""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.generate import SHAPES, Shape
from benchmarks.measure import Cost, measure, show_growth
from benchmarks.projects import (
    ASSAY,
    DBT,
    copy_orders,
    declare_extra_columns,
    limit_memory,
    new_project,
    set_date_order,
)

NEXT_ROWS = 1000
MEMORY_LIMIT = "6GB"


def costs(shape: Shape) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        root = new_project(Path(scratch) / "shop")
        for name in shape.dataset_names[1:]:
            copy_orders(root, name)
        if shape.style.extra_columns:
            declare_extra_columns(root, shape.style.extra_columns)
        if shape.style.date_order:
            set_date_order(root, shape.style.date_order)
        limit_memory(root, MEMORY_LIMIT)
        shape.write(root / "inbox")
        measure([DBT, "parse"], root)
        first = measure([ASSAY, "run"], root)
        more = min(NEXT_ROWS, shape.rows // 10)
        replace(shape, rows=more, files=1).write(root / "inbox", first=shape.rows)
        return {"first load": first, "a few more rows": measure([ASSAY, "run"], root)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"any of {', '.join(SHAPES)}; all, if none")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each shape's size")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"there is no shape {min(unknown)}")
    for name in options.shapes or SHAPES:
        unit, size, of_size = SHAPES[name]
        large = max(round(size * options.scale), 10)
        sizes = (large // 10, large)
        show_growth(name, unit, {size: costs(of_size(size)) for size in sizes})


if __name__ == "__main__":
    main()
