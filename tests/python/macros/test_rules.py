"""Every rule type and option, failing and passing, in one build."""

import pytest
from harness import column, rule

TRICKY = "O'Neil's \\ | 100% -- x"

COLUMNS = [
    column("id", "integer"),
    column(
        "name",
        "varchar",
        rule("required", "required"),
        rule("length", "length", at_least=2, below=6),
    ),
    column(
        "country",
        "varchar",
        rule("one_of", "one_of", values=["NO", "SE", TRICKY]),
        rule("one_of", "one_of_any_case", values=["no", "se", TRICKY], ignore_case=True),
    ),
    column(
        "amount",
        "decimal(8,2)",
        rule("range", "range", above=0, at_most=100),
        rule("range", "warning", below=50, action="warn"),
        rule(
            "expression",
            "expression",
            expression="amount / amount = 1 and amount <= 100 -- a comment",
        ),
    ),
    column("code", "varchar", rule("pattern", "pattern", regex="[A-Z]{2}|x\\d")),
    column("ticket", "varchar", rule("unique_in_delivery", "unique")),
    column("shop", "varchar", rule("exists_in", "exists_in", to="ref('shops')", field="shop")),
    column("select", "integer", rule("required", "filtered", where="kind = 'timed'")),
    column("kind", "varchar"),
    column("rowid", optional=True),
    column("day", "date", rule("range", "dates", at_least="2026-01-01", allow_missing=True)),
    column("ratio", "double", rule("range", "doubles", at_most=0.1)),
    column("tip", "integer", rule("range", "optional", above=0), optional=True),
    column(
        "long",
        "varchar",
        rule("range", "exact", read_as="number", above=0.1),
        rule("range", "vast", read_as="number", none_of=[str(10**21)]),
        rule("none_of", "unlisted", read_as="number", values=[2**53, "0.50000000000000000001"]),
    ),
]
MODEL_RULES = [
    rule("expression", "across", expression="kind <> 'cheap' or amount < 10"),
    rule("expression", "not_future", expression="day is null or day <= _landed_at"),
    rule("expression", "future", expression="extract(year from day) < 0", since="2999-01-01"),
    rule("unique_in_delivery", "unique_pair", columns=["code", "day"], where="kind = 'pair'"),
]
GOOD = {
    "name": "Ann", "country": "NO", "amount": "20", "code": "AB", "ticket": "", "shop": "north",
    "select": "", "kind": "plain", "day": "2026-01-01", "ratio": "0.1", "long": "0.5",
}  # fmt: skip

# What differs from a good row, and the rules that this breaks.
CASES = [
    ({}, []),
    ({"name": " "}, ["length", "required"]),
    ({"name": "A"}, ["length"]),
    ({"name": "Annika"}, ["length"]),
    ({"name": "Åsa€😀"}, []),
    ({"country": "DK"}, ["one_of", "one_of_any_case"]),
    ({"country": "se"}, ["one_of"]),
    ({"country": TRICKY}, []),
    ({"amount": "0"}, ["expression", "range"]),
    ({"amount": "100.01"}, ["expression", "range"]),
    ({"amount": "100"}, []),
    ({"amount": ""}, ["expression", "range"]),
    ({"amount": "NaN"}, ["expression", "range"]),
    ({"amount": "lots"}, ["amount_is_readable", "expression", "range"]),
    ({"code": "x1"}, []),
    ({"code": "ABx1"}, ["pattern"]),
    ({"code": "AB\nCD"}, ["pattern"]),
    ({"ticket": "T1"}, ["unique"]),
    ({"ticket": " T1"}, ["unique"]),
    ({"ticket": "T2"}, []),
    ({"shop": "west"}, ["exists_in"]),
    ({"shop": ""}, ["exists_in"]),
    ({"kind": "timed"}, ["filtered"]),
    ({"kind": "timed", "select": "5"}, []),
    ({"select": "five"}, ["select_is_readable"]),
    ({"day": "2025-12-31"}, ["dates"]),
    ({"day": ""}, []),
    ({"day": "9999-12-31"}, ["not_future"]),
    ({"ratio": "0.10000001"}, ["doubles"]),
    ({"long": f"{2**53}.0"}, ["unlisted"]),
    ({"long": 2**53 + 1}, []),
    ({"long": 10**21}, ["vast"]),
    ({"long": 10**21 + 1}, []),
    ({"long": "0.10"}, ["exact"]),
    ({"long": "0.10000000000000000001"}, []),
    ({"long": "0.50000000000000000001"}, ["unlisted"]),
    ({"long": "9" * 45}, []),
    ({"long": "1e21"}, ["vast"]),
    ({"long": "-"}, ["exact", "unlisted", "vast"]),
    ({"kind": "cheap"}, ["across"]),
    ({"kind": ""}, ["across"]),
    ({"kind": "pair"}, ["unique_pair"]),
    ({"kind": "pair", "name": "Bo"}, ["unique_pair"]),
    ({"kind": "pair", "code": "CD"}, []),
]


