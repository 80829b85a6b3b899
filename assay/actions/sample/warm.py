"""Running this package's macros on a landed file. They need no project, so dbt is not started."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from assay.actions.sample.files import SampleFile
from assay.dbt.parsed import Parsed, macros_in
from assay.dbt.warm import Warm, in_memory
from assay.project.bundle import BUNDLE, laptop_settings
from assay.warehouse.duckdb import interruptibly


class Scratch:
    """A database in memory, in which one step leaves its tables for the next."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, file: SampleFile, keeps_rows: bool
    ) -> None:
        self._connection, self._file, self.keeps_rows = connection, file, keeps_rows
        self._warm = Warm(_macros(), connection, Path())
        self._counted: str | None = None

    def call(self, macro: str, **arguments: object) -> Any:
        return self._warm.call("sample", macro, file=self._file.described, **arguments)

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return list(
            interruptibly(self._connection, lambda: self._connection.execute(sql).fetchall())
        )

    def count_cells(self, is_data: str) -> None:
        """Make the table `cells` from these records, unless that is done."""
        if is_data != self._counted:
            self.call("sample_cells", is_data=is_data)
            self._counted = is_data


@contextmanager
def open_scratch(file: SampleFile, *, keeps_rows: bool = False) -> Iterator[Scratch]:
    """With `keeps_rows`, the typed values are stored, for a caller that reads them again."""
    with in_memory(laptop_settings()) as connection:
        # Never committed, because DuckDB would stop to compress the tables.
        connection.begin()
        yield Scratch(connection, file, keeps_rows)


@cache
def _macros() -> Parsed:
    own = macros_in(Path(__file__).parent / "macros")
    return Parsed("sample", {"assay": macros_in(BUNDLE / "macros"), "sample": own})
