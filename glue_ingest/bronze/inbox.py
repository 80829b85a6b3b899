"""Which inbox files are deliveries, and keeping their bytes."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from glue_ingest.bronze.kept import sha256_of
from glue_ingest.bronze.manifest import raw_path
from glue_ingest.bronze.note import Note
from glue_ingest.bronze.progress import Advance
from glue_ingest.bronze.store import Entry, Store, unreadable

_COPY_BYTES = 1 << 20
_MINUTE_NS = 60 * 10**9
_NUMBER = re.compile("[0-9]+")
_DROPPING = re.compile(
    r"""(?:^|/) (?:
        __MACOSX/.* | \.assay/.*
        | \.DS_Store | \.localized | Icon\r | Thumbs\.db | ehthumbs\.db | desktop\.ini
        | \.gitkeep | \.keep | \.gitignore
        | (?: ~\$ | \._ | \.\# ) [^/]*
        | \.~lock\.[^/]*\# | \#[^/]*\#
        | [^/]* (?: \.sw[op] | ~ | :Zone\.Identifier )
    ) \Z""",
    re.VERBOSE | re.IGNORECASE,
)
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


@dataclass(frozen=True)
class Kept:
    """An inbox file whose bytes are now in Bronze."""

    entry: Entry
    sha256: str
    note: Note | None = None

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


def is_dropping(path: str) -> bool:
    """Whether an editor or the system left this file, rather than a supplier."""
    return bool(_DROPPING.search(path))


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


def keep(inbox: Store, bronze: Store, advance: Advance, entry: Entry) -> Kept | Skipped:
    """Copy a file to `raw/`, hashing it on the way. The caller syncs the copy."""
    digest = hashlib.sha256()
    size = 0
    with bronze.create() as draft:
        try:
            for chunk in _chunks(inbox, entry.path):
                size += len(chunk)
                if size > entry.size:
                    break
                digest.update(chunk)
                draft.file.write(chunk)
                advance(len(chunk))
        except _ReadFailed as failure:
            return Skipped(source_file(entry), str(failure))
        if size != entry.size or inbox.stat(entry.path) != entry:
            return Skipped(
                source_file(entry), "changed while it was being read. Run again once it is whole."
            )
        path = raw_path(digest.hexdigest())
        if bronze.stat(path) is None or sha256_of(bronze, path) != digest.hexdigest():
            draft.publish(path)
    return Kept(entry, digest.hexdigest(), Note.of(inbox.metadata(entry.path), digest.hexdigest()))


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


def _chunks(inbox: Store, path: str) -> Iterator[bytes]:
    try:
        with inbox.open(path) as file:
            while chunk := file.read(_COPY_BYTES):
                yield chunk
    except FileNotFoundError as error:
        raise _ReadFailed("was removed before it could be read. Deliver it again.") from error
    except OSError as error:
        raise _ReadFailed(unreadable(error)) from error
