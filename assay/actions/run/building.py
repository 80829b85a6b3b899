"""How every command that builds ends."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from assay.actions.run import summary
from assay.actions.run.run_report import write_reports
from assay.aws.errors import explain
from assay.dbt.dataset import Dataset
from assay.dbt.session import DbtSession, Outcome
from assay.output.errors import NEEDS_ATTENTION, CannotRun
from assay.output.privacy import discreet
from assay.project import Project
from assay.project.landing import Arrivals
from assay.results.builds import build_status, read_nodes
from assay.results.run import DatasetResult, read_run
from assay.warehouse import open_warehouse

_MOST_ERRORS = 5
# The heading of each statement that a verdicts model saves.
_JOB = re.compile(r"^-- \d+\. (.+)\n\n", re.MULTILINE)


def report_build(
    project: Project,
    datasets: list[Dataset],
    arrivals: Arrivals,
    outcomes: list[Outcome],
    notes: list[str],
    *,
    dbt: DbtSession | None = None,
) -> int:
    """Print the summary, publish the run's figures, and return the exit code."""
    if errors := sorted((o for o in outcomes if o.status == "error"), key=lambda o: o.name):
        # The next run will not repeat these notes.
        summary.show_notes(notes + arrivals.notes())
        failures = [_failure(project, datasets, error) for error in errors[:_MOST_ERRORS]]
        # A broken gold model must not keep a held delivery from the alarm.
        with suppress(CannotRun):
            failures += _publish(project, _gather(project, datasets, outcomes), build_failed=True)
        raise CannotRun("\n".join(failures))

    results = _gather(project, datasets, outcomes)
    try:
        has_waiting = any(result.now.waiting for result in results)
        builds = build_status(read_nodes(dbt), has_waiting=has_waiting) if dbt else None
        needs_attention = summary.show_run(project, results, arrivals, outcomes, notes, builds)
    finally:
        # Even if the summary's reader has gone, as `head` does.
        failures = _publish(project, results, build_failed=False)
    if failures:
        raise CannotRun("\n".join(["the tables are built, as the summary says.", *failures]))
    return NEEDS_ATTENTION if needs_attention else 0


def _failure(project: Project, datasets: list[Dataset], error: Outcome) -> str:
    """An engine's error does not say whose SQL it was running."""
    text = f"{error.name} ({error.file}) failed: {discreet(error.message)}"
    dataset = next((d for d in datasets if error.name == f"verdicts_{d.name}"), None)
    if not (dataset and error.statements):
        return text
    for job in _JOB.findall((project.root / error.statements).read_text(encoding="utf-8"))[-1:]:
        text += f"\nThe step that failed: {job}. Its SQL ends {error.statements}."
        if any(rule.has_query and job.endswith(f" {rule.name}") for rule in dataset.rules):
            text += (
                "\nFix the query, for example with try_cast, or take the file out: "
                f"assay withdraw FILE{project.decision_flag}"
            )
    return text


def _gather(
    project: Project, datasets: list[Dataset], outcomes: list[Outcome]
) -> list[DatasetResult]:
    with open_warehouse(project) as warehouse:
        return [read_run(warehouse, dataset, outcomes) for dataset in datasets]


def _publish(project: Project, results: list[DatasetResult], *, build_failed: bool) -> list[str]:
    """Try each destination, whatever became of the other, and return what went wrong."""
    steps: dict[str, Callable[[], None]] = {
        "The run's report was not written": partial(
            write_reports, project, results, build_failed=build_failed
        )
    }
    # A smoke test, which has a prefix, would clear production's alarm.
    if project.aws and project.owns_bronze and not project.aws.prefix:
        from assay.actions.run import cloudwatch

        steps["The metrics did not reach CloudWatch, so the alarm may be out of date"] = partial(
            cloudwatch.publish, project.aws, results
        )
    failures = []
    for loss, step in steps.items():
        try:
            step()
        except Exception as error:
            failures.append(f"{loss}: {explain(error) or error}")
    return failures
