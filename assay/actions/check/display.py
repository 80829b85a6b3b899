"""A check's report, for people and for programs."""

import json
from pathlib import Path
from typing import Any

from rich.console import Console

from assay.actions.check.outcomes import Outcome, Report
from assay.actions.check.outputs import FILES
from assay.actions.sample.inference import not_data_note
from assay.output.privacy import LEFT_OUT, shows_values
from assay.output.terminal import counted, err, out, say

_STYLES = {"Passed": "green", "Failed": "bold red", "Skipped": "yellow"}
_INDENT = " " * 9


def write_json(report: Report, file: Path) -> None:
    analyzers = [
        {"Analyzer": a.entry.text, "FailureReason": a.reason, "EvaluatedMetrics": a.metrics}
        for a in report.analyzers
    ]
    rows = {
        "read": report.rows + len(report.not_data),
        "curated": report.rows - report.quarantined,
        "quarantined": report.quarantined,
        "unreadable": report.unreadable,
        "not_data": len(report.not_data),
    }
    outcomes = [_rule_outcome(rule) for rule in report.rules]
    result = {"score": report.score, "ruleOutcomes": outcomes, "analyzerResults": analyzers}
    print(json.dumps(result | {"rows": rows, "contradictions": report.contradictions}, indent=2))
    _show_faults(report, file, err)
    if not shows_values():
        say(LEFT_OUT, console=err)


def _rule_outcome(rule: Outcome) -> dict[str, Any]:
    return {
        "Rule": rule.entry.text,
        "Outcome": rule.outcome or "Skipped",
        "FailureReason": rule.reason,
        "EvaluatedMetrics": rule.metrics,
        "EvaluatedRule": str(rule.entry.rule),
        "Labels": rule.entry.labels,
    }


def show(report: Report, file: Path, folder: Path | None) -> None:
    for rule in report.rules:
        word = rule.outcome or "Skipped"
        say((f"{word:{len(_INDENT)}}", _STYLES[word]), " ".join(rule.entry.text.split()))
        if rule.reason:
            say(_INDENT, (rule.reason, "dim"))
    for analyzer in report.analyzers:
        say(("Measured ", "cyan"), " ".join(analyzer.entry.text.split()))
        lines = [f"{name} = {value:,.10g}" for name, value in analyzer.metrics.items()]
        for line in lines or [analyzer.reason or ("No value." if shows_values() else "Left out.")]:
            say(_INDENT, (line, "dim"))
    say()
    _show_faults(report, file, out)
    if not shows_values():
        say((LEFT_OUT, "dim"))
    curated = report.rows - report.quarantined
    say(f"{counted(report.rows, 'row')}: {curated:,} passed, {report.quarantined:,} quarantined.")
    if folder:
        say(f"Wrote {', '.join(FILES)} in {folder}.")
    if report.score is not None:
        passed, judged = report.count("Passed"), report.count("Passed") + report.count("Failed")
        score = f"Score: {report.score:.2%}"
        say((score, "bold"), f" ({passed:,} of {counted(judged, 'rule')} passed)")


def _show_faults(report: Report, file: Path, console: Console) -> None:
    if report.not_data:
        say(f"Left out: {not_data_note(report.not_data)}.", console=console)
    for contradiction in report.contradictions:
        say((contradiction, "red"), console=console)
    if not report.unreadable:
        return
    count = counted(report.unreadable, "row")
    say((f"{count} of {file} could not be read, and went to quarantine:", "red"), console=console)
    for row, reason in report.examples:
        say(f"  row {row}", reason and f": {reason}", console=console)
    if more := report.unreadable - len(report.examples):
        say(f"  and {more:,} more, which --out DIR would list.", console=console)
