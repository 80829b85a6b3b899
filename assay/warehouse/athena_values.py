"""Athena sends every value as text. These become the Python values that DuckDB would give.

PyAthena's own conversions fail on a time with no fraction, and guess where an array's items end.
"""

import json
from collections.abc import Callable
from datetime import UTC, datetime, time
from decimal import Decimal
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from pyathena.converter import DefaultTypeConverter
from pyathena.parser import TypeNode, TypeSignatureParser

NESTED = {"array", "map", "row"}


def _zoned(text: str) -> datetime:
    local, _, zone = text.rpartition(" ")
    if zone[0] in "+-":
        return datetime.fromisoformat(local + zone).astimezone(UTC)
    return datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)


_EXACT: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys([*NESTED, "json"], str),
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "timestamp with time zone": _zoned,
}


class ExactConverter(DefaultTypeConverter):
    def convert(self, type_: str, value: str | None, type_hint: str | None = None) -> Any:
        convert = _EXACT.get(type_) or self.get(type_)
        try:
            return None if value is None else convert(value)
        except (ValueError, KeyError):
            # Python has no year past 9999, and not every machine has every zone.
            return value


_convert = ExactConverter().convert
_parse_type = cache(TypeSignatureParser().parse)


def from_json(text: str | None, sql_type: str) -> object:
    """An array, map or row, from its JSON and its `typeof`."""
    return _typed(json.loads(text or "null", parse_float=Decimal), _parse_type(sql_type))


def _typed(value: Any, kind: TypeNode) -> object:
    name, inner = kind.type_name, kind.children
    if name == "array" and value:
        return [_typed(item, inner[0]) for item in value]
    if name == "map" and value:
        return {_typed(key, inner[0]): _typed(item, inner[1]) for key, item in value.items()}
    # `typeof` does not quote a field's name, so one with a comma leaves its row as JSON has it.
    if name == "row" and isinstance(value, dict) and len(value) == len(inner):
        return dict(zip(value, map(_typed, value.values(), inner), strict=True))
    if name in ("real", "double", "decimal") and value is not None:
        return _convert(name, str(value))
    return _convert(name, value) if isinstance(value, str) else value
