"""The `assay check` command line."""

import sys
from pathlib import Path
from typing import Any

import click

from assay import api
from assay.cli.options import composites_option, named_values, reading_options, values_option

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=_FILE)
@click.option("--rules", "-r", required=True, type=_FILE, help="The DQDL ruleset.")
@click.option(
    "--ref",
    "references",
    metavar="NAME=FILE",
    multiple=True,
    callback=named_values,
    help="A file that the rules call NAME.",
)
@click.option(
    "--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True
)
@click.option(
    "--out",
    "-o",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write curated rows, quarantined rows and row outcomes here, as Parquet.",
)
@values_option()
@reading_options
@composites_option
def check(
    file: Path,
    rules: Path,
    references: dict[str, str],
    form: str,
    out: Path | None,
    composites: str,
    **reading: Any,
) -> None:
    """Check one file against a DQDL ruleset. It needs no project.

    Exits with 1 if a rule failed, a row could not be read, or the file contradicts how it was read.
    """
    from assay.actions.check import display

    report = api.check(
        file, rules, references=references, composites=composites, out=out, values=None, **reading
    )
    if form == "json":
        display.write_json(report, file)
    else:
        display.show(report, file, out)
    sys.exit(report.exit_code)
