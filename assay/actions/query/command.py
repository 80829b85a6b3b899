"""`assay query`."""

import io
import sys

from assay.output.formats import write_csv, write_json, write_table
from assay.project import Project, open_project
from assay.project.bronze_views import update_bronze_views
from assay.warehouse import Rows, Warehouse, open_warehouse


def query(sql: str, target: str | None, form: str) -> None:
    project = open_project(target)
    update_bronze_views(project, sql)
    with open_warehouse(project) as warehouse:
        names, rows = _on_athena(project, warehouse, sql) if project.aws else warehouse.query(sql)
        if form == "csv":
            is_terminal = sys.stdout.isatty()
            if isinstance(sys.stdout, io.TextIOWrapper) and not is_terminal:
                # A file must lose no character to the locale.
                sys.stdout.reconfigure(encoding="utf-8")
            write_csv(names, rows, sys.stdout, for_terminal=is_terminal)
        elif form == "json":
            write_json(names, rows)
        else:
            write_table(names, rows)


def _on_athena(project: Project, warehouse: Warehouse, sql: str) -> tuple[list[str], Rows]:
    """Athena looks in one schema. Only dbt knows the others, and it is slow to start."""
    from assay.project import schemas
    from assay.warehouse.athena import QueryFailed

    try:
        return warehouse.query(sql)
    except QueryFailed as error:
        in_full = schemas.qualified(sql, schemas.read(project)) if error.is_table_missing else sql
        if in_full == sql:
            raise
        return warehouse.query(in_full)
