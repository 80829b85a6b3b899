"""Choosing a column's type and settings from the evidence, with room for what later files bring.

A column's `evidence` goes into the YAML, and so into git and the docs site. It quotes no value.
"""

import re
from dataclasses import dataclass

from assay.actions.sample.columns import Ambiguity, Choices, InferredColumn
from assay.actions.sample.evidence import Evidence, Numbers, Times
from assay.output.terminal import counted
from glue_ingest.formats.settings import Column

# Beside the words that are always missing in a column that is not text.
MORE_NULL_WORDS = [
    *("-", "--", "---", "\u2013", "\u2014", ".", "..", "?"),
    *("missing", "unknown", "tbd", "n/d", "n.d.", "k.a."),
]
# These are not text either. NA is a country, and None an answer.
_NULL_IN_TEXT = {"N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "(null)", "NaN", "\\N"}

_NEARLY_ALL = 0.9
_MOST_PLACES = 9
_HAS_CODES = "some values look like codes"

_IDENTIFIER = re.compile(r"(^|_)(id|key|no|nr|num|number|ref|code)$|^id_")
_CODE = re.compile(
    r"(^|_)(zip|zipcode|postcode|postal|plz|phone|telephone|tel|mobile|fax|sku|ean|upc|isbn|barcode"
    r"|code|no|nr|number|ref)$"
)
_MEASURE = re.compile(
    r"(^|_)(price|amount|cost|fee|fare|revenue|sales|balance|salary|tax|discount|rate|rent|pct|avg"
    r"|weight|height|temperature|preis|betrag|umsatz|prix|montant|precio|importe)s?"
    r"($|_)|total$"
)
_COUNT = re.compile(r"(^|_)(count|qty|quantity|units|items|year)$")
_DATE = re.compile(r"date|datum|fecha|(^|_)(day|dt|dob|at|on)$")


@dataclass(frozen=True)
class Context:
    """What the whole file says."""

    rows: int
    separator: str
    marks: dict[str, str]
    """The decimal marks that its number columns prove, each with one such value."""
    choices: Choices


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(name))


def propose(header: str, named: Column, evidence: Evidence, context: Context) -> InferredColumn:
    texts, numbers, times = evidence.texts, evidence.numbers, evidence.times
    column = InferredColumn(
        header=header,
        name=named.name,
        aliases=list(named.aliases),
        empty=texts.empty,
        null_words=sum(blank["n"] for blank in texts.blanks),
        distinct=texts.distinct,
        commonest={found["text"]: found["n"] for found in texts.commonest},
        reads_as={
            "integer": numbers.whole,
            "number": numbers.count,
            "date": max(times.by_order.values(), default=0),
            "boolean": evidence.booleans.count,
        },
    )
    present = context.rows - column.empty - column.null_words
    is_number = _nearly_all(numbers.count, present)
    if not present:
        column.evidence["type"] = "the sample has no values"
    elif _nearly_all(times.count, present) and (not is_number or _DATE.search(column.name)):
        if texts.code:
            column.evidence["type"] = _HAS_CODES
        else:
            column.type = "timestamp" if times.has_time else "date"
            _choose_order(column, times, context.choices)
    elif is_number:
        _choose_mark(column, numbers, context)
        _choose_number(column, evidence, present)
    elif evidence.booleans.count == present and (
        evidence.booleans.truths == 2 or {t.lower() for t in column.commonest} & {"true", "false"}
    ):
        column.type = "boolean"
    _choose_null_words(column, evidence)
    return column


def _nearly_all(count: int, present: int) -> bool:
    """One odd value is allowed in as few as five."""
    return count > 0 and (count >= _NEARLY_ALL * present or count == present - 1 >= 4)


def _choose_null_words(column: InferredColumn, evidence: Evidence) -> None:
    is_text = column.type == "varchar"
    found = [
        blank
        for blank in evidence.texts.blanks
        if (blank["text"] in _NULL_IN_TEXT if is_text else blank["text"].lower() in MORE_NULL_WORDS)
    ]
    count = sum(blank["n"] for blank in found)
    column.missing = column.empty + count
    if found:
        column.settings["null_values"] = sorted({blank["text"] for blank in found})
        column.evidence["null_values"] = f"in {count:,} of the rows"


