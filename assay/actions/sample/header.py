"""Finding the header of a file that no dataset describes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from assay.output.privacy import shows_values
from glue_ingest.formats.content import utf8_chunks
from glue_ingest.formats.fields import filled_width
from glue_ingest.formats.header import SEPARATORS, read_preamble, split_next
from glue_ingest.formats.lines import Lines
from glue_ingest.formats.refusal import MAX_HEADER_ROW, MAX_RECORD_BYTES, Refusal, RowRefusal

_ROWS_SEEN = 2 * MAX_HEADER_ROW
_BYTES_SEEN = 4 * MAX_RECORD_BYTES
# Digits and no word: a number or a date, and so seldom a column's name.
_FIGURE = re.compile(r"[\W_]*\d(?:[\W\d_]|(?<=\d)[TZ])*")
_FACT = re.compile(r"report( name)?|(generated|exported|printed)( on| at| by)?|.*:", re.IGNORECASE)
_COMMENT = re.compile(r"\s*(?:#+ (?!of\b)|##|//|-- )")


@dataclass(frozen=True)
class _Row:
    number: int
    fields: list[str]

    @property
    def cells(self) -> list[str]:
        return self.fields[: filled_width(self.fields)]

    @property
    def figures(self) -> list[str]:
        return [cell.strip() for cell in self.fields if _FIGURE.fullmatch(cell)]

    def fits(self, width: int) -> bool:
        return filled_width(self.fields) <= width <= len(self.fields)


@dataclass(frozen=True)
class _Table:
    separator: str
    header: _Row
    body: list[_Row]
    misfits: int

    @property
    def merit(self) -> tuple[int, int, int, bool]:
        # Commas are the likeliest to be part of the text.
        return len(self.body), -self.misfits, len(self.header.cells), self.separator != ","


def find_header(chunks: Iterable[bytes], encoding: str) -> list[str]:
    """The cells of the first row that has the width of the rows below it. Raises a `Refusal`."""
    separators, head = _head(Lines(utf8_chunks(chunks, encoding)))
    rows = {separator: _rows(head, separator) for separator in separators}
    tables = [table for s in separators if (table := _table(s, _below_facts(rows[s])))]
    table = max(tables, key=lambda table: table.merit, default=None) or _lone_column(rows)
    if _is_data(table.header, table.body):
        example = f" ({table.header.figures[0][:40]})" if shows_values() else ""
        raise Refusal(
            f"row {table.header.number} looks like data{example}, and no row above it names each "
            "column. Start the file with a header that names them all."
        )
    return table.header.cells


def _head(lines: Lines) -> tuple[str, bytes]:
    """The separators to try, and the first lines."""
    taken: list[bytes] = []
    size = 0
    try:
        separators = read_preamble(lines)
        while len(taken) < _ROWS_SEEN and size < _BYTES_SEEN and (line := lines.peek(0)):
            taken.append(line)
            size += len(line)
            lines.skip(len(line))
    except RowRefusal as refusal:
        raise refusal.at(len(taken) + 1) from None
    return separators, b"".join(taken)


def _rows(head: bytes, separator: str) -> list[_Row]:
    """Those that are not blank, and have no stray quote."""
    lines = Lines(iter([head]))
    rows: list[_Row] = []
    number = 0
    while line := lines.peek(0):
        number += 1
        try:
            split = split_next(lines, line, separator)
        except RowRefusal as refusal:
            if len(rows) < 2:
                raise refusal.at(number) from None
            split = None
        if split and split.fields and "".join(split.fields).strip(f"{SEPARATORS} "):
            rows.append(_Row(number, split.fields))
        lines.skip(split.end if split else len(line))
    return rows


def _below_facts(rows: list[_Row]) -> list[_Row]:
    """Skip a block such as `Report,Sales` that a blank row parts from the header."""
    start = _second_block(rows)
    facts = rows[:start]
    is_facts = all(len(row.cells) <= 2 for row in facts) and any(
        _FACT.fullmatch(row.fields[0]) for row in facts
    )
    return rows[start:] if is_facts and not rows[start].figures else rows


def _second_block(rows: list[_Row]) -> int:
    """The index of the first row that follows a blank one, or 0."""
    return next((i for i, (a, b) in enumerate(pairwise(rows), 1) if b.number > a.number + 1), 0)


def _table(separator: str, rows: list[_Row]) -> _Table | None:
    for index, row in enumerate(rows):
        width, below = len(row.cells), rows[index + 1 :]
        if width < 2 or row.number > MAX_HEADER_ROW:
            continue
        body = [other for other in below if other.fits(width)]
        lone = sum(len(other.fields) == 1 for other in below)
        is_table = len(body) >= max(1, len(below) - len(body) - lone, lone / 4)
        # A file may have no rows, or a first row that alone has no figures.
        is_bare = not below and (index == 0 or rows[index - 1].number < row.number - 1)
        is_named = index == 0 and body and not row.figures and below[0].figures
        if (is_table or is_bare or is_named) and not _is_title(row, body):
            return _Table(separator, row, body, len(below) - len(body))
    return None


def _is_title(row: _Row, body: list[_Row]) -> bool:
    """Whether a row that has the table's width stands above the real header."""
    if len(body) < 2:
        return False
    following, data = body[:2]
    is_full = len(following.cells) == len(row.cells) and all(map(str.strip, following.cells[1:]))
    if _COMMENT.match(row.fields[0]) and _COMMENT.match(following.fields[0]):
        return True
    if following.figures or not is_full:
        return _is_caption(row) and _is_caption(following)
    if _COMMENT.match(row.fields[0]):
        return True
    return bool(data.figures) and (
        _is_caption(row)
        or bool(row.figures)
        or not all(map(str.strip, row.cells[1:]))
        or (following.number - row.number > data.number - following.number)
        or (row.fields[1].startswith(" ") and not following.fields[1].startswith(" "))
    )


