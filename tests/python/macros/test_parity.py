"""Athena agrees with DuckDB, within its limits and when runs collide."""

import random
from unittest import mock

import pytest
from harness import AthenaLab, Lab, column, orders, rule

from benchmarks.generate import generate

pytestmark = pytest.mark.aws


def digest(lab, table, columns):
    """The number of rows, and a checksum of their text that both engines work out alike."""
    text = " || '|' || ".join(f"coalesce(cast({name} as varchar), '?')" for name in columns)
    hashed = (
        f"('0x' || substr(md5({text}), 1, 8))::bigint"
        if lab.target == "local"
        else f"from_base(substr(to_hex(md5(to_utf8({text}))), 1, 8), 16)"
    )
    return lab.tuples(f"select count(*), sum({hashed}) from {table}")[0]


def test_a_million_dirty_rows(tmp_path):
    labs = Lab(tmp_path, example=True), AthenaLab(tmp_path, example=True)
    found = []
    for lab in labs:
        generate(lab.root / "inbox/orders", 1_000_000, files=4)
        lab.land()
        lab.dbt("build", "--exclude-resource-type", "test").expect(0)
        shared = [
            "order_id",
            "restaurant",
            "campus_zone",
            "order_total",
            "delivery_minutes",
            "status",
        ]
        shared += ["substr(cast(ordered_at as varchar), 1, 19)", "_delivery_id", "_source_row"]
        found.append(
            (
                digest(lab, "silver_orders", shared),
                digest(lab, "rejected_orders", [*shared, "failure_reason", "is_resolved"]),
                lab.rows("select * from dq_rule_results order by delivery_id, rule"),
                [
                    row | {"landed_at": 0}
                    for row in lab.rows("select * from dq_deliveries order by 2")
                ],
                lab.gold(),
            )
        )
    assert found[0] == found[1]
    assert found[0][0][0] > 940_000
    assert found[0][1][0] > 35_000
    shelves = 'select count(distinct "$path") from verdicts_orders where _delivery in ({})'
    [[few]], [[many]] = (labs[1].tuples(shelves.format(some)) for some in ("1", "1, 5"))
    assert few < many


def test_mangled_spellings(tmp_path):
    chance = random.Random(7)
    numbers = [
        "12.50",
        "1,234.50",
        "(5.25)",
        "-$1 234,5",
        "1.25E+01",
        "12.499999999999998",
        "0",
        "9" * 19,
    ]
    times = [
        "2026-08-20T13:05:00.1+02:00",
        "8/20/2026 11:05 AM",
        "20 Aug 2026",
        "0001-01-01 00:00Z",
        "20260820",
    ]
    kinds = {
        "exact": ("decimal(12,2)", numbers, {"currency": "$"}),
        "whole": ("bigint", numbers, {}),
        "rough": ("double", numbers, {}),
        "moment": ("timestamp", times, {}),
        "zoned": ("timestamp", times[:3], {"time_zone": "Europe/Oslo", "date_order": "dmy"}),
        "day": ("date", times, {"date_order": "mdy"}),
        "words": ("varchar", [" Café ", "a b", "x"], {"letter_case": "lower"}),
    }

    def mangled(text):
        for _ in range(chance.randrange(3)):
            at = chance.randrange(len(text) + 1)
            new = chance.choice(["", *"0123456789.,-+ :/eE$(TZ|_?É\t\n\u00a0\u2003\u200b\u0301"])
            text = text[:at] + new + text[at + chance.randrange(2) :]
        return f'"{text}"'

    cells = [
        (name, mangled(chance.choice(kind[1]))) for name, kind in kinds.items() for _ in range(1500)
    ]
    lines = [
        ",".join([str(id), *(text if n == name else "" for n in kinds)])
        for id, (name, text) in enumerate(cells)
    ]
    found = []
    for lab in Lab(tmp_path), AthenaLab(tmp_path):
        columns = [column(name, type_, **settings) for name, (type_, _, settings) in kinds.items()]
        lab.define("fuzz", [column("id", "integer", rule("required")), *columns])
        lab.deliver("fuzz", "a.csv", orders(*lines, header=",".join(["id", *kinds])))
        lab.land()
        lab.decide("fuzz-000001", "release")
        lab.dbt("run").expect(0)
        rows = lab.rows("select * from silver_fuzz") + lab.rows("select * from rejected_fuzz")
        found.append({int(row["id"]): row for row in rows})
    assert [
        (cells[id], row, found[1][id]) for id, row in found[0].items() if row != found[1][id]
    ] == []
    assert 3000 < sum("failure_reason" in row for row in found[0].values()) < 7000


