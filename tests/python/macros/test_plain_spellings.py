"""The quick reading of a plain spelling must agree with the steps, which a leading space forces."""

import random

from harness import column, rule


def time_text(pick, template):
    return template.format(
        y=pick(["2026", "2024", "1000", "9999", "0999", "26", "20260"]),
        m=pick(["1", "02", "2", "08", "12", "13", "0"]),
        d=pick(["1", "03", "12", "20", "29", "31", "32", "00"]),
        s=pick("--/.."),
    ) + pick(
        ["", "", " 9:05", " 09:05", "T23:59", " 00:00", " 11:05:07", " 9:05:07", "T11:05:07.25Z"]
        * 2
        + [" 24:00", " 11:60", " 11:05:60", " 1:5", " 11:05Z", " 11:05:7 ", " 11:05:07+02", " 11"]
    )


def number_text(pick):
    whole = pick(["0", "7", "12", "007", "1234", "1.234", "", "9" * 12])
    fraction = pick(["", ",5", ",50", ",05", ",0", ",4999", ".5", ".50", ",", ",5,5"])
    return pick(["", "", "-", "€", "€-"]) + whole + fraction


def test_a_space_before_a_value_changes_nothing(new_lab):
    pick = random.Random(1).choice
    columns, makers = [], []
    for kind in ("date", "timestamp"):
        for order, template in {"dmy": "{d}{s}{m}{s}{y}", "mdy": "{m}{s}{d}{s}{y}"}.items():
            columns.append(column(f"{kind}_{order}", kind, date_order=order))
            makers.append(lambda t=template: time_text(pick, pick([t, "{y}-{m}-{d}"])))
    for kind in ("integer", "decimal(12, 1)", "decimal(12, 2)", "decimal(12, 4)", "double"):
        columns.append(column(f"n{len(columns)}", kind, decimal_mark=",", currency="€"))
        makers.append(lambda: number_text(pick))
    columns.append(column("rounded", "decimal(12, 1)", decimal_mark=",", round=1))
    makers.append(lambda: number_text(pick))

    cases = sorted({(place, make()) for place, make in enumerate(makers) for _ in range(400)})
    names = [described["name"] for described in columns]
    lines = [";".join(["id", *names])]
    for number, (place, text) in enumerate(cases):
        for id, cell in ((2 * number, text), (2 * number + 1, f" {text}")):
            lines.append(f"{id};{';' * place}{cell}{';' * (len(names) - place - 1)}")
    lab = new_lab()
    lab.define("pairs", [column("id", "integer", rule("required")), *columns], max_rejected=1)
    lab.deliver("pairs", "pairs.csv", "\n".join(lines))
    lab.build()

    read = {
        id: rest for id, *rest in lab.tuples(f"select id, {', '.join(names)} from silver_pairs")
    }
    assert [case for n, case in enumerate(cases) if read.get(2 * n) != read.get(2 * n + 1)] == []
    for place, name in enumerate(names):
        assert sum(values[place] is not None for values in read.values()) > 20, name
