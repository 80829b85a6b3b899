"""Landing a dataset's inbox in Bronze."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from glue_ingest.bronze.delivery import TakeRows, is_stale, read_delivery, reread_delivery
from glue_ingest.bronze.inbox import Kept, Skipped, in_order, keep, source_file, survey
from glue_ingest.bronze.kept import Version, sha256_of
from glue_ingest.bronze.local import spread_locally
from glue_ingest.bronze.manifest import (
    Manifest,
    delivery_id,
    raw_path,
    read_manifests,
    rows_path,
    timestamp,
    write_manifest,
)
from glue_ingest.bronze.numbering import last_sequence, note_sequence
from glue_ingest.bronze.progress import Advance, Meter, Progress, unwatched
from glue_ingest.bronze.seen import ROWS, Seen, read_seen, write_seen
from glue_ingest.bronze.store import Entry, Store
from glue_ingest.formats.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")

# A delivery to read, and the earlier ones at its path.
_Task = tuple[Manifest, list[Version]]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Spread(Protocol):
    """Runs a function on each item, anywhere, and yields the results in the items' order."""

    def __call__(
        self, function: Callable[[Item], Result], items: Sequence[Item], /
    ) -> Iterable[Result]: ...


class NewColumn(NamedTuple):
    name: str
    source_file: str


@dataclass(frozen=True)
class Landing:
    """`landed` has every new delivery, in any state; `reread`, those with new rows or state."""

    landed: list[Manifest]
    reread: list[Manifest]
    skipped: list[Skipped]
    new_columns: list[NewColumn]


def landing_time() -> datetime:
    """One for all the datasets that land together, as a lookup compares their times."""
    return datetime.now(UTC)


def land(
    settings: Settings,
    inbox: Store,
    bronze: Store,
    *,
    spread: Spread = spread_locally,
    progress: Progress | None = None,
    announce: Callable[[list[Manifest]], None] = lambda deliveries: None,
    now: datetime | None = None,
    copied: Sequence[Kept] = (),
    take_rows: TakeRows | None = None,
) -> Landing:
    """Land what is new, and read again what was read under other settings.

    Both stores are rooted at the dataset, and the caller holds the writer lock. `progress` gets
    the stages "rereading", "copying" and "reading", and may be called from a worker thread.
    `announce` gets every delivery that has rows or is about to, before any manifest says so.
    `copied` is files that the caller has kept already, which count if they are unchanged.
    `take_rows` is asked for each new delivery's rows before they are read.
    """
    runner = _Runner(spread, progress)
    history = read_manifests(bronze)
    last = last_sequence(bronze, history)
    rows_seen = read_seen(bronze, ROWS)
    history, sound = _reconcile(bronze, history, rows_seen)
    expected = [replace(d, state="landed") if is_stale(d, settings) else d for d in history]
    if any(is_stale(delivery, settings) for delivery in history):
        announce(expected)
    reread = _reread(settings, bronze, history, runner)

    files, skipped = survey(inbox)
    seen_before = read_seen(bronze)
    seen = _still_landed(files, seen_before, history)
    changed = [entry for entry in files if entry.path not in seen]
    results: dict[Entry, Kept | Skipped] = {file.entry: file for file in copied}
    rest = [entry for entry in changed if entry not in results]
    copies = runner.run("copying", partial(keep, inbox, bronze), rest, [e.size for e in rest])
    results.update(zip(rest, copies, strict=True))
    kept = []
    for result in map(results.__getitem__, changed):
        if isinstance(result, Skipped):
            skipped.append(result)
        else:
            kept.append(result)
            seen[result.entry.path] = (result.entry.token, result.sha256)

    landed_at = timestamp(now or landing_time())
    planned = list(plan_deliveries(settings.dataset, in_order(kept), history, landed_at, last))
    if planned:
        announce(expected + planned)
    read = partial(read_delivery, settings, bronze, take_rows=take_rows)
    landed = _read_new(read, bronze, planned, history, runner)
    note_sequence(bronze, last + len(landed))
    if landed or any(is_stale(delivery, settings) for delivery in history):
        sound = _rows_as_written(bronze, history + reread + landed)
    if sound != rows_seen:
        write_seen(bronze, sound, ROWS)
    if seen != seen_before:
        write_seen(bronze, seen)
    return Landing(landed, reread, sorted(skipped), _new_columns(history, reread + landed))


@dataclass(frozen=True)
class _Runner:
    spread: Spread
    progress: Progress | None

    def run(
        self,
        stage: str,
        work: Callable[[Advance, Item], Result],
        items: Sequence[Item],
        sizes: Sequence[int],
    ) -> Generator[Result, None, None]:
        if not items:
            return
        meter = Meter(self.progress, stage, sum(sizes))
        # Only threads of this process can report from inside a file.
        advance = meter.advance if self.spread is spread_locally else unwatched
        if advance is unwatched:
            meter.advance(0)
        results = self.spread(partial(work, advance), items)
        try:
            for result, size in zip(results, sizes, strict=True):
                meter.finish(size)
                yield result
        finally:
            # No worker may still be writing when the caller lets go of its lock.
            if isinstance(results, Generator):
                results.close()


