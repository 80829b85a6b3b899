"""`assay init`."""

import re
import shlex
from pathlib import Path

from slugify import slugify

from assay.output.terminal import say
from assay.project.scaffold import write_project
from assay.project.wheel import write_wheel

# A project's name is a variable in its Jinja, where it would hide these.
_TAKEN = re.compile(
    r"assay|dbt(_duckdb|_athena)?|adapter|api|config|context|database|exceptions|execute|flags|graph"
    r"|log|models?|modules|print|range|ref|render|return|schema|source|sql|target|this|var|write|zip"
)


def init(folder: Path, *, empty: bool) -> None:
    name = _project_name(folder)
    write_project(folder, name, empty=empty)
    write_wheel(folder)

    say("Made the project ", (name, "bold"), "." if empty else ", with the Campus Eats example.")
    say()
    say(f"  cd {shlex.quote(str(folder))}")
    say("  assay add NAME FILE   # drafts a dataset from a sample CSV" if empty else "  assay run")


def _project_name(folder: Path) -> str:
    name = slugify(folder.resolve().name, separator="_")
    is_usable = name[:1].isalpha() and len(name) > 1 and not _TAKEN.fullmatch(name)
    return name if is_usable else f"my_{name or 'data'}"
