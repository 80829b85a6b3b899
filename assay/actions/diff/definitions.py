"""What changed in the project: rules, columns, settings and models."""

from collections.abc import Iterator
from typing import Any

from assay.actions.diff.findings import Change
from assay.actions.diff.side import Side

Settings = dict[str, Any]


def changes(base: Side, head: Side) -> Iterator[Change]:
    for name in sorted(base.datasets | head.datasets):
        before, after = (
            {name: _settings(s, name)} if name in s.datasets else {} for s in (base, head)
        )
        yield from _compare("dataset", name if before and after else None, before, after)
        if before and after:
            yield from _compare("column", name, _columns(base, name), _columns(head, name))
            yield from _compare("rule", name, *_paired(_rules(base, name), _rules(head, name)))
    yield from _models(base, head)


def _compare(
    kind: str, dataset: str | None, before: dict[str, Settings], after: dict[str, Settings]
) -> Iterator[Change]:
    for name in before | after:
        if name not in before:
            yield Change(kind, dataset, name, "added", {}, after[name])
        elif name not in after:
            yield Change(kind, dataset, name, "removed", before[name], {})
        elif before[name] != after[name]:
            old, new = before[name], after[name]
            yield Change(kind, dataset, name, "changed", _except(old, new), _except(new, old))


def _except(settings: Settings, others: Settings) -> Settings:
    return {key: value for key, value in settings.items() if (key, value) not in others.items()}


def _settings(side: Side, dataset: str) -> Settings:
    return dict(side.graph.models[f"silver_{dataset}"].config.meta.get("assay") or {})


def _columns(side: Side, dataset: str) -> dict[str, Settings]:
    """Each one's type, and how it is read and cleaned."""
    return {
        name.lower(): {"data_type": column.data_type or "varchar"}
        | (column.meta.get("assay") or {})
        for name, column in side.graph.models[f"silver_{dataset}"].columns.items()
        if not name.startswith("_")
    }


def _rules(side: Side, dataset: str) -> dict[str, Settings]:
    rules = {}
    for rule in side.datasets[dataset].rules:
        given = {"rule": rule.type, "column": rule.column} | rule.definition
        rules[rule.name] = {key: value for key, value in given.items() if value is not None}
    return rules


def _paired(
    before: dict[str, Settings], after: dict[str, Settings]
) -> tuple[dict[str, Settings], dict[str, Settings]]:
    """dbt names an unnamed rule after its arguments, so a change to those renames it."""

    def unmatched(
        rules: dict[str, Settings], others: dict[str, Settings], like: Settings
    ) -> list[str]:
        return [
            name
            for name, rule in rules.items()
            if name not in others and all(rule.get(k) == like.get(k) for k in ("rule", "column"))
        ]

    old, new = dict(before), dict(after)
    for name, rule in after.items():
        gone = unmatched(before, after, rule)
        if len(gone) == 1 and unmatched(after, before, rule) == [name]:
            old[name] = old.pop(gone[0])
            if not name.startswith(f"assay_{rule['rule']}_"):
                old[name], new[name] = old[name] | {"name": gone[0]}, rule | {"name": name}
    return old, new


def _models(base: Side, head: Side) -> Iterator[Change]:
    """A seed's rows are compared as a table."""
    before, after = base.graph.models, head.graph.models
    for name in sorted(base.graph.written | head.graph.written):
        if name not in before:
            yield Change("model", None, name, "added", {}, {})
        elif name not in after:
            yield Change("model", None, name, "removed", {}, {})
        elif before[name].raw_code.split() != after[name].raw_code.split():
            yield Change("model", None, name, "changed", {}, {})
