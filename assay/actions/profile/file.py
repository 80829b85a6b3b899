"""Profiling a loose file, with the types that `assay add` would give it."""

from dataclasses import replace
from pathlib import Path

from assay.actions.sample import Inference, InferredColumn, SampleFile, scratch_project
from assay.actions.sample.inference import not_data_note
from assay.actions.sample.options import Options, check_choices
from assay.output.terminal import Activity, counted
from assay.results.profiling.measure import Plan, measure
from assay.results.profiling.model import Column, Profile
from assay.warehouse import open_warehouse, quoted


def profile_file(path: Path, options: Options, doing: Activity, *, raw: bool = False) -> Profile:
    with scratch_project(doing) as scratch:
        file = scratch.land(path, "profiled", options.encoding)
        choices = options.choices(file)
        inferred = scratch.infer(file, choices)
        check_choices(choices, inferred.columns)
        declared = [_declared(n, column, raw) for n, column in enumerate(inferred.columns, 1)]
        records = _records(file, inferred)
        plan = scratch.dbt().operation("profile_file", records=records, columns=declared)
        doing.show("Profiling")
        with open_warehouse(scratch.project) as warehouse:
            profile = measure(warehouse, Plan(**plan))

    names = {f"c{n}": c.header.strip() or c.name for n, c in enumerate(inferred.columns, 1)}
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


def _declared(number: int, column: InferredColumn, raw: bool) -> dict[str, object]:
    """A column in doubt stays text: the values that happen to read would give a false picture."""
    if raw or column.ambiguity or column.type == "varchar":
        return {"name": f"c{number}", "data_type": "varchar", "meta": {}}
    return {"name": f"c{number}", "data_type": column.type, "meta": {"assay": column.settings}}


def _records(file: SampleFile, inferred: Inference) -> str:
    cells = ", ".join(f"{quoted(c.name)} as c{n}" for n, c in enumerate(file.columns, 1))
    return f"select {cells} from {file.relation} where {inferred.is_data}"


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
