"""What a build did to a dataset, gathered once for the summary and the run report."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from assay.dbt.dataset import Dataset
from assay.dbt.session import Outcome
from assay.warehouse import Warehouse, fetch

WAITING = ("held", "refused")
# The rows of any other delivery are in neither silver nor rejected.
_COUNTED = ("published", "held")

_Record = TypeVar("_Record", "Delivery", "RuleResult", "Group")


@dataclass(frozen=True)
class Delivery:
    delivery_id: str
    source_file: str
    status: str
    reason: str | None
    cause: str | None
    """The reason, with no cell's value."""
    rows_read: int = 0
    rows_accepted: int = 0
    rows_rejected: int = 0
    rows_duplicate: int = 0
    rows_held: int = 0
    rows_not_data: int = 0


@dataclass(frozen=True)
class RuleResult:
    """How a rule fared in some deliveries."""

    rule: str
    passed: int
    failed: int
    rows_failed: int | None
    """None for a delivery rule."""
    reason: str | None
    source_file: str | None
    """With `reason`, of the last delivery that failed."""


@dataclass(frozen=True)
class Group:
    """Rows that break the same rules."""

    size: int
    example: str
    varies: bool
    rules: str


@dataclass(frozen=True)
class Figures:
    """Of some deliveries. A rule may have several results, for different deliveries."""

    deliveries: list[Delivery]
    rules: list[RuleResult]

    @property
    def counted(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if delivery.status in _COUNTED]

    @property
    def waiting(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if delivery.status in WAITING]

    def rows(self, kind: str) -> int:
        """`read`, `accepted`, `rejected`, `duplicate` or `held`. Some rejected are `not_data`."""
        return sum(getattr(delivery, f"rows_{kind}") for delivery in self.counted)

    @property
    def rows_at_fault(self) -> int:
        return self.rows("rejected") - self.rows("not_data")

    @property
    def rows_valid(self) -> int:
        return self.rows("read") - self.rows("rejected")

    @property
    def pass_rate(self) -> float | None:
        """In percent, to two places. Rounding never makes it 0 or 100."""
        read, valid = self.rows("read"), self.rows_valid
        if not read:
            return None
        hundredths = (20_000 * valid + read) // (2 * read)
        return (min(max(hundredths, 1), 9_999) if 0 < valid < read else hundredths) / 100

    @property
    def score(self) -> float | None:
        passed = sum(result.passed for result in self.rules)
        outcomes = passed + sum(result.failed for result in self.rules)
        return passed / outcomes if outcomes else None


@dataclass(frozen=True)
class DatasetResult:
    dataset: Dataset
    this_run: Figures
    """The deliveries that this run judged, for the first time or again."""
    now: Figures
    """Every delivery."""
    rejections: list[Group]
    """Of this run's deliveries, the commonest first."""
    keys_behind: int
    """Keys that stay at an earlier version, because the newest is invalid."""


def gather(warehouse: Warehouse, dataset: Dataset, outcomes: list[Outcome]) -> DatasetResult:
    # Otherwise the ledger's latest batch is an earlier run's.
    has_judged = any(
        outcome.name == f"verdicts_{dataset.name}" and outcome.message.startswith("judged")
        for outcome in outcomes
    )
    deliveries = fetch(warehouse, dataset.queries["deliveries"])
    rules = fetch(warehouse, dataset.queries["rules"]) if deliveries else []
    this_run = Figures(
        _records(Delivery, (row for row in deliveries if has_judged and row["is_latest"])),
        _records(RuleResult, (row for row in rules if has_judged and row["is_latest"])),
    )
    is_built = any(o.name == f"rejected_{dataset.name}" and o.status == "success" for o in outcomes)
    has_rejections = is_built and this_run.rows_at_fault
    rejections = fetch(warehouse, dataset.queries["rejections"]) if has_rejections else []
    return DatasetResult(
        dataset,
        this_run,
        Figures(_records(Delivery, deliveries), _records(RuleResult, rules)),
        _records(Group, rejections),
        deliveries[0]["keys_behind"] if deliveries else 0,
    )


def _records(kind: type[_Record], rows: Iterable[dict[str, Any]]) -> list[_Record]:
    return [kind(*(row[field.name] for field in fields(kind))) for row in rows]
