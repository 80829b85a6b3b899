"""Java's regular expressions and date layouts, as both engines read them."""

import re

from assay.dqdl.binding import regex_error
from assay.dqdl.source import Problem

_CLASSES = {
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "Upper": "A-Z",
    "Lower": "a-z",
    "XDigit": "0-9a-fA-F",
    "Punct": r"!-/:-@\[-`{-~",
    "Space": r"\s",
    "Blank": r" \t",
    "ASCII": r"\x00-\x7f",
}
_WORD = "a-zA-Z0-9_"
_PIECE = re.compile(r"\\Q.*?(?:\\E|$)|\\p\{\w+\}|\\u[0-9a-fA-F]{4}|\\.|\[\^?\]?|&&|.", re.DOTALL)
_FIELDS = {
    "yyyy": "%Y", "uuuu": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m",
    "dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S",
    "SSS": "%f", "SSSSSS": "%f", "a": "%p", "EEE": "%a", "EEEE": "%A", "Z": "%z", "XXX": "%z",
}  # fmt: skip


def regex(pattern: str) -> str:
    pieces, is_in_class = list[str](), False
    for piece in _PIECE.findall(pattern):
        if is_in_class and piece.startswith(("[", "&&")):
            raise Problem("the pattern has a class within a class. List its characters plainly.")
        if piece.startswith("["):
            is_in_class = True
        elif piece == "]":
            is_in_class = False
        elif piece.startswith(r"\Q"):
            piece = re.escape(piece[2:].removesuffix(r"\E"))
        elif piece.startswith(r"\u") and piece[2:]:
            piece = rf"\x{{{piece[2:]}}}"
        elif piece.startswith(r"\p{") and (members := _CLASSES.get(piece[3:-1])):
            piece = members if is_in_class else f"[{members}]"
        elif piece == r"\w" or (piece == r"\W" and not is_in_class):
            # In Java a word is ASCII, where Assay's own patterns take any letter.
            piece = _WORD if is_in_class else f"[{'^' * piece.isupper()}{_WORD}]"
        elif piece == "-" and is_in_class and pieces[-1] in (_WORD, *_CLASSES.values()):
            # It would now make a range.
            piece = r"\-"
        elif piece == r"\Z":
            piece = r"\z"
        pieces.append(piece)
    if error := regex_error(plain := "".join(pieces)):
        raise Problem(
            f"DuckDB cannot run the pattern ({error}). "
            "It must have no look-around, back-reference or possessive repeat."
        )
    return plain


def strftime(layout: str) -> str:
    def code(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0].strip("'").replace("%", "%%")
        if found[0] not in _FIELDS:
            raise Problem(f"the format has {found[0]}, and may have only {', '.join(_FIELDS)}.")
        return _FIELDS[found[0]]

    return re.sub(r"'[^']*'|%|([A-Za-z])\1*", code, layout)
