"""Feeds over time, on both engines. The datasets that docs/feeds.md has take their YAML from it."""

import csv
import io
import re
from unittest import mock

import pytest
import yaml
from harness import REPOSITORY, column, rule

from glue_ingest.bronze.inbox import Kept

BLOCKS = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/feeds.md").read_text(), re.S)
RECIPES = {
    model["name"].removeprefix("silver_"): model["config"]["meta"]["assay"]
    for block in BLOCKS
    for model in yaml.load(block, yaml.BaseLoader)
}
ID, STATE = column("id"), column("state", "varchar", rule("required"))
SALE = [column("day", "date"), column("item"), column("amount", "integer", rule("range", above=0))]
DATASETS = {
    "accounts": [ID, STATE],
    "customers": [ID, STATE],
    "orders": [
        ID,
        column("customer", "varchar", rule("exists_in", to="silver_customers", field="id")),
    ],
    "statements": SALE,
    "tills": [
        column("landed", "timestamp", expression="_landed_at"),
        column("day", "timestamp"),
        *SALE[1:],
    ],
    "fees": [ID, column("paid_on", "date", rule("required")), column("payer")],
    "drafted": [ID, STATE],
}
RULES = {"statements": [rule("row_count", at_least=3)]}
SETTINGS = RECIPES | {"orders": {"key": "id", "max_rejected": 1}, "drafted": {"likely_key": "id"}}

# Two landings. Rows are parted by " / ", and get their dataset's header.
FIRST = {
    "accounts": {
        "a_2026-04-01.csv": "A1,active",
        "a_2026-04-02.csv": "A1,blocked",
        "b_2026-04-03.csv": "B1,closed",
        "pay.csv": "P1,100",
        "pay_fixed.csv": "P1,10",
        "day.csv": "D1,first",
        "mended.csv": None,
        "wrong.csv": "W1,wrong",
    },
    "customers": {
        "c_20260402.csv": "C1,new / C2,new / C3,gold / C4,new",
        "c_20260401.csv": "C1,new / C2,new / C3,new / C0,new",
    },
    "orders": {"old.csv": "O1,C1 / O2,C2 / O3,C9"},
    "statements": {
        "jan.csv": "2026-01-30,tea,2 / 2026-01-31,tea,2 / 2026-01-31,tea,2 / 2026-01-31,bun,x",
    },
    "tills": {
        "mon.csv": "2026-03-02,tea,1 / 2026-03-02,bun,2",
        "tue.csv": "2026-03-03,tea,3 / 2026-03-03,bun,4",
        "wed.csv": "2026-03-04,tea,5 / 2026-03-04,bun,6",
        "till.csv": "2026-05-01,coffee,3 / 2026-05-01,pie,4 / "
        "2026-05-01,egg,1,5 / 2026-05-01,jam,1,6",
        "rolling_a.csv": "2026-06-01 08:09,tea,1 / 2026-06-01 12:05,tea,1 / 2026-06-01 16:21,tea,2",
    },
    "fees": {"uk_1.csv": "F1,03/04/2026,Zoë"},
    "drafted": {
        "a.csv": "P1,1 / P2,2 / P3,3",
        "day.csv": "M1,1", "monday.csv": "M1,1", "monday (1).csv": "M1,1",
    },
}  # fmt: skip
SECOND = {
    "accounts": {
        "a_2026-04-03.csv": "A1,active",
        "b_2026-04-02.csv": "B1,blocked",
        "pay (1).csv": "P1,100\r",
        "day.csv": "D2,second",
        "day2.csv": "D2,second",
        "mended.csv": "M1,mended",
        "upload_10.csv": "U1,ten",
        "upload_9.csv": "U1,nine",
        "upload_a.csv": "V1,a",
        "upload_b.csv": "V1,b",
        "upload_c.csv": "V2,c",
        "fixed.csv": "R1,first / R2, / R3,first",
        "unfixed.csv": "S1,first / S2, / S3,first",
    },
    "customers": {
        "c_20260403.csv": "C2,gold / C3, / C4,new / C9,new",
        "c_20260404.csv": "C2,gold",
        "c_20260405.csv": "C2,gold / C3, / C9,new / C4,new,x",
    },
    "orders": {"new.csv": "O4,C1 / O5,C3"},
    "statements": {
        "feb.csv": "2026-01-31,tea,2 / 2026-01-31,bun,x / 2026-01-31,tea,2 / "
        "2026-01-31,tea,2 / 2026-02-01,tea,2"
    },
    "tills": {
        "week.csv": " / ".join(FIRST["tills"][f"{day}.csv"] for day in ("mon", "tue", "wed")),
        "rolling_b.csv": "2026-06-01 12:05,tea,1 / 2026-06-01 16:21,tea,2 / "
        "2026-06-01 17:40,tea,3 / 2026-06-02 08:15,tea,4",
        "same_minute.csv": "2026-06-01 12:00,a,1 / 2026-06-01 12:05,tea,1 / 2026-06-01 13:30,b,2",
        "other_till.csv": "2026-05-01,coffee,3 / 2026-05-01,tea,2 / 2026-05-01,bun,2",
        "till.csv": "2026-05-01,coffee,3 / 2026-05-01,pie,4 / "
        "2026-05-02,a,1 / 2026-05-02,b,1 / 2026-05-02,c,1",
    },
    "fees": {"us_1.csv": "F2,03/04/2026,Zoë / F3,05/06/2026,Al,x"},
    "drafted": {"b.csv": "P1,9 / P2,9 / P3,9", "c.csv": "P4,4", "day.csv": "T1,1"},
}  # fmt: skip
RESAVED = {"day": "2026/5/1"}
SUMS = "select _delivery_id, count(*) as size from {{ ref('silver_accounts') }} group by 1"
RANKS = (
    "select _delivery_id, id, rank() over (order by id) as nth from {{ ref('silver_accounts') }}"
)


