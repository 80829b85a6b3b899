"""A diff for a terminal, for a pull request's summary, or for a program."""

import re
import sys
from dataclasses import asdict

from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from assay.actions.diff.document import Grid, Line, Words, document
from assay.actions.diff.findings import Diff, Quoted
from assay.output.formats import as_text
from assay.output.terminal import out, printable

_STYLES = {"title": "bold", "heading": "bold", "lead": "cyan", "aside": "dim"}
_MARKS = {"title": "## {}", "heading": "### {}", "lead": "**{}**"}
# GitHub drops a step's summary that is over 1 MiB.
_MOST_MARKDOWN_BYTES = 1_000_000


def write_terminal(diff: Diff) -> None:
    indent, is_after_grid = 0, False
    for block in document(diff):
        if isinstance(block, Grid):
            if is_after_grid:
                out.print()
            _print(_terminal_grid(block), indent)
        else:
            if block.style in ("heading", "lead"):
                out.print()
            text = _text(block.words, _STYLES.get(block.style, ""))
            indent = {"heading": 0, "lead": 2}.get(block.style, indent if block.words else 0)
            _print(text, indent)
            indent = {"heading": 2, "lead": 4}.get(block.style, indent)
        is_after_grid = isinstance(block, Grid)


def _print(content: Text | Table, indent: int) -> None:
    for line in out.render_lines(Padding(content, (0, 0, 0, indent), expand=False), pad=False):
        text = Text.assemble(*((part.text, part.style or "") for part in line))
        text.rstrip()
        out.print(text)


def _text(words: Words, style: str = "") -> Text:
    return Text(printable("".join(words)), style)


def _terminal_grid(grid: Grid) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for name in grid.header:
        table.add_column(name, justify="right" if name in grid.numbers else "left", overflow="fold")
    for row in grid.rows:
        table.add_row(*map(_text, row))
    return table


def write_markdown(diff: Diff) -> None:
    room = _MOST_MARKDOWN_BYTES
    for block in document(diff):
        text = _markdown_line(block) if isinstance(block, Line) else _markdown_grid(block)
        room -= len(text.encode()) + 2
        if room < 0:
            sys.stdout.write("The rest does not fit in a summary. Use --format json for all.\n")
            return
        sys.stdout.write(f"{text}\n\n" if text else "")


def _markdown_line(line: Line) -> str:
    return _MARKS.get(line.style, "{}").format(_markdown(line.words))


def _markdown_grid(grid: Grid) -> str:
    rule = ["--:" if name in grid.numbers else "---" for name in grid.header]
    rows = [[_markdown(cell).replace("|", "\\|") for cell in row] for row in grid.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [grid.header, rule, *rows])


def _markdown(words: Words) -> str:
    return "".join(_code(word) if isinstance(word, Quoted) else word for word in words)


def _code(text: str) -> str:
    """Only in a code span does GitHub leave mentions, issue numbers and bare links alone."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def write_json(diff: Diff) -> None:
    found = {"differs": diff.differs, "data_differs": diff.data_differs} | asdict(diff)
    sys.stdout.write(as_text(found) + "\n")


FORMATS = {"table": write_terminal, "markdown": write_markdown, "json": write_json}
