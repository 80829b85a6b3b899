"""Putting a file's bytes in `raw/`, or in their place a copy without someone who is erased."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from glue_ingest.bronze.digest import Digest
from glue_ingest.bronze.erasure import Eraser, has_other_parts
from glue_ingest.bronze.kept import hash_of, sha256_of
from glue_ingest.bronze.manifest import raw_path
from glue_ingest.bronze.store import Store
from glue_ingest.formats.content import chunks_in, on_disk
from glue_ingest.formats.header import Header
from glue_ingest.formats.plain_copy import write_copy
from glue_ingest.formats.reader import read
from glue_ingest.formats.refusal import Refusal
from glue_ingest.formats.settings import Settings


class Erased(NamedTuple):
    """Fields of the manifest. A refused file has no records."""

    copy_sha256: str | None = None
    rows_erased: int = 0
    records_sha256: str | None = None


class Stored(NamedTuple):
    sha256: str
    erased: Erased = Erased()


@dataclass(frozen=True)
class Intake:
    """What keeping a file needs to know of its dataset."""

    settings: Settings
    landed_at: str
    eraser: Eraser | None = None
    erased: Mapping[str, Erased] = field(default_factory=dict)
    """The copies that Bronze has, by the hash of their original."""

    def settings_of(self, path: str) -> Settings:
        return self.settings.for_file(path, self.landed_at)


def store(bronze: Store, intake: Intake | None, path: str, chunks: Iterable[bytes]) -> Stored:
    """Once someone is erased, a file is searched before any of it reaches Bronze."""
    if intake is None or intake.eraser is None:
        return Stored(put_raw(bronze, chunks))
    with on_disk(chunks) as file:
        sha256 = hash_of(file)
        erased = intake.erased.get(sha256) or _search(bronze, intake, intake.eraser, path, file)
        if erased is None:
            file.seek(0)
            put_raw(bronze, chunks_in(file))
    return Stored(sha256, erased or Erased())


def _search(
    bronze: Store, intake: Intake, eraser: Eraser, path: str, file: IO[bytes]
) -> Erased | None:
    settings = intake.settings_of(path)
    rows: set[int] = set()
    try:
        file.seek(0)
        with read(chunks_in(file), settings, intake.landed_at) as (header, tables):
            for table in tables:
                rows |= eraser.rows_by_value(table, header) | eraser.rows_by_word(table)
    except Refusal:
        is_named = eraser.is_in_file(file, settings.encoding)
        return Erased(put_copy(bronze, None, (), ())) if is_named else None
    if not (
        rows
        or (
            has_other_parts(header)
            and eraser.is_beside_the_records(file, settings.encoding, header)
        )
    ):
        return None
    file.seek(0)
    with read(chunks_in(file), settings, intake.landed_at) as (header, tables):
        records = Digest(header.columns)
        copy = put_copy(bronze, header, map(records.add, tables), rows)
    return Erased(copy, len(rows), records.sha256)


def put_copy(
    bronze: Store, header: Header | None, tables: Iterable[pa.Table], rows: Collection[int]
) -> str:
    """Of these tables without these rows. Returns its hash."""
    gone = pa.array(sorted(rows), pa.int64())
    with TemporaryFile() as file:
        write_copy(
            file, header, (t.filter(pc.invert(pc.is_in(t["_source_row"], gone))) for t in tables)
        )
        file.seek(0)
        return put_raw(bronze, chunks_in(file))


def put_raw(bronze: Store, chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    with bronze.create() as draft, ThreadPoolExecutor(1) as background:
        hashing = None
        # Each chunk is hashed while it is written and the next is read.
        for chunk in chunks:
            if hashing:
                hashing.result()
            hashing = background.submit(digest.update, chunk)
            draft.file.write(chunk)
        background.shutdown()
        path = raw_path(digest.hexdigest())
        if bronze.stat(path) is None or sha256_of(bronze, path) != digest.hexdigest():
            draft.publish(path)
    return digest.hexdigest()
