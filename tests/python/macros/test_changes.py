"""A dataset that changes over time, on both engines."""

from datetime import UTC, datetime, timedelta
from unittest import mock

from harness import column, rule

FRESH_FOR_AN_HOUR = {
    "name": "bronze_sales",
    "config": {
        "loaded_at_field": "_landed_at",
        "freshness": {"error_after": {"count": 1, "period": "hour"}},
    },
}


def test_history_stays_as_it_was_until_a_type_or_a_lookup_changes(new_lab):
    lab = new_lab()
    shop = column("shop", "varchar", rule("exists_in", to="shops"))
    base = [column("id"), shop]
    positive = rule("range", above=0)

    def define(*columns):
        lab.define("sales", [*base, *columns], lookups=["shops"], key="id", max_rejected=1)

    def silver(columns="id"):
        return lab.tuples(f"select {columns} from silver_sales order by id")

    lab.write("seeds/shops.csv", "shop\nnorth\n")
    lab.write(
        "models/gold/gold_total.sql", "select sum(amount) as total from {{ ref('silver_sales') }}"
    )
    define(column("amount", "integer", positive))
    lab.dbt("seed").expect(0)
    lab.deliver(
        "sales", "old.csv", "id,shop,amount,tip\na,north,1,junk\nb,south,2,\nc,north,2.5,\n"
    )
    yesterday = datetime.now(UTC) - timedelta(days=1)
    with mock.patch("glue_ingest.bronze.land.datetime", mock.Mock(now=lambda zone: yesterday)):
        lab.build()
    assert silver() == [("a",)]

    # A new column, a stricter rule and a renamed header.
    since = f"{yesterday + timedelta(hours=1):%Y-%m-%d %H:%M}"
    amount = [positive, rule("range", "stricter", at_least=5, since=since)]
    tip = column("tip", "integer", rule("required", "has_tip"), since=since)
    define(column("amount", "integer", *amount, aliases=["sum"]), tip)
    lab.deliver("sales", "new.csv", "id,shop,sum,tip\nd,north,5,1\ne,north,1,1\nf,north,5,\n")
    assert "0 rows entered silver and 0 left" in lab.build().out
    assert silver("id, amount, tip") == [("a", 1, None), ("d", 5, 1)]
    assert lab.tuples(
        "select delivery_id, rule, rows_failed from dq_rule_results "
        "where rule in ('stricter', 'has_tip') order by rule"
    ) == [("sales-000002", "has_tip", 1), ("sales-000002", "stricter", 1)]

    lab.edit("models/sales/sales.yml", "- name: bronze_sales", f"- {FRESH_FOR_AN_HOUR}")
    assert lab.dbt("source", "freshness").status("bronze_sales") == "pass"

    # An order that arrived before its shop.
    lab.write("seeds/shops.csv", "shop\nnorth\nsouth\n")
    lab.dbt("seed").expect(0)
    run = lab.dbt("run").expect(0)
    assert "because a lookup table changed: 1 row entered silver and 0 left" in run.out
    assert run.nodes["verdicts_sales"].message == "judged 1 delivery"
    assert silver() == [("a",), ("b",), ("d",)]

    define(column("amount", "decimal(5,1)", *amount, aliases=["sum"]), tip)
    assert "1 row entered silver and 0 left" in lab.dbt("run").expect(0).out
    assert silver("id, amount") == [("a", "1.0"), ("b", "2.0"), ("c", "2.5"), ("d", "5.0")]
    assert lab.tuples("select total from gold_total") == [("10.5",)]

    # The engine's own logic.
    lab.edit("dbt_packages/assay/values/spellings.sql", "'nil', ", "'nil', '2.5', ")
    lab.edit("dbt_packages/assay/values/numbers.sql", "'^-?' ~ whole", "'^x' ~ whole")
    assert "0 rows entered silver and 1 left" in lab.dbt("run").expect(0).out


