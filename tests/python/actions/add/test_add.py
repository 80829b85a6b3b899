"""`assay add`, then `assay run`, with no editing."""

import csv
import io
import shutil
from decimal import Decimal
from pathlib import Path
from unittest import mock

import pytest
import yaml
from harness import PUBLIC, REPOSITORY, Lab, needs_public_data, run_assay

from assay.actions.add.placing import Destination

GERMAN = """\
Umsätze, August;;;
Datum;Straße;Menge;Betrag
03.04.2026;Müllerweg;1.200;1.234,50 €
05.04.2026;Am Öhr;3;12,50 €
Summe;;1.203;1.247,00 €
"""
MENU = """\
Item\tKitchen\tSold\tQuantity\tPrice
Chips, large\tNorth\t20/08/2026\t1\t$2.39\x20
Total\tSouth\t03/04/2026\t2\t$10.98\x20
Total\t\t\t3\t$13.37\x20
Printed 21/08/2026\t\t\t\t
"""
BRANDS = "brand,litres\nShell,10\nTotal,20\nEsso,5\nTotal,35\n"
UNITS = "site,heat,flow\n[-],°C,m3/h\n"
NOT_THE_USERS = {".assay.lock", "logs", "target"}
# Each header, and the name that it gets.
HEADERS = {
    "order": "order",
    "Select": "select",
    "date": "date",
    "no": "no",
    "2nd line": "column_2nd_line",
    "Цена": "tsena",
    "": "column_7",
    "Price ($)": "price_usd",
    "Price (€)": "price_eur",
    "order ": "order_2",
    "_source_row": "source_row",
    "delivery_id": "delivery_id",
    "failure_reason": "source_failure_reason",
    "kind": "kind",
    "v": "v",
    "{{ x }} {% y": "x_pct_y",
}


def add(lab, name, content, *flags):
    sample = lab.root.parent / f"{name} sample.csv"
    sample.write_bytes(content if isinstance(content, bytes) else content.encode())
    with lab.entered():
        return run_assay("add", name, f"../{sample.name}", *flags)


def files(lab):
    found = (path for path in lab.root.rglob("*") if not set(path.parts) & NOT_THE_USERS)
    return {path: path.is_file() and path.read_bytes() for path in found}


def model(lab, name):
    """Silver's entry, with only the file's columns."""
    silver = yaml.safe_load((lab.root / f"models/{name}/{name}.yml").read_text())["models"][0]
    return silver | {"columns": [c for c in silver["columns"] if not c["name"].startswith("_")]}


@pytest.fixture(scope="module")
def awkward(new_lab):
    lab = new_lab()
    terminal = io.StringIO("myd\ndmy\n")
    terminal.isatty = lambda: True
    with mock.patch("sys.stdin", terminal):
        asked = add(lab, "german", GERMAN.encode("cp1252"), "--encoding", "windows-1252")
    assert "03.04.2026 is 2026-04-03" in asked.expect(0).err
    assert (
        "2 rows that are not data, such as totals (rows 4, 5)"
        in add(lab, "menu", MENU).expect(0).out
    )
    add(lab, "brands", BRANDS).expect(0)
    assert "Row 2 is units" in add(lab, "gauges", UNITS + "A,1.5,3\nB,2.5,4\n").expect(0).out
    rows = [HEADERS, range(1, len(HEADERS) + 1), range(2, len(HEADERS) + 2)]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    add(lab, "headers", text, "--key", "order,Цена").expect(0)

    later = "Item\tKitchen\tSold\tQuantity\tPrice\nTea\t\t01/09/2026\t1\t$0.125\n"
    lab.deliver("menu", "later.csv", later + "TOTAL\t\t\t1\t$0.125\n")
    lab.deliver("brands", "with.csv", "brand,litres\nTotal,70\nAgip,1\nTotal,71\n")
    lab.deliver("brands", "without.csv", "brand,litres\nAral,40\nTotal,8\n")
    lab.deliver("gauges", "summed.csv", UNITS + "C,1.5,3\nD,2.5,4\nTotal,4,7\n")
    lab.deliver("gauges", "named.csv", UNITS + "E,1.5,3\nF,2.5,4\nTotal,9,9\n")
    lab.deliver("gauges", "none.csv", "site,heat,flow\n")
    assert "unused configuration" not in lab.build().text
    lab.dbt("test", "--select", "select_is_not_negative").expect(0)
    return lab


def test_semicolons_decimal_commas_and_windows_1252(awkward):
    assert awkward.tuples("select datum, strasse, menge, betrag from silver_german order by 1") == [
        ("2026-04-03", "Müllerweg", 1200, "1234.5000"),
        ("2026-04-05", "Am Öhr", 3, "12.5000"),
    ]
    assert awkward.tuples("select datum from rejected_german") == [("Summe",)]


