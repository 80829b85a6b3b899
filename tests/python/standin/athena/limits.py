"""Refuses what Trino would run inside a query and Athena would not."""

from dataclasses import dataclass

from standin.athena.errors import RefusedError
from standin.athena.tokens import Token

MAX_QUERY_BYTES = 262_144
MAX_ARGUMENTS = 127
MAX_ARRAY_ELEMENTS = 254

_HIDDEN_CATALOGS = {"iceberg", "system"}
_METADATA_TABLES = {"files", "history", "manifests", "partitions", "refs", "snapshots"}
_BEFORE_EXPRESSION = {
    *("all", "and", "between", "by", "case", "distinct", "else", "from", "having", "like"),
    *("not", "on", "or", "select", "then", "values", "when", "where"),
}
_NOT_FUNCTIONS = _BEFORE_EXPRESSION | {"exists", "in", "insert", "join", "row", "unnest", "using"}


@dataclass
class _Bracket:
    index: int
    items: int = 1
    counting: bool = True


def check_length(sql: str) -> None:
    if (length := len(sql.encode())) > MAX_QUERY_BYTES:
        raise RefusedError(
            f"queryString must have length less than or equal to {MAX_QUERY_BYTES}, not {length}"
        )


def check_query(tokens: list[Token]) -> None:
    """Check a statement in Trino's grammar."""
    # Padding saves a bounds check at every look to either side.
    padded = tokens + [Token("end", "", 0, 0)] * 4
    brackets: list[_Bracket] = []
    for index, token in enumerate(tokens):
        if token.kind == "backticked":
            raise RefusedError("backquoted identifiers are not supported; use double quotes")
        if token.text in ("(", "["):
            brackets.append(_Bracket(index))
        elif token.text in (")", "]") and brackets:
            _check_size(padded, brackets.pop(), index)
        elif token.text == "," and brackets:
            brackets[-1].items += brackets[-1].counting
        elif token.text in ("order", "select") and brackets:
            brackets[-1].counting = False
        elif token.is_name:
            _check_name(padded, index)


def _check_name(tokens: list[Token], index: int) -> None:
    token = tokens[index]
    before, after = tokens[index - 1].text, tokens[index + 1].text
    if after == "." == tokens[index + 3].text and before != "." and token.value in _HIDDEN_CATALOGS:
        raise RefusedError(f"Catalog '{token.value}' does not exist")
    if (before, token.text) == ("with", "function") and after not in ("as", "("):
        raise RefusedError("Inline functions are not supported")
    if (token.text, after) == ("table", "("):
        raise RefusedError("Table functions are not supported")
    if token.kind == "quoted" and before in (".", "from", "join"):
        table, _, suffix = token.value.partition("$")
        if table and suffix == "properties":
            raise RefusedError(f"The metadata tables are {', '.join(sorted(_METADATA_TABLES))}")


def _check_size(tokens: list[Token], bracket: _Bracket, close: int) -> None:
    if bracket.items <= MAX_ARGUMENTS:
        return
    name = tokens[bracket.index - 1]
    if tokens[bracket.index].text == "[":
        if bracket.items > MAX_ARRAY_ELEMENTS:
            raise RefusedError(
                f"TOO_MANY_ARGUMENTS: Too many arguments for array constructor: {bracket.items}"
            )
    elif _is_call(tokens, bracket.index, close):
        raise RefusedError(
            f"TOO_MANY_ARGUMENTS: Too many arguments for function call {name.text}():"
            f" {bracket.items}"
        )


def _is_call(tokens: list[Token], opening: int, close: int) -> bool:
    """Tell `f(a, b)` from the column lists of INSERT, aliases and WITH, which may be long."""
    name, before = tokens[opening - 1], tokens[opening - 2]
    if not name.is_name or name.text in _NOT_FUNCTIONS:
        return False
    if (tokens[close + 1].text, tokens[close + 2].text) == ("as", "("):
        return False
    if before.kind == "symbol":
        return before.text not in (".", ")")
    return before.text in _BEFORE_EXPRESSION
