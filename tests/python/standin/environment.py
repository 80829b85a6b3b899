"""The environment variables that keep every AWS client on the stand-in."""

import os
from pathlib import Path

from standin import REGION

SERVICES = ("ATHENA", "CLOUDFORMATION", "CLOUDWATCH", "GLUE", "IAM", "S3", "STS")
CONFLICTING = (
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_DEFAULT_PROFILE",
    "AWS_PROFILE",
    "AWS_ROLE_ARN",
    "AWS_SECURITY_TOKEN",
    "AWS_SESSION_TOKEN",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
)


def apply(url: str, folder: Path) -> dict[str, str]:
    """Point this process and its children at `url`, and return the variables set."""
    empty = folder / "empty-aws-config"
    empty.touch()
    no_proxy = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")]))
    variables = {
        "ASSAY_STANDIN": f"{url}/_standin",
        "AWS_ACCESS_KEY_ID": "standin",
        "AWS_SECRET_ACCESS_KEY": "standin",
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(empty),
        "AWS_SHARED_CREDENTIALS_FILE": str(empty),
        "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
        "AWS_ENDPOINT_URL": url,
        **{f"AWS_ENDPOINT_URL_{service}": url for service in SERVICES},
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "DO_NOT_TRACK": "1",
        "NO_PROXY": no_proxy,
        "no_proxy": no_proxy,
    }
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(variables)
    return variables
