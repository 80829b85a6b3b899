"""The stand-in's Athena: what it refuses, and how it answers."""

import io
import json
import os
import time
import urllib.request

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from aws.standin_checks.sandbox import ICEBERG, QueryError, add_partitions, register_parquet

pytestmark = pytest.mark.aws


def ones(count):
    return ", ".join(["1"] * count)


REFUSALS = [
    ("select '" + "é" * 131_068 + "'", "262144"),
    ("select 1; select 2", "Only one sql statement"),
    ("select 'open", "never closed"),
    ("select `n` from ice", "backquoted"),
    ('select * from "iceberg".{name}.ice', "Catalog 'iceberg'"),
    ('select * from "ice$properties"', "metadata tables"),
    (f"select coalesce({ones(128)})", "function call coalesce"),
    (f"select transform(array[1], x -> greatest({ones(128)}))", "function call greatest"),
    (f"select array[{ones(255)}]", "array constructor"),
    ("with function f() returns int return 1 select f()", "Inline functions"),
    ("create or replace table t as select 1 as n", "mismatched input"),
    ("create table t (like ice)", "backticks"),
    ("create table t (n int not null)", "mismatched input 'not'"),
    ("create table t (n int) location 's3://{name}/t'", "needs EXTERNAL"),
    ("truncate table ice", "mismatched input"),
    ("comment on table ice is 'x'", "mismatched input"),
    ("set session query_max_run_time = '1m'", "mismatched input"),
    ("start transaction", "mismatched input"),
    ("show stats for ice", "mismatched input"),
    ("alter table ice execute optimize", "mismatched input 'execute'"),
    ("create view v security invoker as select 1 as n", "mismatched input"),
    ("create table t with (format_version = 2) as select 1 as n", "format_version"),
    ("create table t with (table_type = 'iceberg', sorted_by = array['n']) as values 1", "sorted"),
    ("create table t with (table_type = 'iceberg', is_external = false) as values 1", "location"),
    ("create table t with (table_type = 'iceberg', location = 's3://b/t') as values 1", "external"),
    ("create table t with (external_location = 's3://{name}/results') as select 1 n", "exists"),
    ("create table t {iceberg} as select localtimestamp as c", "precision"),
    ("create table t {iceberg} as select array[localtimestamp] as c", "precision"),
    ("create table t {iceberg} as select current_timestamp(6) as c", "with time zone"),
    ("create table t {iceberg} as select smallint '1' as c", "Iceberg type: smallint"),
    ("create table t {iceberg} as select tinyint '1' as c", "Iceberg type: tinyint"),
    ("create table t {iceberg} as select char 'a' as c", "Iceberg type: char"),
    ("create table t {iceberg} as select uuid() as c", "Iceberg type: uuid"),
    ("create table t {iceberg} as select localtime(6) as c", "Iceberg type: time"),
    ("create table t {iceberg} as select null as c", "Iceberg type: unknown"),
    ("create table t {iceberg} as select '' as c", "Iceberg type: varchar"),
    ("create table t as select localtimestamp(6) as c", "precision"),
    ("create view v as select localtimestamp(6) as c", "precision"),
    ("create view v as select now() as c", "Unsupported Hive type"),
    ("create view v as select json '1' as c", "Unsupported Hive type"),
    ("create view v as select interval '1' day as c", "Unsupported Hive type"),
    ('create view v as select "$file_size" as c from hive', "in views"),
    ("update hive set n = 2", "only supported for Iceberg"),
    ("delete from hive", "only supported for Iceberg"),
    ("merge into hive t using ice s on t.n = s.n when matched then delete", "only supported"),
    ("alter table hive rename to other", "only supported for Iceberg"),
    ("alter table hive drop column n", "only supported for Iceberg"),
    ("alter table ice set tblproperties ('mine' = 'x')", "mine"),
    ("alter table ice add columns (_n int)", "needs backticks"),
    ("alter table ice add columns (c varchar)", "not a type in DDL"),
    ('drop table if exists "ice"', "double quotes"),
    ('create schema "other"', "double quotes"),
    ('vacuum "ice"', "double quotes"),
    ("drop schema {name}", "not empty"),
    ("create external table t (n int) clustered by (n) into 2 buckets", "clustered"),
]


@pytest.mark.parametrize(
    ("sql", "reason"), REFUSALS, ids=[ascii(sql)[1:-1][:70] for sql, _ in REFUSALS]
)
def test_refuses(shared, sql, reason):
    with pytest.raises(QueryError, match=reason):
        shared.query(sql)


def test_strings_and_comments_are_not_syntax(shared):
    text = 'a;`b` -- "c" /* iceberg.x.y ( [ é \\'
    sql = f"-- it's; fine\nselect /* ; ' */ '{text}''', cardinality(array[{ones(254)}]);"
    assert shared.query(sql) == [[f"{text}'", "254"]]


