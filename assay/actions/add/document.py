"""A drafted dataset, as YAML for a person to read and edit."""

import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from assay.actions.add.descriptions import SILVER_LINEAGE, doc, other_tables
from assay.actions.add.rules import DraftRule, evident_key, has_rows, suggest
from assay.actions.sample import Inference, InferredColumn, SampleFile
from assay.output.terminal import counted
from assay.project.jinja_text import protected
from assay.project.yaml_editor import inline
from glue_ingest.formats.names import labels

# Each rule is a dbt test, which takes time to parse and to run.
_MOST_COLUMNS_WITH_RULES = 50
_WIDTH = 100
_LAYOUT_NOTES = {
    "header": "the columns below are in the file's order. Give them your own names",
    "above_header": "rows above the header are not loaded, even if they look like data",
    "escape": "it goes before a quote or a separator that is part of a value",
    "short_rows": "a row may stop at its last value",
    "records": "the array that has the rows",
    "members": "the files of a zip that belong to this dataset",
}


@dataclass(frozen=True)
class Draft:
    name: str
    file: SampleFile
    inference: Inference
    key: list[str]
    feed: str | None
    guessed_key: str | None
    column_rules: dict[str, list[DraftRule]]
    model_rules: list[DraftRule]

    @property
    def suggested(self) -> int:
        rules = [*self.model_rules, *(r for rules in self.column_rules.values() for r in rules)]
        return sum(rule.arguments.get("action") == "warn" for rule in rules)


def draft(
    name: str,
    file: SampleFile,
    inference: Inference,
    key: list[str],
    feed: str | None,
    *,
    with_guesses: bool,
) -> Draft:
    guess = None if key else evident_key(inference)
    guessed = inference.columns[:_MOST_COLUMNS_WITH_RULES] if with_guesses else []
    rules = {c.name: suggest(c, inference.rows, may_be_key=c is guess) for c in guessed}
    for column in key:
        evidence = "A row with no key could never be corrected."
        rules[column] = [DraftRule("required", f"{column}_is_present", {}, evidence)]
    own = [has_rows(name, inference.rows)] if with_guesses and not any(rules.values()) else []
    return Draft(name, file, inference, key, feed, guess.name if guess else None, rules, own)


def as_yaml(draft: Draft) -> str:
    return "\n".join(_document(draft)) + "\n"


def _document(draft: Draft) -> Iterator[str]:
    name, rows = draft.name, counted(draft.inference.rows, "row")
    yield from _comment(0, f"Drafted from {draft.file.path.name}, which has {rows}.")
    yield f"# Files arrive in inbox/{name}/. After any change here, `assay run` judges them again."
    if draft.suggested:
        yield "# Rules that the sample suggests only warn. Remove `action: warn` to reject rows."
    yield "models:"
    yield f"  - name: silver_{name}"
    grain = f"{' and '.join(draft.key)}, in its latest version" if draft.key else "record"
    yield f'    description: "One row per valid {grain}. {doc("rules")}"'
    yield from _model_settings(draft)
    yield "    columns:"
    for position, column in enumerate(draft.inference.columns):
        yield from [""] if position else []
        yield from _column(column, draft.column_rules.get(column.name, []))
    yield ""
    yield from SILVER_LINEAGE
    if draft.model_rules:
        yield ""
        yield from _rules(4, draft.model_rules)
    yield ""
    yield from other_tables(name, [_flow(column.name) for column in draft.inference.columns])


def _model_settings(draft: Draft) -> Iterator[str]:
    yield from ["    config:", "      meta:", "        assay:"]
    for setting, value in draft.file.layout.stated.items():
        yield f"          {setting}: {_flow(value)}{_aside(_LAYOUT_NOTES.get(setting))}"
    yield from _comment(10, "The types are guesses, so a file waits if a value needs a wider one.")
    yield "          on_narrow_type: hold"
    if draft.feed:
        yield f"          feed: {draft.feed}"
    if draft.key:
        yield f"          key: {_flow(draft.key)}"
    elif guess := draft.guessed_key:
        yield from _comment(
            10,
            f"{guess} is on every row, and never twice. As the key, it would make a later row "
            "replace an earlier one with the same value:",
        )
        yield f"          # key: {_flow([guess])}"
        yield from _comment(
            10, "Until you set `key` or `on_overlap`, a file that repeats one is held."
        )
        yield f"          likely_key: {_flow(guess)}"


def _column(column: InferredColumn, rules: list[DraftRule]) -> Iterator[str]:
    yield f"      - name: {_flow(column.name)}"
    if column.unreadable:
        yield from _comment(8, f"In the sample, this rejects {counted(column.unreadable, 'row')}.")
    if assumed := column.evidence.get("assumed"):
        yield from _comment(8, f"{assumed}.")
    yield f"        data_type: {column.type}{_aside(column.evidence.get('type'))}"
    if settings := _unit_alias(column) | column.yaml_settings:
        yield from ["        config:", "          meta:", "            assay:"]
    for setting, value in settings.items():
        yield f"              {setting}: {_flow(value)}{_aside(column.evidence.get(setting))}"
    yield from _rules(8, rules)


def _unit_alias(column: InferredColumn) -> dict[str, list[str]]:
    """Listed, the header's unit is known, and a later file with another cannot pass for it."""
    signs = unicodedata.normalize("NFKC", column.header)
    has_unit = any(sign in "%\u2030" or unicodedata.category(sign) == "Sc" for sign in signs)
    return {"aliases": labels([column.header])} if has_unit else {}


def _rules(depth: int, rules: list[DraftRule]) -> Iterator[str]:
    indent = " " * depth
    if rules:
        yield f"{indent}data_tests:"
    for rule in rules:
        yield from _comment(depth + 2, rule.evidence)
        yield f"{indent}  - assay.{rule.type}:"
        yield f"{indent}      name: {rule.name}"
        if rule.arguments:
            yield f"{indent}      arguments: {_flow(rule.arguments)}"


def _comment(depth: int, text: str) -> list[str]:
    start = " " * depth + "# "
    return textwrap.wrap(_one_line(text), _WIDTH, initial_indent=start, subsequent_indent=start)


def _aside(text: str | None) -> str:
    return f"  # {_one_line(text)}" if text else ""


def _one_line(text: str) -> str:
    """YAML has more line ends than \\n, and refuses control characters even in a comment."""
    return "".join(char if char.isprintable() else " " for char in text)


def _flow(value: Any) -> str:
    return inline(protected(value))
