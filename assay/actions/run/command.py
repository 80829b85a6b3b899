"""`assay run` and `assay land`. dbt is imported late, so that landing can begin before it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from assay.actions.alerts import alert
from assay.actions.export.folder import Export, withheld
from assay.actions.failure import in_words
from assay.actions.past.recording import Recorder
from assay.actions.run.receipt import Receipt
from assay.actions.run.unchanged import show_unchanged
from assay.dbt.dataset import Dataset, find_dataset
from assay.output.errors import Busy, CannotRun
from assay.output.terminal import Activity, activity
from assay.output.wording import listed
from assay.project import PRODUCTION, Project, find_project, open_project
from assay.project.gitignore import keep_data_out_of_git
from assay.project.read_ahead import read_ahead
from assay.project.wheel import refresh_wheel
from assay.results.answers import RunResult

if TYPE_CHECKING:
    from assay.actions.run.landed import LandResult
    from assay.dbt.session import DbtSession
    from assay.project.landing import Arrivals


@dataclass(frozen=True)
class Request:
    select: Sequence[str] = ()
    full_refresh: bool = False
    if_new: bool = False
    export: Export | None = None


def run(target: str | None, request: Request) -> RunResult:
    """A run that cannot finish has a result too, and sends its alert."""
    project = None
    with ExitStack() as held:
        try:
            project = open_project(target)
            held.enter_context(project.lock())
            result = run_project(project, request)
        except Busy as error:
            return RunResult(str(error))
        except Exception as error:
            result = RunResult(in_words(error))
        return alert(project, result)


def run_project(project: Project, request: Request) -> RunResult:
    """The caller holds the lock."""
    if request.export:
        request.export.check(project)
    receipt = Receipt(project, request.select)
    if request.if_new and (result := _repeat(project, request, receipt)):
        return result
    settled = None if request.full_refresh else receipt.settled()
    receipt.begin()
    refresh_wheel(project.root)
    recorder = Recorder(project)
    with activity() as doing:

        def described(dbt: "DbtSession") -> list[Dataset]:
            nonlocal settled
            # dbt may have read a file that was saved just now.
            settled = settled if settled and receipt.has_same_code() else None
            return settled.datasets if settled else dbt.datasets()

        dbt, datasets, arrivals = _start_and_land(project, doing, described, request.select)
        from assay.actions.run.building import report_build
        from assay.results.builds import read_nodes, selection

        bronze = receipt.landed()
        select = request.select if {d.name for d in datasets} - set(request.select) else ()
        if settled:
            news = {d.name for d in datasets if bronze.get(d.name) != settled.bronze.get(d.name)}
            build = partial(dbt.build_again, settled.nodes, news)
        else:
            only = selection(read_nodes(dbt), select) if select else ()
            build = partial(dbt.build, full_refresh=request.full_refresh, only=only)
        outcomes = recorder.build(dbt, build)
    receipt.built(dbt, outcomes)
    if request.if_new and (outside := sorted(o.name for o in outcomes if o.reads_outside)):
        dbt.notes.append(
            f"--if-new always runs here, because of {listed(outside)}: Assay cannot tell when "
            "the clock, a file or a source other than Bronze changes a result."
        )
    result = report_build(project, dbt, datasets, arrivals, outcomes, select, request.export)
    receipt.keep(result, datasets)
    return result


def _repeat(project: Project, request: Request, receipt: Receipt) -> RunResult | None:
    result = None if request.full_refresh else receipt.last_result()
    if result is None or not set(request.select) <= result.datasets.keys():
        return None
    if request.export:
        if problem := withheld(project, result.problems):
            result = replace(result, problems=[*result.problems, problem])
        elif not request.export.is_of(result.built_at):
            return None
    show_unchanged(result)
    return result


def land(target: str | None) -> "LandResult":
    if not find_project(target).owns_bronze:
        raise CannotRun(
            f"on AWS only {PRODUCTION} lands files, and the other targets build from its Bronze. "
            f"Use `assay land --target {PRODUCTION}`, or `assay run` to build this target."
        )
    project = open_project(target)
    with project.lock(), activity() as doing:
        _, _, arrivals = _start_and_land(project, doing, lambda dbt: dbt.datasets())
    from assay.actions.run.landed import report_landing

    return report_landing(project, arrivals)


def _start_and_land(
    project: Project,
    doing: Activity,
    described: Callable[["DbtSession"], list[Dataset]],
    select: Sequence[str] = (),
) -> tuple["DbtSession", list[Dataset], "Arrivals"]:
    keep_data_out_of_git(project)
    with read_ahead(project, select) as collect:
        from assay.dbt.session import DbtSession
        from assay.project.landing import land_datasets

        dbt = DbtSession(project, doing)
        datasets = described(dbt)
        for name in select:
            find_dataset(datasets, name)
        return dbt, datasets, land_datasets(project, datasets, doing, collect(), select)
