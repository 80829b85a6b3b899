"""From a name in `failure_reasons` to its rule, and to the columns that the rule is about."""

import re
from collections.abc import Iterator
from typing import Any

from assay.dbt.dataset import Dataset, Rule

_BUILT_IN = {
    "row_is_well_formed": "The record has one field for each column of the header.",
    "row_is_data": "The row is not a total, a repeated header or a closing note.",
    "key_is_consistent": "Rows of one file that share a key are the same, or are ordered.",
    "key_is_unique": "No two rows share a key.",
    "_is_readable": "The value can be read as the column's type.",
    "_is_unambiguous": "The value has only one reading.",
}


def rule_named(dataset: Dataset, name: str) -> Rule:
    """A declared rule, one of the engine's own checks, or a rule that has since been removed."""
    for rule in dataset.rules:
        if rule.name == name:
            return rule
    for ending, description in _BUILT_IN.items():
        column = name.removesuffix(ending)
        if name == ending or (column != name and column in dataset.columns):
            action = "hold" if ending == "_is_unambiguous" else "reject"
            definition = {"columns": dataset.key} if name.startswith("key_") and not column else {}
            return Rule(name, "built-in", "row", column or None, action, description, definition)
    return Rule(name, "removed", "delivery", None, "", "No longer in the YAML.", {})


def at_fault(dataset: Dataset, rules: list[str]) -> set[str]:
    return {c for name in rules for c in columns_at_fault(dataset, rule_named(dataset, name))}


def columns_at_fault(dataset: Dataset, rule: Rule) -> set[str]:
    if rule.column:
        return {rule.column, *rule.definition.get("columns", [])}
    words = re.findall(r"\w+", " ".join(_column_arguments(rule.definition)).lower())
    return set(words) & set(dataset.columns)


def _column_arguments(definition: Any) -> Iterator[str]:
    """The arguments that name columns, in a rule or in the parts of a composite."""
    if isinstance(definition, list):
        for part in definition:
            yield from _column_arguments(part)
    elif isinstance(definition, dict):
        for key, value in definition.items():
            if key in ("column_name", "columns"):
                yield " ".join(value) if isinstance(value, list) else str(value)
            elif key == "expression":
                yield re.sub("'[^']*'", "", str(value))
            else:
                yield from _column_arguments(value)
