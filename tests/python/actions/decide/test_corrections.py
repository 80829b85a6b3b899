"""Day two, through the commands: resends, decisions, explanations and rejects."""

import csv
import io
import json

import pytest
from harness import GOLD, HEADER, Lab, column, order, orders, rule

YAML = "models/orders/orders.yml"


def statuses(lab):
    return [
        status for (status,) in lab.tuples("select status from dq_deliveries order by delivery_id")
    ]


def test_a_resend_is_held_released_and_withdrawn_and_a_rebuild_honours_it(example):
    example.assay("run").expect(0)
    example.deliver("orders", "orders.csv", orders(order("O1001", "99.00")))
    summary = example.assay("run").expect(1).out
    assert "without 7 of the 8 valid keys there, such as O1002 of orders-000001" in summary
    assert "assay release orders-000002" in summary
    assert "on_resend" in summary
    assert example.gold() == GOLD

    example.assay("release", "orders.csv", "--reason", "it's {{ right }}").expect(0)
    assert statuses(example) == ["replaced", "published"]
    assert example.gold() == [("Green Bowl", "North", 1, "99.00", "22.0")]
    decision = json.loads((example.root / "bronze/orders/decisions/000001.json").read_text())
    assert (decision["format_version"], decision["reason"]) == (2, "it's {{ right }}")
    assert example.tuples("select reason from dq_deliveries where status = 'published'") == [
        (
            f"released by {decision['decided_by']} at {decision['decided_at'][:16]} UTC: "
            "it's {{ right }}",
        )
    ]

    example.assay("withdraw", "inbox/orders/orders.csv").expect(0)
    assert (statuses(example), example.gold()) == (["published", "withdrawn"], GOLD)

    before = example.rows("select * from dq_deliveries order by 2")
    (example.root / "warehouse.duckdb").unlink()
    (example.root / "inbox/orders/orders.csv").unlink()
    example.dbt("build").expect(0)
    assert (example.rows("select * from dq_deliveries order by 2"), example.gold()) == (
        before,
        GOLD,
    )

    example.assay("withdraw", "--undo", "orders-000002").expect(0)
    example.assay("release", "--undo", "orders-000002").expect(1)
    assert (statuses(example), example.gold()) == (["published", "held"], GOLD)


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("troubled"), example=True)
    lab.assay("run").expect(0)
    lab.deliver(
        "orders",
        "fix.csv",
        orders(
            order("O1006"), order("O1005", "-1"), order("O1005") + ",x", order("P1"), order("P2")
        ),
    )
    lab.deliver("orders", "may/x.csv", orders(order("H1", at="03/04/2026 11:05"), order("H2")))
    lab.deliver("orders", "june/x.csv", b"PK\x03\x04")
    lab.deliver("orders", "copy.csv", (lab.root / "inbox/orders/may/x.csv").read_bytes())
    lab.summary = lab.assay("run").expect(1).out
    return lab


