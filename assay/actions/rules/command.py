"""`assay rules import`."""

from pathlib import Path

from assay.dqdl.importing import import_rules
from assay.output.terminal import activity, say
from assay.project import open_project


def import_file(
    dataset: str, file: Path, target: str | None, *, references: dict[str, str], composites: str
) -> None:
    file = file.absolute()
    project = open_project(target)
    with project.lock(), activity() as doing:
        imported = import_rules(
            project, dataset, file, doing, references=references, composites=composites
        )
    imported.show()
    if imported.files:
        say(("Next: ", "dim"), f"assay run{project.target_flag}")
