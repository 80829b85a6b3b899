"""What the stack's policies allow each role, and who may take it. Nothing is built."""

import pytest
from aws import policies
from aws.deployment import Deployment
from aws.policies import who_may

pytestmark = pytest.mark.aws


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return Deployment(tmp_path_factory.mktemp("roles"))


def test_only_production_decides_and_nobody_takes_a_decision_back(stack):
    root = f"arn:aws:s3:::{stack.outputs['BronzeBucket']}/bronze/orders"
    assert who_may(stack, "s3:PutObject", [f"{root}/decisions/000001.json"]) == {"Production"}
    assert who_may(stack, "s3:DeleteObject", [f"{root}/decisions/000001.json"]) == set()
    assert who_may(stack, "s3:PutObject", [f"{root}/manifests/decisions/1.json"]) == set()


@pytest.mark.parametrize(
    ("action", "resource", "roles"),
    [
        ("UpdateTable", "table/{}_bronze/bronze_orders", "Job"),
        ("BatchDeletePartition", "table/{}_bronze/bronze_orders", "Job"),
        ("UpdateTable", "table/{}/verdicts_orders", "Production"),
        ("UpdateTable", "table/{}/ledger_orders", "Production"),
        ("GetTable", "table/{}/rejections_orders", "Production Analyst PullRequest Report"),
        ("DeleteTable", "table/{}/gold_restaurant_metrics", "Production"),
        ("DeleteDatabase", "database/{}", ""),
        ("CreateTable", "table/{}_dev_jo/t", "Analyst"),
        ("CreateTable", "table/{}_ci_7/t", "PullRequest"),
        ("GetTable", "table/{}/rejected_orders", "Production Analyst PullRequest Report"),
        ("StartJobRun", "job/assay-{}-land", "Production"),
        ("UpdateJob", "job/assay-{}-land", ""),
    ],
)
def test_who_may_use_the_catalog_and_the_job(stack, action, resource, roles):
    arn = policies.GLUE + resource.format(stack.name)
    assert who_may(stack, f"glue:{action}", [arn]) == set(roles.split())


def test_bi_clients_may_browse_as_analysts_and_gold_readers(stack):
    athena = policies.GLUE.replace("glue", "athena")
    both = {"Analyst", "GoldReader"}
    in_a_group = "GetQueryResultsStream ListQueryExecutions BatchGetQueryExecution"
    for resource, actions, roles in (
        ("*", "ListWorkGroups ListEngineVersions ListDataCatalogs", both),
        (
            f"{athena}datacatalog/AwsDataCatalog",
            "GetDataCatalog ListDatabases GetDatabase ListTableMetadata GetTableMetadata",
            both,
        ),
        (f"{athena}workgroup/{stack.outputs['WorkGroup']}", in_a_group, {"Analyst"}),
        (f"{athena}workgroup/{stack.outputs['GoldWorkGroup']}", in_a_group, {"GoldReader"}),
    ):
        for action in actions.split():
            assert who_may(stack, f"athena:{action}", [resource]) == roles, action


@pytest.mark.parametrize(
    ("subject", "roles"),
    [
        ("repo:acme/shop:pull_request", ["PullRequestRole"]),
        ("repo:acme@12/shop@345:pull_request", ["PullRequestRole"]),
        ("repo:acme/shop:ref:refs/heads/main", ["ProductionRole"]),
        ("repo:acme@12/shop@345:ref:refs/heads/main", ["ProductionRole"]),
        ("repo:acme/shop:ref:refs/heads/main-2", []),
        ("repo:acme/shop:environment:report", ["ReportRole"]),
        ("repo:acme@12/shop@345:environment:report", ["ReportRole"]),
        ("repo:acme/shop:environment:github-pages", []),
        ("repo:acme-2/shop:pull_request", []),
        ("repo:acme@12/shop-2@345:pull_request", []),
    ],
)
def test_which_workflows_may_take_a_role(stack, subject, roles):
    trusting = [
        r for r in policies.ROLES if policies.trusts_github(stack.outputs[r], subject, "main")
    ]
    assert trusting == roles


def test_another_branch_cannot_take_the_report_role_by_naming_its_environment(stack):
    subject = "repo:acme/shop:environment:report"
    assert not policies.trusts_github(stack.outputs["ReportRole"], subject, "feature")
