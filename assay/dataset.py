"""What the command needs to know of a dataset. The macros work it out from the YAML."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Dataset:
    name: str
    file: str
    reader: dict[str, Any]
    key: list[str]
    columns: list[str]
    warnings: list[str]
    """The rules that only warn."""
    tables: dict[str, str]
    """Quoted names, by role."""

    @classmethod
    def from_dict(cls, described: dict[str, Any]) -> Self:
        return cls(**described)