PHONE = {"pattern": {"column_name": "phone", "regex": "[0-9]+"}}
EMAIL = {"pattern": {"column_name": "email", "regex": ".+@.+"}}
CONTACT_RULES = [
    rule("any_of", "reachable", rules=[{"required": {"column_name": "phone"}}, EMAIL]),
    rule("any_of", "either", rules=[PHONE, {"all_of": {"rules": [EMAIL]}}]),
    rule("all_of", "both", rules=[PHONE, EMAIL]),
    rule("data_type", "timed", column_name="seen", types=["timestamp"]),
]
CONTACTS = {
    "1,,": [],
    ",a@b,": [],
    ",,": ["reachable"],
    "x,,": ["both", "either"],
    "x,a@b,": ["both"],
    ",x,": ["both", "either", "reachable"],
    "1,,2026-01-01T10:00:00.123456Z": [],
    "1,,2026-01-0112": ["timed"],
    "1,,2026-01-01 10:0099": ["timed"],
}


def file_of(rows):
    lines = [["id", *GOOD], *([id, *(GOOD | change).values()] for id, change in rows)]
    return "".join(",".join(f'"{cell}"' for cell in line) + "\n" for line in lines)


def numbers(*values):
    return "must,share,loose\n" + "".join(f"{line}\n" for line in values)


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    lab.write("seeds/shops.csv", "shop,size\nnorth ,1\n,2\nsouth,3\n")
    lab.define("things", COLUMNS, MODEL_RULES, lookups=["shops"], key=["id"], max_rejected=1)
    lab.deliver("things", "a.csv", file_of(enumerate(change for change, _ in CASES)))
    lab.deliver("things", "b.csv", file_of([(100, {"ticket": "T2"}), ("", {}), ("", {})]))

    optional = [column(name, optional=True) for name in ("phone", "email", "seen")]
    lab.define("contacts", [column("id"), *optional], CONTACT_RULES, max_rejected=1)
    rows = "".join(f"{id},{cells}\n" for id, cells in enumerate(CONTACTS))
    lab.deliver("contacts", "a.csv", f"id,phone,email,seen\n{rows}")

    must = column("must", "integer", rule("range", "must", above=0, action="hold"))
    share = column("share", "integer", rule("range", "share", above=0, threshold=0.7))
    plain = rule("range", "plain", at_least=0)
    loose = column("loose", "integer", rule("range", "loose", above=0, action="warn"), plain)
    lab.define("holds", [must, share, loose])
    files = {
        "hold.csv": numbers("0,1,1", "1,1,2", "1,1,3"),
        "at_threshold.csv": numbers(*(f"2,{int(n > 2)},{n + 1}" for n in range(10))),
        "under_threshold.csv": numbers("3,0,1", "3,1,2", "3,1,3"),
        "half.csv": numbers("4,1,-1", "4,1,1"),
        "over_half.csv": numbers("5,1,-1", "5,1,-2", "5,1,1"),
        "warned.csv": numbers("6,1,0", "6,2,0"),
        "empty.csv": numbers(),
        "narrow.csv": numbers("7"),
    }
    for name, text in files.items():
        lab.deliver("holds", name, text)
    lab.land()
    lab.built = lab.dbt("build")
    return lab


@pytest.fixture(scope="module")
def rejected(lab):
    return lab.rows("select * from rejected_things order by _delivery_id, _source_row")


@pytest.fixture(scope="module")
def silver(lab):
    return {row["id"]: row for row in lab.rows("select * from silver_things")}


