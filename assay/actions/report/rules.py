"""How each rule has fared."""

from dataclasses import replace

from assay.actions.report.facts import Facts, RuleHistory
from assay.actions.report.faults import rule_named
from assay.dbt.dataset import Dataset
from assay.results.rules import Result, Totals, read_results, read_totals
from assay.warehouse import Warehouse, fetch, literal

NEWEST_DELIVERIES = 90


def rule_histories(warehouse: Warehouse, facts: Facts) -> list[RuleHistory]:
    """Over the published and held deliveries. The rules that need a look come first."""
    if not facts.counted:
        return []
    dataset = facts.dataset
    first_latest = literal(min(d.delivery_id for d in facts.latest))
    is_latest = f"status = 'published' and delivery_id >= {first_latest}"
    latest, overall = read_totals(warehouse, dataset, is_latest)
    newest = [delivery.delivery_id for delivery in facts.counted[-NEWEST_DELIVERIES:]]
    results = read_results(warehouse, dataset, newest)

    histories = {rule.name: RuleHistory(rule) for rule in dataset.rules}
    holding = {d.holding_rule for d in facts.waiting}
    warned = _warned_in_silver(warehouse, dataset, first_latest)
    for name, totals in overall.items():
        rule, latest_failures = rule_named(dataset, name), latest.get(name, Totals()).failed
        # A rule also counts the rows that others rejected, which are not published.
        marks_rows = rule.level == "row" and rule.action == "warn"
        if marks_rows and name not in warned and "threshold" not in rule.definition:
            latest_failures = 0
        # The engine's own checks have a result only where they fail.
        if rule.type == "built-in":
            totals = replace(totals, passed=len(facts.counted) - totals.failed)
            results[name] = dict.fromkeys(newest, Result("Passed", 1)) | results[name]
        histories[name] = RuleHistory(rule, totals, latest_failures, name in holding, results[name])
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
    totals = history.totals
    return history.is_holding, history.warns, totals.failed > 0, totals.rows_failed or 0
