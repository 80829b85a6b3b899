"""The SQL that Assay writes gives the same results whatever DuckDB's session settings are."""

import re

import pytest
from harness import Lab, column, rule

from assay.dqdl.parser import parse
from assay.dqdl.source import Source
from assay.dqdl.tables import Column, Table, Tables
from assay.dqdl.translate import translate

TYPES = {"n": "integer", "zero": "integer", "seen": "timestamp", "text": "varchar", "gap": "double"}
FILE = """\
n,zero,seen,text,gap,local
7,0,2026-03-08T01:30:00-05:00,2026-01-04 10:00:00,,2026-03-08T07:30:00Z
2,0,2026-03-08 06:30:00,2026-01-04T05:00:00-05:00,,2026-03-08 03:30:00
2,0,2026-03-08T06:30:00Z,2026-01-04 10:00,,2026-03-08T03:30:00-04:00
"""
METRICS = {
    "mean": (rule("mean", "mean", column_name="n", action="record"), 11 / 3),
    "once": (rule("uniqueness", "once", column_name="n", action="record"), 1 / 3),
    "share": (rule("range", "share", column_name="n", below=5, action="record"), 2 / 3),
    "flat": (rule("correlation", "flat", columns=["n", "zero"], action="record"), None),
}
# Each is true of every row, in Spark.
CONDITIONS = [
    "n / 4 > 0 and 7 div 2 = 3 and try_divide(7, 2) = 3.5",
    "n / zero is null and n div zero is null and n % zero is null",
    "try_divide(n, zero) is null",
    "hour(text) = 10",
    "unix_timestamp(seen) = 1772951400 and cast(seen as long) = 1772951400",
    "from_unixtime(1772951400) = '2026-03-08 06:30:00'",
    "hour(from_utc_timestamp(seen, 'Asia/Tokyo')) = 15",
    "hour(to_utc_timestamp(seen, 'Europe/Paris')) = 5",
]


@pytest.fixture(scope="module", params=["stock", "defaults"])
def lab(request, tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("session"))
    if request.param == "defaults":
        profile = (lab.root / "profiles.yml").read_text()
        far = "      settings: {TimeZone: Pacific/Chatham}\n"
        lab.write("profiles.yml", re.sub(r"      settings:\n( {8}.*\n)+", far, profile, count=1))
        assert lab.tuples("select 7 / 2") == [(3.5,)]
    ruleset = ", ".join(f'IsComplete "gap" where "{condition}"' for condition in CONDITIONS)
    table = Table("things", [Column(name, kind) for name, kind in TYPES.items()])
    translated = translate(parse(Source("r", f"Rules = [{ruleset}]")), Tables(table, None))
    rules = [
        found.tests[0].entry(f"rule_{place}", "rule", {}, "warn", on_column=False)
        for place, found in enumerate(translated)
    ]
    columns = [column(name, kind) for name, kind in TYPES.items()]
    columns.append(column("local", "timestamp", time_zone="America/New_York"))
    lab.define("things", columns, rules + [entry for entry, _ in METRICS.values()])
    lab.deliver("things", "a.csv", FILE)
    lab.build()
    lab.results = {row["rule"]: row for row in lab.rows("select * from dq_rule_results")}
    return lab


def test_times(lab):
    shown = "select distinct cast(seen as varchar), cast(local as varchar) from silver_things"
    assert lab.tuples(shown) == [("2026-03-08 06:30:00", "2026-03-08 03:30:00")]


def test_metrics(lab):
    expected = {name: metric for name, (_, metric) in METRICS.items()}
    assert {name: lab.results[name]["metric"] for name in METRICS} == pytest.approx(expected)


def test_translated_sql(lab):
    rows = {text: lab.results[f"rule_{n}"]["rows_failed"] for n, text in enumerate(CONDITIONS)}
    assert [text for text, count in rows.items() if count != 3] == []
