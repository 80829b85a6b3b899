"""The process that `read_ahead` starts, with a project's folder and the names of datasets.

A byte on standard input asks it to finish. The end of that input means that the command has died
and its lock is free, so this process ends at once.
"""

import os
import pickle
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from assay.project.files import folders_of
from assay.project.profiles import read_yaml
from assay.project.read_ahead import Prepared, new_files, staging, stores
from glue_ingest.bronze.decision import read_decisions
from glue_ingest.bronze.delivery import described, open_delivery, publish_rows
from glue_ingest.bronze.erasure import Eraser
from glue_ingest.bronze.inbox import Kept, keep
from glue_ingest.bronze.land import landing_time
from glue_ingest.bronze.manifest import Manifest, raw_path, read_manifests, timestamp
from glue_ingest.bronze.numbering import last_sequence
from glue_ingest.bronze.planning import plan_deliveries
from glue_ingest.bronze.progress import Advance
from glue_ingest.formats.refusal import Refusal
from glue_ingest.formats.settings import Column, Settings, layout_in

_must_finish = threading.Event()


class _Overtaken(Exception):
    """Landing is ready to begin, and does the rest with every core."""


def main(root: Path, datasets: list[str]) -> None:
    threading.Thread(target=_watch_input, daemon=True).start()
    if sys.platform != "win32":
        # The command is waiting for dbt, and not yet for this.
        os.nice(10)
    now = landing_time()
    done = {name: Prepared(stores(root, name)[1], now) for name in datasets}
    for name, prepared in done.items():
        # Landing meets any fault again, and reports it.
        with suppress(Exception):
            _prepare(root, name, prepared)
    pickle.dump(done, sys.stdout.buffer)


def _watch_input() -> None:
    while os.read(sys.stdin.fileno(), 1):
        _must_finish.set()
    os._exit(1)


def _prepare(root: Path, dataset: str, prepared: Prepared) -> None:
    inbox, bronze = stores(root, dataset)
    history, decisions = read_manifests(bronze), read_decisions(bronze)
    if Eraser.of(decisions):
        # Only the real settings can tell whether a file names someone who is erased.
        return
    settings = _guess_settings(root, dataset)

    def copies() -> Iterator[Kept]:
        for entry in new_files(inbox, bronze):
            copy = keep(inbox, bronze, None, _until_overtaken(entry.size), entry)
            if isinstance(copy, Kept):
                prepared.copied.append(copy)
                background.submit(bronze.sync, raw_path(copy.sha256))
                yield copy

    landed_at, last = timestamp(prepared.landed_at), last_sequence(bronze, history, decisions)
    with ThreadPoolExecutor(1) as background:
        for delivery in plan_deliveries(dataset, copies(), history, landed_at, last):
            if settings:
                with suppress(Refusal):
                    _convert(settings, delivery, prepared)


def _convert(settings: Settings, delivery: Manifest, prepared: Prepared) -> None:
    advance = _until_overtaken(delivery.size_bytes)
    with open_delivery(settings, prepared.bronze, advance, delivery) as (header, tables):
        delivery = described(delivery, header, settings)
        written = publish_rows(staging(prepared.bronze), delivery, tables)
    prepared.converted[delivery.delivery_id] = (delivery.reading, header, written)


def _until_overtaken(total: int) -> Advance:
    """A file that is half done is finished, which takes no longer than dbt's start did."""
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        if _must_finish.is_set() and 2 * done <= total:
            raise _Overtaken
        done += size

    return advance


def _guess_settings(root: Path, dataset: str) -> Settings | None:
    """From a glance at the YAML. Only the macros know the real ones, and they need dbt."""
    name = f"silver_{dataset}"
    folders = folders_of(root, "model")
    files = (file for folder in folders for file in (root / folder).rglob("*.y*ml"))
    texts = (read_yaml(file) for file in files if name.encode() in file.read_bytes())
    for model in (m for text in texts for m in text.get("models", []) if m["name"] == name):
        declared = {column["name"]: _own_settings(column) for column in model["columns"]}
        columns = tuple(
            Column(column, tuple(own.get("aliases", ())), bool(own.keys() & {"optional", "since"}))
            for column, own in declared.items()
            if not column.startswith("_") and "expression" not in own
        )
        return Settings(dataset, columns, **layout_in(_own_settings(model)))
    return None


def _own_settings(entry: dict[str, Any]) -> Any:
    return entry.get("config", entry).get("meta", {}).get("assay", {})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
