"""Matching and comparing two tables, on both engines, with no build."""

from decimal import Decimal
from types import SimpleNamespace

import pytest

from assay.actions.diff.document import Line, _table
from assay.actions.diff.engine import Engine
from assay.actions.diff.findings import Figure
from assay.actions.diff.graph import is_summary
from assay.actions.diff.tables import compare_table
from assay.project import open_project
from assay.warehouse import open_warehouse


@pytest.fixture(scope="module")
def compare(new_lab):
    lab = new_lab()

    def node(names, rows, key):
        table = f"(select * from (values {rows}) as given ({names}))"
        return SimpleNamespace(
            relation_name=table, primary_key=key, config={}, resource_type="model"
        )

    with lab.entered():
        project = open_project(lab.target)
        with open_warehouse(project) as warehouse:
            engine = Engine(warehouse, "athena" if project.aws else "duckdb")
            yield lambda names, before, after, key=(), renamed=None, examples=10: compare_table(
                engine, "t", node(names, before, key), node(renamed or names, after, key), examples
            )


def counts(found):
    return found.changed.count, found.appeared.count, found.gone.count


@pytest.mark.parametrize(
    ("names", "before", "after", "grain"),
    [
        ("zone, n", "('a', 1), (null, 2)", "('a', 1), (null, 3)", ["zone"]),
        ("class, sex, n", "(1, 'f', 5), (2, 'f', 6)", "(1, 'f', 5), (2, 'f', 7)", ["class", "sex"]),
        ("shop_id, n", "(1, 5), (2, 6)", "(1, 5), (2, 7)", ["shop_id"]),
        ("n, total", "(1, 2.50)", "(2, 2.50)", []),
        ("shop, last_at", "('a', date '2026-01-01')", "('a', date '2026-01-02')", ["shop"]),
        (
            "shop, items",
            "('a', array['x']), ('b', array['y'])",
            "('a', array['x']), ('b', array['z'])",
            ["shop"],
        ),
        ('"order", "a ""b"""', "('a', 1), ('b', null)", "('a', 1), ('b', 0)", ["order"]),
    ],
)
def test_the_grain_is_found(compare, names, before, after, grain):
    found = compare(names, before, after)
    assert (found.grain, counts(found)) == (grain, (1, 0, 0))


def test_a_unique_test_decides_the_grain_unless_it_is_untrue(compare):
    found = compare("shop, best, n", "('a', 'x', 1)", "('a', 'y', 1)", key=["shop"])
    assert found.changed.examples[0].values == [Figure("best", "x", "y")]
    rows = "('a', 'x', 1), ('a', 'y', 1)"
    assert compare("shop, best, n", rows, rows, key=["shop"]).grain == ["shop", "best"]


def test_repeated_rows_are_counted(compare):
    found = compare("a, b", "('x', 1), ('x', 1), ('x', 1)", "('x', 1), ('y', 1)")
    assert (found.grain, counts(found)) == (None, (0, 1, 2))


def test_columns_of_one_side_and_of_another_type(compare):
    found = compare("id, a, old", "(7, 1.50, 1)", "('7', 1.500, 1)", renamed="id, a, fresh")
    assert [column.column for column in found.columns] == ["id", "a", "fresh", "old"]
    assert counts(found) == (0, 0, 0)


def test_float_noise_is_no_difference(compare):
    before, after = (
        "('a', 1e-1 + 2e-1), ('b', 1e0), ('c', 0e0)",
        "('a', 3e-1), ('b', 1.0001e0), ('c', 0e0)",
    )
    assert [row.grain for row in compare("k, x", before, after).changed.examples] == [{"k": "b"}]


def test_the_largest_moves_are_listed_and_the_list_says_that_it_is_cut(compare):
    before = "('a', 10.0, 1), ('b', 10.0, 1), ('c', 10.0, 1)"
    after = "('a', 11.0, 1), ('b', 10.1, 1), ('c', 50.0, 1)"
    found = compare("k, revenue, avg_x", before, after, examples=2)
    assert [row.grain["k"] for row in found.changed.examples] == ["c", "a"]
    assert found.totals == [Figure("revenue", Decimal("30.0"), Decimal("71.1"))]
    assert Line(["Showing 2 of 3."], "aside") in _table("Model ", found)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select a, sum(b) from silver group by a", True),
        ("with t as (select count(*) as n from silver) select * from t, seed", True),
        ("select * from seed union all select max(a) from silver", True),
        ("select * from seed union all select a from silver", False),
        ("select a, sum(b) over () from silver", False),
        ("select a, (select max(b) from silver) from silver", False),
        (
            "with t as (select a from silver group by a) select * from silver join t using (a)",
            False,
        ),
        ("select * from silver group by all", False),
        ("select a, count(*), any_value(b) from silver group by a", False),
        ("select a, max_by(b, c) from silver group by a", False),
        ("select (select a from silver limit 1)", False),
        ("select (select count(*) from silver)", True),
        ("not sql (", False),
    ],
)
def test_a_model_that_passes_records_on_is_no_summary(sql, expected):
    assert is_summary(sql, "duckdb", {"seed"}) == expected
