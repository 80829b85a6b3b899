"""What `assay deliver` says of a file. It travels with the file, as its metadata."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote

_FORMAT_VERSION = "1"


@dataclass(frozen=True)
class Note:
    sha256: str
    """The file's. Other bytes may later take its path."""
    modified_ns: int
    by: str
    why: str | None

    def as_metadata(self) -> dict[str, str]:
        return {
            "assay-format-version": _FORMAT_VERSION,
            "assay-sha256": self.sha256,
            "assay-modified-ns": str(self.modified_ns),
            "assay-delivered-by": quote(self.by),
            "assay-delivered-why": quote(self.why or ""),
        }

    @classmethod
    def of(cls, metadata: Mapping[str, str], sha256: str) -> Self | None:
        modified = metadata.get("assay-modified-ns", "")
        if metadata.get("assay-sha256") != sha256 or not (
            modified.isdecimal() and len(modified) < 20
        ):
            return None
        by, why = (unquote(metadata.get(f"assay-delivered-{part}", "")) for part in ("by", "why"))
        return cls(sha256, int(modified), by, why or None)