def land(lab, files):
    for name, own in files.items():
        header = ",".join(c["name"] for c in DATASETS[name] if c["name"] != "landed")
        for path, rows in own.items():
            text = "no,header\n" if rows is None else "\n".join([header, *rows.split(" / "), ""])
            lab.deliver(name, path, text.encode("cp1252" if path.startswith("us_") else "utf-8"))
    is_upload = property(lambda file: file.entry.path.startswith("upload"))
    at_once = property(lambda f: 2**60 * 2 if f.is_upload_time else f.entry.modified_ns)
    with mock.patch.multiple(Kept, is_upload_time=is_upload, modified_ns=at_once):
        lab.land()


def send_back(lab, name, mend):
    """Returns the rows as they went out."""
    rows = list(csv.DictReader(io.StringIO(lab.assay("rejects", name).expect(0).out)))
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(row | mend(row) for row in rows)
    lab.deliver(name, "back.csv", text.getvalue())
    return rows


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    for name, columns in DATASETS.items():
        lookups = ["silver_customers"] * (name == "orders")
        lab.define(name, columns, RULES.get(name, ()), lookups, **SETTINGS[name])
    for name, sql in {"sums": SUMS, "ranks": RANKS}.items():
        lab.write(
            f"models/gold/{name}.sql", f"{{{{ config(materialized='assay_incremental') }}}}{sql}"
        )
    land(lab, FIRST)
    lab.dbt("run").expect(0)
    land(lab, SECOND)
    ids = {"wrong.csv": "accounts-000008", "the held day.csv": "accounts-000012"}
    for id in ids.values():
        lab.decide(id, "withdraw")
    lab.decide("drafted-000007", "release")
    lab.second = lab.dbt("run").expect(0)
    lab.deliveries = {
        (row["dataset"], row["source_file"]): row
        for row in lab.rows("select * from dq_deliveries order by delivery_id")
    }
    lab.accounts = dict(lab.tuples("select id, state from silver_accounts"))
    return lab


def fate(lab, *file):
    return lab.deliveries[file]["status"], lab.deliveries[file]["reason"]


def test_the_same_bytes_on_a_new_day_are_true_again(lab):
    assert lab.accounts["A1"] == "active"


def test_a_late_file_does_not_win(lab):
    assert lab.accounts["B1"] == "closed"
    assert lab.deliveries["accounts", "b_2026-04-02.csv"]["file_date"].startswith("2026-04-02")


def test_a_copy_with_other_line_ends_is_a_duplicate(lab):
    assert lab.accounts["P1"] == "10"
    assert fate(lab, "accounts", "pay (1).csv") == (
        "duplicate",
        "same records as accounts-000004 (pay.csv), which is published",
    )


def test_a_duplicate_is_held_once_a_released_resend_takes_its_rows(lab):
    status, reason = fate(lab, "drafted", "monday.csv")
    assert (status, "(day.csv), which is replaced. Release it" in reason) == ("held", True)


