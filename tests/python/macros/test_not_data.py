"""Totals, repeated headers, dashes and notes are kept out, and ordinary rows never are."""

import random
from decimal import Decimal
from pathlib import Path

import pytest
from harness import column, rule

EXPORTS = Path(__file__).parent / "exports"
HEADER = "day,store,units,amount"
SALES = "2026-03-01,North,1,11.00 / 2026-03-02,South,4,22.00 / 2026-03-03,East,2,7.00"

# The rows under the header; then the status, the amount in silver, and the rows that are not data.
DATED = {
    "last": (f"{SALES} / ,Total,7,40.00", "published", "40", [5]),
    "first": (f",TOTAL,,40 / {SALES}", "published", "40", [2]),
    "label as the date": (f"{SALES} / Grand Total,,7,40.00", "published", "40", [5]),
    "another language": (f"{SALES} / ,Summe,7,40 / ,Итого:,7,40", "published", "40", [5, 6]),
    "with a date": (f"{SALES} / 2026-03-31,Total,7,40.00", "published", "40", [5]),
    "a label that is not known": (f"{SALES} / ,Yhteensä,7,40.00", "published", "40", [5]),
    "a row with no date": (f"{SALES} / ,West,7,12.00", "published", "52", []),
    "no label": (f"{SALES} / ,,7,40.00", "published", "40", [5]),
    "no label, and not the sum": (f"{SALES} / ,,8,41.00", "published", "81", []),
    "too few fields": (f"{SALES} / Total,40.00", "published", "40", [5]),
    "subtotals above": (
        ",North total,3,30.50 / 2026-03-01,North,1,10 / 2026-03-02,North,2,20.50 / "
        ",South total,5,9 / 2026-03-01,South,5,9",
        "published",
        "39.50",
        [2, 5],
    ),
    "a block": (f"{SALES} / ,Total: Web,1,5.55 / ,Total: All,7,40", "published", "40", [5, 6]),
    "one row": ("2026-03-01,North,1,11.25 / ,Total,1,11.25", "published", "11.25", [3]),
    "rounded": (
        "2026-03-01,A,,33.33 / 2026-03-01,B,,33.33 / 2026-03-01,C,,33.33 / ,Total,,100.00",
        "published",
        "99.99",
        [5],
    ),
    "an unreadable row": (f"{SALES} / 2026-03-04,West,,x / ,Total,,52", "published", "40", [6]),
    "the same, with no label": (f"{SALES} / 2026-03-04,West,,x / ,,,52", "published", "40", [6]),
    "balances": (
        f",Anfangssaldo,,100 / {SALES} / ,Total,7,40 / ,Solde au 31/03/2026,,140",
        "published",
        "40",
        [2, 6, 7],
    ),
    "a total with the opening balance": (
        f",Opening balance,,100 / {SALES} / ,Total,,140",
        "published",
        "40",
        [2, 6],
    ),
    "only balances": (",Opening balance,,9 / ,Closing balance,,9", "published", None, [2, 3]),
    "a total for each side": (
        f"{SALES} / 2026-03-04,West,,-5 / ,Total debits,,5 / ,Total credits,,40",
        "published",
        "35",
        [6, 7],
    ),
    "carried forward, far from either end": (
        " / ".join(
            [SALES] * 50 + [",Übertrag,,2100", ",Balance brought forward,,2100"] + [SALES] * 9
        ),
        "published",
        "2360",
        [152, 153],
    ),
    "statistics": (f"{SALES} / ,Average,,13.33 / ,Maximum,4,22", "published", "40", [5, 6]),
    "a dated balance with the sums": (
        f"{SALES} / 2026-03-31,Closing balance,7,40",
        "published",
        "40",
        [5],
    ),
    "a feed of balances": (
        "2026-03-01,Opening balance,,100.25 / 2026-03-01,Deposits,,50.10 / "
        "2026-03-01,Closing balance,,150.35",
        "published",
        "300.70",
        [],
    ),
    "a shop called New Balance": (f"{SALES} / ,New Balance,1,5", "published", "45", []),
    "cut short": (f"{SALES} / ,Total,9,52.00", "held", None, [5]),
    "only zeros": (f"{SALES} / ,Total,0,", "published", "40", [5]),
    "no rows": (",Total,0,0.00 / (0 rows affected)", "published", None, [2, 3]),
    "notes": (
        f"---,-----,-----,------ / {SALES} / Generated on 4 March by Till 2,,, / End of the report",
        "published",
        "40",
        [2, 6, 7],
    ),
    "two exports joined": (
        f"{SALES} / ,Total,7,40 / \ufeffDay,Store,Units,Amount / 2026-03-05,West,1,2 / ,Total,1,2",
        "published",
        "42",
        [5, 6, 8],
    ),
    "a header in another order": (
        f"{SALES} / day,store,amount,units / 2026-03-05,West,8,2",
        "held",
        None,
        [5],
    ),
    "a shop called Total": (f"{SALES} / 2026-03-04,Total,7,55.10", "published", "95.10", []),
    "that shop, with a round sum above it": (
        "2026-03-01,Shell,,20 / 2026-03-02,Esso,,30 / 2026-03-03,Total,,50 / 2026-03-04,BP,,41.17",
        "published",
        "141.17",
        [],
    ),
    "a round total for each day": (
        "2026-03-01,A,,20 / 2026-03-01,B,,30 / 2026-03-01,Total,,50 / "
        "2026-03-02,A,,1 / 2026-03-02,B,,2 / 2026-03-02,Total,,3",
        "published",
        "53",
        [4, 7],
    ),
    "a remark": (
        "2026-03-01,Rent,1,500 / 2026-03-02,Total for March,1,77.31 / 2026-03-03,Gas,1,12.10",
        "published",
        "589.41",
        [],
    ),
    "a dated phrase, rounded and for one row": (
        "2026-03-01,A,,10.33 / 2026-03-01,B,,20.66 / 2026-03-01,Total for day,,31.00 / "
        "2026-03-02,A,,41 / 2026-03-02,Total for day,,41",
        "published",
        "71.99",
        [4, 6],
    ),
    "a short note": (f"{SALES} / Internal use only", "published", "40", [5]),
    "a round sum with no date": (
        "2026-03-01,A,,10 / 2026-03-02,B,,10 / ,C,,20",
        "published",
        "40",
        [],
    ),
    "cut off in a row": (f"{SALES} / 4 Mar", "published", "40", []),
    "one sale like the last": ("2026-03-01,A,1,5 / 2026-03-02,Total,1,5", "published", "10", []),
    "that shop above a total": (
        f"{SALES} / 2026-03-04,Total,3,5.25 / ,Total,10,45.25",
        "published",
        "45.25",
        [6],
    ),
    "that shop, with the only figures of a total": (
        "2026-03-01,Total,,55.37 / 2026-03-02,A,0,0 / 2026-03-03,B,0,0 / ,Total,,55.37",
        "published",
        "55.37",
        [5],
    ),
    "far from either end": (
        " / ".join(["2026-03-01,A,1,1.25"] * 2500 + [",Subtotal,2500,3125"] + [SALES] * 400),
        "published",
        "19125",
        [2502],
    ),
}
CAMPAIGNS = [column("campaign"), column("clicks", "bigint"), column("cost", "decimal(18, 4)")]
# By dataset: its columns, its files, and the rows and the sum of its last column in silver.
REAL_SHAPES = {
    "subtotals": (
        [column("customer"), column("date", "date"), column("num", "bigint"),
         column("amount", "decimal(18, 4)")],
        ["subtotals"], 6, "425",
    ),
    "total_first": (
        [column("campaign_name"), column("reach", "bigint"), column("impressions", "bigint"),
         column("amount_spent_usd", "decimal(18, 4)")],
        ["total_first"], 3, "460.75",
    ),
    "ads_brand": (CAMPAIGNS, ["ads_brand", "ads_brand_day2"], 8, "800.50"),
    "ads_totals": (
        [column("campaign_status"), column("currency_code"), *CAMPAIGNS],
        ["ads_totals", "ads_totals_day2"], 5, "770.50",
    ),
    "sqlcmd": (
        [column("id", "bigint"), column("name"), column("amount", "decimal(18, 4)")],
        ["sqlcmd"], 3, "11.25",
    ),
}  # fmt: skip


