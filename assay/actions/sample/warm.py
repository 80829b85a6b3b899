"""Running this package's macros on a landed file. They need no project, so dbt is not started."""

from functools import cache
from pathlib import Path
from typing import Any

from assay.dbt.parsed import Parsed, macros_in
from assay.dbt.warm import Warm, in_memory
from assay.project.bundle import BUNDLE, laptop_settings
from assay.warehouse.duckdb import interruptibly


def call(macro: str, **arguments: object) -> Any:
    with in_memory(laptop_settings()) as db:
        return Warm(_macros(), db, Path()).call("sample", macro, **arguments)


def query(sql: str) -> list[dict[str, Any]]:
    with in_memory(laptop_settings()) as db:
        return list(interruptibly(db, db.sql(sql).to_arrow_table).to_pylist())


@cache
def _macros() -> Parsed:
    own = macros_in(Path(__file__).parent / "macros")
    return Parsed("sample", {"assay": macros_in(BUNDLE / "macros"), "sample": own})
