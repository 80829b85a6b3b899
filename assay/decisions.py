"""Withdrawals and releases. They are kept beside Bronze, so that any rebuild honours them."""

import json
from datetime import UTC, datetime
from typing import Literal

from glue_ingest.manifest import timestamp
from glue_ingest.store import Store, write_bytes

FORMAT_VERSION = 1

Action = Literal["withdraw", "release"]


def record(
    bronze: Store, delivery_id: str, action: Action, *, is_undo: bool, by: str, reason: str | None
) -> None:
    """Add a decision. None is ever changed or removed. The caller holds the writer lock."""
    sequence = max(map(_sequence, _paths(bronze)), default=0) + 1
    decision = {
        "format_version": FORMAT_VERSION,
        "sequence": sequence,
        "delivery_id": delivery_id,
        "action": action,
        "is_undo": is_undo,
        "decided_by": by,
        "decided_at": timestamp(datetime.now(UTC)),
        "reason": reason,
    }
    # One line, because Athena reads JSON a line at a time.
    write_bytes(bronze, f"decisions/{sequence:06d}.json", f"{json.dumps(decision)}\n".encode())


def in_force(bronze: Store) -> set[tuple[str, Action]]:
    """Each delivery id and action whose latest decision is not an undo."""
    latest: dict[tuple[str, Action], bool] = {}
    for path in sorted(_paths(bronze), key=_sequence):
        with bronze.open(path) as file:
            decision = json.loads(file.read())
        latest[decision["delivery_id"], decision["action"]] = decision["is_undo"]
    return {decided for decided, is_undo in latest.items() if not is_undo}


def _paths(bronze: Store) -> list[str]:
    paths = (entry.path for entry in bronze.list("decisions/"))
    return [
        path for path in paths if path.removeprefix("decisions/").removesuffix(".json").isdigit()
    ]


def _sequence(path: str) -> int:
    return int(path.removeprefix("decisions/").removesuffix(".json"))
