"""A block of JSON lines as columns of text."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from glue_ingest.formats.content import AROUND_JSON
from glue_ingest.formats.records import Malformed
from glue_ingest.formats.refusal import MAX_COLUMNS, MAX_JSON_DEPTH, RowRefusal, quote, too_wide
from glue_ingest.formats.scalars import json_text

# A key, after those of the objects around it.
Key = tuple[str, ...]
# Each key's texts, and the keys that have numbers.
_Typed = tuple[dict[Key, pa.Array], tuple[Key, ...]]

# Numbers come as bytes, which keep their digits, and objects as pairs, which keep a repeated key.
_DECODER = json.JSONDecoder(
    parse_float=str.encode, parse_int=str.encode, parse_constant=str.encode, object_pairs_hook=tuple
)
_NO_RECORD = re.compile(AROUND_JSON)
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_WHOLE = re.compile("-?[0-9]{1,15}")
_FIRST = pa.scalar(0, pa.int32())


class Block:
    """Lines that each end in LF."""

    def __init__(self, text: bytes) -> None:
        lines = pc.split_pattern(pa.array([text], pa.binary()), "\n").values[:-1]
        self.text, self.count = text, len(lines)
        in_braces = pc.and_(pc.starts_with(lines, "{"), pc.ends_with(lines, "}"))
        self.has_only_objects = not in_braces.false_count


@dataclass
class Columns:
    """One row for each line, blank or not."""

    first_row: int
    texts: dict[Key, pa.Array]
    typed: list[tuple[Key, ...]]
    """The sets of keys that rows have numbers for. `choices` has each row's."""
    choices: pa.Array
    malformed: dict[int, Malformed] = field(default_factory=dict)


class _Broken(Exception):
    pass


def too_deep() -> RowRefusal:
    return RowRefusal(f"is nested over {MAX_JSON_DEPTH} deep, which is the limit. Flatten it.")


def read_lines(block: Block, first_row: int, known: Sequence[Key]) -> Columns:
    """`known` has the keys so far, which make it quicker."""
    text, count = block.text, block.count
    first = text[: text.index(b"\n")]
    known = known or list(read_one_by_one(first, first_row).texts)
    if known and block.has_only_objects and not (b"\\" in text and b"\\u0000" in text):
        lines = pa.array([text], pa.binary())
        found = _like_the_first(first.decode(), lines, count, known)
        found = found or _with_quoted_numbers(lines, count, known)
        if found:
            return Columns(first_row, found[0], [found[1]], pa.repeat(_FIRST, count))
    return read_one_by_one(text, first_row)


def _like_the_first(line: str, lines: pa.Array, count: int, known: Sequence[Key]) -> _Typed | None:
    """None unless each key's values are of the same kind as on the first line.

    Arrow would round a fraction, so its digits are taken from where its key stands in the text.
    """
    first: dict[Key, str | None] = {}
    typed: list[Key] = []
    with suppress(_Broken, RowRefusal, RecursionError):
        _read_line(line, first, typed)
    types = {key: _type_of(first[key] or "") for key in typed}
    texts = _parse(lines[0].as_buffer(), count, _fields(known, types))
    if texts is None:
        return None
    for key, values in texts.items():
        if values.type == pa.float64():
            after = pc.split_pattern(lines, f'"{key[-1]}":').values[1:]
            if len(after) != count or not _stands_out(key[-1], known):
                return None
            digits = pc.struct_field(pc.extract_regex(after, rf"\A *(?P<a>{_NUMBER})"), 0)
            if not digits.is_null().equals(values.is_null()):
                return None
            values = pc.if_else(pc.equal(digits, b"-0"), b"0", digits)
        texts[key] = values.cast(pa.string())
    return texts, tuple(key for key in texts if key in types)


def _stands_out(name: str, keys: Iterable[Key]) -> bool:
    """Whether this name, in quotes and before a colon, can be nothing but the one key."""
    alike = [other for key in keys for other in key if other == name or '"' in other]
    return len(alike) == 1 and re.fullmatch(r"\w[^\\]*", name) is not None


def _type_of(literal: str) -> pa.DataType:
    if literal in ("true", "false"):
        return pa.bool_()
    return pa.int64() if _WHOLE.fullmatch(literal) else pa.float64()