def ordinary_file(chance, number):
    """Few rows, round sums, days under 13, sales at a shop called Total, and padded rows."""
    padding = chance.choice(["", "", ",", ",,,"])
    amounts = [chance.choice([5, 10, 10, 20, 30, 50, 100]) for _ in range(chance.randint(1, 6))]
    shops = ["North", "South", "Total", "Total", "Total Fitness", "Dim sum", "Summer Total"]
    lines = [
        f"{number}-{place},{chance.randint(1, 12):02}/{chance.randint(1, 12):02}/2026,"
        f"{chance.choice(shops)},{chance.randint(1, 3)},{amount}.00{padding}"
        for place, amount in enumerate(amounts)
    ]
    header = "id,day,store,units,amount" + chance.choice(["", padding])
    return "\n".join([header, *lines]) + "\n", len(amounts), sum(amounts)


ORDINARY = [ordinary_file(random.Random(seed), seed) for seed in range(60)]


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    anything = [rule("row_count", action="record")]
    figures = [column("units", "integer"), column("amount", "decimal(12, 2)")]
    dated = [column("day", "date"), column("store"), *figures]
    lab.define("dated", [column("file", optional=True), *dated], anything, on_resend="add")
    for number, (name, (rows, *_)) in enumerate(DATED.items()):
        # Each file has shops of its own, or it would be held as a copy of another.
        text = f"{HEADER} / {rows}".replace(" / ", "\n").replace("2026-", f"{2000 + number}-")
        lab.deliver("dated", f"{name}.csv", text + "\n")
    for name, (columns, files, *_) in REAL_SHAPES.items():
        lab.define(name, columns, anything)
        for file in files:
            lab.deliver(name, f"{file}.csv", (EXPORTS / f"{file}.csv").read_text())
    lab.define("ordinary", [column("id"), *dated], anything, date_order="dmy")
    for number, (text, *_) in enumerate(ORDINARY):
        lab.deliver("ordinary", f"{number}.csv", text)
    lab.define("ledger", [column("line"), figures[1]], anything, find_totals=False)
    lab.deliver("ledger", "a.csv", "line,amount\nRent,10\nPay,20\nTotal costs,30\nTotal,99\n")
    lab.build()
    return lab


