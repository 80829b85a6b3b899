"""Just enough reading of Athena's SQL to tell a query from a write, and to wrap one."""

import re
from dataclasses import dataclass

from assay.output.errors import CannotRun

_TOKEN = re.compile(
    r"(?P<comment> --[^\r\n]* | /\*.*?\*/ ) | '[^']*' | \"[^\"]*\" | `[^`]*` | \w+ | \S",
    re.VERBOSE | re.DOTALL,
)
_QUERIES = ("select", "with", "values", "table", "(")
_LOOKUPS = ("show", "describe", "desc")


@dataclass(frozen=True)
class Reading:
    """A statement that only reads."""

    sql: str
    words: list[str]
    """Its tokens outside any parentheses, in lower case."""

    @property
    def is_query(self) -> bool:
        return self.words[0] in _QUERIES

    def as_subquery(self) -> str:
        """The engine drops a subquery's `order by`, unless an offset or a limit depends on it."""
        is_ordered = ("order", "by") in zip(self.words, self.words[1:], strict=False)
        is_cut = not {"limit", "offset", "fetch"}.isdisjoint(self.words)
        return f"(\n{self.sql}\n{'offset 0' if is_ordered and not is_cut else ''})"


def reading(sql: str) -> Reading:
    tokens = [token for token in _TOKEN.finditer(sql) if not token["comment"]]
    while tokens and tokens[-1][0] == ";":
        tokens.pop()
    if not tokens:
        raise CannotRun("the query is empty.")
    words, depth = [], 0
    for token in tokens:
        depth -= token[0] == ")"
        if depth == 0:
            words.append(token[0].lower())
        depth += token[0] == "("
    if any(token[0] == ";" for token in tokens):
        raise CannotRun("Athena runs one statement at a time. Remove all but one.")
    # `explain analyze` runs what it explains.
    verb = next((word for word in words if word not in ("explain", "analyze", "verbose")), "")
    if words[:2] == ["explain", "("] and len(words) > 3:
        verb = words[3]
    if verb not in _QUERIES + _LOOKUPS:
        raise CannotRun(
            f"`assay query` only reads, and a statement that starts with `{verb or words[0]}` "
            "is not a query. Change data through the files and the models."
        )
    return Reading(sql[tokens[0].start() : tokens[-1].end()], words)
