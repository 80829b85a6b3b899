"""Finding the formulas of an ods file that were saved without their values."""

import re
from itertools import chain, pairwise
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from glue_ingest.formats.archive import chunks_of
from glue_ingest.formats.refusal import MAX_COLUMNS

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# A cell with nothing in it. Even a formula that gives no text is saved with an empty paragraph.
_BARE_FORMULA = re.compile(rb":formula=[^<]*(?:/>|>\s*</)")


def unsaved_ods_formulas(archive: ZipFile, sheet: str, height: int) -> dict[int, list[int]]:
    """The columns of each row that has any, counting rows from 1 and columns from 0."""
    content = archive.getinfo("content.xml")
    pairs = pairwise(chain([b""], chunks_of(archive, content)))
    if not any(_BARE_FORMULA.search(last[last.rfind(b"<") :] + chunk) for last, chunk in pairs):
        return {}
    found: dict[int, list[int]] = {}
    name, first = None, 1
    with archive.open(content) as file:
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
