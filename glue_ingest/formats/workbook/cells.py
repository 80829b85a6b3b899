"""A workbook's sheets as rows of text. This runs in a process of its own."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from glue_ingest.formats.archive import PASSWORD
from glue_ingest.formats.refusal import MAX_HEADER_ROW, MAX_SHEET_CELLS, Refusal, listed, quote
from glue_ingest.formats.scalars import float_text, time_text
from glue_ingest.formats.settings import matches
from glue_ingest.formats.workbook.ods import with_named_sheets

ALL = "all"

# How ods writes a time of a day or more.
_DURATION = re.compile(r"(-?)PT([0-9]+)H([0-9]{2})M([0-9]{2}(?:[.][0-9]+)?)S")


def _number_text(value: float) -> str:
    text = repr(value)
    if len(text) > 16 or "e" in text or not value:
        return float_text(text)
    return text.removesuffix(".0")


TEXTS: dict[type, Callable[[Any], str]] = {
    str: str,
    type(None): lambda _: "",
    CellError: lambda error: error.value,
    bool: lambda value: "true" if value else "false",
    int: str,
    float: _number_text,
    **dict.fromkeys((date, datetime, time, timedelta), lru_cache(4096, typed=True)(time_text)),
}
TYPED = {int, float, date, datetime}


def texts_of(values: Iterable[Any]) -> list[str]:
    return [TEXTS[type(value)](value) for value in values]


@dataclass
class Sheet:
    name: str
    cells: CalamineSheet
    is_ods: bool

    def rows(self) -> Iterator[list[Any]]:
        """From row 1 and column A, and all of one length."""
        if not self.cells.start:
            return
        margin = [None] * self.cells.start[1]
        for row in self.cells.iter_rows(preserve_errors=True, empty_as_none=True):
            yield margin + (list(map(_as_in_excel, row)) if self.is_ods else row)

    @cached_property
    def head(self) -> list[list[str]]:
        return list(map(texts_of, islice(self.rows(), 2 * MAX_HEADER_ROW)))


def _as_in_excel(value: object) -> object:
    found = isinstance(value, str) and _DURATION.fullmatch(value)
    return "{}{}:{}:{}".format(*found.groups()) if found else value


class Workbook:
    def __init__(self, path: Path) -> None:
        self._is_ods = path.suffix == ".ods"
        self.path = with_named_sheets(path) if self._is_ods else path
        with _as_refusal():
            self._book = CalamineWorkbook.from_path(self.path)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self._names = [sheet.name for sheet in sheets]
        self.visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]

    def named(self, setting: str | None) -> list[str]:
        """The sheets that `sheet` allows. A hidden one must be given by its name."""
        if setting in (None, ALL):
            return self.visible
        wanted = str(setting).strip()
        names = [name for name in self._names if name.strip().casefold() == wanted.casefold()]
        if names := names or [name for name in self.visible if matches(name.strip(), wanted)]:
            return names
        raise Refusal(
            f"no sheet matches `sheet`, which is {quote(wanted)}. The workbook has "
            f"{listed(list(map(quote, self._names)))}."
        )

    def sheet(self, name: str) -> Sheet:
        with _as_refusal():
            cells = self._book.get_sheet_by_name(name, load_merged_cells=False)
        if cells.end and (cells.end[0] + 1) * (cells.end[1] + 1) > MAX_SHEET_CELLS:
            raise _too_many_cells()
        return Sheet(name, cells, self._is_ods)


def heads(path: Path, setting: str | None) -> Iterator[tuple[str, list[list[str]]]]:
    """The first rows of each sheet that `sheet` allows."""
    book = Workbook(path)
    return ((name, book.sheet(name).head) for name in book.named(setting))


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise Refusal(PASSWORD) from None
    except BaseException as error:
        # A panic in calamine is no Exception, and has no class to import.
        is_damage = isinstance(error, CalamineError | ValueError | OSError)
        if not is_damage and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error):
            raise _too_many_cells() from None
        raise Refusal(
            "the file is a damaged workbook, or another kind of document. Send it again, or save "
            "it as xlsx or CSV."
        ) from None


def _too_many_cells() -> Refusal:
    return Refusal(
        f"a sheet spans over {MAX_SHEET_CELLS:,} cells, which is the limit. Delete any stray "
        "values far from the table, or save the sheet as CSV."
    )
