"""Spellings of values, each in a delivery of its own."""

import csv
import io
from pathlib import Path

import pytest
from harness import column, rule

CASES = [
    case
    for name in ("values.csv", "more_values.csv")
    for case in csv.DictReader(io.StringIO((Path(__file__).parent / name).read_text("utf-8")))
]


def declaration(case):
    setting = "" if case["setting"].startswith("separator") else case["setting"]
    return case["data_type"], setting


def settings_of(setting):
    pairs = (each.split("=", 1) for each in setting.split(";") if each)
    return {
        name: int(value) if name in ("serial_dates", "round") else value for name, value in pairs
    }


COLUMNS = {kind: f"c{n}" for n, kind in enumerate(dict.fromkeys(map(declaration, CASES)))}


def file_of(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    columns = [
        column(name, data_type, optional=True, **settings_of(setting))
        for (data_type, setting), name in COLUMNS.items()
    ]
    beside = [column(name, "decimal(12,3)", optional=True) for name in ("mixed", "other")]
    identifier = column("id", "varchar", rule("required"))
    lab.define("cases", [identifier, *columns, *beside], key=["id"], max_rejected=1)
    for number, case in enumerate(CASES):
        rows = [["id", COLUMNS[declaration(case)]], [number, case["text"]]]
        separator = ";" if case["setting"] == "separator=;" else ","
        lab.deliver("cases", f"{number}.csv", file_of(rows, separator))
    mixed = [
        ["id", "mixed", "other"],
        ["a", "12,5", "1,234"],
        ["b", "1,234", "1"],
        ["c", "1.234", "1"],
    ]
    lab.deliver("cases", "mixed.csv", file_of(mixed))
    points = [["id", "mixed"], ["e", "1.234.567"], ["f", "25.000"]]
    lab.deliver("cases", "points.csv", file_of(points))
    lab.deliver("cases", "apart.csv", file_of([mixed[0], ["d", "1.234", "12,5"]]))
    lab.deliver("cases", "alone.csv", file_of([points[0], ["g", "1.234"]]))
    lab.build()
    return lab


@pytest.fixture(scope="module")
def tables(lab):
    return (
        {row["id"]: row for row in lab.rows("select * from silver_cases")},
        {row["id"]: row for row in lab.rows("select * from rejected_cases")},
        {row["source_file"]: row for row in lab.rows("select * from dq_deliveries")},
    )


@pytest.mark.parametrize(
    ("number", "case"), list(enumerate(CASES)), ids=[" ".join(case.values()) for case in CASES]
)
def test_spelling(tables, number, case):
    silver, rejected, deliveries = tables
    name, delivery = COLUMNS[declaration(case)], deliveries[f"{number}.csv"]
    result, _, words = case["result"].partition(" ")
    if result == "AMBIGUOUS":
        setting = "date_order" if case["data_type"] in ("date", "timestamp") else "decimal_mark"
        assert rejected[str(number)]["failure_reasons"] == [f"{name}_is_unambiguous"]
        assert delivery["status"] == "held"
        assert (words or f"set {setting}") in delivery["reason"]
        return
    assert delivery["status"] == "published", delivery["reason"]
    if result == "REJECT":
        assert str(number) not in silver
        row = rejected[str(number)]
        assert (row[name], row["failure_reasons"]) == (case["text"], [f"{name}_is_readable"])
        assert f'"{case["text"]}"'.replace("\n", " ") in row["failure_reason"]
        assert words in row["failure_reason"].rpartition('" ')[2]
    else:
        assert str(number) in silver, rejected[str(number)]["failure_reason"]
        value = silver[str(number)][name]
        spelt = (
            "MISSING" if value is None else str(value).lower() if value in (True, False) else value
        )
        assert str(spelt) == case["result"]


def test_a_decimal_comma_casts_doubt_on_its_own_delivery_only(tables):
    silver, rejected, deliveries = tables
    assert deliveries["mixed.csv"]["status"] == "held"
    assert [rejected[id]["failure_reasons"] for id in "bcf"] == [["mixed_is_unambiguous"]] * 3
    assert "a" not in rejected
    assert deliveries["apart.csv"]["status"] == "held"
    assert silver["g"]["mixed"] == "1.234"
