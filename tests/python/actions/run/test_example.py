"""The Campus Eats example, through the command and through plain dbt."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import GOLD, REPOSITORY, Lab, run_assay

YAML = "models/orders/orders.yml"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("example"), example=True)
    lab.summary = lab.assay("run").expect(0).out
    return lab


def test_tables(built):
    assert built.tuples("select count(*), count(distinct order_id) from bronze_orders") == [
        (12, 11)
    ]
    assert built.tuples("select count(*) from silver_orders") == [(8,)]
    assert built.tuples(
        "select order_id, _source_row, failure_reason from rejected_orders order by 1"
    ) == [
        ("O1006", 8, 'ordered_at "not-a-date" is not a date and time'),
        ("O1007", 9, 'order_total "N/A" is missing'),
        ("O1009", 11, "delivery_minutes is missing"),
    ]
    assert built.gold() == GOLD


def test_summary(built):
    assert built.summary == (
        "orders\n"
        "  Files     1 published (orders.csv)\n"
        "  Rows      12 read = 8 accepted + 3 rejected + 1 duplicate\n"
        "  Pass rate 75.00% (9 valid of 12)\n"
        "  Rejected  1  delivery_minutes is missing\n"
        '            1  order_total "N/A" is missing\n'
        '            1  ordered_at "not-a-date" is not a date and time\n'
        "  Now       8 rows in silver_orders, 3 in rejected_orders\n\n"
        "Tests  8 passed, 2 warned\n\n"
        'Try: assay query "select * from gold_restaurant_metrics"\n'
        "Published; 3 of 12 rows (25%) were set aside in this run.\n"
    )


def test_a_rerun_reads_no_bronze_rows_and_changes_nothing(built):
    before = built.rows("select * from dq_deliveries")
    rows = built.root / "bronze/orders/rows/orders-000001/rows.parquet"
    content = rows.read_bytes()
    rows.write_bytes(b"not Parquet")
    try:
        assert "Files     nothing new" in built.assay("run").expect(0).out
    finally:
        rows.write_bytes(content)
    assert (built.rows("select * from dq_deliveries"), built.gold()) == (before, GOLD)


def test_query_formats(built):
    sql = "select 1.50 d, '=1+1' f, '-5' n, '[b]{{ 1 }}' || chr(27) t, null z, ['a'] l"
    assert built.rows(sql) == [
        {"d": "1.50", "f": "=1+1", "n": "-5", "t": "[b]{{ 1 }}\x1b", "z": None, "l": ["a"]}
    ]
    assert built.assay("query", sql, "--format", "csv").out.splitlines() == [
        "d,f,n,t,z,l",
        '1.50,\'=1+1,-5,[b]{{ 1 }}\x1b,,"[""a""]"',
    ]
    table = built.assay("query", sql).out.splitlines()
    assert table[2].split() == ["1.50", "=1+1", "-5", "[b]{{", "1", "}}\\x1b", "NULL", '["a"]']
    assert built.rows("select 1 where false") == []


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("drop view silver_orders", "read-only"),
        ("select * from silver", "silver_orders"),
        ("", "empty"),
    ],
)
def test_a_bad_query_gets_a_message(built, sql, cause):
    assert cause in built.assay("query", sql).expect(2).err


def copy_of_checkout(folder):
    for name in ("macros", "models", "seeds", "tests"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("python"))
    (folder / "inbox/orders").mkdir(parents=True)
    for name in (
        "dbt_project.yml",
        "profiles.yml.example",
        ".dbtignore",
        "inbox/orders/orders.csv",
    ):
        shutil.copy(REPOSITORY / name, folder / name)


@pytest.mark.parametrize("origin", ["checkout", "init"])
def test_plain_dbt_needs_no_flags_and_gives_no_warnings(tmp_path, monkeypatch, origin):
    root = tmp_path / "it's [a] project=1"
    monkeypatch.setenv("HOME", str(tmp_path))
    if origin == "init":
        run_assay("init", str(root)).expect(0)
    else:
        copy_of_checkout(root)
    monkeypatch.chdir(root)
    run_assay("land").expect(0)
    assert json.loads(run_assay("query", "from bronze_orders", "--format", "json").out)[0]["status"]

    shutil.rmtree("target")
    for command in ("seed", "run", "test", "build", "docs generate"):
        dbt = Path(sys.executable).with_name("dbt")
        done = subprocess.run([dbt, *command.split()], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout
        assert "deprecat" not in (done.stdout + done.stderr).lower()
        # From 1.12, dbt labels a test that warns in the same way.
        assert not re.search(r"WARNING(?!\S*: (in test |Got \d+ result))", done.stdout)

    manifest = json.loads(Path("target/manifest.json").read_text())
    catalog = json.loads(Path("target/catalog.json").read_text())
    nodes = manifest["nodes"] | manifest["sources"]
    assert [
        id for id, node in nodes.items() if not (node["description"] or "on-run-end" in id)
    ] == []
    for id, table in (catalog["nodes"] | catalog["sources"]).items():
        described = {name for name, c in nodes[id]["columns"].items() if c["description"]}
        assert set(table["columns"]) == described, id
    shown = [
        m for m in manifest["macros"].values() if m["package_name"] == "assay" and m["docs"]["show"]
    ]
    assert {"verdicts", "silver", "test_range", "test_expression"} < {m["name"] for m in shown}
    assert [macro["name"] for macro in shown if not macro["description"]] == []


def test_editing_one_rule_changes_the_routing_the_test_and_the_docs(example):
    example.assay("run").expect(0)
    example.edit(YAML, "{above: 0}", "{at_least: 10}")

    stale = example.plain_dbt("test", "--select", "order_total_is_positive")
    assert stale.status("order_total_is_positive") == "error"
    assert "have changed since its rows were judged. Run `dbt run`." in stale.text

    assert "0 rows entered silver and 2 left" in example.plain_dbt("run").expect(0).out
    assert example.tuples(
        "select order_id from rejected_orders where failure_reason like '%at least 10' order by 1"
    ) == [("O1003",), ("O1010",)]
    assert ("Green Bowl", "North", 1, "12.50", "22.0") in example.gold()
    assert example.plain_dbt("test").expect(0).nodes["order_total_is_positive"].failures == 3
    example.dbt("docs", "generate").expect(0)
    assert '"at_least": 10' in (example.root / "target/manifest.json").read_text()


def test_the_other_tests_can_fail(example):
    import duckdb

    example.assay("run").expect(0)
    with duckdb.connect(example.root / "warehouse.duckdb") as warehouse:
        warehouse.execute("delete from verdicts_orders where order_id = 'O1001'")
    example.deliver("orders", "unjudged.csv", "")
    example.assay("land").expect(1)
    tested = example.dbt("test")
    assert {name for name in tested.nodes if tested.status(name) == "fail"} == {
        "rows_reconcile",
        "gold_agrees_with_silver",
        "no_delivery_waits",
    }


def test_a_stock_test_keeps_its_meaning(example):
    example.edit(
        YAML,
        "          - assay.required:\n              name: restaurant",
        "          - unique\n          - assay.required:\n              name: restaurant",
    )
    summary = example.assay("run").expect(1).out
    assert "The test unique_silver_orders_restaurant" in summary
    assert "Not rebuilt, because a test above them failed: gold_restaurant_metrics" in summary
    assert example.tuples("select count(*) from silver_orders") == [(8,)]


def test_an_empty_inbox_builds_empty_tables_and_no_rule_passes(example):
    shutil.rmtree(example.root / "inbox/orders")
    example.write("inbox/loose.csv", "a\n1\n")
    summary = example.assay("run").expect(0).out
    assert "none yet: put them in inbox/orders/" in summary
    assert "3 passed, 7 warned" in summary
    assert "inbox/loose.csv was not landed" in summary
    assert example.gold() == example.rows("select * from bronze_orders") == []


def test_an_empty_project_runs(tmp_path):
    lab = Lab(tmp_path)
    assert "no datasets yet" in lab.assay("run").expect(0).out
    assert not list(lab.root.rglob("*orders*"))


def test_init_overwrites_nothing(example):
    example.write("dbt_project.yml", "mine")
    assert "already exists" in run_assay("init", str(example.root)).expect(2).err
    assert (example.root / "dbt_project.yml").read_text() == "mine"


def test_init_leaves_a_profile_that_the_user_has(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".dbt").mkdir()
    (tmp_path / ".dbt/profiles.yml").write_text("mine: {target: local}")
    for name in ("mine", "other"):
        run_assay("init", str(tmp_path / name)).expect(0)
    assert [path.parent.name for path in tmp_path.glob("[a-z]*/profiles.yml")] == ["other"]


def test_outside_a_project_or_with_an_unknown_target(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assay init DIR" in run_assay("run").expect(2).err
    monkeypatch.chdir(example.root / "models")
    assert "It has: local, dev, ci, prod" in run_assay("run", "--target", "live").expect(2).err
