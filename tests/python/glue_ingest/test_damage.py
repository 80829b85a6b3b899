"""Landing after a power cut, a loss or a change to Bronze."""

import json
import os
import shutil
from pathlib import Path

import pytest
from landing_harness import HEADER, NAMES, A, B, C, declare, text

from assay.results.decisions import record
from glue_ingest.bronze.manifest import BronzeError
from glue_ingest.bronze.store import LocalStore

FIRST, SECOND, THIRD = text(HEADER, A), text(HEADER, B), text(HEADER, C)
V2 = declare(*NAMES, fingerprint="v2")


def withdraw(site, delivery_id):
    record(LocalStore(site.bronze), delivery_id, "withdraw", is_undo=False, by="me", reason=None)


def test_data_then_its_record_then_the_folder_are_synced(site, monkeypatch):
    events, fsync, replace = [], os.fsync, Path.replace

    def note_sync(descriptor):
        fsync(descriptor)
        events.append(os.fstat(descriptor).st_ino)

    def note_rename(source, target):
        replace(source, target)
        events.append(target)

    monkeypatch.setattr(os, "fsync", note_sync)
    monkeypatch.setattr(Path, "replace", note_rename)

    def assert_synced(record_path, *data_paths):
        def is_synced(path, during):
            return path.stat().st_ino in during

        written = site.bronze / record_path
        moment = max(index for index, event in enumerate(events) if event == written)
        for path in (site.bronze / path for path in data_paths):
            between = events[events.index(path) : moment]
            assert is_synced(path, between)
            assert is_synced(path.parent, between)
        assert is_synced(written, events[:moment])
        assert is_synced(written.parent, events[moment:])

    site.put("a.csv", FIRST)
    (landed,) = site.land().landed
    rows = "rows/orders-000001/rows.parquet"
    assert_synced(landed.path, f"raw/{landed.sha256}", rows)
    new_folders_are_in = site.bronze.parent, site.bronze, site.bronze / "rows"
    assert {folder.stat().st_ino for folder in new_folders_are_in} <= set(events)

    events.clear()
    (site.bronze / rows).unlink()
    site.land()
    withdraw(site, landed.delivery_id)
    assert_synced(landed.path, rows)
    assert_synced("decisions/000001.json")


@pytest.mark.parametrize("witness", ["the note", "a decision"])
def test_a_lost_manifest_keeps_its_id(site, witness):
    site.put("a.csv", FIRST, 1)
    second = site.put("b.csv", SECOND, 2)
    site.land()
    if witness == "a decision":
        withdraw(site, "orders-000002")
        (site.bronze / "last_delivery.json").unlink()
    (site.bronze / "manifests/orders-000002.json").unlink()
    second.unlink()
    site.put("c.csv", THIRD, 3)
    assert [d.delivery_id for d in site.land().landed] == ["orders-000003"]


@pytest.mark.parametrize("new", ["92.50", "\x002.50"], ids=["a figure", "a cause for refusal"])
@pytest.mark.parametrize("cause", ["rows deleted", "settings changed"])
def test_changed_bytes_are_never_read(site, new, cause):
    site.put("a.csv", FIRST)
    (landed,) = site.land().landed
    (site.bronze / "raw" / landed.sha256).write_text(FIRST.replace("12.50", new))
    if cause == "rows deleted":
        shutil.rmtree(site.bronze / "rows")
    with pytest.raises(BronzeError, match=r"copy of a\.csv \(orders-000001\), is missing or dam"):
        site.land(*[V2] * (cause == "settings changed"))
    assert site.manifests() == [landed]