def test_uploads_go_by_their_counter_or_are_held_if_they_disagree(lab):
    assert [lab.accounts[id] for id in ("U1", "V1", "V2")] == ["ten", "a", "c"]
    status, reason = fate(lab, "accounts", "upload_b.csv")
    assert status == "held"
    assert "(upload_a.csv)" in reason
    assert "`file_date`" in reason


def test_overlaps_are_held_and_a_shared_coffee_is_not(lab):
    status, reason = fate(lab, "tills", "week.csv")
    assert status == "held"
    assert reason.startswith(
        "6 of its 6 valid rows are already in tills-000001 (mon.csv) and 2 other"
    )
    assert fate(lab, "tills", "other_till.csv") == ("published", None)
    status, reason = fate(lab, "tills", "till.csv")
    assert status == "held"
    assert reason.startswith("2 of its 5 valid rows are already in tills-000004 (till.csv)")


def test_exports_that_overlap_for_part_of_a_day_are_held(lab):
    status, reason = fate(lab, "tills", "rolling_b.csv")
    assert status == "held"
    assert reason.startswith("2 of its 4 valid rows are already in tills-000005 (rolling_a.csv)")
    assert fate(lab, "tills", "same_minute.csv") == ("published", None)


def test_a_likely_key_holds_the_first_file_that_repeats_it(lab):
    status, reason = fate(lab, "drafted", "b.csv")
    assert status == "held"
    assert "`key: [id]`" in reason
    assert "`on_overlap: hold`" in reason
    assert fate(lab, "drafted", "c.csv") == ("published", None)


def test_silver_is_the_newest_snapshot_and_a_bad_row_is_no_deletion(lab):
    assert lab.tuples("select id, state, _source_file from silver_customers order by id") == [
        ("C2", "gold", "c_20260403.csv"),
        ("C3", "gold", "c_20260402.csv"),
        ("C4", "new", "c_20260403.csv"),
        ("C9", "new", "c_20260403.csv"),
    ]
    assert lab.tuples(
        "select rows_accepted, rows_duplicate, rows_added, rows_changed, rows_removed "
        "from deliveries_customers where status = 'published' order by file_date"
    ) == [(0, 4, 4, 0, 0), (1, 3, 1, 1, 1), (3, 0, 1, 1, 1)]


def test_a_snapshot_that_may_be_cut_short_is_held(lab):
    assert fate(lab, "customers", "c_20260404.csv") == (
        "held",
        "it would remove 3 of the 4 rows in silver, which is over max_removed (0.5). "
        "It may be cut short",
    )
    assert "1 row of it has no key" in fate(lab, "customers", "c_20260405.csv")[1]


def test_explain_says_why_a_key_left(lab):
    said = lab.assay("explain", "customers", "C1").expect(0).out
    assert "C1 is not in silver_customers" in said
    assert "The current snapshot is c_20260403.csv" in said
    assert "removed: the snapshot c_20260403.csv does not have this key" in said


def test_an_order_outlives_its_customer_and_waits_for_a_late_one(lab):
    assert lab.tuples("select id from silver_orders order by id") == list(
        zip(["O1", "O2", "O3", "O5"])
    )


def test_an_incremental_model_equals_its_sql(lab):
    for name, sql in {"sums": SUMS, "ranks": RANKS}.items():
        plain = sql.replace("{{ ref('silver_accounts') }}", "silver_accounts")
        assert sorted(lab.tuples(f"select * from {name}")) == sorted(lab.tuples(plain))
    assert "W1" not in lab.accounts
    assert lab.accounts["M1"] == "mended"
    assert re.fullmatch(r"recomputed \d+ deliveries", lab.second.nodes["sums"].message)
    assert "ranks is built whole in every run, because it has a window" in lab.second.out


