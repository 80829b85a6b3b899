"""`assay rejects`."""

import codecs
import io
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from assay.actions.rejects.rows import Rejected
from assay.actions.rejects.workbook import write_marked
from assay.dbt.session import DbtSession
from assay.output.errors import CannotRun
from assay.output.formats import write_csv
from assay.output.terminal import activity, counted, err, say
from assay.project import open_project
from assay.project.gitignore import keep_out_of_git
from assay.project.landing import reader_settings
from assay.project.out_path import check_out_path
from assay.results.deliveries import find_delivery
from assay.warehouse import literal, open_warehouse
from glue_ingest.bronze.land import landing_time
from glue_ingest.bronze.manifest import read_manifests, timestamp

_NOT_WRITTEN = (".xls", ".xlsm", ".ods", ".json", ".jsonl", ".parquet", ".zip")


def rejects(
    name: str, target: str | None, *, out: Path | None, delivery: str | None, resolved: bool
) -> None:
    project = open_project(target)
    check_out_path(out)
    if out and out.suffix.lower() in _NOT_WRITTEN:
        raise CannotRun(
            f"--out writes CSV or xlsx, not {out.suffix}. End its name in one of those."
        )
    with activity() as doing:
        dataset = DbtSession(project, doing).dataset(name)
    manifests = read_manifests(project.bronze(name))
    wanted = "true" if resolved else "not is_resolved"
    if delivery:
        wanted += f" and _delivery_id = {literal(find_delivery(manifests, delivery).delivery_id)}"

    with open_warehouse(project) as warehouse:
        rejected = Rejected(warehouse, dataset, manifests, wanted)
        if out:
            keep_out_of_git(out)
        if out and out.suffix.lower() == ".xlsx":
            write_marked(rejected, out)
        else:
            _write_text(rejected, out)
    count = counted(rejected.count, "rejected row")
    say(f"{count}{f' written to {out.name}' if out else ''}.", console=err)


def _write_text(rejected: Rejected, out: Path | None) -> None:
    rows, separator = (row.cells for row in rejected), ";" if rejected.is_in_doubt else ","
    if not out and sys.stdout.isatty():
        write_csv(rejected.names, rows, sys.stdout, separator, for_terminal=True)
        return
    returning = out.name if out else "", timestamp(landing_time())
    encoding = reader_settings(rejected.dataset).for_file(*returning).encoding
    with tempfile.TemporaryFile() as spool:
        text = io.TextIOWrapper(spool, "utf-8", newline="")
        write_csv(rejected.names, rows, text, separator)
        text.detach()
        try:
            deque(_encoded(spool, encoding), 0)
        except UnicodeEncodeError:
            raise CannotRun(
                f"{rejected.dataset.name} is read as {encoding}, which cannot spell some of these "
                "rows. Write a workbook, with --out FILE.xlsx."
            ) from None
        with out.open("wb") if out else nullcontext(sys.stdout.buffer) as file:
            file.writelines(_encoded(spool, encoding))
            file.flush()


def _encoded(spool: IO[bytes], encoding: str) -> Iterator[bytes]:
    """In the dataset's own encoding, so that the file can be sent straight back in."""
    # Excel reads UTF-8 as such only after a BOM, which plain ASCII is better off without.
    if codecs.lookup(encoding).name == "utf-8" and not all(map(bytes.isascii, _blocks(spool))):
        encoding = "utf-8-sig"
    return codecs.iterencode(codecs.iterdecode(_blocks(spool), "utf-8"), encoding)


def _blocks(spool: IO[bytes]) -> Iterator[bytes]:
    spool.seek(0)
    return iter(lambda: spool.read(1 << 20), b"")
