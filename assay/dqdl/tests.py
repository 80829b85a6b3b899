"""What a rule becomes: dbt tests, and their entries in a dataset's YAML."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from assay.dqdl.tables import Table
from assay.project.jinja_text import protected, unrendered

_ROW_TYPES = {
    "required", "one_of", "none_of", "range", "length", "pattern", "data_type", "freshness",
    "unique_in_delivery", "referential_integrity", "dataset_match", "selected_by", "expression",
}  # fmt: skip


@dataclass(frozen=True)
class Test:
    __test__ = False

    type: str
    metric: str | None
    """Glue's name for what it measures."""
    column: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    where: str | None = None
    lookups: tuple[Table, ...] = ()
    parts: tuple["Test", ...] = ()

    def leaves(self) -> Iterator["Test"]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()

    @property
    def marks_rows(self) -> bool:
        return all(leaf.type in _ROW_TYPES for leaf in self.leaves())

    def entry(
        self, name: str, text: str, meta: dict[str, Any], action: str | None, *, on_column: bool
    ) -> dict[str, Any]:
        """Its item in the `data_tests` of its column, or of the model. `text` is the DQDL."""
        common = {"action": action} if action else {}
        config: dict[str, Any] = {"meta": meta} if meta else {}
        if self.where:
            # dbt pastes a test's config into a Jinja string, and escapes only the quotes.
            config = {"where": unrendered(self.where).replace("\\", "\\\\")} | config
        body = {
            "name": name,
            **({"column_name": self.column} if self.column and not on_column else {}),
            "description": unrendered(text),
            "arguments": protected(self._arguments() | common | {"reason": text}),
        }
        return {f"assay.{self.type}": body | ({"config": config} if config else {})}

    def _arguments(self) -> dict[str, Any]:
        rules = [{part.type: part._as_part()} for part in self.parts]
        return self.arguments | ({"rules": rules} if rules else {})

    def _as_part(self) -> dict[str, Any]:
        column = {"column_name": self.column} if self.column else {}
        return column | self._arguments() | ({"where": self.where} if self.where else {})
