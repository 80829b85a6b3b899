"""What a dataset declares about its files."""

import codecs
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

from glue_ingest.formats.names import exact_key, match_key

_NAME = re.compile(r"[a-z0-9][a-z0-9_]*")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", re.ASCII)


class SettingsError(ValueError):
    """The dataset's settings cannot be used to read any file."""


@dataclass(frozen=True)
class Column:
    name: str
    aliases: tuple[str, ...] = ()
    optional: bool = False
    since: str | None = None

    def is_required(self, landed_at: str) -> bool:
        # Both are UTC in ISO order, so they compare as text.
        return not self.optional and (self.since is None or landed_at >= self.since)


@dataclass(frozen=True)
class ForFiles:
    """The encoding of the files whose path matches `regex`, and that land from `since` on."""

    regex: str
    since: str
    encoding: str


@dataclass(frozen=True)
class Settings:
    dataset: str
    columns: tuple[Column, ...]
    encoding: str = "utf-8"
    fingerprint: str = ""
    for_files: tuple[ForFiles, ...] = ()

    def __post_init__(self) -> None:
        for encoding in (self.encoding, *(item.encoding for item in self.for_files)):
            try:
                # Unlike codecs.lookup, this also turns down codecs that are not for text.
                "a".encode(encoding)
            except (LookupError, ValueError):
                raise self._error(
                    f"`encoding: {encoding}` is not a known text encoding. "
                    "Use a name such as utf-8, windows-1252 or utf-16."
                ) from None
        if not self.columns:
            raise self._error("no columns are declared. List them under `columns`.")
        for column in self.columns:
            self._check(column)
        self.names_by_key()

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        columns = tuple(
            Column(
                name=column["name"],
                aliases=tuple(column.get("aliases") or ()),
                optional=bool(column.get("optional")),
                since=column.get("since"),
            )
            for column in fields["columns"]
        )
        return cls(
            dataset=fields["dataset"],
            columns=columns,
            encoding=fields.get("encoding") or "utf-8",
            fingerprint=fields.get("fingerprint") or "",
            for_files=tuple(ForFiles(**item) for item in fields.get("for_files", ())),
        )

    def for_file(self, path: str, landed_at: str) -> Self:
        """As they are for one file. The last item that takes it wins."""
        for item in reversed(self.for_files):
            if landed_at >= item.since and re.fullmatch(item.regex, path):
                return replace(self, encoding=item.encoding)
        return self

    @property
    def codec(self) -> str:
        """The encoding under one name, however it was spelt."""
        return codecs.lookup(self.encoding).name

    def names_by_key(self) -> dict[str, str]:
        """The declared column for each header that one matches, by `match_key`.

        Aliases such as `Price ($)` and `Price (€)` share a key, and so match only as spelt.
        """
        claims: dict[str, list[tuple[Column, str]]] = {}
        for column in self.columns:
            texts = {match_key(text): text for text in (column.name, *column.aliases)}
            for key, text in texts.items():
                claims.setdefault(key, []).append((column, text))
        for found in claims.values():
            for (first, _), (column, text) in combinations(found, 2):
                if not _is_spelt_apart(first, column, text):
                    raise self._error(
                        f"columns {first.name} and {column.name} both match the header "
                        f'"{text}", because case, spacing and punctuation are ignored. '
                        "Rename one, or remove the alias."
                    )
        return {key: found[0][0].name for key, found in claims.items() if len(found) == 1}

    def names_by_alias(self) -> dict[str, str]:
        """The declared column for each alias, by `exact_key`."""
        return {exact_key(text): column.name for column in self.columns for text in column.aliases}

    def _check(self, column: Column) -> None:
        if not _NAME.fullmatch(column.name):
            raise self._error(
                f'"{column.name}" cannot be a column name. Use a-z, 0-9 and _, without a '
                "leading _, and put the file's spelling under `aliases`."
            )
        if not all(isinstance(alias, str) and alias.strip() for alias in column.aliases):
            raise self._error(
                f"column {column.name} has an alias that is empty or not text. "
                "Remove it, or put it in quotes."
            )
        if column.since is not None and not _MOMENT.fullmatch(column.since):
            raise self._error(
                f"column {column.name} has `since: {column.since}`. "
                "Write it as YYYY-MM-DD HH:MM:SS, in UTC."
            )

    def _error(self, problem: str) -> SettingsError:
        return SettingsError(f"Dataset {self.dataset}: {problem}")


def _is_spelt_apart(one: Column, other: Column, text: str) -> bool:
    """Whether each has its own aliases for headers that match `text`."""
    ones, others = (
        {exact_key(alias) for alias in column.aliases if match_key(alias) == match_key(text)}
        for column in (one, other)
    )
    return bool(ones and others) and ones.isdisjoint(others)
