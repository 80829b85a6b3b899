"""One block of records as Arrow tables, without visiting its ordinary rows."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from glue_ingest.formats.delimited.fields import split_line
from glue_ingest.formats.delimited.quotes import Block, judge_line
from glue_ingest.formats.header import Header
from glue_ingest.formats.names import rough_key
from glue_ingest.formats.records import Malformed, Record, fits
from glue_ingest.formats.tables import all_blank

# A blank or short line takes memory for every column, so bytes alone do not bound a table.
_MAX_CELLS = 8_000_000
# The most empty trailing fields that Arrow is asked to parse. Each costs as much as a column.
_MAX_PADDING = 1_000
_SAMPLE_BYTES = 4096
_SAMPLE_LINES = 9


def parse_block(block: Block, header: Header, first_row: int) -> Iterator[tuple[pa.Table, int]]:
    """Tables of the records that are not blank, each with the number of the row after it.

    A table has the header's columns, `_source_row`, `_parse_error` and `_raw_record`.
    """
    width = _usual_width(block.plain, header)
    row = first_row
    for part in block.parts(_MAX_CELLS // max(width, header.width)):
        table, row = _parse(part, header, width, row)
        yield table, row


def _parse(block: Block, header: Header, width: int, first_row: int) -> tuple[pa.Table, int]:
    parsed, misfits = _read_csv(block.plain, header.separator, width)
    parsed += [pa.repeat("", len(parsed[0]))] * (header.width - width)
    count = len(parsed[0]) + len(misfits)
    odd = block.taken | {index: judge_line(line, header) for index, line in misfits.items()}
    indices = _indices_except(count, misfits)

    dropped = all_blank(parsed)
    doubtful = _may_be_headers(parsed[: header.width], header)
    if padding := parsed[header.width :]:
        doubtful = pc.or_(doubtful, pc.invert(all_blank(padding)))
    if doubtful.true_count:
        lines = block.plain.splitlines()
        for index in indices.filter(doubtful).to_pylist():
            odd[index] = judge_line(lines[index].decode(), header)
        dropped = pc.or_(dropped, doubtful)

    columns = parsed[: header.width]
    errors = raws = pa.nulls(len(indices), pa.string())
    if odd or dropped.true_count:
        indices = pc.if_else(dropped, pa.scalar(None, pa.int64()), indices)
        *columns, errors, raws, indices = _merge(columns, indices, odd)
    rows = pc.add(indices, pa.scalar(first_row, pa.int64()))
    names = [*header.columns, "_source_row", "_parse_error", "_raw_record"]
    return pa.Table.from_arrays([*columns, rows, errors, raws], names), first_row + count


def _may_be_headers(columns: list[pa.Array], header: Header) -> pa.Array:
    """The rows of whose first or last cell `Header.may_name` is true, unless none can be a header.

    A regular expression would take as long as the parsing.
    """
    found = pa.repeat(False, len(columns[0]))
    ends = [(cells, _text_of(cells)) for cells in (columns[0], columns[-1])]
    if not all(text.isascii() for _, text in ends):
        # Other text is slow to compare, and half of the columns are enough to rule a header out.
        texts = map(_text_of, compress(columns, map(str.strip, header.cells)))
        if 2 * sum(t.isascii() and not _keys_in(t, header) for t in texts) >= header.width:
            return found
    for cells, text in ends:
        if keys := _keys_in(text, header):
            lines = pc.binary_join(pa.ListArray.from_arrays([0, len(cells)], cells), "\n")
            keyed = rough_key(lines[0].as_buffer().to_pybytes())
            rough = pc.split_pattern(pa.array([keyed], pa.binary()), "\n")
            is_key = pc.is_in(rough.values, pa.array(keys, pa.binary()))
            found = pc.or_(found, pc.and_(is_key, pc.not_equal(cells, "")))
    return found


def _text_of(cells: pa.Array) -> bytes:
    return bytes(cells.buffers()[2] or b"")


def _keys_in(text: bytes, header: Header) -> list[bytes]:
    rough = rough_key(text)
    # Looking for one byte is far quicker, and rules most keys out.
    letters = {letter for letter in set(b"".join(header.rough_keys)) if letter in rough}
    keys = (key for key in header.rough_keys if letters.issuperset(key))
    return [key for key in keys if key in rough] if text else []


def _read_csv(data: bytes, separator: str, width: int) -> tuple[list[pa.Array], dict[int, str]]:
    """The columns of the lines that have `width` fields, and the other lines by index."""
    misfits: dict[int, str] = {}

    def set_aside(row: csv.InvalidRow) -> str:
        misfits[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    # Arrow may let go of its input on a thread of its own, which must not need the interpreter.
    buffer = pa.allocate_buffer(len(data))
    memoryview(buffer).cast("B")[:] = data
    table = csv.read_csv(
        pa.BufferReader(buffer),
        # Rows are numbered only when there are no threads.
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(
            delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False, null_values=[]
        ),
    )
    return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns], misfits


def _usual_width(data: bytes, header: Header) -> int:
    """How many fields most lines have, empty trailing ones included. Only speed depends on it."""
    sample = data[: _SAMPLE_BYTES + 64 * header.width].splitlines()[:_SAMPLE_LINES]
    widths = Counter(
        len(fields)
        for line in sample
        if (fields := split_line(line.decode(errors="ignore"), header.separator))
        and len(fields) <= header.width + _MAX_PADDING
        and fits(fields, header)
    )
    return max(widths, key=widths.__getitem__, default=header.width)


def _indices_except(count: int, absent: dict[int, str]) -> pa.Array:
    if not absent:
        return pa.arange(0, count)
    present = bytearray(b"\1") * count
    for index in absent:
        present[index] = 0
    flags = pa.Array.from_buffers(pa.uint8(), count, [None, pa.py_buffer(present)])
    return pc.indices_nonzero(flags).view(pa.int64())


def _merge(columns: list[pa.Array], indices: pa.Array, odd: dict[int, Record]) -> list[pa.Array]:
    """Put the odd records among the parsed rows, leaving out rows whose index is null.

    Returns the columns, then the errors, the raw texts and the indices.
    """
    good = {index: record for index, record in odd.items() if isinstance(record, list)}
    bad = {index: record for index, record in odd.items() if isinstance(record, Malformed)}
    blank = [None] * (len(odd) - len(good) - len(bad))
    everything = pa.concat_arrays([indices, pa.array([*good, *bad, *blank], pa.int64())])
    # For each line, its place among the parsed rows, the good records and then the bad ones.
    places = pc.inverse_permutation(everything)
    kept = pc.indices_nonzero(places.is_valid()).view(pa.int64())
    places = places.drop_null()

    if good:
        columns = [
            pa.concat_arrays([column, pa.array(values, pa.string())])
            for column, values in zip(columns, zip(*good.values(), strict=True), strict=True)
        ]
    first_bad = pa.scalar(len(columns[0]), pa.int64())
    is_bad = pc.greater_equal(places, first_bad)
    nowhere = pa.scalar(None, pa.int64())
    value_places = pc.if_else(is_bad, nowhere, places)
    bad_places = pc.if_else(is_bad, pc.subtract(places, first_bad), nowhere)
    return [
        *(column.take(value_places) for column in columns),
        pa.array([record.error for record in bad.values()], pa.string()).take(bad_places),
        pa.array([record.raw for record in bad.values()], pa.string()).take(bad_places),
        kept,
    ]
