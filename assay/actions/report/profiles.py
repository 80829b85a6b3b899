"""A profile, laid out as labelled figures and charts."""

from datetime import date, datetime, timedelta
from typing import Any

from assay.actions.report.charts import Chart
from assay.output.wording import clipped, day, number, percent
from assay.results.profiling import Column, Distribution, Frequency, Profile

Figures = dict[str, str]

_LONGEST_VALUE = 60


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, date):
        return day(value)
    return clipped(value, _LONGEST_VALUE) if isinstance(value, str) else number(value)


def headline_figures(column: Column) -> Figures:
    """The few that a column's card shows unopened."""
    figures = {"Missing": _share(column.missing, column), "Distinct": number(column.distinct)}
    if column.unreadable:
        figures["Unreadable"] = _share(column.unreadable, column)
    if numbers := column.numbers:
        figures |= _of(Min=numbers.min, Max=numbers.max, Median=numbers.median, Mean=numbers.mean)
    if dates := column.dates:
        figures |= _of(Earliest=dates.earliest, Latest=dates.latest)
    return figures


def other_figures(column: Column) -> Figures:
    figures = _of(Values=column.count, Seen_once=column.unique, Entropy=column.entropy)
    figures |= {f"Reads as {kind}": percent(s) for kind, s in column.reads_as.items() if s}
    if column.unreadable_examples:
        figures["Unreadable, such as"] = "; ".join(map(shown, column.unreadable_examples))
    if numbers := column.numbers:
        figures |= _of(
            Zeros=numbers.zeros,
            Outliers=numbers.outliers,
            Skewness=numbers.skewness,
            Kurtosis=numbers.kurtosis,
        )
        figures |= _spread(numbers)
    if lengths := column.lengths:
        figures |= _of(
            Shortest=lengths.min,
            Longest=lengths.max,
            Mean_length=lengths.mean,
            Median_length=lengths.median,
            Commonest_length=lengths.mode,
            Length_deviation=lengths.standard_deviation,
            Length_outliers=lengths.outliers,
        )
    return figures


def _spread(numbers: Distribution) -> Figures:
    figures = _of(
        Sum=numbers.sum,
        Mode=numbers.mode,
        Range=numbers.range,
        Standard_deviation=numbers.standard_deviation,
        Variance=numbers.variance,
        Interquartile_range=numbers.interquartile_range,
        Median_absolute_deviation=numbers.median_absolute_deviation,
    )
    figures |= {f"{rank}th percentile": number(v) for rank, v in numbers.percentiles.items()}
    ends = {"Smallest": numbers.smallest, "Largest": numbers.largest}
    return figures | {name: "; ".join(map(number, end)) for name, end in ends.items() if end}


def _of(**values: object) -> Figures:
    return {name.replace("_", " "): shown(v) for name, v in values.items() if v is not None}


def _share(count: int, column: Column) -> str:
    rows = column.count + column.missing + column.unreadable
    return f"{count:,} ({percent(count / rows)})" if count else "0"


def frequency_lists(column: Column) -> dict[str, list[Frequency]]:
    lists = {"Commonest values": column.most_common, "Commonest patterns": column.patterns}
    if numbers := column.numbers:
        bands = [Frequency(f"{band.low} to {band.high}", band.count) for band in numbers.z_scores]
        lists |= {"Outliers": numbers.outlier_samples, "Z-scores": bands}
    return {title: frequencies for title, frequencies in lists.items() if frequencies}


def histogram(column: Column, has_values: bool) -> Chart | None:
    """In a published copy the bins are only numbered, so they get no labels."""
    source = column.numbers or column.dates or column.lengths
    if source is None or not source.histogram:
        return None
    is_labelled = has_values or source is column.lengths
    bins = source.histogram
    edges = [each.low for each in bins] + [bins[-1].high]
    return {
        "kind": "histogram",
        "name": "Length in characters" if source is column.lengths else "",
        "values": [each.count for each in bins],
        "edges": list(map(_edge, edges)) if is_labelled else [],
        "isDiscrete": _holds_one_value(bins[0].low, bins[0].high),
    }


def _holds_one_value(low: Any, high: Any) -> bool:
    return type(low) in (int, date) and high - low in (1, timedelta(days=1))


def _edge(value: Any) -> str:
    return f"{value.day} {value:%b %H:%M}" if isinstance(value, datetime) else shown(value)


def correlation_matrix(profile: Profile) -> dict[str, dict[str, float | None]]:
    matrix: dict[str, dict[str, float | None]] = {}
    for pair in profile.correlations:
        matrix.setdefault(pair.first, {})[pair.second] = pair.pearson
        matrix.setdefault(pair.second, {})[pair.first] = pair.pearson
    return matrix
