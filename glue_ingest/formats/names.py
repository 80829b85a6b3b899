"""Names: headers as something to compare and as Bronze columns, and the names of files."""

import hashlib
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from functools import lru_cache

# The column in which `assay rejects` names each row, as orders-000007:12.
ROW_NAME = "assay_row"
# A column that it adds to a workbook whose rows came from a file with semicolons.
IN_DOUBT = "assay_separator"

_LONGEST_COMPARED = 500
_LONGEST_NAME = 60
# Latin, Greek and Cyrillic accents. Marks in other scripts tell letters apart, and are kept.
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASCII_SIGNS = (string.punctuation + " \t\r").encode()
_LOWER_CASE = bytes(range(256)).lower()
_OTHER_SIGNS = re.compile("[\x80-\xbf\u0300-\u036f\u2000-\u2bff\u3000-\u3004\u3008-\u301f\ufeff]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_DROPPING = re.compile(
    r"""(?:^|/) (?:
        __MACOSX/.* | \.assay/.*
        | \.DS_Store | \.localized | Icon\r | Thumbs\.db | ehthumbs\.db | desktop\.ini
        | \.gitkeep | \.keep | \.gitignore
        | (?: ~\$ | \._ | \.\# ) [^/]*
        | \.~lock\.[^/]*\# | \#[^/]*\#
        | [^/]* (?: \.sw[op] | ~ | :Zone\.Identifier )
    ) \Z""",
    re.VERBOSE | re.IGNORECASE,
)


def is_dropping(path: str) -> bool:
    """Whether an editor or the system left this file, rather than a supplier."""
    return bool(_DROPPING.search(path))


def match_key(text: str) -> str:
    """Equal for headers that differ only in case, spacing, punctuation or accents."""
    return _key(_clipped(text))


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    plain = _unaccented(text).casefold()
    letters = "".join(char for char in plain if unicodedata.category(char)[0] in "LMN")
    # A header such as "#" is all punctuation, and can still be an alias.
    return letters or plain.strip()


def rough_key(text: bytes) -> bytes:
    """Much as `match_key`, and quick enough for a whole column. It keeps line feeds."""
    if not text.isascii():
        text = (
            _OTHER_SIGNS.sub("", unicodedata.normalize("NFKD", text.decode())).casefold().encode()
        )
    return text.translate(_LOWER_CASE, _ASCII_SIGNS)


def exact_key(text: str) -> str:
    """Equal for headers that are spelt the same. It is never a `match_key`."""
    return " " + unicodedata.normalize("NFC", _clipped(text))


def labels(cells: Sequence[str]) -> list[str]:
    """What an alias calls each cell: its text, `Amount (2)` for a repeat, `(column 3)` if blank."""
    texts = [exact_key(cell).strip() for cell in cells]
    written, seen = set(texts), Counter[str]()
    found = []
    for position, text in enumerate(texts, 1):
        seen[text] += 1
        label = text
        if not text or seen[text] > 1:
            label = f"{text} ({seen[text]})" if text else f"(column {position})"
            # A header may be spelt just so.
            while label in written:
                label += "'"
        found.append(label)
    return found


def split_humps(text: str) -> str:
    """`OrderID` as `Order_ID`."""
    return _CAMEL_HUMP.sub("_", _unaccented(_clipped(text)))


def bronze_name(text: str, position: int, taken: Container[str]) -> str:
    """A name that is safe in SQL for an undeclared column, the `position`th from 1."""
    words = re.findall("[a-z0-9]+", split_humps(text).casefold())
    name = "_".join(words)
    key = match_key(text)
    if not key:
        name = str(position)
    elif "".join(words) != key or len(name) > _LONGEST_NAME:
        # Letters were lost. A digest tells such headers apart wherever they stand in a file.
        digest = hashlib.sha256(key.encode()).hexdigest()[:8]
        name = f"{name[:_LONGEST_NAME]}_{digest}" if name else f"column_{digest}"
    if name[0].isdigit():
        name = f"column_{name}"

    unique, copy = name, 1
    while unique in taken:
        copy += 1
        unique = f"{name}_{copy}"
    return unique


def _clipped(text: str) -> str:
    return text.strip()[:_LONGEST_COMPARED]


def _unaccented(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
