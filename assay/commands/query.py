"""`assay query`."""

import sys

from assay.formats import write_csv, write_json, write_table
from assay.project import open_project
from assay.warehouse import open_warehouse


def query(sql: str, target: str | None, form: str) -> None:
    with open_warehouse(open_project(target)) as warehouse:
        names, rows = warehouse.query(sql)
        if form == "csv":
            write_csv(names, rows, sys.stdout)
        elif form == "json":
            write_json(names, rows)
        else:
            write_table(names, rows)
