"""Building one side of a diff."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

from assay.actions.diff.graph import Graph
from assay.dbt.dataset import Dataset
from assay.output.errors import CannotRun
from assay.project import Project
from assay.project.isolation import Isolation, mirror
from assay.project.landing import Arrivals, land_datasets
from assay.results.decisions import record
from glue_ingest.bronze.decision import Action

_NOT_READ_AGAIN = (
    "On Athena a diff takes Bronze as production read it, and cannot read files again. "
    "To see what other columns or reading settings do, diff on DuckDB over copies of the files."
)


@dataclass(frozen=True)
class Side:
    project: Project
    graph: Graph
    datasets: dict[str, Dataset]
    arrivals: Arrivals


@dataclass(frozen=True)
class Decision:
    """One that is taken only in a side's own copy of Bronze, which only a laptop has."""

    action: Action
    dataset: str
    delivery_id: str


class Builder:
    """Builds sides in turn, each over the same deliveries."""

    def __init__(self, isolation: Isolation, variables: str | None) -> None:
        self._isolation = isolation
        self._activity = isolation.sandbox.activity
        self._variables = ["--vars", variables] if variables else []
        self._bronzes: dict[str, Path] = {}

    def build(self, name: str, root: Path, title: str, decision: Decision | None = None) -> Side:
        project = self._isolation.project(name, root)
        with _blamed(title, project), chdir(root):
            dbt = self._isolation.sandbox.dbt(project, self._variables)
            self._isolation.confine(project, dbt.manifest)
            datasets = {dataset.name: dataset for dataset in dbt.datasets()}
            graph = Graph(dbt.manifest, datasets)
            for dataset in datasets.values():
                dataset.tables["silver"] = graph.models[f"silver_{dataset.name}"].relation_name
            arrivals = Arrivals()
            if not project.aws:
                for dataset in datasets.values():
                    self._link_files(root, dataset.name)
                if decision:
                    action, delivery, by = decision.action, decision.delivery_id, project.user()
                    bronze = project.bronze(decision.dataset)
                    record(bronze, delivery, action, is_undo=False, by=by, reason=None)
                arrivals = land_datasets(project, list(datasets.values()), self._activity)
                # A view would need its build's attachments and folder each time that it is read.
                for node in (graph.gold | graph.lookups).values():
                    if node.config.materialized == "view":
                        node.config.materialized = "table"
            self._isolation.copy_sources(project, graph.sources)
            self._isolation.build(dbt, list(graph.needed))
        return Side(project, graph, datasets, arrivals)

    def _link_files(self, root: Path, dataset: str) -> None:
        """The first side lands the inbox. The second only reads again what its settings change."""
        real = self._isolation.real.root
        inbox, bronze = Path("inbox", dataset), Path("bronze", dataset)
        if dataset not in self._bronzes and (real / inbox).exists():
            (root / inbox).parent.mkdir(exist_ok=True)
            (root / inbox).symlink_to(real / inbox)
        mirror(self._bronzes.get(dataset, real / bronze), root / bronze)
        self._bronzes[dataset] = root / bronze


def reading_notes(base: Side, head: Side) -> Iterator[str]:
    for name in sorted(base.datasets.keys() & head.datasets.keys()):
        if head.project.aws and base.datasets[name].reader != head.datasets[name].reader:
            yield f"The change to how {name} is read is not fully shown. {_NOT_READ_AGAIN}"


@contextmanager
def _blamed(title: str, project: Project) -> Iterator[None]:
    """Say which side failed, in the user's own paths."""
    try:
        yield
    except CannotRun as error:
        message = str(error).replace(f"{project.root}/", "")
        if project.aws and "Run `assay land` to read them again." in message:
            message = message.replace("Run `assay land` to read them again.", _NOT_READ_AGAIN)
        raise CannotRun(f"{title} does not build, so nothing was compared.\n{message}") from error
