"""Turns Trino's results into pages of Athena's."""

import base64
from typing import Any

from standin.trino_client import Result

PAGE_ROWS = 1000


def page(result: Result, with_header: bool, start: int, size: int) -> dict[str, Any]:
    """The header counts as a row, as it does on Athena."""
    signatures = [column["typeSignature"] for column in result.columns]
    end = start + size
    rows = [
        [
            None if value is None else _text(value, kind)
            for value, kind in zip(row, signatures, strict=True)
        ]
        for row in result.rows[max(start - with_header, 0) : end - with_header]
    ]
    if with_header and start == 0:
        rows.insert(0, [column["name"] for column in result.columns])
    return {
        "ResultSet": {
            "Rows": [{"Data": [_datum(text) for text in row]} for row in rows],
            "ResultSetMetadata": {"ColumnInfo": [_column_info(c) for c in result.columns]},
        },
        "UpdateCount": result.update_count or 0,
        "NextToken": str(end) if end < len(result.rows) + with_header else None,
    }


def _datum(text: str | None) -> dict[str, str]:
    return {} if text is None else {"VarCharValue": text}


def _column_info(column: dict) -> dict[str, Any]:
    signature = column["typeSignature"]
    numbers = [item["value"] for item in signature["arguments"] if item["kind"] == "LONG"]
    precision, scale = [*numbers, 0, 0][:2]
    return {
        "CatalogName": "hive",
        "Name": column["name"],
        "Label": column["name"],
        "Type": "float" if signature["rawType"] == "real" else signature["rawType"],
        "Precision": precision,
        "Scale": scale,
        "Nullable": "UNKNOWN",
    }


def _text(value: Any, signature: dict) -> str:
    if value is None:
        return "null"
    inner = [argument["value"] for argument in signature["arguments"]]
    match signature["rawType"]:
        case "boolean":
            return str(value).lower()
        case "varbinary":
            return base64.b64decode(value).hex(" ")
        case "array":
            return "[" + ", ".join(_text(item, inner[0]) for item in value) + "]"
        case "map":
            pairs = (f"{key}={_text(item, inner[1])}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        case "row":
            pairs = (
                f"{field.get('fieldName', {}).get('name', f'field{index}')}="
                + _text(value[index], field["typeSignature"])
                for index, field in enumerate(inner)
            )
            return "{" + ", ".join(pairs) + "}"
    return str(value)
