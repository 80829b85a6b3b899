"""`assay profile` as a user meets it. engine/test_profile.py checks the statistics."""

import csv
import io
import json
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from harness import PUBLIC, needs_public_data, run_assay
from rich.cells import cell_len
from rich.console import Console

from assay.actions.profile.file import profile_file
from assay.actions.profile.table import write_table
from assay.actions.report import profile_page
from assay.actions.sample.options import Options
from assay.output.terminal import activity

HOSTILE = "[red]<b>\x1b[2J{{ 1 }}"
AWKWARD = "\r\n".join(
    [
        "Sales for August",
        "Café;Amount (€);Day;[bold]Note\x07;Empty;Units",
        *(f"Thé {n};{n + 4100},50;03/04/2026;{HOSTILE};;{n + 7700}" for n in range(60)),
        "Thé 0;4100,50;03/04/2026;" + HOSTILE + ";;7700",
        "Other;oops;03/04/2026;;;987654",
        "Other;whoops;03/04/2026;;;987654",
        "Last;N/A;05/06/2026;;;7701",
        "too;few",
        "Total;251900,50;;;;",
    ]
)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    path = tmp_path_factory.mktemp("profile") / "it's [a] {{ file }}.csv"
    path.write_bytes(AWKWARD.encode("windows-1252"))
    return path


@pytest.fixture(scope="module")
def profile(awkward):
    with activity() as doing:
        return profile_file(awkward, Options(encoding="windows-1252"), doing)


def table(profile, width):
    text = io.StringIO()
    write_table(profile, Console(file=text, width=width))
    return text.getvalue()


def test_a_file_is_read_as_a_dataset_would_be(profile):
    # Two rows that differ only in what could not be read are not duplicates.
    assert (profile.rows, profile.duplicate_rows) == (64, 1)
    amount = profile.columns[1]
    assert (amount.name, amount.count, amount.missing) == ("Amount (€)", 61, 1)
    assert (amount.unreadable, amount.unreadable_examples) == (2, ["oops", "whoops"])
    assert (amount.numbers.sum, amount.reads_as["number"]) == (251900.5, 61 / 64)
    [pair] = profile.correlations
    assert (pair.first, pair.second, pair.pearson) == ("Amount (€)", "Units", pytest.approx(1))
    assert "Left out: 1 malformed record." in profile.notes
    assert "Left out: 1 row that is not data, such as totals (row 68)." in profile.notes


def test_a_subtotal_far_from_the_ends_of_a_long_file_is_left_out(tmp_path):
    half = [f"A{n % 7},{'yes' if n % 2 else 'no'},2" for n in range(260_000)]
    lines = ["code,paid,amount", *half, "Z9,Subtotal,520000", *half]
    (path := tmp_path / "long.csv").write_text("\n".join(lines))
    with activity() as doing:
        found = profile_file(path, Options(), doing)
    assert [(c.type, c.count, c.distinct) for c in found.columns] == [
        ("varchar", 520_000, 7),
        ("boolean", 520_000, 2),
        ("decimal(18, 2)", 520_000, 1),
    ]


def test_a_perfect_correlation_is_no_more_than_one(tmp_path):
    (path := tmp_path / "line.csv").write_text(
        "t,w\n" + "".join(f"{n},{n * 2}.5\n" for n in range(20))
    )
    with activity() as doing:
        [pair] = profile_file(path, Options(), doing).correlations
    assert 1 - 1e-12 < pair.pearson <= 1


def test_an_ambiguous_column_stays_text_until_a_flag_settles_it(profile, awkward, tmp_path):
    assert profile.columns[2].type == "varchar"
    assert "--date-order day=dmy or --date-order day=mdy" in profile.notes[-1]
    flags = ["--encoding", "windows-1252", "--date-order", "day=dmy", "--out", "day.json"]
    with chdir(tmp_path):
        assert run_assay("profile", str(awkward), *flags).expect(0).out == ""
    assert [path.name for path in tmp_path.iterdir()] == ["day.json"]
    dates = json.loads((tmp_path / "day.json").read_bytes())["columns"][2]["dates"]
    assert (dates["earliest"], dates["latest"]) == ("2026-04-03", "2026-06-05")


@pytest.mark.parametrize("width", [80, 120])
def test_the_table_fits_and_shows_data_as_text(profile, width):
    text = table(profile, width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert "\x1b" not in text and "\x07" not in text
    for expected in (
        r'always "[red]<b>\x1b[2J{{ 1 }}"',
        r"[bold]Note\x07",
        "4100.50 to 4159.50",
        "2 values did not read as decimal",
        "has no values",
        "2 values over 3 sd from the mean, furthest 987654",
    ):
        assert expected in text


def test_the_page_shows_data_as_text(profile):
    page = profile_page(profile, "Sales")
    assert "[red]&lt;b&gt;" in page and "[red]<b>" not in page


def test_a_published_copy_has_no_values(profile):
    whole, stripped = (
        repr(asdict(each)["columns"]) for each in (profile, profile.without_values())
    )
    for value in ("Thé", "[red]", "4100", "4159", "251900", "2026", "oops", "7700", "987654"):
        assert value in whole and value not in stripped
    units = profile.without_values().columns[5].numbers
    assert (units.outliers, sum(each.count for each in units.histogram)) == (2, 64)


@needs_public_data
def test_titanic():
    path = PUBLIC / "titanic" / "titanic.csv"
    found = json.loads(run_assay("profile", str(path), "--format", "json").expect(0).out)
    ages = [
        float(row["Age"]) for row in csv.DictReader(io.StringIO(path.read_text())) if row["Age"]
    ]
    [age] = [column for column in found["columns"] if column["name"] == "Age"]
    assert (found["rows"], age["missing"]) == (891, 891 - len(ages))
    assert age["numbers"]["standard_deviation"] == pytest.approx(np.std(ages, ddof=1))


def test_a_dataset_says_that_it_is_silver(example):
    assert "assay run" in example.assay("profile", "orders").expect(2).err
    example.assay("run").expect(0)
    text = example.assay("profile", "orders").expect(0).out
    assert text.startswith("silver_orders: 8 rows, 7 columns, no duplicate rows\nThe published")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.csv"], "gone.csv does not exist"),
        (["orders"], "no file called orders"),
        (["orders", "--encoding", "utf-16"], "are for a file"),
        (["a.csv", "--out", "a.csv"], "names the file that is being profiled"),
        (["a.csv", "--out", "no/a.json"], "does not exist"),
        (["a.csv", "--date-order", "c=dmy"], "not a column of a.csv"),
    ],
)
def test_mistakes(tmp_path, arguments, message):
    with chdir(tmp_path):
        Path("a.csv").write_text("a,b\n1,2\n")
        assert message in run_assay("profile", *arguments).expect(2).err
        assert Path("a.csv").read_text() == "a,b\n1,2\n"
