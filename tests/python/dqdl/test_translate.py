# One case a line reads best.
# ruff: noqa: E501
import pytest

from assay.dqdl.parser import parse
from assay.dqdl.rule_types import RULES
from assay.dqdl.signatures import SIGNATURES
from assay.dqdl.source import Source
from assay.dqdl.tables import Column, Table, Tables
from assay.dqdl.translate import translate
from assay.output.errors import CannotRun

ORDERS = Table(
    "orders",
    [
        Column("order_id"),
        Column("total", "decimal(12, 2)", ["Amount"]),
        Column("n", "integer"),
        Column("day", "date"),
        Column("paid", "boolean"),
    ],
)
ZONES = Table("zones", [Column("zone_id"), Column("rate", "double")])
SHA = "ab" * 32
STRICT, LAX = {"allow_missing": False}, {"allow_missing": True}


def translated(text, **options):
    tables = Tables(ORDERS, lambda alias: ZONES)
    return translate(parse(Source("r.dqdl", text)), tables, **options)


def only(rule, **options):
    (test,) = translated(f"Rules = [ {rule} ]", **options)[0].tests
    return test


def test_every_rule_type_has_a_translation():
    assert set(SIGNATURES) - set(RULES) == {"DetectAnomalies", "AllStatistics", "Distribution"}


@pytest.mark.parametrize(
    ("rule", "kind", "column", "arguments"),
    [
        ("RowCount between 1 + 2 * 3 and 10", "row_count", None, {"above": 7, "below": 10}),
        ("RowCount not between 1 and 2", "row_count", None, {"outside": [1, 2]}),
        ("RowCount > average(last(7)) - 2 * std(last(7))", "row_count", None, {"above": "avg(last(7)) - 2 * std(last(7))"}),
        ('Mean "AMOUNT" != 0.00000002', "mean", "total", {"none_of": ["0.00000002"]}),
        ('Completeness "Order ID" > 0.9', "required", "order_id", {"threshold": {"above": 0.9}}),
        ('IsPrimaryKey "n" "day"', "unique_in_delivery", None, {"columns": ["n", "day"], "missing": "fail"}),
        ('Uniqueness "n" >= last()', "unique_in_delivery", "n", {"missing": "compare", "threshold": {"at_least": "last()"}}),
        ('ColumnValues "n" in [1, NULL]', "one_of", "n", {"values": [1]} | LAX),
        ('ColumnValues "n" not in [1]', "none_of", "n", {"values": [1]} | LAX),
        ('ColumnValues "n" not in [1, NULL]', "none_of", "n", {"values": [1]} | STRICT),
        ('ColumnValues "n" != NULL', "required", "n", {}),
        ('ColumnValues "n" = "07"', "one_of", "n", {"values": ["07"], "read_as": "text"} | STRICT),
        ('ColumnValues "paid" = "True"', "one_of", "paid", {"values": [True]} | STRICT),
        ('ColumnValues "order_id" > 5', "range", "order_id", {"above": 5, "read_as": "number"} | STRICT),
        ('ColumnValues "order_id" != EMPTY', "none_of", "order_id", {"values": [], "allow_spaces": True} | STRICT),
        ('ColumnValues "order_id" = WHITESPACES_ONLY', "one_of", "order_id", {"values": [], "allow_spaces": True} | STRICT),
        ('ColumnValues "order_id" in ["a\\"b"] with ignoreCase = "true"', "one_of", "order_id", {"values": ['a"b'], "ignore_case": True} | STRICT),
        ('ColumnValues "day" between "9:30 PM" and (now() + 2 days)', "range", "day", {"above": "today 21:30", "below": "now + 2 days"} | STRICT),
        ('ColumnValues "order_id" matches "[\\w-\\.]+\\Z"', "pattern", "order_id", {"regex": "[a-zA-Z0-9_\\-\\.]+\\z"} | STRICT),
        ('ColumnValues "order_id" not matches "\\p{Upper}\\d\\W[-\\w]"', "pattern", "order_id", {"regex": "[A-Z]\\d[^a-zA-Z0-9_][-a-zA-Z0-9_]", "negate": True} | STRICT),
        ('ColumnLength "order_id" <= 5', "length", "order_id", {"at_most": 5} | LAX),
        ('ColumnLength "order_id" between 0 and 5', "length", "order_id", {"above": 0, "below": 5} | STRICT),
        ('ColumnDataType "order_id" = "date" with format = "dd-MM-yyyy"', "data_type", "order_id", {"types": ["date"], "format": "%d-%m-%Y"} | STRICT),
        ('DataFreshness "day" <= 3 days', "freshness", "day", {"at_most": "3 days"} | STRICT),
        ('ColumnExists "Amount"', "column_exists", None, {"column": "total"}),
        ('ReferentialIntegrity "primary.OrderId" "z.Zone ID" = 1', "referential_integrity", None, {"to": "zones", "columns": ["order_id"], "fields": ["zone_id"], "threshold": {"exactly": 1}}),
        ('DatasetMatch "z" "order_id->zone_id" "n -> rate" = 1', "dataset_match", None, {"to": "zones", "columns": ["order_id", "n"], "fields": ["zone_id", "rate"], "threshold": {"exactly": 1}}),
        ('AggregateMatch "SUM(Amount)" "avg(z.Rate)" > 1', "aggregate_match", None, {"first": "sum(total)", "second": "avg(zones.rate)", "above": 1}),
        ('DetectAnomalies "Completeness" "n"', "anomaly", "n", {"metric": "completeness"}),
        ("FileSize > 2 with recentFiles = 1 with threshold > 0.5", "file_size", None, {"above": "2 B"}),
        ('FileFreshness between now() and (now() - 45 minutes) with timeZone = "Asia/Dubai"', "file_freshness", None, {"above": "now - 45 minutes", "below": "now", "time_zone": "Asia/Dubai"}),
        (f'FileMatch not in ["{SHA.upper()}"]', "file_match", None, {"sha256": [SHA], "negate": True}),
    ],
)  # fmt: skip
def test_a_rule_becomes(rule, kind, column, arguments):
    test = only(rule)
    assert (test.type, test.column, test.arguments) == (kind, column, arguments)


