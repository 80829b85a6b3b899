"""A disposable cache of hashes, so that an unchanged file is not read again."""

import json

from glue_ingest.bronze.store import Store, write_bytes

INBOX = "seen.json"
ROWS = "seen_rows.json"
_FORMAT_VERSION = 1

# A file's path to its change token and SHA-256.
Seen = dict[str, tuple[str, str]]


def read_seen(bronze: Store, cache_path: str = INBOX) -> Seen:
    """The cache, or an empty one if it is missing, damaged or in another format."""
    if bronze.stat(cache_path) is None:
        return {}
    with bronze.open(cache_path) as file:
        content = file.read()
    try:
        cache = json.loads(content)
        if cache["format_version"] != _FORMAT_VERSION:
            return {}
        return {path: (token, sha256) for path, (token, sha256) in cache["files"].items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def write_seen(bronze: Store, seen: Seen, cache_path: str = INBOX) -> None:
    cache = {"format_version": _FORMAT_VERSION, "files": seen}
    write_bytes(bronze, cache_path, json.dumps(cache, sort_keys=True).encode())
