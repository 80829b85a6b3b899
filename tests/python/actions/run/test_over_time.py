"""What Jinja and the command decide about feeds over time. One engine is enough for that."""

import itertools
import json
import os

import pytest
from harness import Lab, column, rule, run_assay

COLUMNS = [column("id"), column("amount", "integer", rule("range", at_least=1))]
DATES = {
    "a_2026-04-03.csv": "2026-04-03",
    "20260403.csv": "2026-04-03",
    "x_2026_04_03_1405.csv": "2026-04-03 14:05:00",
    "2026/04/03/part-1.csv": "2026-04-03",
    "2026-04-03T14:05:09.csv": "2026-04-03 14:05:09",
    "20260403140509.csv": "2026-04-03 14:05:09",
    "x 2026-04-03 02.15 PM.csv": "2026-04-03 14:15:00",
    "x_20260403_1400_AM.csv": "2026-04-03 14:00:00",
    "x_20260403_1205am.csv": "2026-04-03 00:05:00",
    "x_20260403_1205_amsterdam.csv": "2026-04-03 12:05:00",
    "2026-04-01_2026-04-07.csv": "2026-04-07",
    "2026-04-01_due_2026-12-31.csv": "2026-04-01",
    "invoice_1202604031.csv": None,
    "2026040399.csv": None,
    "2026-02-30.csv": None,
    "2026-04_03.csv": None,
    "03-04-2026.csv": None,
}
PATTERNED = {
    ("%d-%m-%Y", "a_03-04-2026.csv"): "2026-04-03",
    ("%d-%m-%Y", "a_2026-04-03.csv"): None,
    ("%b%y", "sales_APR26.csv"): "2026-04-01",
    ("%B %Y", "x/May 2026.csv"): "2026-05-01",
    ("%Y%m%d_%H", "20260403_09.csv"): "2026-04-03 09:00:00",
}
BY_DELIVERY = [
    "select * from SILVER",
    "select distinct _delivery_id, id from SILVER where id <> 'over limit' -- limit 1",
    'with s as (select * from SILVER) select s."_delivery_id", sum(s.amount) from s group by all',
    "select _delivery_id, rank() over (partition by id, _delivery_id order by amount) from SILVER",
    "select o._delivery_id, extract(day from d) from SILVER as o left join SEED using (id)",
    "select _delivery_id, id from SILVER where amount > (select avg(amount) from SEED)",
]
ACROSS = [
    "select _delivery_id, sum(amount) over () from SILVER",
    "select _delivery_id, sum(amount) over (partition by id order by _delivery_id) from SILVER",
    "select * from SILVER qualify row_number() over w = 1 window w as (partition by id)",
    "select * from SILVER order by amount limit 5",
    "select distinct on (id) * from SILVER",
    "select max(_delivery_id) as _delivery_id, id from SILVER group by id",
    'select max(_delivery_id) "_delivery_id" from SILVER',
    "select _delivery_id: max(_delivery_id) from SILVER",
    "select * from (select max(_delivery_id) from SILVER) as t (_delivery_id)",
    "with t (_delivery_id) as (select max(_delivery_id) from SILVER) select * from t",
    "select a._delivery_id from SILVER as a join SILVER as b on a.amount = b.amount",
    "with s as (select * from SILVER) select a._delivery_id from s a join s b on a.id < b.id",
    "with s as (from SILVER) select a._delivery_id from s a, s b",
    "with s as (from SILVER) select * from s where amount > (select avg(amount) from s)",
    "select _delivery_id, sum(amount) from SILVER group by rollup (_delivery_id)",
    "select _delivery_id, current_date from SILVER",
    "select _delivery_id from SILVER join rates using (id)",
    "select _delivery_id from SILVER join main.silver_sales using (id)",
]


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))

    def each(call, cases):
        loop = f"{{% for case in fromjson({json.dumps(json.dumps(cases))}) %}}"
        jinja = f"{{% set all = [] %}}{loop}{{% do all.append({call}) %}}{{% endfor %}}"
        run = lab.dbt("compile", "--inline", jinja + "{{ tojson(all) }}", "--no-populate-cache")
        return json.loads(run.expect(0).nodes["inline_query"].node.compiled_code)

    return each


def test_dates_in_paths(evaluate):
    cases = {(True, path): date for path, date in DATES.items()} | PATTERNED
    delivery = "{'source_file': case[1], 'landed_at': '2026-08-01 00:00:00.000'}"
    call = f"assay.date_in_path(assay.file_date_shape(('', ''), case[0]), {delivery})"
    assert dict(zip(cases, evaluate(call, list(cases)), strict=True)) == cases


