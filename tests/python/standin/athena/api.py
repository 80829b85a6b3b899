"""Athena's query operations. moto keeps the workgroups and speaks both wire protocols."""

import threading
import uuid
from typing import Any

from moto.athena.exceptions import InvalidRequestException
from moto.athena.responses import AthenaResponse
from moto.core.responses import ActionResult
from moto.s3.models import s3_backends

from standin import ACCOUNT, REGION, calls
from standin.athena import catalogs, limits, results
from standin.athena.context import Context, check_catalog
from standin.athena.errors import RefusedError
from standin.athena.execution import Execution
from standin.control import Query
from standin.state import State
from standin.trino_client import Trino

# Holding a status request this long spares most queries a second one.
HOLD_SECONDS = 2
ENGINE = "Athena engine version 3"


class Athena:
    def __init__(self, state: State, trino: Trino, known: catalogs.Catalogs) -> None:
        self._state = state
        self._trino = trino
        self._catalogs = known
        self._executions: dict[str, Execution] = {}
        self._by_token: dict[str, str] = {}
        self._starting = threading.Lock()

    def start_query_execution(self, call: AthenaResponse) -> dict[str, Any]:
        token = call.params.get("ClientRequestToken") or str(uuid.uuid4())
        with self._starting:
            if token not in self._by_token:
                self._by_token[token] = self._start(call)
        return {"QueryExecutionId": self._by_token[token]}

    def get_query_execution(self, call: AthenaResponse) -> dict[str, Any]:
        execution = self._execution(call)
        execution.finished.wait(HOLD_SECONDS)
        return {"QueryExecution": execution.describe()}

    def stop_query_execution(self, call: AthenaResponse) -> dict[str, Any]:
        self._execution(call).context.stop.set()
        return {}

    def get_query_results(self, call: AthenaResponse) -> dict[str, Any]:
        execution = self._execution(call)
        if (state := execution.context.query.state) != "SUCCEEDED":
            raise InvalidRequestException(f"Query has not succeeded. Current state: {state}")
        size = int(call.params.get("MaxResults") or results.PAGE_ROWS)
        if size > results.PAGE_ROWS:
            raise InvalidRequestException(f"MaxResults may be at most {results.PAGE_ROWS}")
        start = int(call.params.get("NextToken") or 0)
        return results.page(execution.result, execution.has_header, start, size)

    def get_work_group(self, call: AthenaResponse) -> dict[str, Any]:
        return {"WorkGroup": _workgroup(call, call.params["WorkGroup"])}

    def get_data_catalog(self, call: AthenaResponse) -> dict[str, Any]:
        name = call.params["Name"]
        check_catalog(name.lower())
        parameters = {"catalog-id": catalogs.glue_id(name.lower())}
        return {"DataCatalog": {"Name": name, "Type": "GLUE", "Parameters": parameters}}

    def _execution(self, call: AthenaResponse) -> Execution:
        query_id = call.params["QueryExecutionId"]
        if query_id not in self._executions:
            raise InvalidRequestException(f"QueryExecution {query_id} was not found")
        return self._executions[query_id]

    def _start(self, call: AthenaResponse) -> str:
        where = call.params.get("QueryExecutionContext", {})
        query = Query(
            id=str(uuid.uuid4()),
            sql=call.params["QueryString"],
            access_key=calls.signer(call.normalized_request)[0],
            workgroup=call.params.get("WorkGroup", "primary"),
            catalog=where.get("Catalog", catalogs.DEFAULT).lower(),
            database=where.get("Database", "default").lower(),
        )
        self._state.queries[query.id] = query
        try:
            context = self._context(call, query)
            self._executions[query.id] = Execution(context, self._catalogs, self._state)
        except RefusedError as error:
            query.state, query.error = "REFUSED", str(error)
            raise
        return query.id

    def _context(self, call: AthenaResponse, query: Query) -> Context:
        limits.check_length(query.sql)
        check_catalog(query.catalog)
        if call.region != REGION:
            raise RefusedError(f"The stand-in runs queries in {REGION} only")
        if "ExecutionParameters" in call.params:
            raise RefusedError("The stand-in does not know ExecutionParameters")
        settings = _workgroup(call, query.workgroup)["Configuration"]
        own = settings.get("ResultConfiguration", {})
        asked = call.params.get("ResultConfiguration", {})
        if (engine := settings["EngineVersion"]["EffectiveEngineVersion"]) != ENGINE:
            raise RefusedError(f"The stand-in runs queries on {ENGINE} only, not on {engine}")
        if asked and settings.get("ManagedQueryResultsConfiguration", {}).get("Enabled"):
            raise RefusedError(
                "ManagedQueryResultsConfiguration and ResultConfiguration cannot be set together"
            )
        enforced = settings["EnforceWorkGroupConfiguration"]
        in_force = {**asked, **own} if enforced else {**own, **asked}
        _check_output_location(in_force.get("OutputLocation"))
        return Context(query, self._trino, settings, in_force, enforced and "OutputLocation" in own)


def _workgroup(call: AthenaResponse, name: str) -> dict[str, Any]:
    workgroup = call.athena_backend.get_work_group(name)
    if workgroup is None:
        raise RefusedError(f"WorkGroup {name} is not found.")
    engine = workgroup["Configuration"]["EngineVersion"]
    engine["EffectiveEngineVersion"] = engine["SelectedEngineVersion"].replace("AUTO", ENGINE)
    return workgroup


def _check_output_location(location: str | None) -> None:
    if not location:
        raise RefusedError("No output location provided, by the workgroup or by the request")
    bucket = location.removeprefix("s3://").partition("/")[0]
    if bucket not in s3_backends[ACCOUNT]["aws"].buckets:
        raise RefusedError(f"Unable to verify/create output bucket {bucket}")


def install(state: State, trino: Trino, known: catalogs.Catalogs) -> None:
    athena = Athena(state, trino, known)
    for name in (name for name in vars(Athena) if not name.startswith("_")):

        def handle(call: AthenaResponse, name: str = name) -> ActionResult:
            try:
                return ActionResult(getattr(athena, name)(call))
            except RefusedError as error:
                raise InvalidRequestException(str(error)) from error

        setattr(AthenaResponse, name, handle)
