"""Precision and recall of the anomaly method, on series of a kind that it was not tuned on."""

import math
import os
import random
from datetime import date, timedelta

import duckdb
import pyarrow as pa
import pytest
from harness import Lab

SERIES = int(os.environ.get("ASSAY_SERIES", 24))
DAYS = 120
FIRST_DAY = date(2026, 1, 7)
# The method's own SQL, over many series at once.
QUERY = """
with {{ assay.pasts({'manifests': 'manifests'}, 'true', [], 0, assay.anomaly_window()) }},
{{ assay.expected_ranges(zip(range(SERIES), [assay.anomaly_widths().medium] * SERIES) | list) }}
select is_fault, coalesce(metric not between low and high, false) as is_flagged, count(*)
from series left join expected using (delivery, series)
group by all
""".replace("SERIES", str(SERIES))


def generate(seed):
    """A level, a straight or compound trend, a weekly rhythm, noise, and about one fault in 20."""
    draw = random.Random(seed)
    level, growth = 10 ** draw.uniform(2.5, 6), draw.uniform(-0.003, 0.012)
    rhythm = draw.choice(
        [
            [1, 1, 1, 1, 1, *[draw.uniform(0.35, 0.8)] * 2],
            [0.8, 0.85, 0.9, 1, 1.25, 1.4, 0.95],
            [1 + 0.25 * math.sin(2 * math.pi * day / 7 + seed) for day in range(7)],
        ]
    )
    noise, is_compound, is_flat_noise = draw.uniform(0.01, 0.055), seed % 2, seed % 3 == 0
    for number in range(DAYS):
        trend = level * ((1 + growth) ** number if is_compound else 1 + growth * number)
        usual = trend * rhythm[(FIRST_DAY + timedelta(number)).weekday()]
        value = usual + draw.gauss(0, noise) * (0.8 * trend if is_flat_noise else usual)
        is_fault = number >= 14 and draw.random() < 0.05
        if is_fault:
            value *= draw.choice([0, draw.uniform(0.2, 0.6), draw.uniform(1.6, 3), 2])
        yield {"delivery": number, "metric": float(round(value)), "is_fault": is_fault}


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    compiled = Lab(tmp_path_factory.mktemp("lab")).dbt("compile", "--inline", QUERY).expect(0)
    return compiled.nodes["inline_query"].node.compiled_code


@pytest.mark.parametrize("is_dated", [True, False], ids=["dated names", "no dates at all"])
def test_precision_and_recall(query, is_dated):
    connection = duckdb.connect()
    series = [row | {"series": n} for n in range(SERIES) for row in generate(20270102 + n)]
    manifests = [
        {
            "sequence": number,
            "source_file": f"{FIRST_DAY + timedelta(number) if is_dated else number}.csv",
            "modified_at": "2026-06-01 00:00:00",
        }
        for number in range(DAYS)
    ]
    connection.register("series", pa.Table.from_pylist(series))
    connection.register("manifests", pa.Table.from_pylist(manifests))
    counts = {(fault, flag): n for fault, flag, n in connection.execute(query).fetchall()}
    found = counts[True, True]
    precision = found / (found + counts.get((False, True), 0))
    recall = found / (found + counts.get((True, False), 0))
    print(f"precision {precision:.3f}, recall {recall:.3f}, of {counts}")
    assert precision >= 0.9
    assert recall >= 0.9
