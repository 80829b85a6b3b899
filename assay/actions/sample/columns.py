"""What is inferred of a column, and what a user may decide in its place."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from assay.project.jinja_text import protected
from assay.warehouse.sql_types import NUMBERS, family_of


@dataclass(frozen=True)
class Choices:
    """By column name. The choice under "" is for every column whose values do not decide."""

    date_order: Mapping[str, str] = field(default_factory=dict)
    decimal_mark: Mapping[str, str] = field(default_factory=dict)
    negative: Mapping[str, str] = field(default_factory=dict)
    unmarked: Mapping[str, str] = field(default_factory=dict)
    time_zone: Mapping[str, str] = field(default_factory=dict)
    serial_dates: Mapping[str, str] = field(default_factory=dict)

    def of(self, setting: str, column: str, is_open: bool) -> str | None:
        chosen: Mapping[str, str] = getattr(self, setting)
        return chosen.get(column) or (chosen.get("") if is_open else None)


@dataclass(frozen=True)
class Ambiguity:
    setting: str
    """A field of `Choices`."""
    example: str
    readings: dict[str, str]
    """For each likely value of the setting, what it makes of the sample."""

    def flags(self, column: str) -> list[str]:
        """What to type for each of the readings."""
        return [f"{flag_of(self.setting)} {shlex.quote(f'{column}={v}')}" for v in self.readings]


def flag_of(setting: str) -> str:
    return "--" + setting.replace("_", "-")


@dataclass
class InferredColumn:
    """Counts are of rows, and leave out malformed records and rows that are not data."""

    header: str
    name: str
    aliases: list[str]
    empty: int
    null_words: int
    """Such as N/A, which are missing unless the column is text."""
    distinct: int
    commonest: dict[str, int]
    """Up to 12 texts."""
    reads_as: dict[str, int]
    """For `integer`, `number`, `date` (with or without a time) and `boolean`."""
    type: str = "varchar"
    settings: dict[str, Any] = field(default_factory=dict)
    """Any of `currency`, `null_values` and the fields of `Choices`."""
    evidence: dict[str, str] = field(default_factory=dict)
    """Why, for `type` and each setting, where that is not obvious; and anything `assumed`."""
    ambiguity: Ambiguity | None = None
    """The first setting that `type` still needs. The doubtful values count as unreadable."""
    missing: int = 0
    unreadable: int = 0
    """Under `type` and `settings`, as are the rest."""
    unreadable_examples: list[str] = field(default_factory=list)
    lowest: str | None = None

    @property
    def reads_all(self) -> bool:
        return not self.unreadable

    @property
    def is_number(self) -> bool:
        return family_of(self.type) in NUMBERS

    @property
    def yaml_settings(self) -> dict[str, Any]:
        """All that goes under its `config.meta.assay`."""
        return ({"aliases": self.aliases} if self.aliases else {}) | self.settings

    @property
    def described(self) -> dict[str, Any]:
        """As the sample's macros take it."""
        return {"name": self.name, "type": self.type, "settings": self.settings}

    def as_text(self) -> Self:
        return replace(self, type="varchar", settings={})

    def declared(self) -> dict[str, Any]:
        """Its entry under a model's `columns`, with no rules."""
        entry, settings = {"name": self.name, "data_type": self.type}, self.yaml_settings
        return entry | ({"config": {"meta": {"assay": protected(settings)}}} if settings else {})
