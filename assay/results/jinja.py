"""The questions that need dbt's graph or the macros. They are kept out of users' projects."""

from pathlib import Path
from typing import Any

from assay.dbt.session import DbtSession


def ask(dbt: DbtSession, name: str, /, **arguments: object) -> Any:
    """The JSON that `sql/<name>.sql` renders."""
    file = Path(__file__).parent / "sql" / f"{name}.sql"
    return dbt.evaluate(file.read_text(encoding="utf-8"), **arguments)
