"""A project under git, and one change to it that touches most of what a diff shows."""

import hashlib
import os
import subprocess

from harness import HEADER, column, order, orders, rule

ORDERS = "models/orders/orders.yml"
MARKUP = "a|b `c` <b>d</b> [e](http://f) @g\nh"


def git(folder, *arguments):
    who = {
        f"GIT_{role}_{part}": "t" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
    }
    env = os.environ | who | {"GIT_CONFIG_GLOBAL": os.devnull}
    done = subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def commit(folder):
    git(folder, "init", "-b", "main")
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "Base")


def snapshot(folder):
    files = (f for f in folder.rglob("*") if f.is_file() and f.name != ".assay.lock")
    return {str(f.relative_to(folder)): hashlib.sha256(f.read_bytes()).hexdigest() for f in files}


def raise_the_minimum(lab):
    lab.edit(ORDERS, "arguments: {above: 0}", "arguments: {at_least: 10}")


def write_base(lab):
    lab.deliver("orders", "orders.csv", (lab.root / "inbox/orders/orders.csv").read_text())
    lab.deliver("orders", "a.csv", orders(order("A1", 5), order("A2", 6), order("A3", 20)))
    lab.deliver(
        "orders",
        "b.csv",
        orders(order("B1", status="lost"), order("B2", status="lost"), order("B3")),
    )
    # A later, smaller version of O1001, and a column that the base does not declare.
    later = [order("O1001", "3.00") + ",1", order("C1", restaurant=f'"{MARKUP}"') + ",2"]
    lab.deliver("orders", "c.csv", orders(*later, header=f"{HEADER},Gratuity"))
    lab.write(
        "models/gold/by_zone.sql",
        "{{ config(schema='marts') }} select campus_zone, count(*) as orders "
        "from {{ ref('silver_orders') }} group by campus_zone",
    )
    lab.write(
        "models/gold/each_order.sql",
        "{{ config(materialized='view') }} select order_id, restaurant, order_total "
        "from {{ ref('silver_orders') }}",
    )
    lab.write("models/gold/old.sql", "select count(*) as n from {{ ref('silver_orders') }}")


def write_change(lab):
    raise_the_minimum(lab)
    lab.edit(ORDERS, "data_type: integer", "data_type: bigint")
    lab.edit(
        ORDERS,
        "went to.\n",
        "went to.\n        config: {meta: {assay: {letter_case: upper}}}\n",
    )
    lab.edit("seeds/order_statuses.csv", "cancelled,false", "cancelled,true\nlost,false")
    (lab.root / "models/gold/old.sql").unlink()
    lab.write("models/gold/new.sql", "select count(*) as n from {{ ref('silver_orders') }}")
    lab.define("staff", [column("name", "varchar", rule("required"))])


def named(items, name):
    return next(item for item in items if item["name"] == name)


def check(found):
    """The same on both engines."""
    assert {(c["change"], c["kind"], c["name"]) for c in found["changes"]["examples"]} >= {
        ("changed", "rule", "order_total_is_positive"),
        ("changed", "column", "delivery_minutes"),
        ("changed", "column", "campus_zone"),
        ("added", "dataset", "staff"),
        ("added", "model", "new"),
        ("removed", "model", "old"),
    }
    (lookup,) = found["lookups"]
    assert lookup["changed"]["examples"] == [
        {
            "grain": {"status": "cancelled"},
            "values": [{"column": "counts_as_revenue", "before": False, "after": True}],
        }
    ]
    assert [row["grain"] for row in lookup["appeared"]["examples"]] == [{"status": "lost"}]

    dataset = named(found["datasets"], "orders")
    assert [(d["file"], d["before"], d["after"]) for d in dataset["deliveries"]["examples"]] == [
        ("a.csv", "published", "held"),
        ("b.csv", "held", "published"),
    ]

    def flips(way):
        rows = dataset[way]["examples"]
        assert dataset[way]["count"] == len(rows)
        return {
            (r["key"], r["file"], r["row"], r["before"]["place"], r["after"]["place"]) for r in rows
        }

    assert flips("left_silver") == {
        ("A1", "a.csv", 2, "silver", "rejected"),
        ("A2", "a.csv", 3, "silver", "rejected"),
        ("A3", "a.csv", 4, "silver", "held"),
        ("O1001", "c.csv", 2, "silver", "rejected"),
        ("O1003", "orders.csv", 4, "silver", "rejected"),
        ("O1010", "orders.csv", 12, "silver", "rejected"),
    }
    assert flips("entered_silver") == {
        ("B1", "b.csv", 2, "rejected", "silver"),
        ("B2", "b.csv", 3, "rejected", "silver"),
        ("B3", "b.csv", 4, "held", "silver"),
        ("O1001", "orders.csv", 2, "duplicate", "silver"),
    }
    assert flips("other_rejections") == set()
    assert dataset["totals"][0] == {"column": "silver", "before": 12, "after": 10}
    assert dataset["changed_values"]["columns"] == {"campus_zone": 6}
    edit = next(row for row in dataset["changed_values"]["examples"] if row["key"] == "O1002")
    assert edit["values"] == [{"column": "campus_zone", "before": "East", "after": "EAST"}]

    assert named(found["datasets"], "staff")["presence"] == "added"
    assert {table["name"]: table["presence"] for table in found["gold"]} == {
        "by_zone": "both",
        "each_order": "both",
        "gold_restaurant_metrics": "both",
        "restaurant_sums_by_delivery": "both",
        "new": "added",
        "old": "removed",
    }
    gold = named(found["gold"], "gold_restaurant_metrics")
    assert gold["grain"] == ["restaurant", "campus_zone"]
    assert [gold[way]["count"] for way in ("changed", "appeared", "gone")] == [0, 5, 5]
    assert gold["totals"] == [
        {"column": "order_count", "before": 11, "after": 8},
        {"column": "revenue", "before": "151.00", "after": "132.25"},
    ]
