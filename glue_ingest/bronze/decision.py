"""The record of one withdrawal or release."""

from dataclasses import dataclass
from typing import Literal

from glue_ingest.bronze.manifest import read_records
from glue_ingest.bronze.store import Store

FORMAT_VERSION = 2

Action = Literal["withdraw", "release"]


@dataclass(frozen=True, kw_only=True)
class Decision:
    format_version: int = FORMAT_VERSION
    sequence: int
    delivery_id: str
    sha256: str | None = None
    """The delivery's. Format 1 has none."""
    action: Action
    is_undo: bool
    decided_by: str
    decided_at: str
    reason: str | None

    @property
    def path(self) -> str:
        return decision_path(self.sequence)

    @property
    def delivery(self) -> int:
        return int(self.delivery_id.rpartition("-")[2])


def decision_path(sequence: int) -> str:
    return f"decisions/{sequence:06d}.json"


def read_decisions(bronze: Store, faults: list[str] | None = None) -> list[Decision]:
    """Every decision of the dataset, in order."""
    return read_records(bronze, "decisions", FORMAT_VERSION, lambda f: Decision(**f), faults)
