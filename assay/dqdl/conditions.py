"""DQDL's conditions as the bounds that Assay's rules take."""

import operator
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from assay.dqdl.source import Problem
from assay.dqdl.syntax import (
    DATE,
    NOW,
    Arithmetic,
    Call,
    Condition,
    Group,
    Number,
    Text,
    Value,
    kind_of,
)

_MOST_HISTORY = 1000
_KEYS = {">": "above", ">=": "at_least", "<": "below", "<=": "at_most", "=": "exactly"}
_LIST_KEYS = {"!=": "none_of", "not in": "none_of", "in": "one_of", "not between": "outside"}
_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_REDUCERS = {name: name for name in ("avg", "median", "min", "max", "sum", "std")}
_REDUCERS["average"] = "avg"

Bound = int | float | str


def bounds(condition: Condition, spell: Callable[[Value], Bound]) -> dict[str, Any]:
    values = [spell(value) for value in condition.operands]
    if condition.operator.endswith("between") and _is_reversed(*condition.operands):
        raise Problem("the first bound is above the second. Swap them.", condition.at)
    if condition.operator == "between":
        return {"above": values[0], "below": values[1]}
    if condition.operator in _LIST_KEYS:
        return {_LIST_KEYS[condition.operator]: values}
    return {_KEYS[condition.operator]: values[0]}


def _is_reversed(low: Value, high: Value) -> bool:
    if all(isinstance(end, Text) and DATE.fullmatch(end.raw) for end in (low, high)):
        return _moment(low) > _moment(high)
    first, second = folded(low), folded(high)
    return first is not None and second is not None and first > second


def holds(condition: Condition, number: int) -> bool:
    """Whether a condition on fixed numbers admits this one."""
    values = [Decimal(str(fixed(value))) for value in condition.operands]
    low, high = values[0], values[-1]
    return {
        ">": number > low,
        ">=": number >= low,
        "<": number < low,
        "<=": number <= low,
        "between": low < number < high,
        "not between": not low < number < high,
        "!=": number != low,
        "not in": number not in values,
    }.get(condition.operator, number in values)


def folded(value: Value) -> Decimal | None:
    """The number that arithmetic on plain numbers comes to."""
    match value:
        case Number(_, None):
            return value.value
        case Group(inner):
            return folded(inner)
        case Call("abs", [inner]):
            return None if (number := folded(inner)) is None else abs(number)
        case Arithmetic(first, steps):
            result = folded(first)
            for sign, operand in steps:
                number = folded(operand)
                if sign == "/" and number == 0:
                    raise Problem("it divides by zero.")
                result = None if result is None or number is None else _SIGNS[sign](result, number)
            return result
    return None


def fixed(value: Value) -> Bound:
    """A bound for each row's value, which has no history."""
    if kind_of(value) == "date":
        return _moment(value)
    if isinstance(value, Number) and value.unit:
        return str(value)
    if (number := folded(value)) is None:
        raise Problem(f"each row is compared with a plain number, and {value} is not one.")
    if number == number.to_integral_value():
        return int(number)
    # As text, where YAML's floats would change it.
    digits = f"{number:f}".rstrip("0")
    return float(digits) if repr(float(digits)) == digits else digits


def dynamic(value: Value) -> Bound:
    """A bound for a metric, which may use its history."""
    return _formula(value) if folded(value) is None else fixed(value)


def _formula(value: Value) -> str:
    match value:
        case Number():
            return value.digits
        case Group(inner):
            return f"({_formula(inner)})"
        case Arithmetic(first, steps):
            return " ".join([_formula(first), *(f"{s} {_formula(v)}" for s, v in steps)])
        case Call("last", [] | [Number("1")]):
            return "last()"
        case Call("abs", [inner]):
            return f"abs({_formula(inner)})"
        case Call(name, [Call("last") as history]) if name in _REDUCERS:
            return f"{_REDUCERS[name]}(last({_length(history)}))"
        case Call("index", [Call("last") as history, Number(position)]) if position.isdigit():
            if int(position) >= (length := _length(history)):
                raise Problem(f"in {value} the index must be from 0 to {length - 1}.")
            return f"index(last({length}), {int(position)})"
    raise Problem(
        f"{value} is not a number that Assay can work out. There are last(), abs(x), "
        "index(last(k), i), and avg, median, min, max, sum or std of last(k)."
    )


def _length(history: Call) -> int:
    length = folded(history.arguments[0]) if history.arguments else 1
    if len(history.arguments) > 1 or length not in range(1, _MOST_HISTORY + 1):
        raise Problem(f"last takes one whole number, from 1 to {_MOST_HISTORY}.")
    return int(length or 1)


def _moment(value: Value) -> str:
    match value:
        case Text(raw) if DATE.fullmatch(raw):
            try:
                return date.fromisoformat(raw).isoformat()
            except ValueError:
                raise Problem(f"there is no day {raw}.", value.at) from None
        case Text(raw):
            clock = "%I:%M %p" if raw.endswith("M") else "%H:%M"
            return f"today {datetime.strptime(raw, clock):%H:%M}"  # noqa: DTZ007
    return "now" if value == NOW else str(value)[1:-1].replace("now()", "now")
