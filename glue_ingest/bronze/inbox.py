"""Which inbox files are deliveries, and keeping their bytes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import IO, NamedTuple

from glue_ingest.bronze.copies import Erased, Intake, store
from glue_ingest.bronze.kept import hash_of
from glue_ingest.bronze.note import Note
from glue_ingest.bronze.progress import Advance
from glue_ingest.bronze.store import Entry, Store, unreadable
from glue_ingest.formats import archive
from glue_ingest.formats.content import ZIP, chunks_in, on_disk, peek
from glue_ingest.formats.names import is_dropping
from glue_ingest.formats.refusal import Refusal

_MINUTE_NS = 60 * 10**9
_NUMBER = re.compile("[0-9]+")
_DOWNLOAD = re.compile(
    r"""\. (?:
        part | partial | filepart | crdownload | opdownload | download | aria2 | !qb | !ut | !sync
        | te?mp | gstmp | _copying_ | uploading | in-?progress | incomplete | icloud
        | [a-z]{2,4} \. (?!\d{8}) [0-9a-f]{8}                      # the AWS CLI
    ) \Z
    | \.download/
    | (?:^|/) (?:
        \. [^/]+ \. (?: [a-z0-9]{6} | ~[0-9a-f]+ ) \Z              # rsync, Nextcloud
        | \.in\. [^/]+ \. \Z                                       # ProFTPD
        | \. (?: nfs[0-9a-f]{8} | fuse_hidden | goutputstream- | pureftpd-upload | azdownload- )
        | (?: \.~tmp~ | \.rsync-partial | _temporary ) /
    )""",
    re.VERBOSE | re.IGNORECASE,
)


class Skipped(NamedTuple):
    path: str
    reason: str


class Member(NamedTuple):
    path: str
    size: int
    sha256: str
    erased: Erased


@dataclass(frozen=True)
class Kept:
    """An inbox file whose bytes are now in Bronze: its own, or those of its `members`."""

    entry: Entry
    sha256: str
    erased: Erased = field(default_factory=Erased)
    note: Note | None = None
    is_zip: bool = False
    members: tuple[Member, ...] = ()
    others: tuple[str, ...] = ()
    """The members that the dataset does not take."""

    @property
    def modified_ns(self) -> int:
        return (self.note or self.entry).modified_ns

    @property
    def is_upload_time(self) -> bool:
        return self.entry.is_upload_time and not self.note


class _ReadFailed(Exception):
    """Tells a fault of one inbox file, which is skipped, from one of Bronze, which is fatal."""


def source_file(entry: Entry) -> str:
    """The path as valid text: bytes that are not UTF-8 are spelt as escapes."""
    return entry.path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def is_download(path: str) -> bool:
    """Whether this file has the name that some tool gives one while it writes it."""
    return bool(_DOWNLOAD.search(path))


def survey(inbox: Store) -> tuple[list[Entry], list[Skipped]]:
    """The files to consider, in landing order, and those that cannot be."""
    files: dict[str, Entry] = {}
    skipped = []
    for entry in sorted(inbox.list(), key=lambda entry: entry.path):
        name = source_file(entry)
        if is_dropping(name):
            continue
        if entry.problem:
            skipped.append(Skipped(name, entry.problem))
        elif is_download(name):
            skipped.append(Skipped(name, "is an unfinished download. Rename it if it is whole."))
        elif name in files:
            skipped.append(Skipped(name, "has a name that reads like another file's. Rename it."))
        else:
            files[name] = entry
    return sorted(files.values(), key=lambda entry: entry.modified_ns), skipped


def keep(
    inbox: Store, bronze: Store, intake: Intake | None, advance: Advance, entry: Entry
) -> Kept | Skipped:
    """Copy a file, or a zip's members, to `raw/`. The caller syncs the copies.

    Without `intake`, a zip is skipped.
    """
    name = source_file(entry)
    try:
        start, chunks = peek(_chunks(inbox, entry, advance))
        if not start.startswith(ZIP):
            kept = Kept(entry, *store(bronze, intake, name, chunks))
        elif intake:
            with on_disk(chunks) as file:
                kept = _keep_zip(bronze, intake, entry, file)
        else:
            return Skipped(name, "is a zip.")
    except _ReadFailed as failure:
        return Skipped(name, str(failure))
    return replace(kept, note=Note.of(inbox.metadata(entry.path), kept.sha256))


def _keep_zip(bronze: Store, intake: Intake, entry: Entry, file: IO[bytes]) -> Kept:
    """One that cannot be unpacked is kept whole, and reading it then gives the reason."""
    path, is_document = source_file(entry), False
    with suppress(Refusal), archive.opened(file) as packed:
        if not (is_document := archive.document_suffix(packed) is not None):
            taken, others = archive.members(packed, intake.settings_of(path))
            members = []
            for name, info in taken.items():
                stored = store(bronze, intake, f"{path}/{name}", archive.chunks_of(packed, info))
                members.append(Member(f"{path}/{name}", info.file_size, *stored))
            file.seek(0)
            return Kept(
                entry, hash_of(file), is_zip=True, members=tuple(members), others=tuple(others)
            )
    file.seek(0)
    return Kept(entry, *store(bronze, intake, path, chunks_in(file)), is_zip=not is_document)


def in_order(files: Iterable[Kept]) -> list[Kept]:
    """By modification time. Uploads run side by side, so a series goes by its numbers."""
    ordered = sorted(files, key=lambda file: file.modified_ns)
    series: dict[str, list[list[int]]] = {}
    for index, file in enumerate(ordered):
        if file.is_upload_time:
            bursts = series.setdefault(_NUMBER.sub("0", file.entry.path), [])
            if not bursts or file.modified_ns - ordered[bursts[-1][-1]].modified_ns > _MINUTE_NS:
                bursts.append([])
            bursts[-1].append(index)
    for burst in (burst for bursts in series.values() for burst in bursts):
        for index, file in zip(
            burst, sorted((ordered[i] for i in burst), key=_numbers), strict=True
        ):
            ordered[index] = file
    return ordered


def _numbers(file: Kept) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(file.entry.path)]


def _chunks(inbox: Store, entry: Entry, advance: Advance) -> Iterator[bytes]:
    size = 0
    try:
        with inbox.open(entry.path) as file:
            for chunk in chunks_in(file):
                size += len(chunk)
                if size > entry.size:
                    break
                yield chunk
                advance(len(chunk))
    except FileNotFoundError as error:
        raise _ReadFailed("was removed before it could be read. Deliver it again.") from error
    except OSError as error:
        raise _ReadFailed(unreadable(error)) from error
    if size != entry.size or inbox.stat(entry.path) != entry:
        raise _ReadFailed("changed while it was being read. Run again once it is whole.")
