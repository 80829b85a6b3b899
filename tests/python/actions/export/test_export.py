"""`assay export` and `assay run --export`."""

import csv
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import Lab, column, rule

import assay
from assay.actions.export import folder
from assay.actions.export.files import Table, write_files
from assay.actions.export.folder import Export
from assay.output.errors import CannotRun

CANARY = "-777777777"
GOLD = "select count(*) as items, sum(price) as total from {{ ref('silver_items') }}"
PROJECT = SimpleNamespace(name="shop", target=SimpleNamespace(name="local"))


def listing(out):
    return json.loads((out / "listing.json").read_bytes())


def read(out):
    tables = listing(out)["tables"]
    return {name: pq.read_table(out / table["file"]) for name, table in tables.items()}


def shop(lab):
    price = column("price", "decimal(12, 2)", rule("range", "positive", above=0))
    lab.define("items", [column("id"), price, column("day", "date")], key=["id"])
    lab.write("models/gold_total.sql", GOLD)
    return lab


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = shop(new_lab())
    lab.write("models/gold_faults.sql", "select price from {{ ref('rejected_items') }}")
    lab.write("models/gold_health.sql", "select reason from {{ ref('dq_rule_results') }}")
    lab.deliver("items", "a.csv", f"id,price,day\n=1+1,1.50,2026-04-03\n007,2,\nx,{CANARY},\n")
    lab.deliver("items", "held.csv", f"id,price,day\ny,{CANARY},\n")
    lab.land()
    lab.dbt("build").expect(1)
    return lab


def test_parquet_has_the_same_types_on_both_engines_and_no_rejected_row(lab, tmp_path):
    said = lab.assay("export", str(tmp_path)).expect(0).out
    assert "rejected rows: gold_faults and gold_health." in said
    tables = read(tmp_path)
    assert list(tables) == ["gold_total", "dq_deliveries", "dq_rule_results", "silver_items"]
    assert tables["gold_total"].to_pylist() == [{"items": 2, "total": Decimal("3.50")}]
    silver = tables["silver_items"].sort_by("price").select(["id", "price", "day", "_warnings"])
    assert silver.to_pylist() == [
        {"id": "=1+1", "price": Decimal("1.50"), "day": date(2026, 4, 3), "_warnings": []},
        {"id": "007", "price": Decimal("2.00"), "day": None, "_warnings": []},
    ]
    assert silver.schema.types == [
        pa.string(),
        pa.decimal128(12, 2),
        pa.date32(),
        pa.list_(pa.string()),
    ]
    assert "over max_rejected" in str(tables["dq_deliveries"]["reason"].to_pylist())
    assert CANARY not in str([table.to_pylist() for table in tables.values()])
    assert {file.stem for file in (tmp_path / "current").iterdir()} == set(tables)


def test_a_query_gives_arrow(lab):
    sql = """select cast(null as varchar) as nothing, array[1, null] as numbers, 1e0 as double_,
        timestamp '2026-04-03 01:02:03.456789' as moment from silver_items"""
    with lab.entered():
        table = assay.query(sql, lab.root, target=lab.target)
        empty = assay.query(f"{sql} where false", target=lab.target)
    moment = datetime(2026, 4, 3, 1, 2, 3, 456789, UTC).replace(tzinfo=None)
    row = {"nothing": None, "numbers": [1, None], "double_": 1.0, "moment": moment}
    assert (table.to_pylist(), empty.schema, len(empty)) == ([row] * 2, table.schema, 0)


@pytest.mark.parametrize("new_lab", ["duckdb"], indirect=True)
def test_the_other_formats_and_rejected_rows_on_request(lab, tmp_path):
    lab.assay("export", str(tmp_path), "--format", "csv", "--rejected").expect(0)
    with (tmp_path / "current/silver_items.csv").open(newline="") as file:
        assert {row["id"] for row in csv.DictReader(file)} == {"'=1+1", "007"}
    for name in ("rejected_items", "gold_faults", "dq_deliveries"):
        assert CANARY in (tmp_path / f"current/{name}.csv").read_text()

    lab.assay("export", str(tmp_path), "--format", "xlsx").expect(0)
    assert [file.name for file in (tmp_path / "current").iterdir()] == ["tables.xlsx"]
    book = openpyxl.load_workbook(tmp_path / "current/tables.xlsx")
    assert list(book["gold_total"].values) == [("items", "total"), (2, 3.5)]
    assert listing(tmp_path)["tables"]["silver_items"]["rows"] == 2


