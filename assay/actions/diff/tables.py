"""Comparing a gold model or a lookup, row by row."""

from dataclasses import replace
from typing import Any

from assay.actions.diff.engine import Column, Engine, Pair, retyped
from assay.actions.diff.findings import Figure, Sample, TableDiff, TableRow, presence_of
from assay.actions.diff.grain import find_grain, is_additive
from assay.warehouse import quoted
from assay.warehouse.sql_types import NUMBERS

# A sum of floating-point numbers depends on the order that they were added in.
_NOISE = 1e-12


def compare_table(engine: Engine, name: str, base: Any, head: Any, examples: int) -> TableDiff:
    """`base` and `head` are dbt's nodes. One of them may be None."""
    before, after = (engine.columns(node.relation_name) if node else {} for node in (base, head))
    pairs = engine.pairs(before, after)
    grain = find_grain(engine, base, head, pairs) if pairs else None
    labels = {pair.name for pair in grain or []}
    old_rows, old = _totals(engine, base, before, labels)
    new_rows, new = _totals(engine, head, after, labels)
    totals = [Figure(column, old.get(column), new.get(column)) for column in new | old]
    found = TableDiff(name, presence_of(base, head), Figure("rows", old_rows, new_rows), totals)
    if not (base and head):
        return found

    found = replace(found, columns=retyped(before, after))
    if not pairs:
        return replace(found, gone=Sample(old_rows or 0), appeared=Sample(new_rows or 0))
    keys = pairs if grain is None else grain
    values = [pair for pair in pairs if pair not in keys]
    matched = _matched(base.relation_name, head.relation_name, keys, values)
    changed, appeared, gone = _samples(engine, matched, keys, values, examples)
    names = None if grain is None else [pair.name for pair in grain]
    return replace(found, grain=names, changed=changed, appeared=appeared, gone=gone)


def _totals(
    engine: Engine, node: Any, columns: dict[str, Column], grain: set[str]
) -> tuple[int | None, dict[str, Any]]:
    if node is None:
        return None, {}
    sums = {
        name: f"sum({quoted(column.name)})"
        for name, column in columns.items()
        if column.family in NUMBERS and is_additive(name) and name not in grain
    }
    wanted = ", ".join(["count(*)", *sums.values()])
    count, *totals = next(engine.warehouse.query(f"select {wanted} from {node.relation_name}")[1])
    rounded = (float(f"{total:.12g}") if isinstance(total, float) else total for total in totals)
    return count, dict(zip(sums, rounded, strict=True))


def _matched(base: str, head: str, keys: list[Pair], values: list[Pair]) -> str:
    """One row for each key, with both sides' values. Unlike a join, grouping matches NULLs."""
    grain = [f"key_{n}" for n in range(len(keys))]
    old = ["1 as surplus", *(f"{pair.before} as key_{n}" for n, pair in enumerate(keys))]
    new = ["-1", *(pair.after for pair in keys)]
    kept, tests = ["sum(surplus) as surplus", *grain], []
    for n, pair in enumerate(values):
        old += [f"{pair.before} as base_{n}", f"null as head_{n}"]
        new += ["null", pair.after]
        kept += [f"any_value(base_{n}) as base_{n}", f"any_value(head_{n}) as head_{n}"]
        tests.append(_differs(pair, n))
    return f"""
        select
            *,
            {"".join(f"{test} as differs_{n}, " for n, test in enumerate(tests))}
            case
                when surplus > 0 then 'gone'
                when surplus < 0 then 'appeared'
                when {" or ".join(tests) or "false"} then 'changed'
            end as way
        from (
            select {", ".join(kept)}
            from (
                select {", ".join(old)} from {base} as base
                union all
                select {", ".join(new)} from {head} as head
            ) as both_sides
            {"group by " + ", ".join(grain) if grain else ""}
        ) as grouped"""


def _differs(pair: Pair, n: int) -> str:
    test = f"base_{n} is distinct from head_{n}"
    if pair.is_number and "float" in pair.families:
        test += f" and not coalesce({_movement(n)} < {_NOISE}, false)"
    return f"({test})"


def _movement(n: int) -> str:
    """From 0 to 1, whatever the figure's size."""
    before, after = f"cast(base_{n} as double)", f"cast(head_{n} as double)"
    return f"abs({after} - {before}) / nullif(abs({after}) + abs({before}), 0)"


def _samples(
    engine: Engine, matched: str, keys: list[Pair], values: list[Pair], examples: int
) -> list[Sample[TableRow]]:
    """The rows that change, appear and go. Those that move most come first."""
    moves = [f"coalesce({_movement(n)}, 0)" for n, pair in enumerate(values) if pair.is_number]
    order = [f"{' + '.join(moves)} desc"] * bool(moves)
    order += [f"key_{n} nulls last" for n in range(len(keys))]
    rows = engine.fetch(f"""
        select * from (
            select
                *,
                sum(greatest(abs(surplus), 1)) over (partition by way) as total,
                row_number() over (partition by way order by {", ".join(order) or "way"}) as nth
            from ({matched}) as compared
            where way is not null
        ) as ranked
        where nth <= {max(examples, 1)}
        order by nth""")

    def example(row: dict[str, Any]) -> TableRow:
        return TableRow(
            {pair.name: row[f"key_{n}"] for n, pair in enumerate(keys)},
            [
                Figure(pair.name, row[f"base_{n}"], row[f"head_{n}"])
                for n, pair in enumerate(values)
                if row[f"differs_{n}"]
            ],
        )

    ways = ([row for row in rows if row["way"] == way] for way in ("changed", "appeared", "gone"))
    return [
        Sample(found[0]["total"] if found else 0, [example(row) for row in found[:examples]])
        for found in ways
    ]