@pytest.mark.parametrize(
    ("family", "types"),
    [
        ("number", ["int", "UBIGINT", "numeric(5,2)", "double precision", "float"]),
        ("time", ["datetime", "timestamp(3)", "TIMESTAMP_NS", "timestamp with time zone"]),
        ("text", ["string", "varchar(5)", "enum('a')"]),
        ("nested", ["integer[]", "varchar[]"]),
        ("uuid", ["UUID"]),
    ],
)
def test_only_numbers_are_taken_for_numbers(family, types):
    assert {Column("c", type).family for type in types} == {family}


def test_constants_and_analyzers():
    listed, lengths, statistics = translated(
        'ids = ["a", "b"] c = "Order ID" Rules = [ ColumnValues $c in $ids ] '
        'Analyzers = [ ColumnLength $c, AllStatistics "n" ]'
    )
    assert listed.tests[0].arguments["values"] == ["a", "b"]
    assert [test.type for test in lengths.tests] == ["min_length", "max_length"]
    assert [test.metric.rpartition(".")[2] for test in statistics.tests] == [
        *("RowCount", "ColumnCount", "Completeness", "Uniqueness", "Minimum", "Maximum"),
        *("Entropy", "Mean", "StandardDeviation", "Sum"),
    ]


def test_composites_are_judged_by_row_only_on_request_and_where_they_can_be():
    rule = '(IsComplete "n") or (IsComplete "day")'
    assert only(rule).arguments == {"judge": "delivery"}
    assert only(rule, composites="rows").arguments == {"judge": "rows"}
    assert only(f"{rule} or (RowCount = 0)", composites="rows").arguments == {"judge": "delivery"}


