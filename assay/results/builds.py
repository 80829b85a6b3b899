"""Whether every model is built from the present data, and every test has passed on it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from graphlib import TopologicalSorter
from pathlib import Path

from assay.dbt.session import DbtSession
from assay.output.terminal import counted
from assay.output.wording import listed
from assay.project import Project
from assay.results.jinja import ask

_FAILED = ("error", "fail", "partial success")
_MOST_NAMED = 8


@dataclass(frozen=True)
class Node:
    """A model, seed, snapshot or test, with its last row in `dq_builds`."""

    name: str
    kind: str
    """Its materialization."""
    is_test: bool
    parents: list[str]
    package: str
    file: str
    relation: str | None
    """Its quoted name, if it has a table or a view."""
    exists: bool
    has_checksum: bool
    """dbt does not hash a seed of over 1 MB."""
    status: str | None
    run: int
    """When its last run ended, in milliseconds."""
    has_same_inputs: bool


@dataclass(frozen=True)
class BuildStatus:
    failed: list[str]
    """Models and tests, when they last ran."""
    behind: list[str]
    """Models, seeds and snapshots. Tables come first, since they are what keeps old rows."""
    untested: list[str]
    tests: int
    """Those that have run on the present data."""
    last_run: datetime | None

    def faults(self, besides: Container[str] = ()) -> list[tuple[str, str]]:
        """Each as a title and the names. Only with none may the data be called good."""
        kinds = (
            (self.failed, "dbt test or model", "dbt tests or models", "failed"),
            (self.behind, "model is", "models are", "behind the present data or SQL"),
            (self.untested, "test has", "tests have", "not run on the present data"),
        )
        return [
            (f"{counted(len(names), one, many)} {state}", f"{listed(names, _MOST_NAMED)}.")
            for found, one, many, state in kinds
            if (names := [name for name in found if name not in besides])
        ]


def read_nodes(dbt: DbtSession) -> dict[str, Node]:
    return {id: Node(**node) for id, node in ask(dbt, "builds").items()}


def build_status(
    nodes: dict[str, Node], *, has_waiting: bool, touched: Container[str] = ()
) -> BuildStatus:
    """Deliveries that wait fail `no_delivery_waits`, and are listed by name instead."""
    needed = {id: nodes[id].parents for id in _lineage(nodes)}
    stale: set[str] = set()
    for id in TopologicalSorter(needed).static_order():
        if id in needed and (
            id in touched or not _is_built(nodes[id]) or stale.intersection(needed[id])
        ):
            stale.add(id)

    failed = {id for id, node in nodes.items() if node.status in _FAILED}
    failed -= {
        id
        for id in failed
        if (nodes[id].name, nodes[id].status) == ("no_delivery_waits", "fail")
        and (has_waiting or id in stale)
    }
    due = sorted((nodes[id] for id in stale - failed), key=lambda n: (n.kind == "view", n.name))
    last_run = max((node.run for node in nodes.values()), default=0)
    return BuildStatus(
        failed=sorted(nodes[id].name for id in failed),
        behind=[node.name for node in due if not node.is_test and node.kind != "ephemeral"],
        untested=[node.name for node in due if node.is_test],
        tests=sum(nodes[id].is_test for id in needed.keys() - stale),
        last_run=datetime.fromtimestamp(last_run / 1000, UTC) if last_run else None,
    )


def touched_since_build(project: Project, nodes: dict[str, Node]) -> set[str]:
    """What only this machine's files can show: an edited large seed, or a run that was killed."""
    touched, target = set(), project.folder("target")
    for id, node in nodes.items():
        if not node.has_checksum and _is_newer(project.root / node.file, node):
            touched.add(id)
        # dbt saves a statement before it sends it. Targets share the folder, but not a schema.
        sent = target / "run" / node.package / node.file
        if node.relation and _is_newer(sent, node):
            schema = node.relation.rpartition(".")[0]
            if f"{schema}.".encode() in sent.read_bytes():
                touched.add(id)
    return touched


def built_from(nodes: dict[str, Node], model: str) -> list[Node]:
    """The models that read this one, at any remove. Another dataset's lookup is not followed."""
    models = {
        id: node
        for id, node in nodes.items()
        if id.startswith("model.") and node.kind != "assay_verdicts"
    }
    start = {id for id, node in models.items() if node.name == model}
    return [models[id] for id in reached(start, _children(models)) - start]


def selection(nodes: dict[str, Node], names: Container[str]) -> set[str]:
    """The ids to build for these datasets: what depends on them, and what that needs."""
    built = {id: node for id, node in nodes.items() if not node.is_test}
    datasets = {
        node.name.removeprefix("verdicts_"): id
        for id, node in built.items()
        if node.kind == "assay_verdicts"
    }
    # The dq_ tables read every dataset, so one that has no tables gets them.
    start = [id for name, id in datasets.items() if name in names or not built[id].exists]
    below = reached(start, _children(built))
    own = {f"{role}_{name}" for role in ("verdicts", "silver", "rejected") for name in datasets}
    others = {id for id, node in built.items() if node.name in own} - below
    parents = {id: node.parents for id, node in built.items() if id not in others}
    return reached(below, parents) & parents.keys()


def _is_built(node: Node) -> bool:
    if node.kind == "ephemeral":
        return True
    needs_table = node.relation and node.kind != "external"
    return node.has_same_inputs and (node.exists or not needs_table)


def _is_newer(file: Path, node: Node) -> bool:
    return file.is_file() and file.stat().st_mtime * 1000 > node.run


def _lineage(nodes: dict[str, Node]) -> set[str]:
    """All that is built from a dataset, all that those are built from, and their tests."""
    built = {id: node for id, node in nodes.items() if not node.is_test}
    datasets = [id for id, node in built.items() if node.kind == "assay_verdicts"]
    parents = {id: node.parents for id, node in built.items()}
    related = reached(reached(datasets, _children(built)), parents)
    return (related & built.keys()) | {
        id
        for id, node in nodes.items()
        if node.is_test and (not node.parents or related.intersection(node.parents))
    }


def _children(nodes: dict[str, Node]) -> dict[str, list[str]]:
    children = defaultdict(list)
    for id, node in nodes.items():
        for parent in node.parents:
            children[parent].append(id)
    return children


def reached(start: Iterable[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    """These, and all that the edges lead to from them."""
    found, new = set[str](), set(start)
    while new:
        found |= new
        new = {other for id in new for other in edges.get(id, [])} - found
    return found
