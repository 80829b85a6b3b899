"""Running dbt in this process, on a project that is parsed once."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt_common.events.base_types import EventMsg

from assay.dbt.dataset import Dataset, find_dataset
from assay.dbt.outside import reads_outside
from assay.dbt.parsed import Macro, Parsed
from assay.dbt.spared import news_by_test, spared
from assay.output.errors import CannotRun
from assay.output.terminal import Activity
from assay.warehouse import explain_failure

_SILENT = ["--log-level", "none", "--log-level-file", "debug", "--no-print"]
_DUE, _DAILY = "assay_due", "assay_daily"
_LOGGED = ("JinjaLogInfo", "JinjaLogWarning")
_MACRO_TRAIL = re.compile(r"^\s*> (in macro|called by) .*\n?", re.MULTILINE)
_BLAMED = re.compile(r"Error in model \S+ \((.+)\)")
_HEADING = re.compile(
    r"^\s*(Compilation|Runtime|Parsing) Error( in (macro|model|test|sql.operation) .*)?\n", re.M
)


class Project(Protocol):
    """As much of a project as dbt needs."""

    @property
    def root(self) -> Path: ...
    @property
    def dbt_flags(self) -> list[str]: ...
    def prepare_packages(self) -> bool: ...


@dataclass(frozen=True)
class Outcome:
    """What became of one model, seed or test."""

    name: str
    kind: str
    file: str
    status: str
    message: str
    failures: int
    rows_affected: int = 0
    """For a verdicts model, the deliveries that it judged."""
    statements: str | None = None
    """The file of what it sent, if the engine refused the last statement."""
    reads_outside: bool = False
    """Whether it can give another result though nothing that Assay keeps has changed."""
    id: str = ""


class DbtSession:
    def __init__(self, project: Project, activity: Activity, flags: Sequence[str] = ()) -> None:
        """`flags` go to every dbt command."""
        # On a full disk, each line that dbt fails to log would print a traceback.
        logging.raiseExceptions = False
        self._project = project
        self._activity = activity
        self._flags = flags
        self._runner = dbtRunner(callbacks=[self._on_event])
        self._unanswered: set[str] = set()
        self.notes: list[str] = []
        if project.prepare_packages():
            deps = ["deps", "--project-dir", str(project.root), "--log-level", "none"]
            if not (result := dbtRunner().invoke(deps)).success:
                raise CannotRun(f"packages.yml: `dbt deps` failed: {result.exception}")
        activity.show("Reading the project")
        manifest: Any = self._invoke("parse", "--no-write-json").result
        # dbt's saved parse keeps a seed's full path, which is wrong once the project has moved.
        folders = {
            getattr(node, "root_path", None) or project.root for node in manifest.nodes.values()
        }
        if not all(Path(folder).is_relative_to(project.root) for folder in folders):
            manifest = self._invoke("parse", "--no-write-json", "--no-partial-parse").result
        for node in manifest.nodes.values():
            # dbt would keep a seed's first columns and types, and round a later 2.5 to 3.
            if node.resource_type == "seed" and node.config.full_refresh is None:
                node.config.full_refresh = True
        self.manifest = self._runner.manifest = manifest

    def datasets(self) -> list[Dataset]:
        """Every dataset, as the macros read and check it."""
        described = self.evaluate("{{ tojson(assay.describe_datasets()) }}")
        if not isinstance(described, list):
            raise CannotRun(
                "the project's assay package is older than this command. "
                "Update it in packages.yml, and run `dbt deps`."
            )
        return [Dataset.from_dict(dataset) for dataset in described]

    def dataset(self, name: str) -> Dataset:
        return find_dataset(self.datasets(), name)

    def parsed(self, name: str, variables: Mapping[str, Any]) -> Parsed:
        """For the macros to be run without dbt. `name` is the project's."""
        macros = defaultdict(list)
        for macro in self.manifest.macros.values():
            own = Macro(macro.name, macro.macro_sql, macro.original_file_path)
            macros[macro.package_name].append(own)
        self.manifest.build_flat_graph()
        graph, scoped = self.manifest.flat_graph, variables.get(name) or {}
        return Parsed(name, dict(macros), graph["nodes"], graph["sources"], {**variables, **scoped})

    def evaluate(self, jinja: str, **arguments: object) -> Any:
        """The JSON that this Jinja gives in the project. It can read `arguments`."""
        # JSON's spelling of a text is also Jinja's, so no argument is ever read as code.
        given = f"{{% set arguments = fromjson({json.dumps(json.dumps(arguments))}) %}}"
        inline = f"{{% if execute %}}{given}{jinja}{{% endif %}}"
        flags = ["--no-populate-cache", "--no-write-json"]
        nodes = set(self.manifest.nodes)
        try:
            compiled: Any = self._invoke("compile", "--inline", inline, *flags).result
        finally:
            # After an error, dbt leaves the query among the project's nodes.
            for added in self.manifest.nodes.keys() - nodes:
                del self.manifest.nodes[added]
        query = compiled[0].node
        # The answer may quote values.
        (self._project.root / query.compiled_path).unlink(missing_ok=True)
        return json.loads(query.compiled_code)

    def build(self, *, full_refresh: bool = False, only: Iterable[str] = ()) -> list[Outcome]:
        """`only` is the ids of some nodes, which bring their tests with them."""
        self._activity.show("Building")
        # Unit tests check code, not data, so they belong to `dbt build` and pull requests.
        flags = ["--exclude-resource-type", "unit_test"] + ["--full-refresh"] * full_refresh
        if names := [self.selector(id) for id in only]:
            flags += ["--indirect-selection", "eager", "--select", *names]
        return self._build(*flags)

    def build_again(self, ids: Sequence[str], with_news: Container[str]) -> list[Outcome]:
        """Repeat a build of these nodes that left nothing undone, for these datasets' news."""
        self._activity.show("Building")
        known = self.manifest.nodes | self.manifest.functions
        left_out = spared(self.manifest, ids, with_news)
        due = [known[id] for id in ids if id in known and id not in left_out]
        # One tag is quicker than a selector for each node. `dbt retry` would repeat --vars.
        for node in due:
            node.tags = [*node.tags, _DUE]
        news = news_by_test(self.manifest, due, left_out)
        self.manifest.flat_graph[_DAILY] = {"spared": sorted(left_out), "news": news}
        try:
            outcomes = self._build("--indirect-selection", "empty", "--select", f"tag:{_DUE}")
        finally:
            self.manifest.flat_graph.pop(_DAILY, None)
            for node in due:
                node.tags = node.tags[:-1]
        for node in (known[id] for id in sorted(left_out)):
            kind = str(node.resource_type)
            status = "answered" if kind == "test" else "success"
            outcomes.append(
                Outcome(node.name, kind, node.original_file_path, status, "", 0, id=node.unique_id)
            )
        return outcomes

    def selector(self, id: str) -> str:
        """Of this node alone: its full name would also take a folder of that name."""
        node = self.manifest.nodes[id]
        file = re.sub(r"[^\w.]", "?", Path(node.original_file_path).name)
        return f"fqn:{'.'.join(node.fqn).replace(' ', '?')},file:{file}"

    def build_only(self, selectors: Sequence[str]) -> list[Outcome]:
        """Build these nodes, and run no test."""
        return self._build(
            "--no-write-json", "--exclude-resource-type", "test", "unit_test", "-s", *selectors
        )

    def _build(self, *flags: str) -> list[Outcome]:
        results: Any = self._invoke("build", *flags).result
        return [
            Outcome(
                name=result.node.name,
                kind=str(result.node.resource_type),
                file=result.node.original_file_path,
                status=str(result.status),
                message=_plain(result.message or ""),
                failures=result.failures or 0,
                rows_affected=result.adapter_response.get("rows_affected") or 0,
                statements=result.node.build_path
                if result.node.unique_id in self._unanswered
                else None,
                reads_outside=reads_outside(self.manifest, result.node),
                id=result.node.unique_id,
            )
            for result in results
        ]

    def schemas(self) -> list[str]:
        nodes = self.manifest.nodes.values()
        return sorted({node.schema.lower() for node in nodes if node.relation_name})

    def _invoke(self, *arguments: str) -> dbtRunnerResult:
        where = [*self._project.dbt_flags, *self._flags]
        try:
            result = self._runner.invoke([*arguments, *where, *_SILENT])
        finally:
            _close_duckdb()
        if isinstance(result.exception, KeyboardInterrupt):
            raise result.exception
        if result.exception:
            message, blamed = _plain(str(result.exception)), _BLAMED.search(str(result.exception))
            # Jinja's own errors do not say which file they are in.
            if arguments[0] == "parse" and blamed and blamed[1] not in message:
                message = f"{blamed[1]}: {message}"
            raise CannotRun(message) from result.exception
        return result

    def _on_event(self, event: EventMsg) -> None:
        data: Any = event.data
        if event.info.name == "LogStartLine":
            verb = "Testing" if data.node_info.resource_type == "test" else "Building"
            self._activity.show(f"{verb} {data.node_info.node_name}", data.index - 1, data.total)
        elif event.info.name == "SQLQuery":
            self._unanswered.add(data.node_info.unique_id)
        elif event.info.name == "SQLQueryStatus":
            self._unanswered.discard(data.node_info.unique_id)
        # What a test logs about deliveries, the summary says better.
        elif event.info.name in _LOGGED and data.node_info.resource_type != "test":
            self.notes.append(data.msg)


def _close_duckdb() -> None:
    """dbt-duckdb would keep the warehouse locked until this process ends."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager

    DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]


def _plain(message: str) -> str:
    """A dbt error without its trail of macros."""
    text = _HEADING.sub("", _MACRO_TRAIL.sub("", message)).strip()
    return explain_failure(text)
