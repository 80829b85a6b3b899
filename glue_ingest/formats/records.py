"""What one record is: blank, a row of values, or a rejected piece of text."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from glue_ingest.formats.header import Header, filled_width
from glue_ingest.formats.names import match_key

# Bronze stores these two, and the macros look for them.
SAME_HEADER = "repeats the header"
OTHER_HEADER = "is a second header"
_IF_SHORT = " (if rows may stop at their last value, set `short_rows: pad`)"
_IF_ESCAPED = " (if a backslash escapes what follows it, set `escape`)"


class Malformed(NamedTuple):
    error: str
    raw: str


# None is a blank row, which has a row number and nothing else.
Record = list[str] | Malformed | None


def judge(fields: list[str], raw: str, header: Header) -> Record:
    filled = filled_width(fields)
    if not filled:
        return None
    if any(map(header.may_name, (fields[0], fields[filled - 1]))) and (
        error := _as_header(fields[:filled], header)
    ):
        return Malformed(error, raw)
    if not fits(fields, header):
        count = filled if filled > header.width else len(fields)
        noun = "field" if count == 1 else "fields"
        source = "the header has" if header.row else "the dataset has"
        hint = _IF_SHORT if 1 < count < header.width else escape_hint(raw, header)
        return Malformed(f"has {count} {noun} where {source} {header.width}{hint}", raw)
    return fields[: header.width] + [""] * (header.width - len(fields))


def escape_hint(raw: str, header: Header) -> str:
    has_escape = '\\"' in raw or f"\\{header.separator}" in raw
    return _IF_ESCAPED if has_escape and header.separator and not header.escape else ""


def _as_header(cells: list[str], header: Header) -> str | None:
    """A record is a header if most of its cells name different columns."""
    if list(map(_label, cells)) == list(map(_label, header.cells[: filled_width(header.cells)])):
        is_exact = header.width > 1 or cells[0].lstrip("\ufeff") == header.cells[0]
        return SAME_HEADER if is_exact else None
    names = header.columns_named(cells)
    known = {name for name, cell in zip(names, cells, strict=True) if name and cell.strip()}
    if len(known) < 2 or 2 * len(known) <= max(len(cells), header.width):
        return None
    is_alike = tuple(names) == header.columns and units(cells) == units(header.cells)
    return SAME_HEADER if is_alike else OTHER_HEADER


def _label(cell: str) -> tuple[str, list[str]]:
    return match_key(cell), units([cell])


def units(cells: Iterable[str]) -> list[str]:
    return [c for cell in cells for c in cell if c in "%‰" or unicodedata.category(c) == "Sc"]


def fits(fields: list[str], header: Header) -> bool:
    is_padding = not "".join(fields[header.width :]).strip()
    # A lone field is a note or a piece of a row, however short rows may be.
    least = min(2, header.width) if header.pads_short_rows else header.width
    return least <= len(fields) <= header.padded_width and is_padding
