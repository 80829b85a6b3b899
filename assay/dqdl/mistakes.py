"""What to say when the text does not fit the grammar."""

import unicodedata

from lark import Token

from assay.dqdl.source import Problem
from assay.dqdl.tree import offset_of

_CHARACTERS = {
    "“”„‟«»″＂": 'this is a curly quote, as word processors type. Use a straight one: "',  # noqa: RUF001
    "'‘’`": 'DQDL has only straight double quotes. Use "',  # noqa: RUF001
    '"': "a quote is not closed, here or before.",
    "–—−": "this is a dash, as word processors type. Use a plain minus: -",  # noqa: RUF001
    "%": "write a share as a number from 0 to 1, such as 0.95.",
    ";": "rules are separated by commas.",
    "\0": "the file is not UTF-8. Save it as UTF-8.",
}
_EXPECTED = {
    "RULES": "Rules = [",
    "TYPE": "a rule",
    "STRING": "text in double quotes",
    "NUMBER": "a number",
    "COMPARISON": "a condition",
    "COMMA": "a comma",
    "EQUAL": "=",
    "COLON": "a colon",
    "LSQB": "[",
    "RSQB": "]",
    "LPAR": "(",
    "RPAR": ")",
    "LBRACE": "{",
    "RBRACE": "}",
    "_AND": "and",
    "$END": "the end of the file",
}
_LOWER_CASE = ("in", "not", "between", "matches", "where", "with", "labels")


def bad_character(text: str, at: int) -> Problem:
    character = text[at]
    for characters, message in _CHARACTERS.items():
        if character in characters:
            return Problem(message, at)
    if unicodedata.category(character)[0] in "CZ":
        name = unicodedata.name(character, "control character").lower()
        return Problem(f"there is an invisible {name} here. Delete it.", at)
    return Problem(f"{character} cannot stand outside double quotes.", at)


def bad_token(text: str, token: Token, before: Token | None, accepted: set[str]) -> Problem:
    at = offset_of(token)
    for start in (at, at - 1):
        if text.startswith(("//", "/*", "--"), start) and ":" not in text[start - 1 : start]:
            return Problem("a comment starts with #.", start)
    for word in (before, token):
        if word and word.type == "WORD" and word.lower() in _LOWER_CASE:
            return Problem(f"write {word.lower()} in lower case.", offset_of(word))
    if before and before.type == "STRING" and "\n" in before and token.type == "WORD":
        return Problem("this quote is not closed on its line.", offset_of(before))
    if token.type == "TYPE" and "COMMA" in accepted:
        return Problem(f"a comma is missing before {token}.", at)
    if not before:
        return Problem("rules stand between Rules = [ and ].", at)
    if "$END" in accepted and before == "]":
        return Problem("the ruleset has ended. There is one Rules, then one Analyzers.", at)
    if before.type == "WORD" and accepted == {"LPAR"}:
        return Problem(
            f"{before[:40]} is not a value. Put text in double quotes.", offset_of(before)
        )
    if "NUMBER" not in accepted and "LPAR" in accepted:
        accepted = accepted - {"LPAR"}
    if {"RPAR", "RSQB"} <= accepted:
        is_open = text.count("(", 0, at) > text.count(")", 0, at)
        accepted = accepted - {"RSQB" if is_open else "RPAR", "_AND"}
    if "COMPARISON" in accepted:
        accepted = accepted - {"EQUAL", "TYPE", "_AND"}
    *others, last = [words for name, words in _EXPECTED.items() if name in accepted] or ["a name"]
    expected = f"{', '.join(others)} or {last}" if others else last
    found = "the file ends" if token.type == "$END" else f"found {token[:40]}"
    return Problem(f"expected {expected}, but {found}.", at)
