import io
import random
import zipfile
from datetime import date

import pytest
import xlsxwriter
from landing_harness import cells, declare, records, why_refused
from saved import WORKBOOKS, workbook, zipped

from glue_ingest.formats.refusal import Refusal
from glue_ingest.formats.settings import Column

REPORT = ("item", "price", "share", "double", "at", "took")
SALES = declare("item", "price")
MONTHS = {
    "Summary": [["Shop", "Open"], ["North", "yes"]],
    "Jan": [["Item", "Price"], ["Tea", 1]],
    "Feb": [["February"], ["Price", "Item", "Tip"], [2, "Bun", 3]],
}


@pytest.mark.parametrize("path", sorted(WORKBOOKS.glob("report*")), ids=lambda path: path.name)
def test_a_report_that_libreoffice_saved(path):
    found = records(path.read_bytes(), declare(*REPORT))
    assert [r["_parse_error"] or [r[name] for name in REPORT] for r in found] == [
        ["Tea", "1234.5", "0.125", "2469", "2026-08-20 11:05:00", "11:05:00"],
        ["Hidden", "2", "1", "4", "2026-08-20", "30:00:00"],
        "has the error #DIV/0! in double",
        ["Form", "-4", "0.07", "", "2026-08-21 11:05:00", ""],
    ]
    assert [r["_source_row"] for r in found] == [4, 5, 6, 7]
    assert found[2]["_raw_record"] == ",Broken,3,0,#DIV/0!,2026-08-20 11:05:00,"


def test_an_error_in_an_undeclared_column_does_no_harm_and_a_hidden_sheet_must_be_named():
    content = (WORKBOOKS / "report.xlsx").read_bytes()
    assert [row[0] for row in cells(content, SALES)] == ["Tea", "Hidden", "Broken", "Form"]
    assert cells(content, declare("item", "price", sheet="old")) == [["Stale", "9"]]
    assert "no sheet matches" in why_refused(content, declare("item", sheet="O*"))


def test_which_sheets_are_read():
    content = workbook(MONTHS)
    assert '"Jan", "Feb". Set `sheet`' in why_refused(content, SALES)
    assert cells(content, declare("item", "price", sheet="Feb")) == [["Bun", "2"]]
    for sheet in ("all", "???"):
        found = records(content, declare("item", "price", sheet=sheet))
        assert [(r["item"], r["price"], r["tip"], r["_source_row"]) for r in found] == [
            ("Tea", "1", "", 2),
            ("Bun", "2", "3", 5),
        ]


@pytest.mark.parametrize(
    ("sheet", "march", "cause"),
    [
        ("all", ["Item", "Price", "Cost"], 'in the sheet "Mar", the header in row 1 lacks day'),
        ("M*", ["Other", "Things"], 'in the sheet "Mar", no row is a header'),
        ("all", ["Item", "Price (€)", "Day"], 'has "Price (€)" where an earlier one has'),
    ],
)
def test_a_sheet_that_differs_is_not_passed_over(sheet, march, cause):
    content = workbook({"May": [["Item", "Price ($)", "Day"]], "Mar": [march, ["x", 1, 2]]})
    assert cause in why_refused(content, declare("item", "price", "day", sheet=sheet))


def test_only_numbers_and_dates_are_marked_as_typed():
    rows = [["Item", "Price"], ["1.234", 1.234], [date(2026, 1, 2), "1.234"], [None, None]]
    found = records(workbook({"S": rows}), SALES)
    assert [(r["item"], r["price"], r["_typed"]) for r in found] == [
        ("1.234", "1.234", ",price,"),
        ("2026-01-02", "1.234", ",item,"),
    ]


def test_numbers_are_plain_unless_digits_are_lost():
    texts = {
        1e-7: "0.0000001",
        123456789012345: "123456789012345",
        4111111111111111: "4111111111111111",
        4111111111111110: "4.11111111111111e+15",
        1.23456789012346e19: "1.23456789012346e+19",
        -0.0: "0",
    }
    content = workbook({"S": [["n"], *([number] for number in texts)]})
    assert cells(content, declare("n")) == [[text] for text in texts.values()]


def test_a_row_that_runs_past_the_header_or_repeats_it():
    rows = [["Item", "Price"], ["Tea", 1, "234.50"], ["Item", "Price"], ["Bun", 2]]
    assert cells(workbook({"S": rows}), SALES) == [
        "has 3 fields where the header has 2",
        "repeats the header",
        ["Bun", "2"],
    ]
    unnamed = declare("item", "price", Column("side", ("(column 3)",)))
    assert cells(workbook({"S": rows[::3]}), unnamed) == [["Bun", "2", ""]]
    assert cells(workbook({"S": rows[3:]}), declare("a", "b", header=False)) == [["Bun", "2"]]


@pytest.mark.parametrize("values", [(0, 0), (0, 4)])
def test_a_formula_with_no_saved_value_is_not_a_blank_or_a_zero(values):
    unsaved = "has a formula with no saved value in price: open the workbook in a spreadsheet"
    [lacking, whole] = cells(workbook({"S": [["Item", "Price"], ["A", "=1+1"], ["B", 2]]}), SALES)
    assert (lacking.startswith(unsaved), whole) == (True, ["B", "2"])

    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Item", "Price"])
        for row, value in enumerate(values, 1):
            sheet.write_formula(row, 1, f"={row}*{value or 0}", None, value)
    found = cells(file.getvalue(), SALES)
    assert found == [["", "0"], ["", "4"]] if any(values) else found == [lacking] * 2


