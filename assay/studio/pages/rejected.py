"""All of a dataset's rejected rows: search them, mend them, and follow a key."""

from dataclasses import replace
from functools import partial
from typing import Any

from nicegui import events, ui

from assay.actions.rejects.search import Finder, Search
from assay.actions.report.facts import Facts
from assay.actions.report.faults import at_fault
from assay.output.errors import CannotRun
from assay.output.terminal import counted
from assay.results.rules import NOT_DATA
from assay.studio import parts
from assay.studio.frame import Visit, for_dataset, once_seen
from assay.studio.grid import Grid
from assay.studio.pages.history import history
from assay.studio.pages.mends import review_mends
from assay.studio.parts import box
from assay.studio.state import Seen, Studio, aside

_MARKS = {
    ":bad-cell": "cell => cell.data.bad.includes(cell.colDef.field)",
    ":mended-cell": "cell => cell.data.mended.includes(cell.colDef.field)",
}


def rejected_page(visit: Visit) -> None:
    lede = (
        "Type over a cell to mend it. Mended rows go in as a new delivery, and the originals stay."
    )
    if name := for_dataset(visit, "Rejected rows", lede):
        # It outlasts a new look at the project.
        searches = [Search()]
        once_seen(visit.studio, partial(_start, visit.studio, name, searches))


async def _start(studio: Studio, name: str, searches: list[Search], seen: Seen) -> None:
    if not (facts := seen.facts(name)):
        raise CannotRun(seen.look.error or f"{name} is still being read.")
    if not facts.is_built:
        parts.empty("Nothing has been built yet", "Press Run, and its rejected rows show here.")
        return
    await _Rejected(studio, seen, facts, await seen.finder(facts), searches).draw()


