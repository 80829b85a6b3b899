"""Telling rows of data above a header from the titles and summaries that belong there.

No setting says to pass over them, so a file is refused only on more than one sign.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from glue_ingest.formats.header import Candidate, filled_width
from glue_ingest.formats.refusal import Refusal

_ROWS_COMPARED = 20
# Fewer rows that start with a word may be labelled facts, such as an account's balances.
_MOST_FACTS = 10
_FIGURE = re.compile(r"[\W_]*\d[\W\dTZ]*")


def check_above(above: Sequence[Candidate], header: Candidate, below: Iterable[list[str]]) -> None:
    """`above` has every row before the header, blank ones too."""
    for index, row in enumerate(above):
        if _heads_a_part(row, above[index + 1 :], header):
            raise Refusal(
                f"row {row.row} is a header with rows under it, and row {header.row} is another, "
                "with other columns. Deliver each part as a file of its own, or remove the first "
                "if it is not data."
            )
    if above and (first := _first_record(above, header, below)):
        raise Refusal(
            f"row {first} looks like data, but is above the header in row {header.row}. Move the "
            "header above the data, or remove what is not data."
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
        is_like_one = any(own.items() <= shape.items() for shape in shapes or [own])
        return _fills(row.cells, header) and set(own.values()) != {"text"} and is_like_one

    run = list(takewhile(is_alike, reversed(above)))
    if not run:
        return 0
    if before := above[: -len(run)]:
        top = before[-1]
        is_header = _fills(top.cells, header) and not any(map(_FIGURE.fullmatch, top.cells))
        if is_header and 2 * len(top.found) < len(header.found):
            # They are another table's.
            return 0
    unlabelled = sum(bool(re.match(r"\s*\S*\d", row.cells[0])) for row in run)
    # One row is enough if it has text, a number and a date, each in its place.
    least = 1 if shapes and len(set(_shape(run[0].cells).values())) > 2 else 2
    return run[-1].row if unlabelled >= least or len(run) > _MOST_FACTS else 0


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
