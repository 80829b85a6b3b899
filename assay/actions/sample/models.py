"""The files that make a dataset, beside its YAML."""

from collections.abc import Sequence
from pathlib import Path

BRONZE_SCHEMA = "{{ target.schema if target.type == 'duckdb' else var('assay_bronze_schema') }}"


def model_files(name: str, lookups: Sequence[str] = ()) -> dict[Path, str]:
    """By path within the dataset's folder."""
    refs = ", ".join(f"ref('{lookup}')" for lookup in lookups)
    calls = {"verdicts": f"lookups=[{refs}]" if refs else "", "silver": "", "rejected": ""}
    return {
        Path(f"{role}_{name}.sql"): f"{{{{ assay.{role}({arguments}) }}}}\n"
        for role, arguments in calls.items()
    }
