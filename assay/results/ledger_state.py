"""How each dataset's Bronze and ledger stand to each other, as the macros see it."""

from collections.abc import Iterable
from dataclasses import dataclass

from assay.dbt.session import DbtSession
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
    is_upgrade: bool
    """Whether an older Assay wrote the ledger."""


def read_ledger_state(dbt: DbtSession, names: Iterable[str]) -> dict[str, LedgerState]:
    states = {}
    for name, found in dbt.operation("describe_ledger_state", names=sorted(set(names))).items():
        deliveries = {id_: DeliveryState(**each) for id_, each in found["deliveries"].items()}
        states[name] = LedgerState(**found | {"deliveries": deliveries})
    return states
