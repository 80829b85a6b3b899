"""What the macro `survey_sample` finds in one column. Counts are of rows."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Texts:
    empty: int = 0
    blanks: list[dict[str, Any]] = field(default_factory=list)
    """Words that may mean missing, each a `text`, its count `n`, and whether it `is_usual`."""
    words: int = 0
    """How many other texts have no digit. They are in `word_rows` rows."""
    word_rows: int = 0
    distinct: int = 0
    has_codes: bool = False
    commonest: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Numbers:
    currency: str | None = None
    count: int = 0
    whole: int = 0
    exponents: int = 0
    ambiguous: int = 0
    ambiguous_example: str | None = None
    ambiguous_point: bool = False
    ambiguous_comma: bool = False
    point_example: str | None = None
    comma_example: str | None = None
    padded_example: str | None = None
    digits: int = 0
    """The most before the decimal mark."""
    places: int = 0
    written_places: int = 0
    """With the zeros that trail."""
    typed: int = 0
    """Those that the file's format typed. They show no mark, and are in no doubt."""
    has_codes: bool = False
    """Such as 12E3, which no program writes for a number."""
    has_bare_exponents: bool = False
    """Such as 1E5, which may be a code or a number."""
    serials: int = 0
    """Those that could be a spreadsheet's dates."""
    has_twins: bool = False
    """Two texts are one number, as 1.1 and 1.10 are."""
    has_close_values: bool = False
    """Two numbers differ by less than a double keeps."""
    has_amounts: bool = False
    """Some are negative, grouped or such as 1.05, which a label is not."""
    has_bare_wholes: bool = False
    ambiguous_are_round: bool = False
    side_words: list[str] = field(default_factory=list)
    debit_example: str | None = None
    credit_example: str | None = None
    unmarked_example: str | None = None
    has_signs: bool = False

    @property
    def marks(self) -> dict[str, str]:
        """The decimal marks that values prove, each with one such value."""
        examples = {".": self.point_example, ",": self.comma_example}
        return {mark: example for mark, example in examples.items() if example}


@dataclass(frozen=True)
class Times:
    count: int = 0
    unordered: int = 0
    """Those that need no `date_order`."""
    has_time: bool = False
    by_order: dict[str, int] = field(default_factory=dict)
    differences: dict[str, list[str] | None] = field(default_factory=dict)
    """Under "dmy mdy", a text that mdy does not read as dmy does, and its date under dmy."""
    only_dmy: int = 0
    only_mdy: int = 0
    dmy_example: str | None = None
    mdy_example: str | None = None
    zone_names: list[str] = field(default_factory=list)
    zone_example: str | None = None
    zones: list[str] = field(default_factory=list)
    """Well-known zones that have all those names."""
    has_close_values: bool = False
    """Two times differ by less than a millisecond."""


@dataclass(frozen=True)
class Booleans:
    count: int = 0
    truths: int = 0
    """2 if there are both true and false."""
    initials: int = 0
    """More than `truths` if two codes, such as F and N, would be one."""


@dataclass(frozen=True)
class Evidence:
    texts: Texts
    numbers: Numbers
    times: Times
    booleans: Booleans


def by_column(survey: dict[str, list[dict[str, Any]]], width: int) -> list[Evidence]:
    found = {(kind, row.pop("col")): row for kind, rows in survey.items() for row in rows}
    return [
        Evidence(
            Texts(**found.get(("texts", position), {})),
            Numbers(**found.get(("numbers", position), {})),
            Times(**found.get(("times", position), {})),
            Booleans(**found.get(("booleans", position), {})),
        )
        for position in range(width)
    ]
