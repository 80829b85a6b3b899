"""`assay run` and `assay land`."""

from assay import summary
from assay.dbt_session import DbtSession
from assay.errors import NEEDS_ATTENTION, CannotRun
from assay.landing import land_datasets
from assay.project import open_project
from assay.terminal import activity, say
from assay.warehouse import open_warehouse


def run(target: str | None, *, full_refresh: bool) -> int:
    project = open_project(target)
    with project.lock():
        with activity() as doing:
            dbt = DbtSession(project, doing)
            datasets = dbt.datasets()
            arrivals = land_datasets(project, datasets, doing)
            outcomes = dbt.build(full_refresh=full_refresh)
        if errors := [outcome for outcome in outcomes if outcome.status == "error"]:
            # The next run will not land these again, so this is the only chance to report on them.
            summary.show_notes(arrivals.notes())
            raise CannotRun(
                "\n".join(f"{e.name} ({e.file}) failed: {e.message}" for e in errors[:5])
            )
        with open_warehouse(project) as warehouse:
            needs_attention = summary.show_run(
                project, warehouse, datasets, arrivals, outcomes, dbt.notes
            )
    return NEEDS_ATTENTION if needs_attention else 0


def land(target: str | None) -> int:
    project = open_project(target)
    with project.lock(), activity() as doing:
        arrivals = land_datasets(project, DbtSession(project, doing).datasets(), doing)
    needs_attention = summary.show_landing(arrivals)
    say()
    say(("Next: ", "dim"), "dbt build")
    return NEEDS_ATTENTION if needs_attention else 0
