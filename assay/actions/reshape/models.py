"""Unpivot, one-hot and group-by, as plain SQL over silver that both engines run."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from slugify import slugify

from assay.dbt.parsed import Parsed
from assay.dbt.warm import Warm, in_memory
from assay.output.errors import CannotRun
from assay.project import Project
from assay.project.bundle import laptop_settings
from assay.project.files import folders_of
from assay.project.jinja_text import unrendered
from assay.project.unsaved import FileChange
from assay.warehouse import literal
from assay.warehouse.sql_types import NUMBERS, family_of

MOST_VALUES = 50
# Athena would round a decimal's average to the column's own places.
MEASURES = {
    "sum": "sum({})",
    "average": "avg(cast({} as double))",
    "lowest": "min({})",
    "highest": "max({})",
    "count": "count({})",
    "distinct": "count(distinct {})",
}


class Reshaper:
    def __init__(self, parsed: Parsed, dataset: str, silver: pa.Table) -> None:
        """`silver` is a sample's rows."""
        self._parsed, self._silver = parsed, silver
        self._table = f"{{{{ ref('silver_{dataset}') }}}}"
        with in_memory({}) as db:
            self._macros, rows = Warm(parsed, db, Path()), db.from_arrow(silver)
            self.families = dict(
                zip(rows.columns, map(family_of, map(str, rows.types)), strict=True)
            )

    def unpivot(self, keep: Sequence[str], fold: Sequence[str], name: str, value: str) -> str:
        """A missing value keeps its row."""
        _need(fold, "the columns that become rows")
        families = {"number" if f in NUMBERS else f for f in map(self.families.get, fold)}
        form = "{}" if len(families) == 1 else "cast({} as varchar)"
        return "\nunion all\n\n".join(
            self._select(keep, [(name, literal(column)), (value, form.format(self._sql(column)))])
            for column in fold
        )

    def one_hot(self, keep: Sequence[str], column: str | None, values: Sequence[str]) -> str:
        """A last column takes every other value, so that none goes unseen."""
        _need([column] if column else [], "a column")
        _need(values, "its values")
        assert column
        own = self._sql(column)
        text = own if self.families[column] == "text" else f"cast({own} as varchar)"
        texts = [unrendered(literal(value)) for value in dict.fromkeys(values)]
        tests = [f"{text} = {value}" for value in texts] + [f"{text} not in ({', '.join(texts)})"]
        names: list[str] = []
        for value in [*dict.fromkeys(values), "other"]:
            name = f"{column}_{slugify(value, separator='_', max_length=40) or 'value'}"
            names.append(f"{name}_{len(names) + 1}" if name in [*names, *keep] else name)
        cases = [f"case when {test} then 1 else 0 end" for test in tests]
        return self._select(keep, list(zip(names, cases, strict=True)))

    def group_by(self, by: Sequence[str], measures: dict[str, Sequence[str]]) -> str:
        made = [("row_count", "count(*)")] + [
            (f"{measure}_{column}", MEASURES[measure].format(self._sql(column)))
            for measure, columns in measures.items()
            for column in columns
        ]
        return self._select(by, made) + f"group by {', '.join(map(self._sql, by))}\n" * bool(by)

    def values_of(self, column: str) -> list[str]:
        found = pc.unique(self._silver[column].drop_null())
        if len(found) > MOST_VALUES:
            raise CannotRun(f"{column} has {len(found):,} values, and each would be a column.")
        return sorted(found.cast("string").to_pylist())

    def preview(self, sql: str) -> pa.Table:
        with in_memory(laptop_settings() | {"preserve_insertion_order": "true"}) as db:
            db.register("silver", self._silver)
            return db.sql(self._macros.render(sql.replace(self._table, "silver"))).to_arrow_table()

    def as_model(self, project: Project, name: str, sql: str) -> FileChange:
        _check_name(name)
        if name in (node["name"] for node in self._parsed.nodes.values()):
            raise CannotRun(f"the project has something called {name} already.")
        folders = folders_of(project.root, "model")
        return FileChange(f"{folders[0]}/gold/{name}.sql", None, sql)

    def _select(self, kept: Sequence[str], made: list[tuple[str, str]]) -> str:
        names = [*kept, *(name for name, _ in made)]
        for name in names:
            _check_name(name)
            if names.count(name) > 1:
                raise CannotRun(f"two columns would be called {name}.")
        lines = [*map(self._sql, kept), *(f"{sql} as {self._sql(name)}" for name, sql in made)]
        return "select\n    " + ",\n    ".join(lines) + f"\nfrom {self._table}\n"

    def _sql(self, name: str) -> str:
        """In quotes only if either engine needs them."""
        return str(self._macros.call("assay", "identifier", name))


def _need(chosen: Sequence[str], what: str) -> None:
    if not chosen:
        raise CannotRun(f"choose {what}.")


def _check_name(name: str) -> None:
    if not re.fullmatch("[a-z][a-z0-9_]{0,127}", name):
        raise CannotRun(
            f'"{name}" cannot be a name. Use lower-case letters, digits and underscores, '
            "starting with a letter."
        )
