"""The stand-in itself. Run with `python -m standin run -- pytest`."""

import io
import json
import os
import subprocess
import sys
import textwrap
import time
import urllib.request
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from botocore.config import Config
from botocore.exceptions import ClientError
from standin import ACCOUNT, control

pytestmark = pytest.mark.aws

ICEBERG = "with (table_type = 'ICEBERG', is_external = false, location = 's3://{name}/{unique}')"


class QueryError(Exception):
    pass


class Sandbox:
    """A bucket, a database and an access key, all of one unique name."""

    def __init__(self):
        self.name = f"t{uuid.uuid4().hex[:12]}"
        self.session = boto3.Session(self.name, "dummy")
        self.athena, self.glue, self.s3 = map(self.client, ("athena", "glue", "s3"))
        self.s3.create_bucket(Bucket=self.name)
        self.glue.create_database(DatabaseInput={"Name": self.name})

    def client(self, service):
        return self.session.client(
            service,
            endpoint_url=os.environ["AWS_ENDPOINT_URL"],
            config=Config(retries={"total_max_attempts": 1}),
        )

    def start(self, sql, catalog="AwsDataCatalog", workgroup="primary"):
        sql = sql.replace("{iceberg}", ICEBERG).replace("{name}", self.name)
        return self.athena.start_query_execution(
            QueryString=sql.replace("{unique}", uuid.uuid4().hex),
            QueryExecutionContext={"Catalog": catalog, "Database": self.name},
            ResultConfiguration={"OutputLocation": f"s3://{self.name}/results"},
            WorkGroup=workgroup,
        )["QueryExecutionId"]

    def wait(self, query_id):
        while True:
            execution = self.athena.get_query_execution(QueryExecutionId=query_id)
            status = execution["QueryExecution"]["Status"]
            if status["State"] not in ("QUEUED", "RUNNING"):
                return status

    def query(self, sql, **where):
        """The rows, without the header."""
        try:
            query_id = self.start(sql, **where)
        except self.athena.exceptions.InvalidRequestException as error:
            raise QueryError(error) from error
        if (status := self.wait(query_id))["State"] != "SUCCEEDED":
            raise QueryError(status["StateChangeReason"])
        rows = self.athena.get_query_results(QueryExecutionId=query_id)["ResultSet"]["Rows"]
        return [[datum.get("VarCharValue") for datum in row["Data"]] for row in rows[1:]]

    def table(self, name):
        return self.glue.get_table(DatabaseName=self.name, Name=name)["Table"]

    def put(self, key, body, **conditions):
        return self.s3.put_object(Bucket=self.name, Key=key, Body=body, **conditions)


@pytest.fixture(scope="module")
def shared():
    if "ASSAY_STANDIN" not in os.environ:
        pytest.skip("needs the stand-in")
    box = Sandbox()
    box.query("create table ice {iceberg} as select 1 as n")
    box.query("create table hive as select 1 as n")
    return box


@pytest.fixture
def box(shared):
    return Sandbox()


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


def register_parquet(box):
    hive = "org.apache.hadoop.hive.ql.io.parquet"
    storage = {
        "Columns": [{"Name": "id", "Type": "string"}],
        "Location": f"s3://{box.name}/bronze",
        "InputFormat": f"{hive}.MapredParquetInputFormat",
        "OutputFormat": f"{hive}.MapredParquetOutputFormat",
        "SerdeInfo": {"SerializationLibrary": f"{hive}.serde.ParquetHiveSerDe"},
    }
    table = {
        "Name": "bronze",
        "TableType": "EXTERNAL_TABLE",
        "StorageDescriptor": storage,
        "PartitionKeys": [{"Name": "_delivery_id", "Type": "string"}],
    }
    box.glue.create_table(DatabaseName=box.name, TableInput=table)
    return storage


def add_partitions(box, storage, values):
    partitions = [
        {
            "Values": [str(value)],
            "StorageDescriptor": storage
            | {"Location": f"{storage['Location']}/_delivery_id={value}"},
        }
        for value in values
    ]
    return box.glue.batch_create_partition(
        DatabaseName=box.name, TableName="bronze", PartitionInputList=partitions
    ).get("Errors", [])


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
    assert control.queries(box.name)[-1].bytes_scanned > 0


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
    assert box.query("select id, header[2], n from ledger") == [["é", "y,z", "2"]]


