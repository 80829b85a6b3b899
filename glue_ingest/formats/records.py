"""What one record is: blank, a row of values, or a rejected piece of text."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from glue_ingest.formats.fields import filled_width, split_line
from glue_ingest.formats.header import Header
from glue_ingest.formats.names import match_key

STRAY_QUOTE = "has a stray quote"
# Bronze stores these two, and the macros look for them.
SAME_HEADER = "repeats the header"
OTHER_HEADER = "is a second header"


class Malformed(NamedTuple):
    error: str
    raw: str


# None is a blank row, which has a row number and nothing else.
Record = list[str] | Malformed | None


def judge(fields: list[str], raw: str, header: Header) -> Record:
    filled = filled_width(fields)
    if not filled:
        return None
    if not header.spellings.isdisjoint((fields[0], fields[filled - 1])) and (
        error := _as_header(fields[:filled], header)
    ):
        return Malformed(error, raw)
    if not fits(fields, header):
        count = filled if filled > header.width else len(fields)
        noun = "field" if count == 1 else "fields"
        return Malformed(f"has {count} {noun} where the header has {header.width}", raw)
    return fields[: header.width]


def _as_header(cells: list[str], header: Header) -> str | None:
    """A record is a header if most of its cells name different columns."""
    if list(map(_label, cells)) == list(map(_label, header.cells)):
        is_exact = header.width > 1 or cells[0].lstrip("\ufeff") == header.cells[0]
        return SAME_HEADER if is_exact else None
    names = header.columns_named(cells)
    known = {name for name, cell in zip(names, cells, strict=True) if name and cell.strip()}
    if len(known) < 2 or 2 * len(known) <= max(len(cells), header.width):
        return None
    is_alike = tuple(names) == header.columns and _units(cells) == _units(header.cells)
    return SAME_HEADER if is_alike else OTHER_HEADER


def _label(cell: str) -> tuple[str, list[str]]:
    return match_key(cell), _units([cell])


def _units(cells: Iterable[str]) -> list[str]:
    return [c for cell in cells for c in cell if c in "%‰" or unicodedata.category(c) == "Sc"]


def judge_line(line: str, header: Header) -> Record:
    """Judge a line, without its line end, as a record of its own."""
    fields = split_line(line, header.separator)
    return Malformed(STRAY_QUOTE, line) if fields is None else judge(fields, line, header)


def fits(fields: list[str], header: Header) -> bool:
    is_padding = not "".join(fields[header.width :]).strip()
    return header.width <= len(fields) <= header.padded_width and is_padding
