"""What a statement is parsed and run with."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from standin import table_buckets
from standin.athena import catalogs
from standin.athena.errors import FailedError, RefusedError
from standin.clients import TRINO_KEY, client
from standin.control import Query
from standin.trino_client import Result, StoppedError, Trino


class Plan(NamedTuple):
    """A statement that has been accepted."""

    statement_type: str
    substatement_type: str
    run: Callable[[], Result | None]


class Table(NamedTuple):
    catalog: str
    database: str
    name: str

    @property
    def in_table_bucket(self) -> bool:
        return self.catalog != catalogs.DEFAULT

    @property
    def sql(self) -> str:
        return ".".join(map(quoted, self))

    @property
    def iceberg_sql(self) -> str:
        return (self if self.in_table_bucket else self._replace(catalog=catalogs.ICEBERG)).sql

    @property
    def in_glue(self) -> dict[str, str]:
        return {"CatalogId": catalogs.glue_id(self.catalog), "DatabaseName": self.database}


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: Any) -> str:
    if isinstance(value, list):
        return f"array[{', '.join(map(literal, value))}]"
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


def check_catalog(name: str) -> None:
    if name != catalogs.DEFAULT and not table_buckets.is_catalog(name):
        raise RefusedError(f"Catalog '{name}' does not exist")


def is_iceberg(entry: dict) -> bool:
    return entry.get("Parameters", {}).get("table_type", "").lower() == "iceberg"


@dataclass
class Context:
    query: Query
    trino: Trino
    workgroup: dict[str, Any]
    # The result configuration in force, and whether the workgroup imposed its location.
    results: dict[str, Any]
    location_enforced: bool
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def glue(self) -> Any:
        return client("glue", TRINO_KEY)

    @property
    def over_scan_limit(self) -> bool:
        limit = self.workgroup.get("BytesScannedCutoffPerQuery")
        return limit is not None and self.query.bytes_scanned > limit

    def table(self, parts: list[str]) -> Table:
        if len(parts) > 3:
            raise RefusedError(f"Too many dots in table name: {'.'.join(parts)}")
        table = Table(*[self.query.catalog, self.query.database][: 3 - len(parts)], *parts)
        check_catalog(table.catalog)
        if len(table.name.encode()) > 255:
            raise RefusedError("A table's name may have at most 255 bytes")
        return table

    def entry(self, table: Table) -> dict[str, Any]:
        try:
            return self.glue.get_table(**table.in_glue, Name=table.name)["Table"]
        except self.glue.exceptions.EntityNotFoundException:
            raise FailedError(f"TABLE_NOT_FOUND: Table {table.sql} does not exist") from None

    def iceberg_entry(self, table: Table, action: str) -> dict[str, Any]:
        entry = self.entry(table)
        if not is_iceberg(entry):
            raise FailedError(f"NOT_SUPPORTED: {action} is only supported for Iceberg tables")
        return entry

    def check_writable(self, table: Table) -> None:
        option = self.results.get("EncryptionConfiguration", {}).get("EncryptionOption")
        if table.in_table_bucket and option in ("SSE_KMS", "CSE_KMS"):
            raise RefusedError(f"Writes to S3 Tables are not supported with {option}")
        if table.in_table_bucket and self.workgroup.get("RequesterPaysEnabled"):
            raise RefusedError("Writes to S3 Tables are not supported with Requester Pays")

    def run(self, sql: str, prepared: str = "") -> Result:
        if self.stop.is_set():
            raise StoppedError
        earlier = self.query.bytes_scanned

        def keep_going(statistics: dict) -> bool:
            self.query.bytes_scanned = earlier + statistics.get("physicalInputBytes", 0)
            # A write that is committing or has committed must not be reported as cancelled.
            ending = statistics["state"] in ("FINISHING", "FINISHED")
            return ending or not (self.stop.is_set() or self.over_scan_limit)

        return self.trino.run(
            catalogs.with_trino_names(sql),
            catalogs.trino_name(self.query.catalog),
            self.query.database,
            catalogs.with_trino_names(prepared),
            keep_going,
        )

    def output_columns(self, select: str) -> list[tuple[str, str]]:
        """The names and types that a query would return. It is analysed, not planned or run."""
        return [(row[0], row[4]) for row in self.run("describe output prepared", select).rows]
