"""Whether every model is built from the present data, and every test has passed on it."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, datetime
from graphlib import TopologicalSorter

from assay.dbt.session import DbtSession
from assay.output.terminal import counted
from assay.output.wording import listed

_FAILED = ("error", "fail", "partial success")
_MOST_NAMED = 8


@dataclass(frozen=True)
class Standing:
    failed: list[str]
    """Models and tests, when they last ran."""
    behind: list[str]
    """Models, seeds and snapshots. Tables come first, since they are what keeps old rows."""
    untested: list[str]
    tests: int
    """Those that have run on the present data."""
    last_run: datetime | None

    def faults(self, besides: Container[str] = ()) -> list[tuple[str, str]]:
        """Each as a title and the names. Only with none may the data be called good."""
        kinds = (
            (self.failed, "dbt test or model", "dbt tests or models", "failed"),
            (self.behind, "model is", "models are", "behind the present data or SQL"),
            (self.untested, "test has", "tests have", "not run on the present data"),
        )
        return [
            (f"{counted(len(names), one, many)} {state}", f"{listed(names, _MOST_NAMED)}.")
            for found, one, many, state in kinds
            if (names := [name for name in found if name not in besides])
        ]


def read_standing(dbt: DbtSession, *, has_waiting: bool) -> Standing:
    """Deliveries that wait fail `no_delivery_waits`, and are listed by name instead."""
    nodes = {node["id"]: node for node in dbt.operation("describe_standing")}
    needed = {id: node["parents"] for id, node in nodes.items() if node["is_needed"]}
    stale: set[str] = set()
    for id in TopologicalSorter(needed).static_order():
        if id in needed and (not nodes[id]["has_same_inputs"] or stale.intersection(needed[id])):
            stale.add(id)

    failed = {id for id, node in nodes.items() if node["status"] in _FAILED}
    failed -= {
        id
        for id in failed
        if (nodes[id]["name"], nodes[id]["status"]) == ("no_delivery_waits", "fail")
        and (has_waiting or id in stale)
    }
    due = sorted(
        (nodes[id] for id in stale - failed), key=lambda n: (n["kind"] == "view", n["name"])
    )
    last_run = max((node["run"] for node in nodes.values()), default=0)
    return Standing(
        failed=sorted(nodes[id]["name"] for id in failed),
        behind=[n["name"] for n in due if not n["is_test"] and n["kind"] != "ephemeral"],
        untested=[n["name"] for n in due if n["is_test"]],
        tests=sum(nodes[id]["is_test"] for id in needed.keys() - stale),
        last_run=datetime.fromtimestamp(last_run / 1000, UTC) if last_run else None,
    )
