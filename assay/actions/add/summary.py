"""What `assay add` tells the user."""

from collections.abc import Iterator

from assay.actions.add.document import Draft
from assay.actions.add.placing import Destination
from assay.actions.sample import InferredColumn
from assay.actions.sample.inference import CONTRADICTIONS, not_data_note
from assay.output.privacy import shows_values
from assay.output.terminal import counted, say

_MOST_COLUMNS = 50
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


def show_draft(draft: Draft, destination: Destination, notes: list[str]) -> None:
    inference, columns = draft.inference, draft.inference.columns
    size = f"{counted(inference.rows, 'row')} and {counted(len(columns), 'column')}"
    separators = _SEPARATORS[draft.file.manifest.separator or ","]
    how = f", separated by {separators}" if len(columns) > 1 else ""
    say("Drafted ", (draft.name, "bold"), f" from {draft.file.path.name}: {size}{how}.")
    say()
    shown = [c for number, c in enumerate(columns) if number < _MOST_COLUMNS or c.unreadable]
    names, types = (max(len(getattr(c, part)) for c in shown) for part in ("name", "type"))
    for column in shown:
        remarks = "; ".join(_remarks(column))
        kind = column.type.ljust(types + 2) if remarks else column.type
        style = "yellow" if column.unreadable else "dim"
        say(f"  {column.name:{names}}  ", (kind, "cyan"), (remarks, style))
    if more := len(columns) - len(shown):
        say(f"  and {more:,} more")
    say()
    for note in (*_notes(draft), *notes):
        say(note)
    say(f"The columns and rules are in {destination.shown(destination.yaml_file)}.")
    say(f"The sample is {destination.shown(destination.inbox_file)}. Later files go beside it.")
    say()
    say(("Next: ", "dim"), "assay run")


def _remarks(column: InferredColumn) -> Iterator[str]:
    if column.type == "varchar" and "type" in column.evidence:
        yield column.evidence["type"]
    for setting, value in column.settings.items():
        yield f"{setting} " + (" ".join(value) if isinstance(value, list) else f'"{value}"')
    if "assumed" in column.evidence:
        yield column.evidence["assumed"]
    if column.missing:
        yield f"{column.missing:,} missing"
    if column.unreadable:
        examples = ", ".join(f'"{text[:30]}"' for text in column.unreadable_examples)
        yield (
            f"rejects {counted(column.unreadable, 'row')}"
            + f", such as {examples}" * shows_values()
        )


def _notes(draft: Draft) -> Iterator[str]:
    inference = draft.inference
    if inference.units_row:
        yield f"Row {inference.units_row:,} is units, not data, so it is rejected."
    if inference.not_data:
        yield f"Set aside: {not_data_note(list(inference.not_data))}."
    for row, finding in inference.not_data.items():
        if finding in CONTRADICTIONS:
            yield f"The sample will be held: row {row:,} {CONTRADICTIONS[finding]}."
    if inference.malformed:
        yield (
            f"{counted(inference.malformed, 'row does', 'rows do')} not fit the header, and will "
            "be rejected."
        )
    if draft.guessed_key:
        yield (
            f"{draft.guessed_key} looks like a key. It is off until you uncomment `key`. "
            "Until you decide, a file that repeats one of its values is held."
        )
    if draft.feed == "snapshot":
        yield f"Each file is the whole table, with the key {' and '.join(draft.key)}."
    if draft.suggested:
        yield f"It has {counted(draft.suggested, 'suggested rule')}, set only to warn."
