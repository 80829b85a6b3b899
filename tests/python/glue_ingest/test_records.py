import csv
import json
from pathlib import Path

import pytest
from harness import PUBLIC, needs_public_data
from landing_harness import HEADER, IF_SHORT, A, B, C, declare, read, refusal, rows, text

from glue_ingest.formats.delimited import parse, quotes

STRAY = "has a stray quote"
a, b, c = A.split(","), B.split(","), C.split(",")


@pytest.mark.parametrize("ends", [("\n",) * 3, ("\r\n",) * 3, ("\r",) * 3, ("\r", "\r\n", "\n")])
@pytest.mark.parametrize("tail", ["", "\x1a"])
def test_line_ends(ends: tuple[str, ...], tail: str) -> None:
    content = f"{HEADER}{ends[0]}{A}{ends[1]}{B}"
    assert rows(content + tail) == rows(content + ends[2] + tail) == [(2, a), (3, b)]


def test_blank_rows_are_skipped_but_keep_their_numbers() -> None:
    blanks = ["", " \t", ",,,,,,", ",,", " , ,\u00a0,,,,", ",,,,,,,,,", '"","","","","","",""']
    assert rows(text(HEADER, A, *blanks, B, "")) == [(2, a), (10, b)]


@pytest.mark.parametrize("content", [HEADER, text(HEADER), text(HEADER, "", ",,")])
def test_header_only(content: str) -> None:
    assert rows(content) == []


def test_values_are_untouched() -> None:
    values = ["\ufeff007", "", " NULL ", "N/A", " 12.50 ", "a\x0b\x1a\x85\u2028b", "#"]
    assert rows(text(HEADER, ",".join(values))) == [(2, values)]


@pytest.mark.parametrize(
    ("header_tail", "tails"),
    [("", (",", ",", ",")), (",,", ("", ",,", ", ")), ("", ("," * 99, "," * 99, ',""'))],
)
def test_padding_that_the_header_or_most_rows_have(header_tail, tails) -> None:
    content = text(HEADER + header_tail, A + tails[0], B + tails[1], C + tails[2])
    assert rows(content) == [(2, a), (3, b), (4, c)]


@pytest.mark.parametrize("tail", ["", ","])
def test_one_empty_field_more_than_the_rest_is_a_wrong_width(tail) -> None:
    error = f"has {8 + len(tail)} fields where the header has 7"
    assert rows(text(HEADER, A + tail, B + tail + ",", C + tail)) == [
        (2, a),
        (3, (error, B + tail + ",")),
        (4, c),
    ]


@pytest.mark.parametrize("tail", ["", ","])
def test_wrong_widths_keep_their_text_and_place(tail: str) -> None:
    assert rows(text(HEADER, A + tail, B + ",promo", "Total", C + tail, '"x\ny",z')) == [
        (2, a),
        (3, ("has 8 fields where the header has 7", B + ",promo")),
        (4, ("has 1 field where the header has 7", "Total")),
        (5, c),
        (6, ("has 2 fields where the header has 7" + IF_SHORT, '"x\ny",z')),
    ]


def test_the_only_good_row_is_kept() -> None:
    wide = ("has 8 fields where the header has 7", B + ",promo")
    assert rows(text(HEADER, A, *[wide[1]] * 3)) == [(2, a), (3, wide), (4, wide), (5, wide)]


@pytest.mark.parametrize("again", [HEADER, "\ufeff" + HEADER, HEADER.upper()[:-6] + '"status"'])
def test_repeated_header(again: str) -> None:
    assert rows(text(HEADER, A, again, B)) == [(2, a), (3, ("repeats the header", again)), (4, b)]


def test_one_value_like_its_header_is_data() -> None:
    assert rows(text(HEADER, A.replace("delivered", "status"))) == [(2, [*a[:6], "status"])]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('"The 12"" Pie, Co"', 'The 12" Pie, Co'),
        ('"Wok\\"', "Wok\\"),
        ('The 12" Pie', 'The 12" Pie'),
        ('The "Pie"', 'The "Pie"'),
        (' "Pie, Co" ', "Pie, Co"),
        ('" Pie "', " Pie "),
        ('""', ""),
        ('""""', '"'),
        ('"Pie\r\nCo"', "Pie\r\nCo"),
        ('"Pie\rCo\n\n"', "Pie\rCo\n\n"),
        ('"Pie, 1 High St,\nLeeds, UK"', "Pie, 1 High St,\nLeeds, UK"),
    ],
)
def test_quoting(written: str, value: str) -> None:
    content = text(HEADER, A.replace("Green Bowl", written), B)
    assert rows(content) == [(2, [*a[:2], value, *a[3:]]), (3, b)]


