"""The contract on versions and corrections, in plain Python. It shares nothing with the macros."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Row(NamedTuple):
    id: str
    part: int
    version: int | None
    amount: int
    shop: str
    day: int


@dataclass
class Rules:
    key: tuple[str, ...] = ()
    order_by: bool = False
    on_duplicate: str = "latest"
    on_resend: str = "hold"
    minimum: int = 1
    action: str = "reject"
    is_snapshot: bool = False
    on_overlap: str = "hold"
    has_day: bool = False
    file_date: bool = True


@dataclass(eq=False)
class Delivery:
    number: int
    path: str
    rows: tuple[Row, ...] | None
    """None for a file that cannot be read."""
    line_end: str
    landing: int
    decisions: set[str] = field(default_factory=set)

    @property
    def records(self):
        """Files from the US spell their days in another order."""
        return self.rows, bool(self.rows) and self.path.startswith("us")

    @property
    def bytes(self):
        return self.records, self.rows is not None and self.line_end


class History:
    def __init__(self, rules):
        self.rules = rules
        self.deliveries = []

    def land(self, *facts):
        delivery = Delivery(len(self.deliveries) + 1, *facts)
        at_path = [d for d in self.deliveries if d.path == delivery.path]
        if not at_path or at_path[-1].bytes != delivery.bytes:
            self.deliveries.append(delivery)

    def expected(self, shops):
        """Each delivery's status, each row's verdict, and the rejected rows that are resolved.

        `shops` has, by landing, those that a row of that landing may name.
        """
        return _Judgement(self.rules, shops).of(self.deliveries)


class _Judgement:
    def __init__(self, rules, shops):
        self.rules, self.shops = rules, shops
        self.status, self.place, self.once_published = {}, {}, set()
        self.duplicate_of = {}

    def key(self, row):
        return tuple(getattr(row, name) for name in self.rules.key)

    def date(self, delivery):
        found = re.search(r"\d{4}-\d\d-\d\d", delivery.path)
        return found[0] if found and self.rules.file_date else ""

    def rows(self, delivery):
        return [row if self.rules.has_day else row._replace(day=0) for row in delivery.rows or ()]

    def is_valid(self, delivery, row):
        is_enough = row.amount >= self.rules.minimum or self.rules.action == "warn"
        is_known = row.shop in self.shops[delivery.landing]
        return is_enough and is_known and bool(row.id or not self.rules.key)

    def valid(self, delivery):
        return [row for row in self.rows(delivery) if self.is_valid(delivery, row)]

    def having(self, *statuses):
        return sorted((d for d, s in self.status.items() if s in statuses), key=self.place.get)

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

    def overlaps(self, delivery, others):
        own = Counter(self.valid(delivery))
        if not self.rules.has_day:
            return any(2 * (own & Counter(self.valid(o))).total() > own.total() for o in others)
        published = [Counter(self.valid(o)) for o in others if self.status[o] == "published"]
        if 2 * (own & sum(published, Counter())).total() > own.total():
            return True
        for other in filter(None, published if own else []):
            first = max(min(row.day for row in rows) for rows in (own, other))
            last = min(max(row.day for row in rows) for rows in (own, other))
            a, b = (
                Counter(row for row in rows.elements() if first <= row.day <= last)
                for rows in (own, other)
            )
            if (a and a <= b) or (b and b <= a):
                return True
        return False

    def silver_keys(self, snapshots):
        keys = set()
        for snapshot in snapshots:
            keys = keys & set(map(self.key, snapshot.rows)) | set(self.holdings(snapshot))
        return keys

    def removes_too_much(self, delivery):
        earlier = self.having("published")
        if earlier and self.place[earlier[-1]] > self.place[delivery]:
            return False
        before = self.silver_keys(earlier)
        removed = before - self.silver_keys([*earlier, delivery])
        has_unread_key = any(not row.id for row in delivery.rows)
        return 2 * len(removed) > len(before) or bool(removed and has_unread_key)

    def is_held(self, delivery, versions, others):
        valid, rules = self.valid(delivery), self.rules
        if 2 * len(valid) < len(delivery.rows):
            return True
        if rules.action == "hold" and any(row.amount < rules.minimum for row in delivery.rows):
            return True
        if rules.is_snapshot:
            return self.removes_too_much(delivery)
        is_put_back = any(
            self.status[v] == "published" and v.bytes == delivery.bytes for v in versions
        )
        earlier = Counter()
        for version in [] if is_put_back else versions:
            earlier |= self.holdings(version)
        lost = (earlier - self.holdings(delivery)).total()
        if lost > (earlier.total() / 2 if rules.on_resend == "replace" else 0):
            return True
        return not rules.key and rules.on_overlap == "hold" and self.overlaps(delivery, others)

    def is_overwritten(self, delivery):
        """Whether a later file at its path was released."""
        return not (self.rules.on_resend == "add" or self.rules.is_snapshot) and any(
            d.path == delivery.path and d.decisions == {"release"} and d.rows is not None
            for d in self.deliveries[delivery.number :]
        )

    def original(self, delivery):
        same = [
            d for d in self.status if d.records == delivery.records and d not in self.duplicate_of
        ]
        if any(d.path == delivery.path for d in same):
            return None
        same = [d for d in same if len({self.date(d), self.date(delivery)} - {""}) < 2]
        same.sort(key=lambda d: self.date(delivery) and not self.date(d))
        for statuses in (["published"], ["held", "refused"], ["withdrawn", "replaced"]):
            for d in sorted(same, key=self.is_overwritten) if "published" in statuses else same:
                if self.status[d] in statuses and (
                    "held" not in statuses or d.bytes == delivery.bytes
                ):
                    return d
        return None

    def settle(self, delivery):
        standing = self.having("published", "held", "refused")
        is_added = self.rules.on_resend == "add" or self.rules.is_snapshot
        versions = [d for d in standing if d.path == delivery.path and not is_added]
        others = [d for d in standing if d not in versions]
        original, is_released = self.original(delivery), "release" in delivery.decisions
        goes_back = (
            self.rules.is_snapshot
            and not self.date(delivery)
            and any(d.records != delivery.records for d in self.having("published")[-1:])
        )
        stands_in = original and is_released and self.is_overwritten(original)
        if original and (
            (self.status[original] == "published" and not (goes_back or stands_in))
            or not delivery.rows
            or (self.status[original] == "held" and not is_released)
        ):
            self.duplicate_of[delivery] = original
        if "withdraw" in delivery.decisions:
            return "withdrawn"
        if delivery in self.duplicate_of:
            return "duplicate"
        if delivery.rows is None:
            return "refused"
        if not is_released and (original or self.is_held(delivery, versions, others)):
            return "held"
        self.status |= dict.fromkeys(versions, "replaced")
        self.place[delivery] = min(self.place[d] for d in [delivery, *versions])
        self.once_published.add(delivery)
        return "published"

    def of(self, deliveries):
        self.deliveries = deliveries
        for index, delivery in enumerate(deliveries):
            latest = max(map(self.date, deliveries[: index + 1]))
            self.place[delivery] = self.date(delivery) or latest, delivery.number
        if self.rules.is_snapshot:
            deliveries = sorted(deliveries, key=lambda d: (d.landing, self.place[d]))
        for delivery in deliveries:
            self.status[delivery] = self.settle(delivery)
        for copy, original in self.duplicate_of.items():
            is_back = any(d.records == copy.records for d in self.having("published"))
            is_lost = self.status[original] == "replaced" and (
                original not in self.once_published
                or (self.is_overwritten(original) and not is_back)
            )
            if is_lost and copy.rows and self.status[copy] == "duplicate":
                self.status[copy] = "held"

        rows = {
            (delivery, number): row
            for delivery in self.having("published", "held")
            for number, row in enumerate(self.rows(delivery), 2)
        }
        verdicts = {
            at: self.status[at[0]] if self.is_valid(at[0], row) else "rejected"
            for at, row in rows.items()
        }
        groups, resolved = {}, set()
        for at, row in rows.items():
            if self.rules.key and row.id:
                groups.setdefault((self.key(row), self.rules.is_snapshot and at[0]), {})[at] = row
        for same in groups.values():
            resolved |= self.compare(same, verdicts)
        if self.rules.is_snapshot:
            resolved |= self.keep_newest(rows, verdicts)
        elif not self.rules.key and self.rules.on_overlap == "skip":
            self.skip_overlaps(rows, verdicts)
        return (
            {delivery.number: status for delivery, status in self.status.items()},
            {
                (at[0].number, at[1]): v.replace("published", "accepted")
                for at, v in verdicts.items()
            },
            {(delivery.number, number) for delivery, number in resolved},
        )

    def keep_newest(self, rows, verdicts):
        """Leave each key's last valid row, and return the rows of the superseded snapshots."""
        silver, snapshots = {}, self.having("published")
        for snapshot in snapshots:
            present = set(map(self.key, snapshot.rows))
            silver = {key: at for key, at in silver.items() if key in present}
            own = (at for at in rows if at[0] is snapshot and verdicts[at] == "published")
            silver |= {self.key(rows[at]): at for at in own}
        for at in rows:
            if verdicts[at] == "published" and at not in silver.values():
                verdicts[at] = "duplicate"
        return {at for at in rows if at[0] in snapshots[:-1]}

    def skip_overlaps(self, rows, verdicts):
        published = Counter()
        for delivery in sorted(self.having("published"), key=lambda d: d.number):
            seen = Counter()
            for at, row in rows.items():
                if at[0] is delivery and verdicts[at] == "published":
                    seen[row] += 1
                    if seen[row] <= published[row]:
                        verdicts[at] = "duplicate"
            published |= seen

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
