"""The answer "Yes" is earned, however dbt was run."""

import re
import shutil

import pytest
from harness import column, order, orders, rule


def answer(lab):
    return lab.assay("report", "--no-profile").expect(0).out.partition("\n\n")[0]


def is_yes(lab):
    return answer(lab).startswith("Can I trust today's data? Yes")


@pytest.fixture(scope="module")
def lab(new_lab):
    """Gold reads silver through an ephemeral model, and a macro, a variable and a seed."""
    lab = new_lab()
    lab.define("sales", [column("id", "varchar", rule("required")), column("amount", "integer")])
    lab.edit("dbt_project.yml", "vars:\n", "vars:\n  fee: 1\n")
    lab.write("seeds/rates.csv", "rate\n2\n")
    lab.write("macros/net.sql", "{% macro net() %}amount - {{ var('fee') }}{% endmacro %}")
    ephemeral = "{{ config(materialized='ephemeral') }}"
    lab.write(
        "models/nets.sql", ephemeral + "select {{ net() }} as net from {{ ref('silver_sales') }}"
    )
    lab.write(
        "models/gold/gold_sales.sql",
        "select sum(net * rate) as total from {{ ref('nets') }} cross join {{ ref('rates') }}",
    )
    lab.write("tests/total_is_small.sql", "select * from {{ ref('gold_sales') }} where total > 99")
    lab.write("models/unrelated.sql", "{{ config(schema='other') }} select 1 as one")
    lab.deliver("sales", "1.csv", "id,amount\nA,10\n")
    return lab


def test_the_answer_follows_plain_dbt(lab):
    lab.dbt("seed").expect(0)
    lab.build("--exclude", "unrelated")
    assert "4 tests have not run on the present data" in answer(lab)
    lab.dbt("test").expect(0)
    lab.dbt("run", "-s", "+gold_sales").expect(0)
    lab.dbt("compile", "-s", "gold_sales").expect(0)
    shutil.rmtree(lab.root / "target")
    assert is_yes(lab)

    # As after a kill: the ledger has moved on, and nothing has recorded it.
    lab.deliver("sales", "2.csv", "id,amount\nB,90\n")
    lab.build("-s", "+silver_sales", "--vars", "{assay_record_builds: false}")
    assert re.search(
        r"Not all of it.\n.* behind the present data or SQL. gold_sales, ", answer(lab)
    )

    lab.dbt("build").expect(1)
    lab.dbt("test", "-s", "rows_reconcile").expect(0)
    assert answer(lab).endswith("Not all of it.\n  1 dbt test or model failed. total_is_small.")


def test_an_edit_leaves_models_behind(example):
    example.edit(
        "dbt_project.yml", "vars:\n", "vars:\n  fee: 1\n  parent: \"{{ ref('gold_fee') }}\"\n"
    )
    example.write("macros/fee.sql", "{% macro fee() %}{{ var('fee') }}{% endmacro %}")
    example.write("seeds/rates.csv", "rate\n2\n")
    example.write(
        "models/gold/gold_fee.sql",
        "select {{ fee() }} as fee from {{ ref('silver_orders') }}, {{ ref('rates') }}",
    )
    example.write("models/gold/gold_top.sql", "select * from {{ var('parent') }}")
    example.assay("run").expect(0)
    for path, old, new, behind in [
        ("models/gold/gold_fee.sql", "as fee", "as cost", "gold_fee and gold_top"),
        ("macros/fee.sql", "}}", "}} + 1", "gold_fee and gold_top"),
        ("dbt_project.yml", "fee: 1", "fee: 2", "gold_fee and gold_top"),
        ("seeds/rates.csv", "2", "3", "gold_fee, gold_top and rates"),
    ]:
        example.edit(path, old, new)
        assert answer(example).endswith(f"behind the present data or SQL. {behind}.")
        example.edit(path, new, old)
    assert is_yes(example)

    example.deliver("orders", "new.csv", orders(order("O1")))
    example.write(
        "selectors.yml",
        "selectors: [{name: some, default: true, definition: {union: "
        "['+dq_deliveries', {exclude: [rows_reconcile]}]}}]",
    )
    out = example.assay("run").expect(1).out
    assert "behind the present data or SQL: gold_fee, gold_restaurant_metrics, gold_top" in out
    assert out.splitlines()[-1].startswith("Not everything is built and tested; ")


def test_a_large_seed_and_a_run_that_left_no_record_leave_models_behind(example):
    example.write("seeds/notes.csv", "note\n" + ("x" * 99_999 + "\n") * 11)
    sql = "select 1 as n from {{ ref('silver_orders') }}, {{ ref('notes') }}"
    example.write("models/gold/gold_notes.sql", sql)
    example.assay("run").expect(0)
    assert is_yes(example)

    example.edit("models/gold/gold_notes.sql", "1 as n", "2 as n")
    example.dbt("run", "-s", "gold_notes", "--vars", "{assay_record_builds: false}").expect(0)
    example.edit("models/gold/gold_notes.sql", "2 as n", "1 as n")
    assert answer(example).endswith("behind the present data or SQL. gold_notes.")

    example.edit("seeds/notes.csv", "x", "y")
    assert answer(example).endswith("behind the present data or SQL. gold_notes and notes.")
