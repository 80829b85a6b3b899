"""Reading a CSV file as a header and a stream of Arrow tables."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from glue_ingest.formats.content import utf8_chunks
from glue_ingest.formats.header import Header, read_header
from glue_ingest.formats.lines import Lines
from glue_ingest.formats.parse import parse_block
from glue_ingest.formats.quotes import untangle
from glue_ingest.formats.refusal import MAX_RECORD_BYTES, RowRefusal
from glue_ingest.formats.settings import Settings

# Raise this whenever the same bytes and settings could give other rows or another refusal:
# every delivery is then read again from its raw copy.
READER_VERSION = 2


def read_csv(
    chunks: Iterable[bytes],
    settings: Settings,
    landed_at: str,
    block_bytes: int = MAX_RECORD_BYTES,
) -> tuple[Header, Iterator[pa.Table]]:
    """Read the header now and the records on demand. Either can raise a `Refusal`.

    `block_bytes` is at most the record limit, so that no longer record can hide in a block.
    """
    lines = Lines(utf8_chunks(chunks, settings.encoding))
    header = read_header(lines, settings, landed_at)
    return header, _tables(lines, header, block_bytes)


def _tables(lines: Lines, header: Header, block_bytes: int) -> Iterator[pa.Table]:
    row = header.row + 1
    try:
        while data := lines.peek(block_bytes):
            block, size = untangle(data, header)
            if not size:
                block, size = untangle(lines.peek(MAX_RECORD_BYTES), header)
            if not size:
                raise lines.unclosed_quote()
            lines.skip(size)
            for table, next_row in parse_block(block, header, row):
                row = next_row
                yield table
    except RowRefusal as refusal:
        raise refusal.at(row) from None
