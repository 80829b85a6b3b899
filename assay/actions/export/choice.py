"""Which models an export has."""

from collections import Counter
from dataclasses import dataclass

from assay.results.builds import Node, built_from

QUALITY = ("dq_deliveries", "dq_rule_results")


@dataclass(frozen=True)
class Choice:
    name: str
    relation: str
    may_hold_rejected: bool


def choose(nodes: dict[str, Node], datasets: list[str]) -> list[Choice]:
    """Gold comes first, as a workbook opens on its first sheet."""
    models = {id: node for id, node in nodes.items() if id.startswith("model.")}
    silver = [f"silver_{name}" for name in datasets]
    wanted = {*silver, *QUALITY, *(f"rejected_{name}" for name in datasets)}
    wanted |= {node.name for node in models.values() if node.name.startswith("gold_")}
    wanted |= {node.name for name in silver for node in built_from(nodes, name)}

    bronze = tuple(f".bronze_{name}" for name in datasets)
    verdicts = {id for id, node in models.items() if node.kind == "assay_verdicts"}
    raw = {
        node.name
        for id, node in models.items()
        if id not in verdicts
        and node.name not in (*silver, *QUALITY)
        and any(parent in verdicts or parent.endswith(bronze) for parent in node.parents)
    }
    # A reason can quote a cell. The export takes those out of the dq_ tables alone.
    raw |= {node.name for name in (*raw, *QUALITY) for node in built_from(nodes, name)}

    # The versions of a model share its name, and each has a file.
    uses = Counter(node.name for node in models.values())
    chosen = [
        Choice(node.name if uses[node.name] == 1 else id, node.relation, node.name in raw)
        for id, node in models.items()
        if node.name in wanted and node.relation
    ]
    return sorted(chosen, key=lambda choice: (not choice.name.startswith("gold_"), choice.name))
