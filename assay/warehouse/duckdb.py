"""DuckDB as a `Warehouse`."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from assay.output.errors import CannotRun
from assay.warehouse import BATCH_ROWS, Project, Rows, Warehouse, literal, quoted
from assay.warehouse.errors import explain_failure

if TYPE_CHECKING:
    import pyarrow as pa

_NOT_BUILT = "Nothing has been built yet. Run `assay run` first."


@contextmanager
def open_duckdb(project: Project) -> Iterator[Warehouse]:
    path = project.root / project.target.get("path")
    config: dict[str, Any] = {"autoinstall_known_extensions": False}
    try:
        with (
            duckdb.connect(path, read_only=True, config=config)
            if path.is_file()
            else duckdb.connect(config=config)
        ) as connection:
            yield _DuckDB(connection, project)
    except duckdb.Error as error:
        raise CannotRun(explain_failure(str(error))) from error


def interruptibly(connection: Any, ask: Callable[[], Any]) -> Any:
    """In another thread, because DuckDB can keep this one from seeing Ctrl-C."""
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(ask).result()
        except KeyboardInterrupt:
            connection.interrupt()
            raise


class _DuckDB:
    def __init__(self, connection: Any, project: Project) -> None:
        self._connection = connection
        settings = {"TimeZone": "UTC"} | project.target.nested("settings")
        settings |= {"enable_progress_bar": "false", "preserve_insertion_order": "true"}
        for name, value in settings.items():
            connection.execute(f"set {name} = {literal(value)}")
        schemas = connection.execute(
            "select schema_name from duckdb_schemas() where database_name = current_database() "
            "order by schema_name <> ?, schema_name",
            [project.target.get("schema", "main")],
        ).fetchall()
        search_path = ",".join(quoted(schema) for (schema,) in schemas)
        connection.execute(f"set search_path = {literal(search_path)}")

    def query(self, sql: str) -> tuple[list[str], Rows]:
        cursor = self._answer(lambda: self._connection.execute(sql))
        batches = iter(lambda: cursor.fetchmany(10_000), [])
        return [c[0] for c in cursor.description], (row for batch in batches for row in batch)

    def arrow(self, sql: str) -> "pa.RecordBatchReader":
        def read() -> Any:
            rows = self._connection.sql(sql)
            return None if rows is None else rows.to_arrow_reader(BATCH_ROWS)

        return self._answer(read)

    def _answer(self, ask: Callable[[], Any]) -> Any:
        try:
            answer = interruptibly(self._connection, ask)
        except duckdb.CatalogException as error:
            if self._connection.execute("from duckdb_tables limit 1").fetchall():
                raise
            raise CannotRun(f"{error}\n{_NOT_BUILT}") from error
        if answer is None:
            raise CannotRun("the query is empty.")
        return answer
