"""The settings that choose between readings: from the user, from the sample, or left open."""

from dataclasses import dataclass

from assay.actions.sample.columns import Ambiguity, Choices, InferredColumn
from assay.actions.sample.evidence import Evidence, Numbers, Times

NEARLY_ALL = 0.9
# Offered where they have the sample's zone names. Any other may be given.
LIKELY_ZONES = [
    *(f"America/{city}" for city in ("New_York", "Chicago", "Denver", "Los_Angeles", "Halifax")),
    *(f"Europe/{city}" for city in ("London", "Dublin", "Lisbon", "Berlin", "Athens", "Moscow")),
    *(f"Asia/{city}" for city in ("Kolkata", "Shanghai", "Singapore", "Tokyo", "Seoul")),
    *("America/Sao_Paulo", "Africa/Johannesburg", "Australia/Sydney", "Pacific/Auckland"),
]
_OTHER_SIDE = {"debit": "credit", "credit": "debit"}


@dataclass(frozen=True)
class Context:
    """What the whole file says."""

    rows: int
    separator: str
    marks: dict[str, str]
    """The decimal marks that its number columns prove, each with one such value."""
    choices: Choices


def proven_marks(evidence: list[Evidence], rows: int) -> dict[str, str]:
    return {
        mark: example
        for column in evidence
        if column.numbers.count > (rows - column.texts.empty) / 2
        for mark, example in column.numbers.marks.items()
    }


def choose_mark(
    column: InferredColumn, numbers: Numbers, context: Context, is_amount: bool
) -> None:
    proven = numbers.marks or context.marks
    # Three places are a measurement's, unless they stand beside whole numbers, as 3.000 does by 45.
    may_be_thousands = numbers.ambiguous_point and (
        is_amount or numbers.has_bare_wholes or numbers.ambiguous_are_round
    )
    if mark := context.choices.of("decimal_mark", column.name, len(numbers.marks) != 1):
        column.settings["decimal_mark"] = mark
    elif len(proven) == 1:
        [mark] = proven
        if mark == "," or context.separator == ";":
            column.settings["decimal_mark"] = mark
            column.evidence["decimal_mark"] = "some numbers of the sample read only this way"
    elif numbers.ambiguous_example and (proven or context.separator == ";" or may_be_thousands):
        example = numbers.ambiguous_example
        own, other = (",", ".") if "," in example else (".", ",")
        readings = {
            own: f"{example} is {example.replace(own, '.')}, with three decimal places",
            other: f"{example} is {example.replace(own, '')}",
        }
        column.ambiguity = Ambiguity("decimal_mark", example, dict(sorted(readings.items())))
    elif numbers.ambiguous_comma and numbers.ambiguous_example:
        column.evidence["assumed"] = (
            'A comma before three digits is read as marking thousands, unless decimal_mark is ","'
        )


def choose_sides(column: InferredColumn, numbers: Numbers, choices: Choices) -> None:
    examples = {"debit": numbers.debit_example, "credit": numbers.credit_example}
    seen = {side: example for side, example in examples.items() if example}
    negative = choices.of("negative", column.name, bool(seen))
    if not negative:
        if seen:
            side, example = next(iter(seen.items()))
            readings = {
                one: f"{example} is {'negative' if one == side else 'positive'}" for one in examples
            }
            column.ambiguity = column.ambiguity or Ambiguity("negative", example, readings)
        return
    column.settings["negative"] = negative
    bare = numbers.unmarked_example
    if unmarked := choices.of("unmarked", column.name, bool(bare)):
        column.settings["unmarked"] = unmarked
    elif bare and seen and numbers.has_signs:
        column.settings["unmarked"] = _OTHER_SIDE[negative]
        column.evidence["unmarked"] = "amounts with no word have their own signs"
    elif bare and len(seen) == 1:
        column.settings["unmarked"] = _OTHER_SIDE[next(iter(seen))]
        column.evidence["unmarked"] = "the sample marks only the other side"
    elif bare and seen:
        readings = {side: f"{bare}, with no word, is a {side}" for side in examples}
        column.ambiguity = column.ambiguity or Ambiguity("unmarked", bare, readings)


def choose_zone(column: InferredColumn, times: Times, choices: Choices) -> None:
    if zone := choices.of("time_zone", column.name, column.type == "timestamp"):
        column.settings["time_zone"] = zone
    elif times.zone_example and not column.ambiguity:
        names = " and ".join(sorted(map(str.upper, times.zone_names)))
        readings = dict.fromkeys(times.zones or ["AREA/CITY"], f"that is the zone of {names}")
        column.ambiguity = Ambiguity("time_zone", times.zone_example, readings)


def choose_order(column: InferredColumn, times: Times, choices: Choices) -> None:
    most = max(times.by_order.values(), default=0)
    best = [order for order, count in times.by_order.items() if count == most]
    # A few dates in the other order are slips. More are a mix, which no count should settle.
    fewer, more = sorted([times.only_dmy, times.only_mdy])
    if fewer > (1 - NEARLY_ALL) * more and "ymd" not in best:
        best = ["dmy", "mdy"]
    rivals = [
        order
        for index, order in enumerate(best)
        if all(times.differences[f"{order} {earlier}"] for earlier in best[:index])
    ]
    is_settled = len(rivals) == 1 and (len(best) == 1 or times.unordered < most)
    if order := choices.of("date_order", column.name, not is_settled):
        column.settings["date_order"] = order
    elif is_settled:
        # Only a date that starts with its month's name reads alike in all three.
        column.settings["date_order"] = "mdy" if len(best) == len(times.by_order) else rivals[0]
        if {"dmy": times.dmy_example, "mdy": times.mdy_example}.get(rivals[0]):
            column.evidence["date_order"] = "some dates of the sample read only this way"
    elif len(rivals) > 1:
        found = {o: times.differences[f"{o} {rivals[o == rivals[0]]}"] or ["", ""] for o in rivals}
        readings = {order: f"{text} is {date}" for order, (text, date) in found.items()}
        column.ambiguity = Ambiguity("date_order", found[rivals[0]][0], readings)
