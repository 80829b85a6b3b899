"""The records of a JSON document, each as a line, without holding the whole in memory."""

import json
import re
from collections.abc import Iterator

from glue_ingest.formats.content import AROUND_JSON
from glue_ingest.formats.json.records import Key, too_deep
from glue_ingest.formats.refusal import MAX_JSON_DEPTH, MAX_RECORD_BYTES, Refusal, RowRefusal

# Only where a value ends matters here.
_DECODER = json.JSONDecoder(parse_float=len, parse_int=len)
_SPACE = re.compile(AROUND_JSON)
_AFTER_ITEM = re.compile(r"[ \t\r\n]*,[ \t\r\n]*(?=\{)")
_OTHER_PAGE = (
    "ends a part of the JSON that does not have its records in the same array as the part before. "
    "It may be a page that failed. Send the file again, or remove that part."
)


class Document:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._text = ""
        self._position = 0
        self._is_whole = False
        self._lines_passed = 0

    def next_sign(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            self._fill()
            found = _SPACE.match(self._text, self._position)
            self._position = found.end() if found else self._position
            if self._position < len(self._text) or self._is_whole:
                self._fill()
                return self._text[self._position : self._position + 1]

    def first_object(self) -> tuple[str, bool] | None:
        """As a line, and whether more follows it. None if it is too long to be a record."""
        self.next_sign()
        start = self._position
        try:
            line = self._value()
        except Refusal:
            return None
        finally:
            end, self._position = self._position, start
        return line, not _SPACE.fullmatch(self._text, end)

    def objects(self) -> Iterator[tuple[Key, str | None]]:
        """Where each value at the top is a record."""
        while self.next_sign():
            yield (), self._value()

    def arrays(self, wanted: str | None) -> Iterator[tuple[Key, str | None]]:
        """The items of each array that is in no other, with its key. None marks its start.

        Several values at the top are pages, and must all have the `wanted` array or, if none is
        named, the same one.
        """
        shared: set[Key] | None = None
        while sign := self.next_sign():
            if sign not in "[{":
                raise self._broken(self._position)
            own = set()
            for key, line in self._walk(()):
                if line is None and (not key or wanted in (None, ".".join(key))):
                    own.add(key)
                yield key, line
            if shared is not None and not (own := own & shared):
                raise self._refusal(RowRefusal(_OTHER_PAGE))
            shared = own

    def _walk(self, key: Key) -> Iterator[tuple[Key, str | None]]:
        sign = self.next_sign()
        if len(key) > MAX_JSON_DEPTH:
            raise self._refusal(too_deep())
        if sign == "[":
            yield key, None
            for _ in self._items("]"):
                yield key, self._value()
                while after := _AFTER_ITEM.match(self._text, self._position):
                    self._position = after.end()
                    self._fill()
                    yield key, self._value()
        elif sign == "{":
            for _ in self._items("}"):
                if self.next_sign() != '"':
                    raise self._broken(self._position)
                name = json.loads(self._value())
                self._pass(":")
                yield from self._walk((*key, name))
        else:
            self._value()

    def _items(self, closing: str) -> Iterator[None]:
        self._position += 1
        while self.next_sign() != closing:
            yield
            if self.next_sign() != closing:
                self._pass(",")
        self._position += 1

    def _pass(self, sign: str) -> None:
        if self.next_sign() != sign:
            raise self._broken(self._position)
        self._position += 1
        self.next_sign()

    def _value(self) -> str:
        start = self._position
        try:
            _, end = _DECODER.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            runs_on = error.pos + 8 > len(self._text) or self._text.find('"', error.pos + 1) < 0
            if self._is_whole or not runs_on:
                raise self._broken(error.pos) from None
            end = len(self._text)
        except RecursionError:
            raise self._refusal(too_deep()) from None
        if end - start > MAX_RECORD_BYTES:
            raise self._refusal(RowRefusal("starts a record of over 1 MiB, the limit. Shorten it."))
        self._position = end
        return self._text[start:end].replace("\n", " ").replace("\r", " ")

    def _fill(self) -> None:
        if self._is_whole or len(self._text) - self._position > 2 * MAX_RECORD_BYTES:
            return
        self._lines_passed += self._text.count("\n", 0, self._position)
        self._text, self._position = self._text[self._position :], 0
        while len(self._text) <= 4 * MAX_RECORD_BYTES and not self._is_whole:
            try:
                chunk = next(self._chunks, None)
            except RowRefusal as refusal:
                self._position = len(self._text)
                raise self._refusal(refusal) from None
            self._is_whole = chunk is None
            self._text += (chunk or b"").decode()

    def _broken(self, position: int) -> Refusal:
        self._position = position
        return self._refusal(RowRefusal("is not valid JSON, or is cut short. Send the file again."))

    def _refusal(self, cause: RowRefusal) -> Refusal:
        line = self._lines_passed + self._text.count("\n", 0, self._position) + 1
        return Refusal(f"line {line} {cause}")
