"""Column names for a header, with the aliases that make the reader match them."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from slugify import slugify

from glue_ingest.formats.names import labels, match_key, split_humps
from glue_ingest.formats.settings import Column

_LONGEST = 60
_SIGNS = [["%", " pct "], ["#", " number "], ["'", ""], ["\u2019", ""]]
_CURRENCIES = str.maketrans({"$": " usd ", "€": " eur ", "£": " gbp "})
# The rejected table has columns of these names.
_RESERVED = {"failure_reason", "failure_reasons", "is_resolved"}


def name_columns(cells: Sequence[str]) -> list[Column]:
    texts = labels(cells)
    keys = [match_key(text) for text in texts]
    uses = Counter(keys)
    # Where a currency sign is all that tells two headers apart, it belongs in their names.
    worded = [t.translate(_CURRENCIES) if uses[match_key(t)] > 1 else t for t in texts]
    names = [_snake_case(text, position) for position, text in enumerate(worded, 1)]
    taken: set[str] = set()
    columns = []
    for cell, text, key, wanted in zip(cells, texts, keys, names, strict=True):
        name, copy = wanted, 1
        # A name must not match another column's header.
        while (own := match_key(name)) in taken or (own != key and own in uses):
            copy += 1
            name = f"{wanted}_{copy}"
        taken.add(own)
        matches = own == key == match_key(cell) and uses[key] == 1
        columns.append(Column(name, () if matches else (text,)))
    return columns


def _snake_case(text: str, position: int) -> str:
    name = slugify(
        split_humps("".join(" " if unicodedata.category(c)[0] == "S" else c for c in text)),
        separator="_",
        replacements=_SIGNS,
        max_length=_LONGEST,
        entities=False,
        decimal=False,
        hexadecimal=False,
    )
    if name in _RESERVED:
        return f"source_{name}"
    return name if name[:1].isalpha() else f"column_{name or position}"
