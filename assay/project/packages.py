"""dbt packages that are folders on this machine."""

from pathlib import Path

from assay.project.profiles import read_yaml


def lacks_local_packages(root: Path) -> bool:
    """Whether `dbt deps` is due and needs no network."""
    listing = root / "packages.yml"
    if not listing.exists():
        return False
    packages = read_yaml(listing).get("packages") or []
    folder = read_yaml(root / "dbt_project.yml").get("packages-install-path", "dbt_packages")
    is_due = len(list((root / folder).glob("*/dbt_project.yml"))) < len(packages)
    return is_due and all("local" in package for package in packages)
