"""How the rules fared, from the view `rule_results_<dataset>`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from assay.dbt.dataset import Dataset
from assay.warehouse import Warehouse, fetch, literal

# The check that sets totals, repeated headers and notes aside. Such rows are no fault.
NOT_DATA = "row_is_data"


@dataclass(frozen=True)
class Result:
    """One rule or measure in one delivery, with the range that earlier ones lead one to expect."""

    outcome: str | None
    metric: float | None
    expected_low: float | None = None
    expected_high: float | None = None
    reason: str | None = None

    @property
    def has_failed(self) -> bool:
        return self.outcome == "Failed"


@dataclass(frozen=True)
class Totals:
    """One rule in several deliveries."""

    passed: int = 0
    failed: int = 0
    rows_failed: int | None = None
    """None for a delivery rule."""
    last_failed_in: str | None = None
    last_reason: str | None = None

    @property
    def deliveries(self) -> int:
        return self.passed + self.failed


def read_results(
    warehouse: Warehouse, dataset: Dataset, delivery_ids: Iterable[str]
) -> dict[str, dict[str, Result]]:
    """By rule, then by delivery id."""
    sql = f"""
        select rule, delivery_id, outcome, metric, expected_low, expected_high, reason
        from {dataset.tables["own_rule_results"]}
        where delivery_id in ({", ".join(map(literal, delivery_ids))})
    """
    results: dict[str, dict[str, Result]] = defaultdict(dict)
    for rule, delivery_id, *result in warehouse.query(sql)[1]:
        results[rule][delivery_id] = Result(*result)
    return results


def read_totals(
    warehouse: Warehouse, dataset: Dataset, is_recent: str
) -> tuple[dict[str, Totals], dict[str, Totals]]:
    """By rule, over the published and held deliveries: those where `is_recent` holds, and all."""
    sql = f"""
        select
            scope,
            rule,
            count(*) filter (where outcome = 'Passed') as passed,
            count(*) filter (where outcome = 'Failed') as failed,
            sum(rows_failed) as rows_failed,
            max_by(delivery_id, delivery) filter (where outcome = 'Failed') as last_failed_in,
            max_by(reason, delivery) filter (where outcome = 'Failed') as last_reason
        from {dataset.tables["own_rule_results"]}
        cross join (values ('recent'), ('all')) as scopes (scope)
        where status in ('published', 'held')
            and rule <> '{NOT_DATA}'
            and (scope = 'all' or ({is_recent}))
        group by scope, rule
        order by rule
    """
    totals: dict[str, dict[str, Totals]] = {"recent": {}, "all": {}}
    for row in fetch(warehouse, sql):
        scope, rule = row.pop("scope"), row.pop("rule")
        totals[scope][rule] = Totals(**row)
    return totals["recent"], totals["all"]


def built_columns(warehouse: Warehouse, dataset: Dataset, columns: Iterable[str]) -> list[str]:
    """Those that the rejected rows have. The YAML may have gained others since the last run."""
    built = warehouse.query(f"select * from {dataset.tables['rejected']} limit 0")[0]
    return [column for column in columns if column in built]