def test_only_sql_that_keeps_deliveries_apart_is_built_in_parts(evaluate):
    parents = "{'SEED': [{'name': 'id', 'dtype': 'varchar'}]}"
    silver = "api.Relation.create('d', 's', 'silver_sales')"
    call = (
        f"assay.why_not_by_delivery(case.replace('SILVER', {silver} | string), {silver}, {parents})"
    )
    doubts = dict(zip(BY_DELIVERY + ACROSS, evaluate(call, BY_DELIVERY + ACROSS), strict=True))
    assert {sql: doubts[sql] for sql in BY_DELIVERY} == dict.fromkeys(BY_DELIVERY)
    assert [sql for sql in ACROSS if not doubts[sql]] == []


def test_an_incremental_model_is_built_whole_when_anything_else_changes(tmp_path):
    lab = Lab(tmp_path)
    lab.define("sales", COLUMNS, key="id")
    lab.write("models/rates.sql", "select 'a' as id, 2 as rate")
    start = "{{ config(materialized='assay_incremental') }} select _delivery_id, "
    silver, rates = "{{ ref('silver_sales') }}", "{{ ref('rates') }}"
    priced = f"{start} amount * rate as cost from {silver} join {rates} using (id)"
    lab.write("models/priced.sql", priced)
    lab.write("models/outer.sql", f"{start} rate from {rates} left join {silver} using (id)")
    lab.write("models/total.sql", start.replace("_delivery_id,", f"count(*) from {silver}"))
    lab.deliver("sales", "a.csv", "id,amount\na,5\n")
    lab.land()
    first = lab.dbt("run")
    assert "selects `_delivery_id`" in first.nodes["total"].message
    assert "outer is built whole in every run, because it gives rows that come from no" in first.out

    def build():
        run = lab.dbt("run", "--select", "rates", "priced").expect(0)
        return run.nodes["priced"].message, lab.tuples("select cost from priced")

    assert build() == ("recomputed 0 deliveries", [(10,)])
    lab.edit("models/rates.sql", "2", "3")
    assert build() == ("built whole", [(15,)])
    # As on another branch, which knows nothing of this one's table.
    lab.write("models/priced.sql", priced.replace("assay_incremental", "table").replace("*", "+"))
    build()
    lab.write("models/priced.sql", priced)
    assert build() == ("built whole", [(15,)])


def test_a_change_that_would_hold_a_published_file_stops_and_a_replay_counts_values(tmp_path):
    lab = Lab(tmp_path)
    day = column("day", "date", date_order="dmy")
    lab.define("sales", [*COLUMNS, day], key="id")
    lab.deliver("sales", "a.csv", "id,amount,day\na,1,03/04/2026\nb,2,04/04/2026\nc,30,\n")
    lab.build()
    lab.edit("models/sales/sales.yml", "at_least: 1", "at_least: 3")
    stopped = lab.plain_dbt("run").expect(1).text
    for offer in ("sales-000001 (a.csv)", "`since`", "assay release", "--full-refresh"):
        assert offer in stopped
    assert lab.tuples("select count(*) from silver_sales") == [(3,)]

    lab.define("sales", [*COLUMNS, column("day", "date", date_order="mdy")], key="id")
    assert "0 rows entered silver and 0 left, and 1 row's values changed" in lab.dbt("run").out

    item = {
        "since": "2020-01-01",
        "matching": "[!a]*",
        "columns": {"day": {"date_format": "%Y%d%m"}},
    }
    lab.define(
        "sales", [*COLUMNS, column("day", "date", date_order="mdy")], key="id", for_files=[item]
    )
    lab.deliver("sales", "b.csv", "id,amount,day\nd,5,20260105\n")
    assert lab.build().nodes["verdicts_sales"].message == "judged 1 delivery"
    days = lab.tuples("select day from silver_sales where id in ('a', 'd') order by id")
    assert days == [("2026-03-04",), ("2026-05-01",)]

    lab.edit("models/sales/sales.yml", "at_least: 1", "at_least: 3")
    lab.edit("profiles.yml", "    dev: &athena", "    unused: &athena")
    lab.edit("profiles.yml", "    local:", "    dev:")
    lab.target = "dev"
    lab.dbt("run").expect(0)
    assert lab.tuples("select status from dq_deliveries order by 1") == [("held",), ("published",)]


def test_dated_snapshots_give_the_same_silver_in_any_order(tmp_path):
    lab = Lab(tmp_path)
    days = {"01": "a,1\nb,1\nc,1\nd,1", "02": "a,2\nb,x\nd,2\ne,2", "03": "a,3\nb,x\nc,x\nd,3\ne,3"}
    orders = {f"s{''.join(order)}": order for order in itertools.permutations(days)}
    for name in orders:
        lab.define(name, COLUMNS, key="id", feed="snapshot")
    for turn in range(3):
        for name, order in orders.items():
            lab.deliver(name, f"2026-04-{order[turn]}.csv", f"id,amount\n{days[order[turn]]}\n")
        lab.build()
    for name in orders:
        found = lab.tuples(f"select id, amount from silver_{name} order by id")
        assert found == [("a", 3), ("b", 1), ("d", 3), ("e", 3)], name


