"""What a test uses to look into the stand-in and to make it fail.

Workers share one stand-in, so both go through a `Scope`, which cannot match another's resources.
"""

import json
import os
import urllib.request
import uuid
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

    def __enter__(self) -> "Fault":
        return self

    def __exit__(self, *_exception: object) -> None:
        _post("clear", fault=self.id)


@dataclass(frozen=True)
class Scope:
    """A new name for a test's resources. Its methods reach only what has that name in it.

    The name, and any `contains`, are looked for in a call's access key and resource (for a fault
    also in its request, unless to S3), and in a query's SQL, access key, workgroup and database.
    """

    name: str = field(default_factory=lambda: f"t{uuid.uuid4().hex[:12]}", init=False)

    def calls(self, contains: str = "") -> list[Call]:
        """Oldest first."""
        return [Call(**call) for call in _post("calls", scope=self.name, contains=contains)]

    def queries(self, contains: str = "") -> list[Query]:
        return [Query(**query) for query in _post("queries", scope=self.name, contains=contains)]

    def fail_calls(
        self,
        service: str,
        operation: str,
        code: str,
        *,
        contains: str = "",
        times: int = 1,
        made_by: str = "client",
    ) -> Fault:
        """Fail the next matching calls; "*" is any operation. Each of boto3's retries counts."""
        match = {"service": service, "operation": operation, "made_by": made_by}
        return self._inject("call", code, contains, times, **match)

    def fail_batch_item(self, service: str, operation: str, code: str, *, times: int = 1) -> Fault:
        """Have Glue's batch writes, or S3's DeleteObjects, list their first item in `Errors`."""
        return self._inject("item", code, "", times, service=service, operation=operation)

    def fail_queries(self, error: str, *, contains: str = "", times: int = 1) -> Fault:
        """Have the next matching queries end as FAILED with this reason, without running."""
        return self._inject("query", error, contains, times)

    def delay_queries(self, seconds: float) -> None:
        """From now on each query waits before it runs, as Athena's do whatever they scan."""
        _post("delay", scope=self.name, seconds=seconds)

    def _inject(self, kind: str, error: str, contains: str, times: int, **match: str) -> Fault:
        fault = {"kind": kind, "error": error, "contains": contains, "times": times}
        return Fault(_post("inject", scope=self.name, **fault, **match))


def _post(action: str, **arguments: object) -> Any:
    request = urllib.request.Request(
        f"{os.environ['ASSAY_STANDIN']}/{action}",
        json.dumps(arguments).encode(),
        {"Content-Type": "application/json"},
    )
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(request, timeout=60) as response:
        return json.load(response)
