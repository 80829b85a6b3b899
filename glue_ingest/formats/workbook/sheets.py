"""Which sheets hold the dataset, and their records. This runs in a process of its own."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress, islice
from pathlib import Path
from typing import Any

from python_calamine import CellError

from glue_ingest.formats.above import check_above
from glue_ingest.formats.archive import opened
from glue_ingest.formats.header import Header, Search, filled_width
from glue_ingest.formats.names import ROW_NAME
from glue_ingest.formats.records import Malformed, judge, units
from glue_ingest.formats.refusal import MAX_COLUMNS, MAX_HEADER_ROW, Refusal, Undecided, quote
from glue_ingest.formats.settings import Settings
from glue_ingest.formats.workbook.cells import ALL, TEXTS, TYPED, Sheet, Workbook, texts_of
from glue_ingest.formats.workbook.formulas import unsaved_formulas, unsaved_xls_formulas
from glue_ingest.formats.workbook.ods import unsaved_ods_formulas

_BATCH_CELLS = 100_000


@dataclass
class Batch:
    """Rows that follow one another, blank ones too."""

    first_row: int
    texts: dict[str, list[str]]
    typed: list[list[str]]
    """The sets of columns that rows have typed cells in. `choices` has each row's."""
    choices: list[int]
    malformed: dict[int, Malformed] = field(default_factory=dict)