def test_what_comes_back_is_counted_once_and_read_as_its_own_file_was(lab):
    assert lab.tuples("select count(*) from silver_statements") == [(5,)]
    assert len(send_back(lab, "statements", lambda row: {"amount": "7"})) == 2
    sent = send_back(
        lab, "tills", lambda row: {"amount": "15"} if row["item"] == "egg" else RESAVED
    )
    assert [(row["item"], row["amount"]) for row in sent] == [("egg", "1,5"), ("jam", "1,6")]
    send_back(lab, "fees", lambda row: {"payer": "Al"})
    send_back(lab, "accounts", lambda row: {"state": "mended"})
    lab.deliver("accounts", "fixed.csv", "id,state\nR1,resent\nR2,resent\nR3,resent\n")
    lab.deliver("accounts", "unfixed.csv", "id,state\nS1,resent\nS2, \nS3,resent\n")
    status, reason = fate(lab, "accounts", "day2.csv")
    assert (status, "accounts-000012 (day.csv), which is withdrawn" in reason) == ("held", True)
    lab.decide(lab.deliveries["accounts", "day2.csv"]["delivery_id"], "release")
    lab.decide(lab.deliveries["drafted", "monday.csv"]["delivery_id"], "release")
    names = ("statements", "tills", "fees", "accounts", "drafted")
    lab.build("--select", *(f"verdicts_{name}" for name in names))

    assert lab.tuples("select _source_file from silver_drafted where id = 'M1'") == [
        ("monday.csv",)
    ]
    assert lab.tuples("select source_file from deliveries_drafted where status = 'held'") == [
        ("b.csv",)
    ]
    assert lab.tuples("select id from silver_accounts where id like 'D_' order by 1") == [
        ("D1",),
        ("D2",),
    ]
    assert lab.tuples(
        "select id, state from silver_accounts where id in ('R2', 'S2') order by 1"
    ) == [
        ("R2", "resent"),
        ("S2", "mended"),
    ]
    assert lab.tuples("select amount from silver_statements where item = 'bun'") == [(7,)]
    assert lab.tuples("select distinct is_resolved from rejected_statements") == [(True,)]
    assert lab.tuples("select item, amount from silver_tills where _source_file = 'back.csv'") == [
        ("egg", 15)
    ]
    [(file, reason)] = lab.tuples(
        "select _source_file, failure_reason from rejected_tills where not is_resolved"
    )
    assert (file, "came back uncorrected" in reason) == ("back.csv", True)
    assert lab.tuples("select id, paid_on, payer from silver_fees order by id") == [
        ("F1", "2026-04-03", "Zoë"),
        ("F2", "2026-03-04", "Zoë"),
        ("F3", "2026-05-06", "Al"),
    ]
    lab.dbt(
        "test", "--select", "rows_reconcile", "silver_customers", "--exclude", "no_delivery_waits"
    ).expect(0)


def test_an_old_file_does_not_override_a_newer_one_with_no_date(new_lab):
    lab = new_lab()
    landings = {
        "backfill": ["2024-01-01"],
        "history": ["2024-01-01", "2025-02-19"],
    }
    names = {
        f"{feed}_{case}": (feed, case) for feed in ("snapshot", "changes") for case in landings
    }
    for name, (feed, _) in names.items():
        lab.define(name, [ID, STATE], key="id", feed=feed)
        lab.deliver(name, "now.csv", "id,state\nA,sample\nC,\n")
    lab.define("monthly", [ID, STATE], key="id", file_date="%Y-%m")
    lab.deliver("monthly", "now.csv", "id,state\nA,sample\n")
    lab.define("overtaken", [ID, STATE], key="id")
    lab.deliver("overtaken", "now.csv", "id,state\nA,sample\nB,sample\n")
    lab.build()
    lab.deliver("overtaken", "2025-02-19.csv", "id,state\nA,newest\n")
    send_back(lab, "snapshot_backfill", lambda row: {"state": "mended"})
    lab.land()
    lab.deliver("monthly", "2025-02.csv", "id,state\nA,February\n")
    for name, (_, case) in names.items():
        for day in landings[case]:
            lab.deliver(name, f"{day}.csv", f"id,state\nA,{day}\n")
    lab.deliver("overtaken", "2024-01-01.csv", "id,state\nA,old\nB,sample\n")
    lab.deliver("overtaken", "2024-01-02.csv", "id,state\nA,old\nB,old\n")
    lab.deliver("changes_backfill", "2024-01-02.csv", "id,state\nB,other\n")
    lab.land()
    lab.dbt("run").expect(0)
    held = lab.tuples(
        "select dataset, source_file, reason from dq_deliveries where status <> 'published'"
    )
    assert sorted(row[:2] for row in held) == [
        ("changes_backfill", "2024-01-01.csv"),
        ("overtaken", "2024-01-02.csv"),
        ("snapshot_backfill", "2024-01-01.csv"),
    ]
    assert all("(now.csv), which has no date" in reason for *_, reason in held)
    states = " union all ".join(
        f"select '{n}', state from silver_{n} where id = 'A'" for n in names
    )
    assert dict(lab.tuples(states)) == {
        name: "sample" if case == "backfill" else "2025-02-19" for name, (_, case) in names.items()
    }