def test_glue_has_limits_and_pages(box):
    storage = register_parquet(box)
    where = {"DatabaseName": box.name, "TableName": "bronze"}
    with pytest.raises(ClientError, match="100"):
        add_partitions(box, storage, range(101))
    for start in range(0, 1100, 100):
        assert add_partitions(box, storage, range(start, start + 100)) == []
    [error] = add_partitions(box, storage, [0, "new"])
    assert error["ErrorDetail"]["ErrorCode"] == "AlreadyExistsException"
    pages = box.glue.get_paginator("get_partitions").paginate(**where)
    assert [len(page["Partitions"]) for page in pages] == [1000, 101]
    with pytest.raises(ClientError, match="25"):
        box.glue.batch_delete_partition(**where, PartitionsToDelete=[{"Values": ["0"]}] * 26)
    for index in range(100):
        box.glue.create_table(DatabaseName=box.name, TableInput={"Name": f"t{index}"})
    pages = box.glue.get_paginator("get_tables").paginate(DatabaseName=box.name)
    assert [len(page["TableList"]) for page in pages] == [100, 1]
    with pytest.raises(ClientError, match="ConcurrentModification"):
        box.glue.update_table(DatabaseName=box.name, TableInput={"Name": "t0"}, VersionId="9")


def test_conditional_writes_have_one_winner(box):
    def claim(condition):
        try:
            return box.put("lock", uuid.uuid4().bytes, **condition)["ETag"]
        except ClientError as error:
            assert error.response["Error"]["Code"] == "PreconditionFailed"
            return None

    with ThreadPoolExecutor(8) as pool:
        [etag] = filter(None, pool.map(claim, [{"IfNoneMatch": "*"}] * 8))
        [newer] = filter(None, pool.map(claim, [{"IfMatch": etag}] * 8))
    with pytest.raises(ClientError, match="PreconditionFailed"):
        box.s3.delete_object(Bucket=box.name, Key="lock", IfMatch=etag)
    box.s3.delete_object(Bucket=box.name, Key="lock", IfMatch=newer)


def test_calls_are_logged_with_their_maker(box):
    box.put("a b/é", b"")
    box.query("create table t {iceberg} as select 1 as n")
    calls = control.calls(box.name)
    own = [(c.operation, c.resource) for c in calls if c.access_key == box.name]
    assert own[:5] == [
        ("CreateBucket", {"bucket": box.name}),
        ("CreateDatabase", {"database": box.name}),
        ("PutObject", {"bucket": box.name, "key": "a b/é"}),
        ("StartQueryExecution", {"workgroup": "primary"}),
        ("GetQueryExecution", {"workgroup": "primary"}),
    ]
    [created] = [call for call in calls if call.operation == "CreateTable"]
    assert (created.made_by, created.resource["table"]) == ("trino", "t")
    assert box.name in created.on_behalf_of


@pytest.mark.parametrize(
    ("service", "operation", "method", "code"),
    [
        ("s3", "ListBuckets", "list_buckets", "AccessDenied"),
        ("glue", "GetDatabases", "get_databases", "ThrottlingException"),
        ("athena", "*", "list_work_groups", "TooManyRequestsException"),
        ("sts", "GetCallerIdentity", "get_caller_identity", "ExpiredToken"),
        ("cloudwatch", "ListMetrics", "list_metrics", "Throttling"),
    ],
)
def test_calls_can_be_made_to_fail(box, service, operation, method, code):
    call = getattr(box.client(service), method)
    control.fail_calls(service, operation, code, contains=box.name, times=2)
    for _ in range(2):
        with pytest.raises(ClientError) as failure:
            call()
        assert failure.value.response["Error"]["Code"] == code
    call()


def test_batch_items_and_queries_can_be_made_to_fail(box):
    storage = register_parquet(box)
    control.fail_batch_item("glue", "BatchCreatePartition", "Busy", contains=box.name)
    [error] = add_partitions(box, storage, "ab")
    assert (error["PartitionValues"], error["ErrorDetail"]["ErrorCode"]) == (["a"], "Busy")
    assert [error["PartitionValues"] for error in add_partitions(box, storage, "ab")] == [["b"]]

    control.fail_batch_item("s3", "DeleteObjects", "AccessDenied", contains=box.name)
    objects = [{"Key": "a"}, {"Key": box.name}]
    answer = box.s3.delete_objects(Bucket=box.name, Delete={"Objects": objects})
    assert [[item["Key"] for item in answer[part]] for part in ("Deleted", "Errors")] == [
        ["a"],
        [box.name],
    ]

    with control.fail_queries(box.name, "ICEBERG_COMMIT_ERROR: lost", times=5) as fault:
        assert box.wait(box.start("select 1"))["AthenaError"]["ErrorType"] == 233
        assert fault.remaining == 4
    assert box.query("select 1") == [["1"]]


