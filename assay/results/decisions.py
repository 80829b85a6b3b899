"""Withdrawals and releases. They are kept beside Bronze, so that any rebuild honours them."""

import json
from datetime import UTC, datetime

from glue_ingest.bronze.decision import Action, Decision, read_decisions
from glue_ingest.bronze.manifest import manifest_path, timestamp
from glue_ingest.bronze.store import Store, write_record


def record(
    bronze: Store, delivery_id: str, action: Action, *, is_undo: bool, by: str, reason: str | None
) -> None:
    """Add a decision. None is ever changed or removed. The caller holds the writer lock."""
    with bronze.open(manifest_path(delivery_id)) as file:
        sha256 = json.load(file)["sha256"]
    decision = Decision(
        sequence=max((earlier.sequence for earlier in read_decisions(bronze)), default=0) + 1,
        delivery_id=delivery_id,
        sha256=sha256,
        action=action,
        is_undo=is_undo,
        decided_by=by,
        decided_at=timestamp(datetime.now(UTC)),
        reason=reason,
    )
    write_record(bronze, decision.path, vars(decision))
