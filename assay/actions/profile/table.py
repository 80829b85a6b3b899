"""A profile at the terminal: a line or two for each column, then what is worth a look."""

import math
from collections.abc import Iterator
from decimal import Decimal

from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from assay.output.formats import as_text
from assay.output.terminal import counted, printable
from assay.output.wording import percent, unpadded
from assay.results.profiling.model import Bin, Column, Frequency, Number, Profile

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 21
_WIDE = 110
_FEW_VALUES = 3
_LONGEST_VALUE = 24
_STRONG_CORRELATION = 0.7
_MOSTLY = 0.8


class _Listed:
    """As many of the items as fit on one line."""

    def __init__(self, items: list[str], start: str = "") -> None:
        self._items = items
        self._start = start

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for shown in range(len(self._items), 0, -1):
            rest = ["…"] * (shown < len(self._items))
            line = self._start + ", ".join(self._items[:shown] + rest)
            if cell_len(line) <= options.max_width:
                break
        yield Text(line)


def write_table(profile: Profile, console: Console) -> None:
    duplicates = profile.duplicate_rows
    heading = Text.assemble(
        (printable(profile.source), "bold"),
        f": {counted(profile.rows, 'row')}, {counted(len(profile.columns), 'column')}, ",
        (counted(duplicates, "duplicate row"), "yellow") if duplicates else "no duplicate rows",
    )
    notes = [Text(printable(note), "dim") for note in profile.notes]
    parts: list[RenderableType] = [heading, *notes, "", _columns(profile, console.width), ""]
    if findings := list(_findings(profile)):
        listed = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        listed.add_column(max_width=console.width // 4, overflow="fold")
        listed.add_column(overflow="fold")
        for name, finding in findings:
            listed.add_row(Text(printable(name)), Text(printable(finding)))
        parts += [Text("Worth a look", "bold"), listed, ""]
    hint = Text("For every statistic, use --format json or --format html.", "dim")
    console.print(Group(*parts, hint), soft_wrap=False)


def _columns(profile: Profile, width: int) -> Table:
    """A narrow window has the type under the name, and the histogram under the values."""
    is_wide = width >= _WIDE
    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, expand=True
    )
    table.add_column("Column", max_width=width // 4, overflow="fold")
    if is_wide:
        table.add_column("Type", no_wrap=True)
    table.add_column("Missing", justify="right", no_wrap=True)
    table.add_column("Distinct", justify="right", no_wrap=True)
    table.add_column("Values" if profile.has_values else "", overflow="fold", ratio=1)
    if is_wide:
        table.add_column("Histogram", no_wrap=True)
    for column in profile.columns:
        name, kind = Text(printable(column.name), "bold"), Text(column.type, "dim")
        missing = Text(_share(column.missing / profile.rows), "yellow") if column.missing else "0"
        counts = missing, f"{column.distinct:,}"
        values = _values(column) if profile.has_values else []
        bars = Text(_bars(column), "cyan")
        if is_wide:
            table.add_row(name, kind, *counts, Group(*values), bars)
        else:
            below = [bars] if bars else []
            table.add_row(Text.assemble(name, "\n  ", kind), *counts, Group(*values, *below))
    return table


def _values(column: Column) -> list[RenderableType]:
    if not column.count:
        return []
    if column.distinct == 1:
        return [Text(f"always {_shown(column.most_common[0].value)}")]
    if (numbers := column.numbers) and column.distinct > _FEW_VALUES:
        middle = {"median": numbers.median, "mean": numbers.mean, "sd": numbers.standard_deviation}
        return [
            Text(f"{_shown(numbers.min)} to {_shown(numbers.max)}"),
            _Listed([f"{name} {_rounded(value)}" for name, value in middle.items()]),
        ]
    if dates := column.dates:
        return [Text(f"{_shown(dates.earliest)} to {_shown(dates.latest)}")]
    # Where few values repeat, their patterns say more than their shares.
    if column.patterns and column.unique > column.count / 2:
        examples = [_shown(frequency.value) for frequency in column.most_common]
        return [_Listed(examples), _Listed(_shares(column.patterns, column.count), "patterns ")]
    return [_Listed(_shares(column.most_common, column.count))]


def _shares(frequencies: list[Frequency], total: int) -> list[str]:
    return [f"{_shown(f.value)} {_share(f.count / total)}" for f in frequencies]


def _bars(column: Column) -> str:
    spread = column.numbers or column.dates
    bins: list[Bin] = spread.histogram if spread and column.distinct > 1 else []
    step = math.ceil(len(bins) / _MOST_BARS) or 1
    counts = [sum(b.count for b in bins[i : i + step]) for i in range(0, len(bins), step)]
    return "".join(_BARS[math.ceil(8 * n / max(counts)) - 1] if n else " " for n in counts)


def _findings(profile: Profile) -> Iterator[tuple[str, str]]:
    for column in profile.columns:
        if column.unreadable:
            unread = counted(column.unreadable, "value")
            examples = ", ".join(map(_shown, column.unreadable_examples))
            such_as = f", such as {examples}" if examples else ""
            yield column.name, f"{unread} did not read as {column.type}{such_as}"
        if column.missing and not column.count + column.unreadable:
            yield column.name, "has no values"
        if column.type == "varchar" and column.reads_as:
            kind = max(column.reads_as, key=column.reads_as.__getitem__)
            if column.reads_as[kind] >= _MOSTLY:
                yield column.name, f"is text, and {_share(column.reads_as[kind])} reads as {kind}"
        if column.numbers and column.numbers.outliers:
            furthest = ", ".join(_shown(f.value) for f in column.numbers.outlier_samples[:3])
            outliers = counted(column.numbers.outliers, "value")
            named = f", furthest {furthest}" if furthest else ""
            yield column.name, f"{outliers} over 3 sd from the mean{named}"
    for pair in profile.correlations:
        if pair.pearson is not None and abs(pair.pearson) >= _STRONG_CORRELATION:
            yield pair.first, f"correlates with {pair.second}, r = {pair.pearson:.2f}"


def _shown(value: object) -> str:
    if isinstance(value, str):
        text = printable(value)
        if cell_len(text) > _LONGEST_VALUE:
            text = set_cell_size(text, _LONGEST_VALUE - 1).rstrip() + "…"
        return f'"{text}"'
    return unpadded(as_text(value)) if isinstance(value, Decimal) else as_text(value)


def _rounded(number: Number | None) -> str:
    if number is None:
        return "too large"
    if 1000 <= abs(float(number)) < 1e15:
        return f"{number:.0f}"
    return f"{float(number):.4g}"


def _share(share: float) -> str:
    """In whole percent, but for the smallest and largest shares."""
    return percent(round(share, 2) if 0.1 <= share <= 0.99 else share)
