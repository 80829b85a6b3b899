"""What is costly to work out and the same for every project, kept in the user's cache folder.

The folder may be missing, unwritable or emptied at any time.
"""

import hashlib
import importlib.util
import os
import re
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

MOST_FILES = 5000

_ENTRY = re.compile(r"[0-9a-f]{64}(\.[0-9a-f]{32})?")
_LIBRARIES = "dbt-adapters dbt-athena dbt-common dbt-core dbt-duckdb jinja2 mashumaro"
_VERSIONS = f"{importlib.util.MAGIC_NUMBER!r} {list(map(version, _LIBRARIES.split()))}"


def stored(identity: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, kept under a hash of its identity and the libraries' versions."""
    if (folder := _folder()) is None:
        return make()
    file = folder / hashlib.sha256(f"{_VERSIONS} {identity}".encode()).hexdigest()
    # Compression's checksum is what notices a damaged file.
    with suppress(OSError, zlib.error):
        return zlib.decompress(file.read_bytes())
    content = make()
    with suppress(OSError):
        _make_room(folder)
        draft = file.with_suffix(f".{uuid.uuid4().hex}")
        draft.write_bytes(zlib.compress(content, 1))
        draft.replace(file)
    return content


def _folder() -> Path | None:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "assay")
    return _if_private(Path(os.environ.get("ASSAY_CACHE_DIR") or default, "compiled"))


@cache
def _if_private(folder: Path) -> Path | None:
    """What is stored gets run, so nobody else may be able to have put it there."""
    with suppress(OSError, RuntimeError):
        # A relative path would lead into the project, which may be someone else's work.
        if (folder := folder.expanduser()).is_absolute():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.stat()
            if os.name == "nt" or (status.st_uid == os.getuid() and not status.st_mode & 0o022):
                return folder
    return None


@cache
def _make_room(folder: Path) -> None:
    """Before a process first writes, drop the older half of a full folder."""
    files = [file for file in folder.iterdir() if _ENTRY.fullmatch(file.name)]
    if len(files) > MOST_FILES:
        for file in sorted(files, key=os.path.getmtime)[: -MOST_FILES // 2]:
            file.unlink(missing_ok=True)
