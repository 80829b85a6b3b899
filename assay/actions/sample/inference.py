"""Inferring a landed file's columns. The macros read the values, and this weighs their counts."""

import glob
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from assay.actions.sample.columns import Choices, InferredColumn
from assay.actions.sample.evidence import Evidence, by_column
from assay.actions.sample.files import SampleFile
from assay.actions.sample.proposals import MORE_NULL_WORDS, Context, propose, proven_marks
from assay.actions.sample.totals import FooterRow, as_totals, possible_footer, summing_footer
from assay.actions.sample.units import possible_units

_END_ROWS = 8


@dataclass(frozen=True)
class Inference:
    columns: list[InferredColumn]
    rows: int
    """Those that are well formed and neither units nor in the footer."""
    malformed: int
    footer: list[FooterRow]
    """A totals row under the data, and any rows below it. They play no part in `columns`."""
    units_row: int | None = None
    """A row of units under the header, which plays no part either."""

    @property
    def is_data(self) -> str:
        """In SQL, whether a record is one of the `rows`."""
        apart = _apart(self.units_row, self.footer)
        return "_parse_error is null" + "".join(f" and _source_row <> {row}" for row in apart)


def _apart(units_row: int | None, footer: list[FooterRow]) -> tuple[int, ...]:
    return (*([units_row] if units_row else []), *(row.row for row in footer))


class Inferrer:
    """Keeps its surveys, so that answering an ambiguity does not repeat them."""

    def __init__(
        self,
        file: SampleFile,
        operation: Callable[..., Any],
        query: Callable[[str], list[dict[str, Any]]],
    ) -> None:
        self._file = file
        self._operation = operation
        self._names = [column.name for column in file.columns]
        self._path = glob.escape(str(file.rows))
        self._surveys: dict[tuple[int, ...], list[Evidence]] = {}
        records = f"from {file.relation} where _parse_error is null"
        self._well_formed: int = query(f"select count(*) as n {records}")[0]["n"]
        head, tail = (
            [self._filled(row) for row in query(f"{records} order by {order} limit {_END_ROWS}")]
            for order in ("_source_row", "_source_row desc")
        )
        self._tail = tail[::-1]
        self._footer = possible_footer(self._tail, self._names)
        self._units = possible_units([row.cells for row in head])
        self._units_row = head[0].row if self._units else None
        self._may_sum = True

    def infer(self, choices: Choices) -> Inference:
        while True:
            rows = self._well_formed - len(_apart(self._units_row, self._footer))
            columns, trials = self._columns(rows, choices)
            footer = self._footer
            if self._units_row and not trials.keys() & self._units:
                # Only a typed column would reject the row, so here it is data.
                self._units_row = None
            elif footer and not (totals := as_totals(footer[0], columns, trials, rows)):
                self._footer = possible_footer(footer, self._names)
            elif not footer and self._may_sum:
                self._may_sum = False
                self._footer = summing_footer(self._tail, columns, trials, rows)
                if not self._footer:
                    break
            else:
                footer = [totals, *footer[1:]] if footer and totals else []
                break
        malformed = self._file.manifest.rows_read - self._well_formed
        return Inference(columns, rows, malformed, footer, self._units_row)

    def _filled(self, record: dict[str, Any]) -> FooterRow:
        cells = {name: text for name in self._names if (text := (record[name] or "").strip())}
        return FooterRow(record["_source_row"], cells)

    def _columns(
        self, rows: int, choices: Choices
    ) -> tuple[list[InferredColumn], dict[str, dict[str, Any]]]:
        manifest, evidence = self._file.manifest, self._survey()
        context = Context(rows, manifest.separator or ",", proven_marks(evidence, rows), choices)
        described = zip(manifest.header, self._file.columns, evidence, strict=True)
        columns = [propose(header, named, found, context) for header, named, found in described]
        typed = [column for column in columns if column.type != "varchar"]
        trials = self._try(typed) if typed else {}
        for column in typed:
            trial = trials[column.name]
            column.unreadable, column.unreadable_examples = trial["unreadable"], trial["examples"]
            column.missing = rows - trial["readable"] - trial["unreadable"]
            column.lowest, column.highest = trial["lowest"], trial["highest"]
        return columns, trials

    def _survey(self) -> list[Evidence]:
        footer = _apart(self._units_row, self._footer)
        if footer not in self._surveys:
            survey = self._operation(
                "survey_sample",
                rows=self._path,
                names=self._names,
                footer=footer,
                blanks=MORE_NULL_WORDS,
            )
            self._surveys[footer] = by_column(survey, len(self._names))
        return self._surveys[footer]

    def _try(self, columns: list[InferredColumn]) -> dict[str, dict[str, Any]]:
        """Read every value as a build would."""
        declared = [
            {
                "name": c.name,
                "type": c.type,
                "settings": c.settings,
                "mark": "?" if c.ambiguity else ".",
            }
            for c in columns
        ]
        trials = self._operation(
            "try_sample",
            rows=self._path,
            columns=declared,
            footer=_apart(self._units_row, self._footer),
            watched=[row.row for row in self._tail],
        )
        return {columns[trial["place"]].name: trial for trial in trials}
