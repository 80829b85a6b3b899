"""dbt packages that are folders on this machine."""

from pathlib import Path

from assay.output.errors import CannotRun
from assay.project.profiles import read_yaml


def install_local_packages(root: Path) -> None:
    """Run `dbt deps` if it is due and needs no network."""
    listing = root / "packages.yml"
    if not listing.exists():
        return
    packages = read_yaml(listing).get("packages") or []
    folder = read_yaml(root / "dbt_project.yml").get("packages-install-path", "dbt_packages")
    is_due = len(list((root / folder).glob("*/dbt_project.yml"))) < len(packages)
    if is_due and all("local" in package for package in packages):
        from dbt.cli.main import dbtRunner

        result = dbtRunner().invoke(["deps", "--project-dir", str(root), "--log-level", "none"])
        if not result.success:
            raise CannotRun(f"packages.yml: `dbt deps` failed: {result.exception}")
