"""Which types Athena can store in each kind of relation."""

import re

from standin.athena.errors import FailedError

# A type's name is followed by a bracket, a comma or nothing; a row field's name never is.
_QUERY_ONLY = r"time|json|uuid|ipaddress|unknown|hyperloglog|qdigest|tdigest|\w*geometry"
_NOWHERE = rf"with time zone|interval \w+ to \w+|varchar\(0\)|\b(?:{_QUERY_ONLY})(?=[(),]|$)"
_HIVE = re.compile(rf"{_NOWHERE}|timestamp\((?!3\))", re.IGNORECASE)
_ICEBERG = re.compile(
    rf"{_NOWHERE}|timestamp\((?!6\))|\b(?:tinyint|smallint|char)(?=[(),]|$)", re.IGNORECASE
)


def check_iceberg(columns: list[tuple[str, str]]) -> None:
    _check(columns, _ICEBERG, "Iceberg", "MICROSECONDS")


def check_hive(columns: list[tuple[str, str]]) -> None:
    """Views have the types of Hive tables."""
    _check(columns, _HIVE, "Hive", "MILLISECONDS")


def _check(columns: list[tuple[str, str]], refused: re.Pattern, kind: str, precision: str) -> None:
    for name, trino_type in columns:
        found = refused.search(re.sub(r'"[^"]*"', "_", trino_type))
        if found and found[0] == "timestamp(" and "time zone" not in trino_type:
            raise FailedError(
                f"NOT_SUPPORTED: Incorrect timestamp precision for {trino_type};"
                f" the configured precision is {precision}; column name: {name}"
            )
        if found:
            raise FailedError(
                f"NOT_SUPPORTED: Unsupported {kind} type: {trino_type}; column name: {name}"
            )
