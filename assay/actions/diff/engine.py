"""The warehouse that holds both sides, and the few expressions that differ by engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from assay.actions.diff.findings import Figure
from assay.project import Project
from assay.warehouse import Warehouse, fetch, literal, open_warehouse, quoted
from assay.warehouse.sql_types import NUMBERS, family_of

_DIALECTS = {
    "duckdb": {"joined": "array_to_string(array_sort({}), ', ')", "nested": "cast({} as varchar)"},
    "athena": {
        "joined": "array_join(array_sort({}), ', ')",
        "nested": "json_format(cast({} as json))",
    },
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str

    @property
    def family(self) -> str:
        return family_of(self.type)


@dataclass(frozen=True)
class Pair:
    """A column of both sides, as expressions that can be compared with each other."""

    name: str
    before: str
    after: str
    families: set[str]

    @property
    def is_number(self) -> bool:
        return self.families <= NUMBERS


@dataclass(frozen=True)
class Engine:
    warehouse: Warehouse
    dialect: str

    def fetch(self, sql: str) -> list[dict[str, Any]]:
        return fetch(self.warehouse, sql)

    def joined(self, array: str) -> str:
        return f"nullif({_DIALECTS[self.dialect]['joined'].format(array)}, '')"

    def names(self, table: str) -> list[str]:
        return self.warehouse.query(f"select * from {table} limit 0")[0]

    def columns(self, table: str) -> dict[str, Column]:
        names = self.names(table)
        types = ", ".join(f"typeof(empty_table.{quoted(name)})" for name in names)
        _, rows = self.warehouse.query(
            f"select {types} from (select 1 as one) as one_row "
            f"left join (select * from {table} limit 0) as empty_table on true"
        )
        return {
            name.lower(): Column(name, type.lower())
            for name, type in zip(names, next(rows), strict=True)
        }

    def pairs(self, before: dict[str, Column], after: dict[str, Column]) -> list[Pair]:
        """The shared columns of tables that a query calls `base` and `head`."""
        return [self._pair(name, before[name], after[name]) for name in after if name in before]

    def _pair(self, name: str, before: Column, after: Column) -> Pair:
        families = {before.family, after.family}
        is_comparable = families <= NUMBERS or (len(families) == 1 and "nested" not in families)

        def value(table: str, column: Column) -> str:
            plain = f"{table}.{quoted(column.name)}"
            if column.family == "nested":
                return _DIALECTS[self.dialect]["nested"].format(plain)
            return plain if is_comparable else f"cast({plain} as varchar)"

        return Pair(name, value("base", before), value("head", after), families)


def retyped(before: dict[str, Column], after: dict[str, Column]) -> list[Figure]:
    """The types of the columns that were added, removed or changed."""
    old, new = ({name: column.type for name, column in side.items()} for side in (before, after))
    types = (Figure(name, old.get(name), new.get(name)) for name in new | old)
    return [type for type in types if type.before != type.after]


@contextmanager
def open_engine(base: Project, head: Project) -> Iterator[Engine]:
    with open_warehouse(head) as warehouse:
        if not head.aws:
            warehouse.query(f"attach {literal(base.target.get('path'))} (read_only)")
        yield Engine(warehouse, "athena" if head.aws else "duckdb")
