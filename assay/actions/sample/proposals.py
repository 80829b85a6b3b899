"""Choosing a column's type and settings from the evidence, with room for what later files bring.

A column's `evidence` goes into the YAML, and so into git and the docs site. It quotes no value.
"""

import re

from assay.actions.sample.columns import Choices, InferredColumn
from assay.actions.sample.doubts import (
    NEARLY_ALL,
    Context,
    choose_mark,
    choose_order,
    choose_sides,
    choose_zone,
)
from assay.actions.sample.evidence import Evidence, Numbers, Times
from assay.output.terminal import counted
from glue_ingest.formats.settings import Column

# Beside the words that are always missing in a column that is not text. "No charge" is not one.
MORE_NULL_WORDS = "(?i)^[(<[]?(?:{})[])>]?$".format(
    "|".join(
        [
            r"-{1,3}|[\x{2013}\x{2014}]|[.]{1,3}|[?]+|tb[acd]",
            r"n[./] ?[acdrv][.]?|k[.] ?a[.]?|s/[di]",
            r"(?:not|nicht|non|niet|ej|inte|ikke|não|nie|не)(?:[-_ ]\pL+){1,3}",
            r"(?:no|keine?|sin|sem|geen|pas de|sans|ingen|brak|нет)[-_ ](?:dat\pL+|dados|données"
            r"|answer|respon\pL+|réponse|respuesta|value|valor|wert|angaben?|info\pL*|result|record"
            r"|reading|disponible|aplica|consta|gegevens|danych|данных)",
            r"un(?:known|available|specified|defined|answered|disclosed|reported|rated|bekannt)|fehlt",
            r"missing|blank|empty|withheld|suppressed|redacted|don.?t know|prefer not to \pL+",
            r"inconnue?|manquante?|desconocid[oa]|desconhecid[oa]|sconosciut[oa]|onbekend|不明|未知",
        ]
    )
)
# These are not text either. NA is a country, and None an answer.
_NULL_IN_TEXT = {"N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "(null)", "NaN", "\\N"}

_MOST_PLACES = 9
_HAS_CODES = "some values look like codes"
_WOULD_MERGE = "a {} would make different values of the sample the same"

_IDENTIFIER = re.compile(r"(^|_)(id|key|no|nr|num|number|ref|code)$|^id_")
_CODE = re.compile(
    r"(^|_)(zip|zipcode|postcode|postal|plz|phone|telephone|tel|mobile|fax|sku|ean|upc|isbn|barcode"
    r"|code|no|nr|number|ref)$"
)
_FINE = re.compile(r"(^|_)(rate|pct|avg|weight|height|temperature)s?($|_)")
_MEASURE = re.compile(
    r"(^|_)(price|amount|cost|fee|fare|revenue|sales|balance|salary|tax|discount|rent"
    r"|preis|betrag|umsatz|prix|montant|precio|importe)s?($|_)|total$|" + _FINE.pattern
)
_MONEY = re.compile(
    r"(^|_)(debit|credit|value|net|gross|paid|sum|charge|spend|income|saldo"
    r"|bedrag|importo|valor)s?($|_)"
)
_VERSION = re.compile(r"(^|_)(version|ver|release|revision|section|clause|paragraph)$")
_COUNT = re.compile(r"(^|_)(count|qty|quantity|units|items|year)$")
_DATE_PART = re.compile(
    r"(^|_)(month|week|day|hour|minute|second|period|mm|dd|hh|monat|woche|kw|tag|stunde|sekunde"
    r"|periode|mois|semaine|jour|heure|seconde|mes|semana|dia|hora|minuto|segundo|periodo)($|_)"
)
_QUANTITY = re.compile(r"(^|_)(count|qty|quantity|units|menge|anzahl|quantite|qte|cantidad)$")
_DATE = re.compile(r"date|datum|fecha|(^|_)(day|dt|dob|at|on)$")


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
    if column.empty + sum(b["n"] for b in texts.blanks if b["is_usual"]) == context.rows:
        column.evidence["type"] = "the sample has no values"
    else:
        _choose_type(column, evidence, context)
    _choose_null_words(column, evidence)
    return column


def _choose_type(column: InferredColumn, evidence: Evidence, context: Context) -> None:
    texts, numbers, times = evidence.texts, evidence.numbers, evidence.times
    name, choices, booleans = column.name, context.choices, evidence.booleans
    present = context.rows - column.empty - column.null_words
    is_number = _nearly_all(numbers.count, present)
    may_be_serials = (
        numbers.serials > 0
        and _nearly_all(numbers.serials + times.count, present)
        and (times.count > 0 or (bool(_DATE.search(name)) and not is_identifier(name)))
    )
    if epoch := choices.of("serial_dates", name, may_be_serials):
        _choose_time(column, times, choices, times.has_time or numbers.whole < numbers.count)
        column.settings["serial_dates"] = int(epoch)
        return
    if _nearly_all(times.count, present) and (not is_number or _DATE.search(name)):
        if texts.has_codes:
            column.evidence["type"] = _HAS_CODES
        elif times.has_close_values:
            column.evidence["type"] = _WOULD_MERGE.format("timestamp, which keeps milliseconds,")
        else:
            _choose_time(column, times, choices, times.has_time)
    elif is_number and (name in choices.negative or not _has_unit(numbers)):
        _choose_number(column, evidence, present, context)
    elif booleans.count == present and (
        booleans.truths == 2 or {t.lower() for t in column.commonest} & {"true", "false"}
    ):
        if booleans.initials > booleans.truths:
            column.evidence["type"] = _WOULD_MERGE.format("boolean")
        else:
            column.type = "boolean"
    elif texts.words == 1 and numbers.count + texts.word_rows == present and numbers.count > 1:
        column.evidence["type"] = (
            "numbers and one word. If that means missing, set null_values and data_type"
        )
    if may_be_serials:
        column.evidence["assumed"] = (
            "If its numbers are a spreadsheet's dates, draft it with --serial-dates 1900"
        )


def _nearly_all(count: int, present: int) -> bool:
    """One odd value is allowed in as few as five."""
    return count > 0 and (count >= NEARLY_ALL * present or count == present - 1 >= 4)


def _has_unit(numbers: Numbers) -> bool:
    """One letter on every value, as in 21.50 C, is no debit or credit."""
    return [len(word) for word in numbers.side_words] == [1] and not numbers.unmarked_example


def _choose_time(column: InferredColumn, times: Times, choices: Choices, has_time: bool) -> None:
    column.type = "timestamp" if has_time else "date"
    choose_order(column, times, choices)
    choose_zone(column, times, choices)


def _choose_null_words(column: InferredColumn, evidence: Evidence) -> None:
    is_text = column.type == "varchar"
    blanks = evidence.texts.blanks
    # `null_values` match in any letter case, and Nan is a name.
    words = {blank["text"].lower() for blank in blanks if blank["text"] not in _NULL_IN_TEXT}
    missing = {text for text in _NULL_IN_TEXT if text.lower() not in words}
    found = [b for b in blanks if (b["text"] in missing if is_text else not b["is_usual"])]
    count = sum(blank["n"] for blank in found)
    column.missing = column.empty + count
    if found:
        column.settings["null_values"] = sorted({blank["text"] for blank in found})
        column.evidence["null_values"] = f"in {count:,} of the rows"


def _choose_number(
    column: InferredColumn, evidence: Evidence, present: int, context: Context
) -> None:
    numbers = evidence.numbers
    is_money = bool(numbers.currency or numbers.side_words)
    is_amount = is_money or bool(_MEASURE.search(column.name) or _MONEY.search(column.name))
    choose_mark(column, numbers, context, is_amount)
    choose_sides(column, numbers, context.choices)
    mark = column.settings.get("decimal_mark", ".")
    has_three = numbers.ambiguous_point if mark == "." else numbers.ambiguous_comma
    is_open = column.ambiguity and column.ambiguity.setting == "decimal_mark"
    places = max(numbers.places, 3 if has_three or is_open else 0)
    is_whole = not places and numbers.written_places < 2 and not is_money
    why = _why_not_numbers(column.name, numbers, is_amount)
    if why := why or (_why_text(column.name, evidence, present) if is_whole else None):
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
    if numbers.has_close_values:
        column.type = f"decimal(38, {max(4, numbers.written_places)})"
        column.evidence["type"] = "some values differ only past their 15th digit"
    elif is_whole and not is_vast and (is_counted or not may_have_fractions):
        column.type = _whole_type(column.name, numbers)
    elif (
        places > _MOST_PLACES
        or numbers.digits > 24
        or is_scientific
        or (is_vast and numbers.exponents)
    ):
        column.type = "double"
    else:
        # With room for three places, a later 1.200 would be read as 1.2, where it may be 1200.
        shows_no_mark = not (
            places or numbers.written_places or numbers.typed or "decimal_mark" in column.settings
        )
        is_coarse = shows_no_mark and is_amount and not _FINE.search(column.name)
        scale = 2 if is_coarse else 4 if places < 4 else places + 2
        column.type = f"decimal({18 if numbers.digits + 3 + scale <= 18 else 38}, {scale})"
        if not column.ambiguity:
            column.evidence["type"] = f"the sample needs {counted(places, 'decimal place')}"


def _whole_type(name: str, numbers: Numbers) -> str:
    """A drafted bigint holds a file with 01 or 1E5, so it will not do where those are expected."""
    if numbers.has_bare_exponents or numbers.padded_example:
        return "decimal(18, 0)"
    return "integer" if _DATE_PART.search(name) and numbers.digits <= 2 else "bigint"


def _why_not_numbers(name: str, numbers: Numbers, is_amount: bool) -> str | None:
    """Why texts that read as numbers are labels, with or without a fraction."""
    if numbers.has_codes:
        return _HAS_CODES
    if numbers.has_close_values and (
        numbers.exponents or numbers.digits + numbers.written_places > 38
    ):
        return _WOULD_MERGE.format("number")
    may_be_padded = (
        is_amount or _COUNT.search(name) or (numbers.has_amounts and not _CODE.search(name))
    )
    if numbers.has_twins and not may_be_padded:
        return _WOULD_MERGE.format("number")
    if _VERSION.search(name) and numbers.whole < numbers.count - numbers.typed:
        return "named like a version, in which 1.1 and 1.10 differ"
    return None


def _why_text(name: str, evidence: Evidence, present: int) -> str | None:
    """Why whole numbers are labels, not amounts."""
    numbers = evidence.numbers
    if numbers.padded_example and not _QUANTITY.search(name):
        return "a number would lose the zeros or the sign that some values start with"
    if evidence.texts.has_codes:
        return _HAS_CODES
    if numbers.digits > 15 and not numbers.exponents:
        return f"{numbers.digits} digits make an id, not an amount"
    if numbers.written_places or numbers.ambiguous:
        return None
    if _CODE.search(name) and (numbers.digits > 3 or numbers.count < present):
        return "named like a code, which may come with letters or leading zeros"
    return None
