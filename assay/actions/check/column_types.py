"""Choosing a loose file's column types from its values and from what the rules ask of them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from assay.actions.sample import Choices, InferredColumn, SampleFile, SampleProject
from assay.dqdl import reference_rules
from assay.dqdl.context import RuleContext
from assay.dqdl.parser import Ruleset
from assay.dqdl.source import Problem
from assay.dqdl.spark_texts import columns_read
from assay.dqdl.tables import Column, Table, Tables
from assay.dqdl.tests import Test
from assay.dqdl.translate import translate
from assay.output.errors import CannotRun
from assay.output.privacy import shows_values
from assay.warehouse import quoted

_ON_NUMBERS = ("mean", "sum", "standard_deviation", "variance", "minimum", "maximum", "correlation")
_OWN_AGGREGATE = re.compile(r"(?:sum|avg)\((\w+)\)")
_FAMILIES = {"number": "number", "timestamp": "time"}
_WIDEST = {"number": ("double", "decimal_mark"), "time": ("timestamp", "date_order")}


@dataclass(frozen=True)
class Sheet:
    path: Path
    file: SampleFile
    columns: list[InferredColumn]

    def table(self, type_of: Callable[[InferredColumn], str | None] = lambda c: c.type) -> Table:
        columns = [Column(c.name, type_of(c), (c.header, *c.aliases)) for c in self.columns]
        return Table(self.file.name, columns)


def typed(
    sheets: list[Sheet],
    ruleset: Ruleset,
    tables: Callable[..., Tables],
    samples: SampleProject,
    choices: Choices,
) -> list[Sheet]:
    """The first sheet is the file being checked, and the rest are its references."""

    def tests(kind: str | None) -> list[Test]:
        alike = tables(*(sheet.table(lambda _: kind) for sheet in sheets))
        rules = translate(ruleset, alike, fails_misfits=True)
        return [leaf for rule in rules for test in rule.tests for leaf in test.leaves()]

    untyped = tests(None)
    needed = dict(need for test in untyped for need in _needs(test))
    # SQL can test text for being a number, so it decides only where nearly all values agree.
    cast = {need for test in tests("varchar") for need in _casts(test)}
    type_tested = {test.column for test in untyped if test.type == "data_type"}

    def decided(sheet: Sheet, column: InferredColumn) -> InferredColumn:
        family = _family(column)
        need = needed.get(column.name) if sheet is sheets[0] else None
        need = need or (family if (column.name, family) in cast else None)
        if column.ambiguity and need == family:
            raise _ambiguous(sheet, column)
        if _reads_all(column):
            return column
        if not need or column.name in type_tested or sheet is not sheets[0]:
            return column.as_text()
        if need == family:
            own = {key: value for key, value in column.settings.items() if key != "null_values"}
            return replace(column, settings=own)
        has = partial(_has_value, samples, sheet, column)
        if need == "number" and has("0[0-9]+"):
            return column.as_text()
        kind, setting = _WIDEST[need]
        # Long ids have more digits than a double keeps.
        if need == "number" and has("[-+]?[0-9]{16,38}") and not has(".*[0-9][.,eE][-+]?[0-9].*"):
            kind = "decimal(38, 0)"
        chosen = getattr(choices, setting).get("")
        return replace(column, type=kind, settings={setting: chosen} if chosen else {})

    sheets = [replace(s, columns=[decided(s, column) for column in s.columns]) for s in sheets]
    mismatched = _mismatched(
        ruleset, tables(*(sheet.table() for sheet in sheets)), sheets[0], needed
    )
    return [
        replace(
            s,
            columns=[c.as_text() if (s.file.name, c.name) in mismatched else c for c in s.columns],
        )
        for s in sheets
    ]


def _needs(test: Test) -> Iterator[tuple[str, str]]:
    arguments = test.arguments
    names = [test.column] if test.column else arguments.get("columns", [])
    if arguments.get("metric", test.type) in _ON_NUMBERS:
        yield from ((name, "number") for name in names)
    elif test.type == "freshness":
        yield names[0], "time"
    elif arguments.get("read_as") in _FAMILIES:
        yield names[0], _FAMILIES[arguments["read_as"]]
    for side in ("first", "second"):
        yield from ((name, "number") for name in _OWN_AGGREGATE.findall(arguments.get(side, "")))


def _casts(test: Test) -> Iterator[tuple[str, str]]:
    return columns_read(f"{test.where} {test.arguments.get('sql')}")


def _mismatched(
    ruleset: Ruleset, tables: Tables, primary: Sheet, needed: dict[str, str]
) -> set[tuple[str, str]]:
    """Columns that are compared with one of another kind, by file. Both are then text."""
    mismatched = set()
    for rule in (leaf for entry in ruleset.entries for leaf in entry.rule.leaves()):
        if rule.type in ("ReferentialIntegrity", "DatasetMatch"):
            with suppress(Problem):
                _, table, pairs = reference_rules.compared(RuleContext(rule, tables))
                for own, other in pairs:
                    if own.family != other.family and own.name not in needed:
                        mismatched |= {(primary.file.name, own.name), (table.name, other.name)}
    return mismatched


def _family(column: InferredColumn) -> str | None:
    return Column(column.name, column.type).family


def _reads_all(column: InferredColumn) -> bool:
    """With no guess: a word such as `unknown` is a value, and Y and N are letters."""
    if column.type == "boolean" and not {t.lower() for t in column.commonest} <= {"true", "false"}:
        return False
    is_sure = not column.ambiguity and "null_values" not in column.settings
    return column.type != "varchar" and column.reads_all and is_sure


def _has_value(samples: SampleProject, sheet: Sheet, column: InferredColumn, pattern: str) -> bool:
    matches = f"regexp_full_match(trim({quoted(column.name)}), '{pattern}')"
    return bool(samples.query(f"select 1 from {sheet.file.relation} where {matches} limit 1"))


def _ambiguous(sheet: Sheet, column: InferredColumn) -> CannotRun:
    assert column.ambiguity
    choices = " or ".join(column.ambiguity.flags(column.name))
    value = f'"{column.ambiguity.example}"' if shows_values() else "a value"
    return CannotRun(
        f"{sheet.path}: {value} in the column {column.header} has two readings, and a rule "
        f"depends on it. Add {choices}."
    )
