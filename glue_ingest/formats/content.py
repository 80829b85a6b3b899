"""A delivery's bytes as UTF-8: unpacked, decoded, and known to be text."""

import codecs
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from glue_ingest.formats.refusal import MAX_GZIP_RATIO, Refusal, RowRefusal

CHUNK_BYTES = 1 << 20

_GZIP = b"\x1f\x8b"
# Up to this much, a file is harmless however well it compresses.
_GZIP_ALLOWANCE = 1 << 20
_GZIP_FEED = 1 << 16
_EXPORT = "Export the data as CSV."
_UNPACK = "Unpack it, and deliver the CSV plain or as gzip."
_OTHER_FORMATS = {
    b"PK\x03\x04": (
        "an Excel workbook (xlsx) or a zip archive",
        "Save the sheet as CSV, or unzip the archive.",
    ),
    b"PK\x05\x06": ("an empty zip archive", _EXPORT),
    b"\xd0\xcf\x11\xe0\xa1\xb1": ("an Excel workbook (xls) or another Office file", _EXPORT),
    b"%PDF-": ("a PDF", _EXPORT),
    b"PAR1\x15": ("Parquet", _EXPORT),
    b"\x28\xb5\x2f\xfd": ("a zstd archive", _UNPACK),
    b"\xfd7zXZ": ("an xz archive", _UNPACK),
    b"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    b"BZh91AY&SY": ("a bzip2 archive", _UNPACK),
    _GZIP: ("gzip inside gzip", _UNPACK),
}


def utf8_chunks(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """The text. All that comes before a fault is yielded first, so its row can be counted."""
    start, chunks = _peek(chunks)
    if start.startswith(_GZIP):
        start, chunks = _peek(_gunzip(chunks))
    for magic, (kind, fix) in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise Refusal(f"the file is {kind}, not CSV. {fix}")

    for text in _decode(chunks, encoding):
        before, nul, _ = text.partition("\0")
        try:
            yield before.encode()
        except UnicodeEncodeError as error:
            # A few codecs, such as UTF-7, let half a surrogate pair through.
            yield before[: error.start].encode()
            raise _undecodable(encoding, "half a character") from None
        if nul:
            raise RowRefusal(
                "has a NUL byte, so the file is not CSV text. Export it again as CSV or, if it "
                "is UTF-16, set the dataset's `encoding` to utf-16-le or utf-16-be."
            )


def _peek(chunks: Iterable[bytes]) -> tuple[bytes, Iterator[bytes]]:
    rest = iter(chunks)
    start = b""
    while len(start) < 16 and (chunk := next(rest, None)) is not None:
        start += chunk
    return start, chain([start], rest)


def _decode(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    for chunk in chain(filter(None, chunks), [b""]):
        _, state = decoder.getstate()
        try:
            yield decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            decoder.setstate((b"", state))
            with suppress(UnicodeError):
                yield decoder.decode(error.object[: error.start])
            raise _undecodable(encoding, f"byte 0x{error.object[error.start]:02X}") from None
        except UnicodeError as error:
            raise _undecodable(encoding, str(error)) from None


def _undecodable(encoding: str, detail: str) -> RowRefusal:
    return RowRefusal(
        f"has bytes that are not {encoding} text ({detail}). Set the dataset's `encoding` to "
        f"the file's, such as windows-1252 or utf-16, or save the file as {encoding}."
    )


def _gunzip(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # The gzip module reads ahead by an amount that depends on the Python version, and the
    # limit must trip at the same point everywhere.
    member = zlib.decompressobj(wbits=31)
    packed = unpacked = 0
    for chunk in chunks:
        for start in range(0, len(chunk), _GZIP_FEED):
            rest = chunk[start : start + _GZIP_FEED]
            packed += len(rest)
            # Zeros may pad the space after a member.
            while rest := rest.lstrip(b"\0") if member.eof else rest:
                if member.eof:
                    member = zlib.decompressobj(wbits=31)
                try:
                    data = member.decompress(rest, CHUNK_BYTES)
                except zlib.error as error:
                    raise Refusal(f"the gzip data is corrupt ({error}). Send it again.") from None
                rest = member.unused_data if member.eof else member.unconsumed_tail
                unpacked += len(data)
                if unpacked > max(_GZIP_ALLOWANCE, MAX_GZIP_RATIO * (packed - len(rest))):
                    raise Refusal(
                        f"the gzip data expands more than {MAX_GZIP_RATIO}-fold, which is the "
                        "limit. If it is real data, deliver it unpacked."
                    )
                yield data
    if not member.eof:
        raise Refusal("the gzip data is cut short. Send the whole file again.")
