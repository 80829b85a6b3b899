"""Profiling a loose file, with the types that `assay add` would give it."""

from dataclasses import replace
from pathlib import Path

from assay.actions.sample import Inference, InferredColumn, SampleFile, sample_project
from assay.actions.sample.inference import Inferrer, not_data_note
from assay.actions.sample.options import Options, check_choices
from assay.actions.sample.warm import Scratch, open_scratch
from assay.output.terminal import Activity, counted
from assay.results.profiling.measure import measure
from assay.results.profiling.model import Column, Profile
from assay.results.profiling.queries import plan_profile
from assay.warehouse import quoted


def profile_file(path: Path, options: Options, doing: Activity, *, raw: bool = False) -> Profile:
    with sample_project(doing) as samples:
        file = samples.land(path, "profiled", options)
        choices = options.choices(file)
        doing.show("Working out the types")
        with open_scratch(file, keeps_rows=True) as scratch:
            inferred = Inferrer(file).infer_in(scratch, choices)
            check_choices(choices, inferred.columns)
            doing.show("Profiling")
            profile = _measure(scratch, file, inferred, raw)

    names = {column.name: column.header.strip() or column.name for column in inferred.columns}
    return replace(
        profile,
        source=str(path),
        columns=[
            _completed(column, names[column.name], found, inferred.rows)
            for column, found in zip(profile.columns, inferred.columns, strict=True)
        ],
        correlations=[
            replace(pair, first=names[pair.first], second=names[pair.second])
            for pair in profile.correlations
        ],
        notes=_notes(inferred, raw),
    )


def _measure(scratch: Scratch, file: SampleFile, inferred: Inference, raw: bool) -> Profile:
    """From the tables that working out the types has left."""
    # A column in doubt stays text: the values that happen to read would give a false picture.
    types = {c.name: "varchar" if raw or c.ambiguity else c.type for c in inferred.columns}
    scratch.count_cells(inferred.is_data)
    texts = "select col + 1 as col, text as v, n from cells where text is not null"
    plan = plan_profile("", "sample_rows", types, texts=texts)
    return measure(scratch.query, replace(plan, distinct_rows=_distinct(file, inferred)))


def _distinct(file: SampleFile, inferred: Inference) -> str:
    """Rows are compared as text, and whole only where their hash repeats."""
    cells = ", ".join(quoted(column.name) for column in file.columns)
    records = f"(select {cells} from {file.relation} where {inferred.is_data})"
    return f"""
        create temporary table repeated as
        from (select hash({cells}) as _hash from {records})
        qualify _hash = lag(_hash) over (order by _hash);

        select {inferred.rows} - coalesce(sum(_copies - 1), 0)
        from (
            select *, count(*) as _copies from {records}
            where hash({cells}) in (from repeated)
            group by all
        )"""


def _completed(column: Column, name: str, inferred: InferredColumn, rows: int) -> Column:
    """Add what was learnt of the text before it was cast."""
    unreadable = 0 if column.type == "varchar" else inferred.unreadable
    texts = rows - inferred.empty
    return replace(
        column,
        name=name,
        missing=column.missing - unreadable,
        unreadable=unreadable,
        unreadable_examples=inferred.unreadable_examples if unreadable else [],
        reads_as={kind: count / texts for kind, count in inferred.reads_as.items() if texts},
    )


def _notes(inferred: Inference, raw: bool) -> list[str]:
    notes = ["Every column is read as text." if raw else "Types are inferred from the whole file."]
    if inferred.malformed:
        notes.append(f"Left out: {counted(inferred.malformed, 'malformed record')}.")
    if inferred.units_row:
        notes.append(f"Left out: the units, in row {inferred.units_row}.")
    if inferred.not_data:
        notes.append(f"Left out: {not_data_note(list(inferred.not_data))}.")
    for column in inferred.columns:
        if (doubt := column.ambiguity) and not raw:
            ways = " or ".join(doubt.flags(column.name))
            notes.append(
                f"{column.header.strip() or column.name} could be read in more than one way, "
                f"so it is left as text. Settle it with {ways}."
            )
    return notes
