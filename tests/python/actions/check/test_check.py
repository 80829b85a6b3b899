import json
import os
from contextlib import chdir
from decimal import Decimal

import pyarrow.parquet as pq
import pytest
from harness import REPOSITORY, run_assay

EXPORTS = REPOSITORY / "tests/python/macros/exports"
STORES = """\
Store ID,State,Zip,Rent,Opened,Size
1,CA,01234,10.50,2020-01-02,5
2,XX,123456,20.50,2020-01-03,big
,NY,10001,30.50,2020-01-04,7
4,NY,10001
5,CA,90210,lots,2020-01-05,8
"""
ID, STATE = 'IsComplete "Store ID"', 'ReferentialIntegrity "State" "states.Code" > 0.5'
EITHER = '(ColumnLength "Zip" <= 5) OR (ColumnValues "State" = "CA")'
RULES = {
    ID: "Failed",
    STATE: "Passed",
    EITHER: "Failed",
    'Sum "Rent" = 61.5': "Passed",
    'ColumnDataType "Size" = "Integer" with threshold > 0.9': "Failed",
    'ColumnValues "Opened" > "2020-01-01"': "Passed",
    'IsComplete "Manager"': "Failed",
    'CustomSql "select nope from primary" > 0': "Failed",
    'CustomSql "select count(*) from states" = 2': "Passed",
    'FileFreshness between "2001-01-01" and "2002-01-01"': "Passed",
    'DetectAnomalies "RowCount"': "Skipped",
}


def check(folder, content, rules, *options):
    (folder / "my stores.csv").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    os.utime(folder / "my stores.csv", (10**9, 10**9))
    (folder / "r.dqdl").write_text(rules)
    with chdir(folder):
        return run_assay("check", "my stores.csv", "--rules", "r.dqdl", *options)


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    (folder / "states.csv").write_text("Code\nCA\nNY\n")
    rules = f"""DefaultLabels = ["severity"="warn"]
        Rules = [ {", ".join(RULES)} ] Analyzers = [ ColumnValues "Rent" ]"""
    options = ("--ref", "states=states.csv", "--format", "json", "--out", "it's out")
    return folder, check(folder, STORES, rules, *options).expect(1)


def test_outcomes_come_in_order_with_glues_names(checked):
    report = json.loads(checked[1].out)
    outcomes = {outcome["Rule"]: outcome for outcome in report["ruleOutcomes"]}
    assert [(rule, own["Outcome"]) for rule, own in outcomes.items()] == list(RULES.items())
    assert report["score"] == 0.5
    assert outcomes[STATE] == {
        "Rule": STATE,
        "Outcome": "Passed",
        "FailureReason": None,
        "EvaluatedMetrics": {"Column.states.ReferentialIntegrity": 0.75},
        "EvaluatedRule": STATE,
        "Labels": {"severity": "warn"},
    }
    assert (
        outcomes[ID]["FailureReason"] == "1 of 4 rows failed, first at row 4: store_id is missing."
    )
    assert outcomes[EITHER]["EvaluatedMetrics"]["Column.Zip.MaximumLength"] == 6
    assert 'no column "Manager"' in outcomes['IsComplete "Manager"']["FailureReason"]
    assert report["analyzerResults"][0]["EvaluatedMetrics"] == {
        "Column.Rent.Minimum": 10.5,
        "Column.Rent.Maximum": 30.5,
    }


def test_unreadable_rows_are_named(checked):
    assert "row 5: " in checked[1].err
    assert 'row 6: rent "lots"' in checked[1].err


def test_every_row_is_written_and_nothing_else_is_left(checked):
    folder = checked[0]
    curated, quarantined, outcomes = (
        pq.read_table(folder / "it's out" / f"{name}.parquet").to_pylist()
        for name in ("curated", "quarantined", "row_outcomes")
    )
    assert [(row["Store ID"], row["Zip"], row["Rent"]) for row in curated] == [
        (1, "01234", Decimal("10.5"))
    ]
    assert [row["_source_row"] for row in quarantined] == [3, 4, 5, 6]
    assert [row["DataQualityEvaluationResult"] for row in outcomes] == ["Passed"] + ["Failed"] * 4
    assert outcomes[2]["DataQualityRulesFail"] == quarantined[1]["failure_reasons"] == [ID]
    assert outcomes[3]["DataQualityRulesPass"] == []
    for row in outcomes[:3]:
        marks = [row[f"DataQualityRules{mark}"] for mark in ("Pass", "Fail", "Skip")]
        assert sorted(rule for rules in marks for rule in rules) == sorted(RULES)
    assert len(list(folder.rglob("*"))) == 7


