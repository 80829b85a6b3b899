"""Writing the queries of a profile, for either engine.

Columns of one type share a query, which counts each distinct value once and works from those
counts. So every statistic is exact, and the SQL barely grows with the columns. Such a query gives
facts: the column's number, the fact's name, a value as text, a number, a rank or bin, and a band.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from assay.warehouse import quoted
from assay.warehouse.sql_types import NUMBERS, family_of

SQL = Path(__file__).parent / "sql"
_MOST_CORRELATED = 10
# Athena takes 254 elements in an array literal.
_MOST_IN_A_QUERY = 250


@dataclass(frozen=True)
class Plan:
    """The SQL of a profile."""

    source: str
    types: Mapping[str, str]
    """By column."""
    facts: list[str]
    correlated: list[str]
    totals: str
    distinct_rows: str


@dataclass(frozen=True)
class _Column:
    name: str
    number: int
    type: str
    sql: str

    @property
    def family(self) -> str:
        family = family_of(self.type)
        return "number" if family in NUMBERS else family

    @property
    def scale(self) -> int | None:
        """The digits after the point, for an exact number."""
        places = re.search(r", *(\d+)", self.type)
        return int(places[1]) if places else 0 if family_of(self.type) == "whole" else None


def plan_profile(
    source: str,
    rows: str,
    types: Mapping[str, str],
    *,
    is_athena: bool = False,
    readings: Mapping[str, str] | None = None,
    texts: str | None = None,
) -> Plan:
    """`rows` is what to select from. `readings` has, by text column, its part of dataset.sql.

    `texts` is a query of `col`, `v` and `n`, if the text columns have been counted already.
    """
    # Empty text is missing, and so is what a derived column made infinite.
    is_finite = "is_finite" if is_athena else "isfinite"
    cells = {"varchar": "nullif({0}, '')", "double": f"if({is_finite}({{0}}), {{0}} + 0e0, null)"}
    columns = [
        _Column(name, number, kind, cells.get(kind, "{0}").format(quoted(name)))
        for number, (name, kind) in enumerate(types.items(), 1)
    ]
    groups = defaultdict(list)
    for column in columns:
        alike = column.scale if column.family == "number" else column.type
        groups[column.family, alike, (readings or {}).get(column.name)].append(column)
    write = _macros("columns.sql").column_facts
    facts = [
        write(rows, group[start : start + _MOST_IN_A_QUERY], reading, texts, is_athena)
        for (_, _, reading), group in groups.items()
        for start in range(0, len(group), _MOST_IN_A_QUERY)
    ]
    correlated = [column for column in columns if column.family == "number"][:_MOST_CORRELATED]
    totals = f"select count(*) from {rows} as profiled"
    if len(correlated) > 1:
        totals = _macros("correlations.sql").rows_and_correlations(rows, correlated)
    distinct = f"select distinct {', '.join(c.sql for c in columns)} from {rows} as profiled"
    distinct_rows = f"select count(*) from ({distinct}) as distinct_rows"
    return Plan(source, types, facts, [c.name for c in correlated], totals, distinct_rows)


@cache
def _macros(file: str) -> Any:
    jinja = Environment(loader=FileSystemLoader(SQL), extensions=["jinja2.ext.do"])
    jinja.globals["zip"] = zip
    return jinja.get_template(file).module