def test_long_lists_that_are_not_calls_pass(box):
    names = ", ".join(f"c{index}" for index in range(200))
    box.query(
        f"create table wide {{iceberg}} as with a ({names}) as (values ({ones(200)})),"
        f" b ({names}) as (select * from a) select * from b t ({names}) where c1 in ({ones(300)})"
    )
    box.query(f"insert into wide ({names}) values ({ones(200)}), ({ones(200)})")
    box.query(
        f"merge into wide t using (values 2) s (n) on t.c0 = s.n"
        f" when not matched then insert ({names}) values ({ones(200)})"
    )
    assert box.query(f"select count(*), greatest({ones(127)}) from wide") == [["4", "1"]]


def test_a_merge_fails_where_athenas_is_reported_to(box):
    names = ", ".join(f"1 as c{index}" for index in range(322))
    box.query(f"create table wide {{iceberg}} as select {names}")
    merge = "merge into {} t using (values (1, array[2])) s (n, list) on t.c0 = s.n when matched "
    with pytest.raises(QueryError, match="two WHEN clauses on 322 columns"):
        box.query(merge.format("wide") + "then delete when not matched then insert (c0) values (n)")

    box.query("create table nested {iceberg} as select 1 as c0, array[1] as list")
    update = merge.format("nested") + "then update set c0 = 5, list = "
    with pytest.raises(QueryError, match="sets list without a cast"):
        box.query(update + "s.list")
    box.query(update + "cast(s.list as array(integer))")
    assert box.query("select * from nested") == [["5", "[2]"]]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"ManagedQueryResultsConfiguration": {"Enabled": True}}, "cannot be set together"),
        ({"EngineVersion": {"SelectedEngineVersion": "PySpark engine version 3"}}, "not on PySp"),
    ],
)
def test_some_workgroups_take_none_of_our_queries(box, settings, reason):
    box.athena.create_work_group(Name=box.name, Configuration=settings)
    with pytest.raises(QueryError, match=reason):
        box.query("select 1", workgroup=box.name)


def test_a_query_can_fill_the_length_limit(box):
    box.query("create table long {iceberg} as select length('" + "é" * 130_900 + "') as n")
    assert box.query("select n from long") == [["130900"]]


def test_values_are_spelled_as_on_athena(shared):
    [row] = shared.query(
        "select null, true, 1e10, 1.50, array['a', null], map(array['k'], array[1]),"
        " cast(row(1) as row(x int)), x'0aff', timestamp '2026-01-02 03:04:05.123456'"
    )
    assert row[:8] == [None, "true", "1.0E10", "1.50", "[a, null]", "{k=1}", "{x=1}", "0a ff"]
    assert row[8] == "2026-01-02 03:04:05.123456"


def test_results_come_in_pages(shared):
    query_id = shared.start("select n from unnest(sequence(1, 2000)) t (n) order by n")
    shared.wait(query_id)
    paginator = shared.athena.get_paginator("get_query_results")
    pages = [page["ResultSet"]["Rows"] for page in paginator.paginate(QueryExecutionId=query_id)]
    assert [len(rows) for rows in pages] == [1000, 1000, 1]
    values = [row["Data"][0]["VarCharValue"] for rows in pages for row in rows]
    assert values == ["n", *map(str, range(1, 2001))]


def test_older_clients_can_speak_json(shared):
    def call(operation, **body):
        headers = {
            "Authorization": "AWS4-HMAC-SHA256 Credential=k/20260101/us-east-1/athena/aws4_request",
            "Content-Type": "application/x-amz-json-1.1",
            "X-Amz-Target": f"AmazonAthena.{operation}",
        }
        url = os.environ["AWS_ENDPOINT_URL"]
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request) as response:
            return json.load(response)

    where = {"OutputLocation": f"s3://{shared.name}/results"}
    started = call("StartQueryExecution", QueryString="select 7", ResultConfiguration=where)
    shared.wait(started["QueryExecutionId"])
    assert call("GetQueryExecution", **started)["QueryExecution"]["Status"]["State"] == "SUCCEEDED"
    rows = call("GetQueryResults", **started)["ResultSet"]["Rows"]
    assert rows[1] == {"Data": [{"VarCharValue": "7"}]}


def test_a_query_can_be_stopped(shared):
    numbers = "unnest(sequence(1, 9999))"
    query_id = shared.start(f"select sum(random()) from {numbers}, {numbers}, {numbers}")
    shared.athena.stop_query_execution(QueryExecutionId=query_id)
    assert shared.wait(query_id)["State"] == "CANCELLED"


@pytest.mark.parametrize(
    "properties",
    [
        ICEBERG.replace(")", ", partitioning = array['p'])"),
        "with (partitioned_by = array['p'])",
    ],
    ids=["iceberg", "hive"],
)
def test_a_write_may_touch_100_partitions(box, properties):
    rows = "select p as n, p from unnest(sequence(1, {})) t (p)"
    box.query(f"create table fits {properties} as {rows.format(100)}")
    with pytest.raises(QueryError, match="TOO_MANY_OPEN_PARTITIONS"):
        box.query(f"create table excess {properties} as {rows.format(101)}")
    with pytest.raises(QueryError, match="TOO_MANY_OPEN_PARTITIONS"):
        box.query(f"insert into fits {rows.format(101)}")


