"""Finding the header row and the separator."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from glue_ingest.formats.above import check_above
from glue_ingest.formats.delimited.escapes import unescaped
from glue_ingest.formats.delimited.fields import Split, split_record
from glue_ingest.formats.header import Candidate, Header, Search, filled_width
from glue_ingest.formats.lines import Lines, line_end
from glue_ingest.formats.names import match_key
from glue_ingest.formats.refusal import (
    MAX_COLUMNS,
    MAX_HEADER_ROW,
    MAX_RECORD_BYTES,
    Refusal,
    RowRefusal,
)
from glue_ingest.formats.settings import Settings

SEPARATORS = ",;\t|"

_BLANK = f"{SEPARATORS} \r\n".encode()
_SEP_LINE = re.compile(rb'"?sep=([,;\t|^~:])"?[,;\t| ]*[\r\n]', re.IGNORECASE)
# A spreadsheet can pad a row with empty cells up to its last column.
_MAX_PADDED_CELLS = 16_384
_RECORDS_SAMPLED = 1000


def read_header(lines: Lines, settings: Settings, landed_at: str) -> Header:
    """Take `lines` to the first record."""
    try:
        separators = read_preamble(lines, settings.separator)
    except RowRefusal as refusal:
        raise refusal.at(1) from None
    find = _named if settings.header else _by_position
    header, separator = find(lines, Search(settings, landed_at), separators)
    widths = Counter(
        len(fields)
        for fields in _first_records(lines, separator)
        if filled_width(fields) <= header.width <= len(fields)
    )
    half = sorted(widths.elements())[(widths.total() - 1) // 2] if widths else 0
    return replace(
        header,
        separator=separator,
        # A file is padded if its header is, or most of its first records are.
        padded_width=max(half, header.padded_width),
        escape=settings.escape,
        pads_short_rows=settings.short_rows == "pad",
    )


def read_preamble(lines: Lines, declared: str | None) -> str:
    """Skip a byte-order mark and a `sep=` line. Returns the separators to try, in order."""
    lines.skip_bom()
    if own := _SEP_LINE.match(line := lines.peek(0)):
        lines.skip(len(line))
    return "".join(dict.fromkeys((own[1].decode() if own else "") + (declared or "") + SEPARATORS))


def split_next(lines: Lines, line: bytes, separator: str) -> Split | None:
    """The record that starts with `line`, the next of `lines`, unless its quotes are astray."""
    split = split_record(line, 0, separator, _MAX_PADDED_CELLS)
    if split is None:
        split = split_record(lines.peek(MAX_RECORD_BYTES), 0, separator, _MAX_PADDED_CELLS)
    if split is None or split.fields is None:
        return None
    if filled_width(split.fields) > MAX_COLUMNS or len(split.fields) > _MAX_PADDED_CELLS:
        raise RowRefusal(
            f"has more than {MAX_COLUMNS:,} columns, which is the limit. Export fewer columns, "
            "and check that the file is CSV with one record a line."
        )
    return split


def _named(lines: Lines, search: Search, separators: str) -> tuple[Header, str]:
    """The first row that has the required columns."""
    misquoted = 0
    is_blank = True
    row = 1
    skipped: list[dict[str, Candidate]] = []
    try:
        while row <= MAX_HEADER_ROW and (line := lines.peek(0)):
            ways = [
                (search.candidate(row, list(map(unescaped, split.fields or ()))), split, separator)
                for separator in separators
                if (split := split_next(lines, line, separator))
            ]
            # The sort is stable, so a lone cell goes to the first separator.
            ways.sort(key=lambda way: (len(way[0].found), len(way[1].fields or ())), reverse=True)
            for candidate, split, separator in ways:
                if search.accepts(candidate):
                    lines.skip(split.end)
                    if search.settings.above_header == "refuse":
                        above = [_likeliest(each, separator) for each in skipped]
                        check_above(above, candidate, _first_records(lines, separator))
                    padded = len(split.fields or ())
                    return replace(search.header(candidate), padded_width=padded), separator
            skipped.append({sep: way for way, _, sep in ways} or {"": Candidate(row, [], [])})
            is_blank = is_blank and not line.strip(_BLANK)
            if not misquoted and b'"' in line and _mentions(line, search):
                misquoted = row
            lines.skip(max((split.end for _, split, _ in ways), default=len(line)))
            row += 1
        searched_all = row <= MAX_HEADER_ROW or not lines.peek(0)
    except RowRefusal as refusal:
        raise refusal.at(row) from None
    if is_blank and searched_all:
        raise Refusal("the file is empty. Send it again with at least a header row.")
    if misquoted:
        raise Refusal(
            f"row {misquoted} looks like the header, but its quotes do not enclose single column "
            "names. Remove the stray quotes, or export the file again as CSV."
        )
    raise search.refusal(
        searched_all, "If it is not split by comma, semicolon, tab or bar, set `separator`. "
    )


def _likeliest(ways: dict[str, Candidate], separator: str) -> Candidate:
    """A row as the header's separator splits it, unless that leaves it whole. The best is first."""
    own = ways.get(separator)
    return own if own and len(own.cells) > 1 else next(iter(ways.values()))


def _by_position(lines: Lines, search: Search, separators: str) -> tuple[Header, str]:
    """The separator that splits the most records into the declared columns."""
    ways = []
    for separator in search.settings.separator or separators:
        records = list(_first_records(lines, separator))
        [(usual, _)] = Counter(map(len, records)).most_common(1) or [(0, 0)]
        header = search.by_position(0 if search.settings.short_rows == "pad" else usual)
        fitting = sum(filled_width(fields) <= header.width <= len(fields) for fields in records)
        ways.append(((fitting, usual), header, separator))
    # Commas are the likeliest to be part of the text.
    _, header, separator = max(ways, key=lambda way: (way[0], way[0][1] > 1 and way[2] != ","))
    return header, separator


def _mentions(line: bytes, search: Search) -> bool:
    """Whether a line would be the header if it had no quotes."""
    cells = re.split(f"[{SEPARATORS}]", line.decode(), maxsplit=MAX_COLUMNS)
    found = {search.names[key] for cell in cells if (key := match_key(cell)) in search.names}
    return bool(found) and found.issuperset(search.required)


def _first_records(lines: Lines, separator: str) -> Iterator[list[str]]:
    # A fault ahead is met again, where its row is known.
    with suppress(RowRefusal):
        data, position, count = lines.peek(MAX_RECORD_BYTES), 0, 0
        while position < len(data) and count < _RECORDS_SAMPLED:
            split = split_record(data, position, separator, _MAX_PADDED_CELLS)
            position = split.end if split and split.fields else line_end(data, position)
            # One with stray quotes counts for more, as each may be scanned to the end.
            if not (split and split.fields):
                count += 10
            elif filled_width(split.fields):
                count += 1
                yield split.fields
