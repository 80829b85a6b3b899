"""A project in the sandbox, whose datasets are loose files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

from assay.actions.sample.columns import Choices, InferredColumn
from assay.actions.sample.files import SampleFile, land_file
from assay.actions.sample.inference import Inference, Inferrer
from assay.actions.sample.layout import LayoutOptions
from assay.actions.sample.models import BRONZE_SCHEMA, model_files
from assay.output.errors import CannotRun
from assay.output.terminal import Activity
from assay.project import Project
from assay.project.dataset_list import with_dataset
from assay.project.jinja_text import protected
from assay.project.landing import land_datasets
from assay.project.sandbox import Sandbox, open_sandbox
from assay.project.yaml_editor import inline
from assay.warehouse import fetch, open_warehouse, quoted


class SampleProject:
    def __init__(self, sandbox: Sandbox, project: Project, origin: Path) -> None:
        self.project = project
        self._sandbox = sandbox
        self._origin = origin
        self._doing = sandbox.activity
        self._inferrers: dict[str, Inferrer] = {}

    def land(
        self, path: Path, name: str, options: LayoutOptions | None = None, *, is_whole: bool = True
    ) -> SampleFile:
        """Land a file as the dataset `name`. A relative path is from the user's working folder.

        Unless `is_whole`, one member of a zip may stand for others like it.
        """
        bronze, options = self.project.root / "bronze" / name, options or LayoutOptions()
        file = self._origin / path
        return land_file(file, str(path), bronze, options, self._doing, is_whole=is_whole)

    def infer(self, file: SampleFile, choices: Choices | None = None) -> Inference:
        """Read the whole file, and propose each column's type and settings."""
        self._doing.show("Working out the types")
        if file.name not in self._inferrers:
            self._inferrers[file.name] = Inferrer(file)
        return self._inferrers[file.name].infer(choices or Choices())

    def define(
        self, file: SampleFile, model: Mapping[str, Any], lookups: Sequence[str] = ()
    ) -> None:
        """Write the dataset.

        `model` is the entry of `silver_<name>`: its `columns`, and any `data_tests` and `config`.
        `lookups` are the models that its rules read.
        """
        entry = deepcopy({"name": f"silver_{file.name}", **model})
        settings = entry.setdefault("config", {}).setdefault("meta", {}).setdefault("assay", {})
        settings.update(protected(file.layout.stated) | settings)
        tables = [{"name": f"bronze_{file.name}"}]
        source = {"name": "bronze", "schema": BRONZE_SCHEMA, "tables": tables}
        folder = Path("models", file.name)
        for path, text in model_files(file.name, lookups).items():
            self._write(folder / path, text)
        listed = (self.project.root / "dbt_project.yml").read_text(encoding="utf-8")
        self._write("dbt_project.yml", with_dataset(listed, file.name))
        described = inline({"models": [entry], "sources": [source]})
        self._write(folder / f"{file.name}.yml", described)

    def define_lookup(self, file: SampleFile, columns: Sequence[InferredColumn]) -> None:
        """Make a model of the file's name, with all its well-formed rows, for rules to read.

        A column is text unless every value reads as its type.
        """
        declared = [(c if c.reads_all else c.as_text()).declared() for c in columns]
        rule = {"name": f"{file.name}_is_read", "arguments": {"expression": "true"}}
        config = {"meta": {"assay": {"max_rejected": 1}}}
        tests = [{"assay.expression": rule}]
        self.define(file, {"columns": declared, "data_tests": tests, "config": config})
        names = ", ".join(quoted(column.name) for column in columns)
        sql = f"select {names} from {{{{ ref('silver_{file.name}') }}}}\n"
        self._write(f"models/{file.name}/{file.name}.sql", sql)

    def _write(self, path: Path | str, text: str) -> None:
        file = self.project.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def build(self) -> None:
        """Build every model, and run no tests. Rows land again only if columns were renamed."""
        dbt = self._sandbox.dbt(self.project)
        self.datasets = {dataset.name: dataset for dataset in dbt.datasets()}
        land_datasets(self.project, list(self.datasets.values()), self._doing)
        outcomes = dbt.build_only(["fqn:*"])
        if errors := [outcome.message for outcome in outcomes if outcome.status == "error"]:
            raise CannotRun(min(errors))

    def query(self, sql: str) -> list[dict[str, Any]]:
        with open_warehouse(self.project) as warehouse:
            return fetch(warehouse, sql)


@contextmanager
def sample_project(doing: Activity, origin: Path | None = None) -> Iterator[SampleProject]:
    """The user's paths are relative to `origin`, or else to the working folder."""
    origin = origin or Path.cwd()
    with open_sandbox(doing) as sandbox, sandbox.empty_project() as project:
        yield SampleProject(sandbox, project, origin)
