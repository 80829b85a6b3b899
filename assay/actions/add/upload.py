"""A file that is to become a dataset: its first rows at once, and then what it leaves open."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq
from slugify import slugify

from assay.actions.add.rules import evident_key
from assay.actions.sample import Inference, SampleFile
from assay.actions.sample.files import land_file
from assay.actions.sample.inference import Inferrer
from assay.actions.sample.layout import Question
from assay.actions.sample.options import Options, with_layout
from assay.output.errors import CannotRun
from assay.output.formats import PAGE_ROWS
from assay.output.terminal import activity, counted


@dataclass
class Landed:
    file: SampleFile
    rows: list[dict[str, Any]]
    """The first of them."""
    folder: TemporaryDirectory[str]
    inferrer: Inferrer | None = field(default=None, repr=False)

    def infer(self, options: Options) -> Inference:
        """From every row, as `assay add` will."""
        self.inferrer = self.inferrer or Inferrer(self.file)
        return self.inferrer.infer(options.choices(self.file))


def land_upload(path: Path, options: Options) -> Landed:
    """Raises a `Question` if the file has more than one table, or header."""
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    with activity() as doing:
        bronze = Path(folder.name, "upload")
        file = land_file(path, path.name, bronze, options, doing, is_whole=False)
    if not file.manifest.rows_read:
        raise CannotRun(f"{path.name} has a header and no rows. Give a sample that has rows.")
    with pq.ParquetFile(file.rows) as rows:
        return Landed(file, next(rows.iter_batches(PAGE_ROWS)).to_pylist(), folder)


def answers_to(question: Question, path: Path, options: Options) -> dict[str, tuple[Options, str]]:
    """For each choice, the options that make it and the columns that the table then has."""
    found = {}
    for choice in question.doubt.choices:
        chosen = with_layout(options, question.doubt.setting, choice)
        try:
            file = land_upload(path, chosen).file
            evidence = (
                f"{counted(file.manifest.rows_read, 'row')} of {', '.join(file.manifest.header)}"
            )
        except CannotRun as error:
            evidence = str(error).partition("\n")[0].removeprefix(f"{path.name}: ")
        found[choice] = chosen, evidence
    return found


def with_choice(options: Options, setting: str, column: str, value: str) -> Options:
    others = [given for given in getattr(options, setting) if not given.startswith(f"{column}=")]
    chosen: dict[str, Any] = {setting: (*others, f"{column}={value}")}
    return replace(options, **chosen)


def key_evidence(inference: Inference) -> dict[str, str]:
    """By column, how well it would do as the key. The likeliest is first."""
    likely, found = evident_key(inference), {}
    for column in sorted(inference.columns, key=lambda c: (c is not likely, -c.distinct)):
        repeats = inference.rows - column.empty - column.distinct
        faults = [f"{repeats:,} repeated"] * (repeats > 0)
        faults += [f"{column.missing:,} missing"] * (column.missing > 0)
        found[column.name] = ", ".join(faults) or "on every row, and never twice"
    return found


def name_for(path: Path) -> str:
    """Without the date or the number that sets one file apart from the next."""
    return "_".join(re.findall("[a-z]+", slugify(path.name.partition(".")[0])))[:60] or "feed"
