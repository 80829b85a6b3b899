"""Reading the facts of a report. Times are in UTC, with no zone, as the warehouse has them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from assay.actions.report.facts import Backlog, DatedDelivery, Facts, Report
from assay.actions.report.rejected import sample_rejected
from assay.actions.report.rules import rule_histories
from assay.dbt.session import DbtSession
from assay.output.errors import CannotRun
from assay.output.terminal import Activity
from assay.project import Project
from assay.project.inbox import unlanded_files
from assay.results.builds import Node, build_status, built_from, read_nodes, touched_since_build
from assay.results.deliveries import Delivery, read_deliveries
from assay.results.freshness import limits_of
from assay.results.jinja import ask
from assay.results.ledger_state import Plan, read_plans
from assay.results.profiling import profile_dataset
from assay.results.rules import Result
from assay.warehouse import Warehouse, fetch, open_warehouse


def gather(project: Project, dbt: DbtSession, activity: Activity, *, with_profiles: bool) -> Report:
    datasets = dbt.datasets()
    sources, nodes = ask(dbt, "report"), read_nodes(dbt)
    try:
        plans, obstacle = read_plans(dbt, sources), None
    except CannotRun as error:
        plans, obstacle = {}, str(error)

    gathered = []
    for dataset in datasets:
        activity.show(f"Reading {dataset.name}")
        source, unlanded = sources.get(dataset.name), unlanded_files(project, dataset.name)
        if source is None:
            gathered.append(Facts(dataset, is_built=False, backlog=Backlog(unlanded)))
            continue
        with open_warehouse(project) as warehouse:
            deliveries = _dated(warehouse, read_deliveries(warehouse, dataset), source["trend"])
            facts = Facts(
                dataset,
                is_built=True,
                backlog=_backlog(unlanded, deliveries, plans.get(dataset.name)),
                deliveries=deliveries,
                freshness=limits_of(dataset.freshness),
                downstream=_sizes(warehouse, built_from(nodes, f"silver_{dataset.name}")),
            )
            facts = replace(
                facts,
                rules=rule_histories(warehouse, facts),
                rejected=sample_rejected(warehouse, facts),
            )
        if with_profiles and source["has_same_columns"] and facts.figures.rows("accepted"):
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
        builds=build_status(
            nodes,
            has_waiting=any(facts.waiting for facts in gathered),
            touched=touched_since_build(project, nodes),
        ),
        obstacle=obstacle,
    )


def _backlog(unlanded: list[str], deliveries: Sequence[Delivery], plan: Plan | None) -> Backlog:
    if plan is None:
        return Backlog(unlanded)
    applied = {delivery.delivery_id: delivery.decision for delivery in deliveries}
    planned = plan.deliveries.items()
    return Backlog(
        unlanded,
        unjudged=[d.source_file for id, d in planned if id not in applied],
        undecided=[
            d.source_file for id, d in planned if id in applied and applied[id] != d.decision
        ],
        changed=plan.cause,
    )


def _sizes(warehouse: Warehouse, models: list[Node]) -> dict[str, int | None]:
    gold_first = sorted(models, key=lambda model: (not model.name.startswith("gold"), model.name))
    return {
        model.name: _count(warehouse, model.relation) if model.exists else None
        for model in gold_first
        if model.relation
    }


def _count(warehouse: Warehouse, table: str) -> int:
    return int(fetch(warehouse, f"select count(*) as size from {table}")[0]["size"])


def _dated(warehouse: Warehouse, deliveries: list[Delivery], trend_sql: str) -> list[DatedDelivery]:
    days = {}
    trends: dict[str, dict[str, Result]] = defaultdict(dict)
    # Volume comes before the pass rate, wherever both are worded.
    for row in sorted(fetch(warehouse, trend_sql), key=lambda row: row["measure"] != "rows_read"):
        days[row["delivery_id"]] = row["day"]
        outcome = "Failed" if row["is_anomaly"] else "Passed"
        trends[row["delivery_id"]][row["measure"]] = Result(
            outcome, row["metric"], row["expected_low"], row["expected_high"]
        )
    return [
        DatedDelivery(
            **vars(delivery),
            day=days.get(delivery.delivery_id) or delivery.landed_at.date(),
            trend=trends[delivery.delivery_id],
        )
        for delivery in deliveries
    ]
