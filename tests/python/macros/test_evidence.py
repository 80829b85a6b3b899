"""A row can contradict how its file was read, and a file can contradict those before it."""

import pytest
from harness import Lab, column, rule

PAYMENTS = [
    column("id", "varchar", rule("required")),
    column("paid_on", "date", date_order="dmy", optional=True),
    column("due_at", "timestamp", date_format="%m/%d/%Y %H:%M", optional=True),
    column("sent_on", "timestamp", date_format=["%d%m%Y", "%d%m%Y %H.%M.%S"], optional=True),
    column("seen_on", "date", date_order="ymd", optional=True),
    column("met_on", "date", date_format=["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y"], optional=True),
    column("net", "decimal(12, 3)", decimal_mark=",", optional=True),
    column("fee", "decimal(12, 3)", optional=True),
    column("tip", "decimal(12, 3)", optional=True),
    column("name", optional=True),
    column("note", optional=True),
]
# A file, and the words of its hold or else the rows that it rejects.
FILES = {
    "order": (
        "id,paid_on / P3,04/10/2026 / P4,04/11/2026 / P5,04/13/2026",
        'row 4 has paid_on "04/13/2026" in the date order mdy, and no value of the file shows dmy.'
        " Correct the file, or change `date_order`",
    ),
    "both orders": ("id,paid_on / Q1,30/03/2026 / Q2,04/11/2026 / Q3,04/13/2026", [4]),
    "nothing in doubt": ("id,paid_on / R1,2026-03-04 / R2,5 Mar 2026 / R3,04/13/2026", [4]),
    "format": (
        "id,due_at / S1,04/10/2026 09:00 / S2,05/10/2026 09:00 / S3,13/10/2026 09:00",
        "change `date_format`",
    ),
    "packed": ("id,sent_on / D1,04102026 / D2,04132026", '"04132026" in the date order mdy'),
    "packed, both orders": ("id,sent_on / D3,04102026 / D4,04132026 / D5,30032026", [3]),
    "packed, wrapped": ('id,sent_on / G1,="04102026" / G2,="04132026"', "the date order mdy"),
    "a time with dots": ("id,sent_on / G3,04102026 10.15.30 / G4,04102026 11.20.00", []),
    "compact ISO": ("id,paid_on / D6,20121213 / D7,04/10/2026 / D8,41326", [4]),
    "year first": ("id,seen_on / E1,04/10/26 / E2,04/13/26", "no value of the file shows ymd"),
    "year first, a slip": ("id,seen_on / E3,04/10/26 / E4,04/13/26 / E5,26/04/13", [3]),
    "second format": ("id,met_on / F1,04/10/2026 / F2,04/13/2026 / F3,04.10.2026", []),
    "second format, swapped": ("id,met_on / F4,10/04/2026 / F5,13/04/2026", 'or dmy with "/"'),
    "mark": ('id,net / T1,"1,234" / T2,12.50', 'row 3 has net "12.50" with the decimal mark "."'),
    "both marks": ('id,net / U1,"1,234" / U2,12.50 / U3,"7,5"', []),
    "another column's mark": ('id,fee,tip / V1,1.234,"12,5"', "change `decimal_mark`"),
    "encoding": ("id,name / W1,Café".encode().decode("cp1252"), "change `encoding`"),
    "a name garbled long ago": ("id,name / X1,CafÃ© / X2,Renée", []),
    "shifted": ("id,name,fee,note / A4,Di,40.00, / A5,Ed,1,234.50, / A6,Flo,60.00,", [3]),
    "padded": ("id,name,fee,note / A7,Di,40.00,, / A8,Ed,1,234.50,, / A9,Flo,60.00,,", [3]),
    "padded header": ("id,name,fee,note,, / B1,Di,40.00,,, / B2,Ed,1, / B3,Flo,60.00,", []),
    "mostly bad": (
        "id,fee / C1,x / C2,y / ,1 / C4,1",
        'over max_rejected (0.5). The commonest reason, in 2: fee "x" is not a number',
    ),
}


