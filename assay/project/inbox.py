"""Files that have arrived and are not in Bronze yet."""

from assay.project import Project
from glue_ingest.bronze.inbox import source_file, survey
from glue_ingest.bronze.kept import sha256_of
from glue_ingest.bronze.manifest import Manifest, read_manifests
from glue_ingest.bronze.seen import read_seen
from glue_ingest.bronze.store import Entry, LocalStore, Store


def inbox_of(project: Project, dataset: str) -> Store:
    if project.aws:
        return project.aws.store("BronzeBucket", f"inbox/{dataset}/")
    return LocalStore(project.root / "inbox" / dataset)


def unlanded_files(project: Project, dataset: str) -> list[str]:
    inbox, bronze = inbox_of(project, dataset), project.bronze(dataset)
    files, skipped = survey(inbox)
    tokens = {path: token for path, (token, _) in read_seen(bronze).items()}
    touched = [entry for entry in files if tokens.get(entry.path) != entry.token]
    # On AWS only the Glue job may read the inbox, so there a file's bytes are not compared.
    manifests = read_manifests(bronze) if touched and not project.aws else []
    landed = {manifest.source_file: manifest for manifest in manifests}
    return [path for path, _ in skipped] + [
        source_file(entry)
        for entry in touched
        if not _has_same_bytes(inbox, entry, landed.get(source_file(entry)))
    ]


def _has_same_bytes(inbox: Store, entry: Entry, landed: Manifest | None) -> bool:
    if landed is None or landed.size_bytes != entry.size:
        return False
    return sha256_of(inbox, entry.path) == landed.sha256
