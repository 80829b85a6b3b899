"""A check's report with no cell's value."""

from dataclasses import replace

from assay.actions.check.outcomes import Outcome, Planned, Report
from assay.output.privacy import discreet

# Any other metric, such as a maximum or a sum, can be one row's value.
_COUNTING = (
    "Compliance", "Count", "CountMatch", "Completeness", "Uniqueness", "Ratio", "Entropy", "Length",
    "FileSize", "SchemaMatch", "DatasetMatch", "ReferentialIntegrity",
)  # fmt: skip


def without_values(report: Report, planned: list[Planned]) -> Report:
    """Of the reasons, only those stay that say why a rule does not fit the file."""
    misfits = {each.rule.entry.text: each.rule.misfits for each in planned}

    def private(outcome: Outcome) -> Outcome:
        reason = " ".join(discreet(str(misfit)) for misfit in misfits[outcome.entry.text])
        metrics = {name: n for name, n in outcome.metrics.items() if name.endswith(_COUNTING)}
        return replace(outcome, reason=reason or None, metrics=metrics)

    return replace(
        report,
        rules=list(map(private, report.rules)),
        analyzers=list(map(private, report.analyzers)),
        examples=[(row, "") for row, _ in report.examples],
    )
