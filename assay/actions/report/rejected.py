"""A sample of the rejected rows, with the cells at fault."""

from assay.actions.report.facts import Cell, Facts, RejectedRow, Sample
from assay.actions.report.faults import at_fault
from assay.results.rules import built_columns
from assay.warehouse import Warehouse, fetch, literal, quoted

_MOST_ROWS = 1000
_MOST_PLAIN_COLUMNS = 12
_LONGEST_CELL = 80
_LONGEST_REASON = 400


def sample_rejected(warehouse: Warehouse, facts: Facts) -> Sample:
    """The latest day's rows come first, and each kind of fault takes its turn."""
    if not facts.figures.rows("rejected"):
        return Sample()
    dataset, table = facts.dataset, facts.dataset.tables["rejected"]
    columns = built_columns(warehouse, dataset, dataset.columns)
    lengths = dict.fromkeys(columns, _LONGEST_CELL)
    lengths |= dict.fromkeys(["failure_reason", "_raw_record"], _LONGEST_REASON)
    first_latest = literal(min(d.delivery_id for d in facts.latest))
    rows = fetch(warehouse, f"""
        with ranked as (
            select
                _delivery_id as _id,
                _source_row as _row,
                _delivery_id < {first_latest} as _is_old,
                row_number() over (
                    partition by _delivery_id < {first_latest}, failure_reasons
                    order by is_resolved, _delivery_id desc, _source_row
                ) as _turn
            from {table}
        ),
        chosen as (
            select * from ranked order by _is_old, _turn, _id desc, _row limit {_MOST_ROWS}
        )
        select
            _delivery_id, _source_file, _source_row, failure_reasons, is_resolved,
            {", ".join(_clipped(name, length) for name, length in lengths.items())}
        from {table} as rejected
        inner join chosen on _id = _delivery_id and _row = _source_row
        order by _is_old, _turn, _id desc, _row
    """)  # fmt: skip

    names = {name for row in rows for name in row["failure_reasons"]}
    blamed = {name: at_fault(dataset, [name]) for name in names}
    wanted = set(columns[:_MOST_PLAIN_COLUMNS]).union(dataset.key, *blamed.values())
    shown = [column for column in columns if column in wanted]
    sample = []
    for row in rows:
        rules = row["failure_reasons"]
        bad = set().union(*(blamed[name] for name in rules))
        cells = [Cell(row[column], column in bad) for column in shown]
        # A closing note may have too few fields, and is rejected only as not being data.
        is_unsplit = "row_is_well_formed" in rules or row["_raw_record"] is not None
        sample.append(
            RejectedRow(
                delivery_id=row["_delivery_id"],
                source_file=row["_source_file"],
                source_row=row["_source_row"],
                rules=rules,
                reason=row["failure_reason"],
                is_resolved=row["is_resolved"],
                cells=[] if is_unsplit else cells,
                record=row["_raw_record"],
            )
        )
    return Sample(shown, sample)


def _clipped(column: str, length: int) -> str:
    name = quoted(column)
    return f"if(length({name}) > {length}, substr({name}, 1, {length}) || '…', {name}) as {name}"
