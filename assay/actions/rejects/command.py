"""`assay rejects`."""

import codecs
import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from assay.dbt.dataset import Dataset
from assay.dbt.session import DbtSession
from assay.output.formats import write_csv
from assay.output.terminal import activity, counted, err, say
from assay.project import open_project
from assay.project.gitignore import keep_out_of_git
from assay.project.out_path import check_out_path
from assay.results.deliveries import find_delivery
from assay.warehouse import Warehouse, fetch, literal, open_warehouse, quoted
from glue_ingest.bronze.manifest import read_manifests


def rejects(
    name: str, target: str | None, *, out: Path | None, delivery: str | None, resolved: bool
) -> None:
    project = open_project(target)
    check_out_path(out)
    with activity() as doing:
        dataset = DbtSession(project, doing).dataset(name)
    manifests = read_manifests(project.bronze(name))
    wanted = "true" if resolved else "not is_resolved"
    if delivery:
        wanted += f" and _delivery_id = {literal(find_delivery(manifests, delivery).delivery_id)}"

    with open_warehouse(project) as warehouse, tempfile.TemporaryFile() as spool:
        sources = fetch(
            warehouse,
            "select _delivery_id, count(*) as size, count(_raw_record) as malformed, "
            f"failure_reasons from {dataset.tables['rejected']} where {wanted} "
            "group by _delivery_id, failure_reasons",
        )
        # Semicolons keep 1.500 in doubt, where in a comma-separated file it would be read as 1.5.
        with_semicolons = {m.delivery_id for m in manifests if m.separator == ";"}
        doubts = {f"{column}_is_unambiguous" for column in dataset.number_columns}
        in_doubt = any(
            doubts.intersection(source["failure_reasons"])
            or source["_delivery_id"] in with_semicolons
            for source in sources
        )
        has_malformed = any(source["malformed"] for source in sources)
        names, rows = _rows(warehouse, dataset, wanted, has_malformed)
        separator = ";" if in_doubt else ","
        is_shown = not out and sys.stdout.isatty()
        text = io.TextIOWrapper(spool, "utf-8", newline="")
        write_csv(names, rows, sys.stdout if is_shown else text, separator, for_terminal=is_shown)
        text.detach()
        if out:
            keep_out_of_git(out)
            with out.open("wb") as file:
                _copy(spool, file, dataset.reader["encoding"])
        elif not is_shown:
            _copy(spool, sys.stdout.buffer, dataset.reader["encoding"])
    count = counted(sum(source["size"] for source in sources), "rejected row")
    say(f"{count}{f' written to {out.name}' if out else ''}.", console=err)


def _rows(
    warehouse: Warehouse, dataset: Dataset, wanted: str, has_malformed: bool
) -> tuple[list[str], Iterator[list[Any]]]:
    columns = dataset.file_columns
    columns += ["_source_file", "_source_row", "failure_reasons", "failure_reason"]
    columns += ["_raw_record"] * has_malformed
    names, rows = warehouse.query(
        f"select {', '.join(map(quoted, columns))} from {dataset.tables['rejected']} "
        f"where {wanted} order by _delivery_id, _source_row"
    )
    # Headers match without their punctuation, so _source_file would come back as source_file.
    taken = {column.replace("_", "") for column in dataset.columns}
    names = [
        f"assay{name}" if name.startswith("_") and name.replace("_", "") in taken else name
        for name in names
    ]
    return names, map(_flattened, rows)


def _flattened(row: tuple[Any, ...]) -> list[Any]:
    return [", ".join(cell) if isinstance(cell, list) else cell for cell in row]


def _copy(spool: IO[bytes], file: IO[bytes], encoding: str) -> None:
    """Write in the dataset's own encoding, so that the file can be sent straight back in."""
    # Excel reads UTF-8 as such only after a BOM, which plain ASCII is better off without.
    if codecs.lookup(encoding).name == "utf-8" and not all(map(bytes.isascii, _blocks(spool))):
        encoding = "utf-8-sig"
    texts = codecs.iterdecode(_blocks(spool), "utf-8")
    file.writelines(codecs.iterencode(texts, encoding, errors="replace"))
    file.flush()


def _blocks(spool: IO[bytes]) -> Iterator[bytes]:
    spool.seek(0)
    return iter(lambda: spool.read(1 << 20), b"")
