"""Matching a file's column names to the declared ones, in any format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from glue_ingest.formats.content import Format
from glue_ingest.formats.names import bronze_name, exact_key, labels, match_key, rough_key
from glue_ingest.formats.refusal import (
    MAX_COLUMNS,
    MAX_HEADER_ROW,
    Refusal,
    listed,
    quote,
    too_wide,
)
from glue_ingest.formats.settings import Settings

_IF_LACKING = (
    "If the file has another name for a column, add that to the column's `aliases`. If files may "
    "lack it, mark it `optional`, or set `since` if only older ones do."
)


@dataclass(frozen=True)
class Header:
    """`cells` ends at the last one that is named or declared, and `columns` has their Bronze names.

    `padded_width` is the most fields that a record may have, if those past the last column are
    empty. In a file that is not padded, one field too many means that a value holds a separator.
    """

    row: int
    """0 if no row of the file is its header."""
    cells: tuple[str, ...]
    columns: tuple[str, ...]
    unknown_columns: tuple[str, ...]
    names: Mapping[str, str]
    """The column for each known header, by `match_key` or `exact_key`."""
    padded_width: int = 0
    format: Format = "csv"
    separator: str = ""
    escape: str | None = None
    pads_short_rows: bool = False
    parts: tuple[str, ...] = ()
    """The sheets, or the JSON array, that the records come from."""

    @property
    def width(self) -> int:
        return len(self.cells)

    @cached_property
    def rough_keys(self) -> frozenset[bytes]:
        return frozenset(_rough(text) for text in (*self.cells, *self.names) if text.strip())

    def may_name(self, cell: str) -> bool:
        """Whether a cell may name a column, by which a later header is noticed."""
        return bool(cell) and _rough(cell) in self.rough_keys

    def columns_named(self, cells: Sequence[str]) -> list[str | None]:
        return _declared(cells, self.names)


@dataclass(frozen=True)
class Candidate:
    """A row that may be the header. `names` has the declared column of each cell, if any."""

    row: int
    cells: list[str]
    names: list[str | None]

    @property
    def found(self) -> set[str]:
        return {name for name in self.names if name}


class Search:
    """Looks for the header among rows, and says what is wrong if none will do."""

    def __init__(self, settings: Settings, landed_at: str) -> None:
        self.settings = settings
        self.required = settings.required(landed_at)
        self.names = settings.names_by_key() | settings.names_by_alias()
        self.closest: Candidate | None = None

    def candidate(self, row: int, fields: list[str]) -> Candidate:
        names = _declared(fields[:MAX_COLUMNS], self.names)
        declared = [position for position, name in enumerate(names, 1) if name]
        width = filled_width(fields)
        if width > MAX_COLUMNS:
            raise too_wide()
        width = width and max([width, *declared])
        return Candidate(row, fields[:width], names[:width])

    def accepts(self, candidate: Candidate) -> bool:
        closest = self.closest
        if candidate.cells and (closest is None or _merit(candidate) > _merit(closest)):
            self.closest = candidate
        return bool(candidate.found) and candidate.found.issuperset(self.required)

    def header(self, found: Candidate) -> Header:
        taken = {column.name for column in self.settings.columns}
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
                    f"{_place(found)} repeats {name}: as {quote(found.cells[first])} in column "
                    f"{first + 1} and as {quote(cell)} in column {position}. "
                    "Remove or rename one of them."
                )
            columns.append(name)
        own = {match_key(cell): name for cell, name in zip(found.cells, columns, strict=True)}
        cells, names = tuple(found.cells), own | self.names
        return Header(found.row, cells, tuple(columns), tuple(unknown), names, len(cells))

    def by_position(self, width: int) -> Header:
        """For rows of this width with no header. They may lack the last columns, if those allow."""
        names = [column.name for column in self.settings.columns]
        if width and set(names[:width]).issuperset(self.required):
            names = names[:width]
        return self.header(Candidate(0, names, list(names)))

    def by_keys(self, keys: list[str], format: Format) -> Header:
        """For a format that names its columns itself."""
        if not self.accepts(candidate := self.candidate(0, keys)):
            raise self.lacking(candidate)
        return replace(self.header(candidate), format=format)

    def refusal(self, searched_all: bool, advice: str = "") -> Refusal:
        closest = self.closest
        if closest and closest.found:
            return self.lacking(closest)
        scope = "no row" if searched_all else f"none of the first {MAX_HEADER_ROW} rows"
        instead = f"; row {closest.row} has {_others(closest)} instead" if closest else ""
        return Refusal(
            f"{scope} is a header with {self._missing(closest)}{instead}. Start the file with a "
            f"header, or set `header: false` if it has none. {advice}If it has other names for the "
            "columns, add them to `aliases`; columns that it may lack need `optional` or `since`."
        )

    def lacking(self, closest: Candidate) -> Refusal:
        instead = f", and has {others} instead" if (others := _others(closest)) else ""
        return Refusal(f"{_place(closest)} lacks {self._missing(closest)}{instead}. {_IF_LACKING}")

    def _missing(self, closest: Candidate | None) -> str:
        wanted = self.required or list(dict.fromkeys(self.names.values()))
        return listed([name for name in wanted if not closest or name not in closest.found])


def filled_width(fields: Sequence[str]) -> int:
    """The number of fields up to the last one that is not blank."""
    width = len(fields)
    while width and not fields[width - 1].strip():
        width -= 1
    return width


def _declared(cells: Sequence[str], names: Mapping[str, str]) -> list[str | None]:
    return [
        names.get(exact_key(label)) or names.get(match_key(cell))
        for cell, label in zip(cells, labels(cells), strict=True)
    ]


def _rough(cell: str) -> bytes:
    return rough_key(cell.encode().replace(b"\n", b""))


def _merit(candidate: Candidate) -> tuple[int, int]:
    return len(candidate.found), len(candidate.cells)


def _place(candidate: Candidate) -> str:
    return f"the header in row {candidate.row}" if candidate.row else "the file"


def _others(candidate: Candidate) -> str:
    pairs = zip(candidate.cells, candidate.names, strict=True)
    return listed([quote(cell) for cell, name in pairs if name is None and cell.strip()])
