"""The engines' errors, each with its fix. Most come through dbt, as text with no type or code."""

import re
from pathlib import Path

from assay.aws.errors import with_fix

_DAMAGED_WAREHOUSE = re.compile(
    r'"([^"]*)" exists, but it is not a valid DuckDB database file'
    r'|Could not read enough bytes from file "([^"]*\.duckdb)"'
    r"|Corrupt database file"
)


def explain_failure(message: str) -> str:
    """Add the fix to an engine's error, where there is a known one."""
    if found := re.search(
        r'Could not set lock on file "(.*?)".*?(\(PID \d+\))?( by user|\. See|$)', message
    ):
        holder = f"another program {found[2]}" if found[2] else "another program"
        return (
            f"{Path(found[1]).name} is open in {holder}. Close it or let it finish, then try again."
        )
    if found := _DAMAGED_WAREHOUSE.search(message):
        name = Path(found[1] or found[2] or "the DuckDB warehouse").name
        return (
            f"{name} is damaged. Restore it, or move it away: `assay run` rebuilds the tables from "
            "Bronze, all but your own snapshots and incremental history."
        )
    if found := re.search(r"depends on a node named 'verdicts_(\w+)'", message):
        return (
            f"{message}. If {found[1]} is gone, take it out of `assay_datasets` in dbt_project.yml."
        )
    if "No space left on device" in message or "File too large" in message:
        return f"{message}\nFree some space and run again. Nothing is lost."
    return with_fix(message)
