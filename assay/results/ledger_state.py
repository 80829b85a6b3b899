"""How each dataset's Bronze and ledger compare, as the macros see it."""

from collections.abc import Iterable
from dataclasses import dataclass

from assay.dbt.session import DbtSession
from assay.results.jinja import ask
from glue_ingest.bronze.decision import Action


@dataclass(frozen=True)
class DeliveryState:
    status: str | None
    """In the ledger, or None if it has not been judged."""
    in_force: list[Action]
    is_built: bool
    """Whether the ledger has it, with its latest decision."""


@dataclass(frozen=True)
class LedgerState:
    deliveries: dict[str, DeliveryState]
    """By id, those that Bronze has."""
    losses: list[str]
    """What Bronze once had and now lacks, each with its fix."""
    has_ledger: bool


@dataclass(frozen=True)
class PlannedDelivery:
    source_file: str
    decision: str | None
    is_pending: bool
    """Whether it will be judged, for the first time or again."""


@dataclass(frozen=True)
class Plan:
    """What the next run would do."""

    deliveries: dict[str, PlannedDelivery]
    cause: str | None
    """Why it would judge history again."""


def read_ledger_state(dbt: DbtSession, names: Iterable[str]) -> dict[str, LedgerState]:
    states = {}
    for name, found in ask(dbt, "ledger_state", names=sorted(set(names))).items():
        deliveries = {id_: DeliveryState(**each) for id_, each in found["deliveries"].items()}
        states[name] = LedgerState(**found | {"deliveries": deliveries})
    return states


def read_plans(dbt: DbtSession, names: Iterable[str]) -> dict[str, Plan]:
    """It fails where the next run would."""
    plans = {}
    for name, found in ask(dbt, "plans", names=sorted(set(names))).items():
        deliveries = {id_: PlannedDelivery(**each) for id_, each in found["deliveries"].items()}
        plans[name] = Plan(deliveries, found["cause"])
    return plans
