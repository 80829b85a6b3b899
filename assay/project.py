"""The dbt project that a command runs in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from assay.errors import CannotRun
from assay.profiles import Target, ensure_profile, find_target, read_yaml, rendered
from assay.terminal import err, say


@dataclass(frozen=True)
class Project:
    root: Path
    name: str
    target: Target

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock if this process dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / ".assay.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            say("Waiting for another assay command in this project to finish.", console=err)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def open_project(target: str | None) -> Project:
    """Find the project around the working folder, and move to its root."""
    here = Path.cwd()
    root = next((f for f in (here, *here.parents) if (f / "dbt_project.yml").exists()), None)
    if root is None:
        raise CannotRun(
            "there is no dbt_project.yml here or in a folder above. "
            "Change to a project's folder, or make one with `assay init DIR`."
        )
    settings = read_yaml(root / "dbt_project.yml")
    profile = os.environ.get("DBT_PROFILE") or rendered(settings.get("profile", ""))
    ensure_profile(root, profile)
    project = Project(root, str(settings.get("name")), find_target(root, profile, target))
    # A DuckDB path in the profile is relative to the working folder.
    os.chdir(root)
    return project
