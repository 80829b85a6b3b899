"""A disposable cache of inbox hashes, so that an unchanged file is not read again."""

import json

from glue_ingest.store import Store, write_bytes

_PATH = "seen.json"
_FORMAT_VERSION = 1

# Inbox path to its change token and SHA-256.
Seen = dict[str, tuple[str, str]]


def read_seen(bronze: Store) -> Seen:
    """The cache, or an empty one if it is missing, damaged or in another format."""
    if bronze.stat(_PATH) is None:
        return {}
    with bronze.open(_PATH) as file:
        content = file.read()
    try:
        cache = json.loads(content)
        if cache["format_version"] != _FORMAT_VERSION:
            return {}
        return {path: (token, sha256) for path, (token, sha256) in cache["files"].items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def write_seen(bronze: Store, seen: Seen) -> None:
    cache = {"format_version": _FORMAT_VERSION, "files": seen}
    write_bytes(bronze, _PATH, json.dumps(cache, sort_keys=True).encode())
