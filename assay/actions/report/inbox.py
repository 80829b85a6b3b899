"""Files that have arrived on this machine and are not in Bronze yet."""

import hashlib

from assay.dbt.dataset import Dataset
from assay.project import Project
from glue_ingest.bronze.inbox import source_file, survey
from glue_ingest.bronze.manifest import Manifest, read_manifests
from glue_ingest.bronze.seen import read_seen
from glue_ingest.bronze.store import Entry, LocalStore


def unlanded_files(project: Project, dataset: Dataset) -> list[str]:
    if project.aws:
        return []
    inbox, bronze = LocalStore(project.root / "inbox" / dataset.name), project.bronze(dataset.name)
    files, skipped = survey(inbox)
    tokens = {path: token for path, (token, _) in read_seen(bronze).items()}
    touched = [entry for entry in files if tokens.get(entry.path) != entry.token]
    landed = {m.source_file: m for m in read_manifests(bronze)} if touched else {}
    return [path for path, _ in skipped] + [
        source_file(entry)
        for entry in touched
        if not _has_same_bytes(inbox, entry, landed.get(source_file(entry)))
    ]


def _has_same_bytes(inbox: LocalStore, entry: Entry, landed: Manifest | None) -> bool:
    if landed is None or landed.size_bytes != entry.size:
        return False
    with (inbox.root / entry.path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == landed.sha256
