"""What the user decides, by flag or by answering a question."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from assay.actions.sample import Choices, InferredColumn, SampleFile
from assay.actions.sample.columns import flag_of
from assay.output.errors import CannotRun
from assay.output.privacy import shows_values
from assay.output.terminal import err, say
from glue_ingest.formats.names import match_key

_VALUES = {
    "date_order": {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"},
    "decimal_mark": {".": ".", ",": ",", "point": ".", "comma": ","},
}


@dataclass(frozen=True)
class Options:
    key: Sequence[str] = ()
    encoding: str | None = None
    date_order: Sequence[str] = ()
    decimal_mark: Sequence[str] = ()
    rules: Path | None = None

    def key_columns(self, file: SampleFile) -> list[str]:
        texts = [
            part
            for text in self.key
            for part in ([text] if text in file.manifest.header else text.split(","))
        ]
        return list(dict.fromkeys(_column("--key", text, [file]) for text in texts))

    def choices(self, *files: SampleFile) -> Choices:
        """A flag may name a column of any of the files."""
        return Choices(
            _chosen("date_order", self.date_order, files),
            _chosen("decimal_mark", self.decimal_mark, files),
        )


def _chosen(setting: str, given: Sequence[str], files: Sequence[SampleFile]) -> dict[str, str]:
    flag, values = flag_of(setting), _VALUES[setting]
    chosen: dict[str, str] = {}
    for text in given:
        column, _, word = text.rpartition("=")
        if not (value := values.get(word.strip().lower())):
            allowed = " ".join(values)
            raise CannotRun(f"{flag} {text}: give one of these, alone or after COLUMN=: {allowed}")
        if chosen.setdefault(column and _column(flag, column, files), value) != value:
            raise CannotRun(f"{flag} has two values. Give each its column, as COLUMN={word}.")
    return chosen


def _column(flag: str, text: str, files: Sequence[SampleFile]) -> str:
    """The column that has this name or header."""
    names = [column.name for file in files for column in file.columns]
    headers = [header for file in files for header in file.manifest.header]
    pairs = [*zip(names, names, strict=True), *zip(headers, names, strict=True)]
    for compared in (str.strip, match_key):
        for known, name in pairs:
            if text.strip() and compared(known) == compared(text):
                return name
    raise CannotRun(
        f'{flag} names "{text}", which is not a column of {files[0].path.name}. '
        f"It has: {', '.join(names)}."
    )


def check_choices(choices: Choices, columns: list[InferredColumn]) -> None:
    for setting in _VALUES:
        for column in columns:
            if column.name in getattr(choices, setting) and setting not in column.settings:
                raise CannotRun(
                    f"{flag_of(setting)} names {column.name}, whose values are read as "
                    f"{column.type}. Leave that column out."
                )


def settle(choices: Choices, columns: list[InferredColumn], file: Path) -> Choices:
    """Ask about each ambiguous column. With nobody to ask, name the flags."""
    doubts = {column.name: column.ambiguity for column in columns if column.ambiguity}
    answers = {setting: dict(getattr(choices, setting)) for setting in _VALUES}
    if sys.stdin is None or not sys.stdin.isatty():
        lines = [f"{file} can be read in more than one way. Add a flag for each column:"]
        for name, doubt in doubts.items():
            for choice, reading in zip(doubt.flags(name), doubt.readings.values(), strict=True):
                lines.append(f"  {choice}   if {reading}" if shows_values() else f"  {choice}")
        raise CannotRun("\n".join([*lines, "Leave the column's name out to answer for them all."]))
    for name, doubt in doubts.items():
        say((name, "bold"), " can be read in more than one way:", console=err)
        for value, reading in doubt.readings.items():
            say("  ", (value, "bold"), f"   {reading}" * shows_values(), console=err)
        answers[doubt.setting][name] = click.prompt(
            f"Its {doubt.setting.replace('_', ' ')}",
            type=click.Choice(list(doubt.readings), case_sensitive=False),
            show_choices=False,
            err=True,
        )
    return Choices(**answers)
