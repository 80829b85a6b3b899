"""Ninety days of Campus Eats orders. As a project: python -m actions.report.season FOLDER"""

import random
import sys
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from harness import Lab, orders

from glue_ingest.bronze.land import land
from glue_ingest.bronze.store import LocalStore
from glue_ingest.formats.settings import Settings

PLACES = [
    ("Pizza Lab", "East"),
    ("Green Bowl", "North"),
    ("Curry Corner", "West"),
    ("Sushi Spot", "South"),
]
FAULTS = [(1, "not-a-date"), (4, "N/A"), (4, "-3.00"), (4, "12.5O"), (5, ""), (6, "lost")]
# By days before the last.
SHORT, FAULTY, REFUSED, HELD = 41, 23, 6, 0


def day_of_orders(day, age, chance):
    size = (420 - 1.6 * age) * (0.6 if age % 7 > 4 else 1) * chance.gauss(1, 0.03)
    lines = []
    for number in range(int(size * (0.3 if age == SHORT else 1))):
        total = 4 + chance.gammavariate(5, 2.8)
        cells = [
            f"O{day:%y%m%d}{number:03d}",
            f"{day} {chance.randint(11, 21)}:{chance.randint(0, 59):02d}:00",
            *chance.choices(PLACES, [4, 3, 2, 1])[0],
            f"{total:.2f}",
            str(int(8 + total / 2 + chance.gammavariate(4, 3))),
            chance.choices(["delivered", "cancelled"], [19, 1])[0],
        ]
        if chance.random() < (0.14 if age == FAULTY else 0.008):
            place, text = chance.choice(FAULTS)
            cells[place] = text
        if age == HELD and number == 7:
            cells[1] = "03/04/2026 12:00"
        lines.append(",".join(cells))
    text = orders(*lines)
    return text.replace("order_total", "amount") if age == REFUSED else text


def play_season(lab, days=90):
    """Lands each day's file on the next morning, up to today, and builds."""
    reader = lab.readers()["orders"]
    (lab.root / "inbox/orders/orders.csv").unlink()
    chance, midnight = random.Random(1), datetime.combine(datetime.now(UTC), time(), UTC)
    for age in reversed(range(days)):
        now = midnight - timedelta(age)
        day = now.date() - timedelta(1)
        lab.deliver("orders", f"orders_{day}.csv", day_of_orders(day, age, chance))
        inbox = LocalStore(lab.root / "inbox/orders")
        land(Settings.from_dict(reader), inbox, lab.bronze("orders"), now=now)
    lab.assay("run").expect(1)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    play_season(Lab(folder.parent, example=True, name=folder.name))
