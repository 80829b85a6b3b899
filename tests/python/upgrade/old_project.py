"""Makes a project with a released commit. It runs with that commit's code and test harness."""

import json
import sys
from pathlib import Path

import harness
from harness import column, order, orders, rule, run_assay

SALES = """\
day,store,amount
2026-04-01,North,10.50
2026-04-01,South,20.25
2026-04-02,North,31.00
2026-04-02,East,7.75
,Total,69.50
"""


def history(lab):
    """Resends, holds, decisions and a drafted dataset."""
    with lab.entered():
        run_assay("add", "sales", str(lab.write("samples/sales.csv", SALES))).expect(0)
    lab.deliver("sales", "may.csv", "day,store,amount\n2026-05-01,West,4\n2026-05-02,East,9\n")
    lab.deliver("orders", "resent.csv", orders(order("R1", "1.00"), order("R2")))
    lab.deliver("orders", "shortened.csv", orders(order("S1"), order("S2", "2.00")))
    for name in ("held", "released"):
        lines = order(f"{name}1"), order(f"{name}2", "abc"), order(f"{name}3", "-1")
        lab.deliver("orders", f"{name}.csv", orders(*lines))
    lab.deliver("orders", "withdrawn.csv", orders(order("W1")))
    lab.deliver("orders", "restored.csv", orders(order("U1")))
    lab.deliver("orders", "copy.csv", orders(order("U1")))
    lab.deliver("orders", "refused.csv", "no,header\n")
    lab.land()
    lab.deliver("orders", "resent.csv", orders(order("R1", "5.00"), order("R2"), order("R3")))
    lab.deliver("orders", "shortened.csv", orders(order("S1", "3.00")))
    lab.land()

    from glue_ingest.manifest import read_manifests

    ids = {m.source_file: m.delivery_id for m in read_manifests(lab.bronze("orders"))}
    lab.decide(ids["released.csv"], "release")
    lab.decide(ids["withdrawn.csv"], "withdraw")
    lab.decide(ids["restored.csv"], "withdraw")
    lab.decide(ids["restored.csv"], "withdraw", undo=True)
    lab.dbt("seed").expect(0)


def swapped_dates(lab):
    """Two datasets, each with a published file whose last date shows that it is month first."""
    for name in ("payments", "refunds"):
        columns = [column("id", "varchar", rule("required")), column("paid_on", "date")]
        lab.define(name, columns, key="id", date_order="dmy")
        lab.deliver(name, "a.csv", "id,paid_on\nP1,30/03/2026\n")
        lab.deliver(name, "b.csv", "id,paid_on\nP3,04/10/2026\nP4,04/11/2026\nP5,04/13/2026\n")
    lab.land()


def main(scenario, kind, root):
    """Puts the old project where today's harness made one, with the same bucket and databases."""
    lab = object.__new__(getattr(harness, kind))
    root = Path(root)
    harness.Lab.__init__(lab, root.parent, example=scenario == "history", name=root.name)
    if kind == "AthenaLab":
        import boto3

        lab.name, lab.glue = root.name, boto3.client("glue")
        lab.edit("profiles.yml", "poll_interval: 0.25", "poll_interval: 0.02")
    {"history": history, "swapped_dates": swapped_dates}[scenario](lab)
    lab.dbt("run").expect(0)
    print(json.dumps(sys.modules["assay"].__file__))


if __name__ == "__main__":
    main(*sys.argv[1:])
