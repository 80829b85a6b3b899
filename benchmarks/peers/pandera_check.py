"""pandera on Polars, with the rules of orders.dqdl, on the file that is given."""

import sys

import pandera.polars as pa
import polars as pl
from pandera.errors import SchemaErrors

ORDERS = pa.DataFrameSchema(
    {name: pa.Column() for name in ("order_id", "ordered_at", "restaurant", "campus_zone")}
    | {name: pa.Column(checks=pa.Check.gt(0)) for name in ("order_total", "delivery_minutes")}
    | {"status": pa.Column(checks=pa.Check.isin(["delivered", "Delivered", "cancelled"]))}
)


def main() -> None:
    typed = pl.scan_csv(sys.argv[1], infer_schema=False).with_columns(
        pl.col("order_total").str.strip_prefix("$").cast(pl.Float64, strict=False),
        pl.col("delivery_minutes").cast(pl.Int32, strict=False),
    )
    try:
        ORDERS.validate(typed.collect(), lazy=True)
    except SchemaErrors as errors:
        print(f"{len(errors.failure_cases):,} failures")


if __name__ == "__main__":
    main()