class _Rejected:
    def __init__(
        self, studio: Studio, seen: Seen, facts: Facts, finder: Finder, searches: list[Search]
    ) -> None:
        self._studio, self._facts, self._finder, self._searches = studio, facts, finder, searches
        self._mends = studio.mends[facts.dataset.name]
        self._rows: dict[str, dict[str, Any]] = {}
        self._total, self._focused = 0, ""
        search = searches[0]
        with box("toolbar"):
            words = parts.line("Search", search.text, "Any cell, reason or file").classes("grow")
            words.props("debounce=250").on_value_change(partial(self._narrow, "text"))
            failed = [history.rule.name for history in facts.rules if history.totals.rows_failed]
            own_rules = [facts.dataset.key_rule] * bool(facts.dataset.key) + [NOT_DATA]
            rules = {
                name: name for name in [*failed, *own_rules] if name not in facts.dataset.warnings
            }
            deliveries = {
                d.delivery_id: f"{d.source_file} ({d.delivery_id})"
                for d in reversed(facts.deliveries)
                if d.rows_rejected
            }
            for label, part, options in (("Rule", "rule", rules), ("File", "delivery", deliveries)):
                own = getattr(search, part) if getattr(search, part) in options else None
                searches[0] = replace(searches[0], **{part: own})  # type: ignore[arg-type]
                chooser = parts.choice(label, options, own, clearable=True, with_input=True)
                chooser.on_value_change(partial(self._narrow, part))
            resolved = ui.checkbox("Resolved rows too", value=search.with_resolved).props("dense")
            resolved.on_value_change(partial(self._narrow, "with_resolved"))
            if facts.dataset.key:
                parts.button("A key's history", self._history)
        self._problem = box()
        if studio.cannot_decide:
            parts.notice("note", f"Mending is unavailable. {studio.cannot_decide}")
        parts.live(lambda: repr(self._mends), partial(self._pending, seen))
        self._grid = Grid(
            "Rejected rows", self.draw, readOnlyEdit=True, stopEditingWhenCellsLoseFocus=True
        )
        self._grid.grid.on("cellEditRequest", self._mend, ["rowId", "colId", "newValue"])
        self._grid.grid.on("cellFocused", self._focus, ["rowIndex"])

    async def draw(self) -> None:
        search = self._searches[0]
        with parts.caught(self._problem):
            total = (await aside(self._finder.deliveries, search)).total()
            self._grid.keep_within(total)
            page = self._grid.page
            rows = await aside(self._finder.page, search, page)
            if (search, page) == (self._searches[0], self._grid.page):
                self._rows = {f"{row['_delivery_id']}:{row['_source_row']}": row for row in rows}
                self._total = total
                self._show()

    def _show(self) -> None:
        may_mend = "false" if self._studio.cannot_decide else "cell => cell.data.is_open"
        columns: list[dict[str, Any]] = [
            {"field": "file", "headerName": "File", "initialWidth": 180, "cellClass": "dim"},
            {"field": "row", "headerName": "Row", "initialWidth": 80, "cellClass": "dim"},
            {"field": "why", "headerName": "Why", "initialWidth": 360, "tooltipField": "why"},
            *(
                {
                    "field": f"of_{name}",
                    "headerName": name,
                    "minWidth": self._width(name),
                    "flex": 1,
                }
                | {":editable": may_mend, "cellClassRules": _MARKS}
                for name in self._finder.columns
            ),
        ]
        self._grid.show(
            columns, [self._shown(id, row) for id, row in self._rows.items()], self._total
        )

    def _width(self, column: str) -> int:
        longest = max(
            len(text or "") for text in [column, *(r[column] for r in self._rows.values())]
        )
        return min(8 * longest + 30, 260)

    def _shown(self, id: str, row: dict[str, Any]) -> dict[str, Any]:
        mended = self._mends.get((row["_delivery_id"], row["_source_row"]), {})
        return {f"of_{name}": mended.get(name, row[name]) for name in self._finder.columns} | {
            "id": id,
            "file": row["_source_file"],
            "row": row["_source_row"],
            "why": "Resolved. " * row["is_resolved"] + row["failure_reason"],
            "is_open": not row["is_resolved"],
            "bad": [f"of_{name}" for name in at_fault(self._facts.dataset, row["failure_reasons"])],
            "mended": [f"of_{name}" for name in mended],
        }

    async def _narrow(self, part: str, event: events.ValueChangeEventArguments[Any]) -> None:
        self._searches[0] = replace(self._searches[0], **{part: event.value})
        self._grid.page = 0
        await self.draw()

    def _mend(self, event: events.GenericEventArguments) -> None:
        row, column = self._rows.get(event.args["rowId"]), event.args["colId"].removeprefix("of_")
        if row is None or row["is_resolved"] or column not in self._finder.columns:
            return
        key, value = (row["_delivery_id"], row["_source_row"]), event.args.get("newValue") or ""
        cells = self._mends.pop(key, {}) | {column: value}
        if changed := {name: new for name, new in cells.items() if new != (row[name] or "")}:
            # Any field of a malformed row may be in the wrong column, so all are shown for review.
            rest = self._finder.columns if row["_raw_record"] is not None else []
            self._mends[key] = {name: row[name] or "" for name in rest} | changed

    def _pending(self, seen: Seen) -> None:
        self._show()
        if self._mends:
            with box("card job"):
                parts.text(
                    f"{counted(len(self._mends), 'row is', 'rows are')} mended, not yet delivered."
                )
                with box("actions"):
                    parts.button("Discard", lambda: self._mends.clear())
                    parts.button(
                        "Deliver…", partial(review_mends, self._studio, seen, self._facts), "main"
                    )

    def _focus(self, event: events.GenericEventArguments) -> None:
        ids, place = list(self._rows), event.args.get("rowIndex")
        self._focused = ids[place] if place is not None and place < len(ids) else self._focused

    def _history(self) -> None:
        row, dataset = self._rows.get(self._focused, {}), self._facts.dataset
        history(self._studio, dataset, [row.get(name) or "" for name in dataset.key])
