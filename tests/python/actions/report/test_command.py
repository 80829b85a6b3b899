"""`assay report`."""

import html
import os
import re
import shutil

import pytest
from actions.report.pages import (
    MARKED_FILE,
    MARKUP,
    SECRETS,
    build_sales,
    build_two_datasets,
    section,
    text_of,
)
from harness import AthenaLab, Lab, order, orders, run_assay

from assay.warehouse import duckdb


@pytest.fixture(scope="module", autouse=True)
def outside_ci():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CI", raising=False)
        yield


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return build_two_datasets(Lab(tmp_path_factory.mktemp("two")))


@pytest.fixture(scope="module")
def private(lab):
    assert "sales: 1 file is held." in lab.assay("report").expect(0).out
    return (lab.root / "report.html").read_text()


@pytest.fixture(scope="module")
def published(lab):
    assert "Raw values are left out" in lab.assay("report", "-o", "site/r.html").expect(0).out
    return (lab.root / "site/r.html").read_text()


def test_the_first_screen_answers_for_every_dataset(private):
    verdict = text_of(section(private, "verdict"))
    assert "Can I trust today's data? Not all of it" in verdict
    assert (
        "sales Not all of it. 1 file is held. 1 file is refused. 2 rules failed on published data."
    ) in verdict
    assert "stores With care." in verdict
    assert "tests have not run on the present data" in verdict


def test_the_flow_accounts_for_every_row(private):
    flow = text_of(section(private, "sales-flow"))
    assert "Files 4 published 1 held 1 refused 1 withdrawn 1 Bronze 19 rows read" in flow
    assert "silver_sales 12 63.2% rejected in rejected_sales 5 26.3%" in flow
    assert "for a decision 2 10.5% Silver 12 rows" in flow
    assert "gold_sales 1 row" in flow
    assert "gold_sales" not in section(private, "stores-flow")


def test_a_rules_history_leaves_out_withdrawn_files(private):
    rules = text_of(section(private, "sales-rules"))
    assert re.search(
        "id_is_plain holds the file pattern on id Failed in 1 of 2 files 1 row .* amount_is_", rules
    )
    assert "amount_is_small warns range on amount Failed in 1 of 2 files 2 rows" in rules


def test_waiting_files_come_with_their_commands(private):
    files = text_of(section(private, "sales-files"))
    assert "assay release sales-000002 Or leave" in files
    assert "assay withdraw sales-000003" in files
    assert "assay release sales-000003" not in files


def test_the_cells_at_fault_are_marked(private):
    rows = section(private, "sales-rejected").split("<tr")[2:]
    marked = [[html.unescape(m) for m in re.findall("<mark>(.*?)</mark>", row)] for row in rows]
    assert marked == [["secretheld!"], ["secretbad"], [MARKUP], ["9", "1"], ["secretrecord"]]
    assert f"{MARKED_FILE}, row 14" in text_of(rows[1])


def test_the_profile_has_statistics_and_correlations(private):
    profile = text_of(section(private, "sales-profiles"))
    assert "silver_sales has 12 rows and 5 columns" in profile
    assert "Min 2 Max 24 Median 13 Mean 13" in profile
    assert re.search(r"2\. low \S+ · 1\.00", profile)


@pytest.mark.parametrize("reverse", [False, True])
def test_the_report_is_the_same_however_unordered_rows_arrive(lab, private, monkeypatch, reverse):
    query = duckdb._DuckDB.query

    def rearranged(self, sql):
        names, rows = query(self, sql)
        is_ordered = re.search(r"order by [^()]*$", sql)
        return names, rows if is_ordered else iter(sorted(rows, key=repr, reverse=reverse))

    monkeypatch.setattr(duckdb._DuckDB, "query", rearranged)
    lab.assay("report", "--values", "-o", "again.html").expect(0)
    page = (lab.root / "again.html").read_text()
    for name in ("flow", "trend", "rules", "files", "rejected", "profiles"):
        assert text_of(section(page, f"sales-{name}")) == text_of(section(private, f"sales-{name}"))


