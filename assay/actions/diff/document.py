"""A diff in words and tables, for the terminal and for Markdown alike."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from assay.actions.diff.findings import (
    Change,
    DatasetDiff,
    Deliveries,
    Diff,
    Edits,
    Fate,
    Figure,
    Flips,
    Quoted,
    Record,
    Sample,
    TableDiff,
    TableRow,
)
from assay.output.formats import as_text
from assay.output.terminal import counted
from assay.output.wording import clipped

_MOST_FIGURES = 12
_LONGEST_TEXT = 200


Words = Sequence[str]


@dataclass(frozen=True)
class Line:
    words: Words
    style: str = "plain"
    """Or `title`, `heading`, `lead` (of a table), `aside`."""


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: list[list[Words]]
    numbers: Sequence[str] = ()
    """The headers of the columns to align on the right."""


Blocks = Iterator[Line | Grid]


def document(diff: Diff) -> Blocks:
    base = [Quoted(diff.base), f" ({diff.commit[:7]})"]
    yield Line(["Data diff against ", *base, ", on ", Quoted(diff.target)], "title")
    yield Line([_verdict(diff)])
    for note in diff.notes:
        yield Line([note], "aside")
    yield from _changes(diff.changes)
    for lookup in diff.lookups:
        yield from _table("Lookup ", lookup)
    for dataset in diff.datasets:
        if dataset.differs:
            yield from _dataset(dataset, diff.detail.values)
    for table in diff.gold:
        if table.differs:
            yield from _table("Model ", table)
    if diff.data_differs and not diff.detail.values:
        yield Line([])
        yield Line(["The values in single records are left out. --values shows them."], "aside")


def _verdict(diff: Diff) -> str:
    deliveries = sum(dataset.deliveries_compared for dataset in diff.datasets)
    over = counted(deliveries, "delivery", "deliveries")
    if not diff.data_differs:
        if not deliveries:
            same = "" if diff.differs else "No difference in the rules. "
            return f"{same}There is no data to compare."
        scope = " in the data" if diff.differs else ""
        models = counted(len(diff.gold), "gold model")
        return f"No difference{scope}: compared {over} and {models}."
    datasets = diff.datasets
    counts = [
        (sum(d.presence == "added" for d in datasets), "dataset is new", "datasets are new"),
        (sum(d.presence == "removed" for d in datasets), "dataset goes", "datasets go"),
        (
            sum(bool(d.columns) for d in datasets),
            "dataset changes columns",
            "datasets change columns",
        ),
        (sum(d.left_silver.count for d in datasets), "row leaves silver", "rows leave silver"),
        (sum(d.entered_silver.count for d in datasets), "row enters silver", "rows enter silver"),
        (sum(d.changed_values.count for d in datasets), "row changes", "rows change"),
        (sum(d.other_rejections.count for d in datasets), "rejection changes", "rejections change"),
        (
            sum(d.deliveries.count for d in datasets),
            "delivery changes status",
            "deliveries change status",
        ),
        (sum(table.differs for table in diff.gold), "gold model differs", "gold models differ"),
    ]
    return f"Over {over}: {', '.join(counted(*count) for count in counts if count[0])}."


def _value(value: Any) -> Words:
    if value is None:
        return ["NULL"]
    text = as_text(value)
    if _is_number(value):
        return [text]
    if text != text.strip() or text in ("", "NULL"):
        text = f'"{text}"'
    return [Quoted(clipped(text, _LONGEST_TEXT))]


def _optional(value: Any) -> Words:
    return [] if value is None else _value(value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float, Decimal)


def _joined(items: Sequence[Words], most: int = _MOST_FIGURES) -> Words:
    words = [word for item in items[:most] for word in (", ", *item)][1:]
    return words + [f" and {len(items) - most:,} more"] * (len(items) > most)


def _listed(sample: Sample[Any], grid: Grid) -> Blocks:
    """The grid without its empty columns, and how much it leaves out."""
    if not grid.rows:
        return
    used = [n for n in range(len(grid.header)) if any(row[n] for row in grid.rows)]
    rows = [[row[n] for n in used] for row in grid.rows]
    yield Grid([grid.header[n] for n in used], rows, grid.numbers)
    yield from _cut(sample)


def _cut(sample: Sample[Any]) -> Blocks:
    if sample.count > len(sample.examples):
        yield Line([f"Showing {len(sample.examples):,} of {sample.count:,}."], "aside")


def _changes(changes: Sample[Change]) -> Blocks:
    if not changes.count:
        return
    yield Line(["Rules and settings"], "heading")
    by_dataset: dict[str | None, list[list[Words]]] = {}
    for change in changes.examples:
        by_dataset.setdefault(change.dataset, []).append(_change(change))
    for dataset, rows in by_dataset.items():
        yield Line(["In ", Quoted(dataset) if dataset else "the project"], "lead")
        yield from _listed(Sample(), Grid(["What", "Before", "After"], rows))
    yield from _cut(changes)


def _change(change: Change) -> list[Words]:
    def settings(given: dict[str, Any]) -> Words:
        texts = (
            v if isinstance(v, str) else json.dumps(v, ensure_ascii=False, default=str)
            for v in given.values()
        )
        return _joined([_value(f"{key}: {text}") for key, text in zip(given, texts, strict=True)])

    what = [f"{change.change.capitalize()} {change.kind} ", Quoted(change.name)]
    unset = ["not set"] if change.change == "changed" and change.kind != "model" else []
    return [what, settings(change.before) or unset, settings(change.after) or unset]


def _heading(kind: str, found: DatasetDiff | TableDiff) -> Line:
    presence = "" if found.presence == "both" else f" ({found.presence})"
    return Line([kind, Quoted(found.name), presence], "heading")


def _figures(figure: Figure) -> list[Words]:
    """Before, after, and the difference."""
    return [_value(figure.before), _value(figure.after), _difference(figure)]


def _difference(figure: Figure) -> Words:
    before, after = figure.before, figure.after
    if before != after and all(_is_number(n) and math.isfinite(n) for n in (before, after)):
        return [f"{Decimal(str(after)) - Decimal(str(before)):+,f}"]
    return []


def _total(number: Any) -> Words:
    return [] if number is None else [f"{Decimal(str(number)):,f}"]


def _totals(named: list[tuple[Words, Figure]]) -> Blocks:
    shown = named[:_MOST_FIGURES]
    rows = [[name, _total(f.before), _total(f.after), _difference(f)] for name, f in shown]
    header = ["Total", "Before", "After", "Change"]
    yield from _listed(Sample(len(named), shown), Grid(header, rows, header[1:]))


def _dataset(dataset: DatasetDiff, has_values: bool) -> Blocks:
    yield _heading("Dataset ", dataset)
    yield from _totals([([f"{total.column} rows"], total) for total in dataset.totals])
    yield from _columns(dataset.columns)
    yield from _deliveries(dataset.deliveries)
    yield from _flips(dataset.left_silver, "row leaves silver", "rows leave silver")
    yield from _flips(dataset.entered_silver, "row enters silver", "rows enter silver")
    yield from _edits(dataset.changed_values, has_values)
    yield from _flips(
        dataset.other_rejections,
        "row stays out of silver, for another reason",
        "rows stay out of silver, for another reason",
    )


def _columns(types: list[Figure]) -> Blocks:
    shown = types[:_MOST_FIGURES]
    rows = [[_value(t.column), _optional(t.before), _optional(t.after)] for t in shown]
    grid = Grid(["Column", "Type before", "Type after"], rows)
    yield from _listed(Sample(len(types), shown), grid)


def _deliveries(deliveries: Deliveries) -> Blocks:
    if not deliveries.count:
        return
    newly: Counter[str] = Counter()
    for move in deliveries.moves:
        newly[move.after] += move.deliveries
    counts = (f"{counted(n, 'delivery is', 'deliveries are')} newly {s}" for s, n in newly.items())
    yield Line([", ".join(counts)], "lead")
    rows: list[list[Words]] = [
        [
            [*_value(d.file), " (", Quoted(d.delivery_id), ")"],
            [f"{d.rows:,}"],
            [f"{d.before} → {d.after}" if d.before else d.after],
            ["was: "] * (d.after == "published") + [*_value(d.reason)] if d.reason else [],
        ]
        for d in deliveries.examples
    ]
    yield from _listed(deliveries, Grid(["Delivery", "Rows", "Status", "Reason"], rows, ["Rows"]))


def _fate(fate: Fate) -> Words:
    if fate.place == "rejected":
        return ["rejected: ", *_value(fate.reason or fate.rules)]
    others = {
        "silver": [],
        "duplicate": ["superseded by another row or a newer snapshot"],
    }
    return others.get(fate.place, [f"its delivery is {fate.place}"])


def _record(record: Record) -> list[Words]:
    return [_optional(record.key), _value(record.file), [str(record.row)]]


def _flips(flips: Flips, one: str, many: str) -> Blocks:
    if not flips.count:
        return
    yield Line([counted(flips.count, one, many)], "lead")
    if flips.count > len(flips.examples):
        rows = [[[f"{c.rows:,}"], _fate(c.before), _fate(c.after)] for c in flips.causes.examples]
        yield from _listed(flips.causes, Grid(["Rows", "Before", "After"], rows, ["Rows"]))
    rows = [[*_record(flip), _fate(flip.before), _fate(flip.after)] for flip in flips.examples]
    yield from _listed(flips, Grid(["Key", "File", "Row", "Before", "After"], rows, ["Row"]))


def _edits(edits: Edits, has_values: bool) -> Blocks:
    if not edits.count:
        return
    columns = _joined([[Quoted(name), f" in {count:,}"] for name, count in edits.columns.items()])
    lead = counted(edits.count, "row changes", "rows change")
    yield Line([f"{lead} in silver: ", *columns], "lead")

    def cells(figure: Figure) -> list[Words]:
        if figure.column == "_warnings":
            return [_optional(figure.before), _optional(figure.after)]
        return _figures(figure)[:2] if has_values else [[], []]

    rows = [row for e in edits.examples for row in _by_column(_record(e), e.values, cells)]
    header = ["Key", "File", "Row", "Column", "Before", "After"]
    yield from _listed(edits, Grid(header, rows, ["Row"]))


def _by_column(
    labels: list[Words], figures: list[Figure], cells: Callable[[Figure], list[Words]]
) -> Iterator[list[Words]]:
    """A line for each figure of one row, of which the first names the row."""
    for figure in figures[:_MOST_FIGURES]:
        yield [*labels, [Quoted(figure.column)], *cells(figure)]
        labels = [[] for _ in labels]
    if len(figures) > _MOST_FIGURES:
        more = f"and {len(figures) - _MOST_FIGURES:,} more"
        yield [*labels, [more], *([] for _ in cells(figures[0]))]


def _table(kind: str, table: TableDiff) -> Blocks:
    yield _heading(kind, table)
    if table.grain:
        yield Line(
            ["Matched on ", *_joined([[Quoted(name)] for name in table.grain]), "."], "aside"
        )
    elif table.grain is None and table.rows_differing:
        yield Line(["Whole rows are compared: add a unique test to match them by key."], "aside")
    yield from _totals([(["rows"], table.rows), *(([Quoted(t.column)], t) for t in table.totals)])
    yield from _columns(table.columns)
    if table.changed.count:
        yield Line([counted(table.changed.count, "row changes", "rows change")], "lead")
        rows = [
            r for e in table.changed.examples for r in _by_column([_grain(e)], e.values, _figures)
        ]
        header = ["Key", "Column", "Before", "After", "Change"]
        yield from _listed(table.changed, Grid(header, rows, header[2:]))
    yield from _whole_rows(table.appeared, "after", "row appears", "rows appear")
    yield from _whole_rows(table.gone, "before", "row goes", "rows go")


def _grain(row: TableRow) -> Words:
    return _joined([_value(value) for value in row.grain.values()])


def _whole_rows(sample: Sample[TableRow], side: str, one: str, many: str) -> Blocks:
    if not sample.count:
        return
    yield Line([counted(sample.count, one, many)], "lead")
    rows = [
        [_grain(e), _joined([[Quoted(f.column), " ", *_value(getattr(f, side))] for f in e.values])]
        for e in sample.examples
    ]
    yield from _listed(sample, Grid(["Key", "Values"], rows))
