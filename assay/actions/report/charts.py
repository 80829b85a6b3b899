"""The numbers behind each chart. report.js draws them."""

from datetime import timedelta
from typing import Any

from assay.actions.report.facts import DatedDelivery, Facts, RuleHistory
from assay.output.terminal import printable
from assay.output.wording import clipped, day
from assay.results.profiling.facts import finite
from assay.results.rules import Result

Chart = dict[str, Any]

_MOST_SLOTS = 800


def with_gaps(facts: Facts, newest: list[DatedDelivery], most: int) -> list[DatedDelivery]:
    """These counted files and, by day, those that explain what is missing among them."""
    filled = {d.day for d in newest}
    gaps = [
        d
        for d in facts.deliveries
        if d.status == "refused" or (d.status in ("withdrawn", "duplicate") and d.day not in filled)
        if len(newest) == len(facts.counted) or d.day >= newest[0].day
    ]
    return sorted(newest + gaps[-most:], key=lambda d: d.day)


def slots(deliveries: list[DatedDelivery]) -> tuple[Chart, list[DatedDelivery | None]]:
    """An axis and the deliveries on it. A day with no file leaves a gap, where there is room."""
    by_day: dict[Any, list[DatedDelivery | None]] = {}
    for delivery in deliveries:
        by_day.setdefault(delivery.day, []).append(delivery)
    first, span = deliveries[0].day, (deliveries[-1].day - deliveries[0].day).days + 1
    has_room = span <= min(_MOST_SLOTS, 4 * len(by_day))
    days = [first + timedelta(n) for n in range(span)] if has_room else list(by_day)
    on_axis = [(when, d) for when in days for d in by_day.get(when) or [None]]
    axis = {
        "days": [day(when) for when, _ in on_axis],
        "files": [d and printable(clipped(d.source_file, 60)) for _, d in on_axis],
        "gaps": {at: d.status for at, (_, d) in enumerate(on_axis) if d and not d.counts},
    }
    return axis, [delivery for _, delivery in on_axis]


def trend_chart(on_axis: list[DatedDelivery | None], measure: str) -> Chart:
    points = [d.trend.get(measure) if d else None for d in on_axis]
    return _series(points) | {
        "kind": "bar" if measure == "rows_read" else "line",
        "name": "Rows read" if measure == "rows_read" else "Pass rate",
        "isShare": measure == "pass_rate",
        "markName": "Anomaly",
        "marked": [index for index, point in enumerate(points) if point and point.has_failed],
        "held": [index for index, d in enumerate(on_axis) if d and d.status == "held"],
    }


def rule_chart(on_axis: list[DatedDelivery | None], history: RuleHistory) -> Chart | None:
    results = [history.results.get(d.delivery_id) if d else None for d in on_axis]
    if sum(result is not None and result.metric is not None for result in results) < 2:
        return None
    is_share = history.rule.level == "row"
    return _series(results) | {
        "kind": "line",
        "name": "Rows that comply" if is_share else "Metric",
        "isShare": is_share,
        "markName": "Failed",
        "marked": [index for index, r in enumerate(results) if r and r.has_failed],
        "held": [],
    }


def largest_rejected_share(deliveries: list[DatedDelivery]) -> float:
    return max(d.rows_at_fault / (d.rows_read or 1) for d in deliveries)


def strip_bar(history: RuleHistory, delivery: DatedDelivery, tallest: float) -> tuple[str, int]:
    """A CSS class for passed, rejected rows or failed, and any height of its own in percent."""
    rule, result = history.rule, history.results.get(delivery.delivery_id)
    if result is None or result.outcome is None:
        return "", 0
    if result.outcome == "Passed":
        return "p", 0
    if rule.action != "reject" or delivery.holding_rule == rule.name or not tallest:
        return "f", 0
    return "r", round(30 + 70 * min((1 - (result.metric or 0)) / tallest, 1))


def _series(points: list[Result | None]) -> Chart:
    fields = {"values": "metric", "low": "expected_low", "high": "expected_high"}
    series = {
        name: [_plotted(getattr(point, field)) if point else None for point in points]
        for name, field in fields.items()
    }
    return {name: values if set(values) != {None} else [] for name, values in series.items()}


def _plotted(value: float | None) -> float | None:
    """A number that JSON can hold, in few digits."""
    return None if finite(value) is None else float(f"{value:.10g}")
