"""Building the tables that a query reads as they were, away from the real ones."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from datetime import datetime
from typing import Any

from assay.actions.past import builds as history
from assay.actions.past.bronze import copy_bronze, read_records, records_then
from assay.actions.past.builds import Build
from assay.actions.past.files import hashes_of, restore
from assay.actions.past.moment import Moment, read_moment, spelt
from assay.actions.past.names import in_scratch, named_in
from assay.actions.past.runs import Log, Run, Table, tables_of, variables_of
from assay.dbt.session import DbtSession
from assay.output.errors import CannotRun
from assay.output.terminal import activity, err, say
from assay.output.wording import listed
from assay.project import PRODUCTION, Project
from assay.project.isolation import Isolation, isolated
from assay.results.builds import reached
from assay.warehouse import quoted
from assay.warehouse.athena_statements import read_only
from glue_ingest.bronze.manifest import BronzeError, timestamp

_OWN_HOOK = re.compile(r"\{\{ assay\.\w+\(.*\) \}\}")


@contextmanager
def as_it_was(real: Project, sql: str, given: Moment) -> Iterator[tuple[Project, str]]:
    """A project whose tables are those of that time, and the query to ask it."""
    moment = read_moment(given)
    if real.aws:
        if real.target.name == PRODUCTION:
            raise CannotRun(
                f"{PRODUCTION} may write only production's tables, and --as-of needs a schema of "
                "its own. Use `--target dev`, which answers for production."
            )
        read_only(sql)
    with real.lock(), ExitStack() as scratch:
        with activity() as doing:
            isolation = scratch.enter_context(isolated(real, doing, "past"))
            past = _Past(isolation, sql, moment)
            answerable = past.build()
        say(past.heading(), console=err)
        for doubt in past.doubts:
            say(("Warning: ", "bold yellow"), doubt, console=err)
        yield answerable


class _Past:
    def __init__(self, isolation: Isolation, sql: str, moment: datetime) -> None:
        self._isolation, self._real, self._sql, self._moment = (
            isolation,
            isolation.real,
            sql,
            moment,
        )
        self._builds: list[Build] = []
        self._run: Run | None = None
        self._schemas: set[str] = set()
        self.doubts: list[str] = []
        log = Log(self._real)
        if last := next(log.finished_by(moment), None):
            by_dbt = history.last_builds_by_dbt(self._real, last, moment)
            self._builds = history.trace(log, self._named(last.tables), moment, by_dbt)
            self._run = self._builds[-1].run
            self._schemas = {table.schema for table in last.tables.values()}
            self.doubts += history.doubts(log, self._builds, moment)

    def heading(self) -> str:
        start, run = f"As of {spelt(self._moment)}", self._run
        if run is None:
            return f"{start}: no run, and so no commit, is on record by then. Using today's files."
        code = f"commit {run.commit[:12]}" if run.commit else "no commit, as git had none"
        if run.commit and run.uncommitted:
            code += f", with uncommitted changes to {listed(run.uncommitted)}"
        return f"{start}: built at {spelt(self._builds[-1].at)}, from {code}."

    def build(self) -> tuple[Project, str]:
        real, sandbox = self._real, self._isolation.sandbox
        sandbox.activity.show("Copying the project")
        files = history.files_for(self._builds) if self._run else hashes_of(real.root)
        root, lost = restore(real.root, self._run, files, sandbox.folder / "then")
        if lost := sorted(set(lost) - history.unread_files(self._builds)):
            self.doubts.append(
                f"Neither git nor today's project has {listed(lost)} as the run read it, so "
                "another version is used. The answer may differ from what the tables held."
            )
        project = self._isolation.project("then", root)
        try:
            with chdir(root):
                tables = self._build_in(
                    project, sandbox.dbt(project, ["--vars", "{assay_is_past: true}"])
                )
        except (CannotRun, BronzeError) as error:
            lines = [str(error).replace(f"{root}/", ""), self.heading(), *self.doubts]
            raise CannotRun("\n".join(lines)) from error
        if not real.aws:
            return project, self._sql
        own = real.target.get("schema").lower()
        schemas = (*self._schemas, real.name.lower(), real.bronze_schema, own)
        return project, in_scratch(self._sql, tables, schemas, project.target.get("schema"))

    def _build_in(self, project: Project, dbt: DbtSession) -> dict[str, Table]:
        manifest = dbt.manifest
        self._isolation.confine(project, manifest)
        tables = tables_of(manifest)
        needed = reached(self._named(tables), {id: table.parents for id, table in tables.items()})
        nodes = [manifest.nodes[id] for id in sorted(needed)]
        self.doubts += _doubts(project, nodes)
        for name, value in variables_of(manifest).items():
            if any(build.run.variables.get(name, value) != value for build in self._builds):
                self.doubts.append(f"The environment variable {name} had another value then.")
        _keep_to_itself(project, manifest)

        self._copy_bronze(project, dbt, {tables[id].dataset for id in needed})
        read = {id for node in nodes for id in node.depends_on_nodes}
        self._isolation.copy_sources(
            project, [s for id, s in manifest.sources.items() if id in read]
        )
        outcomes = self._isolation.build(dbt, [dbt.selector(id) for id in needed])
        if outside := sorted(outcome.name for outcome in outcomes if outcome.reads_outside):
            self.doubts.append(
                f"The clock, files and sources other than Bronze are today's in {listed(outside)}."
            )
        return tables

    def _copy_bronze(self, project: Project, dbt: DbtSession, names: set[str | None]) -> None:
        landed = 0
        for dataset in (dataset for dataset in dbt.datasets() if dataset.name in names):
            self._isolation.sandbox.activity.show(f"Reading {dataset.name}")
            today = read_records(self._real, dataset.name)
            then = records_then(dataset.name, today, self._builds, self._moment)
            copy_bronze(self._real, project, dataset, then)
            landed += len(then.manifests)
            if any(erasure.decided_at > timestamp(self._moment) for erasure in then.erasures):
                self.doubts.append(
                    f"There has been an erasure in {dataset.name} since. Its rows are left out."
                )
            # Only production holds production's lock.
            if self._real.aws and read_records(self._real, dataset.name) != today:
                raise CannotRun(f"production changed {dataset.name} meanwhile. Ask again.")
        if self._run is None:
            self.doubts.append(
                "Every file that had landed counts, built or not, and the rules may have changed."
                if landed
                else "No file had landed by then."
            )

    def _named(self, tables: dict[str, Table]) -> list[str]:
        if ids := named_in(self._sql, "trino" if self._real.aws else "duckdb", tables):
            return ids
        names = sorted(table.name for table in tables.values() if table.kind != "ephemeral")
        raise CannotRun(
            f"the query names no table that the project had at {spelt(self._moment)}. "
            f"It had {listed(names, 30)}."
        )


def _doubts(project: Project, nodes: list[Any]) -> Iterator[str]:
    """Why these models may not give the same rows twice."""
    for node in nodes:
        if node.resource_type == "snapshot":
            raise CannotRun(
                f"the query reads the dbt snapshot {node.name}, which cannot be built again. "
                "It has its own history: filter it on dbt_valid_from and dbt_valid_to."
            )
        if node.config.materialized == "incremental":
            yield f"{node.name} is incremental, and is built whole. It may have held other rows."
        if any(not _OWN_HOOK.fullmatch(hook.sql) for hook in node.config.post_hook):
            yield f"The post-hook of {node.name} is not run."
        if project.aws and "target.name" in node.raw_code:
            yield f"{node.name} reads target.name, which here is {project.target.name}."


def _keep_to_itself(project: Project, manifest: Any) -> None:
    """What follows a build often publishes it. On Athena, Bronze is the scratch schema's own."""
    for id, node in list(manifest.nodes.items()):
        if "on-run-end" in node.tags:
            del manifest.nodes[id]
        elif node.is_refable:
            node.config.post_hook, node.config.grants = [], {}
    for source in manifest.sources.values():
        if project.aws and source.source_name == "bronze":
            source.schema = project.target.get("schema")
            parts = (source.database, source.schema, source.identifier)
            source.relation_name = ".".join(map(quoted, parts))
    manifest.build_flat_graph()
