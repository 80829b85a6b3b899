"""Looking through all of a dataset's rejected rows, a page at a time."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from assay.actions.rejects.rows import fields_of
from assay.dbt.dataset import Dataset
from assay.output.formats import PAGE_ROWS
from assay.project import Project
from assay.results.rules import built_columns
from assay.warehouse import fetch, literal, open_warehouse, quoted
from glue_ingest.bronze.manifest import Manifest, read_manifests

_MORE = ["_delivery_id", "_source_row", "_source_file", "failure_reason", "_raw_record"]


@dataclass(frozen=True)
class Search:
    text: str = ""
    rule: str | None = None
    delivery: str | None = None
    with_resolved: bool = False


class Finder:
    """It keeps its counts, so it lasts only until the tables change."""

    def __init__(self, project: Project, dataset: Dataset) -> None:
        self._project, self._table = project, dataset.tables["rejected"]
        self._dataset = dataset.name
        with project.folder_lock(), open_warehouse(project) as warehouse:
            self.columns = built_columns(warehouse, dataset, dataset.file_columns)
        self._found: dict[Search, Counter[str]] = {}

    def deliveries(self, search: Search) -> Counter[str]:
        """How many rows of each it finds."""
        if search not in self._found:
            counts = self._fetch(
                f"select _delivery_id, count(*) as size from {self._table} "
                f"where {self._wanted(search)} group by 1"
            )
            self._found[search] = Counter({row["_delivery_id"]: row["size"] for row in counts})
        return self._found[search]

    def page(self, search: Search, number: int) -> list[dict[str, Any]]:
        """The newest delivery is first. Only those that are on the page are read."""
        start, skipped, on_page = number * PAGE_ROWS, 0, []
        passed = 0
        for delivery, size in sorted(self.deliveries(search).items(), reverse=True):
            if passed + size <= start:
                skipped += size
            elif passed < start + PAGE_ROWS:
                on_page.append(literal(delivery))
            passed += size
        if not on_page:
            return []
        columns = ", ".join(map(quoted, [*self.columns, *_MORE, "failure_reasons", "is_resolved"]))
        rows = self._fetch(
            f"select {columns} from {self._table} "
            f"where {self._wanted(search)} and _delivery_id in ({', '.join(on_page)}) "
            f"order by _delivery_id desc, _source_row offset {start - skipped} limit {PAGE_ROWS}"
        )
        for row in rows:
            # As a mend would send them.
            if row["_raw_record"] is not None and not any(map(row.get, self.columns)):
                fields = fields_of(
                    row["_raw_record"], self._manifests[row["_delivery_id"]], self.columns
                )
                row.update(zip(self.columns, fields, strict=True))
        return rows

    @cached_property
    def _manifests(self) -> dict[str, Manifest]:
        return {m.delivery_id: m for m in read_manifests(self._project.bronze(self._dataset))}

    def _wanted(self, search: Search) -> str:
        tests = ["true" if search.with_resolved else "not is_resolved"]
        if search.rule:
            tests.append(f"contains(failure_reasons, {literal(search.rule)})")
        if search.delivery:
            tests.append(f"_delivery_id = {literal(search.delivery)}")
        if search.text:
            texts, word = [*self.columns, *_MORE[2:]], f"lower({literal(search.text)})"
            found = (f"strpos(lower({quoted(name)}), {word}) > 0" for name in texts)
            tests.append(f"({' or '.join(found)})")
        return " and ".join(tests)

    def _fetch(self, sql: str) -> list[dict[str, Any]]:
        with self._project.folder_lock(), open_warehouse(self._project) as warehouse:
            return fetch(warehouse, sql)