@pytest.fixture(scope="module")
def dated(lab):
    deliveries = {row["source_file"]: row for row in lab.rows("select * from dq_deliveries")}
    sums = dict(lab.tuples("select _source_file, sum(amount) from silver_dated group by 1"))
    return deliveries, sums, lab.rows("select * from rejected_dated order by _source_row")


@pytest.mark.parametrize("name", DATED)
def test_a_file(dated, name):
    deliveries, sums, rejected = dated
    file, (_, status, amount, not_data) = f"{name}.csv", DATED[name]
    assert deliveries[file]["status"] == status, deliveries[file]["reason"]
    assert (sums.get(file) and Decimal(sums[file])) == (amount and Decimal(amount))
    found = [
        r for r in rejected if r["_source_file"] == file and "row_is_data" in r["failure_reasons"]
    ]
    assert [(row["_source_row"], row["is_resolved"]) for row in found] == [
        (n, True) for n in not_data
    ]


def test_a_hold_names_the_row_and_a_reason_says_what_the_row_is(dated):
    deliveries, _, rejected = dated
    assert "row 5 is a total that does not agree" in deliveries["cut short.csv"]["reason"]
    assert "find_totals" in deliveries["cut short.csv"]["reason"]
    assert "row 5 is a second header" in deliveries["a header in another order.csv"]["reason"]
    assert [row["failure_reason"] for row in rejected if row["_source_file"] == "notes.csv"] == [
        f"the row is not data: it is {what}"
        for what in ("a line of dashes", "a closing note", "a closing note")
    ]


def test_a_row_count_leaves_them_out(lab, dated):
    delivery = dated[0]["notes.csv"]
    assert (delivery["rows_read"], delivery["rows_rejected"]) == (6, 3)
    assert lab.tuples(
        f"select metric from dq_rule_results where delivery_id = '{delivery['delivery_id']}'"
    ) == [(3,)]


@pytest.mark.parametrize("name", REAL_SHAPES)
def test_exports_in_real_shapes(lab, name):
    columns, _, rows, total = REAL_SHAPES[name]
    [found] = lab.tuples(f"select count(*), sum({columns[-1]['name']}) from silver_{name}")
    assert (found[0], Decimal(found[1])) == (rows, Decimal(total))


def test_no_ordinary_file_is_held_or_loses_a_row(lab):
    found = lab.tuples("select _source_file, count(*), sum(amount) from silver_ordinary group by 1")
    assert {file: (rows, Decimal(total)) for file, rows, total in found} == {
        f"{number}.csv": (rows, total) for number, (_, rows, total) in enumerate(ORDINARY)
    }


def test_totals_can_be_declared_to_be_data(lab):
    assert lab.tuples("select count(*) from silver_ledger") == [(4,)]
