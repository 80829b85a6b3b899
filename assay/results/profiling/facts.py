"""From the rows that the profile's queries give to a `Column`."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal, localcontext
from typing import Any, NamedTuple

from assay.results.profiling.model import Bin, Column, Dates, Distribution, Frequency, Number

_MOST_YEAR_BINS = 40
_NOISE = 1e-12
_LARGEST_DOUBLE = Decimal(repr(sys.float_info.max))


class Fact(NamedTuple):
    value: Any
    """One of the column's values, as text."""
    number: Any
    ordinal: Any
    """A rank, or a bin."""
    band: Any
    """A z-score, rounded down."""


Facts = dict[str, list[Fact]]

_PARSERS: dict[str, Callable[[str], Any]] = {
    "varchar": str,
    "boolean": lambda text: text == "true",
    "date": date.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "integer": int,
    "bigint": int,
    "double": float,
}


def finite(number: float | Decimal | None) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None


def coefficient(number: float | None) -> float | None:
    """A statistic with no unit, without the rounding error that makes -1.9862e-15 of 0."""
    number = finite(number)
    return 0.0 if number is not None and abs(number) < _NOISE else number


def read_column(name: str, kind: str, rows: int, facts: Facts) -> Column:
    if not facts:
        return Column(name, kind, count=0, missing=rows)
    count = int(facts["count"][0].number)
    # The default of 28 digits would round the widest decimals.
    with localcontext(prec=80):
        distribution = _distribution(kind, count, facts) if "width" in facts else None
    parse = _PARSERS.get(kind, Decimal)
    return Column(
        name,
        kind,
        count=count,
        missing=rows - count,
        distinct=int(facts["distinct"][0].number),
        unique=int(facts["unique"][0].number),
        entropy=max(0.0, facts["entropy"][0].number),
        most_common=_ranked(facts["common"], parse),
        patterns=_ranked(facts["pattern"], str),
        reads_as=_readings(facts, count) if kind == "varchar" else {},
        numbers=None if kind == "varchar" else distribution,
        lengths=distribution if kind == "varchar" else None,
        dates=_dates(facts, parse) if "period" in facts else None,
    )


def _readings(facts: Facts, count: int) -> dict[str, float]:
    kinds = ("integer", "number", "date", "boolean")
    return {kind: sum(fact.number for fact in facts[f"as_{kind}"]) / count for kind in kinds}


def _ranked(facts: Iterable[Fact], parse: Callable[[str], Any]) -> list[Frequency]:
    ranked = sorted(facts, key=lambda fact: fact.ordinal)
    return [Frequency(parse(fact.value), int(fact.number)) for fact in ranked]


