"""How every command that builds ends."""

from assay import summary
from assay.dataset import Dataset
from assay.dbt_session import Outcome
from assay.errors import NEEDS_ATTENTION, CannotRun
from assay.landing import Arrivals
from assay.project import Project
from assay.warehouse import open_warehouse

_MOST_ERRORS = 5


def report_build(
    project: Project,
    datasets: list[Dataset],
    arrivals: Arrivals,
    outcomes: list[Outcome],
    notes: list[str],
) -> int:
    """Print the summary, and return the exit code."""
    if errors := [outcome for outcome in outcomes if outcome.status == "error"]:
        # The next run will not repeat these notes.
        summary.show_notes(notes + arrivals.notes())
        failures = (f"{e.name} ({e.file}) failed: {e.message}" for e in errors[:_MOST_ERRORS])
        raise CannotRun("\n".join(failures))
    with open_warehouse(project) as warehouse:
        needs_attention = summary.show_run(project, warehouse, datasets, arrivals, outcomes, notes)
    return NEEDS_ATTENTION if needs_attention else 0
