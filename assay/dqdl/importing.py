"""Writing a DQDL file's rules into a dataset."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from assay.dbt.dataset import Dataset
from assay.dqdl.merging import Change, merge
from assay.dqdl.parser import parse
from assay.dqdl.project_tables import ProjectTables
from assay.dqdl.source import Source
from assay.dqdl.tables import Table, Tables
from assay.dqdl.translate import translate
from assay.output.errors import CannotRun
from assay.output.terminal import Activity, counted, say
from assay.project import Project

_VERDICTS = re.compile(r"assay\.verdicts\(\s*(?:(?:lookups\s*=\s*)?\[(?P<listed>[^\]]*)\]|(?=\)))")
_BOM = "\ufeff"


@dataclass(frozen=True)
class Imported:
    dataset: Dataset
    """As the macros read it afterwards."""
    changes: list[Change]
    files: list[str]
    """Those that were changed."""

    def show(self) -> None:
        """Print what each rule will do."""
        actions = {rule.name: rule.action for rule in self.dataset.rules}
        width = max(len(change.name) for change in self.changes)
        for change in self.changes:
            effect = _effect(change, actions.get(change.name))
            say((f"{change.what:9}", "dim"), f"{change.name:{width}}  {effect}".rstrip())
        say()
        whats = [change.what for change in self.changes]
        counts = ", ".join(f"{whats.count(what):,} {what}" for what in dict.fromkeys(whats))
        changed = f"Changed {' and '.join(self.files)}." if self.files else "No file changed."
        say(f"{counted(len(whats), 'rule')}: {counts}. {changed}")


def import_rules(
    project: Project,
    dataset: str,
    rules: Path,
    activity: Activity,
    *,
    references: Mapping[str, str] | None = None,
    composites: str = "columns",
) -> Imported:
    """Translate the DQDL file `rules`, and write its rules into the dataset's YAML.

    The dataset's files must exist and be listed in `assay_datasets`; it need have no rules yet.
    `references` maps an alias in the ruleset to a model, and `composites` is `columns` or `rows`.
    The caller holds `project.lock()`. A relative path is from the working folder, which
    `find_project` changes.

    Raises `CannotRun`, with every file as it was, if a rule cannot be run or the project would not
    build. Prints nothing: call `show()` on the result once the activity has ended.
    """
    ruleset = parse(replace(Source.read(rules), name=rules.name))
    found = ProjectTables(project, references or {})
    table, described, verdicts = found.dataset(dataset)
    translated = translate(ruleset, Tables(table, found.reference), composites=composites)
    if unused := found.unused_aliases:
        raise CannotRun(f"no rule reads {min(unused)}. Correct that --ref, or leave it out.")
    lookups = [t for r in translated for test in r.tests for p in test.leaves() for t in p.lookups]
    if any(_is_own(lookup, dataset) for lookup in lookups):
        raise CannotRun(
            f"the rules of {dataset} cannot read its own tables. Use another reference."
        )

    before = {path: path.read_bytes().decode() for path in (described, verdicts)}
    text = before[described].removeprefix(_BOM)
    bom = _BOM * (text != before[described])
    try:
        text, changes = merge(text, f"silver_{dataset}", translated, rules.name)
    except CannotRun as error:
        raise CannotRun(f"{described.relative_to(project.root)}: {error}") from None
    after = {described: bom + text, verdicts: _with_lookups(before[verdicts], lookups, verdicts)}
    changed = {path: text for path, text in after.items() if text != before[path]}
    # Importing dbt takes seconds, which a refused ruleset need not wait for.
    from assay.dbt.session import DbtSession

    try:
        with _written(changed, before):
            checked = DbtSession(project, activity).dataset(dataset)
    except CannotRun as error:
        raise CannotRun(f"{error}\nNothing was imported, and no file was changed.") from None
    return Imported(checked, changes, [str(path.relative_to(project.root)) for path in changed])


def _is_own(lookup: Table, dataset: str) -> bool:
    return lookup.name in (f"{role}_{dataset}" for role in ("verdicts", "silver", "rejected"))


def _with_lookups(sql: str, lookups: list[Table], path: Path) -> str:
    def is_named(table: Table) -> bool:
        return bool(re.search(rf"""['"]{re.escape(table.name)}['"]\s*\)""", sql))

    calls = ", ".join(dict.fromkeys(table.call for table in lookups if not is_named(table)))
    if not calls:
        return sql
    if not (found := _VERDICTS.search(sql)):
        raise CannotRun(f"{path.name} has no plain list of lookups. Add these yourself: {calls}.")
    if found["listed"] is None:
        return f"{sql[: found.end()]}lookups=[{calls}]{sql[found.end() :]}"
    listed = found["listed"].rstrip().removesuffix(",")
    end = found.start("listed") + len(listed)
    return f"{sql[:end]}{', ' * bool(listed)}{calls}{sql[end:]}"


@contextmanager
def _written(texts: dict[Path, str], before: dict[Path, str]) -> Iterator[None]:
    """The files are put back if anything goes wrong."""
    written = []
    try:
        for path, text in texts.items():
            _replace(path, text)
            written.append(path)
        yield
    except BaseException:
        for path in written:
            _replace(path, before[path])
        raise


def _replace(path: Path, text: str) -> None:
    """In one step, so that a full disk or a kill never leaves half a file."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.write_bytes(text.encode())
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _effect(change: Change, action: str | None) -> str:
    if action == "reject":
        return "rejects rows" + ", and holds past its threshold" * change.has_threshold
    if action == "hold":
        return "rejects rows, and " * change.marks_rows + "holds the delivery"
    return {"warn": "warns", "record": "records its metric"}.get(action or "", "")
