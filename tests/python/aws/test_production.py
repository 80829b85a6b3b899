"""From an empty account to gold, then a day's work by every role, on one stack."""

import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from aws import policies
from aws.deployment import Deployment
from aws.policies import who_may
from harness import GOLD, HEADER, Lab, order, orders, run_assay

from assay.aws.account import Account
from assay.project.profiles import Target
from assay.warehouse.athena import Athena

pytestmark = pytest.mark.aws

SECOND = orders(
    order("O1001", total="99.00") + ",yes",
    order("O1007", restaurant='"Curry, ""Corner"""') + ",no",
    order("O2001", total='"1,2,3"', minutes="soon") + ",no",
    order("O2002", minutes=500) + ",",
    header=f"{HEADER},Has Coupon",
)
READING = ("BatchGet", "Describe", "Get", "Head", "List")
TABLES = {
    "bronze_orders": "_delivery_id, _source_row",
    "silver_orders": "order_id",
    "rejected_orders": "_delivery_id, _source_row",
    "gold_restaurant_metrics": "restaurant, campus_zone",
    "dq_deliveries": "delivery_id",
    "dq_rule_results": "delivery_id, rule",
}


def tables(lab):
    """Every row of every table, less the time of landing."""
    return {
        table: [
            {name: value for name, value in row.items() if not name.endswith("landed_at")}
            for row in lab.rows(f"select * from {table} order by {key}")
        ]
        for table, key in TABLES.items()
    }


def gold_reader(stack):
    settings = {
        "database": "awsdatacatalog",
        "schema": stack.name,
        "work_group": stack.outputs["GoldWorkGroup"],
        "aws_access_key_id": stack.key("GoldReaderRole"),
        "aws_secret_access_key": "dummy",
    }
    athena = Athena(Account(stack.name, Target("reader", settings)))
    return lambda: next(athena.query("select sum(revenue) from gold_restaurant_metrics")[1])[0]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return Deployment(tmp_path_factory.mktemp("aws"))


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("laptop"), example=True)


@pytest.fixture(scope="module")
def first(stack, laptop):
    stack.upload("orders/orders.csv", (stack.root / "inbox/orders/orders.csv").read_bytes())
    summaries = [lab.assay("run").expect(0).out for lab in (stack, laptop)]
    queries = len(stack.scope.queries())
    shutil.rmtree(stack.root / "target")
    return SimpleNamespace(
        summaries=summaries,
        if_new=stack.assay("run", "--if-new").expect(0).out,
        cost_of_if_new=(len(stack.scope.queries()) - queries, len(stack.job_runs()) - 1),
        tables=[tables(stack), tables(laptop)],
        gold=stack.gold(),
    )


@pytest.fixture(scope="module")
def second(stack, laptop, first):
    stack.upload("orders/späte Lieferung #2.csv", SECOND)
    laptop.deliver("orders", "späte Lieferung #2.csv", SECOND)
    stack.upload("readme.txt", "stray")
    laptop.write("inbox/readme.txt", "stray")
    read_gold, is_done = gold_reader(stack), threading.Event()
    revenues = [read_gold()]

    def poll():
        while not is_done.wait(0.5):
            revenues.append(read_gold())

    with ThreadPoolExecutor(1) as pool:
        polling = pool.submit(poll)
        try:
            summary = stack.assay("run", "--if-new").expect(0).out
        finally:
            is_done.set()
        polling.result()
    return SimpleNamespace(
        summaries=[summary, laptop.assay("run").expect(0).out],
        tables=[tables(stack), tables(laptop)],
        revenues=[*revenues, read_gold()],
    )


@pytest.fixture(scope="module")
def analyst(stack, second):
    start = len(stack.scope.calls())
    with stack.on("dev"):
        for command in ("seed", "run", "test", "build", "docs generate"):
            stack.dbt(*command.split()).expect(0)
        return SimpleNamespace(gold=stack.gold(), calls=stack.scope.calls()[start:])


@pytest.fixture(scope="module")
def pull_request(stack, second):
    with stack.on("ci"):
        runs = len(stack.job_runs())
        stack.assay("run").expect(0)
        built = SimpleNamespace(
            gold=stack.gold(),
            files=stack.files("SilverBucket", "ci/"),
            job_runs=len(stack.job_runs()) - runs,
        )
        for suffix in ("7_marts", "71"):
            stack.glue.create_database(DatabaseInput={"Name": f"{stack.name}_ci_{suffix}"})
        stack.assay("aws", "drop-schema").expect(0)
    return built


