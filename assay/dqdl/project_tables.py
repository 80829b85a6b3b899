"""A project's dataset and references, from its files. A dataset with no rules yet is found too."""

import csv
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from assay.dqdl.signatures import suggestion
from assay.dqdl.source import Problem
from assay.dqdl.tables import Column, Table
from assay.output.errors import CannotRun
from assay.project import Project
from assay.project.files import folders_of
from assay.project.profiles import read_yaml, rendered
from assay.project.yaml_rewrite import loaded
from assay.warehouse import fetch, literal, open_warehouse


class ProjectTables:
    def __init__(
        self, project: Project, aliases: Mapping[str, str], unsaved: Mapping[str, str] | None = None
    ) -> None:
        """`unsaved` has texts that stand in for files. Paths are from the project's folder."""
        self._project = project
        self._unsaved = unsaved or {}
        self._aliases = aliases
        self._references: dict[str, Table] = {}
        self.unused_aliases = set(aliases)

    def dataset(self, name: str) -> tuple[Table, str, str]:
        """Its columns, its YAML file and its verdicts model."""
        if f"verdicts_{name}" not in self._models:
            known = [m.removeprefix("verdicts_") for m in self._models if m.startswith("verdicts_")]
            listed = ", ".join(known) or "none"
            raise CannotRun(f"there is no dataset called {name}. This project has: {listed}.")
        for path, model in self._described("models"):
            if model.get("name") == f"silver_{name}" and (columns := _declared(model)):
                verdicts = self._models[f"verdicts_{name}"]
                return Table(name, columns), self._short(path), self._short(verdicts)
        raise CannotRun(f"no YAML file lists the columns of silver_{name}. Add them first.")

    def text(self, path: str) -> str:
        return self._unsaved.get(path) or (self._project.root / path).read_bytes().decode()

    def _short(self, path: Path) -> str:
        return str(path.relative_to(self._project.root))

    def reference(self, alias: str) -> Table:
        name = self._aliases.get(alias, alias)
        self.unused_aliases.discard(alias)
        if name not in self._references:
            self._references[name] = self._find(alias, name)
        return self._references[name]

    def _find(self, alias: str, name: str) -> Table:
        seeds = {path.stem: path for path in self._files("seed", "*.csv")}
        sources = {
            table.get("name"): source.get("name")
            for _, source in self._described("sources")
            for table in source.get("tables") or []
        }
        if name.startswith("silver_") and f"verdicts_{name[7:]}" in self._models:
            return Table(name, self.dataset(name[7:])[0].columns)
        if name in self._models:
            return Table(name, self._built(name))
        if name in seeds:
            built = {column.name: column for column in self._built(name)}
            with seeds[name].open(encoding="utf-8-sig", errors="replace", newline="") as file:
                header = next(csv.reader(file), [])
            return Table(name, [built.get(cell, Column(cell, None)) for cell in header])
        if name in sources:
            return Table(name, self._built(name), sources[name])
        hint = suggestion(name, [*self._models, *seeds, *sources])
        raise Problem(
            f"there is no model, seed or source called {name}.{hint} "
            f"Say which it is with --ref {alias}=MODEL."
        )

    def _built(self, name: str) -> list[Column]:
        if self._project.aws:
            return []
        query = (
            "select distinct column_name, data_type, ordinal_position from "
            f"information_schema.columns where table_name = {literal(name)} order by 3, 1, 2"
        )
        with suppress(CannotRun), open_warehouse(self._project) as warehouse:
            rows = fetch(warehouse, query)
            return [Column(row["column_name"], row["data_type"].lower()) for row in rows]
        return []

    @cached_property
    def _models(self) -> dict[str, Path]:
        return {path.stem: path for path in self._files("model", "*.sql")}

    @cached_property
    def _properties(self) -> dict[Path, dict[str, Any]]:
        paths = self._files("model", "*.y*ml")
        unsaved = {self._project.root / path: text for path, text in self._unsaved.items()}
        return {
            path: loaded(unsaved[path]) if path in unsaved else read_yaml(path) for path in paths
        }

    def _described(self, kind: str) -> Iterator[tuple[Path, dict[str, Any]]]:
        for path, content in self._properties.items():
            yield from ((path, item) for item in _mappings(content.get(kind)))

    def _files(self, kind: str, pattern: str) -> list[Path]:
        root = self._project.root
        found = (p for folder in folders_of(root, kind) for p in (root / folder).rglob(pattern))
        return sorted(path for path in found if not path.name.startswith("."))


def _mappings(items: object) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _declared(model: dict[str, Any]) -> list[Column]:
    columns = []
    for column in _mappings(model.get("columns")):
        meta = (column.get("config") or {}).get("meta") or column.get("meta") or {}
        aliases = (meta.get("assay") or {}).get("aliases") or []
        aliases = [
            rendered(alias) for alias in (aliases if isinstance(aliases, list) else [aliases])
        ]
        kind = str(column.get("data_type") or "varchar").lower()
        if not (name := str(column.get("name")).lower()).startswith("_"):
            columns.append(Column(name, kind, aliases))
    return columns
