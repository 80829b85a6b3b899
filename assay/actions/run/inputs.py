"""Hashes of all that a run starts from, made without dbt."""

import hashlib
import os
import re
import sys
from collections import defaultdict
from pathlib import Path

import assay
import glue_ingest
from assay.actions.alerts.sending import VARIABLE as ADDRESSES
from assay.project import Project
from assay.project.bundle import BUNDLE
from assay.project.files import files_of
from assay.project.profiles import profiles_file
from assay.project.state import digest, tokens
from glue_ingest.bronze.store import LocalStore, Store
from glue_ingest.formats.names import is_dropping

# Where the name is worked out, it catches an empty one, and every variable counts.
_ENV_VAR = re.compile(rb"""\benv_var\b(?!\(\))(?:\s*\(\s*[\\'"]+([\w.-]+)[\\'"]+\s*[,)])?""")


def of_code(project: Project) -> str:
    """The project and its packages, the variables that they read, and the programs installed."""
    hashes, names = {}, set()
    for label, file in [("profiles", profiles_file(project.root)), *files_of(project.root)]:
        with file.open("rb") as content:
            hashes[label] = hashlib.file_digest(content, "sha256").hexdigest()
        if file.suffix not in (".csv", ".py"):
            names |= {name.decode() for name in _ENV_VAR.findall(file.read_bytes())}
    variables = {
        name: value
        for name, value in os.environ.items()
        if ("" in names or name in names or name.startswith("DBT_") or name == "TZ")
        and name != ADDRESSES
    }
    return digest(hashes, variables, _programs())


def of_inbox(project: Project) -> str:
    if not project.owns_bronze:
        return ""
    files = _folder(project, "inbox").list()
    return digest(tokens(file for file in files if not is_dropping(file.path)))


def of_bronze(project: Project) -> dict[str, str]:
    """By dataset. Decisions are there too."""
    files = defaultdict(list)
    for file in _folder(project, "bronze").list():
        files[file.path.partition("/")[0]].append(file)
    return {name: digest(tokens(own)) for name, own in files.items()}


def of_warehouse(project: Project, schemas: list[str]) -> str | None:
    """It changes with each commit, whoever makes it. None if that cannot be seen."""
    if project.aws:
        from assay.aws.catalog import tables

        return digest([tables(project.aws, name) for name in (*schemas, project.bronze_schema)])
    folder, path = LocalStore(project.root), project.target.get("path")
    file = folder.stat(path)
    if file is None or file.problem or project.target.settings.get("attach"):
        return None
    # Bronze's views name the project's folder.
    return digest(project.root, file, folder.stat(f"{path}.wal"))


def _folder(project: Project, name: str) -> Store:
    if project.aws:
        return project.aws.store("BronzeBucket", f"{name}/")
    return LocalStore(project.root / name)


def _programs() -> list[object]:
    """Assay goes by its code, which can change under one version number."""
    folders = [*assay.__path__, *glue_ingest.__path__, str(BUNDLE / "macros")]
    files = (f for folder in folders for f in sorted(Path(folder).rglob("*")))
    code = b"".join(file.read_bytes() for file in files if file.suffix in (".py", ".sql"))
    libraries = {found.name for folder in sys.path for found in Path(folder).glob("*.dist-info")}
    return [sys.version, hashlib.sha256(code).hexdigest(), sorted(libraries)]
