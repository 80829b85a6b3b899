"""What a report says, before it is worded or drawn."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property

from assay.dbt.dataset import Dataset, Rule
from assay.results.builds import BuildStatus
from assay.results.deliveries import Delivery, current_snapshot
from assay.results.figures import Figures
from assay.results.profiling import Profile
from assay.results.rules import Result, Totals


@dataclass(frozen=True, kw_only=True)
class DatedDelivery(Delivery):
    day: date
    trend: dict[str, Result]
    """By measure: `rows_read` and `pass_rate`. One that is out of its range has failed."""

    @property
    def anomalies(self) -> dict[str, Result]:
        return {measure: result for measure, result in self.trend.items() if result.has_failed}


@dataclass(frozen=True)
class RuleHistory:
    rule: Rule
    totals: Totals = field(default_factory=Totals)
    latest_failures: int = 0
    """In the published deliveries of the latest landing day."""
    is_holding: bool = False
    """Whether a file is held for it now."""
    results: dict[str, Result] = field(default_factory=dict)
    """By delivery id, for the newest deliveries."""

    @property
    def warns(self) -> bool:
        """Whether the latest published data breaks it. Only `warn` lets a failing row through."""
        rule = self.rule
        rejects = rule.action == "reject" or (rule.action == "hold" and rule.level == "row")
        return self.latest_failures > 0 and not rejects


@dataclass(frozen=True)
class Cell:
    text: str | None
    is_bad: bool


@dataclass(frozen=True)
class RejectedRow:
    delivery_id: str
    source_file: str
    source_row: int
    rules: list[str]
    reason: str | None
    is_resolved: bool
    cells: list[Cell]
    """None of them, if the record could not be split into columns."""
    record: str | None


@dataclass(frozen=True)
class Sample:
    columns: list[str] = field(default_factory=list)
    rows: list[RejectedRow] = field(default_factory=list)


@dataclass(frozen=True)
class Backlog:
    """What the tables do not reflect yet."""

    unlanded: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    changed: str | None = None
    """Why the next run will judge history again."""


@dataclass(frozen=True)
class Facts:
    """All that is known of one dataset."""

    dataset: Dataset
    is_built: bool
    backlog: Backlog
    deliveries: list[DatedDelivery] = field(default_factory=list)
    """In the order of landing."""
    freshness: dict[str, timedelta] = field(default_factory=dict)
    """The source's `warn_after` and `error_after`, where they are set."""
    rules: list[RuleHistory] = field(default_factory=list)
    rejected: Sample = field(default_factory=Sample)
    downstream: dict[str, int | None] = field(default_factory=dict)
    """The size of each model that is built from silver, if it is known."""
    profile: Profile | None = None

    @cached_property
    def counted(self) -> list[DatedDelivery]:
        """The published and held deliveries, by their day."""
        return sorted((d for d in self.deliveries if d.counts), key=lambda d: d.day)

    @cached_property
    def latest(self) -> list[DatedDelivery]:
        """Those that landed on the same day as the newest: what "today's data" means."""
        newest = max((d.landed_at.date() for d in self.counted), default=None)
        return [d for d in self.counted if d.landed_at.date() == newest]

    @cached_property
    def waiting(self) -> list[DatedDelivery]:
        return [d for d in reversed(self.deliveries) if d.waits]

    @property
    def snapshot(self) -> Delivery | None:
        return current_snapshot(self.dataset, self.deliveries)

    @property
    def figures(self) -> Figures:
        return Figures(self.deliveries)


@dataclass(frozen=True)
class Report:
    project: str
    target: str
    target_flag: str
    decision_flag: str
    made_at: datetime
    datasets: list[Facts]
    builds: BuildStatus
    obstacle: str | None
    """The error that the next run would stop with."""
    has_values: bool = True
