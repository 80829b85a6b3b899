"""Killed runs, on both engines. For a long run, set ASSAY_KILLS to their number."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

from harness import order, orders

KILLS = int(os.environ.get("ASSAY_KILLS", 3))
YAML = "models/orders/orders.yml"


class Feed:
    """Daily files that update half of the day before, and what silver should then hold."""

    def __init__(self, lab, size):
        self.lab, self.size, self.files = lab, size, {}

    def deliver(self, day, total):
        first = day * self.size // 2
        self.files[day] = dict.fromkeys(range(first, first + self.size), total)
        lines = [order(f"O{id}", total) for id in self.files[day]]
        self.lab.deliver("orders", f"{day}.csv", orders(*lines, order("bad", "x")))
        return self.totals()

    def totals(self):
        latest = {id: total for _, ids in sorted(self.files.items()) for id, total in ids.items()}
        return len(latest), f"{sum(latest.values())}.00"


def published(lab):
    silver, counted, gold = lab.tuples(
        "select 1, count(*), sum(order_total) from silver_orders union all "
        "select 2, sum(rows_accepted), null from dq_deliveries union all "
        "select 3, order_count, revenue from gold_restaurant_metrics order by 1"
    )
    assert silver[1] == counted[1]
    return silver[1:], gold[1:]


def start(lab):
    """A run, once it has got past reading the project."""
    if lab.target == "local":
        command, sign = ["assay", "run"], "describe_datasets"
    else:
        lab.land()
        command, sign = ["dbt", "run", "--target", lab.target], "START sql"
    log = lab.write("logs/dbt.log", "")
    with lab.entered():
        process = subprocess.Popen(
            [Path(sys.executable).with_name(command[0]), *command[1:]], stdout=subprocess.DEVNULL
        )
    while process.poll() is None and sign not in log.read_text():
        time.sleep(0.02)
    return process


def test_a_kill_publishes_no_part_of_a_delivery_and_the_next_run_is_right(new_lab):
    lab, chance = new_lab(example=True), random.Random(4)
    (lab.root / "inbox/orders/orders.csv").unlink()
    feed = Feed(lab, 60_000 if lab.target == "local" else 100)
    lab.dbt("seed").expect(0)
    rules, states = (lab.root / YAML).read_text(), [feed.deliver(0, 1)]
    whole_run, began = start(lab), time.monotonic()
    assert whole_run.wait() == 0
    seconds = time.monotonic() - began

    for kill in range(KILLS if lab.target == "local" else 2):
        # A day, then a resend of the one before. The files cycle, to keep a long run small.
        day = kill % 4 + 1
        states = [states[-1], feed.deliver(day, 2 * kill + 2), feed.deliver(day - 1, 2 * kill + 3)]
        if kill % 10 == 1:
            lab.write(YAML, rules.replace("{above: 0}", f"{{above: -{kill}}}"))
        process = start(lab)
        time.sleep(chance.uniform(0, seconds))
        process.kill()
        process.wait()

        silver, gold = published(lab)
        assert silver in states
        assert gold in states[: states.index(silver) + 1]
        lab.build()
        assert published(lab) == (states[-1], states[-1])
    assert (
        lab.dbt("test", "--select", "rows_reconcile").expect(0).status("rows_reconcile") == "pass"
    )
