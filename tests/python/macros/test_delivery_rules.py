"""Every rule type that DQDL needs, on a good file, a bad one, missing values and no rows."""

import hashlib
import math

import pytest
from harness import column, rule

HEADER = "n,id,name,amount,ratio,day,code"
FILES = {
    "good": f"""{HEADER}
1,1,Ann,10,0.1,2026-01-01,12
2,2,Bob,20,0.2,2026-01-02,13
3,3,Cy,30,0.3,2026-01-03,14
""",
    "bad": f"""{HEADER},Odd One
1,1,Annabelle,-5,1e300,1999-01-01,x,
2,1,Annabelle,-5,0.1,1999-01-01,x,
3,0007,Z,500,0.5,2999-01-01,31-01-2026,
4,7,Z,,0.5,2999-01-01,  ,
""",
    "nulls": f"{HEADER}\n1,,,,,,\n2,,,,,,\n",
    "empty": f"{HEADER}\n",
}
SEEDS = {
    "people": "id,name,amount\n1,Ann,10\n2,Bob ,20\n3,Cy,30\n",
    "shape": f"{HEADER}\n1,1,a,1.5,1.5,2026-01-01,a\n",
}
GOOD_HASH = hashlib.sha256(FILES["good"].encode()).hexdigest()
MISSING = {"values": [], "allow_missing": True}
DAY_FIRST = {"types": ["date"], "format": "%d-%m-%Y"}
PAIR = {"columns": ["n", "name"], "fields": ["id", "name"]}
PEOPLE = {"to": "people"}
POSITIVE = {"range": {"column_name": "amount", "above": 0}}
NAMED = {"required": {"column_name": "name"}}
SHORT = {"length": {"column_name": "id", "at_most": 1}}


def nested(depth):
    parts = [POSITIVE]
    for level in range(depth - 1):
        parts = [{"any_of" if level % 2 else "all_of": {"rules": [*parts, POSITIVE]}}]
    return parts


