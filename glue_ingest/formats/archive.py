"""Zip files: a workbook is one, and any other is a folder of deliveries."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile, ZipInfo

from glue_ingest.formats.content import chunks_in
from glue_ingest.formats.names import is_dropping
from glue_ingest.formats.refusal import (
    MAX_MEMBERS,
    MAX_RATIO,
    MAX_WORKBOOK_BYTES,
    MAX_ZIP_BYTES,
    Refusal,
    listed,
    quote,
)
from glue_ingest.formats.settings import Settings

PASSWORD = "the file is protected by a password. Save it without one, and send it again."

# Up to this much, a zip is harmless however well it compresses.
_ALLOWANCE = 100 << 20
# By one of these members, a zip is known to be a single document.
_DOCUMENTS = {
    "[content_types].xml": ".xlsx",
    "xl/workbook.bin": ".xlsb",
    "meta-inf/manifest.xml": ".ods",
    "index/document.iwa": ".numbers",
}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    NotImplementedError,
    OverflowError,
    ParseError,
)


@contextmanager
def opened(file: IO[bytes]) -> Iterator[ZipFile]:
    """A zip that is within the limits. Damage is a refusal, whenever it shows."""
    try:
        with ZipFile(file) as archive:
            _check(archive, file.seek(0, 2))
            yield archive
    except _DAMAGE:
        raise _damaged() from None


def document_suffix(archive: ZipFile) -> str | None:
    found = (_DOCUMENTS.get(name.lower()) for name in archive.namelist())
    return min(filter(None, found), default=None)


def members(archive: ZipFile, settings: Settings) -> tuple[dict[str, ZipInfo], list[str]]:
    """Those that belong to the dataset, by name and oldest first, and the names of the rest."""
    files = [(name_of(info), info) for info in archive.infolist()]
    files = [(name, info) for name, info in files if name[-1:] != "/" and not is_dropping(name)]
    files.sort(key=lambda file: (file[1].date_time, len(file[0]), file[0]))
    if repeated := [
        name for name, count in Counter(name for name, _ in files).items() if count > 1
    ]:
        raise Refusal(f"the zip has two members named {quote(repeated[0])}. Rename one of them.")
    taken = {name: info for name, info in files if settings.takes(name)}
    others = sorted(name for name, _ in files if name not in taken)
    if not files:
        raise Refusal("the zip is empty. Send it again with its files.")
    if not taken:
        raise Refusal(
            f"no member of the zip matches `members`. It has {listed(list(map(quote, others)))}."
        )
    return taken, others


def name_of(info: ZipInfo) -> str:
    """Only ever a label: no file is given this name."""
    return info.filename.replace("\\", "/").removeprefix("./")


def chunks_of(archive: ZipFile, info: ZipInfo) -> Iterator[bytes]:
    """zipfile stops at the size that the directory gives, and checks the sum."""
    with archive.open(info) as file:
        yield from chunks_in(file)


def _check(archive: ZipFile, size: int) -> None:
    infos = archive.infolist()
    if len(infos) > MAX_MEMBERS:
        raise Refusal(f"the file has over {MAX_MEMBERS:,} members, which is the limit. Split it.")
    if any(info.flag_bits & 1 for info in infos):
        raise Refusal(PASSWORD)
    if any(not 0 <= info.header_offset < size for info in infos):
        raise _damaged()
    # zipfile puts no bound on what the other methods unpack at once.
    if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in infos):
        raise Refusal(
            "the zip is not compressed with Deflate, the usual method. Zip it again with that, "
            "or deliver it unpacked."
        )
    is_document = document_suffix(archive) is not None
    most = MAX_WORKBOOK_BYTES if is_document else MAX_ZIP_BYTES
    expanded = sum(info.file_size for info in infos)
    if expanded > min(most, max(_ALLOWANCE, MAX_RATIO * size)):
        limit = (
            f"to more than {most >> 30} GiB" if expanded > most else f"more than {MAX_RATIO}-fold"
        )
        raise Refusal(
            f"the file expands {limit}, which is the limit. If it is real data, deliver it "
            + ("as CSV." if is_document else "unpacked.")
        )


def _damaged() -> Refusal:
    return Refusal("the zip or workbook is damaged or cut short. Send the whole file again.")
