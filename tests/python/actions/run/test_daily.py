"""A run that follows one which left nothing undone: what it spares, and what it must not."""

import json

import duckdb
import pytest
from harness import GOLD, Lab, column, order, orders, rule

SUMS = "models/gold/restaurant_sums_by_delivery.sql"
OWN_WORK = {"restaurant_sums_by_delivery", "gold_restaurant_metrics"}
OWN_TESTS = {"rows_reconcile", "gold_agrees_with_silver"}


def ran(lab, code=0, *flags):
    """The summary, and the names of the nodes that dbt was given."""
    summary = lab.assay("run", *flags).expect(code).out
    results = json.loads((lab.root / "target/run_results.json").read_bytes())["results"]
    ids = (result["unique_id"].split(".") for result in results)
    return summary, {name for kind, _, name, *_ in ids if kind != "operation"}


def test_only_the_news_is_built_and_tested_and_the_answer_is_yes(example):
    assert {"silver_orders", "order_statuses", "order_id_is_present"} <= ran(example)[1]
    example.deliver("orders", "day2.csv", orders(order("O1001", "20.00"), order("O9", "x")[:-1]))
    example.deliver("orders", "day3.csv", orders(order("O2000", "1.00")))
    summary, nodes = ran(example)
    assert nodes == {"verdicts_orders"} | OWN_WORK | OWN_TESTS
    assert "2 passed, 8 answered by the run itself" in summary
    for test in OWN_TESTS:
        sql = next((example.root / "target/compiled").rglob(f"{test}.sql")).read_text()
        assert "verdicts._delivery between 1 and 3" in sql
    assert ("Green Bowl", "North", 3, "30.75", "20.7") in example.gold()
    assert "data? Yes" in example.assay("report").expect(0).out

    assert ran(example)[1] == OWN_WORK | OWN_TESTS
    example.deliver("orders", "bad.csv", orders(order("O3000", "-1")))
    summary, nodes = ran(example, 1)
    assert "bad.csv (orders-000004) is held" in summary
    assert "no_delivery_waits" not in nodes


def test_a_fault_that_only_the_new_rows_show_fails_until_it_is_mended(example):
    example.edit(SUMS, "sum(orders.order_total)", "sum(least(orders.order_total, 100))")
    ran(example)
    example.deliver("orders", "day2.csv", orders(order("O2000", "500.00")))
    for _ in range(2):
        assert "The test gold_agrees_with_silver" in ran(example, 1)[0]


def test_a_table_that_was_changed_by_hand_is_tested_whole(example):
    ran(example)
    with duckdb.connect(example.root / "warehouse.duckdb") as warehouse:
        warehouse.execute("delete from verdicts_orders where order_id = 'O1003'")
    example.deliver("orders", "day2.csv", orders(order("O2000")))
    assert "The test rows_reconcile" in ran(example, 1)[0]
    assert example.gold() != GOLD


@pytest.fixture
def shop(tmp_path):
    """Sales look their customers up. Stores stand apart."""
    lab = Lab(tmp_path)
    known = rule("exists_in", "customer_is_known", to="silver_customers", field="id")
    lab.define(
        "sales",
        [column("customer", "varchar", known)],
        lookups=["silver_customers"],
        max_rejected=1,
    )
    for name in ("customers", "stores"):
        lab.define(
            name, [column("id", "varchar", rule("required", f"{name}_have_ids"))], key=["id"]
        )
        lab.deliver(name, "first.csv", "id\nA\n")
    lab.deliver("sales", "first.csv", "customer\nA\nB\n")
    return lab


def test_news_reaches_the_datasets_that_look_it_up_and_no_others(shop):
    ran(shop)
    shop.deliver("customers", "second.csv", "id\nB\n")
    assert ran(shop)[1] == {"verdicts_customers", "verdicts_sales", "rows_reconcile"}
    assert shop.tuples("select customer from silver_sales order by 1") == [("A",), ("B",)]
    shop.decide("stores-000001", "withdraw")
    assert ran(shop)[1] == {"verdicts_stores", "rows_reconcile"}
    assert shop.tuples("from silver_stores") == []


def test_only_a_test_that_old_rows_cannot_fail_reads_the_changes_alone(shop):
    changed = "{{ assay.changed_rows('customers') }} as customers"
    shop.write("models/gold_count.sql", f"select count(*) as n from {changed}")
    shop.write("tests/few.sql", f"{{{{ config(error_if='>1') }}}} select * from {changed}")
    stores = "select id from {{ ref('silver_stores') }}"
    shop.write(
        "tests/has_store.sql", f"select * from {changed} where id = 'A' and id not in ({stores})"
    )
    shop.write("seeds/large.csv", "text\n" + f"{'x' * 99_999}\n" * 11)
    lookup = "lookups=[source('bronze', 'bronze_stores'), ref('silver_customers')]"
    shop.write("models/sales/verdicts_sales.sql", f"{{{{ assay.verdicts({lookup}) }}}}")
    ran(shop)
    assert {"large", "verdicts_sales"} <= ran(shop)[1]

    shop.deliver("customers", "second.csv", "id\nB\n")
    shop.decide("stores-000001", "withdraw")
    summary = ran(shop, 1)[0]
    assert "The test few" in summary and "The test has_store" in summary
    shop.write("tests/few.sql", "select 1 where false")
    shop.write("tests/has_store.sql", "select 1 where false")
    ran(shop)
    shop.deliver("customers", "third.csv", "id\nC\n")
    ran(shop)
    assert shop.tuples("from gold_count") == [(3,)]


def test_a_hook_and_a_test_that_can_fail_always_run(example, monkeypatch):
    monkeypatch.setenv("DBT_WARN_ERROR_OPTIONS", '{"error": ["LogTestResult"]}')
    example.edit(
        "models/orders/orders.yml", "    config:\n", "    config:\n      post_hook: select 1\n"
    )
    example.deliver("orders", "orders.csv", orders(order("O1")))
    ran(example)
    example.deliver("orders", "day2.csv", orders(order("O2000"), order("O2001", "-1")))
    summary, nodes = ran(example, 1)
    assert "silver_orders" in nodes
    assert "The test order_total_is_positive" in summary
