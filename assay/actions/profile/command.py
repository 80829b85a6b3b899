"""`assay profile`."""

import io
import json
import re
import sys
from dataclasses import asdict, replace
from pathlib import Path

from rich.console import Console

from assay.actions.profile.file import profile_file
from assay.actions.profile.table import write_table
from assay.actions.sample.options import Options
from assay.output import terminal
from assay.output.errors import CannotRun
from assay.output.formats import as_text
from assay.output.privacy import LEFT_OUT, shows_values
from assay.project import open_project
from assay.project.gitignore import keep_out_of_git
from assay.project.out_path import check_out_path
from assay.results.profiling import Profile, profile_dataset

_FORMS = {".json": "json", ".html": "html", ".htm": "html"}
_FILE_WIDTH = 120
_NOT_BUILT = re.compile(r"Catalog Error|Referenced column|(TABLE|SCHEMA|COLUMN)_NOT_FOUND")


def profile(
    source: str,
    target: str | None,
    options: Options,
    *,
    form: str | None,
    out: Path | None,
    raw: bool,
) -> None:
    if out:
        _check_out(out, Path(source))
    _write(measure(source, target, options, raw=raw), form, out)


def measure(source: str, target: str | None, options: Options, *, raw: bool) -> Profile:
    path = Path(source)
    with terminal.activity() as doing:
        if path.is_file() or not re.fullmatch(r"\w+", source):
            found = profile_file(path, options, doing, raw=raw)
        elif options != Options():
            raise CannotRun(
                f"there is no file called {source}, and flags such as --date-order "
                "are for a file. A dataset has those settings in its YAML."
            )
        else:
            found = _profile_dataset(source, target, doing, raw)

    if not shows_values():
        found = replace(found.without_values(), notes=[*found.notes, LEFT_OUT])
    return found


def _write(found: Profile, form: str | None, out: Path | None) -> None:
    if out and found.has_values:
        keep_out_of_git(out)
    form = form or _FORMS.get(out.suffix.lower() if out else "", "table")
    if out:
        out.write_text(_rendered(found, form), encoding="utf-8")
        terminal.say(f"Wrote the profile of {found.source} to {out}.", console=terminal.err)
    elif form == "table":
        write_table(found, terminal.out)
    else:
        sys.stdout.buffer.write(_rendered(found, form).encode())


def _check_out(out: Path, source: Path) -> None:
    check_out_path(out)
    if not out.parent.is_dir():
        raise CannotRun(f"the folder {out.parent} does not exist. Make it, or change --out.")
    if out.exists() and source.exists() and out.samefile(source):
        raise CannotRun("--out names the file that is being profiled. Choose another.")


def _profile_dataset(name: str, target: str | None, doing: terminal.Activity, raw: bool) -> Profile:
    # Importing dbt takes a while, which a file need not wait for.
    from assay.dbt.session import DbtSession

    try:
        project = open_project(target)
    except CannotRun as error:
        raise CannotRun(f"there is no file called {name}, and as a dataset: {error}") from error
    dbt = DbtSession(project, doing)
    dataset = dbt.dataset(name)
    doing.show("Profiling")
    note = (
        "The text as it came, of published and held deliveries, without malformed records."
        if raw
        else "The published rows. For the text as it came, with the rejected rows, use --raw."
    )
    try:
        return replace(profile_dataset(dbt, project, dataset, raw=raw), notes=[note])
    except CannotRun as error:
        if not _NOT_BUILT.search(str(error)):
            raise
        raise CannotRun(
            f"{name} has not been built as {dataset.file} now describes it. "
            f"Run `assay run{project.target_flag}` first."
        ) from error


def _rendered(found: Profile, form: str) -> str:
    if form == "json":
        return json.dumps(asdict(found), indent=2, ensure_ascii=False, default=as_text) + "\n"
    if form == "html":
        from assay.actions.report import profile_page

        return profile_page(found, f"Profile of {found.source}")
    text = io.StringIO()
    write_table(found, Console(file=text, width=_FILE_WIDTH, color_system=None))
    return text.getvalue()