def test_the_summary_says_what_to_do(troubled):
    for line in (
        "1 key stays at an earlier version, because the newest is invalid",
        "may/x.csv (orders-000003) is held: ordered_at_is_unambiguous",
        "could be more than one date: set date_order",
        "june/x.csv (orders-000004) is refused",
        "assay withdraw orders-000004",
        "The other files are published; ",
    ):
        assert line in troubled.summary
    assert troubled.tuples("select reason from dq_deliveries where status = 'duplicate'") == [
        ("same records as orders-000003 (may/x.csv), which is held",)
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "release orders.csv",
            "is published, not held. A release lifts a hold, never a rejection.",
        ),
        ("release may/x.csv june/x.csv", "is refused, not held"),
        ("withdraw x.csv", "could be any of orders-000003 (orders/may/x.csv), orders-000004"),
        ("withdraw orders-000009", "no delivery has the id or file name"),
        ("withdraw --undo fix.csv", "nothing to undo"),
        ("explain order O1", "This project has: orders"),
        ("explain orders O1 O2", "assay explain orders ORDER_ID"),
        ("rejects orders --out inbox/orders/r.csv", "would be landed"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_recorded(troubled, command, message):
    assert message in troubled.assay(*command.split()).expect(2).err
    assert not (troubled.root / "bronze/orders/decisions").exists()


def test_explain_shows_every_version(troubled):
    line = "O1005,2026-08-20 13:10:00,Pizza Lab,East,21.50,35,delivered"
    assert troubled.assay("explain", "orders", "O1005").expect(0).out == (
        "O1005 is in silver_orders. It is on 4 rows.\n\n"
        f"orders.csv, row 6  orders-000001\n  {line}\n  accepted\n\n"
        f"orders.csv, row 7  orders-000001\n  {line}\n"
        "  duplicate: a copy of the accepted row, or a version that it supersedes\n\n"
        f"fix.csv, row 3  orders-000002\n  {order('O1005', '-1')}\n"
        '  rejected: order_total "-1" is not above 0\n\n'
        f"fix.csv, row 4  orders-000002\n  {order('O1005')},x\n"
        f"  rejected: the row has 8 fields where the header has 7: {order('O1005')},x\n"
    )


def test_explain_says_why_an_order_is_missing(troubled):
    held = troubled.assay("explain", "orders", "H2").out
    assert "H2 is not in silver_orders" in held
    assert "held: ordered_at_is_unambiguous" in held
    unknown = troubled.assay("explain", "orders", "{{ x }}'(😀").expect(0).out
    assert "No delivery has it" in unknown
    assert "refused, and so not searched: june/x.csv (orders-000004)" in unknown


def test_rejects_leaves_out_what_is_resolved(troubled):
    def ids(*flags):
        text = troubled.assay("rejects", "orders", *flags).expect(0).out
        return [row["order_id"] for row in csv.DictReader(io.StringIO(text))]

    assert ids() == ["O1007", "O1009", "O1005", "O1005", "H1"]
    assert ids("--all", "--delivery", "orders.csv") == ["O1006", "O1007", "O1009"]


@pytest.mark.parametrize(("encoding", "written"), [("utf-8", "utf-8-sig"), ("cp1252", "cp1252")])
def test_rejects_is_safe_in_a_spreadsheet_and_comes_straight_back(tmp_path, encoding, written):
    lab = Lab(tmp_path)
    amount = column("amount", "integer", rule("range", above=0))
    lab.define(
        "notes", [column("id"), column("text"), amount], key="id", max_rejected=1, encoding=encoding
    )
    texts = ["=1+1", "+44 20 7946", "@me", "-x", "'=kept", "Café", "a\nb"]
    lines = "".join(f'{id};"{text}";-1\n' for id, text in enumerate(texts))
    lab.deliver("notes", "a.csv", f"id;text;amount\n{lines}".encode(encoding))
    lab.assay("run").expect(0)

    lab.assay("rejects", "notes", "--out", "back.csv").expect(0)
    sent = (lab.root / "back.csv").read_bytes()
    assert sent.startswith("id;text".encode(written))
    rows = list(csv.DictReader(io.StringIO(sent.decode(written), newline=""), delimiter=";"))
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts[:5]] + texts[5:]
    assert [rows[0][name] for name in ("_source_file", "_source_row", "failure_reason")] == [
        "a.csv",
        "2",
        'amount "-1" is not above 0',
    ]

    lab.deliver("notes", "back.csv", sent.replace(b";-1;", b";1;"))
    assert "new column" not in lab.assay("run").expect(0).out
    assert lab.tuples("select text from silver_notes order by id") == [(text,) for text in texts]
    assert lab.tuples("select distinct is_resolved from rejected_notes") == [(True,)]


def test_a_changed_reader_setting_lands_the_kept_bytes_again_in_order(example):
    example.deliver(
        "orders", "latin.csv", orders(order("O1", restaurant="Café Uno")).encode("cp1252")
    )
    example.deliver(
        "orders",
        "later.csv",
        orders(order("O1", "1.00"), order("O2") + ",2", header=HEADER + ",tip").replace(
            "delivered\n", "delivered,\n"
        ),
    )
    assert (
        "later.csv has 1 new column, kept in bronze_orders only: tip"
        in example.assay("run").expect(1).out
    )
    (example.root / "inbox/orders/latin.csv").unlink()
    example.edit(YAML, "{key: [order_id]}", "{key: [order_id], encoding: windows-1252}")
    assert "Run `assay land`" in example.dbt("run").out

    assert "read again" in example.assay("run").expect(0).out
    assert example.tuples(
        "select restaurant from bronze_orders where _source_file = 'latin.csv'"
    ) == [("Café Uno",)]
    assert example.tuples("select order_total from silver_orders where order_id = 'O1'") == [
        ("1.00",)
    ]


def test_source_freshness_notices_a_feed_that_stops(example):
    from datetime import UTC, datetime, timedelta

    from glue_ingest.bronze.land import land
    from glue_ingest.bronze.store import LocalStore
    from glue_ingest.formats.settings import Column, Settings

    settings = Settings("orders", tuple(map(Column, HEADER.split(","))))
    inbox, then = LocalStore(example.root / "inbox/orders"), datetime.now(UTC) - timedelta(days=9)
    land(settings, inbox, example.bronze("orders"), now=then)
    example.assay("run").expect(0)
    assert example.dbt("source", "freshness").status("bronze_orders") == "error"

    example.deliver("orders", "new.csv", orders(order("O1")))
    example.assay("run").expect(0)
    assert example.dbt("source", "freshness").status("bronze_orders") == "pass"
    # The old delivery's rejected rows are now outside the newest week.
    tests = example.dbt("test", "--exclude-resource-type", "unit_test").nodes.values()
    assert [test.status for test in tests if test.node.resource_type == "test"] == ["pass"] * 10


