"""Writing a new project's files."""

import re
from pathlib import Path

from assay.output.errors import CannotRun
from assay.project.bundle import BUNDLE, EVERY_PROJECT, EXAMPLE, VENDORED, install_macros
from assay.project.profiles import ensure_profile

_STARTER = Path(__file__).parent / "starter"

# Without this disabled model, dbt would warn that the settings for gold and seeds are unused.
_GOLD_TEMPLATE = """\
-- Gold models are plain SQL over silver. Copy this file for your first, without the next line.
{{ config(enabled=false) }}

select count(*) as row_count
from {{ ref('silver_your_dataset') }}
"""


def write_project(folder: Path, name: str, *, empty: bool) -> None:
    files = _project_files(name, empty=empty)
    for path in [*files, VENDORED]:
        if (folder / path).exists():
            raise CannotRun(f"{folder / path} already exists. Choose a new or empty folder.")
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8", newline="")
    (folder / "inbox").mkdir(exist_ok=True)
    install_macros(folder)
    ensure_profile(folder, name)


def _project_files(name: str, *, empty: bool) -> dict[Path, str]:
    files = {
        path.relative_to(BUNDLE): path.read_text(encoding="utf-8")
        for pattern in EVERY_PROJECT + ([] if empty else EXAMPLE)
        for path in BUNDLE.glob(pattern)
    }
    for path in _STARTER.rglob("*"):
        if path.is_file():
            # Real dot files would act on this repository.
            relative = Path(str(path.relative_to(_STARTER)).replace("dot_", "."))
            files[relative] = path.read_text(encoding="utf-8")

    for path in (Path("dbt_project.yml"), Path("profiles.yml.example")):
        own_name = r"(?m)(^ *|: [\"']?|/)assay(?=:$|$|_(?:bronze$|dev|ci)|[\"/])"
        files[path] = re.sub(own_name, rf"\g<1>{name}", files[path])
    project = Path("dbt_project.yml")
    # Here the package is installed, and brings that hook with it.
    files[project] = files[project].partition("\n# The package's own hook")[0]
    overview = Path("models/overview.md")
    files[overview] = files[overview].replace("model.assay.", f"model.{name}.")
    if empty:
        files[project] = files[project].replace(":\n    - orders\n", ": []\n")
        files[Path("models/gold/gold_template.sql")] = _GOLD_TEMPLATE
    return files
