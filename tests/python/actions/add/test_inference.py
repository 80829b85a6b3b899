"""Types and settings, for many columns in one throw-away project."""

import csv
import os
from pathlib import Path
from unittest import mock

import pytest

from assay.actions.sample import sample_project
from assay.output.terminal import activity

DECIMAL = "decimal(18, 4)"
# The first value is repeated to fill ten rows.
COLUMNS = {
    "quantity": (["5", "-3", "N/A"], "bigint", {}),
    "stock": (["5", "1,234,567", "1,234"], "bigint", {}),
    "slip": (["5", "five"], "bigint", {}),
    "mixed": (["5", "five", "six"], "varchar", {}),
    "invoice": (["536365", "C536379"], "varchar", {}),
    "invoice_no": (["536365"], "varchar", {}),
    "area": (["12345", "01234"], "varchar", {}),
    "card": (["4111111111111111"], "varchar", {}),
    "customer_id": (["17850.0", ""], "bigint", {}),
    "reading": (["22.0"], DECIMAL, {}),
    "price": (["5"], "decimal(18, 2)", {}),
    "tax_rate": (["5"], DECIMAL, {}),
    "fine": (["7.925", "71.2833"], "decimal(18, 6)", {}),
    "noisy": (["12.499999999999998", "0.30000000000000004"], DECIMAL, {}),
    "third": (["0.3333333333333333"], "double", {}),
    "tiny": (["1.5e-20"], "double", {}),
    "astral": (["1e308", "1.5e308"], "double", {}),
    "joules": (["1.5e13"], "double", {}),
    "spike": (["5", "1e19"], "double", {}),
    "thousands": (["1E5"], "decimal(18, 0)", {}),
    "month": (["11", "12"], "integer", {}),
    "monat": (["11", "12"], "integer", {}),
    "picked_qty": (["000012", "000340"], "decimal(18, 0)", {}),
    "vast": (["12345678901234567.89"], "decimal(38, 4)", {}),
    "typo": (["2.50", "12O5"], DECIMAL, {}),
    "dollars": (["$2.39 ", "($1,000.00)", "-"], DECIMAL, {"currency": "$", "null_values": ["-"]}),
    "francs": (["CHF 1'200.50"], DECIMAL, {"currency": "CHF"}),
    "share": (["12%"], "varchar", {}),
    "iso": (["2026-08-20", "2026-02-30"], "date", {}),
    "midnight": (["2026-08-20 00:00:00"], "timestamp", {}),
    "zoned": (["2026-08-20T11:05:07.123456+05:30", "2026-08-20"], "timestamp", {}),
    "worded": (["Thursday, August 20th, 2026", "20aug2026", "3 Sept 2026"], "date", {}),
    "british": (["03/04/2026", "20/08/2026"], "date", {"date_order": "dmy"}),
    "american": (["3/4/2026 1:05 PM", "8/20/2026 9:00 AM"], "timestamp", {"date_order": "mdy"}),
    "short": (["31-Dec-99"], "date", {"date_order": "dmy"}),
    "month_first": (["Aug-20-26", "Aug-21-26"], "date", {"date_order": "mdy"}),
    "first_name": (["Ann", "NaN", "Nan"], "varchar", {}),
    "ship_date": (["20260820"], "date", {}),
    "serial": (["20260820"], "bigint", {}),
    "paid": (["Yes", "no"], "boolean", {}),
    "flag": (["1", "0"], "bigint", {}),
    "sex": (["F"], "varchar", {}),
    "country": (["NO", "NA"], "varchar", {}),
    "note": (["late", "NULL"], "varchar", {"null_values": ["NULL"]}),
    "nothing": ([""], "varchar", {}),
    "padded": (["b", "a", " a", "c", "c ", "c", "a ", "d", "d", "d"], "varchar", {}),
    "bin": (["12E3", "14E2"], "varchar", {}),
    "shelf": (["3E4", "2E1"], "varchar", {}),
    "build": (["1.10", "1.1"], "varchar", {}),
    "app_version": (["1.2"], "varchar", {}),
    "icd_code": (["250.01", "250.1", "250.10"], "varchar", {}),
    "cost": (["1.10", "1.1"], DECIMAL, {}),
    "depth": (["1.10", "1.1", "1.05"], DECIMAL, {}),
    "level": (["5", "5.0", "+5", ".5", "0.5"], DECIMAL, {}),
    "ether": (["1.000000000000000001", "1.000000000000000002"], "decimal(38, 18)", {}),
    "tick": (["2026-08-20 11:05:07.000100", "2026-08-20 11:05:07.000200"], "varchar", {}),
    "tock": (["2026-08-20 11:05:07.000100", "2026-08-20 11:05:07.0001"], "timestamp", {}),
    "grade": (["T", "F", "N"], "varchar", {}),
    "score": (["5", *["Not given"] * 3], "bigint", {"null_values": ["Not given"]}),
    "alter": (["5", "keine Angabe", "k. A."], "bigint", {"null_values": ["k. A.", "keine Angabe"]}),
    "postage": (["5", *["No charge"] * 3], "varchar", {}),
    "yen": (["１，２３４，０００円", "－５円"], "decimal(18, 2)", {"currency": "円"}),  # noqa: RUF001
    "reiwa": (["２０２６年８月２０日"], "date", {}),
    "wrapped": (['="4"'], "bigint", {}),
    "heat": (["21.50 C"], "varchar", {}),
    "hours": (["3 h", "4 d"], "varchar", {}),
    "voucher": (["CR1001", "DR 2002"], "varchar", {}),
    "gravity": (["9.807", "9.812"], DECIMAL, {}),
    "ledger": (["4.00 DR", "Cr 5.00"], DECIMAL, {}),
    "umsatz": (["4.00 S", "5.00 H"], DECIMAL, {}),
    "sent": (["2026-03-02 09:15 CST", "2026-07-02 09:15 CDT"], "timestamp", {}),
    "open": (["03/04/2026"], "date", {}),
    "two_digits": (["20/08/26"], "date", {}),
    "both_ways": (["03/04/2026", "20/08/2026", "08/21/2026"], "date", {}),
}
LAST_ROWS = {
    "shop,city,sales\nA,X,10\nB,Y,20\nTotal,,30\nMade 2026-08-20,,\n": {4: "total", 5: "note"},
    "shop,sales\nA,10\nB,20\n,30\n": {4: "total"},
    "shop,sales\nA,10\nB,20\n,25\n": {},
    "shop,city,units,sales\nA,X,1,20\nTotal,Y,1,30\n": {},
    "shop,city,sales\nA,X,10\nB,Y,20\nTotal,,25\n": {4: "wrong_total"},
    "day,shop,city,sales\n2026-08-20,A,X,1\n2026-08-21,B,Y,2\nTotal,All,All,3\n": {4: "total"},
    "id,who,note\na,Al,ok\nb,Cy,Total of 3 boxes damaged\n": {},
    "id,who,note,sum\na,Al,ok,12.30\nb,Bo,late,45.10\nc,Cy,Total for March,7.77\n": {},
    "area,shop,sales\nN,p,11.25\nN,q,21.50\nN,Total for N,99.99\n": {4: "wrong_total"},
    "shop,day,sales\nA,2026-08-20,1200\nB,2026-08-21,3300\nAll stores,,4500\n": {4: "total"},
    "dept,staff\nA,1\nB,2\nC,3\nD,6\n": {},
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    path = folder / "many [kinds].csv"
    columns = [[name, *(values + values[:1] * 10)[:10]] for name, (values, *_) in COLUMNS.items()]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(zip(*columns, strict=True))
    os.utime(path, (86_400, 86_400))
    theirs = {"DBT_TARGET": "prod", "DBT_PROFILES_DIR": str(folder), "DBT_LOG_PATH": str(folder)}
    here = Path.cwd()
    with mock.patch.dict(os.environ, theirs):
        with activity() as doing, sample_project(doing) as samples:
            file = samples.land(path, "many")
            found = {"file": file, "columns": {c.name: c for c in samples.infer(file).columns}}
            for number, text in enumerate(LAST_ROWS):
                (folder / "last.csv").write_text(text)
                found[text] = samples.infer(samples.land(folder / "last.csv", f"last_{number}"))

            declared = [column.declared() for column in found["columns"].values()]
            declared[0]["data_tests"] = [{"assay.required": {"arguments": {"action": "warn"}}}]
            samples.define(file, {"columns": declared})
            landed = file.rows.stat()
            samples.build()
            assert file.rows.stat().st_mtime_ns == landed.st_mtime_ns
            found["failed"] = samples.query("select rule, rows_failed from dq_rule_results")
        assert os.environ["DBT_TARGET"] == "prod"
    assert Path.cwd() == here
    assert not samples.project.root.exists()
    assert {file.name for file in folder.iterdir()} == {path.name, "last.csv"}
    return found


@pytest.mark.parametrize("name", COLUMNS)
def test_type_and_settings(found, name):
    column = found["columns"][name]
    assert (column.type, column.settings) == COLUMNS[name][1:]


def test_ambiguity(found):
    doubts = {n: list(c.ambiguity.readings) for n, c in found["columns"].items() if c.ambiguity}
    assert doubts == {
        "ledger": ["debit", "credit"],
        "umsatz": ["debit", "credit"],
        "sent": ["America/Chicago"],
        "open": ["dmy", "mdy"],
        "two_digits": ["dmy", "ymd"],
        "both_ways": ["dmy", "mdy"],
    }


def test_counts(found):
    quantity, slip = found["columns"]["quantity"], found["columns"]["slip"]
    assert (quantity.missing, quantity.lowest) == (1, "-3")
    assert quantity.reads_as == {"integer": 9, "number": 9, "date": 0, "boolean": 0}
    assert (slip.unreadable, slip.unreadable_examples) == (1, ["five"])


def test_padded_texts_count_as_one_and_ties_are_in_the_order_of_their_texts(found):
    padded = found["columns"]["padded"]
    assert padded.distinct == 4
    assert list(padded.commonest.items()) == [("a", 3), ("c", 3), ("d", 3), ("b", 1)]


def test_a_build_rejects_exactly_what_was_found_unreadable(found):
    built = {
        row["rule"].rsplit("_is_", 1)[0]: row["rows_failed"]
        for row in found["failed"]
        if row["rule"].endswith(("_is_readable", "_is_unambiguous"))
    }
    assert built == {n: c.unreadable for n, c in found["columns"].items() if c.unreadable}
    assert set(built) == {"slip", "typo", "iso"} | {
        n for n, c in found["columns"].items() if c.ambiguity
    }


def test_the_file_keeps_its_name_and_time(found):
    manifest = found["file"].manifest
    assert manifest.source_file == "many [kinds].csv"
    assert manifest.modified_at == "1970-01-02 00:00:00.000"


@pytest.mark.parametrize("text", LAST_ROWS)
def test_only_totals_and_notes_are_left_out(found, text):
    assert found[text].not_data == LAST_ROWS[text]
    assert found[text].rows == text.count("\n") - 1 - len(LAST_ROWS[text])
