"""Athena sends every value as text. These become the Python values that DuckDB would give."""

import json
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

NESTED = ("array", "map", "row")


def _zoned(text: str) -> datetime:
    local, _, zone = text.rpartition(" ")
    if zone[0] in "+-":
        return datetime.fromisoformat(local + zone).astimezone(UTC)
    return datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)


_SCALARS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint"], int),
    **dict.fromkeys(["float", "real", "double"], float),
    "boolean": lambda text: text.lower() == "true",
    "date": date.fromisoformat,
    "decimal": Decimal,
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "timestamp with time zone": _zoned,
    "varbinary": bytes.fromhex,
}


def scalar(text: str | None, kind: str) -> object:
    if text is None or kind not in _SCALARS:
        return text
    try:
        return _SCALARS[kind](text)
    except (ValueError, KeyError):
        # Python has no year past 9999, and not every machine has every zone.
        return text


def nested(as_json: str | None, kind: str) -> object:
    """An array, map or row, from its JSON and its `typeof`."""
    return _typed(json.loads(as_json or "null", parse_float=str, parse_int=str), kind)


def _typed(value: Any, kind: str) -> object:
    name, arguments = _split(kind)
    if value is None or name == "json":
        return value
    if name == "array":
        return [_typed(item, arguments[0]) for item in value]
    if name == "map":
        return {_typed(key, arguments[0]): _typed(v, arguments[1]) for key, v in value.items()}
    # `typeof` does not quote a field's name, so one with a comma leaves its row untyped.
    if name == "row" and isinstance(value, dict) and len(value) == len(arguments):
        return {
            key: _typed(item, field.removeprefix(f"{key} "))
            for (key, item), field in zip(value.items(), arguments, strict=True)
        }
    return scalar(value, name) if isinstance(value, str) else value


@cache
def _split(kind: str) -> tuple[str, list[str]]:
    """`map(varchar, decimal(9,2))` is `map`, with `varchar` and `decimal(9,2)`."""
    name, _, rest = kind.partition("(")
    arguments, depth = [""], 0
    for character in rest[:-1]:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += character
    return name, [argument.strip() for argument in arguments]
