"""Knowing an erased person in a file, from salted hashes alone.

A hash is of the salt, a label and the values, with U+001F between them. The label names the
columns, or is WORDS. The macro `erased_hash` gives the same hashes in SQL.
"""

import hashlib
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import IO, Self

import pyarrow as pa
import pyarrow.compute as pc

from glue_ingest.bronze.decision import Decision
from glue_ingest.formats.any_text import texts_in
from glue_ingest.formats.content import CHUNK_BYTES, chunks_in, identify, utf8_chunks
from glue_ingest.formats.header import Header
from glue_ingest.formats.lines import Lines
from glue_ingest.formats.names import ROW_NAME, match_key

WORDS = "(words)"
BETWEEN = "\x1f"

# Outside the records, anything shorter is too likely to be there by chance.
_LEAST_LETTERS = 6
_WORD = re.compile(r"[^\s\x00-\x1f,;|\"<>=:^~{}\[\]()\\]+")
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
# In a file from `assay rejects`, these quote the row as it first came.
_QUOTING = re.compile(r"(assay_)?(raw_record|failure_reason|fields)")


def words_of(text: str) -> list[str]:
    return [word for found in _WORD.findall(text.casefold()) if (word := found.strip(".'!?"))]


@dataclass(frozen=True)
class Eraser:
    salt: str
    hashes: frozenset[str]
    matched: tuple[str, ...]
    most_words: int

    @classmethod
    def of(cls, decisions: Iterable[Decision]) -> Self | None:
        if not (erasures := [decision for decision in decisions if decision.salt]):
            return None
        return cls(
            str(erasures[0].salt),
            frozenset(digest for erasure in erasures for digest in erasure.hashes),
            tuple(sorted({label for erasure in erasures for label in erasure.matched})),
            max(erasure.most_words for erasure in erasures),
        )

    def hash(self, label: str, text: str) -> str:
        content = BETWEEN.join((self.salt, label, text))
        return hashlib.sha256(content.encode(errors="replace")).hexdigest()

    def is_in_text(self, text: str, least: int = 0) -> bool:
        """As a whole field or word, or several words in a row, in any letter case."""
        if "\\" in text:
            # It may be JSON that does not parse, or the backslash may be just that.
            text += "\n" + _JSON_ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text)
        words = words_of(text)
        runs = set(words)
        for count in range(2, self.most_words + 1):
            runs.update(map(" ".join, zip(*(words[n:] for n in range(count)), strict=False)))
        return any(len(run) >= least and self.hash(WORDS, run) in self.hashes for run in runs)

    def is_in_file(self, file: IO[bytes], encoding: str, least: int = 0) -> bool:
        return any(self.is_in_text(text, least) for text in texts_in(file, encoding))

    def is_beside_the_records(self, file: IO[bytes], encoding: str, header: Header) -> bool:
        """In a title, another sheet, or the rest of a JSON document."""
        if header.format != "csv":
            return self.is_in_file(file, encoding, _LEAST_LETTERS)
        file.seek(0)
        _, content = identify(chunks_in(file), encoding)
        lines = Lines(utf8_chunks(content, encoding)).peek(CHUNK_BYTES).splitlines()
        # A title may run over several lines.
        top = b"\n".join(lines[: 2 * header.row - 2]).decode().encode(encoding, "ignore")
        return self.is_in_file(io.BytesIO(top), encoding, _LEAST_LETTERS)

    def rows_by_value(self, table: pa.Table, header: Header) -> set[int]:
        found: set[int] = set()
        for label in self.matched:
            # A column that has been renamed has its old name as an alias.
            names = [header.names.get(match_key(name), name) for name in label.split(",")]
            if set(names) <= set(table.column_names):
                cells = spellings(table, names)
                known = [
                    t
                    for t in cells.unique().to_pylist()
                    if t and self.hash(label, t) in self.hashes
                ]
                found.update(_rows(table, cells, known))
        return found

    def rows_by_word(self, table: pa.Table, others: Sequence[int] = ()) -> set[int]:
        """Among records that have no columns to go by. `others` are rows such as totals."""
        names = ["_raw_record"]
        if ROW_NAME in table.column_names:
            names += filter(_QUOTING.fullmatch, table.column_names)
        searched = [(table, name) for name in names]
        if others:
            some = table.filter(pc.is_in(table["_source_row"], pa.array(others, pa.int64())))
            searched += [(some, name) for name in some.column_names if not name.startswith("_")]
        found: set[int] = set()
        for part, name in searched:
            known = [
                text for text in part[name].unique().to_pylist() if text and self.is_in_text(text)
            ]
            found.update(_rows(part, part[name], known))
        return found


def has_other_parts(header: Header) -> bool:
    """Whether its file may hold more than the header and the records."""
    return header.row > 1 or bool(header.parts)


def spellings(table: pa.Table, names: Sequence[str]) -> pa.ChunkedArray:
    """Each row's cells in these columns, as they are hashed."""
    cells = [pc.utf8_trim_whitespace(table[name]) for name in names]
    return pc.binary_join_element_wise(*cells, BETWEEN) if cells[1:] else cells[0]


def _rows(table: pa.Table, cells: pa.ChunkedArray, known: list[str]) -> list[int]:
    is_known = pc.is_in(cells, pa.array(known, pa.string()))
    return list(table["_source_row"].filter(is_known).to_pylist())
