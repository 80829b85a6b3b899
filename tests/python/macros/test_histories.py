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
    Rules(),
    Rules(key=("id", "part"), order_by=True, on_resend="replace"),
    Rules(key=("id",), on_duplicate="reject", on_resend="add"),
    Rules(on_resend="replace"),
    Rules(key=("id",), order_by=True),
    Rules(on_resend="add"),
    Rules(key=("id", "part"), on_duplicate="reject"),
    Rules(key=("id",), on_resend="replace"),
]


class Player:
    def __init__(self, lab, seed):
        self.lab, self.name, self.random = lab, f"h{seed}", random.Random(seed)
        self.history = History(KINDS[seed % len(KINDS)])
        self.inbox = {}
        self.define()
        if seed % 2:
            # Beside this, a change is small enough for its keys to be looked up, not grouped.
            self.deliver("old.csv", tuple(Row(f"z{n}", 1, 1, 3, "north") for n in range(150)))

    def deliver(self, path, rows):
        self.inbox[path] = rows
        lines = [",".join("" if v is None else str(v) for v in row) for row in rows or ()]
        text = "wrong,header" if rows is None else "\n".join([",".join(Row._fields), *lines])
        self.lab.deliver(self.name, path, text)
        self.history.land(path, rows)

    def define(self):
        rules = self.history.rules
        keyed = {"key": list(rules.key), "on_duplicate": rules.on_duplicate} if rules.key else {}
        self.lab.define(
            self.name,
            [
                column("id"),
                column("part", "integer"),
                column("version", "integer"),
                column(
                    "amount", "integer", rule("range", at_least=rules.minimum, action=rules.action)
                ),
                column("shop", "varchar", rule("exists_in", to="shops")),
            ],
            lookups=["shops"],
            on_resend=rules.on_resend,
            **keyed | ({"order_by": "version"} if rules.order_by else {}),
        )

    def row(self):
        pick = self.random.choice
        return Row(
            pick([*"abcdefgh"] * 3 + [""]),
            pick([1, 1, 2]),
            pick([1, 1, 2, 3, None]),
            pick([0, 1, 2, 3, 3, 3, 3, 3]),
            pick(["north"] * 8 + SHOPS),
        )

    def content(self, path):
        earlier = [d.rows for d in self.history.deliveries if d.rows and d.path != "old.csv"]
        rows = list(self.inbox.get(path) or (self.random.choice(earlier) if earlier else ()))
        match self.random.choice(
            ["new"] * 4 + ["grown", "grown", "edited", "cut", "copy", "broken"]
        ):
            case "new":
                rows = [self.row() for _ in range(self.random.randrange(7))]
            case "grown":
                rows += [self.random.choice([*rows[:1], self.row(), self.row()]) for _ in range(2)]
            case "edited":
                rows = [r._replace(amount=self.random.choice([r.amount, 3, 4])) for r in rows]
            case "cut":
                rows = rows[self.random.randrange(4) :]
            case "copy":
                rows = self.random.choice(earlier) if earlier else ()
            case "broken":
                return None
        return tuple(rows)

    def step(self):
        chance, history = self.random.random, self.history
        for delivery in history.deliveries:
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
        for path in self.random.sample(
            ["p.csv", "q.csv", "r.csv", "s.csv"], self.random.randrange(4)
        ):
            self.deliver(path, self.content(path))

    def expected(self, shops):
        statuses, verdicts, resolved = self.history.expected(shops)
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
        return found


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


@pytest.mark.parametrize("project", range(PROJECTS))
def test_histories(new_lab, project):
    lab, chance = new_lab(), random.Random(project)
    # A step of one history takes some ten seconds on the stand-in.
    size, steps = (PER_PROJECT, 6) if lab.target == "local" else (3, 5)
    players = [Player(lab, project * PER_PROJECT + n) for n in range(size)]
    shops = SHOPS[:2]
    for step in range(steps):
        if step == 0 or chance.random() < 0.4:
            shops = SHOPS[: chance.randint(1, 3)]
            lab.write("seeds/shops.csv", "\n".join(["shop", *shops]))
            lab.dbt("seed").expect(0)
        for player in players:
            player.step()
        # Some steps land and do not build.
        if 0 < step < steps - 1 and chance.random() < 0.2:
            lab.land()
            continue
        lab.build()
        found = tables(
            lab,
            players,
            deliveries="delivery_id, status, "
            "rows_accepted, rows_rejected, rows_duplicate, rows_held",
            silver="_delivery_id, _source_row, id, amount",
            rejected="_delivery_id, _source_row, id, amount, is_resolved",
        )
        for player in players:
            own = {t: [r for r in found[t] if r[0].startswith(f"{player.name}-")] for t in found}
            wanted = {t: sorted(rows, key=str) for t, rows in player.expected(shops).items()}
            assert own == wanted, f"{player.name}, step {step}, {player.history.rules}"

    everything = dict.fromkeys(["deliveries", "rule_results", "silver", "rejected"], "*")
    incremental = tables(lab, players, **everything)
    assert all(incremental.values())
    lab.dbt("run", "--full-refresh").expect(0)
    assert tables(lab, players, **everything) == incremental
