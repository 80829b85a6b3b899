"""Rejected rows as a workbook, with the bad cells marked."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from assay.actions.rejects.rows import Rejected
from assay.actions.report.faults import at_fault
from assay.output.workbook import Marked, Sheet, write_workbook
from glue_ingest.formats.names import IN_DOUBT

# Notes are slow to write and to open. Each row has its reason in a column too.
_MOST_ROWS_WITH_NOTES = 5_000


def write_marked(rejected: Rejected, path: Path) -> None:
    names = [*rejected.names, "assay_format"] + [IN_DOUBT] * rejected.is_in_doubt
    write_workbook(path, [Sheet(rejected.dataset.name, names, _rows(rejected))])


def _rows(rejected: Rejected) -> Iterator[list[object]]:
    columns_of = cache(lambda rule: at_fault(rejected.dataset, [rule]))
    places = {name: place for place, name in enumerate(rejected.names)}
    for number, row in enumerate(rejected):
        bad = [name for rule in row.rules for name in columns_of(rule) if name in places]
        note = row.reason if bad and number < _MOST_ROWS_WITH_NOTES else ""
        for place in {places[name] for name in bad or ["failure_reason"]}:
            row.cells[place] = Marked(row.cells[place], note)
        yield [*row.cells, "workbook"] + [";"] * rejected.is_in_doubt
