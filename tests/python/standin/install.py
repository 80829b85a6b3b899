"""Installs Trino from conda-forge, once."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

REPOSITORY = Path(__file__).resolve().parents[3]
TRINO_VERSION = "434"


class SetupError(Exception):
    """The stand-in cannot be installed or started."""


def trino() -> Path:
    """Return the Trino server's folder, installing it if need be."""
    home = Path(os.environ.get("ASSAY_STANDIN_HOME") or REPOSITORY / ".standin").resolve()
    home.mkdir(parents=True, exist_ok=True)
    prefix = home / f"trino-{TRINO_VERSION}"
    complete = prefix / ".complete"
    with FileLock(home / "install.lock"):
        if not complete.exists():
            print(f"standin: installing Trino {TRINO_VERSION} into {home}", file=sys.stderr)
            _install(home, prefix)
            complete.touch()
    return prefix / "opt" / "trino-server"


def _install(home: Path, prefix: Path) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    cache = home / "downloads"
    channel = ("--override-channels", "-c", "conda-forge")
    found = _micromamba(cache, "search", *channel, "--json", f"trino-server={TRINO_VERSION}")
    packages = json.loads(found)["result"]["pkgs"]
    if not packages:
        raise SetupError(f"conda-forge offers no trino-server {TRINO_VERSION}")
    # An explicit spec skips the solver, which would add a second Java or find none for Arm.
    spec = cache / "spec.txt"
    spec.write_text(f"@EXPLICIT\n{packages[0]['url']}#{packages[0]['md5']}\n")
    _micromamba(cache, "create", "--yes", "--prefix", str(prefix), "--file", str(spec))
    shutil.rmtree(cache)


def _micromamba(cache: Path, *arguments: str) -> str:
    if not shutil.which("micromamba"):
        raise SetupError("micromamba is needed to install Trino, and is not on the PATH")
    cache.mkdir(exist_ok=True)
    result = subprocess.run(
        ["micromamba", *arguments],
        env={**os.environ, "CONDA_PKGS_DIRS": str(cache)},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        raise SetupError(f"micromamba {arguments[0]} failed:\n{result.stderr}")
    return result.stdout
