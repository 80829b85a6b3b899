"""Which member of a zip is the sample."""

import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from assay.actions.sample.layout import LayoutOptions, find_layout
from glue_ingest.formats import archive
from glue_ingest.formats.content import ZIP
from glue_ingest.formats.refusal import Refusal, Undecided
from glue_ingest.formats.settings import Settings

# One that cannot be read is still asked about.
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".parquet", ".gz")


def unpack_sample(
    path: Path, options: LayoutOptions, to: Path, *, is_whole: bool
) -> tuple[str, Sequence[str]] | None:
    """If it is a zip, write one member to a file. Returns its name, and `members` for its like.

    With `is_whole` the member must be the only one of its kind, as it is to stand for the zip.
    """
    with path.open("rb") as file:
        if not file.read(4).startswith(ZIP):
            return None
        with archive.opened(file) as packed:
            if archive.document_suffix(packed):
                return None
            settings = options.settings()
            taken, others = archive.members(packed, settings)
            kinds = _kinds(packed, taken, options) if len(taken) > 1 else [list(taken)]
            everything = [*taken, *others]
            globs = [_globs(kind, everything, settings) for kind in kinds]
            if is_whole and len(names := [name for kind in kinds for name in kind]) > 1:
                raise Undecided("the zip has several tables", "members", names)
            if len(kinds) > 1:
                raise Undecided("the zip has several tables", "members", [own[0] for own in globs])
            name = max(kinds[0], key=lambda name: taken[name].file_size)
            with to.open("wb") as member:
                member.writelines(archive.chunks_of(packed, taken[name]))
    return name, options.members if len(kinds[0]) == len(taken) else globs[0]


def _kinds(packed: ZipFile, taken: dict[str, ZipInfo], options: LayoutOptions) -> list[list[str]]:
    """The members that may hold a table, by its columns. A note, such as a README, has none."""
    kinds: dict[frozenset[str], list[str]] = {}
    for name, info in taken.items():
        cells: list[str] = []
        with suppress(Refusal):
            cells = find_layout(archive.chunks_of(packed, info), options).cells
        if len(cells) > 1 or name.lower().endswith(_TABLES):
            kinds.setdefault(frozenset(cells or [name]), []).append(name)
    return list(kinds.values()) or [[name] for name in taken]


def _globs(kind: list[str], everything: list[str], settings: Settings) -> list[str]:
    """The widest that take these members and no others, so that later zips match too."""
    names = list(map(glob.escape, kind))
    files = [PurePosixPath(name) for name in names]
    for globs in (
        [f"*{file.suffix}" for file in files],
        [re.sub(r"[0-9][-_0-9]*", "*", file.name) for file in files],
    ):
        if set(filter(replace(settings, members=globs).takes, everything)) == set(kind):
            return list(dict.fromkeys(globs))
    return names
