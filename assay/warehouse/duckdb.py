"""DuckDB as a `Warehouse`."""

import glob
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import duckdb

from assay.output.errors import CannotRun
from assay.warehouse import Project, Rows, Warehouse, literal, quoted
from assay.warehouse.errors import explain_failure


@contextmanager
def open_duckdb(project: Project) -> Iterator[Warehouse]:
    path = project.root / project.target.get("path")
    config: dict[str, Any] = {"autoinstall_known_extensions": False}
    try:
        # Bronze can be queried before anything has been built.
        with (
            duckdb.connect(path, read_only=True, config=config)
            if path.is_file()
            else duckdb.connect(config=config)
        ) as connection:
            yield _DuckDB(connection, project)
    except duckdb.Error as error:
        hint = "" if path.is_file() else "\nNothing has been built yet. Run `assay run` first."
        raise CannotRun(explain_failure(str(error)) + hint) from error


class _DuckDB:
    def __init__(self, connection: Any, project: Project) -> None:
        self._connection = connection
        self._bronze = project.root / "bronze"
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
        for name in set(re.findall(r"\bbronze_(\w+)", sql.lower())):
            self._show_bronze(name)
        cursor = self._execute(sql)
        if cursor is None:
            raise CannotRun("the query is empty.")
        batches = iter(lambda: cursor.fetchmany(10_000), [])
        return [c[0] for c in cursor.description], (row for batch in batches for row in batch)

    def _execute(self, sql: str) -> Any:
        """In another thread, because DuckDB can keep this one from seeing Ctrl-C."""
        with ThreadPoolExecutor(1) as pool:
            try:
                return pool.submit(self._connection.execute, sql).result()
            except KeyboardInterrupt:
                self._connection.interrupt()
                raise

    def _show_bronze(self, dataset: str) -> None:
        """Stand in for dbt's view, before the first build or after the project has moved."""
        files = self._bronze / dataset / "rows"
        pattern = literal(f"{glob.escape(str(files))}/*/rows.parquet")
        views = "select 1 from duckdb_views() where contains(sql, ?)"
        is_built = self._connection.execute(views, [pattern]).fetchall()
        if not is_built and any(files.glob("*/rows.parquet")):
            self._connection.execute(
                f"create temporary view bronze_{dataset} as "
                f"from read_parquet({pattern}, union_by_name = true, hive_partitioning = false)"
            )