SPARK_SCRIPT = """
import importlib.util, json, sys
import boto3, shipped
from pyspark.sql import SparkSession

arguments = dict(zip(sys.argv[1::2], sys.argv[2::2]))
spark = SparkSession.builder.getOrCreate()
seen = spark.sparkContext.parallelize([21], 1).map(
    lambda n: [shipped.double(n), importlib.util.find_spec("glue_ingest") is None]
).collect()
body = json.dumps({"seen": seen, "arguments": arguments})
boto3.client("s3").put_object(Bucket=arguments["--JOB_NAME"], Key="out", Body=body)
"""


def create_job(box, script, **settings):
    box.put("job.py", script.encode())
    command = {"Name": "glueetl", "ScriptLocation": f"s3://{box.name}/job.py"}
    role = f"arn:aws:iam::{ACCOUNT}:role/{box.name}"
    box.glue.create_job(Name=box.name, Role=role, Command=command, **settings)


def await_run(box, run_id):
    while True:
        run = box.glue.get_job_run(JobName=box.name, RunId=run_id)["JobRun"]
        if run["JobRunState"] not in ("STARTING", "RUNNING", "STOPPING"):
            return run
        time.sleep(0.2)


def test_a_job_runs_on_spark(box):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as package:
        package.writestr("shipped/__init__.py", "def double(n): return 2 * n")
    box.put("extra.zip", archive.getvalue())
    defaults = {"--extra-py-files": f"s3://{box.name}/extra.zip", "--a": "job", "--b": "job"}
    create_job(box, SPARK_SCRIPT, DefaultArguments=defaults, NonOverridableArguments={"--c": "job"})
    started = box.glue.start_job_run(JobName=box.name, Arguments={"--b": "run", "--c": "run"})
    run_id = started["JobRunId"]
    assert await_run(box, run_id)["JobRunState"] == "SUCCEEDED", control.job_log(run_id)
    output = json.load(box.s3.get_object(Bucket=box.name, Key="out")["Body"])
    assert output["seen"] == [[42, True]]
    arguments = [output["arguments"][name] for name in ("--a", "--b", "--c", "--JOB_RUN_ID")]
    assert arguments == ["job", "run", "job", run_id]
    assert control.calls(control.role_key(box.name))[-1].operation == "PutObject"


def test_a_failed_job_reports_its_exception(box):
    create_job(box, "raise ValueError('no good')")
    run = await_run(box, box.glue.start_job_run(JobName=box.name)["JobRunId"])
    assert (run["JobRunState"], run["ErrorMessage"]) == ("FAILED", "ValueError: no good")


def test_a_busy_job_refuses_a_second_run_and_can_be_stopped(box):
    create_job(box, "import time; time.sleep(60)")
    run_id = box.glue.start_job_run(JobName=box.name)["JobRunId"]
    with pytest.raises(box.glue.exceptions.ConcurrentRunsExceededException):
        box.glue.start_job_run(JobName=box.name)
    box.glue.batch_stop_job_run(JobName=box.name, JobRunIds=[run_id])
    assert await_run(box, run_id)["JobRunState"] == "STOPPED"
    assert [run["Id"] for run in box.glue.get_job_runs(JobName=box.name)["JobRuns"]] == [run_id]


