"""A run's figures as JSON, a file for each dataset. It quotes no value, reason or file name."""

import json
import uuid
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from assay.project import Project
from assay.results.build import DatasetResult, Figures
from glue_ingest.bronze.store import LocalStore, Store, write_bytes

FORMAT_VERSION = 1
FOLDER = "run_reports"
_STATUSES = ("published", "held", "refused", "duplicate", "replaced", "withdrawn")


def write_reports(project: Project, results: list[DatasetResult], *, build_failed: bool) -> None:
    now = datetime.now(UTC)
    run_id = f"{now:%Y%m%dT%H%M%S%f}Z-{uuid.uuid4().hex[:6]}"
    for result in results:
        report = {
            "format_version": FORMAT_VERSION,
            "run_id": run_id,
            "finished_at": now.isoformat(timespec="seconds"),
            "project": project.name,
            "target": project.target.name,
            "dataset": result.dataset.name,
            "build_failed": build_failed,
            "this_run": _figures(result.this_run),
            "now": _figures(result.now),
        }
        content = json.dumps(report, indent=2) + "\n"
        write_bytes(_store(project), f"{result.dataset.name}/{run_id}.json", content.encode())


def _store(project: Project) -> Store:
    if project.aws and project.owns_bronze:
        return project.aws.store("AssetsBucket", f"{FOLDER}/{project.name.lower()}/")
    return LocalStore(project.root / FOLDER / project.target.name)


def _figures(figures: Figures) -> dict[str, Any]:
    statuses = Counter(delivery.status for delivery in figures.deliveries)
    return {
        "deliveries": {status: statuses[status] for status in _STATUSES},
        "waiting": [delivery.delivery_id for delivery in figures.waiting],
        "rows_read": figures.rows("read"),
        "rows_valid": figures.rows_valid,
        "rows_quarantined": figures.rows("rejected"),
        "rows_accepted": figures.rows("accepted"),
        "rows_duplicate": figures.rows("duplicate"),
        "rows_held": figures.rows("held"),
        "pass_rate_percent": figures.pass_rate,
        "score": figures.score,
        "rules": _rules(figures),
    }


def _rules(figures: Figures) -> dict[str, dict[str, int | None]]:
    rules: dict[str, dict[str, Any]] = {}
    for result in figures.rules:
        totals = rules.setdefault(
            result.rule, {"rows_failed": None, "deliveries_passed": 0, "deliveries_failed": 0}
        )
        totals["deliveries_passed"] += result.passed
        totals["deliveries_failed"] += result.failed
        if result.rows_failed is not None:
            totals["rows_failed"] = (totals["rows_failed"] or 0) + result.rows_failed
    return rules