def test_totals_are_rejected_in_later_files_too(awkward):
    assert awkward.tuples("select item, sold, price from silver_menu order by 1") == [
        ("Chips, large", "2026-08-20", "2.3900"),
        ("Tea", "2026-09-01", "0.1250"),
        ("Total", "2026-04-03", "10.9800"),
    ]
    assert awkward.tuples("select failure_reasons from rejected_menu") == 3 * [(["row_is_data"],)]


def test_a_row_that_is_only_called_total_is_kept_or_holds_its_file(awkward):
    assert awkward.tuples("select sum(litres) from silver_brands") == [(35,)]
    held = "select source_file from dq_deliveries where dataset = 'brands' and status = 'held'"
    assert sorted(awkward.tuples(held)) == [("with.csv",), ("without.csv",)]


def test_units_are_rejected_and_so_are_totals_that_the_sample_lacked(awkward):
    assert awkward.tuples("select count(*), sum(flow) from silver_gauges") == [(6, 21)]
    rejected = awkward.tuples("select flow from rejected_gauges order by 1")
    assert rejected == [("7",), ("9",), *3 * [("m3/h",)]]


def test_any_header_works(awkward):
    row = awkward.rows('select * from silver_headers where "order" = 1')[0]
    assert [Decimal(row[name]) for name in HEADERS.values()] == list(range(1, len(HEADERS) + 1))
    assert model(awkward, "headers")["config"]["meta"]["assay"]["key"] == ["order", "tsena"]


EXPORTS = REPOSITORY / "tests/python/macros/exports"
# Each export's amount, and the count and the sum of its values.
TOTALS = {
    "subtotals": ("amount", 4, "425"),
    "total_first": ("amount_spent_usd", 3, "460.75"),
    "ads_brand": ("cost", 8, "800.50"),
    "ads_totals": ("cost", 5, "770.50"),
    "sqlcmd": ("amount", 2, "11.25"),
}


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("exports"))
    for name in TOTALS:
        add(lab, name, (EXPORTS / f"{name}.csv").read_bytes()).expect(0)
        for later in EXPORTS.glob(f"{name}_day2.csv"):
            lab.deliver(name, later.name, later.read_bytes())
    add(lab, "sales", "day,store,amount\n2026-03-01,North,5.00\n").expect(0)
    rows = "2026-03-02,North,11.00\n2026-03-02,South,22.00\n2026-03-02,East,7.00\n,Total,40.00\n"
    lab.deliver("sales", "summed.csv", "day,store,amount\n" + rows)
    add(lab, "paid", "id,paid_on\nP1,30/03/2026\n").expect(0)
    lab.deliver("paid", "us.csv", "id,paid_on\nP3,04/10/2026\nP4,04/11/2026\nP5,04/13/2026\n")
    lab.assay("run").expect(1)
    return lab


@pytest.mark.parametrize("name", TOTALS)
def test_exports_with_totals_add_up(exports, name):
    amount, count, total = TOTALS[name]
    [found] = exports.tuples(f"select count({amount}), sum({amount}) from silver_{name}")
    assert list(map(Decimal, found)) == [count, Decimal(total)]


def test_a_total_that_the_sample_lacked_is_not_data(exports):
    summed = "select count(*), sum(amount) from silver_sales where _source_file = 'summed.csv'"
    assert exports.tuples(summed) == [(3, "40.0000")]


def test_only_the_file_in_the_other_date_order_is_held(exports):
    waiting = "select source_file, status, reason from dq_deliveries where status <> 'published'"
    [(file, status, reason)] = exports.tuples(waiting)
    assert (file, status) == ("us.csv", "held")
    assert "date_order" in reason


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("public"))
    first, *others = sorted((PUBLIC / "online-retail").glob("*.csv"))
    with lab.entered():
        run_assay("add", "titanic", str(PUBLIC / "titanic/titanic.csv")).expect(0)
        run_assay("add", "retail", str(first)).expect(0)
    for day in others:
        shutil.copyfile(day, lab.root / "inbox/retail" / day.name)
    lab.assay("run").expect(0)
    return lab


@needs_public_data
@pytest.mark.parametrize(
    ("name", "folder", "sums"),
    [
        ("titanic", "titanic", {"fare": "Fare", "age": "Age", "survived": "Survived"}),
        ("retail", "online-retail", {"unit_price": "UnitPrice", "customer_id": "CustomerID"}),
    ],
)
def test_every_public_row_is_published(public, name, folder, sums):
    texts = [path.read_text() for path in (PUBLIC / folder).glob("*.csv")]
    rows = [row for text in texts for row in csv.DictReader(text.splitlines())]
    totals = ", ".join(f"sum({column})" for column in sums)
    [found] = public.tuples(f"select count(*), {totals} from silver_{name}")
    expected = [sum(Decimal(row[header] or 0) for row in rows) for header in sums.values()]
    assert list(map(Decimal, found)) == [len(rows), *expected]


