"""Telling a query from a write, by sqlglot's tokens.

Its parser would refuse some of Athena's SQL and respell the rest, so the text goes on as typed.
"""

from dataclasses import dataclass
from typing import ClassVar

from sqlglot import TokenError, TokenType
from sqlglot.dialects.trino import Trino

from assay.output.errors import CannotRun

_QUERIES = ("select", "with", "values", "table", "(")
_LOOKUPS = ("show", "describe", "desc")


class _Tokenizer(Trino.Tokenizer):
    IDENTIFIERS: ClassVar = ['"', "`"]
    # All that follows `explain` would be one token.
    COMMANDS: ClassVar = set()


@dataclass(frozen=True)
class Statement:
    sql: str
    words: list[str]
    """Its tokens outside any parentheses, in lower case."""

    @property
    def is_query(self) -> bool:
        return self.words[0] in _QUERIES

    def as_subquery(self) -> str:
        """The engine drops a subquery's `order by`, unless an offset or a limit depends on it."""
        ending = self.words[self.words.index("order by") :] if "order by" in self.words else []
        needs_offset = ending and {"limit", "offset", "fetch"}.isdisjoint(ending)
        return f"(\n{self.sql}\n{'offset 0' if needs_offset else ''})"


def read_only(sql: str) -> Statement:
    """Refuse all but one statement that only reads."""
    try:
        tokens = _Tokenizer(dialect="trino").tokenize(sql)
    except TokenError as error:
        raise CannotRun(f"the query has an open quote or comment. {error}") from error
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    if not tokens:
        raise CannotRun("the query is empty.")
    words, depth = [], 0
    for token in tokens:
        if token.token_type == TokenType.SEMICOLON:
            raise CannotRun("Athena runs one statement at a time. Remove all but one.")
        depth -= token.token_type == TokenType.R_PAREN
        if depth == 0:
            is_order = token.token_type == TokenType.ORDER_BY
            words.append("order by" if is_order else sql[token.start : token.end + 1].lower())
        depth += token.token_type == TokenType.L_PAREN
    # `explain analyze` runs what it explains.
    verb = next((word for word in words if word not in ("explain", "analyze", "verbose")), "")
    if words[:2] == ["explain", "("] and len(words) > 3:
        verb = words[3]
    if verb not in _QUERIES + _LOOKUPS:
        raise CannotRun(
            f"`assay query` only reads, and a statement that starts with `{verb or words[0]}` "
            "is not a query. Change data through the files and the models."
        )
    return Statement(sql[tokens[0].start : tokens[-1].end + 1], words)