def test_200_columns_with_400_rules(tmp_path):
    lab = AthenaLab(tmp_path)
    kinds = [
        ("decimal(12,2)", "1,234.50", "1234.50", rule("range", above=0)),
        ("integer", "7", 7, rule("range", at_least=1, at_most=99)),
        ("varchar", " ab ", "ab", rule("pattern", regex="[a-z]+")),
        (
            "timestamp",
            "20 Aug 2026 11:05",
            "2026-08-20 11:05:00",
            rule("range", above="2020-01-01"),
        ),
        ("date", "2026-08-20", "2026-08-20", rule("range", above="2020-01-01")),
    ]
    wide = {f"measure_{n:03d}": kinds[n % 5] for n in range(200)}
    columns = [column(name, kind[0], rule("required"), kind[3]) for name, kind in wide.items()]
    lab.define("wide", columns, key=["measure_001"])
    good = [f'"{kind[1]}"' for kind in wide.values()]
    rows = [good, good, [good[0], "8", *good[2:-1], "never"]]
    lab.deliver("wide", "a.csv", orders(*map(",".join, rows), header=",".join(wide)))
    lab.build()

    assert lab.tuples(f"select {', '.join(wide)} from silver_wide") == [
        tuple(k[2] for k in wide.values())
    ]
    assert lab.tuples("select failure_reason from rejected_wide") == [
        ('measure_199 "never" is not a date',)
    ]
    assert lab.tuples("select count(*) from dq_rule_results") == [(401,)]


@pytest.fixture
def small(tmp_path):
    lab = AthenaLab(tmp_path)
    lab.define("ids", [column("id", "integer", rule("range", "positive", above=0))], key="id")
    lab.deliver("ids", "a.csv", "id\n1\n2\n")
    lab.build()
    return lab


def ids(lab):
    return [id for (id,) in lab.tuples("select id from silver_ids order by id")]


def tables(lab):
    return [table["Name"] for table in lab.glue.get_tables(DatabaseName=lab.name)["TableList"]]


def test_the_ledger_is_written_once_and_a_run_that_dies_or_loses_leaves_nothing(small):
    def commits():
        return small.tuples('select count(*) from "ledger_ids$snapshots"')[0][0]

    before, names = commits(), tables(small)
    small.deliver("ids", "b.csv", "id\n2\n3\n")
    small.land()
    merge = f'merge into "awsdatacatalog"."{small.name}"."ledger_ids" '
    with small.scope.fail_queries("GENERIC_INTERNAL_ERROR: lost", contains=merge, times=100):
        small.dbt("run", "--select", "verdicts_ids").expect(1)
    assert (ids(small), commits()) == ([1, 2], before)

    # The dead run's commit arrives late, after another run has planned.
    late = small.scope.queries(merge)[-1].sql
    from dbt.adapters.athena.connections import AthenaConnectionManager as Connections

    execute = Connections.execute

    def interloper(self, sql, *arguments, **options):
        if merge in sql:
            execute(self, late)
        return execute(self, sql, *arguments, **options)

    with mock.patch.object(Connections, "execute", interloper):
        loser = small.dbt("run", "--select", "verdicts_ids").expect(1)
    assert "Another run built ids at the same time" in loser.text
    assert (ids(small), commits()) == ([1, 2, 3], before + 1)

    small.deliver("ids", "c.csv", "id\n4\n")
    small.build("--select", "verdicts_ids")
    assert (ids(small), commits(), sorted(tables(small))) == (
        [1, 2, 3, 4],
        before + 2,
        sorted(names),
    )
    assert small.tuples("select count(*) from verdicts_ids") == [(5,)]


def test_a_pull_request_fails_only_for_its_own_holds_and_may_build_recent_days(small):
    from datetime import UTC, datetime, timedelta

    small.deliver("ids", "bad.csv", "id\n-1\n")
    small.deliver("ids", "good.csv", "id\n5\n")
    later = datetime.now(UTC) + timedelta(days=5)
    with mock.patch("glue_ingest.bronze.land.datetime", mock.Mock(now=lambda zone: later)):
        small.build()
    recent = ["--vars", "{assay_recent_days: 2}"]
    assert "only for the dev and ci targets" in small.dbt("run", *recent).expect(1).text

    small.target = "ci"
    small.dbt("build", *recent).expect(0)
    assert ids(small) == [5]

    # A stricter rule, and a column and a dataset that production has not landed.
    stricter = column("id", "integer", rule("range", "positive", above=2))
    small.define("ids", [stricter, column("note", optional=True)], key="id")
    small.define("other", [column("id", "varchar", rule("required"))])
    built = small.dbt("build").expect(1)
    assert small.tuples("select id, note from silver_ids") == [(5, None)]
    assert "has no tables for other" in built.out
    assert built.nodes["no_delivery_waits"].failures == 1
    assert "(a.csv) is held" in built.out
