"""Exports whose header or splitting is awkward, and samples in other formats."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
import saved
from harness import Lab
from landing_harness import cells

from assay.actions.sample.layout import LayoutOptions, find_layout
from assay.actions.sample.names import name_columns

EXPORTS = Path(__file__).parents[2] / "macros" / "exports"


@pytest.mark.parametrize(
    ("name", "width", "count", "place", "total", "settings"),
    [
        ("account_block_short", 4, 2, 3, "-285", {}),
        ("account_block", 4, 2, 3, "-285", {}),
        ("preamble_same_width", 3, 3, 2, "96.50", {}),
        ("no_header_bank", 4, 3, 2, "861.63", {"header": False, "separator": ";"}),
        ("unnamed_last_column", 4, 3, 2, "144", {}),
        ("short_rows", 4, 5, 2, "34", {"short_rows": "pad"}),
        ("rows_shorter_than_header", 7, 3, 3, "22.75", {"short_rows": "pad"}),
        ("backslash", 3, 5, 2, "24", {"escape": "\\"}),
        ("caret", 3, 3, 2, "16.50", {"separator": "^"}),
    ],
)
def test_the_drafted_settings_read_every_row(name, width, count, place, total, settings):
    content = (EXPORTS / f"{name}.csv").read_bytes()
    layout = find_layout([content], LayoutOptions(no_header="header" in settings))
    rows = cells(content, replace(layout.settings, columns=tuple(name_columns(layout.cells))))
    assert layout.stated == {"encoding": "utf-8", **settings}
    assert [len(row) for row in rows] == [width] * count
    assert sum(Decimal(row[place].replace(",", ".")) for row in rows) == Decimal(total)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return Lab(tmp_path_factory.mktemp("exports"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("title_no_rows", "has a header and no rows"),
        ("no_header_bank", "add --no-header"),
        ("whole_line_quoted", "each line is in quotes as a whole"),
        (
            "utf16_excel",
            "as Excel's \"Unicode text\" does, which needs the dataset's `encoding` set to utf-16",
        ),
    ],
)
def test_a_refusal_names_the_cause(lab, name, cause):
    assert cause in lab.add("feed", EXPORTS / f"{name}.csv").expect(2).err


def test_drafted_and_run(lab):
    month = [["Report"], [], *([None, *row] for row in [saved.HEADER, *saved.TABLE])]
    book = saved.workbook({"Shops": [["a", "b"], ["x", 1]], "{{ May }}": month})
    pack = lab.write("pack.zip", saved.zipped({"README.txt": "Hello", "book.xlsx": book}))
    assert "--sheet Shops\n  --sheet '{{ May }}'" in lab.add("book", pack).expect(2).err
    added = lab.add("book", pack, answers="2\n").expect(0).out
    assert 'pack.zip/book.xlsx: 5 rows and 7 columns, in the sheet "{{ May }}"' in added
    lab.deliver(
        "book", "later.json", saved.as_json_object(saved.HEADER, [["9", *saved.TABLE[0][1:]]])
    )

    bank = b'14.03.2026^"A \\"B\\""^-33,87\n15.03.2026^Kiosk^-4,50\n'
    lab.add("bank", lab.write("bank.txt", bank), "--no-header").expect(0)
    shops = lab.write("shops.csv", "Nord,5,1\nshop,net,tax\nSüd,7,1\nOst,8,2\n")
    assert "add --header-row 2" in lab.add("shops", shops).expect(2).err
    lab.add("shops", shops, "--header-row", "2").expect(0)
    lab.edit("models/book/book.yml", "likely_key:", "on_overlap: add\n          #")
    assert "Left out by `members`: inbox/book/pack.zip/README.txt" in lab.assay("run").expect(0).out

    assert lab.tuples("select count(*), sum(amount), max(day) from silver_book") == [
        (6, "99999501.4670", "2026-12-31")
    ]
    assert lab.tuples("select sum(net) from silver_shops") == [(15,)]
    assert lab.tuples("select column_1, column_2, column_3 from silver_bank order by 1") == [
        ("2026-03-14", 'A "B"', "-33.8700"),
        ("2026-03-15", "Kiosk", "-4.5000"),
    ]