def test_run_keeps_an_export_current_and_never_replaces_it_with_a_wrong_one(tmp_path):
    lab = shop(Lab(tmp_path))
    lab.write("tests/is_small.sql", "select * from {{ ref('gold_total') }} where total > 100")
    lab.write("models/gold_wait.sql", "select interval 2 day as wait")
    out, run = lab.root / "bi", ("run", "--if-new", "--export", "bi")
    lab.deliver("items", "a.csv", "id,price,day\na,1,\n")
    lab.assay(*run).expect(0)
    first = listing(out)
    assert read(out)["gold_wait"].to_pylist() == [{"wait": "2 days"}]
    assert lab.assay(*run).expect(0).out.startswith("Nothing new")
    assert "/bi/versions" in (lab.root / ".gitignore").read_text().splitlines()

    lab.deliver("items", "b.csv", "id,price,day\nb,500,\n")
    for _ in range(2):
        assert "Nothing was exported" in lab.assay(*run).expect(1).out
    assert "is_small" in lab.assay("export", "bi").expect(2).err
    assert listing(out) == first
    assert "inbox" in lab.assay("export", "inbox/items/out").expect(2).err


def publish(out, number, form="parquet", project=PROJECT):
    """As a run does, with tables that agree on `number` and take a while to write."""
    export, batch = Export(out, form), pa.record_batch({"run": [number] * 50_000})
    export.check(project)
    with export.draft() as draft:
        tables = (Table(name, batch.schema, iter([batch] * 3)) for name in "abc")
        built_at = datetime.fromtimestamp(number, UTC)
        export.publish(project, draft, built_at, write_files(draft, form, tables)[0])
    return export, built_at


def poll_through(out, steps, agreed):
    """Every state that a reader saw, by the listing and by the link, while the steps ran."""
    is_done, seen = threading.Event(), []

    def poll():
        while not is_done.wait(0.01):
            seen.append(agreed(read(out)))
            files = (out / "current").resolve().iterdir()
            seen.append(agreed({file.stem: pq.read_table(file) for file in files}))

    steps[0]()
    with ThreadPoolExecutor(1) as pool:
        polling = pool.submit(poll)
        try:
            for step in steps[1:]:
                step()
        finally:
            is_done.set()
        polling.result()
    return [*seen, agreed(read(out))]


def test_a_reader_that_polls_through_20_exports_sees_one_at_a_time(tmp_path):
    def agreed(tables):
        assert [len(table) for table in tables.values()] == [150_000] * 3
        (number,) = {n for table in tables.values() for n in table["run"].unique().to_pylist()}
        return number

    seen = poll_through(tmp_path, [lambda n=n: publish(tmp_path, n) for n in range(21)], agreed)
    assert seen[-1] == 20
    assert all(earlier <= later for earlier, later in pairwise(seen[::2]))


def test_a_reader_that_polls_through_runs_sees_tables_that_agree(tmp_path):
    lab, runs = shop(Lab(tmp_path)), int(os.environ.get("ASSAY_EXPORT_RUNS", "2"))

    def run(number):
        lab.deliver("items", f"{number}.csv", f"id,price,day\n{number},1,\n")
        lab.assay("run", "--export", "bi").expect(0)

    def agreed(tables):
        size = tables["gold_total"]["items"][0].as_py()
        assert len(tables["silver_items"]) == len(tables["dq_deliveries"]) == size
        return size

    seen = poll_through(lab.root / "bi", [lambda n=n: run(n) for n in range(runs)], agreed)
    assert (seen[0], seen[-1]) == (1, runs)


def test_an_old_version_goes_once_its_readers_have_had_time(tmp_path, monkeypatch):
    (tmp_path / "versions/mine").mkdir(parents=True)
    monkeypatch.setattr(folder, "_GRACE_SECONDS", -1)
    for number in range(4):
        publish(tmp_path, number)
    kept = [pq.read_table(file)["run"][0].as_py() for file in tmp_path.glob("versions/*/a.parquet")]
    assert sorted(kept) == [2, 3]
    assert (tmp_path / "versions/mine").is_dir()


def test_an_export_that_was_cut_short_or_damaged_is_owed(tmp_path):
    export, built_at = publish(tmp_path, 1)
    assert export.is_of(built_at)
    assert not Export(tmp_path, "csv").is_of(built_at)
    with mock.patch.object(folder, "write_bytes", side_effect=OSError), pytest.raises(OSError):
        publish(tmp_path, 2)
    assert read(tmp_path)["a"]["run"][0].as_py() == 1
    assert not export.is_of(built_at)
    export, built_at = publish(tmp_path, 3)
    (tmp_path / "current/b.parquet").unlink()
    assert not export.is_of(built_at)


def test_a_drive_with_no_links_gets_copies(tmp_path):
    with mock.patch.object(Path, "symlink_to", side_effect=PermissionError):
        publish(tmp_path, 1, "csv")
        export, built_at = publish(tmp_path, 2)
    assert sorted(file.name for file in (tmp_path / "current").iterdir()) == [
        "a.parquet",
        "b.parquet",
        "c.parquet",
    ]
    assert export.is_of(built_at)


def test_what_is_not_its_own_is_left_alone(tmp_path):
    publish(tmp_path / "theirs", 1, project=SimpleNamespace(name="other", target=PROJECT.target))
    (tmp_path / "mine/current").mkdir(parents=True)
    for name in ("theirs", "mine"):
        with pytest.raises(CannotRun, match="not from this project"):
            publish(tmp_path / name, 2)
