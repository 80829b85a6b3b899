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
from assay.project.landing import reader_settings
from assay.project.out_path import check_out_path
from assay.results.deliveries import find_delivery
from assay.warehouse import Warehouse, fetch, literal, open_warehouse, quoted
from glue_ingest.bronze.digest import ROW_NAME
from glue_ingest.bronze.land import landing_time
from glue_ingest.bronze.manifest import Manifest, read_manifests, timestamp
from glue_ingest.formats.fields import split_line


def rejects(
    name: str, target: str | None, *, out: Path | None, delivery: str | None, resolved: bool
) -> None:
    project = open_project(target)
    check_out_path(out)
    with activity() as doing:
        dataset = DbtSession(project, doing).dataset(name)
    manifests = read_manifests(project.bronze(name))
    returning = out.name if out else "", timestamp(landing_time())
    encoding = reader_settings(dataset).for_file(*returning).encoding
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
        names, rows = _rows(
            warehouse, dataset, {m.delivery_id: m for m in manifests}, wanted, has_malformed
        )
        separator = ";" if in_doubt else ","
        is_shown = not out and sys.stdout.isatty()
        text = io.TextIOWrapper(spool, "utf-8", newline="")
        write_csv(names, rows, sys.stdout if is_shown else text, separator, for_terminal=is_shown)
        text.detach()
        if out:
            keep_out_of_git(out)
            with out.open("wb") as file:
                _copy(spool, file, encoding)
        elif not is_shown:
            _copy(spool, sys.stdout.buffer, encoding)
    count = counted(sum(source["size"] for source in sources), "rejected row")
    say(f"{count}{f' written to {out.name}' if out else ''}.", console=err)


def _rows(
    warehouse: Warehouse,
    dataset: Dataset,
    manifests: dict[str, Manifest],
    wanted: str,
    has_malformed: bool,
) -> tuple[list[str], Iterator[list[Any]]]:
    columns = dataset.file_columns
    lineage = ["_source_file", "_source_row", "failure_reasons", "failure_reason"]
    _, rows = warehouse.query(
        f"select {', '.join(map(quoted, columns + lineage))}, _raw_record, _delivery_id "
        f"from {dataset.tables['rejected']} where {wanted} order by _delivery_id, _source_row"
    )
    names = [*lineage, ROW_NAME] + ["_raw_record", "assay_fields"] * has_malformed
    # Headers match without their punctuation, so _source_file would come back as source_file.
    taken = {column.replace("_", "") for column in dataset.columns}
    names = [f"assay{n}" if n.startswith("_") and n.replace("_", "") in taken else n for n in names]

    def line(row: tuple[Any, ...]) -> list[Any]:
        *cells, file, number, rules, reason, raw, delivery = row
        if raw is not None and not any(cells):
            cells = _fields(raw, manifests[delivery], columns)
        # By this, a malformed row that comes back untouched stays rejected.
        as_sent = None if raw is None else "|" + "|".join(cell or "" for cell in cells)
        known = [file, number, ", ".join(rules), reason, f"{delivery}:{number}"]
        return [*cells, *known] + [raw, as_sent] * has_malformed

    return columns + names, map(line, rows)


def _fields(raw: str, delivery: Manifest, columns: list[str]) -> list[str]:
    """A malformed record's fields where they fall. The last column takes any that are over."""
    separator, last = delivery.separator or ",", len(delivery.columns) - 1
    fields = split_line(raw, separator) or raw.split(separator)
    fields = [*fields[:last], separator.join(fields[last:])]
    by_name = dict(zip(delivery.columns, fields, strict=False))
    return [by_name.get(column, "") for column in columns]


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
