"""The rows that show why a file waits."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from assay.actions.report.facts import Facts
from assay.actions.report.faults import at_fault
from assay.project import Project
from assay.project.landing import reader_settings
from assay.results.deliveries import Delivery, find_delivery
from assay.results.rules import built_columns
from assay.warehouse import Warehouse, fetch, literal, open_warehouse, quoted
from glue_ingest.bronze.manifest import raw_path, read_manifests
from glue_ingest.formats.content import chunks_in, identify
from glue_ingest.formats.refusal import Refusal

_ROWS = 5
_MOST_BYTES = 64 << 20


@dataclass(frozen=True)
class Proof:
    title: str
    rows: list[dict[str, Any]]
    marked: list[set[str]] = field(default_factory=list)
    """For each row, the columns to point at."""


def proof(project: Project, facts: Facts, delivery: Delivery, hold: dict[str, Any]) -> Proof:
    if delivery.status == "refused":
        return _lines(project, facts, delivery)
    with project.folder_lock(), open_warehouse(project) as warehouse:
        held = _Held(warehouse, facts, delivery, hold)
        for way in (held.named_row, held.rejected, held.compared):
            if (found := way()) and found.rows:
                return found
        return Proof("It is held as a whole. Its first rows", held.records("true"))


@dataclass(frozen=True)
class _Held:
    warehouse: Warehouse
    facts: Facts
    delivery: Delivery
    hold: dict[str, Any]

    def named_row(self) -> Proof | None:
        if (row := self.hold.get("row")) is None:
            return None
        rows = self.records(f"_source_row between {row - 2} and {row + 2}")
        own = {self.hold["column"]} if self.hold.get("column") else set(self._columns)
        return Proof(f"Around row {row}", rows, [own if r["Row"] == row else set() for r in rows])

    def rejected(self) -> Proof | None:
        if self.hold["code"] not in ("rule", "max_rejected", "unread_keys"):
            return None
        rule, dataset = self.hold.get("rule"), self.facts.dataset
        wanted = f"contains(failure_reasons, {literal(rule)})" if rule else "not is_resolved"
        more = ', failure_reason as "Why", failure_reasons'
        rows = self.records(wanted, dataset.tables["rejected"], more)
        marked = [at_fault(dataset, row.pop("failure_reasons")) for row in rows]
        return Proof("Its first rejected rows", rows, marked)

    def compared(self) -> Proof | None:
        """With the delivery that the hold names, or with silver."""
        dataset, code = self.facts.dataset, self.hold["code"]
        others = (d for d in self.facts.deliveries if d.delivery_id == self.hold.get("other_id"))
        other = next(others, None)
        if code != "removes" and not other:
            return None
        lacks = code in ("resend", "removes")
        columns = [self.hold["column"]] if code == "likely_key" else self._columns
        if dataset.key and (lacks or code in ("unordered", "backfill")):
            columns = dataset.key
        select = f"select {', '.join(map(quoted, columns))} from "
        valid = select + dataset.tables["verdicts"] + " where _is_valid and _batch = "
        theirs = valid + str(other.batch) if other else select + dataset.tables["silver"]
        sql = f"{theirs} {'except' if lacks else 'intersect'} {valid}{self.delivery.batch}"
        place = other.source_file if other else "silver"
        title = f"In {place}, and not in this file" if lacks else f"In both this file and {place}"
        return Proof(title, fetch(self.warehouse, f"select * from ({sql}) as found limit {_ROWS}"))

    def records(self, wanted: str, table: str = "", more: str = "") -> list[dict[str, Any]]:
        table = table or f"bronze_{self.facts.dataset.name}"
        return fetch(
            self.warehouse,
            f'select _source_row as "Row", {", ".join(map(quoted, self._columns))}{more} '
            f"from {table} where _delivery_id = {literal(self.delivery.delivery_id)} and {wanted} "
            f"order by _source_row limit {_ROWS}",
        )

    @cached_property
    def _columns(self) -> list[str]:
        dataset = self.facts.dataset
        return built_columns(self.warehouse, dataset, dataset.file_columns)


def _lines(project: Project, facts: Facts, delivery: Delivery) -> Proof:
    """Of a file of text: the first, or the header and those at the row that the reason names."""
    bronze = project.bronze(facts.dataset.name)
    kept = find_delivery(read_manifests(bronze), delivery.delivery_id)
    encoding = reader_settings(facts.dataset).for_file(kept.source_file, kept.landed_at).encoding
    at = int(found[1]) if (found := re.search(r"\b[Rr]ow (\d+)", delivery.reason or "")) else 0
    start = b""
    with bronze.open(raw_path(kept.kept_sha256)) as file, suppress(Refusal):
        form, chunks = identify(chunks_in(file), encoding)
        for chunk in chunks if form in ("csv", "json") else ():
            start += chunk
            if len(start) > _MOST_BYTES or start.count(b"\n") > at + _ROWS:
                break
    lines = enumerate(start.decode(encoding, "replace").splitlines(), 1)
    near = ((n, line) for n, line in lines if n == 1 or n >= at - 1)
    rows = [{"Line": number, "Text": line} for number, line in islice(near, _ROWS)]
    return Proof("As it came", rows, [{"Text"} if row["Line"] == at else set() for row in rows])
