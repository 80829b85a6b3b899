"""Where files live: the few operations that a folder and an S3 prefix have in common."""

import errno
import json
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol

DRAFTS = ".drafts"
# Where a folder keeps what S3 keeps as an object's metadata.
_METADATA = ".assay"


@dataclass(frozen=True)
class Entry:
    """A file. `token` changes whenever its content may have; `problem` says why it has none."""

    path: str
    size: int = 0
    modified_ns: int = 0
    token: str = ""
    problem: str | None = None
    is_upload_time: bool = False
    """Whether `modified_ns` says only when the file was put here."""


@dataclass(frozen=True)
class Draft:
    """A file that nobody sees until `publish(path)` puts it there whole, replacing any other.

    The path comes last because a raw copy is named after the hash of what was written.
    """

    file: BinaryIO
    publish: Callable[[str], None]
    sync: Callable[[], None] = lambda: None
    """Puts what was written on the disk, so that a power cut cannot publish part of it."""


class Store(Protocol):
    """Paths are relative to the store's root and use "/". A store can be pickled."""

    def list(self, prefix: str = "") -> Iterator[Entry]:
        """Every file at any depth under a folder such as "rows/", in no set order."""

    def stat(self, path: str) -> Entry | None:
        """The file as it is now, or None if there is none."""

    def open(self, path: str) -> AbstractContextManager[BinaryIO]:
        """The content, to be read once from start to end with `read`."""

    def read_all(self, paths: Sequence[str]) -> Iterator[bytes]:
        """The contents of many small files, in the paths' order."""

    def put(self, file: Path, path: str, metadata: Mapping[str, str]) -> None:
        """Copy a local file here. Nobody sees part of it. The metadata is ASCII."""

    def metadata(self, path: str) -> Mapping[str, str]:
        """What was last put with a file at this path, if anything."""

    def create(self) -> AbstractContextManager[Draft]:
        """A new file, which is dropped unless it is published."""

    def sync(self, path: str) -> None:
        """Return once a published file, and then its name, would outlast a power cut."""

    def delete(self, path: str) -> None:
        """Remove a file if it is there."""

    def clear_drafts(self) -> None:
        """Remove what a killed writer left unpublished."""


def write_bytes(store: Store, path: str, content: bytes) -> None:
    with store.create() as draft:
        draft.file.write(content)
        draft.sync()
        draft.publish(path)
    store.sync(path)


def write_record(store: Store, path: str, fields: Mapping[str, object]) -> None:
    # One line, because Athena reads JSON a line at a time.
    write_bytes(store, path, f"{json.dumps(fields)}\n".encode())


@dataclass(frozen=True)
class LocalStore:
    root: Path

    def list(self, prefix: str = "") -> Iterator[Entry]:
        folders: list[tuple[str, frozenset[tuple[int, int]]]] = [(prefix, frozenset())]
        while folders:
            folder, parents = folders.pop()
            try:
                status = os.stat(full := os.path.join(self.root, folder))
                with os.scandir(full) as found:
                    children = tuple(found)
            except FileNotFoundError:
                continue
            except OSError as error:
                yield Entry(folder or ".", problem=unreadable(error))
                continue
            identity = (status.st_dev, status.st_ino)
            if identity in parents:
                yield Entry(folder, problem="is a link to a folder that holds it. Remove the link.")
                continue
            for child in children:
                if _is_folder(child):
                    folders.append((f"{folder}{child.name}/", parents | {identity}))
                elif entry := self.stat(folder + child.name):
                    yield entry

    def stat(self, path: str) -> Entry | None:
        # A Path takes longer to make than the file does to look at.
        file = os.path.join(self.root, path)
        try:
            status = os.stat(file)
        except FileNotFoundError:
            if os.path.islink(file):
                return Entry(path, problem="is a broken link. Restore its target, or remove it.")
            return None
        except OSError as error:
            return Entry(path, problem=unreadable(error))
        if not stat.S_ISREG(status.st_mode):
            return Entry(path, problem="is not a regular file. Save its content as one.")
        token = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"
        return Entry(path, status.st_size, status.st_mtime_ns, token)

    def open(self, path: str) -> AbstractContextManager[BinaryIO]:
        return (self.root / path).open("rb")

    def read_all(self, paths: Sequence[str]) -> Iterator[bytes]:
        return ((self.root / path).read_bytes() for path in paths)

    def put(self, file: Path, path: str, metadata: Mapping[str, str]) -> None:
        aside = LocalStore(self.root / _METADATA)
        write_record(aside, f"{path}.json", metadata)
        draft = aside.root / DRAFTS / uuid.uuid4().hex
        shutil.copy2(file, draft)
        self.move_in(draft, path)
        self.sync(path)

    def metadata(self, path: str) -> Mapping[str, str]:
        with suppress(OSError, ValueError):
            return dict(json.loads((self.root / _METADATA / f"{path}.json").read_bytes()))
        return {}

    @contextmanager
    def create(self) -> Iterator[Draft]:
        temporary = self.root / DRAFTS / uuid.uuid4().hex
        _make_folder(temporary.parent)

        def sync() -> None:
            file.flush()
            _sync(temporary)

        def publish(path: str) -> None:
            file.close()
            self.move_in(temporary, path)

        try:
            with temporary.open("xb") as file:
                yield Draft(file, publish, sync)
        finally:
            temporary.unlink(missing_ok=True)

    def move_in(self, file: Path, path: str) -> None:
        """Publish a file that is on the same disk."""
        target = self.root / path
        _make_folder(target.parent)
        file.replace(target)

    def sync(self, path: str) -> None:
        _sync(self.root / path)
        _sync((self.root / path).parent)

    def delete(self, path: str) -> None:
        file = self.root / path
        file.unlink(missing_ok=True)
        # As on S3, a folder goes with its last file.
        if "/" in path:
            with suppress(OSError):
                file.parent.rmdir()

    def clear_drafts(self) -> None:
        drafts = self.root / DRAFTS
        if drafts.is_dir() and any(drafts.iterdir()):
            shutil.rmtree(drafts)


def unreadable(error: OSError) -> str:
    return f"cannot be read ({error.strerror or error}). Make it readable, or remove it."


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync(folder.parent)


def _sync(path: Path) -> None:
    is_windows = sys.platform == "win32"
    if is_windows and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if is_windows else os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            import fcntl

            # There, fsync leaves the data in the drive's own cache.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        # Some network and container file systems have no way to sync.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):
            raise
    finally:
        os.close(descriptor)


def _is_folder(child: os.DirEntry[str]) -> bool:
    try:
        return child.is_dir()
    except OSError:
        return False