def _sizes(deliveries: list[Manifest]) -> list[int]:
    return [delivery.size_bytes for delivery in deliveries]


def _reconcile(bronze: Store, history: list[Manifest], seen: Seen) -> tuple[list[Manifest], Seen]:
    """Clear what a killed landing left, and mark as stale any delivery whose rows are not sound.

    A Parquet file is opened only if it has been touched since it was last found sound.
    """
    bronze.clear_drafts()
    wanted = {rows_path(d.delivery_id): d.rows_sha256 for d in history if d.state == "landed"}
    sound: Seen = {}
    for entry in tuple(bronze.list("rows/")):
        if entry.path not in wanted:
            if entry.path.endswith("/rows.parquet"):
                bronze.delete(entry.path)
        elif (sha256 := wanted[entry.path]) and (
            seen.get(entry.path) == (entry.token, sha256)
            or (not entry.problem and sha256_of(bronze, entry.path) == sha256)
        ):
            sound[entry.path] = (entry.token, sha256)
    unsound = wanted.keys() - sound.keys()
    marked = [replace(d, reading="") if rows_path(d.delivery_id) in unsound else d for d in history]
    return marked, sound


def _rows_as_written(bronze: Store, deliveries: list[Manifest]) -> Seen:
    hashes = {rows_path(d.delivery_id): d.rows_sha256 for d in deliveries}
    files = bronze.list("rows/")
    return {file.path: (file.token, sha256) for file in files if (sha256 := hashes.get(file.path))}


def _reread(
    settings: Settings, bronze: Store, history: list[Manifest], runner: _Runner
) -> list[Manifest]:
    stale = [delivery for delivery in history if is_stale(delivery, settings)]
    work = partial(_on_task, partial(reread_delivery, settings, bronze))
    results = runner.run("rereading", work, _tasks(stale, history), _sizes(stale))
    return [
        new
        for old, new in zip(stale, results, strict=True)
        if new.reading != old.reading and "landed" in (old.state, new.state)
    ]


def _read_new(
    read: Callable[..., Manifest],
    bronze: Store,
    planned: list[Manifest],
    history: list[Manifest],
    runner: _Runner,
) -> list[Manifest]:
    """A manifest is written once its data is on the disk. The copies get there during reading."""
    work = partial(_on_task, read)
    results = runner.run("reading", work, _tasks(planned, history + planned), _sizes(planned))
    landed = []
    with ThreadPoolExecutor(1) as background, closing(results):
        copies = background.map(bronze.sync, [raw_path(d.sha256) for d in planned])
        for manifest, _ in zip(results, copies, strict=True):
            if manifest.state == "landed":
                bronze.sync(rows_path(manifest.delivery_id))
            write_manifest(bronze, manifest)
            landed.append(manifest)
    return landed


def _tasks(deliveries: list[Manifest], everything: list[Manifest]) -> list[_Task]:
    by_path: dict[str, list[Version]] = {}
    for d in everything:
        by_path.setdefault(d.source_file, []).append(Version(d.size_bytes, d.sequence, d.sha256))
    return [(d, [v for v in by_path[d.source_file] if v.sequence < d.sequence]) for d in deliveries]


def _on_task(read: Callable[..., Manifest], advance: Advance, task: _Task) -> Manifest:
    return read(advance, *task)


def _still_landed(files: list[Entry], seen: Seen, history: list[Manifest]) -> Seen:
    """The cache entries that show a file to be its path's latest delivery, unchanged."""
    latest = {delivery.source_file: delivery.sha256 for delivery in history}
    return {
        entry.path: seen[entry.path]
        for entry in files
        if seen.get(entry.path) == (entry.token, latest.get(source_file(entry), ""))
    }


def plan_deliveries(
    dataset: str, kept: Iterable[Kept], history: list[Manifest], landed_at: str, sequence: int = 0
) -> Iterator[Manifest]:
    """Number the new deliveries after `sequence`. Reading decides the rest."""
    latest = {delivery.source_file: delivery.sha256 for delivery in history}
    for file in kept:
        path = source_file(file.entry)
        if latest.get(path) == file.sha256:
            continue
        sequence += 1
        yield Manifest(
            dataset=dataset,
            delivery_id=delivery_id(dataset, sequence),
            sequence=sequence,
            source_file=path,
            sha256=file.sha256,
            size_bytes=file.entry.size,
            modified_at=timestamp(_EPOCH + timedelta(microseconds=file.modified_ns // 1000)),
            is_upload_time=file.is_upload_time,
            delivered_by=file.note.by if file.note else None,
            delivered_why=file.note.why if file.note else None,
            landed_at=landed_at,
            state="landed",
        )


def _new_columns(history: list[Manifest], deliveries: list[Manifest]) -> list[NewColumn]:
    known = {name for delivery in history for name in delivery.columns}
    first_file: dict[str, str] = {}
    for delivery in deliveries:
        for name in delivery.unknown_columns:
            if name not in known:
                first_file.setdefault(name, delivery.source_file)
    return [NewColumn(*item) for item in first_file.items()]
