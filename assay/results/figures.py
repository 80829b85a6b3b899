"""The sums and rates of some deliveries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.results.deliveries import Delivery
from assay.results.rules import Totals


@dataclass(frozen=True)
class Figures:
    deliveries: Sequence[Delivery]
    rules: dict[str, Totals] = field(default_factory=dict)

    @property
    def waiting(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if delivery.waits]

    @property
    def statuses(self) -> Counter[str]:
        return Counter(delivery.status for delivery in self.deliveries)

    def rows(self, kind: str) -> int:
        """The sum of `rows_<kind>` over the deliveries that count."""
        return sum(getattr(d, f"rows_{kind}") for d in self.deliveries if d.counts)

    @property
    def keys_behind(self) -> int:
        return sum(delivery.keys_behind for delivery in self.deliveries)

    @property
    def pass_rate(self) -> float | None:
        """In percent of the rows of data, to two places. Rounding never makes it 0 or 100."""
        data, valid = self.rows("of_data"), self.rows("valid")
        if not data:
            return None
        hundredths = (20_000 * valid + data) // (2 * data)
        return (min(max(hundredths, 1), 9_999) if 0 < valid < data else hundredths) / 100

    @property
    def score(self) -> float | None:
        outcomes = sum(totals.deliveries for totals in self.rules.values())
        return sum(totals.passed for totals in self.rules.values()) / outcomes if outcomes else None
