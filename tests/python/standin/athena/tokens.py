"""Splits SQL into tokens, and reads through them."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from standin.athena.errors import RefusedError

T = TypeVar("T")

_TOKEN = re.compile(
    r"""
    \s+ | --[^\r\n]* | /\*.*?\*/
    | (?P<string>'[^']*+(?:''[^']*+)*+')
    | (?P<quoted>"[^"]*+(?:""[^"]*+)*+")
    | (?P<backticked>`[^`]*+`)
    | (?P<word>\w+)
    | (?P<unclosed>['"`]|/\*)
    | (?P<symbol>.)
    """,
    re.DOTALL | re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    # Words are in lower case. Strings and quoted names keep their quotes, so are never keywords.
    text: str
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted", "backticked")

    @property
    def value(self) -> str:
        if self.kind in ("word", "symbol", "end"):
            return self.text
        quote = self.text[0]
        inner = self.text[1:-1].replace(quote * 2, quote)
        return inner if self.kind == "string" else inner.lower()


def tokenise(sql: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(sql):
        kind = match.lastgroup
        if kind == "unclosed":
            raise RefusedError(f"{match[0]} at character {match.start()} is never closed")
        if kind:
            tokens.append(
                Token(kind, match[0].lower() if kind == "word" else match[0], *match.span())
            )
    return tokens


class Cursor:
    """A position in one statement."""

    def __init__(self, sql: str) -> None:
        self.sql = sql
        self.tokens = tokenise(sql)
        self.position = 0
        if self.tokens and self.tokens[-1].text == ";":
            self.tokens.pop()
        if any(token.text == ";" for token in self.tokens):
            raise RefusedError("Only one sql statement is allowed")

    def peek(self) -> Token:
        if self.position < len(self.tokens):
            return self.tokens[self.position]
        return Token("end", "<EOF>", len(self.sql), len(self.sql))

    def take(self, *kinds: str) -> Token:
        token = self.peek()
        if token.kind not in kinds:
            raise self.unexpected()
        self.position += 1
        return token

    def at(self, phrase: str) -> bool:
        words = phrase.split()
        ahead = self.tokens[self.position : self.position + len(words)]
        return [token.text for token in ahead] == words

    def accept(self, phrase: str) -> bool:
        found = self.at(phrase)
        self.position += len(phrase.split()) if found else 0
        return found

    def expect(self, phrase: str) -> None:
        if not self.accept(phrase):
            raise self.unexpected()

    def expect_end(self) -> None:
        self.take("end")

    def string(self) -> str:
        return self.take("string").value

    def identifier(self) -> str:
        return self.take("word", "quoted", "backticked").value

    def dotted_name(self) -> list[str]:
        parts = [self.identifier()]
        while self.accept("."):
            parts.append(self.identifier())
        return parts

    def listed(self, item: Callable[[], T], brackets: str = "()") -> list[T]:
        self.expect(brackets[0])
        items = [item()]
        while self.accept(","):
            items.append(item())
        self.expect(brackets[1])
        return items

    def text(self, first: int, last: int = -1) -> str:
        """The SQL as written, from one token to another."""
        if first >= len(self.tokens):
            raise self.unexpected()
        return self.sql[self.tokens[first].start : self.tokens[last].end]

    def unexpected(self) -> RefusedError:
        token = self.peek()
        line = self.sql.count("\n", 0, token.start) + 1
        return RefusedError(
            f"line {line}: mismatched input '{token.text[:80]}': not in Athena's grammar,"
            " as far as the stand-in knows it"
        )