@pytest.mark.aws
def test_athena_gives_the_same_report(private, tmp_path):
    """Profiles have their own test on Athena."""
    athena = build_sales(AthenaLab(tmp_path))
    athena.assay("report", "--no-profile").expect(0)
    page = (athena.root / "report.html").read_text()
    assert "assay release sales-000002 --target prod" in page

    def words(page, name):
        text = text_of(section(page, f"sales-{name}")).replace(" --target prod", "")
        return re.sub(r"\d+ \w{3} \d{4}|[\d-]* \d\d:\d\d UTC", "", text)

    for name in ("flow", "rules", "files", "rejected"):
        assert words(page, name) == words(private, name)
    assert section(page, "sales-trend") == section(private, "sales-trend")


@pytest.mark.parametrize("place", SECRETS)
def test_a_published_copy_has_no_value(private, published, place):
    def content(page):
        return re.sub('id="chart-library">[^<]*|,', "", page)

    assert SECRETS[place] in content(private)
    assert SECRETS[place] not in content(published)


def test_a_published_copy_still_says_what_is_wrong(published):
    files = text_of(section(published, "sales-files"))
    assert "Why: it fails the rule id_is_plain" in files
    assert "Why: it could not be read" in files
    assert section(published, "sales-rejected").count("<mark>") == 6
    assert "alert(1)" not in published


def test_the_report_follows_a_project_through_its_states(example, monkeypatch):
    def verdict(*flags):
        example.assay("report", "--no-profile", *flags).expect(0)
        return text_of(section((example.root / "report.html").read_text(), "verdict"))

    assert "nothing is published yet ✕ The tables have not been built" in verdict()

    example.write("tests/always_fails.sql", "select 1 as one")
    example.assay("run").expect(1)
    example.deliver("orders", "landed.csv", orders(order("O1")))
    example.land()
    example.deliver("orders", "new.csv", orders(order("O2")))
    os.utime(example.root / "inbox/orders/orders.csv")
    example.decide("orders-000001", "withdraw")
    example.edit("models/orders/orders.yml", "{above: 0}", "{above: 10}")
    monkeypatch.setenv("CI", "true")
    found = verdict()
    assert "1 file is in the inbox and not landed new.csv. Run assay run" in found
    assert "1 file is landed and not judged landed.csv." in found
    assert "1 decision is not applied yet orders.csv." in found
    assert "The verdicts are out of date" in found
    assert "1 dbt test or model failed always_fails" in found
    assert "not-a-date" not in (example.root / "report.html").read_text()

    shutil.rmtree(example.root / "bronze/orders/manifests")
    assert "The next run would stop orders-000001 is in ledger_orders" in verdict("--values")
    assert "not-a-date" in (example.root / "report.html").read_text()


@pytest.mark.parametrize(
    ("out", "error"), [("inbox/orders/r.html", "would be landed"), ("dbt_project.yml", ".html")]
)
def test_a_report_is_not_written_over_data(example, out, error):
    assert error in example.assay("report", "--out", out).expect(2).err


@pytest.mark.parametrize("command", [["report"], ["rejects", "orders"], ["profile", "orders"]])
def test_nothing_is_written_to_a_folder_that_the_inbox_links_to(example, tmp_path, command):
    (tmp_path / "drop").mkdir()
    (example.root / "inbox/stores").symlink_to(tmp_path / "drop")
    result = example.assay(*command, "--out", "inbox/stores/out.html")
    assert "would be landed" in result.expect(2).err


@pytest.mark.parametrize(
    "out", ["bronze/orders/manifests/a.json", "models/orders/orders.yml", "dbt_project.yml"]
)
def test_no_command_writes_over_bronze_or_the_project(example, out):
    example.write("rules.dqdl", "Rules = [ RowCount > 0 ]")
    sample = "inbox/orders/orders.csv"
    for command in (["rejects", "orders"], ["profile", "orders"], ["profile", sample]):
        assert "would change the project's" in example.assay(*command, "--out", out).expect(2).err
    with example.entered():
        checked = run_assay("check", sample, "--rules", "rules.dqdl", "--out", "bronze/orders")
    assert "would change the project's bronze" in checked.expect(2).err
