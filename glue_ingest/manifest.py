"""The record of one delivery, and where its files are in Bronze."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from glue_ingest.store import Store, write_bytes

FORMAT_VERSION = 1

State = Literal["landed", "refused", "duplicate"]


class BronzeError(Exception):
    """Bronze is damaged, or was written by a newer version."""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format_version: int = FORMAT_VERSION
    dataset: str
    delivery_id: str
    sequence: int
    source_file: str
    sha256: str
    size_bytes: int
    modified_at: str
    landed_at: str
    state: State
    reason: str | None = None
    duplicate_of: int | None = None
    rows_read: int = 0
    separator: str | None = None
    header: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    unknown_columns: tuple[str, ...] = ()
    settings: str = ""
    reader_version: int = 0
    reading: str = ""


def raw_path(sha256: str) -> str:
    return f"raw/{sha256}"


def rows_path(delivery_id: str) -> str:
    return f"rows/{delivery_id}/rows.parquet"


def timestamp(moment: datetime) -> str:
    """A moment as manifests spell it. One without a zone is taken to be in UTC."""
    if moment.tzinfo is not None:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(" ", "milliseconds")


def write_manifest(bronze: Store, manifest: Manifest) -> None:
    # One line, because Athena reads JSON a line at a time.
    line = json.dumps(vars(manifest)) + "\n"
    write_bytes(bronze, f"manifests/{manifest.delivery_id}.json", line.encode())


def read_manifests(bronze: Store) -> list[Manifest]:
    """Every delivery of the dataset, in sequence order."""
    paths = []
    for entry in bronze.list("manifests/"):
        if entry.problem:
            raise BronzeError(f"{entry.path} in Bronze {entry.problem}")
        if entry.path.endswith(".json") and not entry.path.startswith("manifests/."):
            paths.append(entry.path)
    manifests = map(_parse, paths, bronze.read_all(paths))
    return sorted(manifests, key=lambda manifest: manifest.sequence)


def manifest_from(fields: dict[str, Any]) -> Manifest:
    """A manifest from its JSON object."""
    lists = {name: tuple(fields[name]) for name in ("header", "columns", "unknown_columns")}
    return Manifest(**fields | lists)


def _parse(path: str, content: bytes) -> Manifest:
    try:
        fields = json.loads(content)
        if fields["format_version"] > FORMAT_VERSION:
            raise BronzeError(
                f"{path} in Bronze has format {fields['format_version']}, and this version of "
                f"Assay reads up to format {FORMAT_VERSION}. Upgrade dbt-assay."
            )
        manifest = manifest_from(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise BronzeError(
            f"{path} in Bronze is damaged ({error}). Restore it from a backup, or delete it "
            "to land its file again as a new delivery."
        ) from error
    if path != f"manifests/{manifest.delivery_id}.json":
        raise BronzeError(
            f"{path} in Bronze is a copy of the manifest of {manifest.delivery_id}, "
            "which would be counted twice. Remove the copy."
        )
    return manifest
