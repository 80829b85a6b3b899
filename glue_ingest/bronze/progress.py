"""Counting the bytes that a stage of landing has got through."""

import threading
from collections.abc import Callable

# Called with the stage, the bytes done and the bytes in all.
Progress = Callable[[str, int, int], None]
# Called by the work on one file with the bytes it has just read.
Advance = Callable[[int], None]


def unwatched(size: int) -> None:
    """The `Advance` for work that nobody watches, or that runs on another machine."""


class Meter:
    """Reports one stage, from any thread but one call at a time, and never backwards."""

    def __init__(self, progress: Progress | None, stage: str, total: int) -> None:
        self._progress = progress
        self._stage = stage
        self._total = total
        self._read = 0
        self._finished = 0
        self._lock = threading.Lock()

    def advance(self, size: int) -> None:
        with self._lock:
            self._read += size
            self._report()

    def finish(self, size: int) -> None:
        """Count a whole file, which may have been read only in part, or out of sight."""
        with self._lock:
            self._finished += size
            self._report()

    def _report(self) -> None:
        if self._progress:
            done = min(max(self._read, self._finished), self._total)
            self._progress(self._stage, done, self._total)
