"""A file's records without some of them, which Bronze keeps in its place after an erasure.

It is Parquet. The header's cells are in its metadata, so they are matched afresh at each reading.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from glue_ingest.formats.content import on_disk
from glue_ingest.formats.header import Header, Search
from glue_ingest.formats.names import match_key
from glue_ingest.formats.refusal import Refusal
from glue_ingest.formats.settings import Settings
from glue_ingest.formats.tables import Reading, typed_cells

_FORMAT_VERSION = 1
_KEPT = ("row", "cells", "columns", "format", "separator", "parts")
_ADDED = {"_source_row": pa.int64(), "_parse_error": pa.string(), "_raw_record": pa.string()}


def write_copy(file: IO[bytes], header: Header | None, tables: Iterable[pa.Table]) -> None:
    """With no header, it stands for a refused file of which nothing is left."""
    facts = {"format_version": _FORMAT_VERSION}
    fields = dict(_ADDED)
    if header:
        facts |= {name: getattr(header, name) for name in _KEPT}
        fields = {f"cell_{n}": pa.string() for n in range(header.width)} | fields
        fields |= {} if header.format == "csv" else {"_typed": pa.string()}
    schema = pa.schema(fields, {"assay": json.dumps(facts)})
    with pq.ParquetWriter(file, schema, write_statistics=False) as writer:
        for table in filter(len, tables):
            writer.write_table(table.rename_columns(schema.names).cast(schema))


@contextmanager
def read_copy(chunks: Iterable[bytes], settings: Settings, landed_at: str) -> Iterator[Reading]:
    with on_disk(chunks) as content, pq.ParquetFile(content) as file:
        facts = json.loads(file.schema_arrow.metadata[b"assay"])
        if "cells" not in facts:
            raise Refusal(
                "it could not be read, and it named someone who is erased, so nothing of it is "
                "kept. Mend the YAML while the file is in the inbox, or send a mended file."
            )
        search = Search(settings, landed_at)
        cells = facts["cells"]
        candidate = replace(search.candidate(facts["row"], cells), cells=cells)
        candidate.names.extend([None] * (len(cells) - len(candidate.names)))
        is_by_position = not facts["row"] and facts["format"] in ("csv", "workbook")
        if is_by_position and (own := search.by_position(len(cells))).width == len(cells):
            header = own
        elif search.accepts(candidate):
            header = search.header(candidate)
        else:
            raise search.refusal(searched_all=True)
        kept = {"format": facts["format"], "separator": facts["separator"]}
        header = replace(header, parts=tuple(facts["parts"]), **kept)
        renamed = dict(zip(facts.get("columns", ()), header.columns, strict=False))
        yield header, _tables(file, header, renamed)


def _tables(file: pq.ParquetFile, header: Header, renamed: Mapping[str, str]) -> Iterator[pa.Table]:
    """`_typed` has the names that the columns had when the copy was made."""

    def today(name: str) -> str:
        # An older copy does not list them, and only its header or an alias can tell.
        return renamed.get(name) or header.names.get(match_key(name), name)

    names = [*header.columns, *file.schema_arrow.names[header.width :]]
    for number in range(file.num_row_groups):
        table = file.read_row_group(number, use_threads=False).rename_columns(names)
        if "_typed" in names:
            typed = table["_typed"].combine_chunks().dictionary_encode()
            kinds = (map(today, text.split(",")[1:-1]) for text in typed.dictionary.to_pylist())
            table = table.set_column(len(names) - 1, "_typed", typed_cells(kinds, typed.indices))
        yield table.replace_schema_metadata()
