"""Exports with awkward values, drafted and then run.

A dataset takes seconds, so the files are pasted side by side, the shorter ones padded with blanks.
"""

import csv
from itertools import zip_longest
from pathlib import Path

import pytest
from harness import Lab

EXPORTS = Path(__file__).parents[2] / "macros" / "exports"
# By name, a column of one of the files and its values in silver.
COLUMNS = {
    "bin": ("codes_read_as_numbers", "bin", ["12E3", "14E2", "3E4"]),
    "build": ("codes_read_as_numbers", "version", ["1.10", "1.1", "1.9"]),
    "score": ("many_missing_words", "score", [5, 4, 3, 5, 4]),
    "signed": ("sign_space_currency", "Amount", ["-12.0000", "1200.0000", "-8.5000"]),
    "sided": ("dr_cr", "Amount", [f"{n:.4f}" for n in (-4, -900, -2.5, 1500, -30, -12)]),
    "card": ("cr_only", "Amount", [f"{n:.4f}" for n in (4, 90, 2.5, -90, 30, 12)]),
    "traded": ("date_as_of", "Date", [f"2026-03-{day}" for day in (14, 16, 17, 18, 19)]),
    "dotted": ("dotted_date", "Datum", ["2026-03-19", "2026-03-17"]),
    "sent": ("zone_names", "date/time", ["2026-03-02 09:15:02", "2026-03-12 13:15:02"]),
    "ref": ("excel_equals", "Ref", ["000123", "000124", "000125"]),
    "qty": ("excel_equals", "Qty", [4, 2, 1]),
}
SERIALS = "paid_on,due,amount\n46254,46254.46,4.00 DR\n2026-08-21,46255,5.00 CR\n46256,46256,6.00\n"


def cells(file, header):
    with (EXPORTS / f"{file}.csv").open(encoding="utf-8") as lines:
        return [row[header] for row in csv.DictReader(lines)]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spellings")
    lab, pasted = Lab(folder), folder / "pasted.csv"
    columns = [[name, *cells(file, header)] for name, (file, header, _) in COLUMNS.items()]
    with pasted.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(zip_longest(["line", *"abcdefgh"], *columns))
    lab.refusal = lab.add("pasted", pasted).expect(2).err
    lab.add(
        "pasted", pasted, "--negative", "card=CR", answers="dr\nPST\namerica/los_angeles\n"
    ).expect(0)
    asked = lab.add("pesos", EXPORTS / "dot_thousands_no_cents.csv", answers=",\n").expect(0)
    assert "-3.000 is -3000" in asked.err
    lab.add("euros", EXPORTS / "other_currency.csv").expect(0)
    lab.add("fees", EXPORTS / "whole_fees.csv").expect(0)
    lab.deliver("fees", "day2.csv", (EXPORTS / "whole_fees_day2.csv").read_bytes())
    (folder / "menu.csv").write_text("dish,price,bin,month\nsoup,950,123,11\ntea,400,7,12\n")
    lab.add("menu", folder / "menu.csv").expect(0)
    lab.deliver("menu", "later.csv", "dish,price,bin,month\nfish,1.200,8,12\nbread,300,9,12\n")
    lab.deliver("menu", "coded.csv", "dish,price,bin,month\npie,500,0123,12\n")
    lab.deliver("menu", "january.csv", "dish,price,bin,month\nbun,200,10,01\n")
    (folder / "serials.csv").write_text(SERIALS)
    flags = ("--serial-dates", "1900", "--serial-dates", "due=1900")
    lab.add("serials", folder / "serials.csv", *flags, answers="debit\ndebit\n").expect(0)
    lab.build()
    return lab


def test_whole_prices_do_not_settle_the_decimal_mark(lab):
    [(status, reason)] = lab.tuples(
        "select status, reason from dq_deliveries where source_file = 'later.csv'"
    )
    assert (status, "set decimal_mark" in reason) == ("held", True)


def test_whole_numbers_may_turn_out_to_be_codes(lab):
    reasons = dict(lab.tuples("select source_file, reason from deliveries_menu"))
    assert 'bin "0123" may be a code: set data_type to varchar' in reasons["coded.csv"]
    assert lab.tuples("select month from silver_menu where dish = 'bun'") == [(1,)]


def test_each_column_has_its_values(lab):
    rows = lab.rows("select * from silver_pasted order by line")
    found = {name: [row[name] for row in rows if row[name] is not None] for name in COLUMNS}
    assert found == {name: values for name, (*_, values) in COLUMNS.items()}


def test_with_nobody_to_ask_the_flags_are_named(lab):
    for flag in (
        "negative sided=debit",
        "negative card=credit",
        "time-zone sent=America/Los_Angeles",
    ):
        assert f"--{flag}" in lab.refusal


def test_points_beside_whole_numbers_may_mark_thousands(lab):
    assert lab.tuples("select sum(amount) from silver_pesos") == [("9447.0000",)]


def test_another_currency_is_named(lab):
    assert lab.tuples("select failure_reason from rejected_euros") == [
        ('amount "$6.00" is in $, and the column is in €',)
    ]


def test_serial_numbers_and_a_second_question(lab):
    assert lab.tuples("select paid_on, due, amount from silver_serials order by 1") == [
        ("2026-08-20", "2026-08-20 11:02:24", "-4.0000"),
        ("2026-08-21", "2026-08-21 00:00:00", "5.0000"),
        ("2026-08-22", "2026-08-22 00:00:00", "-6.0000"),
    ]


def test_a_file_waits_for_a_wider_type(lab):
    [(reason,)] = lab.tuples("select reason from deliveries_fees where status = 'held'")
    assert 'koers "1,0832" is not a whole number' in reason
    assert "set data_type to decimal(38, 6)" in reason
    for _ in ("koers", "kosten"):
        lab.edit("models/fees/fees.yml", "data_type: bigint", "data_type: decimal(38, 6)")
    lab.dbt("run", "--select", "verdicts_fees+").expect(0)
    assert lab.tuples("select count(*), sum(koers) from silver_fees") == [(5, "5.083200")]
