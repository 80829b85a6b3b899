"""Random histories: each incremental result equals the contract's, and the last equals a rebuild.

Every history is a dataset of one project, so that a dbt run plays a step of them all.
For a long run, set ASSAY_HISTORIES to their number.
"""

import os
import random
from collections import Counter
from dataclasses import replace

import pytest
from harness import column, rule
from macros.contract import History, Row, Rules

PER_PROJECT = 10
PROJECTS = -(-int(os.environ.get("ASSAY_HISTORIES", PER_PROJECT)) // PER_PROJECT)
SHOPS = ["north", "south", "east"]
KINDS = [
    Rules(key=("id",)),
    Rules(key=("id",), is_snapshot=True, has_day=True),
    Rules(on_overlap="skip", has_day=True),
    Rules(has_day=True),
    Rules(key=("id", "part"), order_by=True, on_resend="replace"),
    Rules(key=("id",), on_duplicate="reject", on_resend="add"),
    Rules(on_resend="replace"),
    Rules(key=("id",), order_by=True, file_date=False),
    Rules(on_resend="add", on_overlap="add"),
    Rules(key=("id", "part"), on_duplicate="reject", is_snapshot=True),
    Rules(on_resend="add", has_day=True),
    Rules(key=("id",), on_resend="replace", has_day=True),
    Rules(on_overlap="skip", on_resend="replace"),
    Rules(key=("id",), order_by=True, is_snapshot=True),
    Rules(),
    Rules(key=("id", "part"), on_duplicate="reject"),
    Rules(on_resend="add"),
]
PATHS = ["p.csv", "q.csv", "us.csv", "a_2026-04-01.csv", "us_2026-04-02.csv", "a_2026-04-03.csv"]
GOLD = """{{{{ config(materialized='assay_incremental') }}}}
select _delivery_id, count(*) as size, sum(amount) as amount
from {{{{ ref('silver_{}') }}}} group by _delivery_id"""


class Player:
    def __init__(self, lab, seed):
        self.lab, self.name, self.random = lab, f"h{seed}", random.Random(seed)
        self.history = History(KINDS[seed % len(KINDS)])
        # A seed, or a dataset, whose shops count for the rows that landed while it had them.
        self.lookup = "silver_shops" if seed % 3 == 0 else "shops"
        self.inbox, self.landing, self.built = {}, 0, (None, {})
        self.define()
        lab.write(f"models/gold/gold_{self.name}.sql", GOLD.format(self.name))
        if seed % 2 and not self.history.rules.is_snapshot:
            # Beside this, a change is small enough for its keys to be looked up, not grouped.
            self.deliver("old.csv", tuple(Row(f"z{n}", 1, 1, 3, "north", 2) for n in range(150)))

    def deliver(self, path, rows):
        self.inbox[path] = rows
        line_end = self.random.choice(["\n", "\n", "\r\n"])
        day = "01/0{}/2026" if path.startswith("us") else "0{}/01/2026"
        lines = [
            ",".join("" if v is None else str(v) for v in row._replace(day=day.format(row.day)))
            for row in rows or ()
        ]
        text = line_end.join([",".join(Row._fields), *lines, ""])
        self.lab.deliver(self.name, path, "wrong,header" if rows is None else text)
        self.history.land(path, rows, line_end, self.landing)

    def define(self):
        rules = self.history.rules
        settings = (
            {"key": list(rules.key), "on_duplicate": rules.on_duplicate}
            if rules.key
            else {"on_overlap": rules.on_overlap}
        )
        self.lab.define(
            self.name,
            [
                column("id"),
                column("part", "integer"),
                column("version", "integer"),
                column(
                    "amount", "integer", rule("range", at_least=rules.minimum, action=rules.action)
                ),
                column("shop", "varchar", rule("exists_in", to=self.lookup)),
                *[column("day", "date", date_order="dmy")] * rules.has_day,
            ],
            lookups=[self.lookup],
            on_resend=rules.on_resend,
            feed="snapshot" if rules.is_snapshot else "changes",
            file_date=rules.file_date,
            for_files=[{"matching": "us*", "date_order": "mdy"}],
            **settings | ({"order_by": "version"} if rules.order_by else {}),
        )

    def row(self):
        pick = self.random.choice
        return Row(
            pick([*"abcdefgh"] * 3 + [""]),
            pick([1, 1, 2]),
            pick([1, 1, 2, 3, None]),
            pick([0, 1, 2, 3, 3, 3, 3, 3]),
            pick(["north"] * 8 + SHOPS),
            pick([2, 3, 4, 5]),
        )

    def content(self, path):
        earlier = [d.rows for d in self.history.deliveries if d.rows and d.path != "old.csv"]
        rows = list(self.inbox.get(path) or (self.random.choice(earlier) if earlier else ()))
        match self.random.choice(
            ["new"] * 3 + ["grown", "grown", "edited", "cut", "slid", "copy", "broken"]
        ):
            case "new":
                rows = [self.row() for _ in range(self.random.randrange(7))]
            case "grown":
                rows += [self.random.choice([*rows[:1], self.row(), self.row()]) for _ in range(2)]
            case "edited":
                rows = [r._replace(amount=self.random.choice([r.amount, 0, 3, 4])) for r in rows]
            case "cut":
                rows = rows[self.random.randrange(4) :]
            case "slid":
                rows = [r for r in rows if r.day > 3] + [self.row()._replace(day=6)] * 3
            case "copy":
                rows = self.random.choice(earlier) if earlier else ()
            case "broken":
                return None
        return tuple(rows)

    def step(self):
        chance, history = self.random.random, self.history
        for delivery in history.deliveries if self.landing else []:
            for action, odds in (("withdraw", 0.07), ("release", 0.15)):
                is_undo = action in delivery.decisions
                if chance() < (0.3 if is_undo else odds):
                    self.lab.decide(f"{self.name}-{delivery.number:06d}", action, is_undo)
                    delivery.decisions ^= {action}
        if history.deliveries and chance() < 0.2:
            rules = self.random.choice(KINDS) if chance() < 0.3 else history.rules
            action = self.random.choice(["reject", "reject", "warn", "hold"])
            history.rules = replace(rules, minimum=self.random.randint(0, 2), action=action)
            self.define()
        for path in self.random.sample(PATHS, self.random.randrange(4)):
            self.deliver(path, self.content(path))
        self.landing += 1

    def judged(self, shops):
        """`shops` has those that there were after each landing."""
        since = [shops[n if self.lookup == "silver_shops" else -1 :] for n in range(len(shops))]
        return self.history.expected([set().union(*later) for later in since])

    def may_stop(self, shops):
        """Whether the build may stop so as not to hold a published file, and whether it must."""
        statuses, (rules, before) = self.judged(shops)[0], self.built
        now = {d.number: (statuses[d.number], set(d.decisions)) for d in self.history.deliveries}
        self.built = self.history.rules, now
        held = [
            n for n, (status, _) in before.items() if (status, now[n][0]) == ("published", "held")
        ]
        is_unasked = any(before[n][1] == now[n][1] for n in held)
        return bool(held), is_unasked and rules != self.history.rules

    def expected(self, shops):
        statuses, verdicts, resolved = self.judged(shops)
        counts = Counter((number, verdict) for (number, _), verdict in verdicts.items())
        found = {"deliveries": set(), "silver": set(), "rejected": set()}
        for number, status in statuses.items():
            sizes = (counts[number, v] for v in ("accepted", "rejected", "duplicate", "held"))
            found["deliveries"].add((f"{self.name}-{number:06d}", status, *sizes))
        for (number, line), verdict in verdicts.items():
            at, row = (
                (f"{self.name}-{number:06d}", line),
                self.history.deliveries[number - 1].rows[line - 2],
            )
            if verdict == "accepted":
                found["silver"].add((*at, row.id or None, row.amount))
            elif verdict == "rejected":
                found["rejected"].add((*at, row.id, str(row.amount), (number, line) in resolved))
        amounts = {}
        for id, *_, amount in found["silver"]:
            amounts.setdefault(id, []).append(amount)
        return found | {"gold": {(id, len(own), sum(own)) for id, own in amounts.items()}}


def tables(lab, players, **selections):
    return {
        table: sorted(
            lab.tuples(
                f"select {columns} from dq_{table}"
                if table in ("deliveries", "rule_results")
                else " union all ".join(f"select {columns} from {table}_{p.name}" for p in players)
            ),
            key=str,
        )
        for table, columns in selections.items()
    }


def build(lab, players, shops):
    run, stopped = lab.dbt("run"), []
    for player in players:
        may, must = player.may_stop(shops)
        node = run.nodes[f"verdicts_{player.name}"]
        has_stopped = "would now be held" in str(node.message)
        assert must <= has_stopped <= may, f"{player.name}: {node.message}"
        stopped += [f"verdicts_{player.name}+"] * has_stopped
    errors = [node.message for node in run.nodes.values() if node.status == "error"]
    assert len(errors) == len(stopped), errors
    if stopped:
        lab.dbt("run", "--full-refresh", "--select", *stopped).expect(0)


@pytest.mark.parametrize("project", range(PROJECTS))
def test_histories(new_lab, project):
    lab, chance = new_lab(), random.Random(project)
    # A step of one history takes some ten seconds on the stand-in.
    size, steps = (PER_PROJECT, 6) if lab.target == "local" else (2, 5)
    players = [Player(lab, project * PER_PROJECT + n) for n in range(size)]
    shop = column("shop", "varchar", rule("required"))
    lab.define("shops", [shop], key="shop", feed="snapshot", max_removed=1)
    shops = []
    for step in range(steps):
        shops.append(shops[-1] if step and chance.random() < 0.6 else SHOPS[: chance.randint(1, 3)])
        if step == 0 or shops[-1] != shops[-2]:
            lab.deliver("shops", "shops.csv", "\n".join(["shop", *shops[-1]]))
            lab.write("seeds/shops.csv", "\n".join(["shop", *shops[-1]]))
            lab.dbt("seed").expect(0)
        for player in players:
            player.step()
        lab.land()
        # Some steps land and do not build.
        if 0 < step < steps - 1 and chance.random() < 0.2:
            continue
        build(lab, players, shops)
        found = tables(
            lab,
            players,
            deliveries="delivery_id, status, "
            "rows_accepted, rows_rejected, rows_duplicate, rows_held",
            silver="_delivery_id, _source_row, id, amount",
            rejected="_delivery_id, _source_row, id, amount, is_resolved",
            gold="_delivery_id, size, cast(amount as integer)",
        )
        for player in players:
            own = {t: [r for r in found[t] if r[0].startswith(f"{player.name}-")] for t in found}
            wanted = {t: sorted(rows, key=str) for t, rows in player.expected(shops).items()}
            for table in found:
                assert own[table] == wanted[table], f"{player.name}, {step}, {player.history.rules}"

    for player in players:
        if player.history.rules.has_day and lab.target == "local":
            days = f"select count(*) from silver_{player.name} where month(day) <> 1"
            assert lab.tuples(days) == [(0,)]
    everything = dict.fromkeys(["deliveries", "rule_results", "rejected", "gold"], "*")
    everything["silver"] = "_delivery_id, _source_row, id, part, version, amount, shop, _warnings"
    everything["rejected"] = "_delivery_id, _source_row, id, amount, failure_reason, is_resolved"
    incremental = tables(lab, players, **everything)
    assert all(incremental.values())
    lab.dbt("run", "--full-refresh").expect(0)
    assert tables(lab, players, **everything) == incremental
