"""`assay run` and `assay land`. dbt is imported late, so that landing can begin before it."""

from typing import TYPE_CHECKING

from assay.dbt.dataset import Dataset
from assay.output.errors import NEEDS_ATTENTION, CannotRun
from assay.output.terminal import Activity, activity, say
from assay.project import PRODUCTION, Project, find_project, open_project
from assay.project.gitignore import keep_data_out_of_git
from assay.project.read_ahead import read_ahead
from assay.project.wheel import refresh_wheel

if TYPE_CHECKING:
    from assay.dbt.session import DbtSession
    from assay.project.landing import Arrivals


def run(target: str | None, *, full_refresh: bool) -> int:
    return run_project(open_project(target), full_refresh=full_refresh)


def run_project(project: Project, *, full_refresh: bool) -> int:
    with project.lock():
        refresh_wheel(project.root)
        with activity() as doing:
            dbt, datasets, arrivals = _start_and_land(project, doing)
            outcomes = dbt.build(full_refresh=full_refresh)
        from assay.actions.run.building import report_build

        return report_build(project, datasets, arrivals, outcomes, dbt.notes, dbt=dbt)


def land(target: str | None) -> int:
    if not find_project(target).owns_bronze:
        raise CannotRun(
            f"on AWS only {PRODUCTION} lands files, and the other targets build from its Bronze. "
            f"Use `assay land --target {PRODUCTION}`, or `assay run` to build this target."
        )
    project = open_project(target)
    with project.lock(), activity() as doing:
        _, _, arrivals = _start_and_land(project, doing)
    from assay.actions.run.summary import show_landing

    needs_attention = show_landing(project, arrivals)
    say()
    say(("Next: ", "dim"), f"dbt build --target {PRODUCTION}" if project.aws else "dbt build")
    return NEEDS_ATTENTION if needs_attention else 0


def _start_and_land(
    project: Project, doing: Activity
) -> tuple["DbtSession", list[Dataset], "Arrivals"]:
    keep_data_out_of_git(project)
    with read_ahead(project) as collect:
        from assay.dbt.session import DbtSession
        from assay.project.landing import land_datasets

        dbt = DbtSession(project, doing)
        datasets = dbt.datasets()
        return dbt, datasets, land_datasets(project, datasets, doing, collect())
