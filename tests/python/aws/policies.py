"""IAM's rules, applied to the policies that the template gave a deployed stack.

It knows only the policy elements that the template uses, and raises on any other.
"""

import json
from fnmatch import fnmatchcase
from functools import cache

import boto3
from botocore.exceptions import ClientError
from standin import ACCOUNT, REGION

GLUE = f"arn:aws:glue:{REGION}:{ACCOUNT}:"
EVERYDAY_ROLES = tuple(
    f"{name}Role"
    for name in ("Job", "Production", "Analyst", "PullRequest", "Report", "GoldReader")
)
ROLES = (*EVERYDAY_ROLES, "ErasureRole")

_S3_ACTIONS = {
    "CompleteMultipartUpload": "PutObject",
    "CopyObject": "PutObject",
    "CreateMultipartUpload": "PutObject",
    "DeleteObjects": "DeleteObject",
    "HeadBucket": "ListBucket",
    "HeadObject": "GetObject",
    "ListMultipartUploads": "ListBucketMultipartUploads",
    "ListObjectVersions": "ListBucketVersions",
    "ListObjects": "ListBucket",
    "ListObjectsV2": "ListBucket",
    "UploadPart": "PutObject",
    "UploadPartCopy": "PutObject",
}
_OPERATORS = {
    "StringEquals": lambda value, listed: value in listed,
    "StringLike": lambda value, listed: value is not None and _like(value, listed),
    "ArnNotEquals": lambda value, listed: value not in listed,
    "Bool": lambda value, listed: value in listed,
}


def allows(role, action, resource, **context):
    """`role` is an ARN. A denial by the role's policies or the bucket's beats any grant."""
    context = {"aws:PrincipalArn": role, "aws:SecureTransport": "true"} | context
    statements = _role_statements(role.rpartition("/")[2])
    if resource.startswith("arn:aws:s3:::"):
        statements = statements + _bucket_statements(resource[13:].partition("/")[0])
    effects = {
        statement["Effect"]
        for statement in statements
        if _like(action, statement["Action"])
        and _like(resource, statement["Resource"])
        and _holds(statement, context)
    }
    return effects == {"Allow"}


def trusts_github(role, subject, branch):
    trust = boto3.client("iam").get_role(RoleName=role.rpartition("/")[2])["Role"]
    issuer = "token.actions.githubusercontent.com"
    context = {f"{issuer}:aud": "sts.amazonaws.com", f"{issuer}:sub": subject}
    context[f"{issuer}:ref"] = f"refs/heads/{branch}"
    return any(
        statement["Principal"].get("Federated", "").endswith(issuer) and _holds(statement, context)
        for statement in trust["AssumeRolePolicyDocument"]["Statement"]
    )


def calls_by_role(deployment):
    """What each role has called, itself or through a query that ran while no other role's did."""
    keys = {deployment.key(role): role for role in ROLES}
    calls = {role: [] for role in ROLES}
    for call in deployment.scope.calls():
        makers = set(call.on_behalf_of) if call.made_by == "trino" else {call.access_key}
        # Other workers' queries run meanwhile, and touch nothing with this deployment's name.
        if len(own := makers & keys.keys()) == 1:
            calls[keys[own.pop()]].append(call)
    return calls


def refused(deployment):
    """Each permission that a role has used and does not have."""
    needed = {
        (role, action, resource, call.resource.get("prefix"), call.resource.get("namespace"))
        for role, calls in calls_by_role(deployment).items()
        for call in calls
        for action, resource in _needs(call)
    }
    return sorted(
        (role, action, resource)
        for role, action, resource, prefix, namespace in needed
        if not allows(
            deployment.outputs[role],
            action,
            resource,
            **{"s3:prefix": prefix, "cloudwatch:namespace": namespace},
        )
    )


def _needs(call):
    found, action = call.resource, f"{call.service}:{call.operation}"
    match call.service:
        case "s3":
            return _s3_needs(call)
        case "glue":
            return [(action, GLUE + resource) for resource in _glue_resources(call)]
        case "athena":
            return [(action, f"arn:aws:athena:{REGION}:{ACCOUNT}:workgroup/{found['workgroup']}")]
        case "cloudformation":
            stack = f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/{found['stack']}/id"
            return [(action, stack)]
    # Anybody may ask who they are.
    return [] if action == "sts:GetCallerIdentity" else [(action, "*")]


def _s3_needs(call):
    found = call.resource
    action = _S3_ACTIONS.get(call.operation, call.operation) + "Version" * ("version" in found)
    bucket = f"arn:aws:s3:::{found['bucket']}"
    keys = found.get("keys") or [found.get("key")]
    needs = [(f"s3:{action}", f"{bucket}/{key}" if key else bucket) for key in keys]
    if source := found.get("source"):
        needs.append(("s3:GetObject", f"arn:aws:s3:::{source.lstrip('/')}"))
    return needs


def _glue_resources(call):
    """A call on a table needs its database and the catalog too."""
    found = call.resource
    if "job" in found:
        return [f"job/{found['job']}"]
    if not (database := found.get("database")):
        return ["catalog"]
    tables = found.get("tables") or [found[name] for name in ("table",) if name in found]
    resources = ["catalog", f"database/{database}", *(f"table/{database}/{t}" for t in tables)]
    if call.operation == "DeleteDatabase":
        resources += [f"table/{database}/any", f"userDefinedFunction/{database}/any"]
    return resources


def _listed(value):
    return value if isinstance(value, list) else [value]


def _like(value, patterns):
    return any(fnmatchcase(value, pattern) for pattern in _listed(patterns))


def _holds(statement, context):
    assert set(statement) <= {"Sid", "Effect", "Principal", "Action", "Resource", "Condition"}
    return all(
        _OPERATORS[operator](context.get(key), _listed(values))
        for operator, tests in statement.get("Condition", {}).items()
        for key, values in tests.items()
    )


@cache
def _role_statements(name):
    iam = boto3.client("iam")
    documents = [
        iam.get_role_policy(RoleName=name, PolicyName=policy)["PolicyDocument"]
        for policy in iam.list_role_policies(RoleName=name)["PolicyNames"]
    ]
    for attached in iam.list_attached_role_policies(RoleName=name)["AttachedPolicies"]:
        arn = {"PolicyArn": attached["PolicyArn"]}
        version = iam.get_policy(**arn)["Policy"]["DefaultVersionId"]
        documents.append(
            iam.get_policy_version(**arn, VersionId=version)["PolicyVersion"]["Document"]
        )
    return [statement for document in documents for statement in document["Statement"]]


@cache
def _bucket_statements(bucket):
    try:
        policy = json.loads(boto3.client("s3").get_bucket_policy(Bucket=bucket)["Policy"])
    except ClientError:
        return []
    assert all(statement["Principal"] == "*" for statement in policy["Statement"])
    return policy["Statement"]


def who_may(stack, action, resources):
    assert resources
    return {
        role.removesuffix("Role")
        for role in EVERYDAY_ROLES
        if any(allows(stack.outputs[role], action, each) for each in resources)
    }
