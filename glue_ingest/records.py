"""What one record is: blank, a row of values, or a rejected piece of text."""

from typing import NamedTuple

from glue_ingest.fields import filled_width, split_line
from glue_ingest.header import Header
from glue_ingest.names import match_key

STRAY_QUOTE = "has a stray quote"


class Malformed(NamedTuple):
    error: str
    raw: str


# None is a blank row, which has a row number and nothing else.
Record = list[str] | Malformed | None


def judge(fields: list[str], raw: str, header: Header) -> Record:
    filled = filled_width(fields)
    if not filled:
        return None
    if not fits(fields, header):
        count = filled if filled > header.width else len(fields)
        noun = "field" if count == 1 else "fields"
        return Malformed(f"has {count} {noun} where the header has {header.width}", raw)
    values = fields[: header.width]
    # The last cell must be exact, so that Arrow can find the candidates in one comparison.
    if values[-1] == header.cells[-1] and all(
        match_key(value) == match_key(cell)
        for value, cell in zip(values, header.cells, strict=True)
    ):
        return Malformed("repeats the header", raw)
    return values


def judge_line(line: str, header: Header) -> Record:
    """Judge a line, without its line end, as a record of its own."""
    fields = split_line(line, header.separator)
    return Malformed(STRAY_QUOTE, line) if fields is None else judge(fields, line, header)


def fits(fields: list[str], header: Header) -> bool:
    return len(fields) >= header.width and not "".join(fields[header.width :]).strip()
