"""Copies of a commit and of the working tree. git only reads the user's repository."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from assay.output.errors import CannotRun
from assay.project.files import folders_of, packages_folder

# Data, and what is built from it.
NOT_COPIED = ("bronze", "inbox", "target", "logs", ".venv")
# `git status` would refresh the index.
_SETTINGS = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"}


@dataclass(frozen=True)
class Repository:
    top: Path
    project: Path
    """The project's folder, from `top`."""

    def find_commit(self, ref: str) -> str | None:
        wanted = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"]
        return _git(self.top, *wanted, may_fail=True) or None

    def commit(self, ref: str) -> str:
        if found := self.find_commit(ref):
            return found
        if not _git(self.top, "rev-list", "--all", "--max-count=1"):
            fix = "Nothing is committed yet: commit the project, then change it."
        elif _git(self.top, "rev-parse", "--is-shallow-repository") == "true":
            fix = (
                "This clone is shallow. Fetch the base, with `git fetch --unshallow` or "
                "`git fetch origin BRANCH:BRANCH`; in GitHub Actions, set the checkout's "
                "`fetch-depth`."
            )
        elif self.find_commit(f"origin/{ref}"):
            fix = f"Did you mean origin/{ref}?"
        else:
            fix = "Check its name with `git branch --all`, or run `git fetch`."
        raise CannotRun(f"git knows no branch, tag or commit called {ref}. {fix}")

    def uncommitted(self) -> set[str]:
        """The project's files that differ from HEAD or are new, from the project's folder."""
        status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]
        lines = _git(self.top, *status, "--", f":(literal){self.project}").split("\0")
        return {Path(line[3:]).relative_to(self.project).as_posix() for line in lines if line}

    def content(self, blob: str) -> bytes | None:
        """A version of a file, by its hash, whichever commit has it."""
        if not _git(self.top, "cat-file", "-t", "--end-of-options", blob, may_fail=True):
            return None
        return os.fsencode(_git(self.top, "cat-file", "blob", blob, ending=""))

    def copy_commit(self, commit: str, folder: Path) -> Path:
        """Returns the project's folder in the copy, which is of the whole repository."""
        # `git archive` would obey export-ignore, and `git worktree` would write in .git.
        index = folder.with_suffix(".index")
        _git(self.top, "read-tree", "--no-sparse-checkout", commit, index=index)
        paths = self._files("--cached", within=[Path()], index=index)
        checkout = ["checkout-index", f"--prefix={folder}/", "-z", "--stdin"]
        _git(self.top, *checkout, index=index, stdin="\0".join(paths))
        return self._complete(folder, paths)

    def copy_working_tree(self, folder: Path, warehouse: Path) -> Path:
        local = [self._inside(package) for package in self._packages()]
        own = [self.project, *filter(None, local)]
        paths = self._files("--cached", within=[Path()])
        paths += self._files("--others", "--exclude-standard", within=own)
        self._copy([path for path in paths if self.top / path != warehouse], folder)
        return self._complete(folder, paths)

    def _complete(self, folder: Path, paths: list[str]) -> Path:
        """Add what git does not hold, and so would be the same after a checkout."""
        for path in paths:
            copy, original = folder / path, self.top / path
            is_submodule = copy.is_dir() and not copy.is_symlink() and not any(copy.iterdir())
            if original.is_dir() and is_submodule:
                shutil.copytree(original, copy, symlinks=True, dirs_exist_ok=True)
            elif copy.is_symlink() and not copy.exists():
                outside = (original.parent / copy.readlink()).resolve()
                copy.unlink()
                copy.symlink_to(outside)
        root = self.top / self.project
        folders = folders_of(root, "model", "seed", "macro", "snapshot")
        sources = [self._inside(root / path) for path in folders]
        ignored = ["--others", "--ignored", "--exclude-standard"]
        self._copy(self._files(*ignored, within=list(filter(None, sources))), folder)
        self._link_packages(folder)
        return folder / self.project

    def _link_packages(self, folder: Path) -> None:
        """Those that are installed, except that each side has its own version of a local one."""
        for package in self._packages():
            inside = self._inside(package)
            is_own = inside and (folder / inside / "dbt_project.yml").exists()
            link = folder / self.project / self._packages_folder() / package.name
            if not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(folder / inside if inside and is_own else package.resolve())

    def _packages(self) -> list[Path]:
        return list((self.top / self.project / self._packages_folder()).glob("*"))

    def _packages_folder(self) -> str:
        root = self.top / self.project
        return os.path.relpath(packages_folder(root), root)

    def _inside(self, path: Path) -> Path | None:
        real = path.resolve()
        return real.relative_to(self.top) if real.is_relative_to(self.top) else None

    def _files(self, *kinds: str, within: list[Path], index: Path | None = None) -> list[str]:
        if not within:
            return []
        wanted = [f":(literal){path}" for path in within]
        listed = _git(self.top, "ls-files", "-z", *kinds, "--", *wanted, index=index)
        skipped = tuple(f"{self.project / n}/" for n in (*NOT_COPIED, self._packages_folder()))
        return [path for path in listed.split("\0") if path and not f"{path}/".startswith(skipped)]

    def _copy(self, paths: list[str], folder: Path) -> None:
        for path in paths:
            original, copy = self.top / path, folder / path
            if os.path.lexists(original) and not os.path.lexists(copy):
                copy.parent.mkdir(parents=True, exist_ok=True)
                if original.is_symlink() or original.is_file():
                    shutil.copyfile(original, copy, follow_symlinks=False)
                else:
                    copy.mkdir()


def find_repository(root: Path) -> Repository:
    if not shutil.which("git"):
        raise CannotRun("`assay diff` reads the base from git, which is not installed. Install it.")
    try:
        top = Path(_git(root, "rev-parse", "--show-toplevel")).resolve()
    except CannotRun as error:
        if "not a git repository" not in str(error):
            raise
        raise CannotRun(
            "this project is not in a git repository, so it has no base to compare with. "
            "Run `git init`, commit the project, then change it."
        ) from error
    return Repository(top, root.resolve().relative_to(top))


def _git(
    folder: Path,
    *arguments: str,
    index: Path | None = None,
    stdin: str = "",
    may_fail: bool = False,
    ending: str = "\n",
) -> str:
    done = subprocess.run(
        # A split index would put its shared half in .git.
        ["git", *["-c", "core.splitIndex=false"] * bool(index), *arguments],
        cwd=folder,
        env=os.environ | _SETTINGS | ({"GIT_INDEX_FILE": str(index)} if index else {}),
        input=os.fsencode(stdin),
        capture_output=True,
    )
    if done.returncode and not may_fail:
        raise CannotRun(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace')}")
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix(ending)
