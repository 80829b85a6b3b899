import re

import pytest
from landing_harness import HEADER, NAMES, A, declare, read, refusal, rows, text

from glue_ingest.formats.settings import Column


@pytest.mark.parametrize("separator", ",;\t|")
def test_separators(separator: str) -> None:
    header, found = read(text(HEADER, A).replace(",", separator))
    assert (header.separator, found) == (separator, [(2, A.split(","))])


@pytest.mark.parametrize(
    ("above", "row"),
    [
        ("\ufeff", 2),
        ("sep=,\n", 2),
        ('\ufeff"sep=,"\r\n', 2),
        ("SEP=;\n", 2),
        ("Orders; August\n\n,,,\n# exported by till 4\n", 6),
        ('"Orders\nfor August",,\n', 3),
        ('"Orders for August\n', 3),
        ("order_id,status\n", 3),
        ("title\n" * 99, 101),
    ],
)
def test_rows_above_the_header(above: str, row: int) -> None:
    assert rows(above + text(HEADER, A)) == [(row, A.split(","))]


@pytest.mark.parametrize(
    "cell",
    [
        "OrderID",
        "Order ID",
        " order-id ",
        '"Order\nID"',
        "ORDER.ID*",
        "order\u00a0id",
        "\uff4frder_id",
        "Orde\u0301r ID",
        "Ref No.",
        "#",
    ],
)
def test_header_spellings(cell: str) -> None:
    settings = declare("total", Column("order_id", ("ref_no", "#")))
    header, found = read(text(f"{cell},total", "O1,5"), settings)
    assert (header.columns, found) == (("order_id", "total"), [(2, ["O1", "5"])])


def test_unknown_columns_get_safe_distinct_names() -> None:
    cells = ["", "id", "Tip %", "tip", "_source_row", "Driver'sName", "2nd", "Straße", "", "x" * 99]
    header, _ = read(text(",".join(cells) + ",,"), declare("id", Column("column_1", optional=True)))
    assert header.cells == tuple(cells)
    assert header.unknown_columns[:-1] == (
        *("column_1_2", "tip", "tip_2", "source_row", "driver_s_name"),
        *("column_2nd", "strasse", "column_9"),
    )
    assert re.fullmatch("x{60}_[0-9a-f]{8}", header.unknown_columns[-1])


def test_names_in_other_scripts_do_not_depend_on_position() -> None:
    one, _ = read(text("id,価格,数量,価格 USD"), declare("id"))
    other, _ = read(text("価格 USD,数量,価格,id"), declare("id"))
    assert one.columns == other.columns[::-1]
    assert len(set(one.columns)) == 4
    assert all(re.fullmatch("[a-z][a-z0-9_]*", name) for name in one.columns)


def test_missing_column_names_what_is_there_and_the_fixes() -> None:
    reason = refusal(text("Orders", HEADER.replace("order_total", "Amount"), A))
    assert reason.startswith('the header in row 2 lacks order_total, and has "Amount" instead.')
    assert all(fix in reason for fix in ("`aliases`", "`optional`", "`since`"))


def test_file_without_a_header() -> None:
    reason = refusal(text(A))
    assert reason.startswith("no row is a header with order_id, ordered_at")
    assert 'row 1 has "O1", "2026-08-20 11:05:00"' in reason


@pytest.mark.parametrize("header", [f'"{HEADER}"', HEADER.replace("status", '"status')])
def test_misquoted_header(header: str) -> None:
    assert refusal(text(header, A)).startswith("row 1 looks like the header, but its quotes")


def test_repeated_column() -> None:
    reason = refusal(text(HEADER + ",Order ID"))
    assert 'repeats order_id: as "order_id" in column 1 and as "Order ID" in column 8' in reason


@pytest.mark.parametrize(
    "tip", [Column("tip", optional=True), Column("tip", since="2026-08-21 06:00:01")]
)
def test_column_that_may_be_absent(tip: Column) -> None:
    assert read(text(HEADER, A), declare(*NAMES, tip))[0].columns == tuple(NAMES)


def test_column_is_required_from_its_since() -> None:
    settings = declare(*NAMES, Column("tip", since="2026-08-21 06:00:00"))
    assert "lacks tip" in refusal(text(HEADER, A), settings)


def test_header_needs_one_column_even_if_all_are_optional() -> None:
    settings = declare(Column("id", optional=True), Column("tip", optional=True))
    assert rows(text("Title", "tip", "5"), settings) == [(3, ["5"])]
    assert "no row is a header with id, tip" in refusal(text("Title"), settings)


