"""The whole report, profile included, from each engine's tables."""

import pytest
from actions.report.pages import section, text_of
from harness import column, rule

from glue_ingest.bronze.s3 import S3Store
from glue_ingest.bronze.store import LocalStore, write_bytes


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    size = column("size", "integer", rule("range", "size_is_positive", above=0))
    lab.define("parts", [size, column("drift", "double"), column("tiny", "double")])
    first = "size,drift,tiny\n1,0.1,1e-15\n2,0.2,2e-15\n-4,0,0\n"
    lab.deliver("parts", "parts_2026-03-01.csv", first)
    lab.deliver("parts", "parts_2026-03-02.csv", "weight\n1\n")
    lab.deliver("parts", "parts_2026-03-03.csv", "size,drift,tiny\n3,-0.3,3e-15\n")
    lab.build()
    return lab


@pytest.fixture(scope="module")
def page(lab):
    lab.assay("report", "--values").expect(0)
    return (lab.root / "report.html").read_text()


def words(page, name):
    return text_of(section(page, f"parts-{name}"))


def test_the_rows_are_accounted_for(page):
    assert "Files 3 published 2 refused 1 Bronze 4 rows read" in words(page, "flow")
    assert "<mark>-4</mark>" in section(page, "parts-rejected")
    assert "Last failure parts_2026-03-01.csv parts-000001, landed on" in words(page, "rules")


def test_a_refused_file_stands_on_the_day_in_its_name(page):
    assert '"gaps":{"1":"refused"}' in section(page, "parts-trend")
    assert "2 Mar 2026 parts_2026-03-02.csv is refused" in words(page, "trend")


def test_a_refusal_has_its_settings_as_code(page):
    assert "<code>aliases</code>" in section(page, "parts-files")
    assert "`" not in text_of(page)


def test_rounding_error_shows_as_zero_and_a_tiny_value_as_itself(page):
    _, size, drift, tiny = map(text_of, section(page, "parts-profiles").split("<article"))
    assert "Mean 0 " in drift
    assert "Sum 0 " in drift
    assert "Mean 2e-15 " in tiny
    assert "Skewness 0 " in size
    assert "Skewness 0 " in tiny


def test_a_file_in_the_inbox_counts_before_it_lands(lab, page):
    assert "not landed" not in page
    is_local = lab.target == "local"
    inbox = LocalStore(lab.root / "inbox") if is_local else S3Store(lab.name, "inbox/")
    write_bytes(inbox, "parts/late.csv", b"size\n1\n")
    out = lab.assay("report", "--no-profile").expect(0).out
    assert "parts: 1 file is in the inbox and not landed." in out
