"""Copying large new files into Bronze while dbt starts, which leaves every other core idle."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from assay.project import Project
from glue_ingest.bronze.inbox import Kept, keep, survey
from glue_ingest.bronze.seen import read_seen
from glue_ingest.bronze.store import LocalStore

_LEAST_BYTES = 4 << 20
# The copy needs the interpreter between chunks, and by default would wait 5 ms for it each time.
_SWITCH_SECONDS = 0.0001


class _Overtaken(Exception):
    """Landing is ready to begin, and does the rest with every core."""


@contextmanager
def head_start(project: Project) -> Iterator[dict[str, list[Kept]]]:
    """By dataset, the files that were copied by the time that the block ends."""
    kept: dict[str, list[Kept]] = {}
    is_over = threading.Event()
    usual = sys.getswitchinterval()
    listed = project.variables.get("assay_datasets")
    names = [str(name) for name in listed] if isinstance(listed, list) else []

    def stop_if_over(size: int) -> None:
        if is_over.is_set():
            raise _Overtaken

    def copy() -> None:
        # Landing meets any fault again, and reports it.
        with suppress(_Overtaken, OSError):
            for name in filter(str.isidentifier, names):
                inbox, bronze = LocalStore(project.root / "inbox" / name), project.bronze(name)
                tokens = {token for token, _ in read_seen(bronze).values()}
                for entry in survey(inbox)[0]:
                    if entry.size >= _LEAST_BYTES and entry.token not in tokens:
                        sys.setswitchinterval(_SWITCH_SECONDS)
                        if isinstance(copied := keep(inbox, bronze, stop_if_over, entry), Kept):
                            kept.setdefault(name, []).append(copied)
        sys.setswitchinterval(usual)

    copier = threading.Thread(target=None if project.aws else copy)
    copier.start()
    try:
        yield kept
    finally:
        is_over.set()
        copier.join()