TEMPLATE = """
Parameters:
  Prefix: {Type: String, Default: first}
  Alarms: {Type: String, Default: "no"}
Conditions:
  Quiet: !Equals [!Ref Alarms, "no"]
  Loud: !Not [!Condition Quiet]
Resources:
  Kept:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    Properties:
      VersioningConfiguration: {Status: Enabled}
      PublicAccessBlockConfiguration: {BlockPublicAcls: true}
      OwnershipControls: {Rules: [{ObjectOwnership: BucketOwnerEnforced}]}
      BucketEncryption:
        ServerSideEncryptionConfiguration: [ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}]
  Scratch:
    Type: AWS::S3::Bucket
    Properties: {BucketName: !Sub "${AWS::StackName}-scratch"}
  TlsOnly:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Scratch
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: "s3:*"
            Resource: [!GetAtt Scratch.Arn, !Sub "${Scratch.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": false}}
  Database:
    Type: AWS::Glue::Database
    Properties: {CatalogId: !Ref AWS::AccountId, DatabaseInput: {Name: !Sub "${AWS::StackName}_db"}}
  Job:
    Type: AWS::Glue::Job
    Properties:
      Name: !Ref AWS::StackName
      Role: !GetAtt Role.Arn
      NumberOfWorkers: "2"
      Command: {Name: glueetl, ScriptLocation: !Sub "s3://${Kept}/${Prefix}.py"}
  WorkGroup:
    Type: AWS::Athena::WorkGroup
    Properties:
      Name: !Ref AWS::StackName
      RecursiveDeleteOption: true
      WorkGroupConfiguration:
        ResultConfiguration: {OutputLocation: !Sub "s3://${Scratch}/${Prefix}"}
  Provider:
    Type: AWS::IAM::OIDCProvider
    Properties: {Url: !Sub "https://${AWS::StackName}.invalid", ClientIdList: [client]}
  Policy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: !Sub "${Kept.Arn}/${Prefix}"}]
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: !Ref AWS::StackName
      ManagedPolicyArns: [!Ref Policy]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Federated: !Ref Provider}
            Action: sts:AssumeRoleWithWebIdentity
      Policies:
        - !If
          - Loud
          - PolicyName: metrics
            PolicyDocument:
              Version: "2012-10-17"
              Statement: [{Effect: Allow, Action: "cloudwatch:PutMetricData", Resource: "*"}]
          - !Ref AWS::NoValue
  Alarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Loud
    Properties:
      AlarmName: !Ref AWS::StackName
      Namespace: Test
      MetricName: Rejected
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
Outputs:
  Kept: {Value: !Ref Kept}
"""


def test_a_stack_is_created_updated_and_deleted(box):
    stacks, iam, cloudwatch = map(box.client, ("cloudformation", "iam", "cloudwatch"))
    request = {"StackName": box.name, "TemplateBody": TEMPLATE}

    def status():
        return stacks.describe_stacks(StackName=stack_id)["Stacks"][0]["StackStatus"]

    def observed():
        workgroup = box.athena.get_work_group(WorkGroup=box.name)["WorkGroup"]["Configuration"]
        return (
            Path(box.glue.get_job(JobName=box.name)["Job"]["Command"]["ScriptLocation"]).stem,
            Path(workgroup["ResultConfiguration"]["OutputLocation"]).name,
            iam.list_role_policies(RoleName=box.name)["PolicyNames"],
            len(cloudwatch.describe_alarms(AlarmNames=[box.name])["MetricAlarms"]),
        )

    stack_id = stacks.create_stack(**request)["StackId"]
    assert status() == "CREATE_COMPLETE", stacks.describe_stack_events(StackName=stack_id)
    assert observed() == ("first", "first", [], 0)
    assert len(stacks.describe_stack_resources(StackName=box.name)["StackResources"]) == 9
    kept = stacks.describe_stacks(StackName=box.name)["Stacks"][0]["Outputs"][0]["OutputValue"]
    with pytest.raises(ClientError, match="No updates"):
        stacks.update_stack(**request)

    changes = {"Prefix": "second", "Alarms": "yes"}
    parameters = [{"ParameterKey": key, "ParameterValue": value} for key, value in changes.items()]
    stacks.update_stack(**request, Parameters=parameters)
    assert status() == "UPDATE_COMPLETE", stacks.describe_stack_events(StackName=stack_id)
    assert observed() == ("second", "second", ["metrics"], 1)

    in_the_way = {"Bucket": f"{box.name}-scratch", "Key": "file"}
    box.s3.put_object(**in_the_way)
    stacks.delete_stack(StackName=box.name)
    assert status() == "DELETE_FAILED"
    box.s3.delete_object(**in_the_way)
    stacks.delete_stack(StackName=box.name)
    assert status() == "DELETE_COMPLETE"
    assert box.s3.get_bucket_versioning(Bucket=kept)["Status"] == "Enabled"
    with pytest.raises(ClientError, match="NoSuchEntity"):
        iam.get_role(RoleName=box.name)


def test_a_stack_rolls_back_when_a_resource_exists(box):
    stacks = box.client("cloudformation")
    box.athena.create_work_group(Name=box.name)
    stacks.create_stack(StackName=box.name, TemplateBody=TEMPLATE)
    [stack] = stacks.describe_stacks(StackName=box.name)["Stacks"]
    assert stack["StackStatus"] == "ROLLBACK_COMPLETE"
    events = stacks.describe_stack_events(StackName=box.name)["StackEvents"]
    failed = [e["LogicalResourceId"] for e in events if e["ResourceStatus"] == "CREATE_FAILED"]
    assert failed == ["WorkGroup"]
    with pytest.raises(ClientError, match="EntityNotFound"):
        box.glue.get_job(JobName=box.name)


