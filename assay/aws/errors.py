"""AWS's errors, each with its fix. The same words serve for those that come through dbt."""

import re

_SIGN_IN = "Sign in (`aws sso login`, for an SSO profile), or set AWS_PROFILE, and run again."
_FIXES = {
    r"Unable to locate credentials|Partial credentials|config profile .* could not be found": (
        f"There are no AWS credentials. {_SIGN_IN}"
    ),
    r"ExpiredToken|InvalidClientTokenId|InvalidAccessKeyId|UnrecognizedClient|SSO (session|Token)"
    r"|token from sso": f"The AWS credentials have expired or are not valid. {_SIGN_IN}",
    r"You must specify a region": "Set AWS_REGION, or give your AWS profile a region.",
    r"Access ?Denied|: Access denied|PERMISSION_DENIED|403: Forbidden|not authorized to perform": (
        "Check that this is the right role for the target (`assay aws deploy` lists them), and "
        "that the bucket's policy and its KMS key's let it in. After adding a custom schema or "
        "upgrading Assay, run `assay aws deploy` again. Nothing is lost."
    ),
    r"Throttling|TooManyRequests|SlowDown|Rate exceeded": (
        "AWS is throttling this account, and retries did not get through. "
        "Run again in a few minutes: nothing is lost."
    ),
    r"Bytes scanned limit was exceeded": (
        "Read less, or raise the workgroup's limit: with `assay aws deploy --scan-limit-gb`, or in "
        "Athena's console for a workgroup of your own."
    ),
    r"Query timeout": (
        "The query ran for longer than Athena's quota `DML query timeout`, and would again. Raise "
        "it in the Service Quotas console, to 240 minutes at most, and run again: nothing is lost."
    ),
    r"Could not connect to the endpoint|timeout on endpoint": (
        "Check the network and the region, and run again: nothing is lost."
    ),
    r"NoSuchBucket|WorkGroup .* is not found": (
        'The ASSAY_ variables may be out of date: run `eval "$(assay aws env)"`.'
    ),
}


def with_fix(message: str) -> str:
    fix = next((fix for sign, fix in _FIXES.items() if re.search(sign, message)), None)
    return f"{message}\n{fix}" if fix and fix not in message else message


def explain(error: Exception) -> str | None:
    """The message for an error from boto3, or None for any other."""
    from botocore.exceptions import BotoCoreError, ClientError

    from glue_ingest.bronze.clients import describe

    if isinstance(error, ClientError):
        return with_fix(describe(error))
    return with_fix(f"{str(error).rstrip('.')}.") if isinstance(error, BotoCoreError) else None
