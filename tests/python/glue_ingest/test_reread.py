"""Reading deliveries again when the settings or the reader change."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from landing_harness import HEADER, NAMES, A, Site, declare, snapshot, text

from glue_ingest.bronze import delivery
from glue_ingest.bronze.manifest import BronzeError
from glue_ingest.formats.settings import Column

V2 = declare(*NAMES, fingerprint="v2")


def test_a_refused_file_lands_from_its_copy_once_the_encoding_is_set(site: Site) -> None:
    content = text(HEADER + ",tip", A.replace("Green Bowl", "Café Uno") + ",2").encode("cp1252")
    path = site.put("a.csv", content)
    (refused,) = site.land().landed
    path.unlink()

    landing = site.land(declare(*NAMES, encoding="windows-1252", fingerprint="v2"))

    (landed,) = landing.reread
    assert (refused.state, landed.state, landed.reason) == ("refused", "landed", None)
    assert (landed.delivery_id, landed.landed_at) == (refused.delivery_id, refused.landed_at)
    assert site.records(landed)[0]["restaurant"] == "Café Uno"
    assert (site.manifests(), landing.new_columns) == ([landed], [("tip", "a.csv")])


def test_an_alias_renames_the_column_in_history(site: Site) -> None:
    site.put("a.csv", text(HEADER + ",Gratuity", A + ",2"))
    (before,) = site.land().landed
    (after,) = site.land(declare(*NAMES, Column("tip", ("gratuity",)), fingerprint="v2")).reread
    assert after.reading != before.reading
    assert (site.records(after)[0]["tip"], after.unknown_columns) == ("2", ())


def test_only_manifests_change_when_the_rows_would_not(site: Site) -> None:
    site.put("a.csv", text(HEADER + ",tip", A + ",2"), 1)
    site.put("copy.csv", text(HEADER + ",tip", A + ",2"), 2)
    site.put("empty.csv", "", 3)
    before = site.land().landed
    files = snapshot(site.bronze / "rows")
    assert site.land(declare(*NAMES, "tip", encoding="UTF8", fingerprint="v2")).reread == []
    assert site.manifests() == [replace(d, settings="v2", unknown_columns=()) for d in before]
    assert snapshot(site.bronze / "rows") == files


def test_a_new_column_refuses_old_files_unless_it_has_a_since(site: Site) -> None:
    site.put("a.csv", text(HEADER, A))
    (original,) = site.land(now=datetime(2026, 1, 1, tzinfo=UTC)).landed

    (refused,) = site.land(declare(*NAMES, "tip", fingerprint="v2")).reread
    assert (refused.state, refused.rows_read, refused.columns) == ("refused", 0, ())
    assert snapshot(site.bronze / "rows") == {}

    settings = declare(*NAMES, Column("tip", since="2026-02-01 00:00:00"), fingerprint="v3")
    assert site.land(settings).reread == [replace(original, settings="v3")]


def test_a_new_reader_reads_everything_again(site: Site, monkeypatch: pytest.MonkeyPatch) -> None:
    site.put("a.csv", text(HEADER, A))
    site.land()
    monkeypatch.setattr(delivery, "READER_VERSION", 99)
    assert [d.reader_version for d in site.land().reread] == [99]
    assert site.land().reread == []


def test_deleted_rows_are_restored(site: Site) -> None:
    site.put("a.csv", text(HEADER, A))
    (landed,) = site.land().landed
    records = site.records(landed)
    shutil.rmtree(site.bronze / "rows")
    assert site.land().reread == [landed]
    assert site.records(landed) == records


def test_a_damaged_raw_copy_is_an_error_not_a_refusal(site: Site) -> None:
    site.put("a.csv", text(HEADER, A))
    (landed,) = site.land().landed
    (site.bronze / "raw" / landed.sha256).write_text(HEADER)
    with pytest.raises(BronzeError, match=r"copy of a\.csv .* is missing or damaged"):
        site.land(V2)
    assert site.manifests() == [landed]
