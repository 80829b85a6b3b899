"""Landing a loose file with the real reader, from where it lies."""

import glob
import hashlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from assay.actions.sample.header import find_header
from assay.actions.sample.names import name_columns
from assay.output.errors import CannotRun
from assay.output.privacy import LEFT_OUT, shows_values
from assay.output.terminal import Activity
from assay.warehouse import literal
from glue_ingest.bronze.delivery import read_delivery
from glue_ingest.bronze.inbox import Kept
from glue_ingest.bronze.land import plan_deliveries
from glue_ingest.bronze.manifest import Manifest, raw_path, rows_path, timestamp, write_manifest
from glue_ingest.bronze.progress import Meter
from glue_ingest.bronze.store import Entry, LocalStore
from glue_ingest.formats.content import CHUNK_BYTES, utf8_chunks
from glue_ingest.formats.reader import read_csv
from glue_ingest.formats.refusal import Refusal, RowRefusal
from glue_ingest.formats.settings import Column, Settings, SettingsError


@dataclass(frozen=True)
class SampleFile:
    path: Path
    name: str
    """Its dataset's name in the throw-away project."""
    encoding: str
    columns: list[Column]
    """A name and any aliases for each cell of `manifest.header`."""
    manifest: Manifest
    rows: Path
    """Bronze's Parquet file."""

    @property
    def relation(self) -> str:
        """To select the records from, as text. A malformed one has a `_parse_error`."""
        return f"read_parquet({literal(glob.escape(str(self.rows)))}, hive_partitioning = false)"

    @property
    def described(self) -> dict[str, object]:
        """As the sample's macros take it."""
        separator, rows = self.manifest.separator or ",", self.manifest.rows_read
        return {"relation": self.relation, "separator": separator, "rows_read": rows}


def land_file(path: Path, shown: str, bronze: Path, encoding: str, doing: Activity) -> SampleFile:
    """`bronze` is the dataset's folder, which gets a link in place of the kept copy."""
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise CannotRun(f"{shown} {problem}. Give the path of a CSV file.")
    try:
        # The header cannot be looked for in an encoding that is not known.
        Settings(bronze.name, (Column("any"),), encoding)
    except SettingsError:
        raise CannotRun(
            f"--encoding {encoding} is not a known text encoding. "
            "Use a name such as utf-8, windows-1252 or utf-16."
        ) from None
    try:
        cells = find_header(_chunks(path), encoding)
    except Refusal as refusal:
        raise _refused(path, shown, encoding, str(refusal)) from None

    columns = name_columns(cells)
    settings = Settings(bronze.name, tuple(columns), encoding, fingerprint="sample")
    delivery = _link(path, bronze)
    meter = Meter(
        lambda stage, done, total: doing.show(stage, done, total),
        f"Reading {path.name}",
        delivery.size_bytes,
    )
    manifest = read_delivery(settings, LocalStore(bronze), meter.advance, delivery)
    if manifest.reason:
        is_quotable = shows_values() or _has_header(path, settings, manifest.landed_at)
        reason = manifest.reason if is_quotable else f"its header cannot be read. {LEFT_OUT}"
        raise _refused(path, shown, encoding, reason)
    write_manifest(LocalStore(bronze), manifest)
    rows = bronze / rows_path(manifest.delivery_id)
    return SampleFile(path, bronze.name, encoding, columns, manifest, rows)


def _link(path: Path, bronze: Path) -> Manifest:
    status = path.stat()
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    link = bronze / raw_path(sha256)
    link.parent.mkdir(parents=True)
    link.symlink_to(path)
    kept = Kept(Entry(path.name, status.st_size, status.st_mtime_ns), sha256)
    return next(plan_deliveries(bronze.name, [kept], [], timestamp(datetime.now(UTC))))


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def _has_header(path: Path, settings: Settings, landed_at: str) -> bool:
    """Of the reader's refusals, only those of a header quote cells."""
    try:
        read_csv(_chunks(path), settings, landed_at)
    except Refusal:
        return False
    return True


def _refused(path: Path, shown: str, encoding: str, reason: str) -> CannotRun:
    """The reader names a dataset's `encoding`, and a loose file has a flag for that."""
    try:
        with suppress(Refusal):
            deque(utf8_chunks(_chunks(path), encoding), maxlen=0)
    except RowRefusal:
        reason += " Set --encoding for a file that is in no dataset."
    return CannotRun(f"{shown}: {reason}")
