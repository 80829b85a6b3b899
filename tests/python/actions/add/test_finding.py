"""Headers, names and the list of datasets, none of which needs dbt."""

import gzip
import random
import re

import pytest

from assay.actions.sample.header import find_header
from assay.actions.sample.names import name_columns
from assay.output.errors import CannotRun
from assay.project.dataset_list import with_dataset
from glue_ingest.formats.reader import read_csv
from glue_ingest.formats.refusal import Refusal
from glue_ingest.formats.settings import Column, Settings

NOW = "2026-08-20 00:00:00"


@pytest.mark.parametrize(
    "text",
    [
        "name,amount\nAda,5\n",
        "name,amount\n",
        "\ufeffname\tamount\r\nAda, Jr\t5\r\n",
        "name|amount\rAda|5\r",
        "name;amount\nAda;5,50\nBo;6,25\n",
        "sep=;\nname;amount\nAda;5\n",
        '"name","amount"\n"Ada\nL",5\n',
        "name,amount,,\nAda,5,,\n",
        "name,amount\nAda,N/A\nBo,5\n",
        "name,amount\n\nAda,N/A\n\nBo,5\n",
        "name,amount\nAda,few\nBo,many\n",
        "name,amount\nAda,5\nBo,6,7\nCy,8,9\n",
        "Sales\n\nname,amount\nAda,5\n\nTotal,5\nMade by X\nPage 1\n",
        "Sales,\n,\nname,amount\nAda,5\n",
        "Sales, August\nname,amount\nAda,5\n",
        "Sales, August\nname;amount\nAda;5,50\nBo;6,25\n",
        "Sales, by name, for August\nname,amount\nAda,5\n",
        "Report,Sales\n\nname,amount\nAda,5\nBo,6\n",
        "Report:,Sales\nDate:,2026-08-20\nname,amount\nAda,5\n",
        "Report,Sales\nDate,2026-08-20\nRows,2\n\nname,amount\nAda,5\nBo,6\n",
        "# exported, by hand\n# twice, at noon\nname,amount\nAda,few\n",
        '12" of "title\nname,amount\nAda,5\n',
    ],
)
def test_the_header_is_found(text):
    assert find_header([text.encode()], "utf-8") == ["name", "amount"]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("name\nAda\nBo;Cy\n", ["name"]),
        ("Sales\n\namount\n5\n6\n", ["amount"]),
        ("country,2019,2020\nFR,5,6\n", ["country", "2019", "2020"]),
        (",name\n0,Ada\n1,Bo\n", ["", "name"]),
        ("#,name\n1,Ada\n2,Bo\n", ["#", "name"]),
        (",Q1,,Q2\nshop,a,b,c\nX,1,2,3\n", ["shop", "a", "b", "c"]),
    ],
)
def test_unusual_headers(text, cells):
    assert find_header([text.encode()], "utf-8") == cells


def test_gzip_and_encodings():
    assert find_header([gzip.compress("é;b\n1;2\n".encode("utf-16"))], "utf-16") == ["é", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b",,\n\n", "is empty"),
        (b"1,Ada,5\n2,Bo,6\n", "row 1 looks like data"),
        (b"Ada,30,50\nBo,31,60\n", "row 1 looks like data"),
        (b"a,b\n1,2,3\n4,5,6\n7,8,9\n", "row 2 looks like data"),
        (b"a,b\n\xe9,1\n", "row 2 has bytes that are not utf-8"),
        (b"PK\x03\x04 and so on", "Excel"),
        (b"a," * 1001 + b"\n", "more than 1,000 columns"),
    ],
)
def test_a_file_with_no_header_is_refused(content, message):
    with pytest.raises(Refusal, match=message):
        find_header([content], "utf-8")


def test_names():
    names = {
        "CustomerID": Column("customer_id"),
        "Größe (cm)": Column("grosse_cm"),
        "select": Column("select"),
        "2nd line": Column("column_2nd_line", ("2nd line",)),
        "Цена": Column("tsena", ("Цена",)),
        "": Column("column_6", ("(column 6)",)),
        "Growth": Column("growth", ("Growth",)),
        "Growth %": Column("growth_pct", ("Growth %",)),
        "_source_row": Column("source_row"),
        "Failure Reason": Column("source_failure_reason", ("Failure Reason",)),
    }
    assert name_columns(list(names)) == list(names.values())


def test_the_reader_gives_any_header_the_proposed_names():
    chance = random.Random(1)
    cells = ["a", "A", "a 2", "a_2", "a (2)", "a%", "a pct", "", "#", "$", "number", "column 1"]
    cells += ["1", "(column 2)", "é", "e", "日", "ri", "x" * 70, "x" * 71, "is_resolved", "a\nb"]
    for _ in range(500):
        header = [*chance.choices(cells, k=chance.randint(1, 7)), "last"]
        columns = name_columns(header)
        line = ",".join(f'"{cell}"' for cell in header) + "\n"
        read, _ = read_csv([line.encode()], Settings("d", tuple(columns)), NOW)
        assert read.columns == tuple(column.name for column in columns), header
        assert all(re.fullmatch("[a-z][a-z0-9_]*", name) for name in read.columns)


def test_headers_that_differ_only_in_a_sign_may_change_places():
    settings = Settings("d", tuple(name_columns(["Price ($)", "Price (€)"])))
    header, _ = read_csv(["Price (€),Price ($)\n".encode()], settings, NOW)
    assert header.columns == ("price_eur", "price_usd")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  assay_datasets: []  # all\n  b: 1\n", "  assay_datasets:  # all\n    - new\n  b: 1\n"),
        ("  assay_datasets:\n  b: 1\n", "  assay_datasets:\n    - new\n  b: 1\n"),
        ("  assay_datasets: [a, b] # x\n", "  assay_datasets: [a, b, new] # x\n"),
        ("  assay_datasets:\n  - a # é\n  # b\n", "  assay_datasets:\n  - a # é\n  - new\n  # b\n"),
        ("  assay_datasets:\n    - a", "  assay_datasets:\n    - a\n    - new"),
        ("  assay_datasets: [new]\n", "  assay_datasets: [new]\n"),
        ("    b: 1\n", "    b: 1\n    assay_datasets:\n      - new\n"),
        ("  {b: 1}\n", "  {assay_datasets: [new], b: 1}\n"),
        ("  {assay_datasets: []}\n", "  {assay_datasets: [new]}\n"),
        ("# b\nc: 1\n", "  assay_datasets: [new]\n# b\nc: 1\n"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_dataset_is_listed_and_nothing_else_changes(before, after, end, mark):
    before, after = (
        f"{mark}# Mine\nname:  x\nvars:\n{t}".replace("\n", end) for t in (before, after)
    )
    assert with_dataset(before, "new") == after


def test_other_project_files():
    assert with_dataset("name: x\n", "no") == 'name: x\nvars:\n  assay_datasets: ["no"]\n'
    assert with_dataset("vars: {}\n", "a") == "vars:\n  assay_datasets: [a]\n"
    with pytest.raises(CannotRun, match="not a plain list"):
        with_dataset("vars:\n  assay_datasets: \"{{ var('x') }}\"\n", "new")
