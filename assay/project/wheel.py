"""A copy of this command for a project to commit, so that its workflows run the same version.

It is packed from the installed files, because no package index has dbt-assay. Beside it go the
versions and hashes of what it needs.
"""

import base64
import hashlib
import shutil
import zipfile
from importlib import metadata
from pathlib import Path

from assay.project.bundle import BUNDLE, EVERY_PROJECT, EXAMPLE

_PACKAGES = Path(__file__).parents[2]
_CODE = [
    "assay/**/*.py",
    "assay/**/*.lark",
    "assay/actions/report/templates/*",
    "assay/project/starter/**/*",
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
    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()

    shutil.copyfile(BUNDLE / "infra/requirements.txt", root / _PINS)
    draft = _path(root).with_suffix(".part")
    with zipfile.ZipFile(draft, "w") as wheel:
        for name, content in files.items():
            # With no dates in it, one version always gives the same bytes.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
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


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