def records(path: Path, settings: Settings, landed_at: str) -> Iterator[Header | Batch]:
    """The header, and then the batches. Rows are numbered on from one sheet to the next."""
    tables = _tables(book := Workbook(path), settings, landed_at)
    yield (whole := _together(tables))
    rows_above = 0
    for sheet, header in tables:
        unsaved = _unsaved(book.path, sheet)
        rows, row = islice(sheet.rows(), header.row, None), header.row + 1
        while batch := list(islice(rows, 1 + _BATCH_CELLS // max(sheet.cells.width, header.width))):
            lacking = [unsaved.get(row + index, []) for index in range(len(batch))]
            yield _batch(batch, header, whole, rows_above + row, lacking)
            row += len(batch)
        rows_above += row - 1


def _unsaved(path: Path, sheet: Sheet) -> dict[int, list[int]]:
    if path.suffix == ".xls":
        return unsaved_xls_formulas(path, sheet)
    if path.suffix not in (".xlsx", ".ods"):
        return {}
    with path.open("rb") as file, opened(file) as archive:
        if path.suffix == ".ods":
            return unsaved_ods_formulas(archive, sheet.name, (sheet.cells.end or (0, 0))[0] + 1)
        return unsaved_formulas(archive, sheet.name)


def _tables(book: Workbook, settings: Settings, landed_at: str) -> list[tuple[Sheet, Header]]:
    if (settings.sheet or not settings.header) and len(book.visible) == 1:
        only = book.sheet(book.visible[0])
        if only.head and ROW_NAME in only.head[0]:
            settings = settings.for_mended_rows()
    tables, refusals = [], []
    for sheet in filter(lambda sheet: sheet.head, map(book.sheet, book.named(settings.sheet))):
        search = Search(settings, landed_at)
        try:
            tables.append((sheet, _header(sheet, search)))
        except Refusal as refusal:
            found = len(search.closest.found) if search.closest else 0
            refusals.append((found, _in_sheet(sheet, refusal)))
            # A sheet that was asked for, or that is nearly the table, must not go missing.
            if settings.sheet and (settings.sheet != ALL or 2 * found > len(search.required)):
                raise refusals[-1][1] from None
    if len(tables) > 1 and not settings.sheet:
        names = [sheet.name for sheet, _ in tables]
        raise Undecided("several sheets have the columns", "sheet", names, ", a glob, or all")
    if not tables:
        empty = Refusal(
            "the workbook is empty, apart from any hidden sheet. To read one, set `sheet` to its "
            "name."
        )
        raise max(refusals, key=lambda each: each[0], default=(0, empty))[1]
    search = Search(settings, landed_at)
    for sheet, header in tables:
        if not header.row or settings.above_header == "skip":
            continue
        *above, own = map(search.candidate, range(1, header.row + 1), sheet.head)
        try:
            check_above(above, own, sheet.head[header.row :])
        except Refusal as refusal:
            raise _in_sheet(sheet, refusal) from None
    return tables


def _in_sheet(sheet: Sheet, refusal: Refusal) -> Refusal:
    return Refusal(f"in the sheet {quote(sheet.name)}, {refusal}")


def _header(sheet: Sheet, search: Search) -> Header:
    if not search.settings.header:
        header = search.by_position(max(map(filled_width, sheet.head)))
    else:
        # An unnamed column may be declared, and be empty today.
        padding = [""] * min(len(search.settings.columns), MAX_COLUMNS)
        rows = enumerate(sheet.head[:MAX_HEADER_ROW], 1)
        candidates = (search.candidate(row, cells + padding) for row, cells in rows)
        if (found := next(filter(search.accepts, candidates), None)) is None:
            raise search.refusal(len(sheet.head) <= MAX_HEADER_ROW)
        header = search.header(found)
    return replace(header, format="workbook", parts=(sheet.name,))


def _together(tables: list[tuple[Sheet, Header]]) -> Header:
    """One header, with every column of each sheet."""
    first = tables[0][1]
    cells: dict[str, str] = {}
    for sheet, header in tables:
        for name, cell in zip(header.columns, header.cells, strict=True):
            if units([cells.setdefault(name, cell)]) != units([cell]):
                raise Refusal(
                    f"the sheet {quote(sheet.name)} has {quote(cell)} where an earlier one has "
                    f"{quote(cells[name])}. Give them one unit, or set `sheet` to one of them."
                )
    unknown = dict.fromkeys(name for _, header in tables for name in header.unknown_columns)
    return replace(
        first,
        cells=tuple(cells.values()),
        columns=tuple(cells),
        unknown_columns=tuple(unknown),
        parts=tuple(sheet.name for sheet, _ in tables),
    )


def _batch(
    rows: list[list[Any]], header: Header, whole: Header, first: int, unsaved: list[list[int]]
) -> Batch:
    """Column by column, which is quicker. Only rows that may be malformed are looked at whole."""
    columns = list(islice(zip(*rows, strict=True), header.width + 1))
    texts, always, sometimes = {}, [], {}
    doubtful = {index for index, places in enumerate(unsaved) if places}
    for name, values in zip(header.columns, columns, strict=False):
        kinds = set(map(type, values))
        texts[name] = (
            list(map(TEXTS[type(values[0])], values)) if len(kinds) == 1 else texts_of(values)
        )
        if kinds & TYPED and str in kinds:
            sometimes[name] = [type(value) in TYPED for value in values]
        elif kinds & TYPED:
            always.append(name)
        if str in kinds and name in (header.columns[0], header.columns[-1]):
            doubtful |= {index for index, text in enumerate(texts[name]) if header.may_name(text)}
        if CellError in kinds:
            doubtful |= {index for index, value in enumerate(values) if type(value) is CellError}
    for beyond in columns[header.width :]:
        doubtful |= {index for index, value in enumerate(beyond) if value not in (None, "")}

    found: dict[tuple[bool, ...], int] = {}
    flags = zip(*sometimes.values(), strict=True) if sometimes else [()] * len(rows)
    choices = [found.setdefault(each, len(found)) for each in flags]
    typed = [always + list(compress(sometimes, each)) for each in found]
    faults = {i: _fault(rows[i], header, whole, unsaved[i]) for i in doubtful}
    return Batch(first, texts, typed, choices, {i: fault for i, fault in faults.items() if fault})


def _fault(
    values: list[Any], header: Header, whole: Header, unsaved: list[int]
) -> Malformed | None:
    fields = texts_of(values) + [""] * (header.width + 1 - len(values))
    # What stands apart, past an empty cell, is a note beside the table.
    fields = fields[: filled_width(fields) if fields[header.width].strip() else header.width]
    raw = io.StringIO()
    named = dict(zip(header.columns, fields, strict=False))
    csv.writer(raw).writerow(
        [named.get(name, "") for name in whole.columns] + fields[header.width :]
    )
    text = raw.getvalue().removesuffix("\r\n")
    for position, name in enumerate(header.columns):
        if name in header.unknown_columns:
            continue
        if position in unsaved:
            fix = "open the workbook in a spreadsheet, and save it"
            return Malformed(f"has a formula with no saved value in {name}: {fix}", text)
        if position < len(values) and isinstance(values[position], CellError):
            return Malformed(f"has the error {fields[position]} in {name}", text)
    record = judge(fields, text, header)
    return record if isinstance(record, Malformed) else None
