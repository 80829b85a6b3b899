"""The copy of a report that may be published.

A reason can quote a value anywhere, so none is edited: each is dropped, or replaced by the cause
that the ledger keeps beside it.
"""

from dataclasses import replace

from assay.actions.report.facts import Cell, Facts, RejectedRow, Report, RuleHistory
from assay.results.rules import Result

# Any other metric, such as a maximum or a sum, can be one row's value.
_COUNTING_METRICS = {
    "row_count", "row_count_match", "column_count", "completeness", "uniqueness", "distinct_count",
    "unique_value_ratio", "entropy", "schema_match", "file_size", "file_uniqueness",
}  # fmt: skip


def without_values(report: Report) -> Report:
    return replace(
        report,
        datasets=[_dataset(facts) for facts in report.datasets],
        obstacle=report.obstacle and "Its error is left out, as it may quote a value.",
        has_values=False,
    )


def _dataset(facts: Facts) -> Facts:
    return replace(
        facts,
        deliveries=[replace(d, reason=d.cause, delivered_by=None) for d in facts.deliveries],
        rules=[_history(history) for history in facts.rules],
        rejected=replace(facts.rejected, rows=[_row(row) for row in facts.rejected.rows]),
        profile=facts.profile and facts.profile.without_values(),
    )


def _history(history: RuleHistory) -> RuleHistory:
    rule = history.rule
    counts = rule.level == "row" or rule.definition.get("metric", rule.type) in _COUNTING_METRICS
    return replace(
        history,
        totals=replace(history.totals, last_reason=None),
        results={
            id: replace(result, reason=None) if counts else Result(result.outcome, None)
            for id, result in history.results.items()
        },
    )


def _row(row: RejectedRow) -> RejectedRow:
    cells = [Cell(None, cell.is_bad) for cell in row.cells]
    return replace(row, reason=None, record=None, cells=cells)