def _is_caption(row: _Row) -> bool:
    return row.fields[0].rstrip().endswith(":")


def _lone_column(rows: dict[str, list[_Row]]) -> _Table:
    lines = [row for row in rows[","] if not _COMMENT.match(row.fields[0])] or rows[","]
    if not lines:
        if any(rows.values()):
            raise _no_header()
        raise Refusal("the file is empty. It needs at least a header row.")
    # A title stands apart from the column's name, which stands over figures.
    start = _second_block(lines[:4])
    if not start or lines[start].figures or not any(row.figures for row in lines[start:]):
        start = 0
    header, *body = lines[start:]
    if any(
        len(row.cells) > 1
        for split in rows.values()
        for row in split
        if row.number == header.number
    ):
        raise _no_header()
    return _Table(",", header, body, 0)


def _no_header() -> Refusal:
    return Refusal(
        f"none of the first {MAX_HEADER_ROW} rows has as many fields as the rows below it. Start "
        "the file with a header that names each column, separated by comma, semicolon, tab or bar."
    )


def _is_data(row: _Row, body: list[_Row]) -> bool:
    """Figures can name columns, as years do, so other signs of a header count first."""
    figures = row.figures
    if not figures:
        return False
    for position, cell in enumerate(row.cells):
        below = [text for other in body if (text := other.fields[position].strip())]
        is_word = re.search(r"[^\W\d]", cell) and not re.search(r"\d", cell)
        if is_word and below and sum(bool(_FIGURE.fullmatch(t)) for t in below) > len(below) / 2:
            return False
    if _FIGURE.fullmatch(row.cells[0]):
        return True
    are_periods = all(re.search(r"^(19|20)\d\d($|[-/]\d)|[-/.](19|20)\d\d$", f) for f in figures)
    is_count = len(figures) > 1 and figures == [str(n + 1) for n in range(len(figures))]
    is_like_next = bool(body) and list(map(len, body[0].figures)) == list(map(len, figures))
    return not (is_count or (are_periods and not is_like_next))
