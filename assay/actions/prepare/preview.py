"""What a run would make of a sample, and how that differs from an earlier preview."""

from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from assay.actions.prepare.samples import Sample
from assay.actions.report.faults import at_fault
from assay.dbt.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Preview:
    dataset: Dataset
    sample: Sample
    rows: pa.Table
    """`row`, `outcome`, `reason`, `rules`, `warnings`; and `raw x`, `value x` and `text x`."""
    hold: str | None
    """Why a file of only these rows would be held."""
    results: dict[str, dict[str, Any]]
    """By rule, its row of dq_rule_results."""

    def having(self, outcome: str) -> pa.ChunkedArray:
        return pc.equal(self.rows["outcome"], outcome)

    @property
    def silver(self) -> pa.Table:
        """With the rows that a hold keeps back."""
        kept = self.rows.filter(pc.or_(self.having("accepted"), self.having("held")))
        return pa.table({name: kept[f"value {name}"] for name in self.dataset.columns})

    @cached_property
    def bad(self) -> dict[str, pa.ChunkedArray]:
        """By column, whether each row is rejected for its value there."""
        broken = pc.binary_join(self.rows["rules"], "|")
        blamed = {
            names: at_fault(self.dataset, names.split("|"))
            for names in pc.unique(broken).to_pylist()
        }
        return {
            column: pc.is_in(broken, pa.array([n for n in blamed if column in blamed[n]], "string"))
            for column in self.dataset.columns
        }

    def since(self, before: "Preview | None") -> "Effect":
        nothing = pc.is_null(self.rows["row"])
        if before is None or not before.rows["row"].equals(self.rows["row"]):
            return Effect(nothing, nothing)
        cells = {}
        for name in self.dataset.columns:
            key = f"text {name}"
            old = (
                before.rows[key]
                if name in before.dataset.columns
                else pa.nulls(len(nothing), "string")
            )
            new = self.rows[key]
            cells[name] = pc.coalesce(pc.not_equal(old, new), pc.xor(old.is_null(), new.is_null()))
        was, now = before.having("rejected"), self.having("rejected")
        return Effect(pc.and_not(now, was), pc.and_not(was, now), cells)


@dataclass(frozen=True)
class Effect:
    """Each is true or false for every row."""

    rejected: pa.ChunkedArray
    restored: pa.ChunkedArray
    cells: dict[str, pa.ChunkedArray] = field(default_factory=dict)

    @property
    def rows(self) -> pa.ChunkedArray:
        return reduce(pc.or_, self.cells.values(), pc.or_(self.rejected, self.restored))


def how_many(mask: pa.ChunkedArray) -> int:
    return int(pc.sum(mask).as_py() or 0)
