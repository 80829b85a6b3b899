"""Cleaning steps, each passing and failing, in one build."""

import csv
import io
import re

import pytest
from harness import REPOSITORY, Lab, column, rule


class Rejected(str):
    """Words of the reason."""


NO_MATCH = Rejected("does not match its extract pattern")
# By column: its type, its steps, and what becomes of each text.
STEPS = {
    "title": (
        "varchar",
        {"letter_case": "title", "map": {"mcdonald": "McDonald"}},
        {"jean-LUC's  éCOLE 3RD": "Jean-Luc's  École 3rd", "MCDONALD": "McDonald", "": None},
    ),
    "status": (
        "varchar",
        {"letter_case": "lower", "map": {"Canceled": "cancelled"}, "default": "It's Open"},
        {" CANCELED ": "cancelled", "Lost": "lost", " ": "it's open"},
    ),
    "country": ("varchar", {"map": {"NO": "Norway"}}, {"NO": "Norway", "no": "no"}),
    "swapped": (
        "varchar",
        {
            "replace": [
                {"regex": r"(\w+), (\w+)", "with": r"\2 \10"},
                {"regex": "#", "with": r"$ \n'"},
            ]
        },
        {"Noël, Zoé": "Zoé Noël0", "a#b#": r"a$ \n'b$ \n'"},
    ),
    "phone": (
        "varchar",
        {"replace": {"regex": r"[^\d]", "with": ""}},
        {"(01) 23": "0123", "none": Rejected("has nothing left after replace")},
    ),
    "weight": (
        "decimal(8, 3)",
        {"extract": "^(.+?) *(?:kg|KG)$", "default": 1.5},
        {"12 kg": "12.000", "1,234.5KG": "1234.500", "N/A": "1.500", "12 lb": NO_MATCH}
        | {"x kg": Rejected("is not a number")},
    ),
    "fee": (
        "integer",
        {"map": {"free": 0, "none": -1}},
        {"FREE": 0, "None": -1, "null": None, "7": 7, "gratis": Rejected("is not a number")},
    ),
    "paid": (
        "boolean",
        {"map": {"ja": True}, "default": False},
        {"Ja": True, "yes": True, "": False, "nein": Rejected("is not true or false")},
    ),
    "price": (
        "decimal(5, 2)",
        {"round": 2},
        {"2.675": "2.68", "-0.005": "-0.01", "2.67499": "2.67", "2.6749999999999998": "2.68"}
        | {"(1.125)": "-1.13", "1e-3": "0.00", "999.995": Rejected("is too large")},
    ),
    "whole": ("integer", {"round": 0}, {"2.5": 3, "-2.5": -3, "0.49": 0, "1 000.5": 1001}),
    "due": (
        "date",
        {"date_format": ["%d/%m/%y", "%B %Y", "%Y%m%d %H:%M"], "default": "2000-01-02"},
        {"3/4/69": "1969-04-03", "MAY 2026": "2026-05-01", "20260820 00:00": "2026-08-20"}
        | {"": "2000-01-02"}
        | dict.fromkeys(
            ["30/02/26", "2026-08-20", "20260820 11:05", "2026111 00:00"],
            Rejected("is not a date in the format %d/%m/%y or"),
        ),
    ),
    "seen": (
        "timestamp",
        {"date_format": "%a %d %b %Y %I:%M:%S.%f %p %z", "time_zone": "Europe/Paris"},
        {
            "Thu 20 Aug 2026 12:05:06.0009 am Z": "2026-08-20 02:05:06",
            "Thu 20 Aug 2026 1:05:06.0 PM -02:30": "2026-08-20 17:35:06",
            "Thu 20 Aug 2026 13:05:06.0 PM Z": Rejected("is not a time in the format"),
        },
    ),
}
CASES = [(name, *case) for name, (*_, cases) in STEPS.items() for case in cases.items()]

SALES = """store,region,q1,q2,day,clock
S-1,North,10,4,2026-08-20,11:05
S-1,North,3,8,2026-08-20,9:05
S-2,south,1,8,2026-08-20,
S-3,south,1,3,2026-08-20,10:00
S-4,south,1,0,2026-08-20,10:00
S-5,south,1,1,2026-08-20,a|b
S-6,south,900,1,2026-08-20,10:00
S-7,south
"""


def file_of(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    columns = [
        column(name, kind, optional=True, **steps) for name, (kind, steps, _) in STEPS.items()
    ]
    lab.define("cases", [column("id", "integer", rule("required")), *columns], max_rejected=1)
    rows = [
        [number, *(text if other == name else "" for other in STEPS)]
        for number, (name, text, _) in enumerate(CASES)
    ]
    lab.deliver("cases", "cases.csv", file_of([["id", *STEPS], *rows]))

    is_small = rule("range", "is_small", below=100)
    sales = [
        column("store", "integer", extract=r"^S-(\d+)$"),
        column("region", letter_case="lower"),
        column("ratio", "decimal(8, 3)", is_small, expression="cast(q1 as double) / q2"),
        *(column(name, "integer") for name in ("q1", "q2")),
        column("day", "date"),
        column("clock"),
        column("sold_at", "timestamp", expression="cast(day as varchar) || ' ' || clock -- local"),
        column(
            "hour",
            "integer",
            expression="hour(cast('2000-01-01 ' || clock as timestamp))",
            default=-1,
        ),
        column("rounded", "decimal(8, 2)", expression="ratio", round=2),
        column("code", expression="region || cast(store as varchar)"),
    ]
    lab.define("sales", sales, key=["store", "code"], order_by=["sold_at"], max_rejected=1)
    lab.deliver("sales", "sales.csv", SALES)
    page = (REPOSITORY / "docs" / "cleaning.md").read_text()
    for path, sql in re.findall(r"```sql\n-- (\S+)\n(.*?)```", page, re.DOTALL):
        lab.write(path, sql)
    lab.build()
    return lab


@pytest.fixture(scope="module")
def tables(lab):
    return [
        {int(row["id"]): row for row in lab.rows(f"select * from {table}_cases")}
        for table in ("silver", "rejected")
    ]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[f"{c[0]} {c[1]}" for c in CASES])
