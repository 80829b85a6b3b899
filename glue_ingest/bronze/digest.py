"""What a delivery's records are, however its file spelt them."""

import hashlib
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from glue_ingest.formats.names import ROW_NAME


class Digest:
    """Each column is hashed apart, so that neither their order nor a table's length matters."""

    def __init__(self, columns: Iterable[str]) -> None:
        names = sorted([*columns, "_raw_record"])
        self._hashes = {name: (hashlib.sha256(), hashlib.sha256()) for name in names}
        self._mends: set[str] = set()

    def add(self, table: pa.Table) -> pa.Table:
        for name, (lengths, texts) in self._hashes.items():
            for cells in filter(len, table[name].chunks):
                if name == "_raw_record" and cells.null_count < len(cells):
                    cells = pc.replace_substring_regex(cells, '[,;|\t"]', "")
                # Changing a file's line ends changes those inside its quotes too.
                if b"\r" in (text := _text(cells)):
                    cells = pc.replace_substring_regex(cells, "\r\n?", "\n")
                    text = _text(cells)
                texts.update(text)
                lengths.update(pc.binary_length(cells).fill_null(-1).buffers()[1][: 4 * len(cells)])
        if ROW_NAME in self._hashes:
            named = pc.extract_regex(table[ROW_NAME], r"^(?P<id>\w+-[0-9]{6}):[0-9]+$")
            self._mends.update(row["id"] for row in named.drop_null().to_pylist())
        return table

    @property
    def sha256(self) -> str:
        parts = [f"{name} {a.hexdigest()} {b.hexdigest()}" for name, (a, b) in self._hashes.items()]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()

    @property
    def mends(self) -> tuple[str, ...]:
        """The deliveries whose rows it names."""
        return tuple(sorted(self._mends))


def _text(cells: pa.StringArray) -> bytes:
    _, offsets, data = cells.buffers()
    ends = memoryview(offsets).cast("i")
    return bytes(data[ends[cells.offset] : ends[cells.offset + len(cells)]]) if data else b""