def test_no_selection_or_flag_publishes_part_of_the_data(new_lab):
    lab = new_lab()
    lab.define("sales", [column("id", "varchar", rule("required"))], key="id")
    lab.write("models/gold/gold_ids.sql", "select id from {{ ref('silver_sales') }}")
    lab.deliver("sales", "a.csv", "id\na\nb\n")
    lab.build()
    lab.deliver("sales", "b.csv", "id\nb\nc\n")
    lab.land()
    for flags, code, silver, gold in [
        ("--full-refresh --exclude verdicts_sales", 0, "ab", "ab"),
        ("--empty", 1, "ab", "ab"),
        ("--full-refresh --select verdicts_sales", 0, "abc", "ab"),
        ("--select gold_ids", 0, "abc", "abc"),
    ]:
        lab.dbt("run", *flags.split()).expect(code)
        assert lab.tuples("select id from silver_sales order by id") == list(zip(silver)), flags
        assert lab.tuples("select id from gold_ids order by id") == list(zip(gold)), flags
        assert lab.tuples("select sum(rows_accepted) from dq_deliveries") == [(len(silver),)], flags


def test_a_lookup_in_a_rules_own_sql_is_watched(new_lab):
    lab = new_lab()
    known = rule("expression", "known", expression="shop in (select shop from {{ ref('shops') }})")
    noted = rule("required", "noted", where="shop in (select shop from shops where is_strict)")
    columns = [column("shop", "varchar", known), column("note", "varchar", noted)]
    lab.define("sales", columns, lookups=["shops"], max_rejected=1)
    lab.deliver("sales", "a.csv", "shop,note\na,\nb,\n")
    for seed, published in [("a,false", "a"), ("a,true\nb,false", "b")]:
        lab.write("seeds/shops.csv", f"shop,is_strict\n{seed}\n")
        lab.dbt("seed").expect(0)
        lab.build()
        assert lab.tuples("select shop from silver_sales") == [(published,)]


def test_a_ledger_of_another_format_is_rebuilt_and_leaves_no_table_behind(new_lab):
    lab = new_lab()
    lab.define("sales", [column("id", "varchar", rule("required"))], key="id")
    lab.deliver("sales", "a.csv", "id\na\nb\nb\n")
    lab.build()
    tables = (
        "select table_name from information_schema.tables "
        "where table_schema = current_schema and table_name like '%sales%' order by 1"
    )
    before = lab.tuples(tables)
    lab.edit("dbt_packages/assay/ledger/ledger.sql", "do return(4)", "do return(5)")
    assert lab.dbt("run").expect(0).nodes["verdicts_sales"].message == "judged 1 delivery"
    assert lab.tuples("select id from silver_sales order by id") == [("a",), ("b",)]
    assert lab.tuples(tables) == before != []


def test_a_few_updates_find_their_keys_in_a_long_history(new_lab):
    """They are looked up within their own range, whose ends must survive being written as SQL."""
    kinds = {
        "name": ("varchar", lambda n: f"{n:03} it's {{{{ 100% }}}} \\ é"),
        "long": ("varchar", lambda n: "x" * 300 + str(n)),
        "word": ("varchar", lambda n: "null"),
        "whole": ("bigint", lambda n: 2**62 + n),
        "money": ("decimal(12, 2)", lambda n: f"{n - 300}.10"),
        "ratio": ("double", lambda n: n / 7e9),
        "day": ("date", lambda n: f"{2000 + n}-01-02"),
        "moment": ("timestamp", lambda n: f"2026-01-02 03:04:05.{n:03}"),
        "flag": ("boolean", lambda n: n > 0),
    }

    def rows(numbers, version):
        lines = (",".join(str(make(n)) for _, make in kinds.values()) for n in numbers)
        return f"version,{','.join(kinds)}\n" + "".join(f"{version},{line}\n" for line in lines)

    lab = new_lab()
    columns = [column(name, kind) for name, (kind, _) in kinds.items()]
    lab.define("sales", [column("version", "integer", rule("required")), *columns], key=list(kinds))
    # Each number is its row's. Athena stores those in two halves, which meet at 256.
    lab.deliver("sales", "old.csv", rows(range(2, 600), 1))
    lab.build()
    updated = [255, 256, 257, 512]
    lab.deliver("sales", "new.csv", rows(updated, 2))
    lab.build()
    kept = lab.tuples("select _source_row from silver_sales where version = 1 order by 1")
    assert kept == [(n,) for n in range(2, 600) if n not in updated]
    assert lab.tuples("select count(*) from silver_sales where version = 2") == [(4,)]
