"""The tables that a ruleset's names are looked up in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.dqdl.signatures import suggestion
from assay.dqdl.source import Problem
from assay.warehouse.sql_types import NUMBERS, family_of
from glue_ingest.formats.names import bronze_name, match_key

PRIMARY = ("primary", "primary_table")
# Rules tell fewer families apart than the engines do.
_WIDER = dict.fromkeys(NUMBERS, "number") | {"zoned": "time"}


class Misfit(Problem):
    """The rule does not fit the data: a missing column, or bad SQL. Glue fails such a rule."""


@dataclass(frozen=True)
class Column:
    name: str
    type: str | None = "varchar"
    """None if it is not known."""
    aliases: Sequence[str] = ()

    @property
    def family(self) -> str | None:
        if self.type is None:
            return None
        family = family_of(self.type)
        return _WIDER.get(family, family)


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[Column]
    """Empty for a model that has not been built, whose columns are then taken on trust."""
    source: str | None = None
    """The dbt source that it is a table of."""

    @property
    def call(self) -> str:
        return f"source({self.source!r}, {self.name!r})" if self.source else f"ref({self.name!r})"

    @cached_property
    def _spellings(self) -> dict[str, Column]:
        pairs = [(text, c) for c in self.columns for text in (c.name, *c.aliases)]
        return {match_key(text): column for text, column in pairs} | dict(pairs)

    def find(self, header: str) -> Column | None:
        return self._spellings.get(header) or self._spellings.get(match_key(header))

    def column(self, header: str) -> Column:
        if not self.columns:
            return Column(bronze_name(header, 1, ()), None)
        if found := self.find(header):
            return found
        hint = suggestion(header, [column.name for column in self.columns])
        raise Misfit(f'{self.name} has no column "{header}".{hint}')


@dataclass(frozen=True)
class Tables:
    primary: Table
    reference: Callable[[str], Table]
    """Finds a reference by its alias in the ruleset, or raises a `Problem`."""
    try_query: Callable[[str, dict[str, Table]], None] | None = None
    """Runs a query on real rows, given its lookups by their names in it. May raise `Misfit`."""

    def column(self, header: str) -> Column:
        """A column of the dataset, which may be written `primary.name`."""
        owner, dot, rest = header.partition(".")
        is_qualified = dot and owner.lower() in PRIMARY and not self.primary.find(header)
        return self.primary.column(rest if is_qualified else header)
