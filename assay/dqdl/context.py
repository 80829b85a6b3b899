"""One rule as its translation sees it."""

from dataclasses import dataclass, field
from typing import Any

from assay.dqdl.conditions import bounds, dynamic, folded
from assay.dqdl.source import Problem
from assay.dqdl.syntax import Condition, Rule, Text
from assay.dqdl.tables import Column, Misfit, Tables

_NOUNS = {"number": "numbers", "time": "dates", "text": "text"}


@dataclass(frozen=True)
class RuleContext:
    rule: Rule
    tables: Tables
    used_tags: set[str] = field(default_factory=set)

    @property
    def names(self) -> list[str]:
        """The parameters, as written."""
        return [text.value for text in self.rule.texts]

    @property
    def columns(self) -> list[Column]:
        return [self.tables.column(name) for name in self.names]

    @property
    def column(self) -> Column:
        return self.columns[0]

    @property
    def condition(self) -> Condition:
        assert self.rule.condition
        return self.rule.condition

    @property
    def operand_texts(self) -> list[Text]:
        return [value for value in self.condition.operands if isinstance(value, Text)]

    def column_of(self, *families: str) -> Column:
        return of_family(self.column, *families)

    def limits(self) -> dict[str, Any]:
        """The condition on a metric. An analyzer has none."""
        return bounds(self.rule.condition, dynamic) if self.rule.condition else {}

    def share(self) -> dict[str, Any]:
        """The same, for a rule that marks rows."""
        return _threshold(self.rule.condition)

    def threshold(self) -> dict[str, Any]:
        return _threshold(self.rule.threshold)

    def tag(self, name: str) -> str | None:
        self.used_tags.add(name)
        if name not in self.rule.tags:
            return None
        value = self.rule.tags[name].operands[0]
        return value.raw if isinstance(value, Text) else str(value)

    def flag(self, name: str) -> bool:
        value = (self.tag(name) or "false").lower()
        if value not in ("true", "false"):
            raise Problem(f'{name} is "true" or "false".', self.rule.tags[name].at)
        return value == "true"


def _threshold(share: Condition | None) -> dict[str, Any]:
    if not share:
        return {}
    least = folded(share.operands[0]) if share.operator in (">", ">=", "=", "between") else None
    if least is not None and least > 1:
        raise Problem("a share is from 0 to 1. Write 95% as 0.95.", share.at)
    return {"threshold": bounds(share, dynamic)}


def of_family(column: Column, *families: str) -> Column:
    if column.family not in (*families, None):
        raise Misfit(f"it needs {_NOUNS[families[0]]}, and {column.name} is {column.type}.")
    return column
