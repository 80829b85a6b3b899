"""Kills, full disks, and inbox files that misbehave."""

import errno
import io
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

import pytest
from landing_harness import HEADER, NAMES, ORDERS, A, B, C, Site, declare, snapshot, text

from glue_ingest.bronze.land import land
from glue_ingest.bronze.store import Draft, LocalStore
from glue_ingest.formats.settings import Column, Settings

NOW = datetime(2026, 8, 21, tzinfo=UTC)
WITH_TIP = declare(*NAMES, Column("tip", ("gratuity",)), fingerprint="v2")


@dataclass(frozen=True)
class FilmedStore(LocalStore):
    """Copies itself before each change, which is what a kill at that point would leave."""

    frames: list[Path] = field(default_factory=list)

    @contextmanager
    def create(self) -> Iterator[Draft]:
        with super().create() as draft:

            def publish(path: str) -> None:
                self._film()
                draft.publish(path)

            yield Draft(draft.file, publish)

    def delete(self, path: str) -> None:
        self._film()
        super().delete(path)

    def _film(self) -> None:
        frame = self.root.with_name(f"frame{len(self.frames)}")
        self.frames.append(shutil.copytree(self.root, frame))


def state(site: Site) -> tuple[object, ...]:
    manifests = site.manifests()
    records = [site.records(delivery) for delivery in manifests if delivery.state == "landed"]
    return manifests, records, set(snapshot(site.bronze))


def killed_landings(site: Site, settings: Settings) -> list[Site]:
    bronze = FilmedStore(site.bronze)
    land(settings, LocalStore(site.inbox), bronze, spread=map, now=NOW)
    assert len(bronze.frames) > 5
    return [Site(site.inbox, frame) for frame in bronze.frames]


def deliver(site: Site) -> None:
    site.put("a.csv", text(HEADER + ",gratuity", A + ",2"), 1)
    site.put("b.csv", text(HEADER, B), 2)
    site.put("copy.csv", text(HEADER, B), 3)
    site.put("empty.csv", "", 4)


def test_a_killed_landing_leaves_a_prefix_that_the_next_completes(site: Site) -> None:
    deliver(site)
    for killed in killed_landings(site, ORDERS):
        so_far = killed.manifests()
        assert so_far == site.manifests()[: len(so_far)]
        assert all(killed.records(d) == site.records(d) for d in so_far if d.state == "landed")
        killed.land(now=NOW)
        assert state(killed) == state(site)


@pytest.mark.parametrize("revert", [False, True])
def test_a_killed_reread_is_made_good_under_either_settings(site: Site, revert: bool) -> None:
    deliver(site)
    site.land(now=NOW)
    before = state(site)
    for killed in killed_landings(site, WITH_TIP):
        killed.land(ORDERS if revert else WITH_TIP)
        assert state(killed) == (before if revert else state(site))


def test_leftovers_are_cleared_even_when_nothing_is_new(site: Site) -> None:
    deliver(site)
    site.land()
    before = snapshot(site.bronze)
    shutil.copytree(site.bronze / "rows/orders-000001", site.bronze / "rows/orders-000005")
    (site.bronze / ".drafts/half").write_text("PAR1")
    site.land()
    assert snapshot(site.bronze) == before


class FullDisk(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > 50:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return super().write(data)


@dataclass(frozen=True)
class FillingStore(LocalStore):
    """Has room for a file as long as `room` yields True."""

    room: Iterator[bool]

    @contextmanager
    def create(self) -> Iterator[Draft]:
        with super().create() as draft:
            yield draft if next(self.room, False) else Draft(FullDisk(), draft.publish)


@pytest.mark.parametrize("files", range(4), ids=["raw", "rows", "manifest", "cache"])
@pytest.mark.parametrize("count", [1, 150_000], ids=["small", "written in the background"])
def test_a_full_disk_raises_and_refuses_nothing(site: Site, files: int, count: int) -> None:
    site.put("a.csv", text(HEADER, *["O1,,,,,,"] * count))
    with pytest.raises(OSError, match="No space left"):
        land(ORDERS, LocalStore(site.inbox), FillingStore(site.bronze, iter([True] * files)))
    assert snapshot(site.bronze / ".drafts") == {}
    site.land()
    assert [(d.state, d.rows_read) for d in site.manifests()] == [("landed", count)]


@dataclass(frozen=True)
class MeddledStore(LocalStore):
    """Lets something happen to a.csv just as it is opened."""

    meddle: Callable[[Path], object]

    @contextmanager
    def open(self, path: str) -> Iterator[BinaryIO]:
        with super().open(path) as file:
            if path == "a.csv":
                self.meddle(self.root / path)
            yield file


def forbid(path: Path) -> None:
    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)


@pytest.mark.parametrize(
    ("meddle", "reason"),
    [
        (lambda path: path.write_text(text(HEADER, A, C)), "changed while"),
        (lambda path: path.write_text(HEADER), "changed while"),
        (lambda path: path.write_text(text(HEADER, A.lower())), "changed while"),
        (Path.unlink, "changed while"),
        (forbid, "cannot be read (Permission denied)"),
    ],
    ids=["grows", "shrinks", "same size", "removed", "forbidden"],
)
def test_a_file_that_cannot_be_copied_is_named_and_tried_again(
    site: Site, meddle: Callable[[Path], object], reason: str
) -> None:
    site.put("a.csv", text(HEADER, A), 1)
    site.put("b.csv", text(HEADER, B), 2)
    landing = land(ORDERS, MeddledStore(site.inbox, meddle), LocalStore(site.bronze))
    ((path, why),) = landing.skipped
    assert (path, why[: len(reason)]) == ("a.csv", reason)
    assert [d.source_file for d in landing.landed] == ["b.csv"]
    assert len(snapshot(site.bronze / "raw")) == 1

    site.put("a.csv", text(HEADER, A, C))
    assert [(d.source_file, d.rows_read) for d in site.land().landed] == [("a.csv", 2)]
