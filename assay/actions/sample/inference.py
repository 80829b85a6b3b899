"""Inferring a landed file's columns. The macros read the values, and this weighs their counts."""

from collections.abc import Iterable
from dataclasses import dataclass

from assay.actions.sample.columns import Choices, InferredColumn
from assay.actions.sample.doubts import LIKELY_ZONES, Context, proven_marks
from assay.actions.sample.evidence import Evidence, by_column
from assay.actions.sample.files import SampleFile
from assay.actions.sample.proposals import MORE_NULL_WORDS, propose
from assay.actions.sample.units import possible_units
from assay.actions.sample.warm import Scratch, open_scratch
from assay.output.terminal import counted

_FIRST_ROWS = 8
_MOST_NAMED = 5

# By the engine's code, the findings that hold a file. They quote no value.
CONTRADICTIONS = {
    "wrong_total": "is a total that does not agree with the rows, so the file may be cut short",
    "other_header": "is a second header, whose columns differ from the first",
    "other_date_order": "has a date in another order than --date-order says",
    "other_decimal_mark": "has another decimal mark than --decimal-mark says",
    "other_encoding": "has text in another encoding than --encoding says",
}


@dataclass(frozen=True)
class Inference:
    columns: list[InferredColumn]
    rows: int
    """Those that are data, well formed and not units."""
    malformed: int
    not_data: dict[int, str]
    """By row, what a build would find it to be, such as `total`. They play no part in `columns`."""
    units_row: int | None = None
    """A row of units under the header, which plays no part either."""

    @property
    def is_data(self) -> str:
        """In SQL, whether a record is one of the `rows`."""
        return _is_data(self.not_data, self.units_row)


def not_data_note(rows: list[int]) -> str:
    """Such as: 2 rows that are not data (rows 4, 9)."""
    named = ", ".join(map(str, rows[:_MOST_NAMED])) + ", …" * (len(rows) > _MOST_NAMED)
    count = counted(len(rows), "row that is", "rows that are")
    return f"{count} not data, such as totals ({'rows' if rows[1:] else 'row'} {named})"


def _is_data(not_data: Iterable[int], units_row: int | None) -> str:
    rows = ", ".join(map(str, [*not_data, units_row or 0]))
    return f"_parse_error is null and _source_row not in ({rows})"


class Inferrer:
    """Keeps its surveys, so that answering an ambiguity does not repeat them."""

    def __init__(self, file: SampleFile) -> None:
        self._file = file
        self._surveys: dict[str, list[Evidence]] = {}
        with open_scratch(file) as scratch:
            head = scratch.call("sample_head", most=_FIRST_ROWS)
            self._clued: list[int] = scratch.call("sample_clues")
        names = [column.name for column in file.columns]
        self._units = possible_units(
            [{name: text for name in names if (text := (row[name] or "").strip())} for row in head]
        )
        self._units_row = head[0]["_source_row"] if self._units else None

    def infer(self, choices: Choices) -> Inference:
        with open_scratch(self._file) as scratch:
            return self.infer_in(scratch, choices)

    def infer_in(self, scratch: Scratch, choices: Choices) -> Inference:
        """Types decide which rows are totals, and a total's label can spoil a column's type.

        So start without the rows that might not be data, and repeat until the two agree.
        """
        left_out, tried = self._clued, []
        while left_out not in tried:
            columns = self._propose(scratch, _is_data(left_out, self._units_row), choices)
            if self._units_row and all(
                c.type == "varchar" for c in columns if c.name in self._units
            ):
                # Only a typed column would reject the row, so here it is data.
                self._units_row = None
                continue
            tried.append(left_out)
            inference = self._read(scratch, columns)
            left_out = list(inference.not_data)
        return inference

    def _propose(self, scratch: Scratch, is_data: str, choices: Choices) -> list[InferredColumn]:
        file = self._file
        if is_data not in self._surveys:
            scratch.count_cells(is_data)
            survey = scratch.call("survey_sample", blanks=MORE_NULL_WORDS, zones=LIKELY_ZONES)
            self._surveys[is_data] = by_column(survey, len(file.columns))
        evidence = self._surveys[is_data]
        [(rows,)] = scratch.query(f"select count(*) from {file.relation} where {is_data}")
        separator = file.manifest.separator or ","
        context = Context(rows, separator, proven_marks(evidence, rows), choices)
        described = zip(file.manifest.header, file.columns, evidence, strict=True)
        return [propose(header, named, found, context) for header, named, found in described]

    def _read(self, scratch: Scratch, columns: list[InferredColumn]) -> Inference:
        """Read the file as a build would, and note in each column what became of its values."""
        found = scratch.call(
            "try_sample",
            columns=[column.described for column in columns],
            units_row=self._units_row or 0,
            keeps_rows=scratch.keeps_rows,
        )
        counts = found["counts"]
        for column in columns:
            if trial := counts.get(column.name):
                column.unreadable = trial["unreadable"]
                column.unreadable_examples = found["examples"].get(column.name, [])
                column.missing = counts["_rows"] - trial["readable"] - trial["unreadable"]
                column.lowest = trial["lowest"]
        not_data = {row["_source_row"]: row["finding"] for row in found["not_data"]}
        not_data = dict(sorted(not_data.items()))
        rest = self._file.manifest.rows_read - counts["_rows"] - len(not_data)
        malformed = rest - bool(self._units_row and self._units_row not in not_data)
        return Inference(columns, counts["_rows"], malformed, not_data, self._units_row)
