"""What the docs site says of a drafted dataset's tables and bookkeeping columns."""

from collections.abc import Iterator
from pathlib import Path

from assay.actions.sample.models import BRONZE_SCHEMA
from assay.project.bundle import BUNDLE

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
    yield "sources:"
    yield "  - name: bronze"
    yield f'    schema: "{BRONZE_SCHEMA}"'
    yield "    tables:"
    yield f"      - name: bronze_{name}"
    yield "        description: One row per record as it came, with every source column as text."
    yield "        columns:"
    yield from (f"          {line}" for line in as_text)
    yield from _described(10, *_LINEAGE, "_landed_at", "_parse_error", "_raw_record")


def ledger_file(name: str) -> dict[Path, str]:
    """Every dataset's ledger has the columns of the example's."""
    text = (BUNDLE / "models/orders/verdicts_orders.yml").read_text(encoding="utf-8")
    return {Path(f"verdicts_{name}.yml"): text.replace("verdicts_orders", f"verdicts_{name}")}