def test_a_table_bucket_is_a_catalog_of_its_own(box):
    catalog = f"s3tablescatalog/{box.name}"
    box.query("create table t {iceberg} as select 'default' as place")
    box.query("create schema `{name}`", catalog=catalog)
    box.query("create table t as select 'bucket' as place", catalog=catalog)
    box.query(f'insert into "{catalog}".{{name}}.t select * from t')
    rows = box.query("select * from {name}.t order by 1", catalog=catalog)
    assert rows == [["bucket"], ["default"]]
    for sql in (
        "create table u {iceberg} as select 1 as n",
        "create table _u as select 1 as n",
        "create view v as select 1 as n",
        f'create view awsdatacatalog.{{name}}.v as select * from "{catalog}".{{name}}.t',
        "alter table t rename to u",
        "optimize t rewrite data using bin_pack",
        "vacuum t",
    ):
        with pytest.raises(QueryError, match="S3 Tables"):
            box.query(sql, catalog=catalog)
    catalog_id = box.athena.get_data_catalog(Name=catalog)["DataCatalog"]["Parameters"][
        "catalog-id"
    ]
    where = {"CatalogId": catalog_id, "DatabaseName": box.name}
    assert box.glue.get_table(**where, Name="t")["Table"]["TableType"] == "customer"
    box.glue.delete_table(**where, Name="t")
    assert box.glue.get_tables(**where)["TableList"] == []
    assert box.query("select * from t") == [["default"]]


MERGED = """
{{ config(materialized='incremental', table_type='iceberg', incremental_strategy='merge',
          unique_key='id') }}
select 1 as id, '{{ is_incremental() }}' as again, localtimestamp(6) as loaded_at
"""
PROJECT = {
    "seeds/names.csv": 'id,name\n1,"a, é"\n2,\n',
    "models/merged.sql": MERGED,
    "models/named.sql": "select id, upper(name) as name from {{ ref('names') }}",
    "models/swapped.sql": "{{ config(materialized='table', ha=true, partitioned_by=['id']) }}"
    " select name, id from {{ ref('named') }}",
    "models/renamed.sql": "{{ config(materialized='table', table_type='iceberg') }}"
    " select * from {{ ref('swapped') }}",
    "models/tests.yml": """
        models: [{name: renamed, columns: [{name: id, data_tests: [unique]}]}]
        unit_tests:
          - name: shouts
            model: named
            given: [{input: ref('names'), rows: [{id: 1, name: x}]}]
            expect: {rows: [{id: 1, name: X}]}
    """,
}


def build_twice(box, folder, files, catalog):
    target = {
        "type": "athena",
        "database": catalog,
        "schema": box.name,
        "region_name": "us-east-1",
        "work_group": "primary",
        "s3_staging_dir": f"s3://{box.name}/results",
        "s3_data_dir": f"s3://{box.name}/data",
        "poll_interval": 0.05,
        "threads": 2,
    }
    files = {
        "dbt_project.yml": "{name: small, profile: small}",
        "profiles.yml": yaml.dump({"small": {"target": "t", "outputs": {"t": target}}}),
        **files,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
    for _ in range(2):
        command = [Path(sys.executable).with_name("dbt"), "build", "--profiles-dir", "."]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    assert box.query("select id, again from merged", catalog=catalog) == [["1", "True"]]


def test_dbt_builds_twice(box, tmp_path):
    build_twice(box, tmp_path, PROJECT, "awsdatacatalog")
    assert box.query("select * from renamed order by id") == [["A, É", "1"], [None, "2"]]


def test_dbt_builds_twice_in_a_table_bucket(box, tmp_path):
    # The adapter looks for the schema in the default catalog, and creates it only if it is absent.
    box.glue.delete_database(Name=box.name)
    # The adapter leaves `location` out only for a model that names a catalog of this type.
    integration = {"name": "bucket", "catalog_type": "s3_tables", "table_format": "iceberg"}
    files = {
        "catalogs.yml": yaml.dump(
            {"catalogs": [{"name": "bucket", "write_integrations": [integration]}]}
        ),
        "models/merged.sql": "{{ config(catalog_name='bucket') }}" + MERGED,
    }
    build_twice(box, tmp_path, files, f"s3tablescatalog/{box.name}")
