"""What a run did to a dataset."""

import json
from dataclasses import dataclass

from assay.dbt.dataset import Dataset
from assay.dbt.session import Outcome
from assay.results.deliveries import Delivery, read_deliveries
from assay.results.figures import Figures
from assay.results.rules import NOT_DATA, Totals, read_totals
from assay.warehouse import Warehouse, fetch


@dataclass(frozen=True)
class Group:
    """Rows that break the same rules."""

    size: int
    example: str
    varies: bool
    rules: list[str]


@dataclass(frozen=True)
class DatasetRun:
    dataset: Dataset
    this_run: Figures
    """The deliveries that this run judged, for the first time or again."""
    now: Figures
    """Every delivery."""
    rejections: list[Group]
    """Of this run's deliveries, the commonest first."""


def read_run(warehouse: Warehouse, dataset: Dataset, outcomes: list[Outcome]) -> DatasetRun:
    built = {o.name: o for o in outcomes if o.status == "success"}
    verdicts = built.get(f"verdicts_{dataset.name}")
    deliveries = read_deliveries(warehouse, dataset)
    latest_rules, rules = read_totals(warehouse, dataset, "is_latest") if deliveries else ({}, {})
    # If this run judged nothing, the latest deliveries are an earlier run's.
    if verdicts and verdicts.rows_affected:
        this_run = _figures(dataset, [d for d in deliveries if d.is_latest], latest_rules)
    else:
        this_run = Figures([])
    has_rejections = f"rejected_{dataset.name}" in built and this_run.rows("at_fault")
    rejections = _latest_rejections(warehouse, dataset, this_run) if has_rejections else []
    return DatasetRun(dataset, this_run, _figures(dataset, deliveries, rules), rejections)


def _figures(dataset: Dataset, deliveries: list[Delivery], rules: dict[str, Totals]) -> Figures:
    """Comparing keys leaves no rule result, so its rejections are counted from the deliveries."""
    if conflicts := Figures(deliveries).rows("in_conflict"):
        rules = rules | {dataset.key_rule: Totals(rows_failed=conflicts)}
    return Figures(deliveries, rules)


def _latest_rejections(warehouse: Warehouse, dataset: Dataset, this_run: Figures) -> list[Group]:
    """From the table and not its view, so that the engine can skip history."""
    sql = f"""
        select
            count(*) as size,
            min(failure_reason) as example,
            min(failure_reason) < max(failure_reason) as varies,
            cast(failure_reasons as json) as rules
        from {dataset.tables["rejections"]}
        where failure_reasons[1] <> '{NOT_DATA}' and _batch >= {this_run.deliveries[0].batch}
            and _batch in (
                select batch from {dataset.tables["own_deliveries"]} where rows_rejected > 0
            )
        group by failure_reasons
        order by 1 desc, 2
    """
    # Athena would be asked twice for an array.
    groups = [Group(**row | {"rules": json.loads(row["rules"])}) for row in fetch(warehouse, sql)]
    if conflicts := this_run.rows("in_conflict"):
        words = f"another row has the same {' and '.join(dataset.key)}, and conflicts with it"
        groups.append(Group(conflicts, words, False, [dataset.key_rule]))
    return sorted(groups, key=lambda group: -group.size)
