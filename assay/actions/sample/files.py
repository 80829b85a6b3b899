"""Landing a loose file with the real reader, from where it lies."""

import glob
import hashlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from assay.actions.sample.layout import Layout, LayoutOptions, Question, find_layout
from assay.actions.sample.members import unpack_sample
from assay.actions.sample.names import name_columns
from assay.output.errors import CannotRun
from assay.output.privacy import LEFT_OUT, shows_values
from assay.output.terminal import Activity
from assay.warehouse import literal
from glue_ingest.bronze.delivery import read_delivery
from glue_ingest.bronze.inbox import Kept
from glue_ingest.bronze.manifest import Manifest, raw_path, rows_path, timestamp, write_manifest
from glue_ingest.bronze.planning import plan_deliveries
from glue_ingest.bronze.progress import Meter
from glue_ingest.bronze.store import Entry, LocalStore
from glue_ingest.formats.content import chunks_in, identify, utf8_chunks
from glue_ingest.formats.reader import read
from glue_ingest.formats.refusal import Refusal, RowRefusal, Undecided
from glue_ingest.formats.settings import Column, Settings


@dataclass(frozen=True)
class SampleFile:
    path: Path
    name: str
    """Its dataset's name in the throw-away project."""
    layout: Layout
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
        return {
            "relation": self.relation,
            "names": [column.name for column in self.columns],
            "separator": self.manifest.separator or "",
            "rows_read": self.manifest.rows_read,
            "has_sheets": len(self.manifest.parts) > 1,
            "typed": "''" if self.manifest.file_format == "csv" else "_typed",
        }


def land_file(
    path: Path, shown: str, bronze: Path, options: LayoutOptions, doing: Activity, *, is_whole: bool
) -> SampleFile:
    """`bronze` is the dataset's folder, which gets a link in place of the kept copy."""
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise CannotRun(f"{shown} {problem}. Give the path of a file of data.")
    bronze.mkdir(parents=True, exist_ok=True)
    content, name, members = path, path.name, options.members
    try:
        if member := unpack_sample(path, options, bronze / "member", is_whole=is_whole):
            content, members = bronze / "member", member[1]
            name, shown = f"{name}/{member[0]}", f"{shown}/{member[0]}"
        layout = find_layout(_chunks(content), replace(options, members=members))
    except Undecided as doubt:
        raise Question(shown, doubt) from None
    except Refusal as refusal:
        raise _refused(content, shown, options.settings(), str(refusal)) from None

    named = enumerate(zip(layout.cells, name_columns(layout.cells), strict=True))
    cells, columns = zip(
        *(pair for place, pair in named if place not in layout.margins), strict=True
    )
    settings = replace(layout.settings, columns=columns, fingerprint="sample")
    delivery = _link(content, name, bronze)
    meter = Meter(
        lambda stage, done, total: doing.show(stage, done, total),
        f"Reading {path.name}",
        delivery.size_bytes,
    )
    manifest = read_delivery(settings, LocalStore(bronze), meter.advance, delivery)
    has_header = not manifest.reason or _has_header(content, settings, manifest.landed_at)
    skipping = replace(settings, above_header="skip")
    if not has_header and _has_header(content, skipping, manifest.landed_at):
        if not options.header_row:
            raise CannotRun(
                f"{shown}: {manifest.reason} For a file that is in no dataset, add --header-row "
                f"{layout.header_row}."
            )
        layout = replace(layout, settings=replace(layout.settings, above_header="skip"))
        manifest = read_delivery(skipping, LocalStore(bronze), meter.advance, delivery)
    if manifest.reason:
        is_quotable = shows_values() or has_header
        reason = manifest.reason if is_quotable else f"its header cannot be read. {LEFT_OUT}"
        raise _refused(content, shown, settings, reason)
    write_manifest(LocalStore(bronze), manifest)
    rows = bronze / rows_path(manifest.delivery_id)
    return SampleFile(
        path, bronze.name, layout, list(columns), replace(manifest, header=cells), rows
    )


def _link(path: Path, name: str, bronze: Path) -> Manifest:
    status = path.stat()
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    link = bronze / raw_path(sha256)
    link.parent.mkdir()
    link.symlink_to(path)
    kept = Kept(Entry(name, status.st_size, status.st_mtime_ns), sha256)
    return next(plan_deliveries(bronze.name, [kept], [], timestamp(datetime.now(UTC))))


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from chunks_in(file)


def _has_header(path: Path, settings: Settings, landed_at: str) -> bool:
    """Of the reader's refusals, only those of a header quote cells."""
    with suppress(Refusal), read(_chunks(path), settings, landed_at):
        return True
    return False


def _refused(path: Path, shown: str, settings: Settings, reason: str) -> CannotRun:
    """The reader names a dataset's `encoding`, and a loose file has a flag for that."""
    try:
        with suppress(Refusal):
            format, content = identify(_chunks(path), settings.encoding)
            if format in ("csv", "json"):
                deque(utf8_chunks(content, settings.encoding), maxlen=0)
    except RowRefusal:
        reason += " Set --encoding for a file that is in no dataset."
    return CannotRun(f"{shown}: {reason}")
