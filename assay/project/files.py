"""The files that make up a project."""

from collections.abc import Iterator
from pathlib import Path

from assay.project.profiles import read_yaml, rendered
from glue_ingest.bronze.store import LocalStore

_FILES = (
    "dbt_project.yml", "packages.yml", "dependencies.yml", "package-lock.yml", "selectors.yml",
    "catalogs.yml", "vars.yml", ".dbtignore", ".env",
)  # fmt: skip
# By the kind that dbt's setting `<kind>-paths` is for, the folder that it names by default.
_FOLDERS = {
    "model": "models", "seed": "seeds", "test": "tests", "macro": "macros",
    "snapshot": "snapshots", "function": "functions", "analysis": "analyses",
}  # fmt: skip
_READ_BY_DBT = (".sql", ".py", ".yml", ".yaml", ".md", ".csv", ".js", ".jinja", ".jinja2", ".j2")


def files_of(root: Path, *, packages: bool = True) -> Iterator[tuple[str, Path]]:
    """What dbt reads, and so not a log or an export that is kept beside it."""
    yield from ((name, root / name) for name in _FILES if (root / name).is_file())
    for folder in folders_of(root, *_FOLDERS):
        for entry in LocalStore(root / folder).list():
            if not entry.problem and entry.path.lower().endswith(_READ_BY_DBT):
                yield f"{folder}/{entry.path}", root / folder / entry.path
    for package in packages_folder(root).glob("*") if packages else ():
        if (package / "dbt_project.yml").is_file():
            for label, file in files_of(package, packages=False):
                yield f"{package.name}:{label}", file


def folders_of(root: Path, *kinds: str) -> list[str]:
    """Where the project keeps these kinds of file, such as `model`."""
    settings = read_yaml(root / "dbt_project.yml")
    return [
        rendered(f) for kind in kinds for f in settings.get(f"{kind}-paths") or [_FOLDERS[kind]]
    ]


def packages_folder(root: Path) -> Path:
    settings = read_yaml(root / "dbt_project.yml")
    return root / rendered(settings.get("packages-install-path", "dbt_packages"))