# Type, column, arguments; the outcome in each file (- for none); the metric in the first two.
CASES = [
    ("row_count", None, {"exactly": 3}, "PFFF", 3, 4),
    ("row_count", None, {"outside": [0, 4]}, "FPFP", 3, 4),
    ("row_count", None, {"one_of": [2, 3]}, "PFPF", 3, 4),
    ("row_count", None, {"none_of": [2, 3]}, "FPFP", 3, 4),
    ("row_count", None, {"below": "2 * (1 + 1) - -0.5 / abs(-1)"}, "PPPP", 3, 4),
    ("row_count", None, {"above": 2, "where": "amount > 0"}, "PFFF", 3, 1),
    ("row_count", None, {"above": 3, "where": "_source_file = 'good.csv'"}, "FPPP", 3, None),
    ("row_count", None, {"action": "record"}, "----", 3, 4),
    ("column_count", None, {"at_most": 7}, "PFPP", 7, 8),
    ("completeness", "amount", {"above": 0.75}, "PFFF", 1, 0.75),
    ("min_length", "name", {"at_least": 2}, "PFFF", 2, 1),
    ("max_length", "id", {"at_most": 1}, "PFFF", 1, 4),
    ("minimum", "amount", {"above": 0}, "PFFF", 10, -5),
    ("maximum", "amount", {"at_most": 30}, "PFFF", 30, 500),
    ("sum", "amount", {"exactly": 60}, "PFFF", 60, 490),
    ("sum", "ratio", {"exactly": 0.6}, "PFFF", 0.6, 1e300),
    ("mean", "amount", {"exactly": 20}, "PFFF", 20, 490 / 3),
    ("mean", "amount", {"below": 100, "where": "id > 5"}, "PFPP", None, 500),
    ("standard_deviation", "amount", {"below": 9}, "PFFF", math.sqrt(200 / 3), 238.059283),
    ("variance", "ratio", {"below": 1}, "PFFF", 0.02 / 3, None),
    ("correlation", None, {"columns": ["n", "amount"], "exactly": 1}, "PFFF", 1, math.sqrt(0.75)),
    ("uniqueness", "amount", {"exactly": 1}, "PFFF", 1, 1 / 3),
    ("uniqueness", "id", {"columns": ["ratio"], "above": 0.5}, "PFFF", 1, 0.5),
    ("unique_value_ratio", "amount", {"above": 0.5}, "PFFF", 1, 0.5),
    ("distinct_count", "name", {"exactly": 3}, "PFFF", 3, 2),
    ("distinct_count", "name", {"exactly": 0, "where": "n > 3"}, "PFPP", 0, 1),
    ("entropy", "name", {"above": 1}, "PFFF", math.log(3), math.log(2)),
    (
        "custom_sql",
        None,
        {
            "sql": "with known as (select id from {{ ref('people') }}) -- a comment\n"
            "select count(*) from delivery where id in (select id from known) "
            "and _landed_at > timestamp '2020-01-01 00:00:00';",
            "exactly": 3,
        },
        *("PFFF", 3, 2),
    ),
    ("custom_sql", None, {"sql": "select n from delivery", "above": 0}, "FFFF", None, None),
    ("row_count_match", None, PEOPLE | {"exactly": 1}, "PFFF", 1, 4 / 3),
    ("schema_match", None, {"to": "shape", "exactly": 1}, "PFPP", 1, 7 / 8),
    (
        "aggregate_match",
        None,
        {"first": "sum(amount)", "second": "sum(people.amount)", "exactly": 1},
        *("PFFF", 1, 490 / 60),
    ),
    ("column_exists", None, {"column": "Odd One"}, "FPFF", 0, 1),
    ("column_names_match", None, {"regex": "^[a-z]+$"}, "PFPP", 1, 7 / 8),
    ("file_size", None, {"below": "0.125 KB"}, "PFPP", len(FILES["good"]), len(FILES["bad"])),
    ("file_size", None, {"below": 1, "where": "_source_file = 'empty.csv'"}, "PPPF", None, None),
    ("file_uniqueness", None, {"exactly": 1}, "PFFF", 1, 3 / 5),
    (
        "file_freshness",
        None,
        {"at_most": "2025-02-19 22:20:30", "below": "today 00:00", "time_zone": "Europe/Paris"},
        *("PFFF", 1, 0),
    ),
    ("file_freshness", None, {"above": "now - 1 hour"}, "FFFF", 0, 0),
    ("file_match", None, {"sha256": [GOOD_HASH.upper()]}, "PFFF", 1, 0),
    ("file_match", None, {"sha256": [GOOD_HASH], "negate": True}, "FPPP", 0, 1),
    ("anomaly", "amount", {"metric": "mean"}, "--FF", 20, 490 / 3),
    # Row rules: the metric is the share that complies.
    ("required", "amount", {"threshold": {"above": 0.75}}, "PFFP", 1, 0.75),
    ("required", "amount", {"action": "record"}, "----", 1, 0.75),
    ("none_of", "name", {"values": ["z"], "ignore_case": True}, "PFFP", 1, 0.5),
    ("none_of", "code", MISSING | {"allow_spaces": False}, "PFPP", 1, 0.75),
    ("one_of", "name", MISSING, "FFPP", 0, 0),
    ("one_of", "id", {"values": ["1", "2", "3", "7"], "read_as": "text"}, "PFFP", 1, 0.75),
    ("range", "code", {"above": 11.5, "read_as": "number", "allow_missing": True}, "PFPP", 1, 0.25),
    ("range", "day", {"above": "2025-01-01", "at_most": "now + 2 days"}, "PFFP", 1, 0),
    ("range", "amount", {"outside": [-10, 10]}, "PFFP", 1, 0.25),
    ("length", "id", {"one_of": [1, 2]}, "PFFP", 1, 0.75),
    ("pattern", "name", {"regex": "Z", "negate": True}, "PFFP", 1, 0.5),
    ("data_type", "code", {"types": ["integer", "boolean"]}, "PFFP", 1, 0),
    ("data_type", "code", DAY_FIRST | {"negate": True}, "PFFP", 1, 0.5),
    ("data_type", "amount", {"types": ["decimal(4, 2)"]}, "PFFP", 1, 0.5),
    ("data_type", "day", {"types": ["timestamp"]}, "PPFP", 1, 1),
    ("freshness", "day", {"at_least": "1 day", "below": "9000 days"}, "PFFP", 1, 0),
    ("unique_in_delivery", "amount", {"missing": "fail"}, "PFFP", 1, 0.25),
    ("unique_in_delivery", "name", {"columns": ["day"], "missing": "compare"}, "PFPP", 1, 0),
    ("referential_integrity", "id", PEOPLE | {"threshold": {"above": 0.5}}, "PFFP", 1, 0.5),
    ("referential_integrity", None, PEOPLE | PAIR, "PFFP", 1, 0),
    ("dataset_match", None, PEOPLE | {"columns": ["id", "name", "amount"]}, "PFFP", 1, 0),
    (
        "selected_by",
        "id",
        {"sql": "select id from delivery where amount < (select 2 * avg(amount) from delivery)"},
        *("PFFF", 1, 0.5),
    ),
    ("all_of", None, {"rules": [POSITIVE, NAMED]}, "PFFP", 1, 0.25),
    ("any_of", None, {"rules": [POSITIVE, SHORT]}, "PPFP", 1, 1),
    ("any_of", None, {"rules": [POSITIVE, SHORT], "judge": "delivery"}, "PFFP", 1, 1),
    ("any_of", None, {"rules": nested(50)}, "PFFP", 1, 0.25),
    (
        "all_of",
        None,
        {
            "rules": [
                {"unique_in_delivery": {"column_name": "id", "where": "n > 1"}},
                {"any_of": {"rules": [{"mean": {"column_name": "amount", "above": 0}}, NAMED]}},
            ]
        },
        *("PFFP", None, None),
    ),
    ("exists_in", "id", PEOPLE, "PFFP", 1, 0.5),
    ("expression", None, {"expression": "amount > n"}, "PFFP", 1, 0.25),
    # Rows that `where` covers and that have no value are not the same as no rows.
    ("entropy", "name", {"above": 0.5, "where": "n > 0"}, "PPFP", math.log(3), math.log(2)),
    ("unique_value_ratio", "amount", {"above": 0, "where": "n > 0"}, "PPFP", 1, 0.5),
]  # fmt: skip


