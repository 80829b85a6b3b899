"""Which parts each rule type takes."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

from assay.dqdl.source import Problem
from assay.dqdl.syntax import Condition, Keyword, Number, Rule, Text, kind_of
from assay.output.terminal import counted

_ANY = 1000


@dataclass(frozen=True)
class Signature:
    example: str
    fewest: int
    most: int
    """Parameters."""
    compares: str = "number"
    """The kinds of value that its condition takes. With none, it has no condition."""
    takes: str = "where analyzer"
    """Any of: where, threshold, analyzer, analyzer_only, no_condition."""

    def has(self, part: str) -> bool:
        return part in self.takes.split()


_STATISTIC = Signature('"total" > 0.5', 1, 1)
_KEY = Signature('"id"', 1, _ANY, "", "where")
_COMPARISON = Signature('"reference" >= 0.9', 1, 1, takes="analyzer")

SIGNATURES = {
    "RowCount": Signature("> 0", 0, 0),
    "ColumnCount": Signature("= 7", 0, 0, takes="analyzer"),
    "ColumnExists": Signature('"id"', 1, 1, "", ""),
    "ColumnNamesMatchPattern": Signature('"[a-z_]+"', 1, 1, "", ""),
    "IsComplete": Signature('"id"', 1, 1, "", "where"),
    "Completeness": _STATISTIC,
    "IsUnique": _KEY,
    "IsPrimaryKey": _KEY,
    "Uniqueness": Signature('"id" > 0.9', 1, _ANY),
    "UniqueValueRatio": _STATISTIC,
    "DistinctValuesCount": Signature('"status" <= 5', 1, 1),
    "ColumnValues": Signature('"total" > 0', 1, 1, "number text date", "where threshold analyzer"),
    "ColumnLength": Signature('"zip" <= 5', 1, 1),
    "ColumnDataType": Signature('"day" = "Date"', 1, 1, "text", "where threshold"),
    "DataFreshness": Signature('"day" <= 3 days', 1, 1, "duration", "where"),
    "Mean": _STATISTIC,
    "Sum": _STATISTIC,
    "StandardDeviation": _STATISTIC,
    "Variance": _STATISTIC,
    "Entropy": _STATISTIC,
    "ColumnCorrelation": Signature('"height" "weight" > 0.5', 2, 2),
    "CustomSql": Signature(
        '"select count(*) from primary" > 0', 1, 1, takes="threshold analyzer no_condition"
    ),
    "ReferentialIntegrity": Signature('"zip" "reference.zip" = 1', 2, 2, takes="analyzer"),
    "DatasetMatch": Signature('"reference" "id" >= 0.9', 2, 3, takes="analyzer"),
    "RowCountMatch": _COMPARISON,
    "SchemaMatch": _COMPARISON,
    "AggregateMatch": Signature('"sum(total)" "sum(reference.total)" = 1', 2, 2, takes="analyzer"),
    "DetectAnomalies": Signature('"Mean" "total"', 1, _ANY, "", ""),
    "FileFreshness": Signature("> (now() - 24 hours)", 0, 1, "date", "threshold"),
    "FileSize": Signature("> 2 MB", 0, 1, "size", "threshold"),
    "FileUniqueness": Signature("= 1", 0, 1, takes=""),
    "FileMatch": Signature('in ["<checksum>"]', 0, 2, "text", "no_condition"),
    "AllStatistics": Signature('"total"', 1, 1, "", "analyzer analyzer_only"),
    "Distribution": Signature('"total"', 1, 1, "", "analyzer analyzer_only"),
}

_TEXT_OPERATORS = ("=", "!=", "in", "not in", "matches", "not matches")
_KINDS = {
    "number": "a number",
    "text": "text in quotes",
    "date": 'a date, such as "2026-08-20", now() or (now() - 3 days)',
    "duration": "a whole number of days, hours or minutes",
    "size": "a whole number of B, KB, MB, GB or TB",
}


def suggestion(word: str, known: list[str]) -> str:
    spellings = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), spellings, 1)
    return f" Did you mean {spellings[close[0]]}?" if close else ""


def checked(rule: Rule, *, is_analyzer: bool) -> Rule:
    """The rule, if it has the parts that its type takes."""
    if rule.type not in SIGNATURES:
        hint = suggestion(rule.type, list(SIGNATURES))
        raise Problem(f"there is no rule type {rule.type}.{hint}", rule.at)
    signature = SIGNATURES[rule.type]
    _check_parameters(rule, signature)
    if is_analyzer:
        _check_analyzer(rule, signature)
        return rule
    if rule.type == "FileSize" and rule.condition:
        rule = replace(rule, condition=_in_bytes(rule.condition))
    _check_clauses(rule, signature)
    if rule.condition:
        _check_condition(rule.type, rule.condition, signature.compares.split())
    if rule.threshold:
        _check_condition("A threshold", rule.threshold, ["number"])
    return rule


def _check_parameters(rule: Rule, signature: Signature) -> None:
    # AWS's parser would read the next rule's name as one more column.
    for word in rule.parameters[1:] if rule.type == "DetectAnomalies" else rule.parameters:
        if isinstance(word, Text) and not word.is_quoted and word.raw in SIGNATURES:
            raise Problem(f"a comma is missing before {word}.", word.at)
    if not signature.fewest <= len(rule.parameters) <= signature.most:
        raise Problem(
            f"{rule.type} does not take {counted(len(rule.parameters), 'parameter')}. "
            f"For example: {rule.type} {signature.example}",
            rule.at,
        )


def _check_analyzer(rule: Rule, signature: Signature) -> None:
    if not signature.has("analyzer"):
        raise Problem(f"{rule.type} is not an analyzer. Put it under Rules.", rule.at)
    if extra := rule.condition or rule.where or rule.threshold:
        raise Problem("an analyzer only measures: it takes no condition or where.", extra.at)


def _check_clauses(rule: Rule, signature: Signature) -> None:
    if signature.has("analyzer_only"):
        raise Problem(f"{rule.type} is not a rule. Put it under Analyzers.", rule.at)
    example = f"For example: {rule.type} {signature.example}"
    is_needed = bool(signature.compares) and not signature.has("no_condition")
    if rule.type == "FileMatch":
        is_needed = len(rule.parameters) < 2
    if is_needed and not rule.condition:
        raise Problem(f"{rule.type} needs a condition. {example}", rule.at)
    if rule.condition and not signature.compares:
        raise Problem(f"{rule.type} takes no condition. {example}", rule.condition.at)
    for name, clause in {"where": rule.where, "threshold": rule.threshold}.items():
        if clause and not signature.has(name):
            raise Problem(f"{rule.type} takes no {name}.", clause.at)
    if rule.where and not rule.where.raw.strip():
        raise Problem("where is empty. Give it a SQL condition, or remove it.", rule.where.at)


def _in_bytes(condition: Condition) -> Condition:
    sizes = (
        Number(size.digits, size.unit or "B") if isinstance(size, Number) else size
        for size in condition.operands
    )
    return replace(condition, operands=tuple(sizes))


def _check_condition(owner: str, condition: Condition, allowed: list[str]) -> None:
    keywords = [value for value in condition.operands if isinstance(value, Keyword)]
    kinds = {kind_of(value) for value in condition.operands if value not in keywords}
    if condition.operator.endswith("matches"):
        kinds = {"text"}
    if keywords and owner != "ColumnValues":
        raise Problem(f"only ColumnValues compares with {keywords[0]}.", condition.at)
    if not kinds <= set(allowed):
        wanted = ", or ".join(_KINDS[kind] for kind in allowed)
        raise Problem(f"{owner} compares with {wanted}.", condition.at)
    if len(kinds) > 1:
        mixed = " and ".join(sorted(map(str, kinds)))
        raise Problem(f"this mixes {mixed}. Keep to one kind of value.", condition.at)
    if (keywords or "text" in kinds) and condition.operator not in _TEXT_OPERATORS:
        raise Problem(
            f"{condition.operator} compares numbers, which have no quotes, "
            'and dates, such as "2026-08-20".',
            condition.at,
        )
