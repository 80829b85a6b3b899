"""`assay query`, which must give the same on Athena as on DuckDB."""

import shutil
from unittest import mock

import pytest
from harness import AthenaLab, Lab, order, orders

from assay.output.errors import CannotRun
from assay.warehouse.athena_statements import read_only

VALUES = """
    select
        cast(12.5 as decimal(12, 2)) as money, cast(1.5 as double) as ratio, 7 as whole,
        cast('NaN' as double) as odd, true as yes, false as no, date '2026-08-20' as day,
        timestamp '2026-08-20 11:05:00' as sharp, timestamp '2026-08-20 11:05:00.120' as fine,
        '' as empty, cast(null as varchar) as missing, 'null' as word, '{{ 1 + 1 }} 100%s' as jinja,
        array['a, b', 'say "c"', '', null, 'null', '[é]'] as texts,
        array[cast(1.5 as decimal(4, 2))] as amounts, array[array[1, 2], array[3]] as grid,
        array[timestamp '2026-08-20 11:05:00'] as times, cast(null as {texts}) as no_array,
        map(array['k=v'], array[date '2026-08-20']) as days,
        array[cast(0.1 as double), 2] as ratios, array[true, null] as flags,
        array[cast(12345678901234567890.10 as decimal(38, 2)), 0] as large
"""


@pytest.fixture(scope="module")
def athena(tmp_path_factory):
    return AthenaLab(tmp_path_factory.mktemp("athena"))


@pytest.mark.aws
@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_values_print_as_they_do_on_duckdb(athena, tmp_path, form):
    on_athena, on_duckdb = (
        lab.assay("query", VALUES.replace("{texts}", texts), "--format", form).expect(0).out
        for lab, texts in ((athena, "array(varchar)"), (Lab(tmp_path), "varchar[]"))
    )
    assert on_athena == on_duckdb
    assert "{{ 1 + 1 }} 100%s" in on_athena


@pytest.mark.aws
@pytest.mark.parametrize("ending", ["; -- the end", " limit 2400", " -- a comment"])
def test_every_page_arrives_in_order_with_its_arrays(athena, ending):
    sql = "select n, array['x, y'] as a from unnest(sequence(1, 2400)) as t (n) order by n desc"
    assert athena.tuples(sql + ending) == [(n, ["x, y"]) for n in range(2400, 0, -1)]


def test_sql_may_start_with_a_comment(new_lab):
    lab = new_lab()
    for comment in ("-- a note, with = and -t", "--format", "-----", "/* a note */"):
        assert lab.tuples(f"{comment}\nselect 1 = 1 as same") == [(True,)]
    assert "the query is empty" in lab.assay("query", "-- a note").expect(2).err
    assert "--formt" in lab.assay("query", "select 1", "--formt", "csv").expect(2).err


def test_bronze_has_one_view_before_a_build_and_in_a_copy_of_the_project(example):
    sql = "select * from bronze_orders order by _delivery_id, _source_row"
    example.edit("profiles.yml", "type: duckdb", "type: duckdb\n      schema: shop")
    example.land()
    landed = example.rows(sql)
    assert len(landed) == 12
    assert "`assay run` first" in example.assay("query", "from silver_orders").expect(2).err
    example.assay("run").expect(0)
    assert example.rows(sql) == landed

    example.root = shutil.copytree(example.root, example.root.with_name("it's [a] copy"))
    example.deliver("orders", "more.csv", orders(order("O2001")))
    example.land()
    assert example.rows(sql)[-1]["order_id"] == "O2001"
    with mock.patch("assay.dbt.session.DbtSession", side_effect=AssertionError("dbt is slow")):
        assert len(example.rows(sql)) == 13


