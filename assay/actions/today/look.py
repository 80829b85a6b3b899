"""One reading of a project and its tables, for a program that stays running."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assay.actions.report.facts import Report
from assay.dbt.parsed import Parsed
from assay.project import Project
from assay.project.files import folders_of
from assay.project.state import digest


@dataclass(frozen=True)
class Look:
    stamp: tuple[str, str]
    parsed: Parsed | None = None
    report: Report | None = None
    holds: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the id of each held delivery, the code of its reason and that code's arguments."""
    error: str | None = None
    """Why there is no report."""


def stamp(project: Project) -> tuple[str, str]:
    """It changes with this machine's files: those that people write, and the warehouse."""
    root = project.root
    folders = folders_of(root, "model", "seed", "macro", "test")
    kept = (path for part in ("manifests", "decisions") for path in root.glob(f"bronze/*/{part}"))
    files = [file for folder in (*folders, "inbox") for file in (root / folder).rglob("*")]
    warehouse = [] if project.aws else [root / project.target.get("path")]
    return _marks([root / "dbt_project.yml", *files, *kept]), _marks(warehouse)


def _marks(paths: list[Path]) -> str:
    found = []
    for path in sorted(paths):
        with suppress(OSError):
            status = path.stat()
            found.append((os.fspath(path), status.st_mtime_ns, status.st_size))
    return digest(found)
