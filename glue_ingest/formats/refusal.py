"""Why a file is refused whole, and the limits that it must stay within."""

MAX_RECORD_BYTES = 1 << 20
MAX_COLUMNS = 1_000
MAX_HEADER_ROW = 100
MAX_GZIP_RATIO = 200


class Refusal(Exception):
    """The file cannot be read. The message gives the place, the cause and the fix."""


class RowRefusal(Exception):
    """A refusal from code that does not count rows. The message follows "row 12"."""

    def at(self, row: int) -> Refusal:
        return Refusal(f"row {row} {self}")
