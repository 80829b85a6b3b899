"""dbt packages that are folders on this machine."""

from pathlib import Path

from assay.project.files import packages_folder
from assay.project.profiles import read_yaml


def lacks_local_packages(root: Path) -> bool:
    """Whether `dbt deps` is due and needs no network."""
    listing = root / "packages.yml"
    if not listing.exists():
        return False
    packages = read_yaml(listing).get("packages") or []
    is_due = len(list(packages_folder(root).glob("*/dbt_project.yml"))) < len(packages)
    return is_due and all("local" in package for package in packages)
