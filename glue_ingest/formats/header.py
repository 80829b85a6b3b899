"""Finding the header row and the separator, and naming the columns."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from glue_ingest.formats.fields import Split, filled_width, split_record
from glue_ingest.formats.lines import Lines, line_end
from glue_ingest.formats.names import bronze_name, exact_key, labels, match_key
from glue_ingest.formats.refusal import (
    MAX_COLUMNS,
    MAX_HEADER_ROW,
    MAX_RECORD_BYTES,
    Refusal,
    RowRefusal,
)
from glue_ingest.formats.settings import Settings

SEPARATORS = ",;\t|"

_BOM = "\ufeff".encode()
_BLANK = f"{SEPARATORS} \r\n".encode()
_SEP_LINE = re.compile(rb'"?sep=([,;\t|])"?[,;\t| ]*[\r\n]', re.IGNORECASE)
# A spreadsheet can pad a row with empty cells up to its last column.
_MAX_PADDED_CELLS = 16_384
_MAX_SHOWN = 12
_RECORDS_SAMPLED = 1000
_LETTER_CASES = (str.lower, str.upper, str.title, str.capitalize)


@dataclass(frozen=True)
class Header:
    """`cells` ends at the last named one, and `columns` has the Bronze name of each.

    `padded_width` is the most fields that a record may have, if those past the last column are
    empty. In a file that is not padded, one field too many means that a value holds a separator.
    """

    row: int
    separator: str
    cells: tuple[str, ...]
    columns: tuple[str, ...]
    unknown_columns: tuple[str, ...]
    padded_width: int
    names: Mapping[str, str]
    """The column for each known header, by `match_key` or `exact_key`."""

    @property
    def width(self) -> int:
        return len(self.cells)

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The usual ways to write one of its cells, by which a later header is noticed."""
        texts = {*self.cells, *self.columns, *(key[1:] for key in self.names if key[:1] == " ")}
        texts |= {text.replace("_", " ") for text in texts}
        texts |= {case(text) for text in texts for case in _LETTER_CASES}
        return frozenset(start + text for text in texts if text for start in ("", " ", "\ufeff"))

    def columns_named(self, cells: list[str]) -> list[str | None]:
        return _declared(cells, self.names)


@dataclass(frozen=True)
class _Candidate:
    """One row under one separator. `names` has the declared column of each cell, if any."""

    row: int
    separator: str
    cells: list[str]
    names: list[str | None]
    split: Split

    @property
    def found(self) -> set[str]:
        return {name for name in self.names if name}

    @property
    def merit(self) -> tuple[int, int]:
        return len(self.found), len(self.split.fields or ())


def read_header(lines: Lines, settings: Settings, landed_at: str) -> Header:
    """Take `lines` past the first row that has the required columns."""
    required = [column.name for column in settings.columns if column.is_required(landed_at)]
    names = settings.names_by_key() | settings.names_by_alias()
    closest: _Candidate | None = None
    misquoted = 0
    is_blank = True
    row = 1
    try:
        separators = read_preamble(lines)
        while row <= MAX_HEADER_ROW and (line := lines.peek(0)):
            candidates = list(_candidates(lines, line, row, separators, names))
            # The sort is stable, so a lone cell goes to the first separator.
            for candidate in sorted(candidates, key=lambda c: c.merit, reverse=True):
                if candidate.found and candidate.found.issuperset(required):
                    lines.skip(candidate.split.end)
                    return _header(candidate, settings, names, _padded_width(lines, candidate))
                if candidate.cells and (closest is None or candidate.merit > closest.merit):
                    closest = candidate
            is_blank = is_blank and not line.strip(_BLANK)
            if not misquoted and b'"' in line and _mentions(line, required, names):
                misquoted = row
            lines.skip(max((candidate.split.end for candidate in candidates), default=len(line)))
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
    raise _no_header(closest, required or list(dict.fromkeys(names.values())), searched_all)


def read_preamble(lines: Lines) -> str:
    """Skip a byte-order mark and a `sep=` line. Returns the separators to try, in order."""
    if lines.peek(0).startswith(_BOM):
        lines.skip(len(_BOM))
    line = lines.peek(0)
    if not (declared := _SEP_LINE.match(line)):
        return SEPARATORS
    lines.skip(len(line))
    separator = declared[1].decode()
    return separator + SEPARATORS.replace(separator, "")