@needs_public_data
def test_guesses_only_warn_and_show_their_evidence(public):
    types = [column["data_type"] for column in model(public, "retail")["columns"]]
    assert types == [*["varchar"] * 3, "bigint", "timestamp", "decimal(18, 4)", "bigint", "varchar"]
    titanic = model(public, "titanic")
    rules = [
        r for c in titanic["columns"] for test in c.get("data_tests", []) for r in test.values()
    ]
    assert {rule["arguments"]["action"] for rule in rules} == {"warn"}
    assert "key" not in titanic["config"]["meta"]["assay"]
    text = (public.root / "models/titanic/titanic.yml").read_text()
    assert "# key: [passenger_id]" in text
    assert titanic["config"]["meta"]["assay"]["likely_key"] == "passenger_id"
    assert "# Missing in none of 891 rows." in text
    assert "male" not in text


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("refusals"), example=True)
    lab.write("inbox/taken/taken sample.csv", "other")
    lab.write("models/staging/silver_mine.sql", "select 1")
    return lab


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("orders", BRANDS, [], "models/orders/orders.yml already exists"),
        ("mine", BRANDS, [], "silver_mine.sql already exists"),
        ("taken", BRANDS, [], "already exists with other content"),
        ("My Shops", BRANDS, [], "assay add my_shops FILE"),
        ("gold", BRANDS, [], "has another use"),
        ("new", "a,b\n", [], "no rows"),
        ("new", b"a,b\n1,\xe9\n", [], "Set --encoding"),
        ("new", BRANDS, ["--encoding", "latin-99"], "not a known text encoding"),
        ("new", BRANDS, ["--key", "id"], "It has: brand, litres"),
        ("new", BRANDS, ["--date-order", "dym"], "dmy mdy ymd"),
    ],
)
def test_a_refusal_changes_nothing(lab, name, content, flags, message):
    before = files(lab)
    assert message in add(lab, name, content, *flags).expect(2).err
    assert files(lab) == before


def test_ambiguity_names_its_flag_and_is_settled_per_column(lab):
    sample = "due;paid;sent;weight\n03/04/2026;03/04/2026;20/08/2026;1.234\n"
    error = add(lab, "dates", sample).expect(2).err
    for flag in ("--date-order due=dmy", "--date-order paid=mdy", "--decimal-mark weight=."):
        assert flag in error
    assert "sent" not in error

    flags = ["--date-order", "mdy", "--date-order", "paid=dmy", "--decimal-mark", ","]
    add(lab, "dates", sample, *flags).expect(0)
    assert [column["config"]["meta"]["assay"] for column in model(lab, "dates")["columns"]] == [
        {"date_order": "mdy"},
        {"date_order": "dmy"},
        {"date_order": "dmy"},
        {"decimal_mark": ","},
    ]


def test_a_full_disk_at_the_last_step_leaves_nothing_behind(lab):
    destination = Destination(lab.root, "late", lab.write("sample.csv", BRANDS))
    before = files(lab)
    full = mock.patch.object(Path, "rename", side_effect=OSError("No space left on device"))
    with (
        full,
        pytest.raises(OSError, match="No space"),
        destination.written({Path("late.yml"): ""}),
    ):
        assert "- late" in (lab.root / "dbt_project.yml").read_text()
    assert files(lab) == before


def test_rules_come_from_dqdl_or_nothing_is_added(lab):
    sample = "Shop Name,Floor Area\nNorth,10\nSouth,20\n"
    lab.write("rules.dqdl", 'Rules = [ IsComplete "Rent" ]')
    before = files(lab)
    assert "Rent" in add(lab, "shops", sample, "--rules", "rules.dqdl").expect(2).err
    assert files(lab) == before

    lab.write("rules.dqdl", 'Rules = [ ColumnValues "Floor Area" > 15 ]')
    add(lab, "shops", sample, "--rules", "rules.dqdl").expect(0)
    lab.build("--select", "+silver_shops")
    assert lab.tuples("select shop_name from silver_shops") == [("South",)]


def test_subtotals_go_with_their_grand_total(lab):
    sample = "region,shop,units\nEast,A,10\nEast,B,20\nEast Total,,30\nWest,Total,5\nWest,D,6\n"
    add(lab, "regions", sample + "West Total,,11\nGrand Total,,41\n").expect(0)
    lab.build("--select", "+silver_regions")
    assert lab.tuples("select count(*), sum(units) from silver_regions") == [(4, 41)]
