"""Rules that look at earlier deliveries."""

import random
import statistics
from datetime import date, timedelta

import pytest
from harness import column, rule

BOUNDS = {
    "last()": lambda past: past[0],
    "avg(last(3))": lambda past: statistics.mean(past[:3]),
    "median(last(4))": lambda past: statistics.median(past[:4]),
    "min(last(3)) + max(last(2)) * 2": lambda past: min(past[:3]) + max(past[:2]) * 2,
    "sum(last(1000)) / 4": lambda past: sum(past) / 4,
    "abs(1 - std(last(5)))": lambda past: abs(1 - statistics.pstdev(past[:5])),
    "index(last(3), 2)": lambda past: past[2] if len(past) > 2 else 0,
}
RESULTS = "select delivery_id, rule, outcome, metric, reason from dq_rule_results order by 1, 2"
STATUSES = "select status from dq_deliveries where dataset = 'sums' order by delivery_id"


def reasons(lab, name):
    sql = f"select reason from dq_rule_results where rule = '{name}' order by delivery_id"
    return [reason for (reason,) in lab.tuples(sql)]


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    never = [rule("sum", f"bound_{n}", exactly=b, action="warn") for n, b in enumerate(BOUNDS)]
    grows = rule("sum", "grows", at_least="last()")
    share = rule("range", "share", above=6, action="warn", threshold={"at_least": "last()"})
    total = column("total", "integer", *never, grows, share)
    lab.define("sums", [column("id"), total], key=["id"], on_resend="replace")
    for name, total in [("a", 10), ("b", 21), ("b", 5), ("c", 7), ("b", 33), ("d", 32)]:
        lab.deliver("sums", f"{name}.csv", f"id,total\n{name},{total}\n")
        if name == "b" or total == 7:
            lab.land()

    anomaly = rule("anomaly", "usual", metric="sum")
    lab.define("days", [column("id"), column("total", "integer", anomaly)], key=["id"])
    noise = random.Random(1)
    for number in range(26):
        day = date(2026, 3, 2) + timedelta(number)
        total = (1000 + 20 * number) * (0.4 if day.weekday() > 4 else 1) * noise.gauss(1, 0.02)
        total *= 0.45 if number == 23 else 1
        lab.deliver("days", f"days-{day}.csv", f"id,total\n{number},{total:.0f}\n")
    lab.build()
    return lab


def test_each_function_of_the_earlier_metrics(lab):
    # Held deliveries count. The second resend of b takes both earlier versions out.
    pasts = [[], [10], [21, 10], [5, 21, 10], [7, 5, 21, 10], [33, 7, 10]]
    for number, function in enumerate(BOUNDS.values()):
        found = [float(reason.split("comes to ")[1]) for reason in reasons(lab, f"bound_{number}")]
        assert found == pytest.approx([function(past or [0]) for past in pasts], abs=1e-6)


def test_a_history_rule_holds_and_a_held_resend_replaces_nothing(lab):
    statuses = ["published", "replaced", "replaced", "published", "published", "held"]
    assert lab.tuples(STATUSES) == [(status,) for status in statuses]
    assert reasons(lab, "grows")[2] == (
        "the sum of total is 5, and must be at least last(), which comes to 21"
    )
    assert "the share that complies is 0, and must be at least last()" in reasons(lab, "share")[2]


def test_an_anomaly_warns_with_its_range_and_weekends_are_not_one(lab):
    rows = lab.rows("select * from dq_rule_results where rule = 'usual' order by delivery_id")
    assert [row["outcome"] for row in rows] == [None] * 3 + ["Passed"] * 20 + [
        "Failed",
        "Passed",
        "Passed",
    ]
    assert 1200 < rows[23]["expected_low"] < 1460 < rows[23]["expected_high"] < 1800
    assert "outside the expected" in rows[23]["reason"]
    assert lab.tuples("select distinct status from dq_deliveries where dataset = 'days'") == [
        ("published",)
    ]


def test_a_withdrawal_and_a_new_file_give_what_a_rebuild_does(lab):
    lab.decide("sums-000005", "withdraw")
    lab.deliver("sums", "e.csv", "id,total\ne,31\n")
    lab.deliver("days", "days-2026-03-28.csv", "id,total\nx,1500\n")
    lab.build()
    statuses = ["published", "published", "held", "published", "withdrawn", "published", "held"]
    assert lab.tuples(STATUSES) == [(status,) for status in statuses]
    assert "outside the expected" in reasons(lab, "usual")[-1]
    results = lab.tuples(RESULTS)
    lab.dbt("run", "--full-refresh", "--select", "verdicts_sums", "verdicts_days").expect(0)
    assert lab.tuples(RESULTS) == results
