"""Options that several commands share."""

from collections.abc import Callable

import click

from assay.output.privacy import ask_for_values

target_option = click.option(
    "--target", "-t", help="A target of the dbt profile. Its default, if left out."
)


def _ask_for_values(_context: click.Context, _option: click.Parameter, wanted: bool | None) -> None:
    if wanted is not None:
        ask_for_values(wanted)


def values_option(
    help: str = "Quote values from the data. On, unless CI is set.",
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--values/--no-values",
        default=None,
        expose_value=False,
        callback=_ask_for_values,
        help=help,
    )


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """How to read a loose file. They are the fields of `assay.actions.sample.options.Options`."""
    encoding = click.option(
        "--encoding", metavar="NAME", help="A file's, such as windows-1252. UTF-8, if left out."
    )
    date_order = click.option(
        "--date-order",
        metavar="[COLUMN=]ORDER",
        multiple=True,
        help="dmy, mdy or ymd, for one column or for all whose dates leave it open.",
    )
    decimal_mark = click.option(
        "--decimal-mark",
        metavar="[COLUMN=]MARK",
        multiple=True,
        help="A point or a comma, for one column or for all whose numbers leave it open.",
    )
    return encoding(date_order(decimal_mark(command)))


composites_option = click.option(
    "--composites",
    type=click.Choice(["columns", "rows"]),
    default="columns",
    show_default=True,
    help="Judge each side of an `or` on the whole file, as Glue does, or row by row.",
)


def named_values(
    _context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    """The values of an option that takes NAME=VALUE, by name."""
    named: dict[str, str] = {}
    for text in given:
        name, _, value = text.partition("=")
        if not (name and value):
            raise click.BadParameter(f"write {text} as {option.metavar}.")
        if named.setdefault(name, value) != value:
            raise click.BadParameter(f"{name} is given twice.")
    return named
