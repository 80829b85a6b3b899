"""A moving window of whole lines over a stream of UTF-8."""

import codecs
import re
from collections.abc import Iterator

from glue_ingest.formats.refusal import MAX_RECORD_BYTES, RowRefusal

_LINE_END = re.compile(rb"\r\n?|\n")
_CTRL_Z = b"\x1a"


def line_end(data: bytes, position: int) -> int:
    """Where the next line starts."""
    found = _LINE_END.search(data, position)
    return found.end() if found else len(data)


class Lines:
    """Hands out lines that all end in CR, LF or CRLF, the last one included."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._buffer = b""
        self._position = 0
        self._exhausted = False
        # Kept back until the lines before it are used up, when the caller knows its row.
        self._fault: RowRefusal | None = None

    def peek(self, size: int) -> bytes:
        """The next lines that fit in `size`, and at least one. Empty at the end of the file."""
        if block := self._whole_lines(size):
            return block
        if block := self._whole_lines(MAX_RECORD_BYTES):
            return block[: line_end(block, 0)]
        if self._available() > MAX_RECORD_BYTES:
            raise RowRefusal(
                "is longer than 1 MiB, the limit for a record. Check that the file has "
                "one record a line, or shorten the record."
            )
        if self._fault:
            raise self._fault
        return b""

    def take(self) -> bytes:
        """Use up the next lines, up to twice the limit for one. Empty at the end of the file."""
        self.skip(len(first := self.peek(MAX_RECORD_BYTES)))
        self.skip(len(second := self._whole_lines(MAX_RECORD_BYTES)))
        return first + second

    def skip(self, size: int) -> None:
        self._position += size

    def skip_bom(self) -> None:
        if self.peek(0).startswith(codecs.BOM_UTF8):
            self.skip(len(codecs.BOM_UTF8))

    def unclosed_quote(self) -> RowRefusal:
        """Why the next record does not end within the longest window."""
        if self._fault and self._available() <= MAX_RECORD_BYTES:
            return self._fault
        more = self._available() > len(self._whole_lines(MAX_RECORD_BYTES))
        where = "within 1 MiB, the limit for a record" if more else "before the file ends"
        has_escape = b'\\"' in self._whole_lines(MAX_RECORD_BYTES)
        return RowRefusal(
            f"opens a quote that is not closed {where}. Close or remove the quote or, if the "
            "file was cut short, send it again."
            + " If a backslash escapes its quotes, set `escape`."
            * has_escape
        )

    def _available(self) -> int:
        return len(self._buffer) - self._position

    def _whole_lines(self, size: int) -> bytes:
        # A line end does not count towards the size, and a CR needs the byte after it.
        self._fill(size + 3)
        buffer, start = self._buffer, self._position
        stop = start + size + 1
        last = buffer.rfind(b"\n", start, stop)
        last = max(last, buffer.rfind(b"\r", max(last, start), stop))
        return buffer[start : line_end(buffer, last)] if last >= 0 else b""

    def _fill(self, size: int) -> None:
        available = self._available()
        if available >= size or self._exhausted:
            return
        parts = [self._buffer[self._position :]]
        try:
            while available < size:
                parts.append(next(self._chunks))
                available += len(parts[-1])
        except StopIteration:
            self._exhausted = True
            rest = b"".join(parts).removesuffix(_CTRL_Z)
            parts = [rest, b"\n" if rest and not rest.endswith((b"\r", b"\n")) else b""]
        except RowRefusal as fault:
            self._exhausted = True
            self._fault = fault
        self._buffer, self._position = b"".join(parts), 0