def test_step(tables, number):
    silver, rejected = tables
    name, text, expected = CASES[number]
    if isinstance(expected, Rejected):
        row = rejected[number]
        assert (row[name], row["failure_reasons"]) == (text, [f"{name}_is_readable"])
        assert row["failure_reason"].startswith(f'{name} "{text}" {expected}')
    else:
        assert number in silver, rejected[number]["failure_reason"]
        assert silver[number][name] == expected


def test_derived_columns_are_typed_and_order_a_keys_versions(lab):
    assert lab.tuples(
        "select code, ratio, sold_at, hour, rounded from silver_sales order by 1"
    ) == [
        ("north1", "2.500", "2026-08-20 11:05:00", 11, "2.50"),
        ("south2", "0.125", None, -1, "0.13"),
    ]


def test_a_derived_value_that_fails_or_does_not_fit_rejects_its_row(lab):
    found = dict(lab.tuples("select _source_row, failure_reason from rejected_sales"))
    assert sorted(found) == [5, 6, 7, 8, 9]
    unfit = "does not fit decimal(8, 3) (set round if it should be rounded)"
    assert found[5] == f'ratio "0.333333333333" {unfit}, with q1 "1", q2 "3"'
    assert found[6].endswith('with q1 "1", q2 "0"')
    assert 'hour could not be worked out, with clock "a|b"' in found[7]
    assert found[8] == 'ratio "900.000" is not below 100'


def test_the_pages_models_reshape_silver(lab):
    assert lab.tuples("select * from sales_by_quarter order by 1, 2") == [
        (1, "q1", 10),
        (1, "q2", 4),
        (2, "q1", 1),
        (2, "q2", 8),
    ]
    assert lab.tuples("select * from sales_features order by store") == [(1, 0, 1), (0, 1, 2)]


@pytest.mark.parametrize("new_lab", ["duckdb"], indirect=True)
class TestOnDuckDB:
    def test_the_compiled_sql_gives_the_stored_rows(self, lab):
        for name in ("cases", "sales"):
            sql = next(lab.root.glob(f"target/compiled/**/verdicts_{name}.sql")).read_text()
            one, two = (
                lab.rows(f"select * from {rows} order by _source_row")
                for rows in (f"({sql})", f"verdicts_{name}")
            )
            assert one == two

    def test_rejects_has_the_files_columns_alone(self, lab):
        out = lab.assay("rejects", "sales").expect(0).out
        assert out.startswith("store,region,q1,q2,day,clock,_source_file")

    @pytest.mark.parametrize("store", ["S-1", "1"])
    def test_explain_takes_a_key_as_sent_or_as_published(self, lab, store):
        out = lab.assay("explain", "sales", store, "north1").expect(0).out
        assert "is in silver_sales. It is on 2 rows" in out
        assert "S-1,North,10,4,2026-08-20,11:05\n" in out

    def test_a_changed_step_judges_history_again(self, lab):
        lab.edit("models/sales/sales.yml", "default: -1", "default: -2")
        lab.dbt("run", "--select", "verdicts_sales").expect(0)
        assert lab.tuples("select min(hour) from silver_sales") == [(-2,)]


SLIPS = {
    ("varchar", "defualt: x"): "Did you mean `default`?",
    ("varchar", "map: {NO: Norway}"): "put the value in quotes",
    ("varchar", "map: {012: x}"): "put the value in quotes",
    ("varchar", "map: {Norway: NO}"): "put the value in quotes",
    ("integer", "default: 012"): "YAML reads it as the number 10",
    ("integer", "default: 1.5"): "does not fit integer",
    ("date", "default: 2026-08-20 11:05:00"): "does not fit date",
    ("date", "date_format: dd/MM/yyyy"): "'%d/%m/%Y %H:%M:%S'",
    ("double", "round: 2"): "Set `data_type` to a decimal",
    ("varchar", "extract: '(?=a)b'"): "no look-around",
    ("varchar", "replace: {a: b}"): "use `map`",
    ("varchar", "replace: {regex: '(a)', with: $1}"): r"Write \1 for the group",
    ("varchar", "replace: {regex: 'a*', with: b}"): "Use + in place of *",
    ("date", "expression: current_date"): "Use _landed_at",
    ("varchar", "expression: upper(x)"): "different names",
}


def test_a_slip_stops_the_build_with_its_fix(tmp_path):
    lab = Lab(tmp_path)
    for number, (kind, steps) in enumerate(SLIPS):
        lab.define(
            f"d{number}", [column("id", "varchar", rule("required")), column("x", kind, a=1)]
        )
        lab.edit(f"models/d{number}/d{number}.yml", " a: 1", f" {steps}")
    built = lab.dbt("run")
    for number, fix in enumerate(SLIPS.values()):
        assert built.nodes, built.text
        message = built.nodes[f"verdicts_d{number}"].message
        assert f"d{number}.yml" in message
        assert fix in message
