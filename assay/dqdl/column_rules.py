"""The rules that judge each value of a column. NULL is treated as Glue's documentation says."""

import re
from typing import Any

from assay.dqdl import java
from assay.dqdl.conditions import bounds, fixed, holds
from assay.dqdl.context import RuleContext
from assay.dqdl.source import Problem
from assay.dqdl.syntax import Keyword, Text, Value, kind_of
from assay.dqdl.tests import Test

_TYPES = {
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "integer": "integer",
    "long": "bigint",
    "float": "double",
    "double": "double",
    "string": "varchar",
}
# By a value's kind: the columns that hold it, and how to read any other.
_READINGS = {
    "text": ("text", "text"),
    "number": ("number", "number"),
    "date": ("time", "timestamp"),
}
_NEGATIVE = ("!=", "not in", "not matches")


def values(context: RuleContext) -> Test:
    condition = context.condition
    if condition.operator.endswith("matches"):
        return _pattern(context)
    if condition.operator in ("=", "!=", "in", "not in"):
        return _list(context)
    reading = _reading(context, condition.operands[0])
    return _test(context, "range", bounds(condition, fixed) | reading | {"allow_missing": False})


def length(context: RuleContext) -> Test:
    if not all(str(fixed(value)).isdigit() for value in context.condition.operands):
        raise Problem("a length is a whole number, 0 or more.", context.condition.at)
    missing = {"allow_missing": holds(context.condition, 0)}
    return _test(context, "length", bounds(context.condition, fixed) | missing)


def freshness(context: RuleContext) -> Test:
    context.column_of("time", "text")
    return _test(context, "freshness", bounds(context.condition, fixed) | {"allow_missing": False})


def data_type(context: RuleContext) -> Test:
    if context.condition.operator.endswith("matches"):
        raise Problem("a type is named with =, != or in.")
    arguments: dict[str, Any] = {"types": list(dict.fromkeys(map(_type, context.operand_texts)))}
    if layout := context.tag("format"):
        if not {"date", "timestamp"} & set(arguments["types"]):
            raise Problem("format applies only to Date and Timestamp. Remove it.")
        arguments["format"] = java.strftime(layout)
    return _test(context, "data_type", arguments | _negation(context) | {"allow_missing": False})


def _test(context: RuleContext, kind: str, arguments: dict[str, Any]) -> Test:
    metric = f"Column.{context.names[0]}.{context.rule.type}.Compliance"
    return Test(kind, metric, context.column.name, arguments | context.threshold())


def _negation(context: RuleContext) -> dict[str, bool]:
    return {"negate": True} if context.condition.operator in _NEGATIVE else {}


def _reading(context: RuleContext, value: Value) -> dict[str, str]:
    family, read_as = _READINGS[kind_of(value) or "text"]
    return {} if context.column.family == family else {"read_as": read_as}


def _type(text: Text) -> str:
    name = text.value.lower().replace(" ", "")
    size = re.fullmatch(r"decimal\(([0-9]{1,2}),([0-9]{1,2})\)", name)
    if size and max(1, int(size[2])) <= int(size[1]) <= 38:
        return f"decimal({int(size[1])}, {int(size[2])})"
    if name not in _TYPES:
        known = ", ".join(map(str.title, _TYPES))
        raise Problem(f"{text} is not a type. These are: {known}, Decimal(p,s).", text.at)
    return _TYPES[name]


def _pattern(context: RuleContext) -> Test:
    regex = "(?i)" * context.flag("ignoreCase") + java.regex(context.operand_texts[0].raw)
    return _test(
        context, "pattern", {"regex": regex} | _negation(context) | {"allow_missing": False}
    )


def _list(context: RuleContext) -> Test:
    """Assay reads an empty cell as NULL, so NULL stands for every blank cell."""
    listed = [_as_keyword(value) for value in context.condition.operands]
    keywords = {value.name for value in listed if isinstance(value, Keyword)}
    others: list[Value] = [value for value in listed if not isinstance(value, Keyword)]
    is_allowed = context.condition.operator not in _NEGATIVE
    allows_missing = bool(keywords & {"NULL", "EMPTY"}) == is_allowed
    allows_spaces = bool(keywords & {"NULL", "WHITESPACES_ONLY"}) == is_allowed
    ignores_case = context.flag("ignoreCase")
    if not (others or is_allowed or allows_missing or allows_spaces):
        return _test(context, "required", {})

    arguments = _values(context, others, ignores_case) | {"allow_missing": allows_missing}
    if allows_spaces != allows_missing:
        arguments["allow_spaces"] = allows_spaces
    return _test(context, "one_of" if is_allowed else "none_of", arguments)


def _as_keyword(value: Value) -> Value:
    if isinstance(value, Text) and not value.value.strip():
        return Keyword("WHITESPACES_ONLY" if value.value else "EMPTY")
    return value


def _values(context: RuleContext, listed: list[Value], ignores_case: bool) -> dict[str, Any]:
    if not listed:
        return {"values": []}
    if all(kind_of(value) != "text" for value in listed) and not _are_clock_texts(context, listed):
        return {"values": [fixed(value) for value in listed]} | _reading(context, listed[0])
    texts = [value.value for value in listed if isinstance(value, Text)]
    if context.column.family == "boolean" and {text.lower() for text in texts} <= {"true", "false"}:
        return {"values": [text.lower() == "true" for text in texts]}
    case = {"ignore_case": True} if ignores_case else {}
    return {"values": texts} | case | _reading(context, Text(""))


def _are_clock_texts(context: RuleContext, listed: list[Value]) -> bool:
    """A text column's "09:30" is that text, and no time on the day of the landing."""
    are_times = all(isinstance(value, Text) and ":" in value.raw for value in listed)
    return are_times and context.column.family == "text"
