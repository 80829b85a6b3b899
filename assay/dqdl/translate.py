"""A ruleset as Assay's rules. Nothing is evaluated here: the macros do that."""

from dataclasses import dataclass, replace

from assay.dqdl import spark_sql
from assay.dqdl.context import RuleContext
from assay.dqdl.parser import Ruleset
from assay.dqdl.rule_types import judged, measured
from assay.dqdl.source import Problem
from assay.dqdl.syntax import AnyRule, Composite, Entry, Rule
from assay.dqdl.tables import Misfit, Tables
from assay.dqdl.tests import Test

# It fails the file, and blames no row.
_NO_DELIVERY = Test("row_count", None, None, {"below": 0})


@dataclass(frozen=True)
class Translated:
    entry: Entry
    tests: list[Test]
    """One for a rule, and one for each metric of an analyzer or of DetectAnomalies."""
    misfits: list[Problem]
    """Why it, or a part of it, fails whatever the rows are."""


def translate(
    ruleset: Ruleset, tables: Tables, *, composites: str = "columns", fails_misfits: bool = False
) -> list[Translated]:
    """Refuses, all at once, every rule that cannot run.

    With `fails_misfits`, a rule on a missing column or with bad SQL becomes a test that fails.
    """
    translated, refused = [], []
    for entry in ruleset.entries:
        translator = _Translator(tables, entry.is_analyzer)
        tests = translator.tests(entry.rule)
        if isinstance(entry.rule, Composite):
            tests = [replace(tests[0], arguments={"judge": _judge(tests[0], composites)})]
        problems = translator.problems
        refused += [p for p in problems if not (fails_misfits and isinstance(p, Misfit))]
        translated.append(Translated(entry, tests, problems))
    if refused:
        raise ruleset.source.refusal(_named(problem) for problem in refused)
    return translated


def _named(problem: Problem) -> Problem:
    return Problem(f"{problem.__notes__[0]} cannot be run: {problem}", problem.at)


def _judge(composite: Test, composites: str) -> str:
    has_threshold = any("threshold" in leaf.arguments for leaf in composite.leaves())
    by_row = composites == "rows" and composite.marks_rows and not has_threshold
    return "rows" if by_row else "delivery"


class _Translator:
    def __init__(self, tables: Tables, is_analyzer: bool) -> None:
        self._tables = tables
        self._translate = measured if is_analyzer else judged
        self.problems: list[Problem] = []

    def tests(self, rule: AnyRule) -> list[Test]:
        if isinstance(rule, Composite):
            parts = tuple(_one(self.tests(part)) for part in rule.parts)
            return [Test("all_of" if rule.type == "AND" else "any_of", None, parts=parts)]
        try:
            return self._simple(rule)
        except Problem as problem:
            problem.at = problem.at or rule.at
            problem.add_note(rule.type)
            self.problems.append(problem)
        return [_NO_DELIVERY]

    def _simple(self, rule: Rule) -> list[Test]:
        context = RuleContext(rule, self._tables)
        tests = self._translate(context)
        for name, tag in rule.tags.items():
            if name not in context.used_tags:
                raise Problem(f"it has no tag {name}. Remove it.", tag.at)
        if not rule.where:
            return tests
        try:
            where = spark_sql.condition(rule.where.sql, self._tables)
        except Problem as problem:
            problem.at = rule.where.at
            raise
        return [replace(test, where=where) for test in tests]


def _one(tests: list[Test]) -> Test:
    return tests[0] if len(tests) == 1 else Test("all_of", None, parts=tuple(tests))
