"""A delivery's bytes: unpacked, told apart by format, and decoded if they are text."""

import codecs
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Literal

from glue_ingest.formats.refusal import MAX_RATIO, Refusal, RowRefusal

CHUNK_BYTES = 1 << 20
ZIP = (b"PK\x03\x04", b"PK\x05\x06")

Format = Literal["csv", "json", "parquet", "workbook"]

_GZIP = b"\x1f\x8b"
# Up to this much, a file is harmless however well it compresses.
_GZIP_ALLOWANCE = 1 << 20
_GZIP_FEED = 1 << 16
_START_BYTES = 1024
_EXPORT = "Export the data as CSV."
_UNPACK = "Unpack it, and deliver the file plain, as gzip or as zip."
_OTHER_FORMATS = {
    b"%PDF-": ("a PDF", _EXPORT),
    b"\x28\xb5\x2f\xfd": ("a zstd archive", _UNPACK),
    b"\xfd7zXZ": ("an xz archive", _UNPACK),
    b"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    b"Rar!\x1a": ("a RAR archive", _UNPACK),
    b"BZh91AY&SY": ("a bzip2 archive", _UNPACK),
    _GZIP: ("gzip inside gzip", _UNPACK),
}
_PARQUET = re.compile(rb"PAR[1E][\0-\x08\x0e-\x1f]|PARE.{0,40}\0", re.DOTALL)
# What people put around JSON: comments, and Markdown's fences.
AROUND_JSON = r"(?:[ \t\r\n\ufeff]|(?://|#|```)[^\r\n]*+)*+"
_JSON = re.compile(AROUND_JSON + r'(\{\s*["}]|\[\s*([\[{]|\]\s*$))')
_MARKUP = re.compile(r"<(\?xml|!doctype|html|table|meta|style)\b", re.IGNORECASE)


def identify(chunks: Iterable[bytes], encoding: str) -> tuple[Format, Iterator[bytes]]:
    """The format, by content, and the bytes without any gzip around them."""
    start, chunks = peek(chunks)
    if start.startswith(_GZIP):
        start, chunks = peek(_gunzip(chunks))
    if start.startswith((*ZIP, b"\xd0\xcf\x11\xe0\xa1\xb1")):
        return "workbook", chunks
    if _PARQUET.match(start):
        return "parquet", chunks
    for magic, (kind, fix) in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise Refusal(f"the file is {kind}, which cannot be read. {fix}")
    text = ""
    # The reader meets any fault again, where it knows the row.
    with suppress(RowRefusal):
        for piece in _recode([start[:_START_BYTES]], encoding):
            text += piece.decode()
    text = text.lstrip("\ufeff \t\r\n")
    if _MARKUP.match(text):
        raise Refusal(
            "the file is HTML or XML, whatever its name says. If a spreadsheet opens it, save it "
            "from there as xlsx or CSV."
        )
    return "json" if _JSON.match(text) else "csv", chunks


@contextmanager
def on_disk(chunks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """For the formats that are read from their end. The file has no name, so a kill leaves none."""
    with TemporaryFile() as file:
        file.writelines(chunks)
        file.seek(0)
        yield file


def chunks_in(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK_BYTES), b"")


def utf8_chunks(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """The text. All that comes before a fault is yielded first, so its row can be counted."""
    start, chunks = peek(chunks)
    is_wide = codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not is_wide:
        raise RowRefusal(
            f'is not {encoding} text. It starts as Excel\'s "Unicode text" does, which needs the '
            "dataset's `encoding` set to utf-16."
        )
    for text in _recode(chunks, encoding):
        before, nul, _ = text.partition(b"\0")
        yield before
        if nul:
            raise RowRefusal(
                "has a NUL byte, so the file is not CSV text. Export it again as CSV or, if it "
                "is UTF-16, set the dataset's `encoding` to utf-16-le or utf-16-be."
            )


def peek(chunks: Iterable[bytes]) -> tuple[bytes, Iterator[bytes]]:
    rest = iter(chunks)
    start = b""
    while len(start) < _START_BYTES and (chunk := next(rest, None)) is not None:
        start += chunk
    return start, chain([start], rest)


def _recode(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    for chunk in chain(filter(None, chunks), [b""]):
        unfinished, state = decoder.getstate()
        try:
            text = decoder.decode(chunk, final=not chunk)
            # Encoding takes four times as long as decoding, and would only give the chunk back.
            is_same = is_utf8 and not unfinished and not decoder.getstate()[0]
            yield chunk if is_same else text.encode()
        except UnicodeDecodeError as error:
            decoder.setstate((b"", state))
            with suppress(UnicodeError):
                yield decoder.decode(error.object[: error.start]).encode()
            raise _undecodable(encoding, f"byte 0x{error.object[error.start]:02X}") from None
        except UnicodeEncodeError as error:
            # A few codecs, such as UTF-7, let half a surrogate pair through.
            yield error.object[: error.start].encode()
            raise _undecodable(encoding, "half a character") from None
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
                if unpacked > max(_GZIP_ALLOWANCE, MAX_RATIO * (packed - len(rest))):
                    raise Refusal(
                        f"the gzip data expands more than {MAX_RATIO}-fold, which is the "
                        "limit. If it is real data, deliver it unpacked."
                    )
                yield data
    if not member.eof:
        raise Refusal("the gzip data is cut short. Send the whole file again.")
