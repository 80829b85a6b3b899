"""What calamine misses in an ods file: sheets with no name, and formulas with no saved value."""

import re
from itertools import chain, count, pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from glue_ingest.formats.archive import chunks_of, opened
from glue_ingest.formats.refusal import MAX_COLUMNS

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# A cell with nothing in it. Even a formula that gives no text is saved with an empty paragraph.
_BARE_FORMULA = re.compile(rb":formula=[^<]*(?:/>|>\s*</)")
_UNNAMED = re.compile(rb"<table:table(?=[\s>])(?![^<]*\stable:name\s*=)(?=[^<]*<)")


def with_named_sheets(path: Path) -> Path:
    """The file, or a copy in which each sheet has a name."""
    with path.open("rb") as file, opened(file) as archive:
        if "content.xml" not in archive.namelist() or not _has(archive, _UNNAMED):
            return path
        # The tables of links to other programs have no names either, and are not sheets.
        sheets, *links = archive.read("content.xml").partition(b"<table:dde-links")
        numbers = count(1)
        named = _UNNAMED.sub(lambda m: m[0] + b' table:name="(sheet %d)"' % next(numbers), sheets)
        with ZipFile(copy := path.with_stem("named"), "w") as written:
            written.writestr("content.xml", b"".join([named, *links]))
            for name in {"mimetype", "META-INF/manifest.xml"}.intersection(archive.namelist()):
                written.writestr(name, archive.read(name))
    return copy


def unsaved_ods_formulas(archive: ZipFile, sheet: str, height: int) -> dict[int, list[int]]:
    """The columns of each row that has any, counting rows from 1 and columns from 0."""
    if not _has(archive, _BARE_FORMULA):
        return {}
    found: dict[int, list[int]] = {}
    name, first = None, 1
    with archive.open("content.xml") as file:
        for event, element in iterparse(file, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                name, first = element.get(f"{_TABLE}name"), 1
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                after = first + int(element.get(f"{_TABLE}number-rows-repeated", 1))
                if name == sheet and (columns := _unsaved(element)):
                    found |= dict.fromkeys(range(first, min(after, height + 1)), columns)
                first = after
                element.clear()
    return found


def _has(archive: ZipFile, tag: re.Pattern[bytes]) -> bool:
    pairs = pairwise(chain([b""], chunks_of(archive, archive.getinfo("content.xml"))))
    return any(tag.search(last[last.rfind(b"<") :] + chunk) for last, chunk in pairs)


def _unsaved(row: Element) -> list[int]:
    columns: list[int] = []
    first = 0
    for cell in row:
        after = first + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        has_value = len(cell) or any(key.endswith("value") for key in cell.attrib)
        if cell.get(f"{_TABLE}formula") and not has_value:
            columns += range(first, min(after, MAX_COLUMNS))
        first = after
    return columns
