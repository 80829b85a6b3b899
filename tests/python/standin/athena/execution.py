"""One query, from its acceptance to its result."""

import threading
import traceback
from datetime import UTC, datetime
from typing import Any

from botocore.exceptions import ClientError

from standin import table_buckets
from standin.athena import statements
from standin.athena.catalogs import Catalogs
from standin.athena.context import Context
from standin.athena.errors import FailedError, RefusedError
from standin.athena.tokens import Cursor
from standin.state import State, searchable
from standin.trino_client import Result, StoppedError, TrinoError

# dbt-athena retries a commit only when it sees this type.
_ICEBERG_COMMIT_TYPE = 233
_USER_ERROR_TYPE = 1000


class Execution:
    def __init__(self, context: Context, catalogs: Catalogs, state: State) -> None:
        """Start the query, or raise RefusedError."""
        self.context = context
        self.result = Result()
        self.finished = threading.Event()
        self._catalogs = catalogs
        self._state = state
        self._submitted = datetime.now(UTC)
        self._completed: datetime | None = None
        cursor = Cursor(context.query.sql)
        names = {context.query.catalog, *(t.value for t in cursor.tokens if t.kind == "quoted")}
        self._table_buckets = set(filter(table_buckets.is_catalog, names))
        self._plan = statements.plan(cursor, context)
        self._types = self._plan.statement_type, self._plan.substatement_type
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def has_header(self) -> bool:
        return self._types[1] == "SELECT"

    def describe(self) -> dict[str, Any]:
        query = self.context.query
        status = {
            "State": query.state,
            "StateChangeReason": query.error or None,
            "SubmissionDateTime": self._submitted,
            "CompletionDateTime": self._completed,
        }
        if status["State"] == "FAILED":
            conflict = query.error.startswith("ICEBERG_COMMIT_ERROR")
            status["AthenaError"] = {
                "ErrorCategory": 2,
                "ErrorType": _ICEBERG_COMMIT_TYPE if conflict else _USER_ERROR_TYPE,
                "ErrorMessage": query.error,
                "Retryable": False,
            }
        folder = self.context.results["OutputLocation"].rstrip("/")
        elapsed = (self._completed or datetime.now(UTC)) - self._submitted
        milliseconds = int(elapsed.total_seconds() * 1000)
        return {
            "QueryExecutionId": query.id,
            "Query": query.sql,
            "StatementType": self._types[0],
            "SubstatementType": self._types[1],
            "WorkGroup": query.workgroup,
            "QueryExecutionContext": {"Catalog": query.catalog, "Database": query.database},
            "ResultConfiguration": {
                **self.context.results,
                "OutputLocation": f"{folder}/{query.id}.csv",
            },
            "Status": status,
            "Statistics": {
                "DataScannedInBytes": query.bytes_scanned,
                "EngineExecutionTimeInMillis": milliseconds,
                "TotalExecutionTimeInMillis": milliseconds,
            },
        }

    def _run(self) -> None:
        query = self.context.query
        self.context.stop.wait(self._state.delay_of(query))
        query.state = "RUNNING"
        state, query.error = self._outcome()
        # The plan holds the statement's tokens, which are too many to keep for every query.
        del self._plan
        self._completed = datetime.now(UTC)
        query.state = state
        self.finished.set()

    def _outcome(self) -> tuple[str, str]:
        if fault := self._state.take_fault("query", searchable(self.context.query)):
            return "FAILED", fault.error
        try:
            for catalog in self._table_buckets:
                self._catalogs.add_table_bucket(catalog)
            self.result = self._plan.run() or Result()
        except StoppedError:
            over = self.context.over_scan_limit
            return "CANCELLED", "Bytes scanned limit was exceeded" if over else "Query cancelled"
        except (ClientError, FailedError, RefusedError, TrinoError) as error:
            return "FAILED", str(error)
        except Exception:
            return "FAILED", f"STANDIN_ERROR: {traceback.format_exc()}"
        return "SUCCEEDED", ""
