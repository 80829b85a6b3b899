"""Telling a row of units under the header from a first row of data."""

import re

_MEASURE = (
    r"[kMGmcdµμn]?(?:m|g|l|L|s|W|Wh|V|A|Pa|Hz|J|N|B|bar|mol)[23²³]?|h|hrs?|hours?|min|sec|days?"
    r"|years?|t|lbs?|oz|ft|in|mi|mph|psi|rpm|pp[mb]|dB|pcs|units|K|(?:°|º|deg) ?[CF]?|[%‰$€£¥]"
    r"|USD|EUR|GBP|CHF|JPY"
)
_UNIT = re.compile(rf"(?:{_MEASURE})(?: ?[/·*] ?(?:{_MEASURE}))*|\[\D.*\]|\(\D.*\)")
_FIGURE = re.compile(r"\W*\d.*")


def possible_units(head: list[dict[str, str]]) -> list[str]:
    """The columns in which the first of these rows has a unit, if it has no figure of its own."""
    if not head or any(map(_FIGURE.fullmatch, head[0].values())):
        return []
    return [
        name
        for name, text in head[0].items()
        if _UNIT.fullmatch(text) and any(_FIGURE.fullmatch(row.get(name, "")) for row in head[1:])
    ]
