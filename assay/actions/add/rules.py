"""Rules that a sample suggests. One sample proves little, so they only warn.

None holds a value of the sample: the YAML goes into git and the docs site.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from assay.actions.sample import Inference, InferredColumn
from assay.actions.sample.proposals import is_identifier
from assay.output.terminal import counted


@dataclass(frozen=True)
class DraftRule:
    type: str
    name: str
    arguments: dict[str, Any]
    evidence: str


def evident_key(inference: Inference) -> InferredColumn | None:
    """A column that is named as an id, or comes first, and has another value on every row."""
    for position, column in enumerate(inference.columns):
        is_unique = column.distinct == inference.rows > 1 and not column.missing
        is_label = column.type in ("varchar", "bigint") and column.reads_all
        is_numbered = position == 0 and all(re.search(r"\d", text) for text in column.commonest)
        if (
            is_unique
            and is_label
            and (is_identifier(column.name) or (is_numbered and column.type == "varchar"))
        ):
            return column
    return None


def suggest(column: InferredColumn, rows: int, *, may_be_key: bool) -> list[DraftRule]:
    return [
        DraftRule(kind, f"{column.name}_{claim}", arguments | {"action": "warn"}, evidence)
        for kind, claim, arguments, evidence in _guesses(column, rows, may_be_key)
    ]


def _guesses(
    column: InferredColumn, rows: int, may_be_key: bool
) -> Iterator[tuple[str, str, dict[str, Any], str]]:
    gaps = {"allow_missing": True} if column.missing else {}
    if not column.missing:
        yield "required", "is_present", {}, f"Missing in none of {counted(rows, 'row')}."
    if may_be_key:
        yield "unique_in_delivery", "is_unique", {}, "No value comes twice."
    elif _is_amount(column) and column.lowest and not column.lowest.startswith("-"):
        yield "range", "is_not_negative", {"at_least": 0} | gaps, "No number is negative."


def _is_amount(column: InferredColumn) -> bool:
    return column.is_number and not is_identifier(column.name)


def has_rows(name: str, rows: int) -> DraftRule:
    """For a dataset that would otherwise have no rule."""
    arguments = {"above": 0, "action": "warn"}
    return DraftRule("row_count", f"{name}_has_rows", arguments, f"The sample has {rows:,}.")