def _candidates(
    lines: Lines, line: bytes, row: int, separators: str, names: dict[str, str]
) -> Iterator[_Candidate]:
    for separator in separators:
        if split := split_next(lines, line, separator):
            fields = split.fields or []
            cells = fields[: filled_width(fields)]
            yield _Candidate(row, separator, cells, _declared(cells, names), split)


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


def _declared(cells: list[str], names: Mapping[str, str]) -> list[str | None]:
    return [
        names.get(exact_key(label)) or names.get(match_key(cell))
        for cell, label in zip(cells, labels(cells), strict=True)
    ]


def _mentions(line: bytes, required: list[str], names: dict[str, str]) -> bool:
    """Whether a line would be the header if it had no quotes."""
    cells = re.split(f"[{SEPARATORS}]", line.decode(), maxsplit=MAX_COLUMNS)
    found = {names[key] for cell in cells if (key := match_key(cell)) in names}
    return bool(found) and found.issuperset(required)


def _padded_width(lines: Lines, header: _Candidate) -> int:
    """The header's own number of fields, or a greater one that most of the first records have."""
    widths: Counter[int] = Counter()
    # A fault ahead is met again, where its row is known.
    with suppress(RowRefusal):
        data, position = lines.peek(MAX_RECORD_BYTES), 0
        while position < len(data) and widths.total() < _RECORDS_SAMPLED:
            split = split_record(data, position, header.separator, _MAX_PADDED_CELLS)
            if split and split.fields is not None:
                position = split.end
                if 0 < filled_width(split.fields) <= len(header.cells) <= len(split.fields):
                    widths[len(split.fields)] += 1
            else:
                position = line_end(data, position)
    half = sorted(widths.elements())[(widths.total() - 1) // 2] if widths else 0
    return max(half, len(header.split.fields or ()))


def _header(found: _Candidate, settings: Settings, names: dict[str, str], padded: int) -> Header:
    taken = {column.name for column in settings.columns}
    columns: list[str] = []
    unknown = []
    for position, (cell, name) in enumerate(zip(found.cells, found.names, strict=True), 1):
        if name is None:
            name = bronze_name(cell, position, taken)
            taken.add(name)
            unknown.append(name)
        elif name in columns:
            first = columns.index(name)
            raise Refusal(
                f"the header in row {found.row} repeats {name}: as {_quote(found.cells[first])} "
                f"in column {first + 1} and as {_quote(cell)} in column {position}. "
                "Remove or rename one of them."
            )
        columns.append(name)
    own = {match_key(cell): name for cell, name in zip(found.cells, columns, strict=True)}
    cells = tuple(found.cells)
    return Header(
        found.row, found.separator, cells, tuple(columns), tuple(unknown), padded, own | names
    )


def _no_header(closest: _Candidate | None, wanted: list[str], searched_all: bool) -> Refusal:
    missing = _listed([name for name in wanted if not closest or name not in closest.found])
    others = []
    if closest:
        pairs = zip(closest.cells, closest.names, strict=True)
        others = [_quote(cell) for cell, name in pairs if name is None and cell.strip()]
    if closest and closest.found:
        instead = f", and has {_listed(others)} instead" if others else ""
        return Refusal(
            f"the header in row {closest.row} lacks {missing}{instead}. If the file has another "
            "name for a column, add that to the column's `aliases`. If files may lack it, mark "
            "it `optional`, or set `since` if only older ones do."
        )
    scope = "no row" if searched_all else f"none of the first {MAX_HEADER_ROW} rows"
    instead = f"; row {closest.row} has {_listed(others)} instead" if closest else ""
    return Refusal(
        f"{scope} is a header with {missing}{instead}. Start the file with a header, separated "
        "by comma, semicolon, tab or bar. If it has other names for the columns, add them to "
        "`aliases`; columns that it may lack need `optional` or `since`."
    )


def _listed(items: list[str]) -> str:
    more = len(items) - _MAX_SHOWN
    return ", ".join(items[:_MAX_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _quote(cell: str) -> str:
    shown = "".join(char if char.isprintable() else " " for char in cell[:60])
    return f'"{shown}..."' if len(cell) > 60 else f'"{shown}"'
