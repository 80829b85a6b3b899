"""A copy of this command for a project to commit, so that its workflows run the same version.

It is packed from the installed files, because no package index has dbt-assay. Beside it go the
versions and hashes of what it needs.
"""

import os
import shutil
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from wheel.wheelfile import WheelFile  # type: ignore[import-untyped]

from assay.project.bundle import BUNDLE, EVERY_PROJECT, EXAMPLE

_PACKAGES = Path(__file__).parents[2]
_CODE = [
    "assay/**/*.py",
    "assay/py.typed",
    "assay/**/*.lark",
    "assay/**/*.sql",
    "assay/actions/report/templates/*",
    "assay/project/starter/**/*",
    "assay/studio/assets/*",
    "glue_ingest/**/*.py",
]
_BUNDLED = [*EVERY_PROJECT, *EXAMPLE, "infra/*", "macros/**/*"]
_PINS = "vendor/requirements.txt"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: assay\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(root: Path) -> None:
    installed = metadata.distribution("dbt-assay")
    info = f"dbt_assay-{installed.version}.dist-info"
    files = _read(_PACKAGES, _CODE, "") | _read(BUNDLE, _BUNDLED, "assay/bundled/")
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL

    shutil.copyfile(BUNDLE / "infra/requirements.txt", root / _PINS)
    # With a fixed date, 1980, one version always gives the same bytes.
    os.environ.setdefault("SOURCE_DATE_EPOCH", "315532800")
    with TemporaryDirectory(dir=root / "vendor") as folder:
        draft = Path(folder, _path(root).name)
        with WheelFile(draft, "w") as wheel:
            for name, content in files.items():
                wheel.writestr(name, content)
        draft.replace(_path(root))


def refresh_wheel(root: Path) -> None:
    """Replace the project's copy, if it has one of another version or without pins."""
    copies = set(root.glob("vendor/dbt_assay-*.whl"))
    others = copies - {_path(root)}
    if others or (copies and not (root / _PINS).exists()):
        write_wheel(root)
        for other in others:
            other.unlink()


def _path(root: Path) -> Path:
    return root / "vendor" / f"dbt_assay-{metadata.version('dbt-assay')}-py3-none-any.whl"


def _read(folder: Path, patterns: list[str], prefix: str) -> dict[str, bytes]:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
