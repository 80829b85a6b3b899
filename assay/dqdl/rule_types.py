"""How each DQDL rule type becomes dbt tests. An analyzer is the same, with no condition."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from assay.dqdl import column_rules, file_rules, java, reference_rules, spark_sql
from assay.dqdl.context import RuleContext, of_family
from assay.dqdl.signatures import SIGNATURES, checked
from assay.dqdl.source import Problem
from assay.dqdl.syntax import Rule, Text
from assay.dqdl.tests import Test

Translation = Callable[[RuleContext], Test]

_EVERY_COLUMN = "AllColumns"
_NOT_WATCHED = ("AllStatistics", "Distribution", "ReferentialIntegrity", "DatasetMatch")


def _metric(context: RuleContext, name: str) -> str:
    owner = ",".join(context.names) or "*"
    return f"{('Dataset', 'Column', 'Multicolumn')[min(len(context.names), 2)]}.{owner}.{name}"


def _on_columns(kind: str, metric: str, context: RuleContext, arguments: dict[str, object]) -> Test:
    names = [column.name for column in context.columns]
    if len(names) > 1:
        return Test(kind, _metric(context, metric), None, {"columns": names} | arguments)
    return Test(kind, _metric(context, metric), names[0] if names else None, arguments)


def _measure(kind: str, metric: str | None = None, *, on_numbers: bool = False) -> Translation:
    def translate(context: RuleContext) -> Test:
        for column in context.columns if on_numbers else []:
            of_family(column, "number")
        return _on_columns(kind, metric or context.rule.type, context, context.limits())

    return translate


def _marks(kind: str, metric: str, **arguments: object) -> Translation:
    return lambda context: _on_columns(kind, metric, context, arguments | context.share())


def _column_exists(context: RuleContext) -> Test:
    declared = context.tables.primary.find(header := context.names[0])
    return Test("column_exists", None, None, {"column": declared.name if declared else header})


def _names_match(context: RuleContext) -> Test:
    metric = "Dataset.*.ColumnNamesPatternMatchRatio"
    return Test(
        "column_names_match", metric, None, {"regex": java.regex(context.rule.texts[0].raw)}
    )


def _scalar_sql(context: RuleContext) -> Test:
    if context.rule.threshold:
        raise Problem("a query for one number takes no threshold. Remove it, or the condition.")
    query = spark_sql.query(context.rule.texts[0].sql, context.tables, selects_rows=False)
    arguments = {"sql": query.sql} | context.limits()
    return Test("custom_sql", "Dataset.*.CustomSQL", None, arguments, lookups=query.lookups)


def _custom_sql(context: RuleContext) -> Test:
    if context.rule.condition:
        return _scalar_sql(context)
    query = spark_sql.query(context.rule.texts[0].sql, context.tables, selects_rows=True)
    arguments = {"sql": query.sql, "columns": query.columns} | context.threshold()
    metric = "Dataset.*.CustomSQL.Compliance"
    return Test("selected_by", metric, None, arguments, lookups=query.lookups)


RULES: dict[str, Translation] = {
    "RowCount": _measure("row_count"),
    "ColumnCount": _measure("column_count"),
    "ColumnExists": _column_exists,
    "ColumnNamesMatchPattern": _names_match,
    "IsComplete": _marks("required", "Completeness"),
    "Completeness": _marks("required", "Completeness"),
    "IsUnique": _marks("unique_in_delivery", "Uniqueness", missing="compare"),
    "Uniqueness": _marks("unique_in_delivery", "Uniqueness", missing="compare"),
    "IsPrimaryKey": _marks("unique_in_delivery", "Uniqueness", missing="fail"),
    "UniqueValueRatio": _measure("unique_value_ratio"),
    "DistinctValuesCount": _measure("distinct_count"),
    "ColumnValues": column_rules.values,
    "ColumnLength": column_rules.length,
    "ColumnDataType": column_rules.data_type,
    "DataFreshness": column_rules.freshness,
    "Mean": _measure("mean", on_numbers=True),
    "Sum": _measure("sum", on_numbers=True),
    "StandardDeviation": _measure("standard_deviation", on_numbers=True),
    "Variance": _measure("variance", on_numbers=True),
    "Entropy": _measure("entropy"),
    "ColumnCorrelation": _measure("correlation", on_numbers=True),
    "CustomSql": _custom_sql,
    "ReferentialIntegrity": partial(
        reference_rules.row_comparison, "referential_integrity", "Column.{}.ReferentialIntegrity"
    ),
    "DatasetMatch": partial(
        reference_rules.row_comparison, "dataset_match", "Dataset.{}.DatasetMatch"
    ),
    "RowCountMatch": partial(reference_rules.comparison, "row_count_match"),
    "SchemaMatch": partial(reference_rules.comparison, "schema_match"),
    "AggregateMatch": reference_rules.aggregate_match,
    "FileFreshness": file_rules.freshness,
    "FileSize": file_rules.size,
    "FileUniqueness": file_rules.uniqueness,
    "FileMatch": file_rules.match,
}

# The analyzers that are not simply their rule with no condition.
_ANALYZERS: dict[str, list[Translation]] = {
    "Completeness": [_measure("completeness")],
    "Uniqueness": [_measure("uniqueness")],
    "ColumnValues": [
        _measure("minimum", "Minimum", on_numbers=True),
        _measure("maximum", "Maximum", on_numbers=True),
    ],
    "ColumnLength": [
        _measure("min_length", "MinimumLength"),
        _measure("max_length", "MaximumLength"),
    ],
    "CustomSql": [_scalar_sql],
}
_STATISTICS = {
    "number": ["ColumnValues", "Entropy", "Mean", "StandardDeviation", "Sum"],
    "text": ["ColumnLength"],
}


def judged(context: RuleContext) -> list[Test]:
    return (
        _anomalies(context)
        if context.rule.type == "DetectAnomalies"
        else [RULES[context.rule.type](context)]
    )


def measured(context: RuleContext) -> list[Test]:
    kind = context.rule.type
    if kind == "Distribution":
        raise Problem("Assay records one number for a rule. `assay profile` shows distributions.")
    if kind == "AllStatistics":
        return _all_statistics(context)
    return [translate(context) for translate in _ANALYZERS.get(kind) or [RULES[kind]]]


def _all_statistics(context: RuleContext) -> list[Test]:
    primary, names = context.tables.primary, context.names
    if names == [_EVERY_COLUMN] and not primary.find(_EVERY_COLUMN):
        names = [column.name for column in primary.columns]
    analyzers = [Rule(kind, context.rule.at) for kind in ("RowCount", "ColumnCount")]
    for name in names:
        family = context.tables.column(name).family or ""
        kinds = ["Completeness", "Uniqueness", *_STATISTICS.get(family, [])]
        analyzers += [Rule(kind, context.rule.at, (Text(name),)) for kind in kinds]
    return [test for rule in analyzers for test in measured(RuleContext(rule, context.tables))]


def _anomalies(context: RuleContext) -> list[Test]:
    metric, *parameters = context.rule.texts
    watched = [n for n, s in SIGNATURES.items() if s.has("analyzer") and n not in _NOT_WATCHED]
    if metric.raw not in watched:
        raise Problem(f"{metric} is not a metric. These are: {', '.join(watched)}.", metric.at)
    analyzer = checked(Rule(metric.raw, metric.at, tuple(parameters)), is_analyzer=True)
    return [
        replace(test, type="anomaly", arguments={"metric": test.type} | test.arguments)
        for test in measured(RuleContext(analyzer, context.tables))
    ]
