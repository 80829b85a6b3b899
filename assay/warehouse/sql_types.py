"""The families of column types, as a dataset's YAML, DuckDB or Athena spells them."""

import re

_FAMILIES = {
    "nested": r"(array|map|row|struct|union)\(.*|json|.*\]",
    "whole": r"u?(tiny|small|big|huge)?int(eger)?",
    "decimal": r"(decimal|numeric).*",
    "float": r"double.*|real|float",
    "time": r"date(time)?|timestamp(_\w+|\(\d+\))?",
    "zoned": r"timestamp.*",
    "text": r"(var)?char.*|string|text|enum.*",
    "boolean": r"bool(ean)?",
}
NUMBERS = {"whole", "decimal", "float"}


def family_of(sql_type: str) -> str:
    """A type such as uuid is a family of its own."""
    name = sql_type.strip().lower()
    return next((f for f, types in _FAMILIES.items() if re.fullmatch(types, name)), name)
