"""What a test uses to look into the stand-in and to make it fail.

Workers share one stand-in, so pass a `contains` that only your test uses, such as its bucket,
schema or access key. A fault is matched against the access key, the resource and the request
(not an S3 object's content).
"""

import json
import os
import urllib.request
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Call:
    service: str  # as boto3 names it
    operation: str
    access_key: str
    # Some of: bucket, key, keys, prefix, source, version, catalog, database, table, tables,
    # workgroup, job, stack, role, namespace.
    resource: dict[str, Any]
    made_by: str = "client"  # or "trino", for a query, or "cloudformation"
    # For Trino's calls, the access keys of all the queries that were running.
    on_behalf_of: list[str] = field(default_factory=list)
    status: int = 0


@dataclass
class Query:
    id: str
    sql: str
    access_key: str
    workgroup: str
    catalog: str
    database: str
    state: str = "QUEUED"  # Athena's states, or REFUSED if StartQueryExecution raised
    error: str = ""
    bytes_scanned: int = 0


def role_key(role: str) -> str:
    """The dummy access key of a role, by name or ARN. A Glue job runs with its role's."""
    return f"role-{role.rpartition('/')[2]}"


def calls(contains: str = "") -> list[Call]:
    """The AWS calls with this text in their access key or resource, oldest first."""
    return [Call(**call) for call in _post("calls", contains=contains)]


def queries(contains: str = "") -> list[Query]:
    """The queries with this text in their SQL, access key, workgroup or database."""
    return [Query(**query) for query in _post("queries", contains=contains)]


def job_log(run_id: str) -> str:
    """What a Glue job run has printed so far."""
    return _post("job_log", run_id=run_id)


@dataclass(frozen=True)
class Fault:
    """An injected fault. As a context manager, it is withdrawn on leaving."""

    id: int

    @property
    def remaining(self) -> int:
        return _post("remaining", fault=self.id)

    def clear(self) -> None:
        _post("clear", fault=self.id)

    def __enter__(self) -> "Fault":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.clear()


def fail_calls(
    service: str,
    operation: str,
    code: str,
    *,
    contains: str,
    times: int = 1,
    made_by: str = "client",
) -> Fault:
    """Fail the next matching calls; "*" is any operation. Each of boto3's retries counts."""
    match = {"service": service, "operation": operation, "made_by": made_by}
    return _inject("call", code, contains, times, **match)


def fail_batch_item(
    service: str, operation: str, code: str, *, contains: str, times: int = 1
) -> Fault:
    """Have Glue's batch writes, or S3's DeleteObjects, skip one item and list it in `Errors`.

    It is the first item that holds `contains`, or else the first of all.
    """
    return _inject("item", code, contains, times, service=service, operation=operation)


def fail_queries(
    contains: str, error: str = "GENERIC_INTERNAL_ERROR: injected", *, times: int = 1
) -> Fault:
    """Have the next matching queries end as FAILED with this reason, without running."""
    return _inject("query", error, contains, times)


def _inject(kind: str, error: str, contains: str, times: int, **match: str) -> Fault:
    return Fault(_post("inject", kind=kind, error=error, contains=contains, times=times, **match))


def _post(action: str, **arguments: object) -> Any:
    request = urllib.request.Request(
        f"{os.environ['ASSAY_STANDIN']}/{action}",
        json.dumps(arguments).encode(),
        {"Content-Type": "application/json"},
    )
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(request, timeout=60) as response:
        return json.load(response)
