"""`assay erase`."""

import json
import sys
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import click

from assay.actions.alerts import alert
from assay.actions.erase import aws_checks
from assay.actions.erase.receipt import show_plan, show_receipt
from assay.actions.erasure.finding import Search
from assay.actions.erasure.finishing import finish, unbuilt
from assay.actions.erasure.plan import Plan
from assay.actions.failure import in_words
from assay.actions.run.building import report_build
from assay.dbt.dataset import find_dataset
from assay.dbt.session import DbtSession
from assay.output.errors import CannotRun
from assay.output.terminal import activity, err, say
from assay.project import Project, open_project
from assay.project.landing import Arrivals
from assay.results.answers import RunResult

_NOT_BEGUN = (
    "these values were not erased, because an earlier erasure in {} is not finished. "
    "Finish that one, and then give this command again."
)


def erase(
    name: str,
    column: str | None,
    values: Sequence[str],
    target: str | None,
    *,
    is_sure: bool,
    inbox: bool,
) -> RunResult:
    """With no column, it only finishes what is left to do."""
    values = [value.strip() for value in values]
    if column and not (values and all(values)):
        raise CannotRun(
            f"give the values to erase, none of them blank: assay erase {name} {column} VALUE..."
        )
    project = open_project(target)
    if not project.owns_bronze:
        raise CannotRun("every target shares production's Bronze. Add --target prod.")
    if project.aws:
        aws_checks.check_role(project)
    with project.lock():
        with activity() as doing:
            dbt = DbtSession(project, doing)
            datasets = dbt.datasets()
            dataset, bronze = find_dataset(datasets, name), project.bronze(name)
            if project.aws:
                aws_checks.check_bronze(project, dataset)
            if plan := Plan.unfinished(bronze):
                outcomes = finish(project, dbt, dataset, plan, doing)
        if column or not plan:
            if Plan.unfinished(bronze):
                result = report_build(project, dbt, datasets, Arrivals(), outcomes)
                errors = filter(None, [_NOT_BEGUN.format(name), result.error])
                return alert(project, replace(result, error="\n".join(errors)))
            with activity() as doing:
                doing.show("Searching")
                search = Search(project, dbt, dataset, column)
                plan = replace(search.plan(values), empties_inbox=inbox)
            if not (column or plan.rewrites):
                say(f"No erasure in {name} is left to finish.")
                return RunResult()
            show_plan(plan, search.manifests.values())
            if column and not is_sure:
                _confirm()
            plan.save(bronze)
            with activity() as doing:
                outcomes = finish(project, dbt, dataset, plan, doing)
        result = report_build(project, dbt, datasets, Arrivals(), outcomes)
        if not Plan.unfinished(bronze):
            show_receipt(project, plan, datasets, column, values)
        return alert(project, result)


def _confirm() -> None:
    if sys.stdin is None or not sys.stdin.isatty():
        raise CannotRun("nothing was erased. Add --yes to go ahead.")
    if not click.confirm("Erase? This cannot be undone", err=True):
        raise CannotRun("nothing was erased.")


def finish_unfinished(marks: Sequence[Path]) -> None:
    """Before any other command on a laptop. If it fails, that command may be the way to mend it."""
    for mark in marks:
        name = mark.parent.name
        say(f"Finishing an erasure in {name} that was cut short.", console=err)
        try:
            with chdir(Path.cwd()):
                _finish(open_project(json.loads(mark.read_bytes())["target"]), name)
        except Exception as error:
            say(f"It is not finished yet: {in_words(error)}", console=err)


def _finish(project: Project, name: str) -> None:
    with project.lock(), activity() as doing:
        if plan := Plan.unfinished(project.bronze(name)):
            dbt = DbtSession(project, doing)
            outcomes = finish(project, dbt, dbt.dataset(name), plan, doing)
            if names := unbuilt(outcomes):
                raise CannotRun(f"{names[0]} cannot be built. `assay run` says why.")