def test_a_drafted_snapshot_through_the_commands(tmp_path):
    lab = Lab(tmp_path)
    rows = [f"S{n},{n * 7 % 5 + 1}" for n in range(1, 21)]

    def file(name, lines):
        return str(lab.write(f"sent/{name}", "\n".join(["stock_id,units", *lines, ""])))

    with lab.entered():
        run_assay("add", "stock", file("stock_2026-04-02.csv", rows), "--feed", "snapshot").expect(
            0
        )
    lab.assay("run").expect(0)
    newer, older = (
        file("stock_2026-04-03.csv", ["S1,9", *rows[3:], "S21,1"]),
        file("stock_2026-04-01.csv", rows),
    )
    os.utime(newer, (86_400, 86_400))
    lab.assay("deliver", "stock", newer, older, "--reason", "by <b>email</b> é").expect(0)
    file("stock_2026-04-03.csv", rows)
    assert "has not landed yet" in lab.assay("deliver", "stock", newer).expect(2).err
    assert "no dataset called stok" in lab.assay("deliver", "stok", newer).expect(2).err

    summary = lab.assay("run").expect(0).out
    assert "stock_2026-04-03.csv is current: 1 added, 1 changed, 2 removed" in summary
    assert "Late      stock_2026-04-01.csv" in summary
    manifest = json.loads((lab.root / "bronze/stock/manifests/stock-000002.json").read_text())
    assert manifest["modified_at"] == "1970-01-02 00:00:00.000"
    assert lab.tuples("select delivered_why from dq_deliveries order by delivery_id") == [
        (None,),
        *[("by <b>email</b> é",)] * 2,
    ]
    said = lab.assay("explain", "stock", "S1").expect(0).out
    assert "late, so files with a later date win; delivered by" in said
    lab.assay("report", "--out", "r.html", "--values").expect(0)
    page = (lab.root / "r.html").read_text()
    assert "The current snapshot is stock_2026-04-03.csv: 1 added" in page
    assert "by &lt;b&gt;email&lt;/b&gt; é" in page

    # The same files, as changes.
    lab.edit("models/stock/stock.yml", "feed: snapshot", "file_date: false")
    summary = lab.assay("run").expect(0).out
    assert "Now       21 rows" in summary
    for n in (1, 2):
        lab.deliver("stock", f"more{n}.csv", "\n".join(["stock_id,units", *rows, f"S21,{n}"]))
    lab.deliver("stock", "more3.csv", "\n".join(["stock_id,units", *rows, "S21,3"]))
    assert "set `feed: snapshot`" in lab.assay("run").expect(0).out


def test_a_snapshot_that_goes_back_waits_and_a_mend_lasts_until_its_file_is_corrected(tmp_path):
    lab = Lab(tmp_path)
    lab.define("stock", COLUMNS, key="id", feed="snapshot")
    lab.define("sales", COLUMNS, key="id", max_rejected=1)
    for name, rows in {"a": "x,1\ny,1", "b": "x,1\ny,9", "c": "x,1\ny,1", "d": "x,1\ny,9"}.items():
        lab.deliver("stock", f"{name}.csv", f"id,amount\n{rows}\n")
    lab.deliver("sales", "all.csv", "id,amount\nx,1\ny,0\nz,7\n")
    lab.deliver("sales", "back.csv", "id,amount,assay_row\ny,-1,sales-000001:3\n")
    lab.deliver("sales", "again.csv", "id,amount,assay_row\ny,2,sales-000002:2\n")

    capped = column("amount", "integer", rule("range", at_least=1), rule("maximum", at_most=9))
    lab.define("caps", [column("id"), capped], [rule("row_count", at_least=3)], key="id")
    lab.deliver("caps", "all.csv", "id,amount\nx,1\ny,0\nz,7\n")
    for amount in (2, 99):
        lab.deliver("caps", f"{amount}.csv", f"id,amount,assay_row\ny,{amount},caps-000001:3\n")

    def amounts_of_y():
        lab.land()
        lab.dbt("build", "--exclude", "no_delivery_waits").expect(0)
        sql = "select amount from silver_{} where id = 'y'"
        return [row[0] for name in ("stock", "sales") for row in lab.tuples(sql.format(name))]

    assert amounts_of_y() == [9, 2]
    assert lab.tuples("select source_file from deliveries_caps where status = 'held'") == [
        ("99.csv",)
    ]
    assert lab.tuples(
        "select status from deliveries_stock where delivery > 2 order by delivery"
    ) == [
        ("held",),
        ("duplicate",),
    ]
    lab.decide("stock-000004", "withdraw")
    lab.decide("stock-000003", "release")
    lab.deliver("sales", "all.csv", "id,amount\nx,100\ny,200\nz,700\n")
    assert amounts_of_y() == [1, 200]
    lab.deliver("sales", "late_2020-01-01.csv", "id,amount\nw,5\n")
    lab.decide("sales-000004", "withdraw")
    assert amounts_of_y() == [1, 2]