def test_an_xls_formula_with_no_saved_value():
    lacking, *rest = cells((WORKBOOKS / "unsaved.xls").read_bytes(), SALES)
    assert lacking.startswith("has a formula with no saved value in price")
    assert rest == [["B", "2"], ["C", ""]]


def test_an_ods_formula_with_no_saved_value():
    def text(value):
        return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'

    def row(*cells, times=1):
        start = f'<table:table-row table:number-rows-repeated="{times}">'
        return f"{start}{''.join(cells)}</table:table-row>"

    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    bare = '<table:table-cell table:formula="of:=1&gt;0"/>'
    saved = bare.replace("/>", ' office:value-type="float" office:value="1"/>')
    empty = bare.replace("/>", "><text:p/></table:table-cell>")
    sheets = {
        "Other": row(text("x"), bare, bare, bare, times=9),
        "S": row(gap, times=2)
        + row(gap, text("Item"), text("Price"))
        + row(gap, text("A"), saved)
        + row(gap, text("B"), bare, times=2)
        + row(gap, text("C"), empty),
    }
    body = "".join(f'<table:table table:name="{n}">{s}</table:table>' for n, s in sheets.items())
    with zipfile.ZipFile(WORKBOOKS / "table.ods") as ods:
        parts = {name: ods.read(name) for name in ods.namelist()}
    start = parts["content.xml"].partition(b"<office:body>")[0].decode()
    parts["content.xml"] = (
        f"{start}<office:body><office:spreadsheet>{body}</office:spreadsheet></office:body>"
        "</office:document-content>"
    ).encode()
    first, *unsaved, last = cells(zipped(parts), SALES)
    assert (first, last) == (["A", "1"], ["C", ""])
    assert [reason.split(":")[0] for reason in unsaved] == [
        "has a formula with no saved value in price"
    ] * 2
    parts["content.xml"] = parts["content.xml"].replace(b' table:name="S"', b"")
    assert cells(zipped(parts), SALES) == [first, *unsaved, last]
    parts["content.xml"] += b"<more/>"
    assert "damaged" in why_refused(zipped(parts), SALES)


def test_a_value_far_from_the_table():
    def stray(address):
        rows = [["Item", "Price"], ["Tea", 1]]
        return workbook({"S": rows}, lambda book: book["S"].__setitem__(address, " "))

    assert cells(stray("Z20000"), SALES) == [["Tea", "1"]]
    assert "spans over 50,000,000 cells" in why_refused(stray("XFD1048576"), SALES)


def test_what_is_no_workbook():
    assert "is empty" in why_refused(workbook({"S": []}), SALES)
    assert "another kind of document" in why_refused(zipped({"[Content_Types].xml": "<a/>"}), SALES)
    for name in ("password.xlsx", "password.xls"):
        assert "protected by a password" in why_refused((WORKBOOKS / name).read_bytes(), SALES)
    with zipfile.ZipFile(WORKBOOKS / "table.ods") as ods:
        parts = {name: ods.read(name) for name in ods.namelist()}
    sealed = b"<manifest:file-entry><manifest:encryption-data></manifest:encryption-data>"
    parts["META-INF/manifest.xml"] = sealed + b"</manifest:file-entry>"
    assert "protected by a password" in why_refused(zipped(parts), SALES)


@pytest.mark.parametrize("name", ["table.xlsx", "table.xls", "table.ods"])
def test_damage_gives_rows_or_a_refusal(name):
    chance, whole, refused = random.Random(name), (WORKBOOKS / name).read_bytes(), 0
    for _ in range(5):
        content = bytearray(whole[: chance.choice([len(whole), chance.randrange(9, len(whole))])])
        for _ in range(chance.randrange(20)):
            content[chance.randrange(8, len(content))] = chance.randrange(256)
        try:
            records(bytes(content), declare("code"))
        except Refusal:
            refused += 1
    assert refused


def test_a_formula_that_has_a_value_does_not_vouch_for_others():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Item", "Price"])
        sheet.write_formula("A2", '=HYPERLINK("a","open")', None, "open")
        sheet.write_formula("B2", "=2*3")
        sheet.write_formula("B3", "=SUM(B2:B2)", None, 6)
    [lacking, whole] = cells(file.getvalue(), SALES)
    assert (lacking.startswith("has a formula with no saved value"), whole) == (True, ["", "6"])


def test_other_headers_above_and_below():
    rows = [["Item", "Price"], ["Tea", 1], ["Item", "Price", "Tip"], ["Bun", 2, 3]]
    reason = why_refused(workbook({"S": rows}), declare("item", "price", "tip"))
    assert reason.startswith('in the sheet "S", row 1 is a header with rows under it')
    skipping = declare("item", "price", "tip", above_header="skip")
    assert cells(workbook({"S": rows}), skipping) == [["Bun", "2", "3"]]
    rows[2:] = [["PRICE ", "item:"]]
    assert cells(workbook({"S": rows}), SALES) == [["Tea", "1"], "is a second header"]
