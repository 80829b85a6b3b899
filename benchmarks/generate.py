"""Seeded dirty orders: `python -m benchmarks.generate INBOX --shape NAME --size N`."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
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
    select i, a,
        case when b % 10000 < $bad then (b // 10000) % 8 end as fault,
        'O' || lpad(({key})::varchar, 9, '0') as id,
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
    case fault when 1 then 'not-a-date' else {time} end,
    case when fault = 2 then '' when style = 0 then '"' || place || ', Ltd"'
        when style = 1 then ' ' || place else place end,
    case fault when 3 then '' else zone end,
    case when fault = 4 then 'N/A' when fault = 5 then '-' || total
        when style >= 90 then '$' || total else total::varchar end,
    case fault when 6 then '' else minutes::varchar end,
    case when fault = 7 then 'lost' when outcome < 8 then 'cancelled'
        when outcome < 12 then 'Delivered' else 'delivered' end{extras}
) as "{header}"
from clean
order by i
"""


# The SQL for a column beyond the seven, by its type. They take turns.
EXTRA_TYPES = {
    "integer": "(a >> {}) % 1000",
    "varchar": "'code ' || (a >> {}) % 97 || repeat(md5(i::varchar), {repeats})",
    "decimal(12, 2)": "((a >> {}) % 9000 / 100)::decimal(12, 2)",
    "date": "date '2026-01-01' + ((a >> {}) % 365)::int",
}


@dataclass(frozen=True)
class Style:
    bad: float = 0.04
    repeats: float = 0.01
    """With `bad`, a share of the rows."""
    has_one_key: bool = False
    time_format: str = "%Y-%m-%d %H:%M:%S"
    date_order: str | None = None
    extra_columns: int = 0
    cell_bytes: int = 0
    """What each extra column of text has beside its code."""
    suffix: str = ".csv"

    def sql(self) -> str:
        numbers, kinds = range(self.extra_columns), list(EXTRA_TYPES.values())
        extras = (
            kinds[n % len(kinds)].format(n % 47, repeats=self.cell_bytes // 32) for n in numbers
        )
        return LINES.format(
            header=HEADER + "".join(f",extra_{number}" for number in numbers),
            key="0" if self.has_one_key else "n",
            time=f"strftime(ordered_at, '{self.time_format}')",
            extras="".join(f", {extra}" for extra in extras),
        )


USUAL = Style()


@dataclass(frozen=True)
class Shape:
    """An inbox, with this many rows and files in each dataset."""

    rows: int
    files: int = 10
    datasets: int = 1
    style: Style = USUAL

    @property
    def dataset_names(self) -> list[str]:
        return ["orders", *(f"orders_{number}" for number in range(2, self.datasets + 1))]

    def write(self, inbox: Path, first: int = 0) -> None:
        for name in self.dataset_names:
            generate(inbox / name, self.rows, files=self.files, first=first, style=self.style)


# By name: what its size counts, its full size, and the shape of a given size.
SHAPES: dict[str, tuple[str, int, Callable[[int], Shape]]] = {
    "usual": ("rows", 10_000_000, Shape),
    "one-file": ("rows", 10_000_000, lambda n: Shape(n, files=1)),
    "small-files": ("files", 5000, lambda n: Shape(100 * n, files=n)),
    "gzip": ("rows", 10_000_000, lambda n: Shape(n, style=Style(suffix=".csv.gz"))),
    "wide": ("rows", 500_000, lambda n: Shape(n, style=Style(extra_columns=193))),
    "long-cells": (
        "rows",
        1000,
        lambda n: Shape(n, files=1, style=Style(extra_columns=2, cell_bytes=10**6)),
    ),
    "bad-rows": ("rows", 10_000_000, lambda n: Shape(n, style=Style(bad=0.4))),
    "slow-dates": (
        "rows",
        10_000_000,
        lambda n: Shape(n, style=Style(time_format="%-d %b %Y %-I:%M:%S %p")),
    ),
    "day-first": (
        "rows",
        10_000_000,
        lambda n: Shape(n, style=Style(time_format="%d/%m/%Y %-H:%M:%S", date_order="dmy")),
    ),
    "one-key": ("rows", 1_000_000, lambda n: Shape(n, style=Style(has_one_key=True))),
    "daily": ("days", 365, lambda n: Shape(10_000 * n, files=n)),
    "ten-datasets": ("rows each", 1_000_000, lambda n: Shape(n, datasets=10)),
}


def generate(
    folder: Path,
    rows: int,
    *,
    files: int = 10,
    seed: int = 1,
    first: int = 0,
    style: Style = USUAL,
) -> None:
    """Write orders numbered from `first`."""
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        for part in range(files):
            start, end = (first + rows * edge // files for edge in (part, part + 1))
            lines = db.sql(
                style.sql(),
                params={
                    "seed": seed,
                    "first": start,
                    "last": end,
                    "bad": round(style.bad * 10000),
                    "repeats": round(style.repeats * 10000),
                },
            )
            path = folder / f"orders-{seed}-{start:010d}{style.suffix}"
            lines.write_csv(str(path), sep="\t", quotechar="", header=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inbox", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="usual")
    parser.add_argument("--size", type=int, help="rows, or for two of the shapes files or days")
    options = parser.parse_args()
    _, full_size, of_size = SHAPES[options.shape]
    of_size(options.size or full_size).write(options.inbox)


if __name__ == "__main__":
    main()