def test_putting_the_published_file_back_ends_a_wrong_resend(example):
    original = (example.root / "inbox/orders/orders.csv").read_bytes()
    for content in (original, orders(order("X1")), original):
        example.deliver("orders", "orders.csv", content)
        example.land()
    example.assay("run").expect(0)
    assert (statuses(example), example.gold()) == (["replaced", "replaced", "published"], GOLD)


def test_a_change_of_columns_never_shows_wrong_or_missing_rows(tmp_path):
    lab = Lab(tmp_path)
    day, file = column("day", "date"), column("source_file", "varchar", rule("required"))
    lab.define("days", [day, file], key="day")
    lab.deliver("days", "a.csv", "day,source_file\n20 Aug 2026,x\n21 Aug 2026,\n")
    lab.build()
    assert "is in silver_days" in lab.assay("explain", "days", "August 20, 2026").out
    assert lab.assay("rejects", "days").out.startswith("day,source_file,assay_source_file,")

    lab.define("days", [file, day], key="day")
    lab.dbt("run", "--select", "+silver_days").expect(0)
    assert lab.tuples("select day, _source_row from rejected_days") == [("21 Aug 2026", 3)]

    lab.define("days", [file, day, column("tip")], key="day")
    assert "would now refuse days-000001 (a.csv)" in lab.assay("run").expect(2).err
    assert lab.tuples("select day from silver_days") == [("2026-08-20",)]


def test_a_project_that_has_moved(example):
    example.assay("run").expect(0)
    example.root = example.root.rename(example.root.with_name("moved"))
    assert "accepted" in example.assay("explain", "orders", "O1001").expect(0).out
    example.assay("run").expect(0)
    assert example.dbt("source", "freshness").status("bronze_orders") == "pass"


def test_threads_and_a_schema_for_each_layer(tmp_path):
    lab = Lab(tmp_path)
    lab.edit("profiles.yml", "threads: 1", "threads: 4")
    for name in "abcd":
        lab.define(name, [column("id", "varchar", rule("required"))])
        lab.edit(f"models/{name}/{name}.yml", "target.schema", "''raw''")
        lab.edit(f"models/{name}/silver_{name}.sql", "{{", "{{ config(schema='curated') }}{{")
        lab.deliver(name, "a.csv", f"id\n{name}\n")
    lab.assay("run").expect(0)
    assert lab.tuples(
        "select id from raw.bronze_a union all select id from silver_d order by id"
    ) == [
        ("a",),
        ("d",),
    ]


def test_a_resend_is_held_if_an_invalid_copy_would_get_a_key_rejected(tmp_path):
    lab = Lab(tmp_path)
    columns = [column("id"), column("amount", "integer", rule("range", above=0))]
    lab.define("sales", columns, key="id", on_duplicate="reject")
    for lines in ("a,1\n", "a,2\na,0\n"):
        lab.deliver("sales", "sales.csv", f"id,amount\n{lines}")
        lab.build()
    assert statuses(lab) == ["published", "held"]


def test_a_published_file_that_a_changed_setting_would_hold_can_be_released(tmp_path):
    lab = Lab(tmp_path)
    lab.define(
        "fees",
        [
            column("id", "varchar", rule("required")),
            column("net", "decimal(9, 3)", decimal_mark="."),
        ],
    )
    lab.deliver("fees", "a.csv", 'id,net\nA,"1,234"\nB,12.50\n')
    lab.build()
    lab.edit("models/fees/fees.yml", "decimal_mark: .", "decimal_mark: ','")
    stopped = lab.assay("run").expect(2).err
    assert "To keep it: assay release fees-000001" in stopped
    assert "The step that failed" not in stopped

    lab.assay("release", "fees-000001").expect(0)
    assert lab.tuples("select net from silver_fees where id = 'A'") == [("1.234",)]


def test_rejects_uses_semicolons_only_for_a_number_in_doubt(tmp_path):
    lab = Lab(tmp_path)
    lab.define(
        "fees",
        [column("day", "date", rule("required")), column("net", "decimal(9, 3)")],
        max_rejected=1,
    )
    lab.deliver("fees", "day.csv", "day,net\n03/04/2026,1\n")
    lab.deliver("fees", "net.csv", 'day,net\n2026-01-02,1.500\n2026-01-03,"2,5"\n')
    lab.build()
    assert lab.assay("rejects", "fees", "--delivery", "day.csv").out.startswith("day,net,")
    assert lab.assay("rejects", "fees", "--delivery", "net.csv").out.startswith("day;net;")


def test_rejects_refuses_a_csv_that_would_change_a_cell(tmp_path):
    lab = Lab(tmp_path)
    columns = [column("name"), column("size", "integer", rule("required"))]
    lab.define("shops", columns, encoding="cp1252")
    lab.deliver("shops", "a.jsonl", '{"name": "\\u0141\\u00f3d\\u017a", "size": "x"}\n')
    lab.land()
    lab.dbt("run").expect(0)
    assert "--out FILE.xlsx" in lab.assay("rejects", "shops", "--out", "back.csv").expect(2).err
    assert not (lab.root / "back.csv").exists()