def test_an_iceberg_table_through_its_life(box):
    box.query(
        "create table t (n int, `date` timestamp, tags array<string>)"
        " partitioned by (day(`date`), bucket(2, n)) location 's3://{name}/t'"
        " tblproperties ('table_type' = 'ICEBERG', 'vacuum_max_snapshot_age_seconds' = '1')"
    )
    box.query("insert into t values (1, localtimestamp, array['a']), (2, null, null)")
    box.query("delete from t where n = 2")
    box.query("alter table t add columns (extra struct<a:int>, spare string)")
    box.query("alter table t drop column spare")
    box.query("alter table t change column tags labels array<string>")
    box.query("alter table `{name}`.`t` rename to `{name}`.`u`")
    box.query("optimize u rewrite data using bin_pack")
    time.sleep(1)
    box.query("vacuum {name}.u")
    assert box.query('select count(*) from "u$snapshots"') == [["1"]]
    assert box.query("select n, labels, extra from u") == [["1", "[a]", None]]
    box.query("create or replace view v as select labels from u")
    columns = box.table("v")["StorageDescriptor"]["Columns"]
    assert columns == [{"Name": "labels", "Type": "array<string>"}]
    box.query('drop view if exists "{name}"."v"')
    box.query("drop table if exists `u`")
    box.query("drop table if exists `u`")
    assert box.s3.list_objects_v2(Bucket=box.name, Prefix="t/data")["KeyCount"] == 0
    box.query("create table left_over {iceberg} as select 1 as n with no data")
    box.query("drop database if exists `{name}` cascade")
    box.query("drop database if exists `{name}` cascade")


def test_a_workgroup_enforces_its_settings(box):
    box.athena.create_work_group(
        Name=box.name,
        Configuration={
            "EnforceWorkGroupConfiguration": True,
            "ResultConfiguration": {"OutputLocation": f"s3://{box.name}/enforced/"},
            "BytesScannedCutoffPerQuery": 10_000_000,
        },
    )
    with pytest.raises(QueryError, match="centralized output location"):
        sql = "create table t with (external_location = 's3://{name}/t') as select 1 as n"
        box.query(sql, workgroup=box.name)
    box.query("create table t as select 1 as n", workgroup=box.name)
    assert f"{box.name}/enforced/tables/" in box.table("t")["StorageDescriptor"]["Location"]
    box.put("big/rows", (b"x" * 999 + b"\n") * 11_000)
    box.query("create external table big (line string) location 's3://{name}/big'")
    with pytest.raises(QueryError, match="Bytes scanned limit"):
        box.query("select max(line) from big", workgroup=box.name)
    with pytest.raises(QueryError, match="not found"):
        box.query("select 1", workgroup="absent")


def test_reads_partitioned_parquet(box):
    for delivery in "abc":
        content = io.BytesIO()
        pq.write_table(pa.table({"id": [delivery * 2]}), content)
        box.put(f"bronze/_delivery_id={delivery}/part.parquet", content.getvalue())
    add_partitions(box, register_parquet(box), "abc")
    assert box.query("select * from bronze where _delivery_id = 'b'") == [["bb", "b"]]
    sql = "select id from bronze where _delivery_id in ('a', 'c') order by id"
    assert box.query(sql) == [["aa"], ["cc"]]
    assert box.query("select count(id) from bronze where _delivery_id <> 'a'") == [["2"]]
    assert box.scope.queries()[-1].bytes_scanned > 0


def test_reads_json_lines(box):
    box.put("ledger/a.json", json.dumps({"id": "é", "header": ["x", "y,z"], "n": 2}).encode())
    types = {"id": "string", "header": "array<string>", "n": "bigint"}
    storage = {
        "Columns": [{"Name": name, "Type": kind} for name, kind in types.items()],
        "Location": f"s3://{box.name}/ledger/",
        "InputFormat": "org.apache.hadoop.mapred.TextInputFormat",
        "OutputFormat": "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
        "SerdeInfo": {"SerializationLibrary": "org.openx.data.jsonserde.JsonSerDe"},
    }
    table = {"Name": "ledger", "TableType": "EXTERNAL_TABLE", "StorageDescriptor": storage}
    box.glue.create_table(DatabaseName=box.name, TableInput=table)
    with pytest.raises(QueryError, match="OpenX"):
        box.query("select id from ledger")
    storage["SerdeInfo"] = {"SerializationLibrary": "org.apache.hive.hcatalog.data.JsonSerDe"}
    box.glue.update_table(DatabaseName=box.name, TableInput=table)
    assert box.query("select id, header[2], n from ledger") == [["é", "y,z", "2"]]