def lines(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    lab.define("payments", PAYMENTS, key="id", encoding="windows-1252")
    for name, (text, _) in FILES.items():
        lab.deliver("payments", f"{name}.csv", lines(text).encode("cp1252"))

    anything = [rule("row_count", action="record")]
    prices = [column("id"), column("price", "decimal(8, 2)"), column("discount", "integer")]
    lab.define("prices", prices, anything, key="id")
    lab.deliver("prices", "dollars.csv", lines("id,Price ($),Discount (%) / a,1,2"))
    lab.deliver("prices", "yen.csv", lines("id,Price (¥),Discount (%) / b,1,2"))
    lab.deliver("prices", "no unit.csv", lines("id,Price,Discount / c,1,2"))
    lab.deliver("prices", "off.csv", lines("id,$ price,Discount ($) / d,1,2"))

    lab.define("cakes", [column("item"), column("amount", "decimal(8, 2)")], anything)
    lab.deliver("cakes", "till.csv", "item,amount\ntea,3\ncake,12")
    lab.land()
    lab.deliver("cakes", "till.csv", "item,amount\ntea,3\ncake,1250.75\npie,4\n")

    events = [column("id", "bigint"), column("updated", "timestamp"), column("state")]
    lab.define(
        "events", events, anything, key="id", order_by="updated", time_zone="America/New_York"
    )
    lab.deliver("events", "first.csv", lines(
        "id,updated,state / 1,2026-11-01T01:45:00-04:00,paid / 1,2026-11-01T01:15:00-05:00,refunded"
        " / 2,2026-11-01T06:15:00Z,refunded / 3,2026-11-01 10:00:00.000200,refunded"
        " / 4,2026-11-01T01:59:00-05:00,paid / 4,2026-11-01 02:00,refunded"
        " / 005,2026-11-01,refunded"
    ))  # fmt: skip
    lab.deliver("events", "second.csv", lines(
        "id,updated,state / 2,2026-11-01T05:45:00Z,paid / 3,2026-11-01 10:00:00.000100,paid"
        " / 005,2026-10-01,paid / 1.0,2026-10-01,paid"
    ))  # fmt: skip
    lab.deliver(
        "events", "zeros.csv", lines("id,updated,state / 9,2027-01-01,x / 001,2027-01-01,x")
    )
    lab.deliver("events", "bare.csv", lines("id,updated,state / 5,2027-01-01,x"))
    lab.deliver(
        "events", "within.csv", lines("id,updated,state / 7,2027-01-01,x / 07,2027-01-02,x")
    )

    amount = column(
        "amount",
        "integer",
        rule("required", "is_present", action="warn"),
        rule("range", "is_positive", above=0),
        rule("range", "is_mostly_small", below=9, threshold=0.9),
    )
    lab.define("counts", [amount], max_rejected=1)
    lab.deliver("counts", "a.csv", lines("amount / abc / 1 / -1 / N/A"))
    lab.land()
    lab.built = lab.dbt("build", "--vars", "{assay_group_bytes: 400}")
    return lab


@pytest.fixture(scope="module")
def deliveries(lab):
    return {row["source_file"]: row for row in lab.rows("select * from dq_deliveries")}


@pytest.fixture(scope="module")
def rejected(lab):
    return lab.tuples("select _source_file, _source_row from rejected_payments order by 2")


@pytest.mark.parametrize("name", FILES)
def test_evidence_in_a_file(deliveries, rejected, name):
    delivery, expected = deliveries[f"{name}.csv"], FILES[name][1]
    if isinstance(expected, str):
        assert delivery["status"] == "held"
        assert expected in delivery["reason"]
    else:
        assert delivery["status"] == "published", delivery["reason"]
        assert [row for file, row in rejected if file == f"{name}.csv"] == expected


def test_a_header_may_drop_or_gain_its_unit_and_not_change_it(lab, deliveries):
    assert lab.tuples("select id from silver_prices order by 1") == [("a",), ("c",)]
    reason = deliveries["yen.csv"]["reason"]
    assert '"Price (¥)" has another unit than "Price ($)"' in reason
    assert "`aliases`" in reason
    assert "Discount ($)" in deliveries["off.csv"]["reason"]


def test_a_whole_file_replaces_its_beginning(lab):
    assert lab.tuples("select count(*), sum(amount) from silver_cakes") == [(3, "1257.75")]


def test_versions_are_ordered_by_the_instant(lab):
    assert lab.tuples("select id, state from silver_events order by id") == [
        (id, "refunded") for id in range(1, 6)
    ]


def test_ids_that_would_merge_hold_their_file(deliveries):
    assert (
        "the key of row 3 is spelt in another way in events-000001"
        in deliveries["zeros.csv"]["reason"]
    )
    assert "events-000001" in deliveries["bare.csv"]["reason"]
    assert "in this file" in deliveries["within.csv"]["reason"]


def test_an_unreadable_value_is_counted_only_as_that(lab, deliveries):
    counts = "select rule, rows_failed from dq_rule_results where dataset = 'counts'"
    assert dict(lab.tuples(counts)) == {
        "amount_is_readable": 1,
        "is_present": 1,
        "is_positive": 2,
        "is_mostly_small": 1,
    }
    assert lab.built.nodes["is_positive"].failures == 2
    assert lab.tuples("select failure_reasons from rejected_counts where amount = 'abc'") == [
        (["amount_is_readable", "is_mostly_small", "is_positive"],)
    ]
    # It does not comply either.
    assert "2 of 4 rows failed" in deliveries["a.csv"]["reason"]


def test_a_changed_setting_holds_no_published_file_unasked(lab):
    lab.edit("models/payments/payments.yml", "decimal_mark: ','", "decimal_mark: '.'")
    lab.deliver("payments", "marks.csv", lines('id,net / Y1,"1,234" / Y2,12.50'))
    lab.build("--select", "verdicts_payments")
    lab.edit("models/payments/payments.yml", "decimal_mark: '.'", "decimal_mark: ','")
    stopped = lab.dbt("run", "--select", "verdicts_payments").expect(1).text
    assert "(marks.csv) is published, and would now be held" in stopped
    assert "--full-refresh" in stopped
    assert lab.tuples("select net from silver_payments where id = 'Y1'") == [("1234.000",)]


def test_a_release_does_not_cover_evidence_that_came_after_it(tmp_path):
    lab = Lab(tmp_path)
    lab.define("dues", [column("day", "date", rule("required"), date_order="mdy")])
    lab.deliver("dues", "dues.csv", lines("day / 04/10/2026 / 04/13/2026 / x / y / z"))
    lab.build()
    lab.decide("dues-000001", "release")
    lab.dbt("run").expect(0)
    lab.edit("models/dues/dues.yml", "date_order: mdy", "date_order: dmy")
    assert "(dues.csv) was released before this was found" in lab.dbt("run").expect(1).text
    assert lab.tuples("select min(day) from silver_dues") == [("2026-04-10",)]
