"""Other people's files, end to end."""

import json

import pytest
from harness import PUBLIC, Lab, column, needs_public_data, rule

pytestmark = needs_public_data

RETAIL = [
    column("invoice_no"),
    column("stock_code"),
    column("description"),
    column("quantity", "integer", rule("range", above=0)),
    column("invoice_date", "timestamp"),
    column("unit_price", "decimal(10,2)", rule("range", above=0)),
    column("customer_id", "integer"),
    column("country"),
]


def test_online_retail_at_once_and_a_day_at_a_time(tmp_path):
    lab = Lab(tmp_path)
    days = sorted((PUBLIC / "online-retail").glob("*.csv"))
    lab.define("at_once", RETAIL)
    lab.define("daily", RETAIL)
    for day in days:
        lab.deliver("at_once", day.name, day.read_bytes())
    for day in days:
        lab.deliver("daily", day.name, day.read_bytes())
        lab.assay("run").expect(0)

    for name in ("at_once", "daily"):
        assert lab.tuples(
            f"select count(*), sum(quantity * unit_price), (select count(*) from rejected_{name}), "
            f"(select count(*) from bronze_{name}) from silver_{name}"
        ) == [(22_016, "438852.65", 507, 22_523)]
    assert lab.tuples("select min(customer_id) from silver_daily") == [(12347,)]


@pytest.fixture(scope="module")
def spectrum(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("spectrum"))
    cases = {
        f.stem: json.loads(f.read_text("utf-8")) for f in (PUBLIC / "csv-spectrum").glob("*.json")
    }
    for name, records in cases.items():
        first, *others = records[0]
        lab.define(name, [column(first, "varchar", rule("required")), *map(column, others)])
        lab.deliver(name, "case.csv", (PUBLIC / f"csv-spectrum/{name}.csv").read_bytes())
    lab.build()
    return lab, cases


def test_csv_spectrum(spectrum):
    lab, cases = spectrum
    assert len(cases) == 11
    for name, records in cases.items():
        names = ", ".join(f'"{column}"' for column in records[0])
        assert lab.rows(f"select {names} from bronze_{name} order by _source_row") == records
        tidied = [{key: text.strip() or None for key, text in row.items()} for row in records]
        assert lab.rows(f"select {names} from silver_{name} order by _source_row") == tidied