def _with_quoted_numbers(lines: pa.Array, count: int, known: Sequence[Key]) -> _Typed | None:
    """Slower, and needs only that no key has both numbers and text.

    Each number is put in quotes, after a NUL that marks it. Where that matches inside a string
    it breaks the JSON, so it never changes a value.
    """
    quoted = pc.replace_substring_regex(lines, f'": ?({_NUMBER}|true|false)', r'":"\\u0000\1"')
    texts, typed = _parse(quoted[0].as_buffer(), count, _fields(known, {})), []
    if texts is None:
        return None
    for key, column in texts.items():
        if marked := pc.starts_with(column, "\0").true_count:
            if marked + column.null_count + pc.equal(column, "").true_count < count:
                return None
            texts[key] = pc.if_else(pc.equal(column, "\0-0"), "0", pc.ascii_ltrim(column, "\0"))
            typed.append(key)
    return texts, tuple(typed)


def _parse(lines: pa.Buffer, count: int, fields: list[pa.Field]) -> dict[Key, pa.Array] | None:
    """None unless each line is one object, with these fields or some of them."""
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(lines),
            pyarrow.json.ReadOptions(use_threads=False, block_size=lines.size + 1),
            pyarrow.json.ParseOptions(pa.schema(fields), unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except pa.ArrowInvalid:
        return None
    if len(table) != count:
        return None
    return dict(_leaves((), table.to_struct_array().combine_chunks()))


def _fields(keys: Iterable[Key], types: dict[Key, pa.DataType], outer: Key = ()) -> list[pa.Field]:
    inner: dict[Key, list[Key]] = {}
    for name, *rest in keys:
        inner.setdefault((*outer, name), []).extend([tuple(rest)] if rest else [])
    return [
        pa.field(
            key[-1], pa.struct(_fields(own, types, key)) if own else types.get(key, pa.string())
        )
        for key, own in inner.items()
    ]


def _leaves(key: Key, values: pa.Array) -> Iterator[tuple[Key, pa.Array]]:
    if pa.types.is_struct(values.type):
        for child, inner in zip(values.type, values.flatten(), strict=True):
            yield from _leaves((*key, child.name), inner)
    else:
        yield key, values


def read_one_by_one(block: bytes, first_row: int) -> Columns:
    lines = block.splitlines()
    texts: dict[Key, list[str | None]] = {}
    kinds: dict[tuple[Key, ...], int] = {}
    choices, malformed = [], {}
    for index, line in enumerate(map(bytes.decode, lines)):
        cells: dict[Key, str | None] = {}
        typed: list[Key] = []
        try:
            _read_line(line.lstrip("\ufeff").strip().removesuffix(","), cells, typed)
        except _Broken as error:
            malformed[index] = Malformed(str(error), line)
            cells, typed = {}, []
        except RowRefusal as refusal:
            raise refusal.at(first_row + index) from None
        except RecursionError:
            raise too_deep().at(first_row + index) from None
        for key, text in cells.items():
            if key not in texts:
                if len(texts) == MAX_COLUMNS:
                    raise too_wide()
                texts[key] = [None] * len(lines)
            texts[key][index] = text
        choices.append(kinds.setdefault(tuple(typed), len(kinds)))
    arrays = {key: pa.array(column, pa.string()) for key, column in texts.items()}
    return Columns(first_row, arrays, list(kinds), pa.array(choices), malformed)


def _read_line(line: str, cells: dict[Key, str | None], typed: list[Key]) -> None:
    if _NO_RECORD.fullmatch(line):
        return
    try:
        record = _DECODER.decode(line)
    except ValueError:
        raise _Broken("is not valid JSON") from None
    if not isinstance(record, tuple):
        raise _Broken("is not a JSON object")
    if line.count("{") + line.count("[") > MAX_JSON_DEPTH and _depth(record) > MAX_JSON_DEPTH:
        raise too_deep()
    _flatten((), record, cells, typed)
    if "\\u" in line:
        try:
            json_text(record).encode()
        except UnicodeEncodeError:
            raise _Broken("has half of a character, as an escape from \\ud800 to \\udfff") from None


def _flatten(outer: Key, pairs: Any, cells: dict[Key, str | None], typed: list[Key]) -> None:
    if len(dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise _Broken(f"has the key {quote(name)} twice")
    for name, value in pairs:
        key, kind = (*outer, name), type(value)
        if kind is str:
            cells[key] = value
        elif kind is tuple and value:
            _flatten(key, value, cells, typed)
        elif kind is tuple or value is None:
            cells[key] = None
        else:
            # Arrow reads -0 as the whole number that it is.
            cells[key] = "0" if value == b"-0" else json_text(value)
            if kind is not list:
                typed.append(key)


def _depth(value: object) -> int:
    if isinstance(value, tuple):
        value = [item for _, item in value]
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0