def test_a_damaged_copy_gives_way_to_the_file_that_it_is_named_after(site):
    site.put("a.csv", FIRST, 1)
    site.land()
    site.put("a.csv", SECOND, 2)
    site.land()
    (site.bronze / "raw" / site.manifests()[0].sha256).write_text(FIRST.replace("12.", "92."))
    site.put("a.csv", FIRST, 3)
    assert site.records(*site.land().landed)[0]["order_total"] == "12.50"


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[:-20],
        lambda own, other: other,
        lambda own, other: own.replace(b"12.50", b"92.50"),
    ],
    ids=["emptied", "cut short", "replaced", "same size"],
)
@pytest.mark.parametrize("has_cache", [True, False])
def test_damaged_rows_are_rebuilt(site, damage, has_cache):
    site.put("a.csv", FIRST, 1)
    site.put("b.csv", SECOND, 2)
    first, _ = site.land().landed
    records = site.records(first)
    own, other = sorted(site.bronze.glob("rows/*/rows.parquet"))
    own.write_bytes(damage(own.read_bytes(), other.read_bytes()))
    os.utime(own, (1, 1))
    if not has_cache:
        (site.bronze / "seen_rows.json").unlink()
    assert site.land().reread == [first]
    assert site.records(first) == records


@pytest.mark.parametrize("content", ["", "{", "[]", '{"format_version": 1}'])
def test_a_damaged_decision_is_named(site, content):
    site.put("a.csv", FIRST)
    site.land()
    withdraw(site, "orders-000001")
    (site.bronze / "decisions/000001.json").write_text(content)
    with pytest.raises(
        BronzeError, match=r"decisions/000001\.json in Bronze is damaged .* Restore"
    ):
        site.land()


@pytest.mark.parametrize(
    ("versions", "completes"),
    [
        ([FIRST[:-5], FIRST], [None, 1]),
        ([FIRST, FIRST + B], [None, None]),
        ([FIRST[:-5], SECOND], [None, None]),
        ([FIRST[:-9], FIRST[:-5], SECOND, FIRST], [None, 1, None, 2]),
        ([FIRST[:-5], FIRST[:-9], FIRST], [None, None, 2]),
        (["", FIRST], [None, None]),
        ([FIRST.encode("utf-16-le"), (FIRST + B).encode("utf-16-le")], [None, None]),
    ],
)
def test_a_file_completes_the_latest_version_that_was_cut_off(site, versions, completes):
    for moment, content in enumerate(versions):
        site.put("a.csv", content, moment)
        site.land()
    site.put("elsewhere.csv", FIRST + C)
    site.land()
    assert [d.completes for d in site.manifests()] == [*completes, None]

    landed = site.manifests()
    for file in (site.bronze / "manifests").iterdir():
        fields = json.loads(file.read_text()) | {"format_version": 1}
        del fields["completes"], fields["rows_bytes"], fields["rows_sha256"]
        file.write_text(json.dumps(fields))
    site.land()
    assert site.manifests() == landed


def test_a_file_that_a_tool_is_still_writing_is_named(site):
    unfinished = [
        ".day3.csv.Xa9Qz1",
        "x/.day3.csv.Xa9Qz1",
        ".~tmp~/day3.csv",
        ".rsync-partial/day3.csv",
        "day3.csv.tmp",
        "day3.csv.6eF5b3Da",
        "day3.csv_.gstmp",
        ".azDownload-1f-day3.csv",
        "day3.csv._COPYING_",
        "_temporary/0/part-0.csv",
        ".syncthing.day3.csv.tmp",
        ".day3.csv.~5f3a",
        ".in.day3.csv.",
        ".pureftpd-upload.5f3a",
        ".nfs000000000a1b",
        ".goutputstream-A1B2C3",
        ".day3.csv.icloud",
    ]
    whole = ["day3.csv.20260403", "day3.csv.Xa9Qz1", ".day3.csv", "tmp/day3.csv", "temp.csv"]
    for name in unfinished + whole:
        site.put(name, FIRST)
    landing = site.land()
    assert [path for path, _ in landing.skipped] == sorted(unfinished)
    assert {d.source_file for d in landing.landed} == set(whole)
