"""Converts between the type names of Trino and those of Hive, which Glue and Athena's DDL use."""

import re

_TO_HIVE = {"integer": "int", "real": "float", "varbinary": "binary", "varchar": "string"}
_TO_TRINO = {hive: trino for trino, hive in _TO_HIVE.items()}


def to_hive(trino_type: str) -> str:
    name, _, rest = trino_type.strip().partition("(")
    arguments = _split(rest[:-1])
    if name in ("array", "map"):
        return f"{name}<{','.join(map(to_hive, arguments))}>"
    if name == "row":
        fields = (argument.partition(" ") for argument in arguments)
        members = (field.strip('"') + ":" + to_hive(kind) for field, _, kind in fields)
        return f"struct<{','.join(members)}>"
    if rest and name != "timestamp":
        return f"{name}({','.join(arguments)})"
    return _TO_HIVE.get(name, name)


def to_iceberg(hive_type: str) -> str:
    """The Trino type of an Iceberg column that DDL declares as `hive_type`."""
    name, _, rest = hive_type.partition("<")
    arguments = _split(rest[:-1])
    if name in ("array", "map"):
        return f"{name}({', '.join(map(to_iceberg, arguments))})"
    if name == "struct":
        fields = (argument.partition(":") for argument in arguments)
        members = (f'"{field}" {to_iceberg(kind)}' for field, _, kind in fields)
        return f"row({', '.join(members)})"
    return "timestamp(6)" if name == "timestamp" else _TO_TRINO.get(name, name)


def _split(arguments: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[(<>),]", arguments):
        depth += (mark[0] in "(<") - (mark[0] in ")>")
        if mark[0] == "," and depth == 0:
            parts.append(arguments[start : mark.start()].strip())
            start = mark.end()
    return [*parts, arguments[start:].strip()]
