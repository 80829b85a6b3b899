"""Putting a new dataset's files in a project: all of them or none, and over nothing."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from slugify import slugify

from assay.actions.sample.models import model_files
from assay.output.errors import CannotRun
from assay.project.dataset_list import with_dataset
from assay.project.files import folders_of
from assay.project.gitignore import keep_out_of_git
from glue_ingest.bronze.inbox import is_download
from glue_ingest.formats.names import is_dropping

_LONGEST_NAME = 60
# Their folders in models/ have other uses and settings.
_FOLDERS = ("gold", "quality")


@dataclass(frozen=True)
class Destination:
    """Where a dataset goes."""

    root: Path
    name: str
    sample: Path

    @property
    def folder(self) -> Path:
        return self._model_folders()[0] / self.name

    @property
    def yaml_file(self) -> Path:
        return self.folder / f"{self.name}.yml"

    @property
    def inbox_file(self) -> Path:
        inbox = self.root / "inbox" / self.name
        if (there := self.sample.parent.resolve()).is_relative_to(inbox.resolve()):
            return inbox / there.relative_to(inbox.resolve()) / self.sample.name
        return inbox / self.sample.name

    def shown(self, path: Path) -> str:
        return os.path.relpath(path, self.root)

    def check(self) -> None:
        _check_name(self.name)
        models = {path.name for path in model_files(self.name)}
        found = (f for folder in self._model_folders() for f in folder.rglob("*.sql"))
        for path in (self.yaml_file, *(file for file in found if file.name in models)):
            if os.path.lexists(path):
                raise CannotRun(
                    f"{self.shown(path)} already exists, and is never overwritten. Choose another "
                    f"name. To give {self.name} another file, copy it to inbox/{self.name}/."
                )
        if is_dropping(self.sample.name) or is_download(self.sample.name):
            raise CannotRun(
                f"{self.sample.name} is named like a backup or an unfinished download, which "
                "are never landed. Rename it."
            )
        copy = self.inbox_file
        if (
            self.sample.is_file()
            and os.path.lexists(copy)
            and not filecmp.cmp(self.sample, copy, shallow=False)
        ):
            raise CannotRun(
                f"{self.shown(copy)} already exists with other content, and is never "
                "overwritten. Rename one of the two files."
            )
        self._listed()

    @contextmanager
    def written(self, files: Mapping[Path, str]) -> Iterator[None]:
        """`files` are by path within the dataset's folder. They stay only if nothing fails."""
        self.check()
        with ExitStack() as undo:
            _make_folder(self.folder, undo)
            for path, text in {**files, **self._lint_file()}.items():
                with (self.folder / path).open("x", encoding="utf-8") as file:
                    undo.callback((self.folder / path).unlink)
                    file.write(text)
            project = (self.root / "dbt_project.yml").resolve()
            # Both are written first, so that going back needs no room on the disk.
            old, new = _unfinished(project, "old", undo), _unfinished(project, "new", undo)
            shutil.copy2(project, old)
            new.write_bytes(self._listed().encode())
            shutil.copymode(project, new)
            new.replace(project)
            undo.callback(old.replace, project)
            yield
            if not self.inbox_file.exists():
                self._copy_sample(undo)
            # The whole folder, so that later files are covered too.
            keep_out_of_git(self.root / "inbox" / self.name, is_folder=True)
            undo.pop_all()
            old.unlink()

    def _lint_file(self) -> dict[Path, str]:
        """The verdicts model compiles to SQL that nests deeper than sqlfluff will parse."""
        settings, own = self.root / ".sqlfluff", Path(".sqlfluffignore")
        is_ignored = settings.is_file() and b"verdicts_*" in settings.read_bytes()
        if is_ignored or (self.folder / own).exists():
            return {}
        return {
            own: f"# Its SQL nests deeper than sqlfluff will parse.\nverdicts_{self.name}.sql\n"
        }

    def _copy_sample(self, undo: ExitStack) -> None:
        _make_folder(self.inbox_file.parent, undo)
        unfinished, status = _unfinished(self.inbox_file, "new", undo), self.sample.stat()
        shutil.copyfile(self.sample, unfinished)
        # Files that land together are ordered by this time.
        os.utime(unfinished, ns=(status.st_atime_ns, status.st_mtime_ns))
        unfinished.rename(self.inbox_file)
        undo.callback(self.inbox_file.unlink)

    def _listed(self) -> str:
        return with_dataset((self.root / "dbt_project.yml").read_bytes().decode(), self.name)

    def _model_folders(self) -> list[Path]:
        return [self.root / path for path in folders_of(self.root, "model")]


def _check_name(name: str) -> None:
    if name in _FOLDERS:
        raise CannotRun(f"models/{name}/ has another use. Choose another name for the dataset.")
    if not re.fullmatch(f"[a-z][a-z0-9_]{{,{_LONGEST_NAME - 1}}}", name):
        words = re.search("[a-z].*", slugify(Path(name).stem, separator="_"))
        raise CannotRun(
            f'"{name}" cannot name a dataset. Use up to {_LONGEST_NAME} lower-case letters, digits '
            "and underscores, starting with a letter: "
            f"`assay add {words[0][:_LONGEST_NAME] if words else 'orders'} FILE`."
        )


def _unfinished(path: Path, role: str, undo: ExitStack) -> Path:
    """A name beside `path` that landing ignores."""
    unfinished = path.with_name(f".assay-{os.getpid()}-{role}~")
    undo.callback(unfinished.unlink, missing_ok=True)
    return unfinished


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
