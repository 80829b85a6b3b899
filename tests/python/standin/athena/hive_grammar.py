"""Reads the names, columns and properties of Athena's Hive-style DDL."""

import re

from standin.athena.context import Context, Table
from standin.athena.errors import RefusedError
from standin.athena.tokens import Cursor

_RESERVED = re.compile(
    r"""_.*|all|alter|and|array|as|authorization|between|bigint|binary|boolean|both|by|case|cast
    |char|column|commit|conf|constraint|create|cross|cube|current|current_date|current_timestamp
    |cursor|database|date|dayofweek|decimal|delete|describe|distinct|double|drop|else|end|exchange
    |exists|extended|external|extract|false|fetch|float|floor|following|for|foreign|from|full
    |function|grant|group|grouping|having|if|import|in|inner|insert|int|integer|intersect|interval
    |into|is|join|lateral|left|less|like|local|macro|map|more|none|not|null|numeric|of|on|only|or
    |order|out|outer|over|partition|percent|preceding|precision|preserve|primary|procedure|range
    |reads|reduce|references|regexp|revoke|right|rlike|rollback|rollup|row|rows|select|set|smallint
    |start|table|tablesample|then|time|timestamp|to|transform|trigger|true|truncate|unbounded|union
    |update|user|using|values|varchar|views|when|where|window|with""",
    re.VERBOSE,
)
_PLAIN_TYPES = {
    *("bigint", "binary", "boolean", "date", "double", "float"),
    *("int", "smallint", "string", "timestamp", "tinyint"),
}


def name(cursor: Cursor) -> str:
    token = cursor.take("word", "backticked", "quoted")
    if token.kind == "quoted":
        raise RefusedError(f"DDL takes backticks, not double quotes: {token.text}")
    if token.kind == "word" and _RESERVED.fullmatch(token.text):
        raise RefusedError(f"{token.text} needs backticks in DDL")
    return token.value


def table(cursor: Cursor, context: Context) -> Table:
    parts = [name(cursor)]
    if cursor.accept("."):
        parts.append(name(cursor))
    if cursor.at("."):
        raise RefusedError("DDL takes its catalog from QueryExecutionContext, not from the name")
    return context.table(parts)


def column(cursor: Cursor) -> dict[str, str]:
    """A column definition, as Glue holds it."""
    definition = {"Name": name(cursor), "Type": _type(cursor)}
    if cursor.accept("comment"):
        definition["Comment"] = cursor.string()
    return definition


def columns(cursor: Cursor) -> list[dict[str, str]]:
    return cursor.listed(lambda: column(cursor))


def properties(cursor: Cursor) -> dict[str, str]:
    def pair() -> tuple[str, str]:
        key = cursor.string()
        cursor.expect("=")
        return key, cursor.string()

    return dict(cursor.listed(pair))


def _type(cursor: Cursor) -> str:
    def field() -> str:
        field_name = name(cursor)
        cursor.expect(":")
        return f"{field_name}:{_type(cursor)}"

    kind = cursor.take("word").text
    if kind in ("array", "map"):
        return f"{kind}<{','.join(cursor.listed(lambda: _type(cursor), '<>'))}>"
    if kind == "struct":
        return f"struct<{','.join(cursor.listed(field, '<>'))}>"
    if kind in ("char", "decimal", "varchar") and cursor.at("("):
        return f"{kind}({','.join(cursor.listed(lambda: cursor.take('word').text))})"
    if kind == "integer":
        return "int"
    if kind not in _PLAIN_TYPES:
        raise RefusedError(f"{kind} is not a type in DDL")
    return kind
