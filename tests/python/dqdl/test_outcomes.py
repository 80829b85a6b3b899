"""Rulesets through the translator and the macros, on both engines.

Every case is a delivery of a dataset that has many cases' columns and rules. A case reads only
its own rules, at its own delivery.
"""

import csv
import io
import json
from collections import defaultdict

import pytest
from harness import PUBLIC, column, needs_public_data

from assay.dqdl.parser import parse
from assay.dqdl.source import Source
from assay.dqdl.tables import Column, Table, Tables
from assay.dqdl.translate import translate
from assay.warehouse import literal
from glue_ingest.formats.names import bronze_name

pytestmark = needs_public_data

TYPES = {"string": "varchar", "int": "integer", "double": "double", "date": "date"}
# Each is true in Spark of the one row below, and its opposite is false.
SPARK = [
    "qty / 2 = 3.5 and qty div 2 = 3 and cast(qty / 2 as int) = 3",
    "`Unit Price` = '2.5' and cast(`Unit Price` as int) = 2 and `Unit Price` > 2",
    r"""note = \"it's {{ 5% }}\\x\" and note rlike '\\bit.s\\s' and note like '%5\\%%'""",
    "sold > '2020-01-01' and sold + 1 = date '2020-01-03' and datediff(sold, '2020-01-01') = 1",
    "sold < current_date - interval 3 days and sold < date_sub(now(), 1) and year(sold) = 2020",
]
OWN = {
    "id": "spark",
    "columns": [
        {"name": name, "type": kind}
        for name, kind in [
            ("qty", "int"),
            ("Unit Price", "string"),
            ("note", "string"),
            ("sold", "date"),
        ]
    ],
    "rows": [[7, "2.5", r"it's {{ 5% }}\x", "2020-01-02"]],
    "ruleset": "Rules = [ "
    + "".join(f'RowCount = 1 where "{sql}", ' for sql in SPARK)
    + f'(RowCount = 1 where "{SPARK[2]}") and (RowCount = 0 where "not ({SPARK[2]})"), '
    + 'CustomSql "select sum(qty) / 2 from primary_table where sold < now()" = 3.5 ]',
    "expected_rule_outcomes": ["Passed"] * (len(SPARK) + 2),
    "expected_row_outcomes": ["Passed"],
    "expected_metrics": {"Dataset.*.RowCount": {"value": 1, "tolerance": 0}},
}
FILE = PUBLIC / "dqdl" / "outcomes.jsonl"
CASES = [*map(json.loads, FILE.read_text().splitlines() if FILE.exists() else []), OWN]
# Deequ fails every row under a query that cannot run. No row is at fault, so Assay blames none.
OUR_ROW_OUTCOMES = {"deequ-19": ["Passed"]}


def as_csv(header, rows):
    # A row of only NULLs would be a blank line.
    if any(all(value is None for value in row) for row in rows):
        header, rows = [*header, "filler"], [[*row, "x"] for row in rows]
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def table(name, described, shared=()):
    """A name that cases give different types gets the type as a suffix."""
    columns = []
    for own in described["columns"]:
        snake = bronze_name(own["name"], 1, ())
        suffix = f"_{own['type']}" if snake in shared else ""
        columns.append(Column(snake + suffix, TYPES[own["type"]], [own["name"]]))
    return Table(name, columns)


def add_reference(lab, case):
    reference = table(f"ref_{case['id'][-2:]}", case["references"]["ref"])
    rows = [
        ", ".join(
            f"cast({literal(str(value))} as {own.type}) as {own.name}"
            for own, value in zip(reference.columns, row, strict=True)
        )
        for row in case["references"]["ref"]["rows"]
    ]
    lab.write(f"models/{reference.name}.sql", "select " + " union all select ".join(rows))
    return reference


def add_dataset(lab, dataset, cases):
    """Returns, by case, its file's name and its tests by their names."""
    kinds = defaultdict(set)
    for own in (own for case in cases for own in case["columns"]):
        kinds[bronze_name(own["name"], 1, ())].add(own["type"])
    shared = {name for name in kinds if len(kinds[name]) > 1}

    columns, rules, files, lookups, plans = {}, {}, {}, [], {}
    for case in cases:
        primary = table(dataset, case, shared)
        columns |= {own.name: column(own.name, own.type, optional=True) for own in primary.columns}
        if "references" in case:
            lookups.append(add_reference(lab, case))
        tables = Tables(primary, lambda alias: lookups[-1])
        ruleset = parse(Source(case["id"], case["ruleset"]))
        tests = {}
        for rule in translate(ruleset, tables, fails_misfits=True):
            (test,) = rule.tests
            name, action = f"{dataset}_{len(rules)}", "reject" if test.marks_rows else "warn"
            entry = name, test.entry(name, rule.entry.text, {}, action, on_column=False)
            tests[rules.setdefault(repr(test), entry)[0]] = test
        content = as_csv([own.name for own in primary.columns], case["rows"])
        plans[case["id"]] = files.setdefault(content, f"{case['id']}.csv"), tests

    entries = [entry for _, entry in rules.values()]
    lab.define(dataset, list(columns.values()), entries, [lookup.name for lookup in lookups])
    for content, name in files.items():
        lab.deliver(dataset, name, content)
    return plans


@pytest.fixture(scope="module")
def built(new_lab):
    lab = new_lab()
    # A query runs once for each delivery, so the few cases that have one stand apart.
    queries = [case for case in CASES if "CustomSql" in case["ruleset"]]
    plans = add_dataset(lab, "queries", queries)
    plans |= add_dataset(lab, "cases", [case for case in CASES if case not in queries])
    lab.build()
    results = lab.rows(
        "select source_file, rule, outcome, metric from dq_rule_results "
        "inner join dq_deliveries using (delivery_id)"
    )
    rejected = lab.tuples(
        " union all ".join(
            f"select _source_file, _source_row, failure_reasons from rejected_{dataset}"
            for dataset in ("cases", "queries")
        )
    )
    return (
        plans,
        {(row["source_file"], row["rule"]): row for row in results},
        {(file, row): set(reasons) for file, row, reasons in rejected},
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_outcomes_agree(built, case):
    plans, results, rejected = built
    file, tests = plans[case["id"]]
    if expected := case["expected_rule_outcomes"]:
        assert [results[file, name]["outcome"] for name in tests] == expected
    if expected := OUR_ROW_OUTCOMES.get(case["id"], case["expected_row_outcomes"]):
        broken = (rejected.get((file, row + 2), set()) & set(tests) for row in range(len(expected)))
        assert ["Failed" if rules else "Passed" for rules in broken] == expected
    if skipped := case.get("expected_skipped_rules_per_row"):
        assert sum(not test.marks_rows for test in tests.values()) == skipped
    for metric, wanted in case.get("expected_metrics", {}).items():
        values = [results[file, name]["metric"] for name in tests if tests[name].metric == metric]
        assert values
        assert values == pytest.approx([wanted["value"]] * len(values), abs=wanted["tolerance"])
