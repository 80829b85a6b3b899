"""Edits that a column's values suggest. The first are those that `assay add` would make."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from assay.actions.add.rules import evident_key, suggest
from assay.actions.prepare.catalogue import family
from assay.actions.prepare.entry import Entry, Rule
from assay.actions.prepare.preview import Preview
from assay.actions.prepare.samples import Sample
from assay.actions.prepare.summary import Summary
from assay.actions.sample import Choices, Inference, InferredColumn, SampleFile
from assay.actions.sample.inference import Inferrer
from assay.actions.sample.layout import Layout
from assay.output.terminal import counted
from assay.output.wording import listed
from assay.project.jinja_text import protected
from glue_ingest.bronze.manifest import rows_path
from glue_ingest.formats.settings import Column, Settings

_FEW = 8


@dataclass(frozen=True)
class Suggestion:
    label: str
    evidence: str
    change: Callable[[Entry], None]


def suggestions(entry: Entry, preview: Preview, name: str, summary: Summary) -> list[Suggestion]:
    inference, settings = _inferred(preview.sample), entry.settings(None) | entry.settings(name)
    kinds = {rule.type for rule in entry.rules(name)}
    found: list[Suggestion] = []
    rules = []
    for column in (column for column in inference.columns if column.name == name):
        found += _readings(entry, column, settings, summary)
        drafted = suggest(column, inference.rows, may_be_key=column is evident_key(inference))
        rules += [
            (
                Rule(r.type, r.name, {k: v for k, v in r.arguments.items() if k != "action"}),
                r.evidence,
            )
            for r in drafted
            if r.type != "range" or entry.family(name) == "number"
        ]
    values = [value for value, _ in summary.bars]
    if entry.family(name) == "text":
        if len({value.lower() for value in values}) < len(values):
            why = "Some values differ only in their capitals."
            found.append(_settings(name, "Put it in lower case", why, {"letter_case": "lower"}))
        elif 1 < summary.distinct <= min(_FEW, summary.rows // 3) and not summary.bad:
            gaps = {"allow_missing": True} if summary.missing else {}
            rule = Rule("one_of", f"{name}_is_known", {"values": protected(sorted(values)), **gaps})
            rules.append((rule, f"It has only {listed(sorted(values), _FEW)}."))
    return found + [_rule(name, rule, why) for rule, why in rules if rule.type not in kinds]


def _readings(
    entry: Entry, column: InferredColumn, settings: dict[str, Any], summary: Summary
) -> Iterator[Suggestion]:
    """A type in place of text, or settings that read more of the values."""
    is_text = entry.family(column.name) == "text"
    if column.type == "varchar" or not (
        is_text or family(column.type) == entry.family(column.name)
    ):
        return
    new = {key: value for key, value in column.settings.items() if key not in settings}
    new |= {"data_type": column.type, "letter_case": None} if is_text else {}
    if doubt := column.ambiguity:
        for value, reading in doubt.readings.items() if doubt.setting not in settings else ():
            label = f"Read it as {column.type}, with {doubt.setting} {value}"
            yield _settings(column.name, label, f"Then {reading}.", new | {doubt.setting: value})
    elif is_text:
        why = (
            f"All but {counted(column.unreadable, 'value')}" if column.unreadable else "All values"
        )
        yield _settings(column.name, f"Read it as {column.type}", f"{why} can be.", new)
    elif new and column.unreadable < summary.bad:
        yield _settings(column.name, f"Set {listed(list(new))}", "More values can be read.", new)


def _settings(column: str, label: str, evidence: str, settings: dict[str, Any]) -> Suggestion:
    def change(entry: Entry) -> None:
        for setting, value in settings.items():
            entry.set(column, setting, protected(value))

    return Suggestion(label, evidence, change)


def _rule(column: str, rule: Rule, evidence: str) -> Suggestion:
    def change(entry: Entry) -> None:
        entry.put_rule(column, None, replace(rule, name=entry.free_name(str(rule.name))))

    return Suggestion(f"Add the rule {rule.name}", evidence, change)


@lru_cache(maxsize=4)
def _inferred(sample: Sample) -> Inference:
    with TemporaryDirectory() as folder:
        manifest = sample.land(Path(folder))
        named = dict(zip(manifest.columns, manifest.header, strict=False))
        named = {name: cell for name, cell in named.items() if name not in manifest.unknown_columns}
        columns, manifest = list(map(Column, named)), replace(manifest, header=(*named.values(),))
        layout = Layout(list(manifest.header), Settings(manifest.dataset, tuple(columns)))
        rows = Path(folder, rows_path(manifest.delivery_id))
        file = SampleFile(rows, manifest.dataset, layout, columns, manifest, rows)
        return Inferrer(file).infer(Choices())
