"""Keeping Iceberg tables small."""

from collections.abc import Iterator

from assay.aws.account import Account
from assay.output.errors import CannotRun
from assay.warehouse.athena import Athena, QueryFailed

# OPTIMIZE rewrites 100 partitions a run, and VACUUM deletes 20,000 files.
_MOST_RUNS = 200


def iceberg_tables(account: Account, schema: str) -> Iterator[str]:
    """A double underscore marks a build's scratch table, or an incremental model's note."""
    pages = account.client("glue").get_paginator("get_tables")
    for page in pages.paginate(DatabaseName=schema):
        for table in page["TableList"]:
            is_iceberg = table.get("Parameters", {}).get("table_type", "").lower() == "iceberg"
            if is_iceberg and "__" not in table["Name"].removesuffix("__built"):
                yield table["Name"]


def compact(athena: Athena, table: str) -> None:
    # Neither statement takes a name in double quotes.
    for sql in (f"optimize {table} rewrite data using bin_pack", f"vacuum {table}"):
        for runs_left in reversed(range(_MOST_RUNS)):
            try:
                athena.execute(sql)
                break
            except QueryFailed as error:
                if not (runs_left and error.code.endswith("_MORE_RUNS_NEEDED")):
                    raise CannotRun(f"`{sql}` failed: {error}") from error
