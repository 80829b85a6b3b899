"""`assay erase` on a laptop."""

from unittest import mock

import pytest
from actions.erase import people
from actions.erase.people import CANARY, EMAIL, lines, others
from harness import Lab, column, rule
from traces import files_with

from assay.actions.erasure import finishing
from assay.actions.report.gather import gather
from assay.dbt.session import DbtSession
from assay.output.terminal import activity
from assay.project import open_project


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("erase"))
    people.define(lab)
    lab.files = people.deliver(lab)
    lab.land()
    people.resend(lab)
    lab.assay("run").expect(1)
    lab.dbt("test", "--store-failures", "--select", "amount_is_positive")
    lab.assay("report")
    lab.before = others(lab)
    assert {"warehouse.duckdb", "report.html"} <= set(files_with(lab.root, CANARY))
    lab.asked = lab.assay("erase", "people", "email", EMAIL).expect(2)
    assert not list(lab.root.glob("bronze/people/decisions/*"))
    lab.erased = lab.assay("erase", "people", "email", EMAIL, "--yes").expect(1)
    return lab


def test_it_shows_what_it_would_take_and_what_it_did_not_reach(lab):
    assert "To erase from people: 8 rows, in 8 files." in lab.asked.out
    assert "the whole file, which was refused  f.csv" in lab.asked.out
    assert "Add --yes" in lab.asked.err
    assert "Erased 8 rows in 8 files of people" in lab.erased.out
    assert "In the inbox: a.csv, b.csv.gz, c.xlsx and 4 more" in lab.erased.out
    assert CANARY not in (lab.asked.text + lab.erased.text).lower()


def test_no_trace_is_left_and_nothing_else_changes(lab):
    assert files_with(lab.root, CANARY) == []
    assert others(lab) == lab.before
    assert lab.before["visits"] == [("v1",), ("v2",)]
    assert [status for *_, status, _ in lab.before["deliveries"]].count("held") == 2
    erased = lab.tuples(
        "select rows_erased from dq_deliveries where dataset = 'people' order by delivery_id"
    )
    assert [count for (count,) in erased] == [1, 2, 1, 1, 2, 0, 0, 0, 1, 0]
    lab.assay("verify").expect(0)


def test_the_reports_chart_leaves_erased_rows_out_of_the_pass_rate(lab):
    with lab.entered(), activity() as doing:
        project = open_project(None)
        report = gather(project, DbtSession(project, doing), doing, with_profiles=False)
    counted = [d for facts in report.datasets for d in facts.counted if d.rows_of_data]
    assert any(d.rows_erased and d.rows_at_fault for d in counted)
    assert [d.trend["pass_rate"].metric for d in counted] == [
        d.rows_valid / d.rows_of_data for d in counted
    ]


def test_neither_a_resend_nor_a_rebuild_brings_them_back(lab):
    (lab.root / "warehouse.duckdb").unlink()
    (lab.root / "bronze/people/seen.json").unlink()
    (lab.root / "bronze/people/rows/people-000001/rows.parquet").unlink()
    lab.build()
    assert others(lab) == lab.before

    lab.deliver("people", "again.xlsx", lab.files["c.xlsx"])
    # The raw spelling and the key are known at landing, and the last spelling only once cleaned.
    mixed = f"z8,{EMAIL.title()},3,1"
    lab.deliver(
        "people",
        "new.csv",
        lines(f"z7,{EMAIL},1,10", f"z1,{CANARY},2,5", mixed, "m,m@x.com,4,1", "Total,,,17"),
    )
    lab.deliver("people", "odd.csv", f"mail;x\n{EMAIL};1\n")
    lab.land()
    assert len(files_with(lab.root, CANARY)) == 2
    lab.dbt("run").expect(0)
    assert lab.tuples("select count(*) from gold_people where id like 'z%'") == [(0,)]
    assert "An erasure is not finished" in lab.assay("verify").expect(1).out

    lab.assay("run").expect(1)
    assert files_with(lab.root, CANARY) == []
    assert lab.tuples(
        "select source_file, status, rows_read, rows_accepted, rows_erased from dq_deliveries "
        "where delivery_id between 'people-000011' and 'people-000013' order by delivery_id"
    ) == [
        ("again.xlsx", "duplicate", 0, 0, 0),
        ("new.csv", "published", 5, 1, 3),
        ("odd.csv", "refused", 0, 0, 0),
    ]


class Killed(BaseException):
    pass


def test_a_killed_erasure_is_finished_by_the_next_command(tmp_path):
    lab = Lab(tmp_path)
    lab.define("people", [column("id"), column("email", "varchar", rule("required"))], key="id")
    for name in ("a", "b"):
        lab.deliver("people", f"{name}.csv", f"id,email\n{name},{EMAIL}\nx{name},x@x.com\n")
    lab.build()
    # Each try dies at a later step, and starts from what the one before it left.
    command = ("erase", "people", "email", EMAIL, "--yes", "--inbox")
    for step in (
        "write_record",
        "write_manifest",
        "reread_delivery",
        "_delete_unkept_files",
        "traces._copy_afresh",
    ):
        with mock.patch(f"{finishing.__name__}.{step}", side_effect=Killed), pytest.raises(Killed):
            lab.assay(*command)
        command = ("query", "select 1")
    assert lab.tuples("select id from silver_people order by 1") == [("xa",), ("xb",)]
    assert files_with(lab.root, CANARY, besides=()) == []
    assert lab.tuples("select sum(rows_erased) from dq_deliveries") == [(2,)]


def test_it_is_not_finished_while_a_failing_test_keeps_a_model_as_it_was(tmp_path):
    lab = Lab(tmp_path)
    lab.define("people", [column("id"), column("email", "varchar", rule("required"))], key="id")
    lab.deliver("people", "a.csv", f"id,email\na,{EMAIL}\nb,x@x.com\n")
    silver = "select * from {{ ref('silver_people') }}"
    lab.write("models/gold_people.sql", "{{ config(materialized='table') }}" + silver)
    lab.build()
    failing = lab.write("tests/fails.sql", silver)
    out = lab.assay("erase", "people", "email", EMAIL, "--yes").expect(1).out
    assert "An erasure in people is not finished" in out
    assert (
        "values were not erased" in lab.assay("erase", "people", "id", "b", "--yes").expect(2).err
    )
    failing.unlink()
    assert lab.tuples("select id from gold_people") == [("b",)]
    assert files_with(lab.root, CANARY) == []
