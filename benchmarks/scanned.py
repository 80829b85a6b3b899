"""A daily run's queries, bytes and time on Trino, the stand-in for Athena: `make bench-aws`."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

from assay.project.landing import Arrivals
from benchmarks.generate import generate
from benchmarks.measure import measure
from benchmarks.projects import DBT

# It belongs to the tests, and has no types.
harness = import_module("harness")


def show(name: str, queries: list[Any]) -> int:
    total = sum(int(query.bytes_scanned) for query in queries)
    print(f"\n{name}: {len(queries)} queries, {total / 1e6:,.1f} MB")
    for query in sorted(queries, key=lambda query: -query.bytes_scanned)[:8]:
        words = " ".join(query.sql.rpartition("*/")[2].split())
        print(f"  {query.bytes_scanned / 1e6:8.1f} MB  {words[:110]}")
    return total


def assay_queries(lab: Any) -> list[Any]:
    """Those of `assay run`. Landing makes none, and the caller has done it without Spark."""
    before = len(lab.scope.queries())
    with mock.patch("assay.project.landing.land_datasets", return_value=Arrivals()):
        lab.assay("run").expect(0)
    return list(lab.scope.queries()[before:])


def plain_queries(lab: Any, folder: Path) -> list[Any]:
    """Over the same Bronze Parquet, which costs far less to scan than the CSV files."""
    shutil.copytree(Path(__file__).with_name("plain_dbt"), folder)
    before = len(lab.scope.queries())
    with mock.patch.dict(os.environ, ASSAY_BENCHMARK=lab.name):
        measure([DBT, "build", "--target", "athena"], folder)
    return list(lab.scope.queries()[before:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--wait", type=float, default=1.5, help="seconds added to each query")
    options = parser.parse_args()
    rows, daily = options.rows, options.rows // 100
    with tempfile.TemporaryDirectory() as scratch:
        lab = harness.AthenaLab(Path(scratch), example=True)
        inbox = lab.root / "inbox" / "orders"
        shutil.rmtree(inbox)
        generate(inbox, rows)
        lab.land()
        assay_queries(lab)
        generate(inbox, daily, files=1, seed=2, first=rows - daily // 10)
        lab.land()
        lab.scope.delay_queries(options.wait)
        start = time.perf_counter()
        ours = show(f"Assay, {daily:,} more rows", assay_queries(lab))
        middle = time.perf_counter()
        theirs = show("Plain dbt", plain_queries(lab, Path(scratch) / "plain"))
        seconds = f"{middle - start:.0f} s against {time.perf_counter() - middle:.0f} s"
        gold = "select * from {}gold_restaurant_metrics order by 1, 2"
        if lab.tuples(gold.format("")) != lab.tuples(gold.format(f"{lab.name}_plain.")):
            sys.exit("The two gold tables differ.")
    print(f"\nAssay scans {ours / theirs:.3f} of plain dbt's bytes, in {seconds}; gold agrees.")


if __name__ == "__main__":
    main()
