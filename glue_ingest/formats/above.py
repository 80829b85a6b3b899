"""Telling rows of data above a header from the titles and summaries that belong there."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from glue_ingest.formats.header import Candidate, filled_width
from glue_ingest.formats.refusal import Refusal

_ROWS_COMPARED = 20
# More rows than this are no summary, whatever their labels.
_MOST_FACTS = 10
_FIGURE = re.compile(r"[\W_]*\d[\W\dTZ]*")
_YEAR = re.compile(r"\s*(19|20)\d\d\s*")
# How a title, a total or a detail of an account starts.
_LABEL = re.compile(
    r"^\s*(#|//|$)|:\s*$|\b(?:(sub)?total\w{0,2}|totaal|sum|summe|somme|gesamt\w*|average|avg|mean"
    r"|median|min(imum)?|max(imum)?|count|rows|records|balance|\w*saldo|solde|opening|closing"
    r"|account|konto\w*|compte|report|statement|period|date|generated|exported|printed|page"
    r"|(brought|carried) forward|sort code|iban|as (of|at)"
    r"|(anfangs|end)bestand|übertrag|anzahl|durchschnitt|mittelwert|zeitraum|stichtag|erstellt"
    r"|totaux|moyenne|p[ée]riode|relevé|édité|cuenta|promedio|per[ií]odo|extracto)\b"
    # These are labels only on their own.
    r"|^\s*(from|to|year|month|week|von|bis|stand|datum|jahr|monat|woche|du|au|année|mois|semaine"
    r"|desde|hasta|fecha|año|mes|semana)\s*$",
    re.IGNORECASE,
)
# A statement's balance may have its date first, as its transactions do.
_BALANCE = re.compile(
    r"\s*((opening|closing) balance|balance (brought|carried) forward|(anfangs|end)saldo"
    r"|((alter|neuer) )?kontostand|(ancien|nouveau) solde|solde (initial|final)"
    r"|saldo (inicial|anterior|final))\W*",
    re.IGNORECASE,
)


def check_above(above: Sequence[Candidate], header: Candidate, below: Iterable[list[str]]) -> None:
    """`above` has every row before the header, blank ones too."""
    for index, row in enumerate(above):
        if _heads_a_part(row, above[index + 1 :], header):
            raise Refusal(
                f"row {row.row} is a header with rows under it, and row {header.row} is another, "
                "with other columns. Deliver each part as a file of its own. If the first is not "
                "data, set `above_header: skip`."
            )
    if above and (first := _first_record(above, header, below)):
        raise Refusal(
            f"row {first} looks like data, but is above the header in row {header.row}. Move the "
            "header above the data. If those rows are not data, set `above_header: skip`."
        )


def _heads_a_part(row: Candidate, rest: Sequence[Candidate], header: Candidate) -> bool:
    """As when two exports are joined. A summary may have most of the table's columns too."""
    if len(row.found) < 2 or 2 * len(row.found) <= len(header.found):
        return False
    under = list(takewhile(lambda other: other.cells, rest))
    count = sum(_fills(other.cells, row) for other in under)
    is_in_place = all(a in (None, b) for a, b in zip(row.names, header.names, strict=False))
    return count > 0 and (count > 1) + (len(under) == len(rest)) + is_in_place > 1


def _first_record(above: Sequence[Candidate], header: Candidate, below: Iterable[list[str]]) -> int:
    """The first of the rows just above the header that are like those below it, or 0."""
    shapes = [_shape(cells) for cells in islice(below, _ROWS_COMPARED) if _fills(cells, header)]

    def is_alike(row: Candidate) -> bool:
        own = _shape(row.cells)
        if set(own.values()) == {"text"}:
            # Words alone are like any title, unless most of the table has only words too.
            return len(own) > 2 and 2 * shapes.count(own) > len(shapes)
        is_like_one = any(own.items() <= shape.items() for shape in shapes or [own])
        return _fills(row.cells, header) and is_like_one

    run = list(takewhile(is_alike, reversed(above)))
    if not run:
        return 0
    if before := above[: -len(run)]:
        top = before[-1]
        is_header = _fills(top.cells, header) and not any(map(_FIGURE.fullmatch, top.cells))
        if is_header and 2 * len(top.found) < len(header.found):
            # They are another table's.
            return 0
    has_pairs = not shapes or any(len(shape) <= 2 for shape in shapes)
    others = [row.cells for row in run if not any(map(_BALANCE.fullmatch, row.cells))]
    records = [_shape(cells) for cells in others if not _is_fact(cells, has_pairs)]
    # One row is enough if it has three cells or more, of several kinds, each in its place.
    is_plain = shapes and any(len(own) > 2 and len({*own.values()}) > 1 for own in records)
    is_most = 2 * len(records) > len(others)
    is_data = (is_most and (is_plain or len(records) > 1)) or len(run) > _MOST_FACTS
    return run[-1].row if is_data else 0


def _is_fact(cells: Sequence[str], has_pairs: bool) -> bool:
    """Whether it has a summary's label, or is a title over columns of years.

    Any word with one value is a label, unless the table `has_pairs` among its own rows.
    """
    if re.match(r"\s*\S*\d", cells[0]):
        return False
    is_pair = filled_width(cells) == 2 and not has_pairs
    figures = list(filter(_FIGURE.fullmatch, cells))
    is_title = figures == list(filter(str.strip, cells[1:])) and all(map(_YEAR.fullmatch, figures))
    return is_pair or is_title or bool(_LABEL.search(cells[0]))


def _fills(cells: Sequence[str], header: Candidate) -> bool:
    width = len(header.cells)
    return filled_width(cells) <= width < 2 * sum(bool(cell.strip()) for cell in cells)


def _shape(cells: Sequence[str]) -> dict[int, str]:
    """The kind of each cell that is not blank, by its place."""
    return {place: _kind(cell) for place, cell in enumerate(cells) if cell.strip()}


def _kind(cell: str) -> str:
    if not _FIGURE.fullmatch(cell):
        return "text"
    return "date" if re.match(r"\s*\d+([-/.])\d\d?\1\d", cell) else "number"
