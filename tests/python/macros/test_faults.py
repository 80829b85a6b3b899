"""Faults that users of similar tools met, each with the right result. One order id per case."""

import pytest
from harness import HEADER, order, orders

SWAPPED = "order_id,ordered_at,restaurant,campus_zone,delivery_minutes,order_total,status"
FIRST_DAY = {
    "a.csv": orders(order("O1", restaurant="Position"), order("U1", restaurant="Updated")),
    "swapped.csv": orders(order("O2", 30, 18, restaurant="Position"), header=SWAPPED),
    "tip.csv": orders(order("T1") + ",2.00", header=HEADER + ",Tip"),
    "escapes.csv": orders(
        order("E1", restaurant='"The 12"" Pie, Co"'), order("E2", restaurant='"Wok\\"')
    ),
    "wide.csv": orders(order("W1"), *(order(f"W{n}") + ",promo" for n in (2, 3, 4))),
    "latin.csv": orders(order("L1"), order("L2", restaurant="Café Uno")).encode("cp1252"),
    "padded.csv": orders(order("P1", " 12.50 ", " 22")),
    "no_ids.csv": orders(order(""), order(""), order("N1"), order("N2")),
    "nulls.csv": orders(order("Z1", ""), order("Z2", "NaN"), order("Z3"), order("Z4")),
    "it's {{ 1 }} [x]*.csv": orders(order("Q1", status="DELIVERED", restaurant="'); -- {{ 1 }}")),
}


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab(example=True)
    (lab.root / "inbox/orders/orders.csv").unlink()
    lab.dbt("seed").expect(0)
    for name, content in FIRST_DAY.items():
        lab.deliver("orders", name, content)
    lab.build()
    lab.deliver(
        "orders", "update.csv", orders(order("U1", status="cancelled", restaurant="Updated"))
    )
    lab.deliver("orders", "late.csv", orders(order("B1", at="2026-03-20 11:05:00")))
    lab.build()
    lab.build()
    return lab


@pytest.fixture(scope="module")
def silver(lab):
    return {row["order_id"]: row for row in lab.rows("select * from silver_orders")}


@pytest.fixture(scope="module")
def deliveries(lab):
    return {row["source_file"]: row for row in lab.rows("select * from dq_deliveries")}


def rejected_from(lab, file, columns):
    return lab.tuples(
        f"select {columns} from rejected_orders where _source_file = '{file}' order by _source_row"
    )


def test_columns_match_by_name(lab):
    assert ("Position", "North", 2, "30.50", "26.0") in lab.gold()


def test_an_extra_column_is_kept_in_bronze(lab, silver):
    assert "T1" in silver
    assert lab.tuples("select order_id, tip from bronze_orders where tip <> ''") == [("T1", "2.00")]


def test_a_backslash_escapes_nothing(silver):
    assert [silver[id]["restaurant"] for id in ("E1", "E2")] == ['The 12" Pie, Co', "Wok\\"]


def test_wide_rows_are_rejected_with_their_text_and_hold_the_good_one(lab, silver, deliveries):
    wide = deliveries["wide.csv"]
    assert [wide[n] for n in ("status", "rows_read", "rows_rejected", "rows_held")] == [
        "held",
        4,
        3,
        1,
    ]
    assert "W1" not in silver
    first = rejected_from(
        lab, "wide.csv", "_source_row, _raw_record, failure_reasons, failure_reason"
    )[0]
    text = order("W2") + ",promo"
    assert first == (
        3,
        text,
        ["row_is_well_formed"],
        f"the row has 8 fields where the header has 7: {text}",
    )


def test_bytes_that_do_not_decode_refuse_the_file(silver, deliveries):
    assert deliveries["latin.csv"]["status"] == "refused"
    assert "encoding" in deliveries["latin.csv"]["reason"]
    assert "L1" not in silver


def test_padded_numbers(silver):
    assert (silver["P1"]["order_total"], silver["P1"]["delivery_minutes"]) == ("12.50", 22)


def test_an_update_leaves_one_order_and_no_gold_row(lab, silver):
    assert silver["U1"]["status"] == "cancelled"
    assert "Updated" not in [restaurant for restaurant, *_ in lab.gold()]


def test_rows_with_no_id_are_rejected_once(lab):
    assert rejected_from(lab, "no_ids.csv", "failure_reasons") == [(["order_id_is_present"],)] * 2


def test_a_late_order_is_published(silver):
    assert silver["B1"]["ordered_at"] == "2026-03-20 11:05:00"


def test_a_missing_total_is_not_above_zero(lab):
    assert rejected_from(lab, "nulls.csv", "order_id, failure_reason") == [
        ("Z1", "order_total is missing"),
        ("Z2", 'order_total "NaN" is missing'),
    ]


def test_names_and_values_stay_text(silver):
    assert [silver["Q1"][name] for name in ("_source_file", "restaurant", "status")] == [
        "it's {{ 1 }} [x]*.csv",
        "'); -- {{ 1 }}",
        "delivered",
    ]


def test_a_hold_fails_the_build_without_skipping_gold_and_a_rebuild_agrees(lab):
    tables = ["silver_orders", "rejected_orders", "dq_deliveries", "dq_rule_results"]

    def contents():
        return [
            sorted(map(str, lab.rows(f"select * from {table}"))) for table in tables
        ], lab.gold()

    before = contents()
    built = lab.dbt("build", "--full-refresh")
    assert [n for n in built.nodes if built.status(n) in ("fail", "error", "skipped")] == [
        "no_delivery_waits"
    ]
    assert built.status("gold_restaurant_metrics") == "success"
    assert contents() == before
