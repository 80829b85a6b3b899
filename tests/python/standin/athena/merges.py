"""Fails the MERGE statements that Trino runs, and that are reported to fail on Athena."""

from collections.abc import Iterator

from standin.athena.errors import FailedError
from standin.athena.tokens import Token

# apache/iceberg, issue 10294.
MAX_COLUMNS_WITH_TWO_CLAUSES = 321
_NESTED = ("array", "map", "struct")


def check(tokens: list[Token], entry: dict) -> None:
    """`entry` is the target table's, in Glue."""
    types = {column["Name"]: column["Type"] for column in entry["StorageDescriptor"]["Columns"]}
    outer = list(_outside_brackets(tokens))
    if sum(token.text == "matched" for token in outer) > 1 and (
        len(types) > MAX_COLUMNS_WITH_TWO_CLAUSES
    ):
        raise FailedError(
            f"GENERIC_INTERNAL_ERROR: MERGE with two WHEN clauses on {len(types)} columns"
        )
    for before, column, sign, value in zip(outer, outer[1:], outer[2:], outer[3:], strict=False):
        is_set = before.text in ("set", ",") and sign.text == "="
        # aws/aws-sdk-pandas, issue 3018.
        if is_set and types.get(column.value, "").startswith(_NESTED) and value.text != "cast":
            raise FailedError(f"Query timeout: MERGE sets {column.value} without a cast")


def _outside_brackets(tokens: list[Token]) -> Iterator[Token]:
    depth = 0
    for token in tokens:
        depth -= token.text in (")", "]")
        if depth == 0:
            yield token
        depth += token.text in ("(", "[")