def declared(number, kind, name, arguments):
    arguments = {"action": "warn"} | arguments | ({"column_name": name} if name else {})
    return rule(kind, f"rule_{number}", **arguments)


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    for name, text in SEEDS.items():
        lab.write(f"seeds/{name}.csv", text)
    types = ["integer", "bigint", "varchar", "decimal(8,2)", "double", "date", "varchar"]
    columns = [column(name, type) for name, type in zip(HEADER.split(","), types, strict=True)]
    rules = [declared(number, *case[:3]) for number, case in enumerate(CASES)]
    rules += [
        rule("mean", "explained", column_name="amount", below=100, reason='Mean "amount" < 100'),
        rule("range", "rejecting", column_name="amount", below=100, reason="It's | {too} much"),
    ]
    lab.define("things", columns, rules, lookups=SEEDS, max_rejected=1)
    for name, text in FILES.items():
        lab.deliver("things", f"{name}.csv", text)
        if name == "good":
            lab.land()
    lab.deliver("things", "copy.csv", FILES["good"])
    lab.land()
    tests = ["explained", "rule_0", "rule_4", "rule_7", "rule_66"]
    lab.built = lab.dbt("build", "--select", "+dq_rule_results", "+dq_deliveries", "silver_things",
                        "rejected_things", *tests, "--indirect-selection", "empty")  # fmt: skip
    lab.built.expect(0)
    return lab


@pytest.fixture(scope="module")
def results(lab):
    by_rule = {}
    for row in lab.rows("select * from dq_rule_results order by delivery_id"):
        by_rule.setdefault(row["rule"], []).append(row)
    return by_rule


@pytest.mark.parametrize(
    "number", range(len(CASES)), ids=[f"{c[0]}-{n}" for n, c in enumerate(CASES)]
)
def test_outcomes_and_metrics(results, number):
    outcomes, *metrics = CASES[number][3:]
    rows = results[f"rule_{number}"]
    assert "".join((row["outcome"] or "-")[0] for row in rows) == outcomes, rows
    expected = [metric and pytest.approx(metric, rel=1e-8) for metric in metrics]
    assert [row["metric"] for row in rows[:2]] == expected
    assert all(row["reason"] for row in rows if row["outcome"] == "Failed")


def test_every_type_passes_and_fails_somewhere(lab):
    tests = (lab.root / "vendor/assay/rules/metrics.sql").read_text()
    types = {line.split()[2].partition("(")[0] for line in tests.splitlines() if "{% test " in line}
    elsewhere = {"anomaly"}
    for outcome in "PF":
        assert {case[0] for case in CASES if outcome in case[3]} >= types - elsewhere


def test_a_delivery_rule_holds_by_default_and_says_what_it_found(lab):
    reason = 'explained: the mean of amount {} (Mean "amount" < 100)'
    assert lab.tuples("select status, reason from dq_deliveries order by delivery_id")[:4] == [
        ("published", None),
        ("held", reason.format("is 163.333333, and must be below 100")),
        *[("held", reason.format("has no value"))] * 2,
    ]


def test_a_reason_follows_a_rejected_value_or_its_absence(lab):
    assert lab.tuples("select distinct failure_reason from rejected_things order by 1") == [
        ('amount "500" is not below 100 (It\'s | {too} much)',),
        ("amount is missing (It's | {too} much)",),
    ]


def test_a_composite_names_the_parts_that_failed(results):
    assert results["rule_66"][1]["reason"] == (
        "the share of rows that pass range on amount is 0.25, and must be at least 1; "
        "the share of rows that pass length on id is 0.75, and must be at least 1"
    )


def test_a_query_with_several_answers_says_so(results):
    assert results["rule_28"][0]["reason"] == "the query gave 3 rows, and must give one number"


def test_dbt_test_warns_with_the_deliveries_that_failed(lab):
    found = {
        name: lab.built.nodes[name].failures for name in ("rule_0", "rule_4", "rule_7", "rule_66")
    }
    assert found == {"rule_0": 3, "rule_4": 0, "rule_7": 0, "rule_66": 1}
    assert lab.built.status("explained") == "warn"
