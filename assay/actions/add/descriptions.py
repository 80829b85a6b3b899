"""What the docs site says of a drafted dataset's tables and bookkeeping columns."""

from collections.abc import Iterator

from assay.actions.sample.models import BRONZE_SCHEMA

_LINEAGE = ["_delivery_id", "_source_file", "_source_row"]


def doc(name: str) -> str:
    """One of the package's doc blocks."""
    return f"{{{{ doc('assay', '{name}') }}}}"


def _described(depth: int, *names: str) -> list[str]:
    return [
        f'{" " * depth}- {{name: {name}, description: "{doc(name.lstrip("_"))}"}}' for name in names
    ]


SILVER_LINEAGE = [
    "      # Assay adds these columns. They are listed for the docs site.",
    *_described(6, *_LINEAGE, "_warnings"),
]


def other_tables(name: str, columns: list[str]) -> Iterator[str]:
    """The rest of the dataset's YAML, after silver. `columns` are names as YAML spells them."""
    as_text = [f"- {{name: {column}, description: The text as it came.}}" for column in columns]
    yield f"  - name: rejected_{name}"
    yield "    description: One row per rejected record, with its raw text and every reason."
    yield "    columns:"
    yield from (f"      {line}" for line in as_text)
    yield from _described(
        6, *_LINEAGE, "_raw_record", "failure_reasons", "failure_reason", "is_resolved"
    )
    yield ""
    yield f"  - name: verdicts_{name}"
    yield f'    description: "{doc("verdicts")}"'
    yield "    columns:"
    yield from (f'      - {{name: {column}, description: "{doc("typed")}"}}' for column in columns)
    yield from _described(6, "_batch", "_delivery", "_source_row", "_is_data", "_is_valid")
    yield from _described(6, "_failure_reasons", "_warnings")
    yield ""
    yield "sources:"
    yield "  - name: bronze"
    yield f'    schema: "{BRONZE_SCHEMA}"'
    yield "    tables:"
    yield f"      - name: bronze_{name}"
    yield "        description: One row per record as it came, with every source column as text."
    yield "        columns:"
    yield from (f"          {line}" for line in as_text)
    yield from _described(10, *_LINEAGE, "_landed_at", "_parse_error", "_raw_record")
