"""The settings that the reason for a hold or a refusal names, as edits."""

import glob
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from assay.actions.prepare.catalogue import Catalogue, Kind
from assay.actions.prepare.entry import Entry
from assay.actions.report.faults import rule_named
from assay.dbt.dataset import Dataset
from assay.output.wording import code_spans
from assay.project.jinja_text import protected
from assay.results.deliveries import Delivery


@dataclass(frozen=True)
class Fix:
    setting: str
    kind: Kind
    value: Any
    """None where only the user knows."""
    column: str | None
    needs_column: bool
    may_be_for_file: bool

    def apply(self, entry: Entry, value: Any, column: str | None, file: str | None) -> None:
        """To one `file`, or else to all. Earlier aliases stay."""
        if file:
            item = {"matching": protected(glob.escape(file)), self.setting: value}
            column, setting, value = None, "for_files", [item]
        else:
            setting = self.setting
        if setting in ("for_files", "aliases"):
            old = entry.settings(column).get(setting) or []
            value = [*(old if isinstance(old, list) else [old]), *value]
        entry.set(column, setting, value)


def fixes(
    catalogue: Catalogue, dataset: Dataset, delivery: Delivery, hold: dict[str, Any]
) -> list[Fix]:
    kinds = catalogue.column | catalogue.dataset | {"data_type": "text"}
    for_files = kinds.pop("for_files")
    reason = delivery.reason or ""
    named = [text for text, is_code in code_spans(reason) if is_code]
    # As in "set date_order", and not in a cell that the reason quotes.
    bare = re.findall(r"\b(?:set|over) (\w+)", re.sub('"[^"]*"', "", reason))
    own = hold.get("column") or rule_named(dataset, hold.get("rule", "")).column
    found = []
    for name, _, given in (text.partition(": ") for text in dict.fromkeys(named + bare)):
        if name in kinds:
            is_of_column = name in catalogue.column or name == "data_type"
            found.append(
                Fix(
                    name,
                    kinds[name],
                    _value(name, given, hold),
                    own if is_of_column else None,
                    needs_column=name not in catalogue.dataset,
                    may_be_for_file=name in for_files and name != "since",
                )
            )
    return found


def _value(setting: str, given: str | None, hold: dict[str, Any]) -> Any:
    if given:
        with suppress(yaml.YAMLError):
            return protected(yaml.safe_load(given))
    if hold.get("setting") == setting != "date_format":
        return hold["other"]
    return protected([hold["header"]]) if setting == "aliases" and "header" in hold else None
