"""Reading JSON. Its keys are known only at its end, so its rows wait in a temporary file."""

import codecs
import json
import pickle
import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from tempfile import TemporaryFile
from typing import IO

import pyarrow as pa

from glue_ingest.formats.content import AROUND_JSON, utf8_chunks
from glue_ingest.formats.header import Header, Search
from glue_ingest.formats.json.document import Document
from glue_ingest.formats.json.records import Block, Columns, Key, read_lines
from glue_ingest.formats.lines import Lines
from glue_ingest.formats.names import match_key
from glue_ingest.formats.refusal import (
    MAX_COLUMNS,
    MAX_RECORD_BYTES,
    Refusal,
    RowRefusal,
    Undecided,
    listed,
    quote,
    too_wide,
)
from glue_ingest.formats.settings import Settings
from glue_ingest.formats.tables import Reading, typed_cells, typed_table

# The key of an array, and some of its records as JSON lines.
_Block = tuple[Key, Block]

_LINES_SEEN = 50
_MOST_LINES = 8192
_THREADS = 2
_USUAL_ARRAYS = ("data", "entries", "items", "records", "result", "results", "rows", "value")


@dataclass
class _Records:
    """Those of one array, or of the file's top level."""

    count: int = 0
    has_value: dict[Key, bool] = field(default_factory=dict)
    offsets: list[int] = field(default_factory=list)

    @property
    def keys(self) -> list[Key]:
        """A null that stands where other records have an object is no column."""
        outer = {key[:length] for key in self.has_value for length in range(len(key))}
        return [key for key, has_value in self.has_value.items() if has_value or key not in outer]

    @property
    def names(self) -> list[str]:
        return list(map(".".join, self.keys))


@contextmanager
def read(chunks: Iterable[bytes], settings: Settings, landed_at: str) -> Iterator[Reading]:
    search = Search(settings, landed_at)
    with TemporaryFile() as spool:
        found = _collect(chunks, settings, spool)
        key = _chosen(found, _fitting(found, search), "has declared columns")
        if key and not found[key].count and not isinstance(settings.records, str):
            key = _empty_table(found, search)
        records = found[key]
        # With no records, no key is missing.
        names = records.names if records.count else [column.name for column in settings.columns]
        header = replace(search.by_keys(names, "json"), parts=(".".join(key),) if key else ())
        yield header, _tables(header, records, spool)


def keys(chunks: Iterable[bytes], settings: Settings) -> tuple[list[str], str | None]:
    """Of a file that no dataset describes; and the key of the array that has its records."""
    with TemporaryFile() as spool:
        found = _collect(chunks, settings, spool)
    key = _chosen(found, [key for key, each in found.items() if key and each.keys], "has records")
    if found[key].count == 1 and not key and all(len(own) > 1 for own in found[key].keys):
        raise _no_array()
    return found[key].names, ".".join(key) or None


