"""How each rule has fared."""

from collections import defaultdict

from assay.actions.report.facts import Facts, Result, RuleHistory
from assay.actions.report.faults import rule_named
from assay.dbt.dataset import Dataset
from assay.warehouse import Warehouse, fetch, literal

NEWEST_DELIVERIES = 90


def rule_histories(warehouse: Warehouse, facts: Facts) -> list[RuleHistory]:
    """Over the published and held deliveries. The rules that need a look come first."""
    if not facts.counted:
        return []
    dataset = facts.dataset
    counted = f"""
        from {dataset.tables["rule_results"]} as results
        inner join {dataset.tables["deliveries"]} as deliveries
            on deliveries.delivery_id = results.delivery_id
        where results.dataset = {literal(dataset.name)} and status in ('published', 'held')
    """
    first_latest = literal(min(d.delivery_id for d in facts.latest))
    failed = "filter (where outcome = 'Failed')"
    totals = fetch(warehouse, f"""
        select
            rule,
            count(outcome) as deliveries,
            count(*) {failed} as failures,
            sum(rows_failed) as rows_failed,
            count(if(status = 'published' and results.delivery_id >= {first_latest}, 1, null))
                {failed} as latest_failures,
            max(results.delivery_id) {failed} as last_failed_in,
            max_by(results.reason, results.delivery_id) {failed} as last_reason
        {counted}
        group by rule
        order by rule
    """)  # fmt: skip
    newest = [delivery.delivery_id for delivery in facts.counted[-NEWEST_DELIVERIES:]]
    results: dict[str, dict[str, Result]] = defaultdict(dict)
    for name, delivery_id, *result in warehouse.query(
        "select rule, results.delivery_id, outcome, metric, expected_low, expected_high "
        f"{counted} and results.delivery_id in ({', '.join(map(literal, newest))})"
    )[1]:
        results[name][delivery_id] = Result(*result)

    histories = {rule.name: RuleHistory(rule) for rule in dataset.rules}
    holding = {d.holding_rule for d in facts.waiting}
    warned = _warned_in_silver(warehouse, dataset, first_latest)
    for total in totals:
        name = total.pop("rule")
        rule = rule_named(dataset, name)
        # A rule also counts the rows that others rejected, such as totals, which are not published.
        marks_rows = rule.level == "row" and rule.action == "warn"
        if marks_rows and name not in warned and "threshold" not in rule.definition:
            total["latest_failures"] = 0
        # The engine's own checks have a result only where they fail.
        if rule.type == "built-in":
            total["deliveries"] = len(facts.counted)
            results[name] = dict.fromkeys(newest, Result("Passed", 1, None, None)) | results[name]
        histories[name] = RuleHistory(
            rule, **total, is_holding=name in holding, results=results[name]
        )
    return sorted(histories.values(), key=_urgency, reverse=True)


def _warned_in_silver(warehouse: Warehouse, dataset: Dataset, first_delivery: str) -> set[str]:
    sql = f"""
        select distinct warned.rule
        from {dataset.tables["silver"]}
        cross join unnest(_warnings) as warned (rule)
        where _delivery_id >= {first_delivery}
    """
    return {row["rule"] for row in fetch(warehouse, sql)}


def _urgency(history: RuleHistory) -> tuple[int, ...]:
    return history.is_holding, history.warns, history.failures > 0, history.rows_failed or 0
