"""Writing a delivery's records, with their lineage, as Bronze Parquet."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from operator import call
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from glue_ingest.bronze.digest import Digest
from glue_ingest.bronze.manifest import Manifest

# DuckDB's own row-group size, and the unit of its parallel scans.
_GROUP_ROWS = 122_880
_GROUP_BYTES = 32 << 20
# Stored as plain strings. Handing them over as a dictionary spares hashing every row.
_CONSTANT_TEXT = pa.dictionary(pa.int32(), pa.string())
_LINEAGE = [
    pa.field("_delivery_id", _CONSTANT_TEXT),
    pa.field("_source_file", _CONSTANT_TEXT),
    pa.field("_source_row", pa.int64()),
    pa.field("_landed_at", pa.timestamp("ms")),
    pa.field("_parse_error", pa.string()),
    pa.field("_raw_record", pa.string()),
]


class Written(NamedTuple):
    """Fields of the manifest."""

    rows_read: int = 0
    rows_bytes: int | None = None
    rows_sha256: str | None = None
    records_sha256: str | None = None
    mends: tuple[str, ...] = ()


class _Hashing(io.RawIOBase):
    """Passes on what is written to it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.digest = hashlib.sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.digest.update(data)
        return self._file.write(data)


def write_rows(file: BinaryIO, delivery: Manifest, tables: Iterable[pa.Table]) -> Written:
    """Write the reader's tables."""
    schema = pa.schema([*(pa.field(name, pa.string()) for name in delivery.columns), *_LINEAGE])
    if delivery.file_format != "csv":
        schema = schema.append(pa.field("_typed", _CONSTANT_TEXT))
    count, hashing, records = 0, _Hashing(file), Digest(delivery.columns)
    with _writer(hashing, schema) as writer, ThreadPoolExecutor(2) as background:

        def write(group: pa.Table) -> None:
            writer.write_table(_with_lineage(group, delivery, schema), len(group))

        # One group is hashed and written while the next is parsed, so one file uses several cores.
        results: Iterable[object] = ()
        for group, is_full in _row_groups(tables):
            count += len(group)
            list(results)
            each = background.map if is_full else map
            results = each(call, (records.add, write), (group, group))
        list(results)
    return Written(count, file.tell(), hashing.digest.hexdigest(), records.sha256, records.mends)


def _writer(file: _Hashing, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        file,
        schema,
        compression="snappy",
        use_dictionary=[name for name in schema.names if name != "_source_row"],
        # A column with many distinct values soon falls back to plain encoding.
        dictionary_pagesize_limit=256 << 10,
        column_encoding={"_source_row": "DELTA_BINARY_PACKED"},
        # Queries prune by lineage, never by raw text.
        write_statistics=["_delivery_id", "_source_row", "_landed_at", "_parse_error"],
        store_schema=False,
    )


def _row_groups(tables: Iterable[pa.Table]) -> Iterator[tuple[pa.Table, bool]]:
    waiting: list[pa.Table] = []
    rows = size = 0
    for table in filter(len, tables):
        waiting.append(table)
        rows += len(table)
        size += table.get_total_buffer_size()
        if rows >= _GROUP_ROWS or size >= _GROUP_BYTES:
            yield pa.concat_tables(waiting), True
            waiting, rows, size = [], 0, 0
    if waiting:
        yield pa.concat_tables(waiting), False


def _with_lineage(group: pa.Table, delivery: Manifest, schema: pa.Schema) -> pa.Table:
    zeros = pa.repeat(pa.scalar(0, pa.int32()), len(group))
    landed_at = pa.scalar(datetime.fromisoformat(delivery.landed_at), pa.timestamp("ms"))
    columns = dict(zip(group.column_names, group.columns, strict=True))
    columns["_landed_at"] = pa.repeat(landed_at, len(group))
    for name, text in (
        ("_delivery_id", delivery.delivery_id),
        ("_source_file", delivery.source_file),
    ):
        columns[name] = pa.DictionaryArray.from_arrays(zeros, pa.array([text], pa.string()))
    return pa.Table.from_pydict(columns, schema)
