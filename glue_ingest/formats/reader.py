"""Reading a file of any format as a header and a stream of Arrow tables."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Protocol

from glue_ingest.formats import parquet
from glue_ingest.formats.content import Format, identify
from glue_ingest.formats.delimited import reader as delimited
from glue_ingest.formats.json import reader as json
from glue_ingest.formats.settings import Settings
from glue_ingest.formats.tables import Reading
from glue_ingest.formats.workbook import reader as workbook

# Raise this whenever the same bytes and settings could give other rows or another refusal:
# every delivery is then read again from its raw copy.
READER_VERSION = 5


class Reader(Protocol):
    def __call__(
        self, chunks: Iterable[bytes], settings: Settings, landed_at: str
    ) -> AbstractContextManager[Reading]:
        """Read the header now and the records on demand. Either can raise a `Refusal`."""


_READERS: dict[Format, Reader] = {
    "csv": delimited.read,
    "json": json.read,
    "parquet": parquet.read,
    "workbook": workbook.read,
}


def read(
    chunks: Iterable[bytes], settings: Settings, landed_at: str
) -> AbstractContextManager[Reading]:
    format, content = identify(chunks, settings.encoding)
    return _READERS[format](content, settings, landed_at)
