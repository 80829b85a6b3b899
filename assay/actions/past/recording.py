"""Building the project's own tables, with a record of it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from assay.actions.past.files import hashes_of
from assay.actions.past.runs import Run, tables_of, variables_of, write_run
from assay.aws.errors import explain
from assay.output.errors import CannotRun
from assay.project import Project
from assay.project.checkout import find_repository
from glue_ingest.bronze.decision import read_decisions
from glue_ingest.bronze.manifest import record_entries
from glue_ingest.bronze.store import Store

if TYPE_CHECKING:
    from assay.dbt.session import DbtSession, Outcome


class Recorder:
    """Make it before dbt reads the project, and hold the lock throughout."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._run = Run(datetime.now(UTC), files=hashes_of(project.root))
        # A project need not be in git.
        with suppress(CannotRun):
            repository = find_repository(project.root)
            self._run = replace(
                self._run,
                commit=repository.find_commit("HEAD"),
                folder=repository.project.as_posix(),
                uncommitted=sorted(repository.uncommitted() & self._run.files.keys()),
            )

    def build(
        self, dbt: "DbtSession", build: Callable[[], list["Outcome"]] | None = None
    ) -> list["Outcome"]:
        """Everything, unless `build` is given."""
        build = build or dbt.build
        if not self._project.owns_bronze:
            return build()
        run = replace(
            self._run,
            started_at=datetime.now(UTC),
            tables=tables_of(dbt.manifest),
            variables=variables_of(dbt.manifest),
        )
        # If the build is killed, this stays as the sign of it.
        with suppress(Exception):
            write_run(self._project, run)
        outcomes = build()
        try:
            write_run(self._project, self._finished(run, outcomes))
        except Exception as error:
            dbt.notes.append(f"This run is not on record for --as-of: {explain(error) or error}")
        return outcomes

    def _finished(self, run: Run, outcomes: list["Outcome"]) -> Run:
        now = datetime.now(UTC)
        built = [o.id for o in outcomes if o.status == "success" and o.id in run.tables]
        datasets = filter(None, (run.tables[id].dataset for id in built))
        bronze = {name: _counts(self._project.bronze(name)) for name in datasets}
        # dbt may have read either version of a file that changed meanwhile, so it gets no hash.
        after = hashes_of(self._project.root)
        unsure = {path: "" for path, old in run.files.items() if after.get(path) != old}
        # The run itself may have installed packages.
        files = after | run.files | unsure
        return replace(run, finished_at=now, built=built, bronze=bronze, files=files)


def _counts(bronze: Store) -> list[int]:
    decisions = sum(decision.action != "erase" for decision in read_decisions(bronze))
    return [len(record_entries(bronze, "manifests")), decisions]
