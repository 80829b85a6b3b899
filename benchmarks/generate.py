"""Seeded dirty orders: `python -m benchmarks.generate FOLDER --rows N`."""

import argparse
from pathlib import Path

import duckdb

HEADER = "order_id,ordered_at,restaurant,campus_zone,order_total,delivery_minutes,status"

# Each draw is a slice of an MD5, so the files are the same on any machine and DuckDB version.
LINES = """
with numbered as (
    -- A repeat is a second copy of the row before it.
    select i, case when i > $first and md5_number_lower(concat($seed, 'r', i)) % 10000 < $repeats
        then i - 1 else i end as n
    from range($first, $last) as rows (i)
),
drawn as (
    select i, n, md5_number_lower(concat($seed, 'a', n)) as a,
        md5_number_upper(concat($seed, 'a', n)) as b
    from numbered
),
clean as (
    select i,
        case when b % 10000 < $bad then (b // 10000) % 8 end as fault,
        'O' || lpad(n::varchar, 9, '0') as id,
        timestamp '2026-01-01' + to_seconds((n // 3 + a % 600)::bigint) as ordered_at,
        ['Green Bowl', 'Pizza Lab', 'Curry Corner', 'Sushi Spot', 'Café Uno', 'Taco Stand',
            'Noodle Bar', 'Bagel Barn'][((a >> 10) % 8 + 1)::int] || ' ' || (a >> 14) % 25 as place,
        ['North', 'South', 'East', 'West'][((a >> 22) % 4 + 1)::int] as zone,
        ((300 + (a >> 26) % 6000) / 100)::decimal(12, 2) as total,
        5 + (a >> 44) % 70 as minutes,
        (b >> 20) % 100 as style,
        (b >> 32) % 100 as outcome
    from drawn
)
select concat_ws(',',
    case fault when 0 then '' else id end,
    case fault when 1 then 'not-a-date' else ordered_at::varchar end,
    case when fault = 2 then '' when style = 0 then '"' || place || ', Ltd"'
        when style = 1 then ' ' || place else place end,
    case fault when 3 then '' else zone end,
    case when fault = 4 then 'N/A' when fault = 5 then '-' || total
        when style >= 90 then '$' || total else total::varchar end,
    case fault when 6 then '' else minutes::varchar end,
    case when fault = 7 then 'lost' when outcome < 8 then 'cancelled'
        when outcome < 12 then 'Delivered' else 'delivered' end
) as "{header}"
from clean
order by i
"""


def generate(
    folder: Path,
    rows: int,
    *,
    files: int = 10,
    seed: int = 1,
    bad: float = 0.04,
    repeats: float = 0.01,
    first: int = 0,
) -> None:
    """Write orders numbered from `first`; `bad` and `repeats` are shares of the rows."""
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        for part in range(files):
            start, end = (first + rows * edge // files for edge in (part, part + 1))
            lines = db.sql(
                LINES.format(header=HEADER),
                params={
                    "seed": seed,
                    "first": start,
                    "last": end,
                    "bad": round(bad * 10000),
                    "repeats": round(repeats * 10000),
                },
            )
            path = folder / f"orders-{seed}-{start:010d}.csv"
            lines.write_csv(str(path), sep="\t", quotechar="", header=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--files", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bad", type=float, default=0.04)
    generate(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