@pytest.fixture(scope="module")
def report(stack, second):
    """As the docs workflow makes it."""
    variables = stack.exported("--read-only") | {"AWS_ACCESS_KEY_ID": stack.key("ReportRole")}
    with stack.entered():
        os.environ.update(variables)
        run_assay("report", "--out", "site.html", "--target", "prod").expect(0)
    return (stack.root / "site.html").read_text()


@pytest.fixture(scope="module")
def compacted(stack, second):
    more = "ICEBERG_VACUUM_MORE_RUNS_NEEDED: Removed 20000 files in this round of vacuum"
    with stack.scope.fail_queries(more, contains="vacuum verdicts_orders", times=2):
        stack.assay("aws", "compact").expect(0)
    return [query for query in stack.scope.queries() if query.sql.startswith(("opt", "vac"))]


def test_the_first_run_gives_duckdbs_tables_row_for_row(first):
    on_athena, on_duckdb = first.tables
    assert on_athena == on_duckdb
    assert all(on_athena.values())
    assert first.gold == GOLD


def test_if_new_starts_no_query_and_no_job_and_keeps_nothing_on_the_machine(stack, first):
    assert first.if_new.startswith("Nothing new since")
    assert first.cost_of_if_new == (0, 0)
    assert not (stack.root / ".assay/prod").exists()


def test_a_second_delivery_merges_as_on_duckdb(second):
    on_athena, on_duckdb = second.tables
    assert on_athena == on_duckdb
    totals = {row["order_id"]: row["order_total"] for row in on_athena["silver_orders"]}
    assert (totals["O1001"], totals["O1002"], totals["O1007"]) == ("99.00", "18.00", "12.50")
    assert {row["has_coupon"] for row in on_athena["bronze_orders"]} >= {None, "yes", "no"}


def test_the_summary_is_the_same_as_on_a_laptop(first, second):
    for on_aws, on_laptop in (first.summaries, second.summaries):
        assert on_aws.replace(" --target prod", "") == on_laptop
    assert "has_coupon" in second.summaries[0]
    assert "2 passed, 8 answered by the run itself" in second.summaries[0]
    assert "inbox/readme.txt was not landed" in second.summaries[0]


def test_gold_is_whole_at_every_moment_of_a_run(second):
    before, *meanwhile, after = second.revenues
    assert meanwhile
    assert before < after
    assert set(meanwhile) <= {before, after}
    assert meanwhile == sorted(meanwhile)


def test_only_gold_is_in_the_gold_bucket(stack, second):
    folders = {path.split("/")[0] for path in stack.files("GoldBucket", f"{stack.name}/")}
    sums = "restaurant_sums_by_delivery"
    assert folders == {"gold_restaurant_metrics", sums, f"{sums}__built"}


def test_plain_dbt_on_dev_writes_only_to_the_analysts_schema(stack, analyst):
    schema = f"{stack.name}_dev_jo_ann"
    writes = [c for c in analyst.calls if not c.operation.startswith(READING)]
    assert {c.resource["database"] for c in writes if c.service == "glue"} == {schema}
    folders = {
        (call.resource["bucket"], *key.split("/")[:2])
        for call in writes
        if call.service == "s3"
        for key in call.resource.get("keys") or [call.resource["key"]]
    }
    assert folders == {(stack.outputs["SilverBucket"], "dev", schema)}
    assert analyst.gold == stack.gold()
    catalog = json.loads((stack.root / "target/catalog.json").read_text())
    assert catalog["nodes"][f"model.{stack.name}.silver_orders"]["metadata"]["schema"] == schema


def test_a_pull_request_builds_without_landing_and_leaves_nothing(stack, pull_request):
    assert (pull_request.gold, pull_request.job_runs) == (stack.gold(), 0)
    assert pull_request.files
    assert stack.files("SilverBucket", "ci/") == []
    assert [name for name in stack.databases() if "_ci_" in name] == ["P_ci_71"]


def test_production_cannot_be_dropped_as_a_schema(stack, first):
    assert "is not dropped" in stack.assay("aws", "drop-schema").expect(2).err
    assert "P" in stack.databases()


def test_compaction_repeats_until_done_and_changes_no_row(stack, second, compacted):
    states = {}
    for query in compacted:
        states.setdefault(" ".join(query.sql.split()[:2]), []).append(query.state)
    assert states["vacuum verdicts_orders"] == ["FAILED", "FAILED", "SUCCEEDED"]
    for table in ("verdicts", "ledger", "rejections", "spellings", "evidence"):
        assert states[f"optimize {table}_orders"] == ["SUCCEEDED"]
        assert states[f"vacuum {table}_orders"][-1] == "SUCCEEDED"
    assert states["vacuum gold_restaurant_metrics"] == ["SUCCEEDED"]
    assert stack.rows("select * from silver_orders order by 1") == second.tables[0]["silver_orders"]


