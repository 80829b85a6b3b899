"""Soda Core on DuckDB, with the rules of orders.dqdl, on the file that is given."""

import os
import sys
from pathlib import Path

import duckdb

TYPED = """
create table orders as
select * replace (
    try_cast(ltrim(order_total, '$') as decimal(12, 2)) as order_total,
    try_cast(delivery_minutes as integer) as delivery_minutes
)
from read_csv(?, all_varchar = true)
"""


def main() -> None:
    # Soda reads this as it is imported.
    os.environ["SODA_CORE_TELEMETRY_ENABLED"] = "false"
    from soda_core.contracts import verify_contract_locally
    from soda_duckdb import DuckDBDataSource

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute(TYPED, [sys.argv[1]])
    result = verify_contract_locally(
        data_sources=[DuckDBDataSource.from_existing_cursor(db, name="duckdb")],
        contract_file_path=str(Path(__file__).with_name("soda_contract.yml")),
    )
    if result.has_errors:
        sys.exit(result.get_errors_str())
    print(f"{result.number_of_checks_failed} of {result.number_of_checks} rules failed")


if __name__ == "__main__":
    main()
