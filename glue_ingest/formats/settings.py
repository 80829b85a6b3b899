"""What a dataset declares about its files."""

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import combinations
from typing import Any, Self

from glue_ingest.formats.names import exact_key, match_key
from glue_ingest.formats.refusal import quote

_LAYOUT = (
    "encoding",
    "header",
    "above_header",
    "separator",
    "escape",
    "short_rows",
    "sheet",
    "records",
    "members",
)
_SIGN = re.compile(r'(?![\0\r\n"a-zA-Z0-9])[\0-\x7f]')
_NAME = re.compile(r"[a-z0-9][a-z0-9_]*")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", re.ASCII)


class SettingsError(ValueError):
    """The dataset's settings cannot be used to read any file."""

    def __init__(self, dataset: str, problem: str, setting: str = "") -> None:
        super().__init__(dataset, problem, setting)
        self.dataset, self.problem, self.setting = dataset, problem, setting

    def __str__(self) -> str:
        return (
            f"Dataset {self.dataset}: {f'`{self.setting}` ' if self.setting else ''}{self.problem}"
        )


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
    """What differs for the files whose path matches `regex`, and that land from `since` on."""

    regex: str
    since: str
    layout: Mapping[str, Any]


@dataclass(frozen=True)
class Settings:
    dataset: str
    columns: tuple[Column, ...]
    encoding: str = "utf-8"
    fingerprint: str = ""
    for_files: tuple[ForFiles, ...] = ()
    header: bool = True
    above_header: str = "refuse"
    separator: str | None = None
    escape: str | None = None
    short_rows: str = "reject"
    sheet: str | None = None
    records: str | bool | None = None
    members: Sequence[str] = ()

    def __post_init__(self) -> None:
        try:
            # Unlike codecs.lookup, this also turns down codecs that are not for text.
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise self._error(
                f"{self.encoding} is not a known text encoding. "
                "Use a name such as utf-8, windows-1252 or utf-16.",
                "encoding",
            ) from None
        for name, char in {"separator": self.separator, "escape": self.escape}.items():
            if char is not None and not (_SIGN.fullmatch(char) and self.separator != self.escape):
                raise self._error(
                    f"is {quote(char)}, and must be one ASCII character that is not a letter, a "
                    "digit or a quote, and has no other use.",
                    name,
                )
        for item in self.for_files:
            replace(self, for_files=(), **item.layout)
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
            fingerprint=fields.get("fingerprint") or "",
            for_files=tuple(
                ForFiles(item["regex"], item["since"], layout_in(item))
                for item in fields.get("for_files", ())
            ),
            **layout_in(fields),
        )

    def for_file(self, path: str, landed_at: str) -> Self:
        """As they are for one file. Of the items that take it, the later wins."""
        layout: dict[str, Any] = {}
        for item in self.for_files:
            if landed_at >= item.since and re.fullmatch(item.regex, path):
                layout |= item.layout
        return replace(self, for_files=(), **layout) if layout else self

    def for_mended_rows(self) -> Self:
        """A file from `assay rejects` is laid out in its own way, whatever the supplier's is."""
        return replace(self, header=True, escape=None, short_rows="reject", sheet=None)

    def required(self, landed_at: str) -> list[str]:
        return [column.name for column in self.columns if column.is_required(landed_at)]

    def takes(self, member: str) -> bool:
        """Whether a zip's member belongs. A glob matches its path, or the end after a slash."""
        return not self.members or any(
            matches(member, glob) or matches(member, f"*/{glob}") for glob in self.members
        )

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

    def _error(self, problem: str, setting: str = "") -> SettingsError:
        return SettingsError(self.dataset, problem, setting)


def layout_in(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Those of these settings that say how a file is laid out."""
    layout = {name: fields[name] for name in _LAYOUT if fields.get(name) is not None}
    if str(layout.get("separator")).lower() in ("tab", "\\t"):
        layout["separator"] = "\t"
    return layout


def matches(name: str, glob: str) -> bool:
    name, glob = name.casefold(), glob.casefold()
    return name == glob or fnmatchcase(name, glob)


def _is_spelt_apart(one: Column, other: Column, text: str) -> bool:
    """Whether each has its own aliases for headers that match `text`."""
    ones, others = (
        {exact_key(alias) for alias in column.aliases if match_key(alias) == match_key(text)}
        for column in (one, other)
    )
    return bool(ones and others) and ones.isdisjoint(others)