@pytest.mark.aws
def test_values_that_only_athena_has(athena):
    row = "cast(row(1.50, 2, 'a, b') as row(total decimal(4, 2), items integer, note varchar))"
    zoned = "timestamp '2026-08-20 11:05:00 Europe/Paris'"
    assert athena.tuples(f"select {row}, {zoned}") == [
        ({"total": "1.50", "items": 2, "note": "a, b"}, "2026-08-20 09:05:00+00:00")
    ]
    assert athena.tuples("select array[interval '1' day]") == [("[1 00:00:00.000]",)]
    spaced = 'cast(row(2, 1.50) as row("two words" integer, "a, b" decimal(4, 2)))'
    assert athena.tuples(f"select {spaced}, date '9999-12-31' + interval '1' day, 'n' as n") == [
        ({"two words": 2, "a, b": "1.50"}, "+10000-01-01", "n")
    ]
    assert (f"{athena.name}_bronze",) in athena.tuples("show databases")


@pytest.mark.aws
def test_errors_give_athenas_reason_and_the_fix(athena):
    assert "`assay run`" in athena.assay("query", "select * from silver_x").expect(2).err
    assert "AWS refused" not in athena.assay("query", "show nonsense").expect(2).err
    assert "nope" in athena.assay("query", "select nope").expect(2).err
    with athena.scope.fail_queries("Bytes scanned limit was exceeded"):
        assert "--scan-limit-gb" in athena.assay("query", "select 1").expect(2).err


@pytest.mark.aws
def test_a_refused_call_is_explained_with_no_traceback(athena):
    with athena.scope.fail_calls("athena", "StartQueryExecution", "AccessDeniedException"):
        error = athena.assay("query", "select 1").expect(2).err
    assert error.startswith("Error: AWS refused StartQueryExecution")
    assert error.count("the right role") == 1


@pytest.mark.aws
@pytest.mark.parametrize(("failures", "code"), [(2, 0), (3, 2)])
def test_a_query_is_tried_three_times_if_athena_says_that_it_may_be(athena, failures, code):
    retryable = mock.patch("pyathena.model.AthenaQueryExecution.retryable", True)
    with retryable, athena.scope.fail_queries("INTERNAL_ERROR: try again", times=failures):
        athena.assay("query", "select 1").expect(code)


@pytest.mark.aws
def test_ctrl_c_stops_the_query_too(athena):
    waiting = mock.patch("pyathena.common.AthenaQueryExecution", side_effect=KeyboardInterrupt)
    with waiting, mock.patch("pyathena.cursor.Cursor.cancel", autospec=True) as cancel:
        assert "Stopped" in athena.assay("query", "select 1").expect(2).err
    assert cancel.call_args.args[0].query_id == athena.scope.queries()[-1].id


@pytest.mark.aws
def test_a_write_never_reaches_athena(athena):
    sql = f"drop database {athena.name}_bronze"
    assert "only reads" in athena.assay("query", sql).expect(2).err
    assert athena.scope.queries(sql) == []


@pytest.mark.parametrize(
    "sql",
    [
        "insert into t select 1",
        "/* select */ DELETE from t",
        "-- select\rdrop table t",
        "create table t as select 1",
        "unload (select 1) to 's3://b/' with (format = 'json')",
        "explain analyze insert into t values (1)",
        "explain (type io) delete from t",
        "explain",
        "execute prepared",
        "vacuum t",
        "select 1; drop table t",
        " -- nothing\n;",
        "select 1 /* /* */; drop table t /* */ */",
        "select '\\'; drop table t --'",
        "'select'",
        "select 'open",
    ],
)
def test_statements_that_do_not_only_read_are_refused(sql):
    with pytest.raises(CannotRun):
        read_only(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "WITH a as (select 'it''s; drop table t') select * from a",
        "(select \"a;b\" from t) union all (select '--')",
        "values 1",
        "explain analyze select 1",
        "explain (format json) select 1",
        "show tables",
        "describe `a;b`",
    ],
)
def test_statements_that_read_go_on_as_written(sql):
    assert read_only(f"/* drop */ {sql} ;\n").sql == sql
