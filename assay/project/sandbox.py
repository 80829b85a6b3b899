"""Running dbt in a temporary folder, so that nothing of the user's is written."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING

import yaml

from assay.output.terminal import Activity
from assay.project import Project
from assay.project.profiles import Target, read_yaml
from assay.project.scaffold import write_project

if TYPE_CHECKING:
    from assay.dbt.session import DbtSession

_NAME = "assay_sandbox"
_PREFIX = "assay-sandbox-"


@dataclass(frozen=True)
class Sandbox:
    folder: Path
    activity: Activity

    @contextmanager
    def empty_project(self) -> Iterator[Project]:
        """A new project on DuckDB. It is the working folder."""
        root = self.folder / "project"
        write_project(root, _NAME, empty=True)
        settings = read_yaml(root / "profiles.yml.example")[_NAME]["outputs"]["local"]
        # The user's dbt variables are meant for their own project.
        theirs = {key: os.environ.pop(key) for key in list(os.environ) if key.startswith("DBT_")}
        try:
            with chdir(root):
                yield Project(root, _NAME, Target("local", settings))
        finally:
            os.environ |= theirs

    def dbt(self, project: Project, flags: Sequence[str] = ()) -> "DbtSession":
        """Parse a project in the sandbox. dbt knows no target but the project's own."""
        # Importing dbt takes seconds, which a refused file need not wait for.
        from assay.dbt.session import DbtSession

        folder, target = self.folder / "dbt" / project.root.relative_to(self.folder), project.target
        folder.mkdir(parents=True, exist_ok=True)
        profile = {"target": target.name, "outputs": {target.name: target.settings}}
        (folder / "profiles.yml").write_text(yaml.safe_dump({_NAME: profile}), encoding="utf-8")
        # Flags outrank the DBT_ variables, which may name the real folders.
        own = ["--profile", _NAME]
        for flag in ("--profiles-dir", "--target-path", "--log-path"):
            own += [flag, str(folder)]
        return DbtSession(project, self.activity, [*own, *flags])


@contextmanager
def open_sandbox(activity: Activity, locked: Project | None = None) -> Iterator[Sandbox]:
    """It is removed afterwards, with all that was built in it. `locked` is whose rows it gets."""
    if locked:
        remove_abandoned(locked)
    with TemporaryDirectory(prefix=_prefix_of(locked) if locked else _PREFIX) as folder:
        yield Sandbox(Path(folder).resolve(), activity)


def remove_abandoned(project: Project) -> None:
    """The sandboxes of this project's killed commands. The caller holds its lock."""
    for folder in Path(gettempdir()).glob(f"{_prefix_of(project)}*"):
        # Another user's is theirs to remove.
        shutil.rmtree(folder, ignore_errors=True)


def _prefix_of(project: Project) -> str:
    return f"{_PREFIX}{hashlib.sha256(os.fsencode(project.root.resolve())).hexdigest()[:16]}-"