@pytest.mark.parametrize(("id", "case"), list(enumerate(CASES)), ids=[str(c) for c, _ in CASES])
def test_routing(rejected, silver, id, case):
    broken = [sorted(row["failure_reasons"]) for row in rejected if row["id"] == str(id)]
    assert broken == ([case[1]] if case[1] else [])
    assert (id in silver) == (not case[1])


def test_rules_on_optional_columns(lab):
    broken = dict(lab.tuples("select id, failure_reasons from rejected_contacts"))
    found = {cells: sorted(broken.get(str(id), [])) for id, cells in enumerate(CONTACTS)}
    assert found == CONTACTS


def test_reasons_quote_the_value_or_say_that_it_is_missing(rejected):
    reasons = {row["failure_reason"] for row in rejected}
    assert reasons >= {
        'name " " is missing',
        'name "Annika" is not at least 2 and below 6 characters long',
        f'country "se" is not one of: NO, SE, {TRICKY}',
        'amount "100.01" breaks expression; amount "100.01" is not above 0 and at most 100',
        "amount is missing",
        'amount "lots" is not a number',
        'code "ABx1" does not match [A-Z]{2}|x\\d',
        'ticket "T1" is repeated in this file',
        'shop "west" is not in shops.shop',
        'the row breaks across, with amount "20", kind "cheap"',
    }


def test_a_warning_publishes_the_row_and_names_the_rule(silver):
    warned = {row["amount"]: row["_warnings"] for row in silver.values()}
    assert warned == {"20.00": [], "100.00": ["warning"]}


def test_uniqueness_is_within_one_delivery(silver):
    assert silver[100]["ticket"] == "T2"


def test_rows_with_no_key_are_rejected_for_that_and_not_as_duplicates(rejected):
    assert [row["failure_reasons"] for row in rejected if row["id"] == ""] == [
        ["id_completes_the_key"]
    ] * 2


def test_each_rule_is_a_dbt_test_that_counts_its_rows(lab, rejected):
    names = {name for _, broken in CASES for name in broken if not name.endswith("_is_readable")}
    for name in names:
        # An amount that cannot be read is not counted under the rules on its value.
        rows = sum(name in row["failure_reasons"] and row["amount"] != "lots" for row in rejected)
        assert (lab.built.status(name), lab.built.nodes[name].failures) == ("warn", rows)
    assert (lab.built.status("warning"), lab.built.nodes["warning"].failures) == ("warn", 1)
    assert (lab.built.status("optional"), lab.built.status("future")) == ("pass", "warn")
    assert lab.built.status("rows_reconcile") == "pass"


def test_results_count_only_the_rows_that_a_filter_covers(lab):
    results = lab.tuples(
        "select rule, outcome, rows_checked, rows_failed, metric from dq_rule_results "
        "where delivery_id = 'things-000001' and rule in ('filtered', 'optional') order by rule"
    )
    assert results == [("filtered", "Failed", 2, 1, 0.5), ("optional", "Passed", len(CASES), 0, 1)]


def test_holds(lab):
    assert lab.tuples(
        "select source_file, status, rows_accepted, rows_rejected, rows_held "
        "from dq_deliveries where dataset = 'holds' order by delivery_id"
    ) == [
        ("hold.csv", "held", 0, 1, 2),
        ("at_threshold.csv", "published", 7, 3, 0),
        ("under_threshold.csv", "held", 0, 1, 2),
        ("half.csv", "published", 1, 1, 0),
        ("over_half.csv", "held", 0, 2, 1),
        ("warned.csv", "published", 2, 0, 0),
        ("empty.csv", "published", 0, 0, 0),
        ("narrow.csv", "held", 0, 1, 0),
    ]
    assert lab.tuples(
        "select outcome, reason from dq_rule_results "
        "where delivery_id = 'holds-000008' and rule = 'plain'"
    ) == [("Failed", "no row is well formed")]
    assert lab.tuples("select distinct must from silver_holds order by 1") == [(2,), (4,), (6,)]


def test_a_hold_fails_dbt_test_and_says_why(lab):
    assert (lab.built.code, lab.built.nodes["no_delivery_waits"].failures) == (1, 4)
    assert "(under_threshold.csv) is held: share: 1 of 3 rows failed" in lab.built.out
    assert "2 of its 3 rows are rejected, which is over max_rejected (0.5)" in lab.built.out
