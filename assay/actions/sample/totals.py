"""Telling a totals row under the data from a last row that only resembles one."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from assay.actions.sample.columns import InferredColumn

_WORDS = (
    "totals?|totaux|totale[ns]?|totaal|totalt|sum|summe|summa|suma|somme|som|gesamt(summe|betrag)?"
    "|insgesamt|razem|итого|всего|合计|合計|总计"
)
_TOTAL = re.compile(rf"(?P<start>\W*(\w+ )?(sub[- ]?)?({_WORDS}))\b.{{0,40}}", re.IGNORECASE)
_OTHER_SUMMARY = re.compile(r"(average|avg|mean|median|count|min|max|tax|vat)\b", re.IGNORECASE)


@dataclass(frozen=True)
class FooterRow:
    row: int
    cells: dict[str, str]
    """Those that are filled, by column name."""
    sums: tuple[str, ...] = ()
    """The columns in which it has the sum of the rows above."""
    is_grand: bool = False
    """Whether it sums subtotals that stand among those rows."""

    @property
    def label(self) -> tuple[str, str] | None:
        """The column and the text of its first cell that starts with a word."""
        return next(((n, t) for n, t in self.cells.items() if re.match(r"\W*[^\W\d]{2}", t)), None)

    @property
    def total_words(self) -> str | None:
        """Its label, as far as the word for total."""
        found = _TOTAL.fullmatch(self.label[1]) if self.label else None
        return found["start"] if found else None

    def gaps(self, columns: list[InferredColumn], rows: int) -> list[str]:
        """The columns that most rows fill, and this one does not."""
        return [c.name for c in columns if c.name not in self.cells and c.missing < rows / 2]


def possible_footer(tail: list[FooterRow], names: list[str]) -> list[FooterRow]:
    """Of the last rows, those from the first that may be totals. Only notes and sums follow it."""
    footer: list[FooterRow] = []
    for index in reversed(range(1, len(tail))):
        row = tail[index]
        if row.total_words:
            footer = tail[index:]
        elif not row.label:
            return footer or ([] if names[0] in row.cells else tail[index:])
        elif list(row.cells) != names[:1] and not _OTHER_SUMMARY.match(row.label[1]):
            break
    return footer


def summing_footer(
    tail: list[FooterRow],
    columns: list[InferredColumn],
    trials: dict[str, dict[str, Any]],
    rows: int,
) -> list[FooterRow]:
    """The last row with figures and any notes below it, if it sums the rest under any label.

    `trials` counted that row in. With no word for total, the sums must be too exact for chance.
    """
    for index in reversed(range(len(tail))):
        row = tail[index]
        if figures := _figures(row, trials):
            sums = [f for f, total in figures.values() if f and math.isclose(2 * f, total)]
            digits = sum(len(f"{abs(f):.15g}".replace(".", "").strip("0")) for f in sums)
            is_sure = digits >= (2 if row.gaps(columns, rows) else 3)
            has_rows = rows - len(tail[index:]) > 2
            return tail[index:] if is_sure and has_rows and len(sums) > len(figures) / 2 else []
        if len(row.cells) > 1:
            break
    return []


def _figures(row: FooterRow, trials: dict[str, dict[str, Any]]) -> dict[str, tuple[float, float]]:
    """By number column that the row fills, its figure and the column's sum."""
    pairs = {name: (dict(t["footer"]).get(row.row), t["total"]) for name, t in trials.items()}
    return {
        name: (figure, float(total))
        for name, (figure, total) in pairs.items()
        if figure is not None and total is not None
    }


def as_totals(
    row: FooterRow, columns: list[InferredColumn], trials: dict[str, dict[str, Any]], rows: int
) -> FooterRow | None:
    """The row with its `sums`, if it is totals.

    A label is not enough, since Total is also a brand: the figures or the gaps must agree with it.
    """
    sums, exceeds, figures = [], False, 0
    is_grand = "grand" in (row.total_words or "").lower()
    for name, (figure, total) in _figures(row, trials).items():
        figures += 1
        exceeds |= figure > total
        is_grand |= rows > 3 and figure != 0 and math.isclose(2 * figure, total)
        # Rows may have been rounded, and an unreadable one is not in our sum.
        is_sum = math.isclose(figure, total, rel_tol=0.005 if row.label else 1e-9)
        if figure and (is_sum or (row.label and trials[name]["unreadable"] and figure > total)):
            sums.append(name)

    gaps = row.gaps(columns, rows)
    if not row.label:
        is_totals = bool(gaps) and len(sums) > figures / 2 and rows > 1
    else:
        name, text = row.label
        # A label where a number or a date belongs gets its row rejected in any case.
        is_misplaced = name in trials
        is_count = len(row.cells) == 1 and bool(re.search(r"\d", text))
        is_bare = text.rstrip(": ") == row.total_words and len(gaps) > 1
        agrees = len(sums) > figures / 2 or (
            bool(gaps) and (bool(sums) or exceeds or is_count or is_grand)
        )
        is_totals = is_misplaced or is_bare or agrees
    is_grand = is_grand and bool(gaps and row.label)
    return replace(row, sums=tuple(sums), is_grand=is_grand) if is_totals else None