def _choose_number(column: InferredColumn, evidence: Evidence, present: int) -> None:
    numbers = evidence.numbers
    mark = column.settings.get("decimal_mark", ".")
    has_three = numbers.ambiguous_point if mark == "." else numbers.ambiguous_comma
    places = max(numbers.places, 3 if has_three or column.ambiguity else 0)
    is_whole = not places and numbers.written_places < 2 and not numbers.currency
    if is_whole and (why := _why_text(column.name, evidence, present)):
        column.settings.clear()
        column.evidence = {"type": why}
        column.ambiguity = None
        return
    if numbers.currency:
        column.settings["currency"] = numbers.currency
    # pandas writes whole numbers as 17850.0 once one is missing. Otherwise .0 is a measurement.
    may_have_fractions = numbers.written_places or _MEASURE.search(column.name)
    is_counted = is_identifier(column.name) or _COUNT.search(column.name)
    is_scientific = numbers.exponents > numbers.count / 2
    # In an id, 1.23457E+15 is a spreadsheet's damage, which a bigint rejects.
    is_vast = not is_identifier(column.name) and numbers.digits > (11 if is_scientific else 18)
    if is_whole and not is_vast and (is_counted or not may_have_fractions):
        column.type = "bigint"
    elif (
        places > _MOST_PLACES
        or numbers.digits > 24
        or is_scientific
        or (is_vast and numbers.exponents)
    ):
        column.type = "double"
    else:
        scale = 4 if places < 4 else places + 2
        column.type = f"decimal({18 if numbers.digits + 3 + scale <= 18 else 38}, {scale})"
        if not column.ambiguity:
            column.evidence["type"] = f"the sample needs {counted(places, 'decimal place')}"


def _why_text(name: str, evidence: Evidence, present: int) -> str | None:
    """Why whole numbers are labels, not amounts."""
    numbers = evidence.numbers
    if numbers.padded_example:
        return "a number would lose the zeros or the sign that some values start with"
    if evidence.texts.code:
        return _HAS_CODES
    if numbers.digits > 15 and not numbers.exponents:
        return f"{numbers.digits} digits make an id, not an amount"
    if numbers.written_places or numbers.ambiguous:
        return None
    if _CODE.search(name) and (numbers.digits > 3 or numbers.count < present):
        return "named like a code, which may come with letters or leading zeros"
    return None


def _choose_mark(column: InferredColumn, numbers: Numbers, context: Context) -> None:
    chosen = context.choices.decimal_mark
    proven = numbers.marks or context.marks
    if mark := chosen.get(column.name) or (len(numbers.marks) != 1 and chosen.get("")):
        column.settings["decimal_mark"] = mark
    elif len(proven) == 1:
        [mark] = proven
        if mark == "," or context.separator == ";":
            column.settings["decimal_mark"] = mark
            column.evidence["decimal_mark"] = "some numbers of the sample read only this way"
    elif numbers.ambiguous_example and (proven or context.separator == ";"):
        example = numbers.ambiguous_example
        own, other = (",", ".") if "," in example else (".", ",")
        readings = {
            own: f"{example} is {example.replace(own, '.')}, with three decimal places",
            other: f"{example} is {example.replace(own, '')}",
        }
        column.ambiguity = Ambiguity("decimal_mark", example, dict(sorted(readings.items())))
    elif numbers.ambiguous_comma and numbers.ambiguous_example:
        column.evidence["assumed"] = (
            'A comma before three digits is read as marking thousands, unless decimal_mark is ","'
        )


def _choose_order(column: InferredColumn, times: Times, choices: Choices) -> None:
    most = max(times.by_order.values())
    best = [order for order, count in times.by_order.items() if count == most]
    # A few dates in the other order are slips. More are a mix, which no count should settle.
    fewer, more = sorted([times.only_dmy, times.only_mdy])
    if fewer > (1 - _NEARLY_ALL) * more and "ymd" not in best:
        best = ["dmy", "mdy"]
    rivals = [
        order
        for index, order in enumerate(best)
        if all(times.differences[f"{order} {earlier}"] for earlier in best[:index])
    ]
    is_settled = len(rivals) == 1 and (len(best) == 1 or times.unordered < most)
    if order := choices.date_order.get(column.name) or (
        not is_settled and choices.date_order.get("")
    ):
        column.settings["date_order"] = order
    elif is_settled:
        column.settings["date_order"] = rivals[0]
        if {"dmy": times.dmy_example, "mdy": times.mdy_example}.get(rivals[0]):
            column.evidence["date_order"] = "some dates of the sample read only this way"
    elif len(rivals) > 1:
        found = {o: times.differences[f"{o} {rivals[o == rivals[0]]}"] or ["", ""] for o in rivals}
        readings = {order: f"{text} is {date}" for order, (text, date) in found.items()}
        column.ambiguity = Ambiguity("date_order", found[rivals[0]][0], readings)


def proven_marks(evidence: list[Evidence], rows: int) -> dict[str, str]:
    return {
        mark: example
        for column in evidence
        if column.numbers.count > (rows - column.texts.empty) / 2
        for mark, example in column.numbers.marks.items()
    }
