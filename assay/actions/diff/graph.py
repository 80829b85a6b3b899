"""Which of a project's nodes a diff builds and compares."""

from collections.abc import Container, Iterable
from graphlib import TopologicalSorter
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import Scope, build_scope

from assay.results.builds import reached

_ROLES = ("verdicts", "silver", "rejected")
# These aggregates give cells as they came.
_PICKS = (exp.AnyValue, exp.First, exp.Last, exp.ArgMax, exp.ArgMin, exp.ArrayAgg, exp.GroupConcat)


class Graph:
    def __init__(self, manifest: Any, datasets: Iterable[str]) -> None:
        self._manifest = manifest
        self._nodes = {id: node for id, node in manifest.nodes.items() if node.is_refable}
        self._parents = {id: getattr(n.depends_on, "nodes", []) for id, n in self._nodes.items()}
        manifest.build_parent_and_child_maps()
        self.models = {_name(node): node for node in self._nodes.values()}
        ids = {r: [self.models[f"{r}_{name}"].unique_id for name in datasets] for r in _ROLES}
        self._published = {*ids["silver"], *ids["rejected"]}
        quality = {n.unique_id for n in self._nodes.values() if n.name == "dq_deliveries"}
        results = {n.unique_id for n in self._nodes.values() if n.name == "dq_rule_results"}
        engine = self._published | quality | results | set(ids["verdicts"])

        # A dataset's rules may look in another's silver, which makes no model gold.
        children = {id: set(found) - engine for id, found in manifest.child_map.items()}
        gold = reached(self._published, children) - engine
        self.gold = self._tables(id for id in gold if id.startswith("model."))
        wanted = self._published | quality | {node.unique_id for node in self.gold.values()}
        self._needed = reached(wanted, self._parents)
        lookups = {parent for id in ids["verdicts"] for parent in self._parents[id]}
        seeds = {id for id in self._needed if id.startswith("seed.")}
        self.lookups = self._tables((lookups | seeds) - engine - gold)
        # The models whose SQL is the user's own.
        self.written = {
            _name(self._nodes[id]) for id in self._needed - engine if id.startswith("model.")
        }

    @property
    def needed(self) -> dict[str, Any]:
        """All that has to be built, by name."""
        return {name: n for name, n in self.models.items() if n.unique_id in self._needed}

    @property
    def tables(self) -> dict[str, Any]:
        return self._tables(self._needed)

    @property
    def sources(self) -> list[Any]:
        return [source for id, source in self._manifest.sources.items() if id in self._needed]

    def of_records(self, dialect: str) -> set[str]:
        """The built tables that may hold records as they came: all but seeds and aggregates."""
        found: dict[str, str] = {}
        for id in TopologicalSorter(self._parents).static_order():
            node = self._nodes.get(id)
            if node is None or not (_name(node) in self.written or node.resource_type == "seed"):
                continue
            if node.resource_type == "seed" or is_summary(node.compiled_code, dialect, found):
                found[node.alias.lower()] = _name(node)
        return self.tables.keys() - found.values()

    def _tables(self, ids: Iterable[str]) -> dict[str, Any]:
        nodes = (self._nodes[id] for id in ids if id in self._nodes)
        return {_name(node): node for node in nodes if node.is_relational}


def _name(node: Any) -> str:
    version = getattr(node, "version", None)
    return str(node.name if version is None else f"{node.name}.v{version}")


def is_summary(sql: str | None, dialect: str, summaries: Container[str]) -> bool:
    """Whether every way from the tables that it reads goes through an aggregate."""

    def aggregates(source: object) -> bool:
        if not isinstance(source, Scope):
            return isinstance(source, exp.Table) and source.name.lower() in summaries
        query = source.expression
        if isinstance(query, exp.SetOperation):
            return all(map(aggregates, source.set_operation_scopes))
        calls = [
            call for call in source.find_all(exp.AggFunc) if not call.find_ancestor(exp.Window)
        ]
        if calls and not any(isinstance(call, _PICKS) for call in calls):
            return True
        inner = [inner for _, inner in source.selected_sources.values()]
        return all(map(aggregates, inner or source.subquery_scopes))

    try:
        return aggregates(build_scope(sqlglot.parse_one(sql or "", dialect=dialect)))
    except (sqlglot.errors.SqlglotError, RecursionError):
        return False