def _distribution(kind: str, count: int, facts: Facts) -> Distribution:
    """The SQL finds the values and the moments. What is left is arithmetic that could overflow."""

    def exact(name: str) -> Decimal:
        return Decimal(facts[name][0].value)

    def number(name: str) -> Decimal:
        return Decimal(repr(facts[name][0].number or 0))

    def typed(value: Decimal | str) -> Any:
        value = Decimal(value)
        if kind == "double":
            return finite(value)
        if kind.startswith("decimal"):
            return value
        return int(value) if value == int(value) else value

    def percentile(percent: int) -> Decimal:
        below, above = exact(f"below_{percent}"), exact(f"above_{percent}")
        step = (above - below) * ((count - 1) * percent % 100) / 100
        return below + step

    def listed(end: str) -> list[Number]:
        found = (facts[f"{end}_{rank}"][0].value for rank in range(1, 6))
        return [typed(text) for text in found if text is not None]

    if facts["sum"][0].value is None:
        total = (exact("origin") + number("mean_offset")) * count
    else:
        total = exact("sum")
    # Doubles that cancel out, such as 0.1, 0.2 and -0.3, leave a rounding error behind.
    if kind == "double" and abs(total) < _NOISE * min(float(number("half_range")), 1000):
        total = Decimal(0)
    deviation = number("deviation") * number("half_range") if count > 1 else None
    outliers = facts["outlier"] + facts["outliers"]
    cells = facts["cell"] + outliers
    return Distribution(
        min=typed(exact("smallest_1")),
        max=typed(exact("largest_1")),
        range=typed(exact("largest_1") - exact("smallest_1")),
        sum=typed(total) if facts["sum"][0].value else finite(total),
        mean=finite(total / count),
        median=typed(percentile(50)),
        mode=typed(exact("mode")),
        standard_deviation=finite(deviation),
        variance=finite(deviation and deviation**2),
        skewness=coefficient(facts["skewness"][0].number),
        kurtosis=coefficient(facts["kurtosis"][0].number),
        percentiles={percent: typed(percentile(percent)) for percent in (5, 25, 75, 95)},
        interquartile_range=typed(percentile(75) - percentile(25)),
        median_absolute_deviation=finite(number("half_median_deviation") * 2),
        zeros=int(number("zeros")),
        smallest=listed("smallest"),
        largest=listed("largest"),
        outliers=sum(int(cell.number) for cell in outliers),
        outlier_samples=_samples(facts["outlier"], typed, total / count),
        histogram=_histogram(cells, Decimal(f"{number('width'):.0e}"), typed),
        z_scores=_z_scores(cells),
    )


def _samples(facts: list[Fact], typed: Callable[[str], Any], mean: Decimal) -> list[Frequency]:
    furthest = sorted(facts, key=lambda f: (-abs(Decimal(f.value) - mean), Decimal(f.value)))
    return [Frequency(typed(fact.value), int(fact.number)) for fact in furthest]


def _totals(cells: Iterable[tuple[float | None, float]]) -> Counter[int]:
    totals: Counter[int] = Counter()
    for key, count in cells:
        if key is not None:
            totals[int(key)] += int(count)
    return totals


def _histogram(cells: list[Fact], width: Decimal, typed: Callable[[Decimal], Any]) -> list[Bin]:
    def edge(ordinal: int) -> Any:
        # The outer edge of the largest doubles is no double.
        value = max(-_LARGEST_DOUBLE, min(ordinal * width, _LARGEST_DOUBLE))
        return typed(Decimal(f"{value:f}"))

    counts = _totals((cell.ordinal, cell.number) for cell in cells)
    return [Bin(edge(i), edge(i + 1), counts[i]) for i in range(min(counts), max(counts) + 1)]


def _z_scores(cells: list[Fact]) -> list[Bin]:
    counts = _totals((cell.band, cell.number) for cell in cells)
    return [Bin(band, band + 1, count) for band, count in sorted(counts.items())]


def _dates(facts: Facts, parse: Callable[[str], Any]) -> Dates:
    unit = ("hour", "day", "week", "month", "year")[int(facts["period"][0].ordinal)]
    counts = {datetime.fromisoformat(fact.value): int(fact.number) for fact in facts["period"]}
    low, last = min(counts), max(counts)
    years = (last.year - low.year) // _MOST_YEAR_BINS + 1
    bins = []
    while low <= last:
        high = _next(low, unit, years)
        count = sum(n for start, n in counts.items() if low <= start < high)
        bins.append(
            Bin(low, high, count) if unit == "hour" else Bin(low.date(), high.date(), count)
        )
        low = high
    return Dates(parse(facts["earliest"][0].value), parse(facts["latest"][0].value), unit, bins)


def _next(start: datetime, unit: str, years: int) -> datetime:
    try:
        if unit == "year":
            return start.replace(year=start.year + years)
        if unit == "month":
            return (start + timedelta(days=31)).replace(day=1)
        return start + timedelta(**{f"{unit}s": 1})
    except (OverflowError, ValueError):
        # 9999-12-31 often stands for "no end".
        return datetime.max  # noqa: DTZ901
