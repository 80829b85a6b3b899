"""What is known of a delivery from its kept bytes alone."""

import hashlib
from collections.abc import Iterable
from typing import IO, NamedTuple

from glue_ingest.bronze.manifest import BronzeError, Manifest, raw_path
from glue_ingest.bronze.store import Store

_CHUNK_BYTES = 1 << 20
# The rest of a line end in UTF-16 or UTF-32, and DOS's mark for the end of a file.
_AFTER_LINE_END = b"\0\x1a"


class Version(NamedTuple):
    """An earlier delivery at the same path."""

    size_bytes: int
    sequence: int
    sha256: str


def sha256_of(store: Store, path: str) -> str:
    with store.open(path) as file:
        return hash_of(file)


def hash_of(file: IO[bytes]) -> str:
    """From where it stands."""
    digest = hashlib.sha256()
    while chunk := file.read(_CHUNK_BYTES):
        digest.update(chunk)
    return digest.hexdigest()


def check_copy(bronze: Store, delivery: Manifest) -> None:
    path = raw_path(delivery.kept_sha256)
    copy = bronze.stat(path)
    if copy is None or copy.problem or sha256_of(bronze, path) != delivery.kept_sha256:
        raise BronzeError(
            f"{path} in Bronze, the kept copy of {delivery.source_file} ({delivery.delivery_id}), "
            "is missing or damaged. Restore it from a backup"
            + ("." if delivery.copy_sha256 else ", or copy the original file there.")
        )


def completed_version(bronze: Store, delivery: Manifest, versions: Iterable[Version]) -> int | None:
    """The latest version that stops short of a line end, and with which this file begins."""
    shorter = sorted(v for v in versions if 0 < v.size_bytes < delivery.size_bytes)
    if delivery.copy_sha256 or not shorter:
        return delivery.completes if delivery.copy_sha256 else None
    digest, position, tail = hashlib.sha256(), 0, b""
    cut_off = []
    with bronze.open(raw_path(delivery.sha256)) as file:
        for version in shorter:
            while chunk := file.read(min(_CHUNK_BYTES, version.size_bytes - position)):
                digest.update(chunk)
                position += len(chunk)
                tail = (tail + chunk[-8:])[-8:]
            is_whole = tail.rstrip(_AFTER_LINE_END).endswith((b"\n", b"\r"))
            if digest.hexdigest() == version.sha256 and not is_whole:
                cut_off.append(version.sequence)
    return max(cut_off, default=None)