def _fitting(found: dict[Key, _Records], search: Search) -> list[Key]:
    """An outer object may only wrap the records, and have a batch's `id` and `date` of its own."""
    candidates = {key: search.candidate(0, each.names) for key, each in found.items()}
    fitting = [key for key, candidate in candidates.items() if search.accepts(candidate)]
    if fitting != [()]:
        return fitting
    half = max(1, len(candidates[()].found) // 2)
    return [key for key, candidate in candidates.items() if not key or len(candidate.found) > half]


def _chosen(found: dict[Key, _Records], fitting: list[Key], what: str) -> Key:
    if len(fitting) > 1:
        names = [".".join(key) or "false" for key in fitting]
        advice = ", where false means the outer object" if () in fitting else ""
        raise Undecided(f"more than one part of the JSON {what}", "records", names, advice)
    if not found:
        raise _no_array()
    # An array with other keys is refused for them. Only failing that is an empty one the table.
    return max(fitting or found, key=lambda k: (bool(k and found[k].keys), not found[k].count))


def _empty_table(found: dict[Key, _Records], search: Search) -> Key:
    """The array that shows a day with no records. An empty `errors` or `tags` shows nothing."""
    arrays = [key for key in found if key]
    empty = [key for key in arrays if not found[key].count]
    outer = found.get((), _Records())
    last_names = [key[-1] for key in outer.keys]
    # The records may be there in a shape that cannot be read.
    columns = search.candidate(0, last_names).found
    if empty == arrays and 2 * len(columns) < len(search.required or search.settings.columns):
        is_counted = len(arrays) == 1 and "count" in map(match_key, last_names)
        for key in arrays:
            if is_counted or match_key(key[-1]) in (
                *_USUAL_ARRAYS,
                match_key(search.settings.dataset),
            ):
                return key
    names = listed([quote(".".join(key)) for key in empty])
    raise Refusal(
        f"{search.lacking(search.candidate(0, outer.names))} If it just has no records, set "
        f"`records` to the array that would hold them: {names}."
    )


def _no_array() -> Refusal:
    return Refusal("the JSON has no array of records. Export it with one object for each row.")


def _collect(chunks: Iterable[bytes], settings: Settings, spool: IO[bytes]) -> dict[Key, _Records]:
    found: dict[Key, _Records] = {}
    waiting: deque[tuple[_Records, Future[Columns]]] = deque()

    def store(records: _Records, columns: Columns) -> None:
        for key, texts in columns.texts.items():
            records.has_value[key] = records.has_value.get(key) or texts.null_count < len(texts)
        if len(records.has_value) > MAX_COLUMNS:
            raise too_wide()
        records.offsets.append(spool.tell())
        pickle.dump(columns, spool, pickle.HIGHEST_PROTOCOL)

    with ThreadPoolExecutor(_THREADS) as pool:
        try:
            for key, block in _blocks(utf8_chunks(chunks, settings.encoding), settings):
                records = found.setdefault(key, _Records())
                if len(found) > MAX_COLUMNS:
                    raise _no_array()
                if block.count:
                    task = pool.submit(read_lines, block, records.count + 1, [*records.has_value])
                    waiting.append((records, task))
                    records.count += block.count
                # The keys of one block make the next quicker to read.
                while len(waiting) > (2 * _THREADS if records.has_value else 0):
                    store(waiting[0][0], waiting.popleft()[1].result())
        except RowRefusal as refusal:
            raise refusal.at(found.get((), _Records()).count + 1) from None
        for records, task in waiting:
            store(records, task.result())
    return _named(found, settings.records) if isinstance(settings.records, str) else found


def _named(found: dict[Key, _Records], name: str) -> dict[Key, _Records]:
    """A file with no outer object has nothing to name."""
    if named := {key: each for key, each in found.items() if ".".join(key) == name}:
        return named
    if others := [quote(".".join(key)) for key in found if key]:
        raise Refusal(
            f"the JSON has no array {quote(name)}, which `records` names. It has {listed(others)}."
        )
    return found


def _blocks(text: Iterator[bytes], settings: Settings) -> Iterator[_Block]:
    start = b""
    try:
        while len(start) < 2 * MAX_RECORD_BYTES:
            start += next(text)
    except StopIteration:
        pass
    except RowRefusal as refusal:
        raise refusal.at(start.count(b"\n") + 1) from None
    seen = [line.removeprefix(codecs.BOM_UTF8).strip() for line in start.splitlines()[:_LINES_SEEN]]
    seen = [line for line in seen if not re.fullmatch(AROUND_JSON, line.decode())]
    text = chain([start], text)
    if _is_json_lines(seen) and not _has_records(seen[0].decode(), settings):
        for block in iter(Lines(text).take, b""):
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield from _in_parts((), block)
        return
    document = Document(text)
    items = document.arrays(settings.records if isinstance(settings.records, str) else None)
    if document.next_sign() == "{" and (first := document.first_object()):
        line, has_more = first
        if settings.records is False or (has_more and not _has_records(line, settings)):
            items = document.objects()
        elif not has_more:
            items = chain([((), line)], items)
    for key, group in groupby(items, lambda item: item[0]):
        yield from _joined(key, (line for _, line in group if line))


def _is_json_lines(lines: list[bytes]) -> bool:
    """Some of its lines may be broken. A document may have a record on each line too."""
    if len(lines) < 2 or not lines[0].startswith(b"{") or lines[0].endswith((b"[", b"{")):
        return False
    if _parsed(lines[0].removesuffix(b",")):
        lines = [line.removesuffix(b",") for line in lines]
    return 2 * sum(isinstance(_parsed(line), dict) for line in lines) >= len(lines)


def _has_records(line: str, settings: Settings) -> bool:
    """Whether this object is one page of records, and others like it follow."""
    value = _parsed(line)
    for name in settings.records.split(".") if isinstance(settings.records, str) else [""]:
        value = value.get(name) if isinstance(value, dict) else None
    return isinstance(value, list)


def _parsed(line: str | bytes) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(line, parse_int=len)
    return None


def _in_parts(key: Key, text: bytes) -> Iterator[_Block]:
    """A short line takes memory for every column, so bytes alone do not bound a block."""
    if (block := Block(text)).count <= 4 * _MOST_LINES:
        yield key, block
    else:
        middle = text.rfind(b"\n", 0, len(text) // 2) + 1 or text.index(b"\n") + 1
        yield from _in_parts(key, text[:middle])
        yield from _in_parts(key, text[middle:])


def _joined(key: Key, lines: Iterable[str]) -> Iterator[_Block]:
    waiting: list[str] = []
    size = 0
    for line in lines:
        waiting.append(line)
        size += len(line)
        if size >= MAX_RECORD_BYTES or len(waiting) == _MOST_LINES:
            yield key, Block("\n".join([*waiting, ""]).encode())
            waiting, size = [], 0
    yield key, Block("\n".join([*waiting, ""]).encode())


def _tables(header: Header, records: _Records, spool: IO[bytes]) -> Iterator[pa.Table]:
    names = dict(zip(records.keys, header.columns, strict=False))
    for offset in records.offsets:
        spool.seek(offset)
        columns: Columns = pickle.load(spool)
        kinds = ([names[key] for key in kind if key in names] for kind in columns.typed)
        yield typed_table(
            header,
            {names[key]: texts for key, texts in columns.texts.items() if key in names},
            pa.arange(columns.first_row, columns.first_row + len(columns.choices)),
            typed_cells(kinds, columns.choices),
            columns.malformed,
        )