def test_an_address_in_a_narrow_file_is_one_value() -> None:
    address = "1 High St\nLeeds, Yorkshire, UK"
    content = text("id,name,address", f'1,Al,"{address}"')
    assert rows(content, declare("id")) == [(2, ["1", "Al", address])]


def test_text_after_a_closing_quote() -> None:
    line = A.replace("Green", '"Green"')
    assert rows(text(HEADER, line, B)) == [(2, (STRAY, line)), (3, b)]


@pytest.mark.parametrize("between", [[], [B], [B, "", B]])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Curry Corner", '"Curry, Corner"'),
        ("Curry Corner", '"Curry\nCorner"'),
        ("Curry Corner", 'Curry 12"'),
        ("West", 'West"'),
    ],
    ids=["quoted field", "line break", "pairs up to the right width", "pairs up to a wrong width"],
)
def test_a_stray_quote_swallows_no_row(between: list[str], old: str, new: str) -> None:
    stray = A.replace("Green", '"Green')
    later = [*between, C.replace(old, new), B]
    unharmed = rows(text(HEADER, A, *later))[1:]
    assert all(isinstance(values, list) for _, values in unharmed)
    assert rows(text(HEADER, stray, *later)) == [(2, (STRAY, stray)), *unharmed]


def test_a_row_cut_short_inside_a_quote_swallows_no_row() -> None:
    cut = 'O1,2026-08-20 11:05:00,"Gre'
    assert rows(text(HEADER, cut, B, C.replace("Corner", '12"'))) == [
        (2, (STRAY, cut)),
        (3, b),
        (4, [*c[:2], 'Curry 12"', *c[3:]]),
    ]


def test_a_stray_quote_among_many_sound_ones() -> None:
    sound = A.replace("Green Bowl", '"Green, Bowl"')
    stray = A.replace("Green", '"Green"')
    _, found = read(text(HEADER, *[sound] * 600, stray))
    assert found[-2:] == [(601, [*a[:2], "Green, Bowl", *a[3:]]), (602, (STRAY, stray))]


def test_file_that_ends_inside_a_quote() -> None:
    reason = refusal(text(HEADER, A.replace("Green Bowl", '"x\ny"'), '"' + B, C))
    assert reason.startswith("row 3 opens a quote that is not closed before the file ends")


@pytest.mark.parametrize("line", [A, A + "," * 50, A.replace("Green Bowl", '"Green, ""Bowl"""')])
def test_python_does_not_visit_ordinary_rows(line: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delattr(parse, "judge_line")
    monkeypatch.delattr(quotes, "split_record")
    assert len(read(text(HEADER, *[line, ""] * 1000))[1]) == 1000


@pytest.mark.parametrize("path", sorted(PUBLIC.glob("csv-spectrum/*.csv")), ids=lambda p: p.stem)
def test_csv_spectrum(path: Path) -> None:
    expected = json.loads(path.with_suffix(".json").read_bytes())
    found = rows(path.read_bytes(), declare(*expected[0]))
    assert found == [(row, list(record.values())) for row, record in enumerate(expected, 2)]


@needs_public_data
@pytest.mark.parametrize("name", ["online-retail/2010-12-01.csv", "titanic/titanic.csv"])
def test_real_files_read_as_the_csv_module_reads_them(name: str) -> None:
    path = PUBLIC / name
    with path.open(newline="", encoding="utf-8") as file:
        cells, *expected = csv.reader(file)
    assert read(path.read_bytes(), declare(cells[0].lower()))[1] == list(enumerate(expected, 2))


@pytest.mark.parametrize(
    ("first", "again", "error"),
    [
        ("order_id,net_amt,tax_amt", "OrderId,TaxAmt,NetAmt", "is a second header"),
        ("order_id,net_amt,tax_amt", "ORDER-ID ,Net Amt.,Tax\u00a0Amt ", "repeats the header"),
        ("numero,net,quantite", "Numéro,Quantité,Nét", "is a second header"),
        ("код,net,цена", "«Код»,ЦЕНА,Net!", "is a second header"),
        ("#,net,%", "#,net,%", "repeats the header"),
    ],
)
def test_a_later_header_in_any_spelling(first: str, again: str, error: str) -> None:
    found = rows(text(first, "-,100,", again), declare("net_amt" if "amt" in first else "net"))
    assert found == [(2, ["-", "100", ""]), (3, (error, again))]
