"""A profile. docs/profile.md defines each statistic. One that is undefined is None, never NaN."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal

Number = int | float | Decimal
Value = str | bool | Number | date | datetime


@dataclass(frozen=True)
class Frequency:
    value: Value
    count: int


@dataclass(frozen=True)
class Bin:
    """From `low`, up to but not including `high`."""

    low: Number | date
    high: Number | date
    count: int


@dataclass(frozen=True)
class Distribution:
    """Of a column's numbers, or of the lengths of its texts."""

    min: Number | None = None
    max: Number | None = None
    range: Number | None = None
    sum: Number | None = None
    mean: float | None = None
    median: Number | None = None
    mode: Number | None = None
    standard_deviation: float | None = None
    variance: float | None = None
    skewness: float | None = None
    kurtosis: float | None = None
    percentiles: dict[int, Number] = field(default_factory=dict)
    """5, 25, 75 and 95."""
    interquartile_range: Number | None = None
    median_absolute_deviation: float | None = None
    zeros: int = 0
    smallest: list[Number] = field(default_factory=list)
    largest: list[Number] = field(default_factory=list)
    outliers: int = 0
    outlier_samples: list[Frequency] = field(default_factory=list)
    histogram: list[Bin] = field(default_factory=list)
    """Bins of one width, with the empty ones."""
    z_scores: list[Bin] = field(default_factory=list)
    """Bins one standard deviation wide, without the empty ones."""


@dataclass(frozen=True)
class Dates:
    earliest: date | None
    latest: date | None
    unit: str
    """Of the histogram: hour, day, week, month or year. A bin may span several years."""
    histogram: list[Bin]


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    count: int
    """Rows that have a value. With `missing` and `unreadable`, it adds up to all rows."""
    missing: int
    unreadable: int = 0
    """Values of a file that did not read as `type`."""
    unreadable_examples: list[str] = field(default_factory=list)
    distinct: int = 0
    unique: int = 0
    entropy: float | None = None
    most_common: list[Frequency] = field(default_factory=list)
    patterns: list[Frequency] = field(default_factory=list)
    reads_as: dict[str, float] = field(default_factory=dict)
    """By type, the share of the column's texts that read as it, from 0 to 1."""
    numbers: Distribution | None = None
    lengths: Distribution | None = None
    dates: Dates | None = None


@dataclass(frozen=True)
class Correlation:
    first: str
    second: str
    pearson: float | None


@dataclass(frozen=True)
class Profile:
    source: str
    """A table's name, or a file's."""
    rows: int
    duplicate_rows: int
    columns: list[Column]
    correlations: list[Correlation]
    """Each pair of the first ten number columns, once."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what was profiled. They quote no value."""
    has_values: bool = True

    def without_values(self) -> "Profile":
        """For a published copy: counts, lengths and shapes, and no value of any row."""
        return replace(self, columns=list(map(_without_values, self.columns)), has_values=False)


def _without_values(column: Column) -> Column:
    """Even a sum is one row's value, in a column that is otherwise zero."""
    numbers, dates = column.numbers, column.dates
    return replace(
        column,
        most_common=[],
        patterns=[],
        unreadable_examples=[],
        numbers=numbers
        and Distribution(
            skewness=numbers.skewness,
            kurtosis=numbers.kurtosis,
            zeros=numbers.zeros,
            outliers=numbers.outliers,
            histogram=_numbered(numbers.histogram),
            z_scores=numbers.z_scores,
        ),
        dates=dates and Dates(None, None, dates.unit, _numbered(dates.histogram)),
    )


def _numbered(bins: list[Bin]) -> list[Bin]:
    """The edges of a narrow bin name the values in it."""
    return [Bin(number, number + 1, each.count) for number, each in enumerate(bins)]
