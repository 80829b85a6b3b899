"""Working out which columns identify a table's rows."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from assay.actions.diff.engine import Engine, Pair

# Numbers that name something, and numbers whose sum means nothing.
_LABEL = re.compile(r"(.*_)?(id|key|code|year|quarter|month|week|day|hour)")
_NOT_ADDITIVE = re.compile(
    r"(.*_)?(avg|average|mean|median|min|max|rate|ratio|share|pct|percent|percentage|per|rank)(_.*)?"
)
_MOST_NUMBERS_IN_GRAIN = 4


def is_additive(name: str) -> bool:
    return not (_LABEL.fullmatch(name) or _NOT_ADDITIVE.fullmatch(name))


def find_grain(engine: Engine, base: Any, head: Any, pairs: list[Pair]) -> list[Pair] | None:
    """The first candidate that is unique on both sides."""
    tried = []
    for grain in _candidates(base, head, pairs):
        if grain not in tried and _is_unique(engine, base, head, grain):
            return grain
        tried.append(grain)
    return None


def _candidates(base: Any, head: Any, pairs: list[Pair]) -> Iterator[list[Pair]]:
    for node in (head, base):
        # dbt infers a primary key from constraints and uniqueness tests.
        for key in (getattr(node, "primary_key", None), node.config.get("unique_key")):
            names = {
                name.strip('"').lower() for name in ([key] if isinstance(key, str) else key or [])
            }
            if names and names <= {pair.name for pair in pairs}:
                yield [pair for pair in pairs if pair.name in names]
    if head.resource_type == "seed":
        yield pairs[:1]
    labels = [pair for pair in pairs if _is_label(pair)]
    leading = list(takewhile(_is_label, pairs))
    # A time or a flag after the names may be a measure, such as the last order's time.
    if texts := [n for n, pair in enumerate(leading) if "text" in pair.families]:
        yield leading[: texts[-1] + 1]
    yield leading
    yield labels
    numbers = [pair for pair in pairs[:-1] if pair.families == {"whole"} and pair not in labels]
    for count in range(1, min(len(numbers), _MOST_NUMBERS_IN_GRAIN) + 1):
        yield [pair for pair in pairs if pair in labels + numbers[:count]]


def _is_label(pair: Pair) -> bool:
    if pair.is_number:
        return bool(_LABEL.fullmatch(pair.name)) and not _NOT_ADDITIVE.fullmatch(pair.name)
    return "nested" not in pair.families


def _is_unique(engine: Engine, base: Any, head: Any, grain: list[Pair]) -> bool:
    repeats = " union all ".join(
        f"select count(*) as size from {node.relation_name} as {side} "
        + (f"group by {', '.join(values)}" if values else "")
        for side, node, values in (
            ("base", base, [pair.before for pair in grain]),
            ("head", head, [pair.after for pair in grain]),
        )
    )
    return not engine.fetch(f"select size from ({repeats}) as repeats where size > 1 limit 1")
