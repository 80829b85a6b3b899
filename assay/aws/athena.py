"""Running statements on Athena."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from assay.aws import statements, values
from assay.aws.account import Account
from assay.aws.errors import with_fix
from assay.output.errors import CannotRun
from glue_ingest.bronze.clients import error_code

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 2
_ATTEMPTS = 3


class QueryFailed(CannotRun):
    """Athena refused a statement, or could not finish it."""


class TableNotFound(QueryFailed):
    pass


@dataclass(frozen=True)
class _Result:
    names: list[str]
    kinds: list[str]
    rows: Iterator[list[str | None]]


class Athena:
    """The target's schema, as a `Warehouse`."""

    def __init__(self, account: Account, catalog: str = "", schema: str = "") -> None:
        self._athena = account.client("athena")
        setting = account.target.get
        catalog = catalog or setting("database") or setting("catalog")
        self._where: dict[str, Any] = {
            "QueryExecutionContext": {"Catalog": catalog, "Database": schema or setting("schema")},
            "WorkGroup": setting("work_group") or "primary",
        }
        if results := setting("s3_staging_dir"):
            self._where["ResultConfiguration"] = {"OutputLocation": results}

    def query(self, sql: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        reading = statements.reading(sql)
        result = self._read(reading.sql)
        if reading.is_query and any(kind in values.NESTED for kind in result.kinds):
            # What JSON cannot hold, such as an array of intervals, stays as Athena's text.
            with suppress(_NotJson):
                return result.names, self._nested_rows(reading, result.kinds)
        return result.names, (tuple(map(values.scalar, row, result.kinds)) for row in result.rows)

    def execute(self, sql: str) -> dict[str, Any]:
        """Run any statement to its end, and return Athena's record of it."""
        for attempts_left in reversed(range(_ATTEMPTS)):
            execution = self._finished(self._start(sql))
            status = execution["Status"]
            if not (attempts_left and status.get("AthenaError", {}).get("Retryable")):
                break
        if status["State"] != "SUCCEEDED":
            reason = status.get("StateChangeReason") or f"the query ended as {status['State']}."
            if "TABLE_NOT_FOUND" in reason or "SCHEMA_NOT_FOUND" in reason:
                fix = "If this target has not been built yet, use `assay run` on it first."
                raise TableNotFound(f"{reason}\n{fix}")
            raise QueryFailed(with_fix(reason))
        return execution

    def _nested_rows(
        self, reading: statements.Reading, kinds: list[str]
    ) -> Iterator[tuple[Any, ...]]:
        """Ask again, for JSON: Athena's own `[a, b]` could be one item or two."""
        names = [f"c{index}" for index in range(len(kinds))]
        wanted = [
            f"json_format(cast({name} as json)), typeof({name})" if kind in values.NESTED else name
            for name, kind in zip(names, kinds, strict=True)
        ]
        source = f"{reading.as_subquery()} as result ({', '.join(names)})"
        try:
            result = self._read(f"select {', '.join(wanted)} from {source}")
        except QueryFailed as error:
            if "Cannot cast" in str(error):
                raise _NotJson from error
            raise

        def typed(texts: Iterator[Any]) -> tuple[Any, ...]:
            return tuple(
                values.nested(next(texts), next(texts))
                if kind in values.NESTED
                else values.scalar(next(texts), kind)
                for kind in kinds
            )

        return (typed(iter(row)) for row in result.rows)

    def _read(self, sql: str) -> _Result:
        execution = self.execute(sql)
        paginator = self._athena.get_paginator("get_query_results")
        pages = iter(paginator.paginate(QueryExecutionId=execution["QueryExecutionId"]))
        first = next(pages)
        columns = first["ResultSet"]["ResultSetMetadata"]["ColumnInfo"]
        rows = (
            # `describe` sends each row as one value, whatever its columns.
            [datum.get("VarCharValue") for datum in row["Data"]]
            + [None] * (len(columns) - len(row["Data"]))
            for page in chain([first], pages)
            for row in page["ResultSet"]["Rows"]
        )
        has_header = (
            execution["StatementType"] == "DML" and execution.get("SubstatementType") != "EXPLAIN"
        )
        return _Result(
            [column["Name"] for column in columns],
            [column["Type"] for column in columns],
            islice(rows, int(has_header), None),
        )

    def _start(self, sql: str) -> str:
        try:
            started = self._athena.start_query_execution(QueryString=sql, **self._where)
        except ClientError as error:
            if error_code(error) == "InvalidRequestException":
                raise QueryFailed(with_fix(error.response["Error"]["Message"])) from error
            raise
        return str(started["QueryExecutionId"])

    def _finished(self, query_id: str) -> dict[str, Any]:
        pause = _FIRST_PAUSE_SECONDS
        try:
            while True:
                found = self._athena.get_query_execution(QueryExecutionId=query_id)
                if found["QueryExecution"]["Status"]["State"] not in ("QUEUED", "RUNNING"):
                    return dict(found["QueryExecution"])
                time.sleep(pause)
                pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
        except KeyboardInterrupt:
            # It would run on, and be billed.
            with suppress(BotoCoreError, ClientError):
                self._athena.stop_query_execution(QueryExecutionId=query_id)
            raise


class _NotJson(Exception):
    pass
