"""A ruleset's text, and errors that point into it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rich.cells import cell_len

from assay.output.errors import CannotRun
from assay.output.terminal import printable

MOST_BYTES = 65 * 1024
_SHOWN_BEFORE, _SHOWN_AFTER = 60, 40


class Problem(Exception):
    """Something wrong at a place in the ruleset."""

    def __init__(self, message: str, at: int = 0) -> None:
        super().__init__(message)
        self.at = at


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise CannotRun(f"{path} is over 65 KB, the most that a ruleset may be. Split it.")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise CannotRun(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from error
        return cls(str(path), text.replace("\r\n", "\n").replace("\r", "\n"))

    def refusal(self, problems: Iterable[Problem]) -> CannotRun:
        return CannotRun("\n".join(self._shown(problem) for problem in problems))

    def _shown(self, problem: Problem) -> str:
        *above, before = self.text[: problem.at].split("\n")
        after = self.text[problem.at :].partition("\n")[0]
        place = f"{self.name}, line {len(above) + 1}, column {len(before) + 1}"
        if len(before) > _SHOWN_BEFORE:
            before = "..." + before[-_SHOWN_BEFORE:]
        if len(after) > _SHOWN_AFTER + _SHOWN_BEFORE - len(before):
            after = after[: _SHOWN_AFTER + _SHOWN_BEFORE - len(before)] + "..."
        before, after = (printable(part.replace("\t", " ")) for part in (before, after))
        return f"{place}: {problem}\n  {before}{after}\n  {' ' * cell_len(before)}^"
