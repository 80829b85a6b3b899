"""Reading the warehouse."""

import glob
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Protocol

from assay.aws.errors import with_fix
from assay.output.errors import CannotRun
from assay.project import Project
from assay.project.profiles import rendered

Rows = Iterator[tuple[Any, ...]]

# DuckDB's errors have no codes.
_DAMAGED_WAREHOUSE = re.compile(
    r'"([^"]*)" exists, but it is not a valid DuckDB database file'
    r'|Could not read enough bytes from file "([^"]*\.duckdb)"'
    r"|Corrupt database file"
)


class Warehouse(Protocol):
    def query(self, sql: str) -> tuple[list[str], Rows]:
        """The column names, and the rows as they arrive."""


def fetch(warehouse: Warehouse, sql: str) -> list[dict[str, Any]]:
    names, rows = warehouse.query(sql)
    return [dict(zip(names, row, strict=True)) for row in rows]


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def explain_failure(message: str) -> str:
    """Add the fix to an engine's error, where there is a known one."""
    if found := re.search(
        r'Could not set lock on file "(.*?)".*?(\(PID \d+\))?( by user|\. See|$)', message
    ):
        holder = f"another program {found[2]}" if found[2] else "another program"
        return (
            f"{Path(found[1]).name} is open in {holder}. Close it or let it finish, then try again."
        )
    if found := _DAMAGED_WAREHOUSE.search(message):
        name = Path(found[1] or found[2] or "the DuckDB warehouse").name
        return (
            f"{name} is damaged. Restore it, or move it away: `assay run` rebuilds the tables from "
            "Bronze, all but your own snapshots and incremental history."
        )
    if found := re.search(r"depends on a node named 'verdicts_(\w+)'", message):
        return (
            f"{message}. If {found[1]} is gone, take it out of `assay_datasets` in dbt_project.yml."
        )
    if "No space left on device" in message or "File too large" in message:
        return f"{message}\nFree some space and run again. Nothing is lost."
    return with_fix(message)


def open_warehouse(project: Project) -> AbstractContextManager[Warehouse]:
    if project.aws is None:
        return _open_duckdb(project)
    from assay.aws.athena import Athena

    return nullcontext(Athena(project.aws))


@contextmanager
def _open_duckdb(project: Project) -> Iterator[Warehouse]:
    import duckdb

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
        settings = {"TimeZone": "UTC"} | (project.target.settings.get("settings") or {})
        settings |= {"enable_progress_bar": False, "preserve_insertion_order": True}
        for name, value in settings.items():
            connection.execute(f"set {name} = {literal(rendered(value))}")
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