def test_sql_takes_the_declared_names_and_is_one_text_where_the_engines_agree():
    assert only('IsComplete "n" where "`Order ID` = \\"a\\""').where == "order_id = 'a'"
    assert "{% else %}" in only("IsComplete n where \"order_id rlike 'a'\"").where
    test = only(
        'CustomSql "select primary.`Order ID` from primary_table as primary join z on Amount = z.Rate"'
    )
    assert test.arguments["columns"] == ["order_id"]
    assert test.arguments["sql"] == (
        "SELECT delivery.order_id FROM delivery JOIN {{ ref('zones') }} AS z ON total = z.rate"
    )


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('IsComplete "totl"', 'orders has no column "totl". Did you mean total?'),
        ('Mean "order_id" > 0', "it needs numbers, and order_id is varchar"),
        ('ColumnValues "n" > avg(last(3))', "each row is compared with a plain number"),
        ('ColumnValues "day" > "2026-02-30"', "there is no day 2026-02-30"),
        ('ColumnValues "order_id" matches "(?!a).*"', "no look-around"),
        ('ColumnValues "n" > 0 with threshold > 95', "Write 95% as 0.95"),
        ('ColumnDataType "n" = "Blob"', '"Blob" is not a type'),
        ("RowCount > last(3)", "last(3) is not a number that Assay can work out"),
        ("RowCount > index(last(3), 3)", "from 0 to 2"),
        ("RowCount > 1 / (2 - 2)", "divides by zero"),
        ("RowCount between 5 and 3", "Swap them"),
        ('ColumnValues "day" between "2026-02-01" and "2026-01-01"', "Swap them"),
        ('RowCount > 0 with colour = "red"', "it has no tag colour"),
        ('IsComplete "n" where "n >"', "not valid Spark SQL"),
        ('IsComplete "n" where "n + 1"', "true or false"),
        ('IsComplete "n" where "rand() < 0.5"', "another verdict"),
        (f'IsComplete "n" where "{"date(" * 30}day{")" * 30} is null"', "nested too deep"),
        (f'IsComplete "n" where "{"pmod(" * 30}n{", 2)" * 30} = 0"', "nested too deep"),
        ("IsComplete n where \"date_format(day, 'Q') = '1'\"", "a date layout with Q"),
        (
            "IsComplete n where \"TypeOf(n) = 'int'\"",
            "typeof(), which would not give Spark's result. Use a ColumnDataType rule.",
        ),
        ('IsComplete "n" where "hash(n) % 2 = 0"', "hash()"),
        ('CustomSql "select kurtosis(n) from primary" > 0', "kurtosis()"),
        ('IsComplete "n" where "datediff(hour, day, day) = 0"', "Use timestampdiff"),
        ("IsComplete n where \"date_part('second', day) = 0\"", "Use second(x)"),
        ("IsComplete n where \"trunc(day, 'day') = day\"", "Use date_trunc"),
        ('IsComplete "n" where "months_between(order_id, day) > 1"', "Cast both sides to date"),
        ('IsComplete "n" where "cast(n as timestamp) > day"', "Use from_unixtime"),
        (
            'IsComplete "n" where "size(filter(array(n), (x, i) -> x > i)) > 0"',
            "a lambda with an index",
        ),
        (
            "IsComplete n where \"to_timestamp(order_id, 'HH:mm Z') > day\"",
            "a date layout with a zone",
        ),
        ("IsComplete n where \"date_format(day, 'm') = '1'\"", "Use mm or ss"),
        (
            f'IsComplete "n" where "{"nullif(" * 30}order_id{", 2)" * 30} is null"',
            "nested too deep",
        ),
        ('CustomSql "select 1; select 2" > 0', "more than one statement"),
        ('CustomSql "drop table primary"', "one SELECT"),
        ("CustomSql \"select count(*) from read_csv('x')\" > 0", "may read only tables"),
        ('CustomSql "select nope(n) from primary" > 0', "nope does not exist"),
        ('CustomSql "select n, day from primary" > 0', "must give one number"),
        ('ReferentialIntegrity "n" "z.zone_id" = 1', "Make the types agree"),
        ('DetectAnomalies "IsUnique" "n"', "is not a metric"),
        ('FileSize "s3://bucket/" > 1 MB', "Remove the path"),
        ('FileMatch in ["abc"] with hashAlgorithm = "MD5"', "SHA-256"),
    ],
)
def test_what_cannot_run_is_refused_by_name_with_the_other_problems(rule, cause):
    with pytest.raises(CannotRun) as caught:
        translated(f'Rules = [ RowCount > 0,\n{rule} ]\nAnalyzers = [ Distribution "n" ]')
    first, second = str(caught.value).splitlines()[::3]
    assert first.startswith("r.dqdl, line 2,")
    assert f"{rule.split()[0]} cannot be run" in first
    assert cause in first
    assert second.startswith("r.dqdl, line 3, column 15: Distribution cannot be run")
