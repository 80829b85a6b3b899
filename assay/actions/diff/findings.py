"""What a diff finds. These are also the shape of its JSON."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

Item = TypeVar("Item")
Presence = Literal["both", "added", "removed"]

# For lists that quote no data, which `--examples` does not shorten.
MOST_LISTED = 100


class Quoted(str):
    """Text that came from a user or a file."""


@dataclass(frozen=True)
class Detail:
    """How much of the data a diff may quote."""

    examples: int
    values: bool


@dataclass(frozen=True)
class Sample(Generic[Item]):
    count: int = 0
    examples: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Change:
    """To the project. One that is `changed` has only the settings that differ."""

    kind: str
    dataset: str | None
    name: str
    change: Literal["added", "removed", "changed"]
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass(frozen=True)
class Figure:
    column: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Fate:
    """Where a record is: silver, rejected, duplicate, or its delivery's status."""

    place: str
    rules: str | None
    reason: str | None = None


@dataclass(frozen=True)
class Cause:
    rows: int
    before: Fate
    after: Fate


@dataclass(frozen=True)
class Record:
    key: str | None
    delivery_id: str
    file: str
    row: int


@dataclass(frozen=True)
class Flip(Record):
    before: Fate
    after: Fate


@dataclass(frozen=True)
class Flips(Sample[Flip]):
    causes: Sample[Cause] = field(default_factory=Sample)


@dataclass(frozen=True)
class Edit(Record):
    values: list[Figure]


@dataclass(frozen=True)
class Edits(Sample[Edit]):
    columns: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Delivery:
    delivery_id: str
    file: str
    rows: int
    before: str | None
    after: str
    reason: str | None


@dataclass(frozen=True)
class Move:
    deliveries: int
    before: str | None
    after: str


@dataclass(frozen=True)
class Deliveries(Sample[Delivery]):
    moves: list[Move] = field(default_factory=list)


@dataclass(frozen=True)
class DatasetDiff:
    name: str
    presence: Presence
    deliveries_compared: int
    totals: list[Figure]
    columns: list[Figure] = field(default_factory=list)
    deliveries: Deliveries = field(default_factory=Deliveries)
    left_silver: Flips = field(default_factory=Flips)
    entered_silver: Flips = field(default_factory=Flips)
    other_rejections: Flips = field(default_factory=Flips)
    changed_values: Edits = field(default_factory=Edits)

    @property
    def differs(self) -> bool:
        flips = (self.left_silver, self.entered_silver, self.other_rejections)
        counts = [self.deliveries.count, self.changed_values.count, *(f.count for f in flips)]
        return self.presence != "both" or bool(self.columns) or any(counts)


@dataclass(frozen=True)
class TableRow:
    grain: dict[str, Any]
    values: list[Figure]


@dataclass(frozen=True)
class TableDiff:
    name: str
    presence: Presence
    rows: Figure
    totals: list[Figure]
    columns: list[Figure] = field(default_factory=list)
    grain: list[str] | None = None
    """None if nothing identifies a row, so that whole rows are compared."""
    changed: Sample[TableRow] = field(default_factory=Sample)
    appeared: Sample[TableRow] = field(default_factory=Sample)
    gone: Sample[TableRow] = field(default_factory=Sample)

    @property
    def rows_differing(self) -> int:
        return self.changed.count + self.appeared.count + self.gone.count

    @property
    def differs(self) -> bool:
        return self.presence != "both" or bool(self.columns or self.rows_differing)


@dataclass(frozen=True)
class Diff:
    base: str
    commit: str
    target: str
    detail: Detail
    notes: list[str]
    changes: Sample[Change]
    lookups: list[TableDiff]
    datasets: list[DatasetDiff]
    gold: list[TableDiff]

    @property
    def data_differs(self) -> bool:
        return any(d.differs for d in self.datasets) or any(t.differs for t in self.gold)

    @property
    def differs(self) -> bool:
        return self.data_differs or bool(self.changes.count or self.lookups)


def presence_of(before: object, after: object) -> Presence:
    return "added" if before is None else "removed" if after is None else "both"