def test_an_ambiguous_date_needs_its_flag_and_a_pass_exits_with_0(tmp_path):
    content = (
        "Café;Day;Total;Card;Seen\r\n"
        "a;01/02/2026;1,50;9007199254740993;2026-01-02T10:00:00+02:00\r\n"
        ";02/02/2026;2,50;9007199254740995;2026-01-02 10:00:00.5-0500\r\n"
    ).encode("cp1252")
    rules = """Rules = [
        ColumnValues "Day" > "2026-01-31",
        ColumnValues "Card" > 9007199254740992,
        ColumnDataType "Seen" = "Timestamp",
        (IsComplete "Café") or (ColumnValues "Total" > 2),
        (RowCount = 2) or (CustomSql "select (select Total from primary)" > 0)
    ]"""
    options = ("--encoding", "windows-1252", "--composites", "rows")
    assert "--date-order day=dmy" in check(tmp_path, content, rules, *options).expect(2).text
    shown = check(tmp_path, content, rules, *options, "--date-order", "Day=dmy").expect(0).out
    assert 'Passed   ColumnValues "Day" > "2026-01-31"' in shown
    assert "Score: 100.00% (5 of 5 rules passed)" in shown


def test_what_cannot_run_is_refused(tmp_path):
    result = check(tmp_path, STORES, 'Rules = [ RowCount > 0, FileSize "s3://b/" > 1 KB ]')
    assert "r.dqdl, line 1, column 25: FileSize cannot be run" in result.expect(2).err


def test_a_bad_query_blames_no_row_and_a_total_is_no_row(tmp_path):
    content = (EXPORTS / "bad_sql.csv").read_text() + "Total,21.50\n"
    rules = (EXPORTS / "bad_sql.dqdl").read_text()
    result = check(tmp_path, content, rules, "--format", "json", "--out", "out").expect(1)
    report = json.loads(result.out)
    assert [rule["Outcome"] for rule in report["ruleOutcomes"]] == ["Passed", "Failed"]
    assert "claim" in report["ruleOutcomes"][1]["FailureReason"]
    counts = {"read": 4, "curated": 3, "quarantined": 0, "unreadable": 0, "not_data": 1}
    assert report["rows"] == counts
    written = {f.stem: pq.read_table(f).num_rows for f in (tmp_path / "out").glob("*.parquet")}
    assert written == {"curated": 3, "quarantined": 0, "row_outcomes": 3}


def test_rows_that_are_not_data_are_no_fault(tmp_path):
    content = (EXPORTS / "sqlcmd.csv").read_text()
    shown = check(tmp_path, content, 'Rules = [ RowCount = 3, Sum "amount" = 11.25 ]').expect(0).out
    assert "Left out: 2 rows that are not data, such as totals (rows 2, 7)." in shown
    assert "3 rows: 3 passed, 0 quarantined." in shown


def test_what_would_hold_a_file_or_a_reference_is_reported(tmp_path):
    (tmp_path / "costs.csv").write_text("id,price,cost\nB1,10,4\nid,cost,price\nB2,8,20\n")
    content = "day,store,amount\n2026-03-01,A,11\n2026-03-02,B,22\n,Total,40\n"
    rules = """Rules = [ RowCount = 2, CustomSql "select count(*) from costs" = 2 ]"""
    shown = check(tmp_path, content, rules, "--ref", "costs=costs.csv").expect(1).out
    assert "Score: 100.00%" in shown
    assert "my stores.csv: row 4 is a total that does not agree with the rows" in shown
    assert "costs.csv: row 3 is a second header" in shown


@pytest.mark.parametrize(
    ("content", "value", "message"),
    [
        ("4711,Ada,5\n4712,Bo,6\n", "4711", "row 1 looks like data"),
        ("day,n\n03/04/2026,1\n", "03/04/2026", "--date-order day=dmy"),
    ],
)
def test_a_refusal_in_ci_quotes_no_cell(tmp_path, monkeypatch, content, value, message):
    monkeypatch.setenv("CI", "true")
    error = check(tmp_path, content, 'Rules = [ ColumnValues "day" > "2026-01-01" ]').expect(2).text
    assert message in error
    assert value not in error
