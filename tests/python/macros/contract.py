"""The contract on versions and corrections, in plain Python. It shares nothing with the macros."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Row(NamedTuple):
    id: str
    part: int
    version: int | None
    amount: int
    shop: str


@dataclass
class Rules:
    key: tuple[str, ...] = ()
    order_by: bool = False
    on_duplicate: str = "latest"
    on_resend: str = "hold"
    minimum: int = 1
    action: str = "reject"


@dataclass(eq=False)
class Delivery:
    number: int
    path: str
    rows: tuple[Row, ...] | None
    """None for a file that cannot be read."""
    is_copy: bool
    decisions: set[str] = field(default_factory=set)


class History:
    def __init__(self, rules):
        self.rules = rules
        self.deliveries = []

    def land(self, path, rows):
        at_path = [d for d in self.deliveries if d.path == path]
        if at_path and at_path[-1].rows == rows:
            return
        is_copy = any(d.rows == rows and d.path != path and not d.is_copy for d in self.deliveries)
        self.deliveries.append(Delivery(len(self.deliveries) + 1, path, rows, is_copy))

    def expected(self, shops):
        """Each delivery's status, each row's verdict, and the rejected rows that are resolved."""
        return _Judgement(self.rules, shops).of(self.deliveries)


class _Judgement:
    def __init__(self, rules, shops):
        self.rules, self.shops = rules, shops
        self.status, self.place = {}, {}

    def key(self, row):
        return tuple(getattr(row, name) for name in self.rules.key)

    def is_valid(self, row):
        is_enough = row.amount >= self.rules.minimum or self.rules.action == "warn"
        return is_enough and row.shop in self.shops and bool(row.id or not self.rules.key)

    def valid(self, delivery):
        return [row for row in delivery.rows or () if self.is_valid(row)]

    def conflicts_within(self, delivery, row):
        if self.rules.on_duplicate == "reject":
            return sum(self.key(other) == self.key(row) for other in delivery.rows) > 1
        return any(
            self.key(other) == self.key(row)
            and other != row
            and (other.version == row.version or not self.rules.order_by)
            for other in self.valid(delivery)
        )

    def holdings(self, delivery):
        """What a resend has to keep."""
        if not self.rules.key:
            return Counter(self.valid(delivery))
        rows = self.valid(delivery)
        return Counter({self.key(r) for r in rows if not self.conflicts_within(delivery, r)})

    def is_held(self, delivery, versions, others):
        valid, rules = self.valid(delivery), self.rules
        if 2 * len(valid) < len(delivery.rows):
            return True
        if rules.action == "hold" and any(row.amount < rules.minimum for row in delivery.rows):
            return True
        is_put_back = any(
            self.status[v] == "published" and v.rows == delivery.rows for v in versions
        )
        earlier = Counter()
        for version in [] if is_put_back else versions:
            earlier |= self.holdings(version)
        lost = (earlier - self.holdings(delivery)).total()
        if lost > (earlier.total() / 2 if rules.on_resend == "replace" else 0):
            return True
        return not rules.key and any(
            2 * sum(row in self.valid(other) for row in valid) > len(valid) for other in others
        )

    def settle(self, delivery):
        standing = [d for d, s in self.status.items() if s in ("published", "held", "refused")]
        is_added = self.rules.on_resend == "add"
        versions = [d for d in standing if d.path == delivery.path and not is_added]
        others = [d for d in standing if d not in versions]
        self.place[delivery] = min([delivery.number] + [self.place[d] for d in versions])
        if "withdraw" in delivery.decisions:
            return "withdrawn"
        if delivery.is_copy:
            return "duplicate"
        if delivery.rows is None:
            return "refused"
        if "release" not in delivery.decisions and self.is_held(delivery, versions, others):
            self.place[delivery] = delivery.number
            return "held"
        self.status |= dict.fromkeys(versions, "replaced")
        return "published"

    def of(self, deliveries):
        for delivery in deliveries:
            self.status[delivery] = self.settle(delivery)
        rows = {
            (delivery, number): row
            for delivery in deliveries
            if self.status[delivery] in ("published", "held")
            for number, row in enumerate(delivery.rows, 2)
        }
        verdicts = {
            at: "rejected" if not self.is_valid(row) else self.status[at[0]]
            for at, row in rows.items()
        }
        resolved = set()
        for key in {self.key(row) for row in rows.values() if self.rules.key and row.id}:
            same = {at: row for at, row in rows.items() if self.key(row) == key}
            resolved |= self.compare(same, verdicts)
        return (
            {delivery.number: status for delivery, status in self.status.items()},
            {
                (at[0].number, at[1]): v.replace("published", "accepted")
                for at, v in verdicts.items()
            },
            {(delivery.number, number) for delivery, number in resolved},
        )

    def compare(self, same, verdicts):
        """Judge the rows of one key, and return the rejected ones that a later row resolves."""
        rivals = [at for at in same if verdicts[at] == "published"]
        is_shared = self.rules.on_duplicate == "reject" and len(rivals) > 1
        for at in rivals:
            if is_shared or self.conflicts_within(at[0], same[at]):
                verdicts[at] = "rejected"
        rivals = [at for at in rivals if verdicts[at] == "published"]

        def merit(at):
            version = same[at].version if self.rules.order_by else 0
            return -1 if version is None else version, self.place[at[0]], -at[1]

        for at in sorted(rivals, key=merit)[:-1]:
            verdicts[at] = "duplicate"

        def is_later(rival, at):
            by_version = self.rules.order_by and same[at].version is not None
            later, earlier = (
                (merit(x)[0] * by_version, self.place[x[0]], x[1]) for x in (rival, at)
            )
            return later > earlier

        rejected = (at for at in same if verdicts[at] == "rejected")
        return {at for at in rejected if any(is_later(rival, at) for rival in rivals)}
