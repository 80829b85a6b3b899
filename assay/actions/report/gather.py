"""Reading the facts of a report. Times are in UTC, with no zone, as the warehouse has them."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from assay.actions.report.facts import Backlog, Delivery, Facts, Point, Report, rows_of
from assay.actions.report.inbox import unlanded_files
from assay.actions.report.rejected import sample_rejected
from assay.actions.report.rules import rule_histories
from assay.dbt.dataset import Dataset
from assay.dbt.session import DbtSession
from assay.output.errors import CannotRun
from assay.output.terminal import Activity
from assay.project import Project
from assay.results.profiling import profile_dataset
from assay.results.standing import read_standing
from assay.warehouse import Warehouse, fetch, open_warehouse


def gather(project: Project, activity: Activity, *, with_profiles: bool) -> Report:
    dbt = DbtSession(project, activity)
    datasets = dbt.datasets()
    try:
        sources, obstacle = dbt.operation("report_sources"), None
    except CannotRun as error:
        sources, obstacle = dbt.operation("report_sources", with_plan=False), str(error)

    gathered = []
    for dataset in datasets:
        activity.show(f"Reading {dataset.name}")
        source, unlanded = sources[dataset.name], unlanded_files(project, dataset)
        if source is None:
            gathered.append(Facts(dataset, is_built=False, backlog=Backlog(unlanded)))
            continue
        with open_warehouse(project) as warehouse:
            facts = _facts(warehouse, dataset, source, unlanded)
        if with_profiles and source["has_same_columns"] and rows_of(facts.counted)["accepted"]:
            activity.show(f"Profiling {dataset.name}")
            facts = replace(facts, profile=profile_dataset(dbt, project, dataset))
        gathered.append(facts)

    return Report(
        project=project.name,
        target=project.target.name,
        target_flag=project.target_flag,
        decision_flag=project.decision_flag,
        made_at=datetime.now(UTC).replace(tzinfo=None),
        datasets=gathered,
        standing=read_standing(dbt, has_waiting=any(facts.waiting for facts in gathered)),
        obstacle=obstacle,
    )


def _facts(
    warehouse: Warehouse, dataset: Dataset, source: dict[str, Any], unlanded: list[str]
) -> Facts:
    deliveries, keys_behind = _deliveries(warehouse, dataset, source["trend"])
    facts = Facts(
        dataset,
        is_built=True,
        backlog=Backlog(unlanded, source["unjudged"], source["undecided"], source["changed"]),
        deliveries=deliveries,
        keys_behind=keys_behind,
        freshness={
            name: timedelta(**{f"{limit['period']}s": limit["count"]})
            for name in ("warn_after", "error_after")
            if (limit := source["freshness"].get(name)) and limit["count"] and limit["period"]
        },
    )
    gold_first = sorted(
        source["downstream"].items(), key=lambda table: (not table[0].startswith("gold"), table[0])
    )
    return replace(
        facts,
        rules=rule_histories(warehouse, facts),
        rejected=sample_rejected(warehouse, facts),
        downstream={name: table and _count(warehouse, table) for name, table in gold_first},
    )


def _count(warehouse: Warehouse, table: str) -> int:
    return int(fetch(warehouse, f"select count(*) as size from {table}")[0]["size"])


def _deliveries(
    warehouse: Warehouse, dataset: Dataset, trend_sql: str
) -> tuple[list[Delivery], int]:
    """With the number of keys that stay at an earlier version."""
    days = {}
    trends: dict[str, dict[str, Point]] = defaultdict(dict)
    # Volume comes before the pass rate, wherever both are worded.
    for row in sorted(fetch(warehouse, trend_sql), key=lambda row: row["measure"] != "rows_read"):
        days[row["delivery_id"]] = row["day"]
        trends[row["delivery_id"]][row["measure"]] = Point(
            row["metric"], row["expected_low"], row["expected_high"], bool(row["is_anomaly"])
        )
    sql = f"""
        select
            delivery_id, source_file, landed_at, status, reason, rows_read, rows_accepted,
            rows_rejected, rows_duplicate, rows_held, holding_rule, cause, rows_not_data,
            keys_behind
        from ({dataset.queries["deliveries"]}) as deliveries
        order by delivery
    """
    deliveries, keys_behind = [], 0
    for row in fetch(warehouse, sql):
        keys_behind = row.pop("keys_behind")
        day = days.get(row["delivery_id"]) or row["landed_at"].date()
        deliveries.append(Delivery(**row, day=day, trend=trends[row["delivery_id"]]))
    return deliveries, keys_behind
