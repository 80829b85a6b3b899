"""All the text in a file, whether or not it can be read as a table. Erasure searches it."""

import html
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from gzip import GzipFile
from typing import IO
from zipfile import ZipFile

from glue_ingest.formats import archive, parquet
from glue_ingest.formats.content import ZIP, chunks_in, on_disk
from glue_ingest.formats.refusal import MAX_RATIO, Refusal

_OVERLAP = 1024
_DEEPEST = 3
_TAG = re.compile(r"</?[A-Za-z][\w:.-]*(?:\s[^<>]*)?/?>")


def texts_in(file: IO[bytes], encoding: str, depth: int = 0) -> Iterator[str]:
    """In pieces that overlap, each under every likely encoding. Damage only ends it early."""
    size = file.seek(0, 2)
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    with suppress(Refusal, OSError, EOFError, zlib.error):
        if depth < _DEEPEST and start.startswith(ZIP):
            with archive.opened(file) as packed:
                yield from _in_members(packed, encoding, depth)
        elif depth < _DEEPEST and start.startswith(b"\x1f\x8b"):
            with on_disk(_gunzipped(file, size)) as inner:
                yield from texts_in(inner, encoding, depth + 1)
        elif start == b"PAR1":
            yield from parquet.texts(chunks_in(file))
    file.seek(0)
    rest = b""
    for chunk in chunks_in(file):
        yield from _decoded(rest + chunk, encoding)
        rest = chunk[-_OVERLAP:]


def _in_members(packed: ZipFile, encoding: str, depth: int) -> Iterator[str]:
    for info in packed.infolist():
        with on_disk(archive.chunks_of(packed, info)) as member:
            yield from texts_in(member, encoding, depth + 1)


def _gunzipped(file: IO[bytes], size: int) -> Iterator[bytes]:
    """As far as it goes, and as the limit allows."""
    with suppress(OSError, EOFError, zlib.error), GzipFile(fileobj=file) as packed:
        for chunk in iter(partial(packed.read1, 1 << 16), b""):
            yield chunk
            if packed.tell() > max(1 << 20, MAX_RATIO * size):
                return


def _decoded(data: bytes, encoding: str) -> set[str]:
    ways = [(data, "utf-8")] + [(data, name) for name in (encoding, "cp1252") if not data.isascii()]
    # An xls has UTF-16 at any offset.
    ways += [(part, "utf-16-le") for part in (data, data[1:]) if b"\0" in data]
    texts = {part.decode(name, "ignore") for part, name in ways}
    return {html.unescape(_TAG.sub("\n", text)) for text in texts}
