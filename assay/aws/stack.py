"""Creating, updating and deleting the CloudFormation stack."""

import time
from itertools import takewhile
from typing import Any

import yaml
from botocore.exceptions import ClientError

from assay.aws import work_group
from assay.aws.account import Account
from assay.output.errors import CannotRun
from assay.output.terminal import Activity
from glue_ingest.bronze.clients import error_code

LAYERS = ("Bronze", "Silver", "Gold", "Assets")

_GITHUB = "token.actions.githubusercontent.com"
_POLL_SECONDS = 3


def deploy(
    account: Account, template: str, given: dict[str, str], schemas: list[str], activity: Activity
) -> list[str]:
    """Returns warnings. A parameter that is not given keeps its last deployed value."""
    cloudformation = account.client("cloudformation")
    stack = _settled(account, activity)
    if stack and stack["StackStatus"] == "ROLLBACK_COMPLETE":
        # What a failed creation leaves is empty, and cannot be updated.
        delete(account, activity)
        stack = None
    known = yaml.load(template, yaml.BaseLoader)["Parameters"]
    parameters = _parameters(account, stack, given)
    warnings = []
    if name := parameters.get("ExistingWorkGroup"):
        warnings = work_group.check(account, name, is_limit_given="ScanLimitBytes" in given)
    parameters |= _schema_grants(account, schemas, parameters.get("ExistingGoldBucket"))
    request = {
        "StackName": account.stack_name,
        "TemplateBody": template,
        "Capabilities": ["CAPABILITY_NAMED_IAM"],
        "Parameters": [
            {"ParameterKey": key, "ParameterValue": value}
            for key, value in parameters.items()
            if key in known
        ],
    }
    earlier = _events(account)[:1] if stack else []
    try:
        (cloudformation.update_stack if stack else cloudformation.create_stack)(**request)
    except ClientError as error:
        if "No updates are to be performed" in str(error):
            return warnings
        raise
    stack = _settled(account, activity)
    if not stack or stack["StackStatus"] not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
        raise _failure(account, "deployed", earlier)
    return warnings


def delete(account: Account, activity: Activity) -> None:
    earlier = _events(account)[:1]
    account.client("cloudformation").delete_stack(StackName=account.stack_name)
    if _settled(account, activity):
        raise _failure(account, "deleted", earlier)


def own_buckets(account: Account) -> dict[str, str]:
    """By layer, the buckets that the template has made for this project, now or earlier."""
    owner = account.client("sts").get_caller_identity()["Account"]
    buckets = {}
    for layer in LAYERS:
        name = _bucket_name(account, layer, owner)
        try:
            account.client("s3").head_bucket(Bucket=name, ExpectedBucketOwner=owner)
        except ClientError as error:
            if error_code(error) not in ("403", "404", "NoSuchBucket"):
                raise
        else:
            buckets[layer] = name
    return buckets


def _bucket_name(account: Account, layer: str, owner: str) -> str:
    return f"{account.name}-{layer.lower()}-{owner}-{account.region}"


def _schema_grants(account: Account, schemas: list[str], gold: str | None) -> dict[str, str]:
    """CloudFormation cannot make a list of ARNs from a list of names."""
    _, partition, _, _, owner, *_ = account.client("sts").get_caller_identity()["Arn"].split(":")
    glue = f"arn:{partition}:glue:{account.region}:{owner}"
    files = f"arn:{partition}:s3:::{gold or _bucket_name(account, 'Gold', owner)}"
    return {
        "CustomTables": ",".join(f"{glue}:database/{s},{glue}:table/{s}/*" for s in schemas),
        "CustomGold": ",".join(f"{glue}:database/{s},{glue}:table/{s}/gold_*" for s in schemas),
        "CustomGoldFiles": ",".join(f"{files}/{schema}/*" for schema in schemas),
    }


def _parameters(
    account: Account, stack: dict[str, Any] | None, given: dict[str, str]
) -> dict[str, str]:
    if stack:
        before = {each["ParameterKey"]: each["ParameterValue"] for each in stack["Parameters"]}
    else:
        # What `destroy` kept is taken up again.
        before = {f"Existing{layer}Bucket": name for layer, name in own_buckets(account).items()}
    parameters = before | given | {"Name": account.name}

    gold = parameters.get("ExistingGoldBucket")
    if gold and [parameters.get(f"Existing{layer}Bucket") for layer in LAYERS].count(gold) > 1:
        raise CannotRun(
            f"{gold} is given for gold and for another layer. Gold needs a bucket of its own, "
            "which is what keeps its readers from raw rows."
        )
    for layer in LAYERS:
        if bucket := given.get(f"Existing{layer}Bucket"):
            account.client("s3").get_bucket_location(Bucket=bucket)
    if parameters.get("GitHubRepository") and parameters.get("CreateGitHubProvider") != "true":
        # An account can have only one, which other stacks may share.
        listed = account.client("iam").list_open_id_connect_providers()
        exists = any(p["Arn"].endswith(f"/{_GITHUB}") for p in listed["OpenIDConnectProviderList"])
        parameters["CreateGitHubProvider"] = str(not exists).lower()
    return parameters


def _settled(account: Account, activity: Activity) -> dict[str, Any] | None:
    while (stack := account.stack()) and stack["StackStatus"].endswith("_IN_PROGRESS"):
        activity.show(f"{account.stack_name}: {stack['StackStatus'].replace('_', ' ').lower()}")
        time.sleep(_POLL_SECONDS)
    return stack


def _events(account: Account) -> list[dict[str, Any]]:
    """The latest, newest first."""
    found = account.client("cloudformation").describe_stack_events(StackName=account.stack_name)
    return list(found["StackEvents"])


def _failure(account: Account, verb: str, earlier: list[dict[str, Any]]) -> CannotRun:
    causes = [
        f"  {event['LogicalResourceId']}: {reason}"
        for event in takewhile(lambda event: event not in earlier, _events(account))
        if event["ResourceStatus"].endswith("_FAILED")
        and "cancelled" not in (reason := event.get("ResourceStatusReason", ""))
    ]
    lines = [f"the stack {account.stack_name} could not be {verb}.", *reversed(causes)]
    return CannotRun("\n".join([*lines, "Resolve that and run this again. No data was deleted."]))
