"""Landing each format, against its library alone: `python -m benchmarks.formats [FORMAT...]`."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq

from benchmarks.generate import HEADER, Shape
from benchmarks.measure import Cost, measure

# As a supplier's system would have them.
TYPED = """
select * replace (
    try_cast(ordered_at as timestamp) as ordered_at,
    try_cast(ltrim(order_total, '$') as decimal(12, 2)) as order_total,
    try_cast(delivery_minutes as integer) as delivery_minutes
)
from texts
"""
RUNS = 3
SIZES = {
    **dict.fromkeys(("csv", "zip", "parquet", "jsonl"), (1_000_000, 10_000_000)),
    **dict.fromkeys(("json", "xlsx"), (100_000, 1_000_000)),
    "ods": (100_000,),
    "xls": (65_000,),
}


def save(csv: Path, path: Path) -> None:
    form = path.suffix[1:]
    if form == "csv":
        csv.rename(path)
    elif form == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(csv, csv.name)
    elif form in ("parquet", "jsonl", "json"):
        options = "(array true)" if form == "json" else ""
        duckdb.register("texts", _text(csv)).execute(f"copy ({TYPED}) to '{path}' {options}")
    else:
        command = ["soffice", "--headless", "--convert-to", form, "--outdir", str(path.parent)]
        subprocess.run(
            [*command, csv.rename(csv.with_stem(path.stem))], capture_output=True, check=True
        )


def _workbook(path: Path) -> pa.Table:
    from python_calamine import CalamineWorkbook

    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    header, *rows = sheet.to_python()
    return pa.table([list(map(str, cells)) for cells in zip(*rows, strict=True)], header)


def _text(file: object) -> pa.Table:
    types = dict.fromkeys(HEADER.split(","), pa.string())
    return pyarrow.csv.read_csv(
        file, convert_options=pyarrow.csv.ConvertOptions(column_types=types)
    )


def _zip(path: Path) -> pa.Table:
    with zipfile.ZipFile(path) as archive:
        return _text(archive.open(archive.namelist()[0]))


LIBRARIES: dict[str, Callable[[Path], pa.Table]] = {
    "csv": _text,
    "zip": _zip,
    "parquet": pq.read_table,
    "jsonl": pyarrow.json.read_json,
    "json": lambda path: pa.Table.from_pylist(json.loads(path.read_bytes())),
    **dict.fromkeys(("xlsx", "ods", "xls"), _workbook),
}


def with_library(path: Path) -> None:
    pq.write_table(LIBRARIES[path.suffix[1:]](path), "alone.parquet")


def with_assay(path: Path) -> None:
    from glue_ingest.bronze.land import land
    from glue_ingest.bronze.store import LocalStore
    from glue_ingest.formats.settings import Column, Settings

    settings = Settings("orders", tuple(map(Column, HEADER.split(","))))
    [delivery] = land(settings, LocalStore(path.parent), LocalStore(Path("bronze"))).landed
    if delivery.state != "landed":
        sys.exit(delivery.reason)


def compare(form: str, rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        Shape(rows=rows, files=1).write(root / "source")
        (path := root / "inbox" / f"orders.{form}").parent.mkdir()
        save(next(root.glob("source/**/*.csv")), path)
        start = (
            f"import sys; sys.path.insert(0, {str(Path.cwd())!r}); import benchmarks.formats as f"
        )
        costs: dict[str, list[Cost]] = {"with_assay": [], "with_library": []}
        for way in [*costs] * RUNS:
            shutil.rmtree(root / "bronze", ignore_errors=True)
            code = f"{start}; f.{way}(f.Path({str(path)!r}))"
            costs[way].append(measure([sys.executable, "-c", code], root))
    ours, theirs = (sorted(each, key=lambda c: c.seconds)[RUNS // 2] for each in costs.values())
    both = "".join(f"{c.seconds:8.1f} s{c.peak_bytes / 1e9:6.2f} GB" for c in (ours, theirs))
    print(f"{form:<8}{rows:>11,}{both}{ours.seconds / theirs.seconds:7.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", help=f"any of {', '.join(SIZES)}; all, if none")
    print(f"{'':<8}{'rows':>11}{'landing':>19}{'the library':>19}")
    for form in parser.parse_args().formats or SIZES:
        for rows in SIZES[form]:
            compare(form, rows)


if __name__ == "__main__":
    main()