def test_another_projects_variables_are_not_used(stack, first):
    stale = {"ASSAY_STACK": "assay-other", "ASSAY_WORK_GROUP": "other"}
    with stack.entered(), pytest.MonkeyPatch.context() as patch:
        for name, value in stale.items():
            patch.setenv(name, value)
        assert "42" in run_assay("query", "select 6 * 7", "-t", "prod").expect(0).out


def test_the_report_role_makes_the_report_and_writes_nothing(stack, report):
    assert "gold_restaurant_metrics" in report
    calls = policies.calls_by_role(stack)["ReportRole"]
    others = {c.operation for c in calls if not c.operation.startswith(READING)}
    assert others == {"StartQueryExecution"}
    groups = {call.resource["workgroup"] for call in calls if call.service == "athena"}
    assert groups == {stack.outputs["ReportWorkGroup"]}


def test_each_call_is_allowed_by_the_role_that_made_it(
    stack, analyst, pull_request, report, compacted
):
    from assay.project import open_project
    from assay.results.decisions import record

    stack.assay("verify").expect(0)
    with stack.entered():
        bronze = open_project("prod").bronze("orders")
        record(bronze, "orders-000001", "release", is_undo=True, by="tester", reason=None)
    calls = policies.calls_by_role(stack)
    for role in policies.EVERYDAY_ROLES:
        assert {"s3", "glue"} <= {call.service for call in calls[role]}, role
    assert policies.refused(stack) == []


def test_each_role_may_keep_its_query_results(stack, analyst, pull_request, report):
    """The stand-in keeps results in memory, so Athena's own writes are not among the calls."""
    athena = Account(stack.name, Target("owner", {})).client("athena")
    roles = {stack.key(role): stack.outputs[role] for role in policies.EVERYDAY_ROLES}
    latest = {q.access_key: q.id for q in stack.scope.queries() if q.access_key in roles}
    assert len(latest) == 5
    for key, query_id in latest.items():
        found = athena.get_query_execution(QueryExecutionId=query_id)["QueryExecution"]
        file = found["ResultConfiguration"]["OutputLocation"].replace("s3://", "arn:aws:s3:::")
        for action in ("s3:PutObject", "s3:GetObject"):
            assert [role for role in roles.values() if policies.allows(role, action, file)] == [
                roles[key]
            ]
        assert policies.allows(roles[key], "s3:GetBucketLocation", file.partition("/")[0])


def stored(stack, bucket, prefix):
    """What the runs above left there."""
    root = f"arn:aws:s3:::{stack.outputs[bucket]}/{prefix}"
    return [root + path for path in stack.files(bucket, prefix)]


@pytest.mark.parametrize(
    ("bucket", "prefix", "readers", "writers"),
    [
        ("BronzeBucket", "inbox/", "Job", "Production"),
        ("BronzeBucket", "bronze/orders/raw/", "Job Production Analyst PullRequest Report", "Job"),
        ("BronzeBucket", "bronze/orders/rows/", "Job Production Analyst PullRequest Report", "Job"),
        (
            "BronzeBucket",
            "bronze/orders/manifests/",
            "Job Production Analyst PullRequest Report",
            "Job",
        ),
        ("SilverBucket", "prod/", "Production Analyst PullRequest Report", "Production"),
        ("SilverBucket", "dev/", "Analyst", "Analyst"),
        ("GoldBucket", "", "Production Analyst Report GoldReader", "Production"),
        ("AssetsBucket", "job/", "Job Production", ""),
        ("AssetsBucket", "runs/", "Production", "Job"),
        ("AssetsBucket", "locks/", "Production", "Production"),
        ("AssetsBucket", "state/", "Production", "Production"),
    ],
)
def test_who_may_read_and_write_each_kind_of_file(stack, analyst, bucket, prefix, readers, writers):
    files = stored(stack, bucket, prefix)
    assert who_may(stack, "s3:GetObject", files) == set(readers.split())
    assert who_may(stack, "s3:PutObject", files) == set(writers.split())
    assert who_may(stack, "s3:DeleteObject", files) <= set(writers.split())
    assert who_may(stack, "s3:DeleteObjectVersion", files) == set()
