"""boto3 clients for the calls that one service of the stand-in makes to another."""

import functools
import threading
from typing import Any

import boto3
from botocore.config import Config

from standin import REGION

# The access key is what tells these callers from a test's own in the log of calls.
TRINO_KEY = "standin-trino"
CLOUDFORMATION_KEY = "standin-cloudformation"

_session = functools.cache(boto3.Session)
_lock = threading.Lock()


@functools.cache
def client(service: str, access_key: str, region: str = REGION) -> Any:
    with _lock:
        return _session().client(
            service,
            region_name=region,
            aws_access_key_id=access_key,
            aws_secret_access_key="standin",
            config=Config(retries={"total_max_attempts": 1}),
        )
