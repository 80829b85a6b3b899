"""Finding the formulas of an xlsx or xls file that were saved without their values.

Scripts write such files. A spreadsheet works the values out on opening, but calamine gives an
empty cell, or the 0 that stands in for each.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from glue_ingest.formats.archive import chunks_of
from glue_ingest.formats.refusal import MAX_RECORD_BYTES
from glue_ingest.formats.workbook.cells import Sheet

_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>([^<]*)</[^>]*>)"
    rb"\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_ADDRESS = re.compile(rb"\br=.([A-Z]{1,3})([0-9]{1,7})")
_IS_STALE = re.compile(rb"fullCalcOnLoad=.(1|true)")
# XlsxWriter and its ports, which save 0 for each formula that the script gives no value.
_BY_XLSXWRITER = b'calcId="124519"'
# The record that names the file's author, as xlwt writes it.
_BY_XLWT = b"\x5c\x00\x70\x00" + b"None".ljust(112)


def unsaved_formulas(archive: ZipFile, sheet: str) -> dict[int, list[int]]:
    """The columns of each row that has any, counting rows from 1 and columns from 0."""
    try:
        workbook = archive.read("xl/workbook.xml")
        part = archive.getinfo(_part(workbook, archive.read("xl/_rels/workbook.xml.rels"), sheet))
    except (KeyError, ElementTree.ParseError):
        return {}
    is_stale = _IS_STALE.search(workbook)
    is_by_formula = is_stale and _BY_XLSXWRITER in workbook
    unsaved = []
    # A 0 is believed if a formula of its kind has another value. A kind is one filled down a
    # column, or all of the sheet's if their writer works out all or none.
    zeros: dict[bytes, list[bytes]] = {}
    believed = set()
    for attributes, formula, value in _formulas(chunks_of(archive, part)):
        if not value and b'"str"' not in attributes:
            unsaved.append(attributes)
        elif is_stale:
            place = attributes.partition(b" ")[0]
            kind = (place + formula).translate(None, b"0123456789") if is_by_formula else b""
            if value != b"0":
                believed.add(kind)
            elif kind not in believed:
                zeros.setdefault(kind, []).append(attributes)
    unsaved += [cell for kind in zeros.keys() - believed for cell in zeros[kind]]
    found: dict[int, list[int]] = {}
    for address in filter(None, map(_ADDRESS.search, unsaved)):
        column = sum(26**n * (letter - 64) for n, letter in enumerate(reversed(address[1])))
        found.setdefault(int(address[2]), []).append(column - 1)
    return found


def unsaved_xls_formulas(path: Path, sheet: Sheet) -> dict[int, list[int]]:
    """xlwt saves every formula as one that gives no text, and no other cell as empty text."""
    if _BY_XLWT not in path.read_bytes():
        return {}
    return {
        row: [column for column, value in enumerate(values) if value == ""]
        for row, values in enumerate(sheet.rows(), 1)
    }


def _part(workbook: bytes, relations: bytes, sheet: str) -> str:
    ids = {
        element.get("name"): value
        for element in ElementTree.fromstring(workbook).iterfind(".//{*}sheet")
        for name, value in element.items()
        if name.endswith("}id")
    }
    targets = {each.get("Id"): each.get("Target", "") for each in ElementTree.fromstring(relations)}
    target = targets[ids[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _formulas(chunks: Iterator[bytes]) -> Iterator[tuple[bytes, bytes, bytes]]:
    rest = b""
    for chunk in chunks:
        rows, _, rest = (rest[-MAX_RECORD_BYTES:] + chunk).rpartition(b"row>")
        if b"f>" in rows or b"shared" in rows:
            yield from _FORMULA.findall(rows)
