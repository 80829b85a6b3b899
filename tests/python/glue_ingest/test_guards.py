"""Builds and `assay verify` after Bronze or the warehouse has been damaged."""

import json
import os
from contextlib import contextmanager

import duckdb
import pytest
from harness import column, rule
from landing_harness import snapshot, with_bronze

from glue_ingest.bronze.manifest import read_manifests
from glue_ingest.bronze.store import write_bytes

MANIFEST = "manifests/sales-000002.json"
ROWS = "rows/sales-000001/rows.parquet"


@pytest.fixture(scope="module")
def lab(new_lab):
    """b.csv is withdrawn, and a.csv was for a while. Tests leave it so, but for the last."""
    lab = with_bronze(new_lab())
    lab.define("sales", [column("id", "bigint", rule("required"))], key="id")
    lab.deliver("sales", "a.csv", "id\n1\n2\nx\n")
    lab.deliver("sales", "b.csv", "id\n3\n")
    lab.land()
    lab.decide("sales-000001", "withdraw")
    lab.decide("sales-000001", "withdraw", undo=True)
    lab.decide("sales-000002", "withdraw")
    lab.dbt("run").expect(0)
    return lab


def silver(lab):
    return [id for (id,) in lab.tuples("select id from silver_sales order by 1")]


def build(lab, *flags):
    return lab.dbt("run", "-s", "verdicts_sales", *flags)


def content(lab, path):
    return next(iter(lab.bronze("sales").read_all([path])))


def edited(lab, path, **fields):
    return json.dumps(json.loads(content(lab, path)) | fields).encode()


@contextmanager
def damaged(lab, files):
    """`files` has each path's new content, or None to lose it."""
    bronze, originals = lab.bronze("sales"), {path: content(lab, path) for path in files}
    for path, new in files.items():
        bronze.delete(path) if new is None else write_bytes(bronze, path, new)
    try:
        yield
    finally:
        for path, original in originals.items():
            write_bytes(bronze, path, original)


def faults(lab):
    lines = lab.assay("verify").expect(1).out.splitlines()
    return [line.removeprefix("  Fault: ") for line in lines if line.startswith("  Fault: ")]


def test_a_build_stops_until_bronze_is_restored(lab):
    first, undo, last = (f"decisions/00000{number}.json" for number in (1, 2, 3))
    reused = "sales-000002 (b.csv) is in ledger_sales, and Bronze now has another delivery"
    lost = "lost a decision on sales-000002 (b.csv): ledger_sales knows that it is withdrawn"
    for files, message in [
        ({MANIFEST: edited(lab, MANIFEST, sha256="0" * 64)}, reused),
        ({MANIFEST: edited(lab, MANIFEST, landed_at="2020-01-01 00:00:00.000")}, reused),
        (dict.fromkeys([first, undo, last]), lost),
        ({last: edited(lab, last, sha256="0" * 64)}, lost),
        ({undo: None}, "(a.csv): ledger_sales knows that it is no longer withdrawn"),
        ({last: b""}, "decisions/000003.json is damaged" if lab.target == "local" else lost),
    ]:
        with damaged(lab, files):
            assert message in build(lab).expect(1).text
    with damaged(lab, {last: None}):
        assert "Nothing was recorded" in lab.assay("withdraw", "a.csv").expect(2).err
    assert "nothing new" in build(lab).expect(0).out
    assert silver(lab) == [1, 2]


def test_verify_names_each_fault_of_bronze(lab):
    assert lab.assay("verify").expect(0).out.splitlines() == [
        "sales: checked 2 deliveries and 3 decisions, the ledger, silver and rejected.",
        "",
        "Found no fault.",
    ]
    raw = f"raw/{read_manifests(lab.bronze('sales'))[0].sha256}"
    other_rows = content(lab, "rows/sales-000002/rows.parquet")
    with damaged(lab, {raw: b"id\n9\n2\nx\n", ROWS: other_rows, MANIFEST: None}):
        before = sorted(lab.bronze("sales").list(), key=str)
        changed, replaced, lost = faults(lab)
        assert sorted(lab.bronze("sales").list(), key=str) == before
    assert changed.startswith(f"{raw} in Bronze, the kept copy of a.csv")
    assert replaced.startswith(f"{ROWS} in Bronze is missing or damaged. To rebuild it")
    assert lost.startswith("sales-000002 is in ledger_sales and no longer in Bronze. Restore")

    with damaged(lab, {MANIFEST: b"", "decisions/000001.json": b"{"}):
        assert [fault.split()[0] for fault in faults(lab)] == [MANIFEST, "decisions/000001.json"]
        assert f"{MANIFEST} in Bronze is damaged" in lab.assay("rejects", "sales").expect(2).err


def test_verify_compares_the_tables_with_the_ledger(lab):
    lab.write("models/sales/silver_sales.sql", "{{ assay.silver() }} and id > 1")
    lab.dbt("run", "-s", "silver_sales").expect(0)
    lab.write("models/sales/silver_sales.sql", "{{ assay.silver() }}\n")
    lab.decide("sales-000001", "release")
    behind, short = faults(lab)
    assert behind.startswith("The tables do not have the latest decision on sales-000001 (a.csv)")
    assert short.startswith("silver_sales has 1 row of sales-000001, and the ledger says 2. To reb")
    lab.dbt("run").expect(0)


def test_a_withdrawal_stays_with_its_bytes_when_their_manifest_is_lost(lab):
    lab.bronze("sales").delete(MANIFEST)
    lab.deliver("sales", "c.csv", "id\n4\n")
    lab.land()
    assert "sales-000002 is in ledger_sales and no longer in Bronze" in build(lab).expect(1).text
    build(lab, "--full-refresh").expect(0)
    build(lab).expect(0)
    assert lab.tuples("select delivery_id, source_file, status from dq_deliveries order by 1") == [
        ("sales-000001", "a.csv", "published"),
        ("sales-000003", "b.csv", "withdrawn"),
        ("sales-000004", "c.csv", "published"),
    ]


def test_an_empty_warehouse_and_damaged_rows_are_rebuilt(example):
    example.assay("run").expect(0)
    gold, warehouse = example.gold(), example.root / "warehouse.duckdb"
    with duckdb.connect(warehouse) as connection:
        connection.execute("drop view rejected_orders")
    before = warehouse.read_bytes(), snapshot(example.root / "bronze")
    assert faults(example)[0].startswith("The tables cannot be read")
    assert (warehouse.read_bytes(), snapshot(example.root / "bronze")) == before

    for size in (20_000, 0):
        warehouse.write_bytes(before[0][:size])
        error = example.assay("run").expect(2).err
        assert "warehouse.duckdb is damaged" in error
        assert "`assay run` rebuilds" in error
    warehouse.unlink()
    rows = example.root / "bronze/orders/rows/orders-000001/rows.parquet"
    rows.write_bytes(rows.read_bytes()[:-10])
    assert len(faults(example)) == 1
    assert "rows.parquet is missing or damaged" in example.dbt("build").expect(1).text
    example.assay("run").expect(0)
    assert example.gold() == gold

    rows.write_bytes(rows.read_bytes().replace(b"Pizza Lab", b"Pizza Hub"))
    later = rows.stat().st_mtime + 60
    os.utime(rows, (later, later))
    assert "rows.parquet is missing or dam" in example.dbt("run", "--full-refresh").expect(1).text