def test_one_column() -> None:
    assert rows(text("Name", "a;b", "", '"c, d"', "e, f", '"g\nh"', "i,"), declare("name")) == [
        (2, ["a;b"]),
        (4, ["c, d"]),
        (5, ("has 2 fields where the header has 1", "e, f")),
        (6, ["g\nh"]),
        (7, ("has 2 fields where the header has 1", "i,")),
    ]


@pytest.mark.parametrize("top", ["total;\n", "sep=;\ntotal\n"])
def test_one_column_takes_any_hint_of_its_separator(top: str) -> None:
    assert rows(top + "12,50\n", declare("total")) == [(2, ["12,50"])]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            "id,net/11,40/12,50/id,net,tax/14,70,7",
            "row 1 is a header with rows under it, and row 4",
        ),
        ("Sales/id,net/11,40/id,net,tax/14,70,7", "row 2 is a header"),
        ("id,net/11,40/12,50//id,net,tax/14,70,7", "row 1 is a header"),
        ("net;id/40;11/50;12/id,net,tax/14,70,7", "row 1 is a header"),
        (
            "1,5,1/2,6.50,/id,net,tax/3,7,1",
            "row 1 looks like data, but is above the header in row 3",
        ),
        ("A1;5,50;1/A2;6,50;1/id;net;tax", "row 1 looks like data"),
        ("O1,5,2026-03-01/id,net,tax/O2,6,2026-03-02", "row 1 looks like data"),
        ("Ann,5,1/id,net,tax/Zoe,7,1", "row 1 looks like data"),
        ("Sales/Ann,5/Bob,6/id,net/Zoe,7", "row 2 looks like data"),
        ("Ann,5/Bob,6/id,net,tax/Zoe,7,", "row 1 looks like data"),
        ("Ann,5/Bob,6/id,net", "row 1 looks like data"),
        ("1,Opening balance,5/2,Rent,6/id,net,tax/3,Gas,7", "row 1 looks like data"),
        ("Ann,a,b/Bob,c,d/id,net,tax/Zoe,e,f", "row 1 looks like data"),
        ("Total,5,1/" * 11 + "id,net,tax/Zoe,7,1", "row 1 looks like data"),
        ("id,amt/1,5/2,6/id,net/3,7", "row 2 looks like data"),
    ],
)
def test_data_above_the_header_is_not_passed_over(content: str, cause: str) -> None:
    names = ["id", "net", "tax"] if "tax" in content else ["id", "net"]
    reason = refusal(file := text(*content.split("/")), declare(*names))
    assert (reason.startswith(cause), "set `above_header: skip`" in reason) == (True, True)
    assert len(rows(file, declare(*names, above_header="skip"))) < 2


@pytest.mark.parametrize(
    "above",
    [
        "Total,500,30/Average,250,15/Most,300,20",
        ",2025,2026/,500,30",
        "Sales,2025,2026",
        "Opening balance,500,30/Closing balance,600,40",
        "Branch:,5,1/Till:,6,1",
        "Store,12/Till,9,",
        "Anfangsbestand,500,30/Endbestand,600,40",
        "Période,202601,202603",
        "Mes,3,2026",
        "Ada Ltd,Main,EUR/Holder,Ada,Current",
        "1,2,3",
        "2026-03-01,500,30/2026-03-31,600,40",
        "1,5,1/2,6,1/",
        "account,opening,closing/1,5,1/2,6,1",
        "net,tax/500,30",
        "net,tax/500,30/600,40/",
        "id,net/1,500/",
    ],
)
@pytest.mark.parametrize("first", ["3", "North"])
def test_a_summary_above_the_header_is_not_data(above: str, first: str) -> None:
    content = text(*above.split("/"), "id,net,tax", f"{first},7,1")
    assert [values for _, values in rows(content, declare("id", "net", "tax"))] == [
        [first, "7", "1"]
    ]


@pytest.mark.parametrize("label", ["Opening balance", "Anfangssaldo", "Saldo inicial"])
def test_a_dated_balance_above_the_header_is_not_data(label: str) -> None:
    content = text(f"2026-03-01,{label},900", "day,payee,net", "2026-03-02,Rent,-500")
    assert rows(content, declare("day", "payee", "net")) == [(3, ["2026-03-02", "Rent", "-500"])]
