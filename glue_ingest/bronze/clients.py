"""AWS clients that ride out throttling, and whose errors say what was asked of whom."""

from typing import Any

from botocore.config import Config
from botocore.exceptions import ClientError

_CONFIG = Config(retries={"mode": "standard", "total_max_attempts": 8}, max_pool_connections=32)
_SUBJECT = "AssaySubject"


def make_client(session: Any, service: str) -> Any:
    client = session.client(service, config=_CONFIG)
    client.meta.events.register("provide-client-params.s3", _note_subject)
    client.meta.events.register("after-call.s3", _name_subject)
    return client


def error_code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code", ""))


def describe(error: ClientError) -> str:
    url = error.response.get(_SUBJECT)
    subject = f" on {url}" if url else ""
    detail = str(error.response.get("Error", {}).get("Message", "")).rstrip(".")
    return f"AWS refused {error.operation_name}{subject} ({error_code(error)}: {detail})."


def _note_subject(params: dict[str, Any], context: dict[str, Any], **_: object) -> None:
    path = params.get("Key") or params.get("Prefix", "")
    context[_SUBJECT] = f"s3://{params.get('Bucket', '')}/{path}"


def _name_subject(parsed: dict[str, Any], context: dict[str, Any], **_: object) -> None:
    """S3's errors often name neither the bucket nor the key."""
    if "Error" in parsed:
        parsed[_SUBJECT] = context[_SUBJECT]
