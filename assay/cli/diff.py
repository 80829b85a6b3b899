"""The command line of `assay diff`."""

import os

import click

from assay.cli.options import target_option, values_option
from assay.output.privacy import shows_values


@click.command()
@click.option("--base", required=True, metavar="REF", help="The branch, tag or commit to compare.")
@target_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "markdown", "json"]),
    default="table",
    show_default=True,
)
@click.option(
    "--examples",
    type=click.IntRange(0, 1000),
    default=10,
    show_default=True,
    help="The most rows in each list. With 0, only counts and totals show.",
)
@values_option("Quote the values in rows, besides their keys. On, except in Markdown and in CI.")
@click.option("--vars", "variables", metavar="YAML", help="dbt variables for both builds.")
def diff(
    base: str,
    target: str | None,
    form: str,
    examples: int,
    variables: str | None,
) -> None:
    """Show what a change does to the data.

    Builds REF and the working tree over the same Bronze, away from the real tables. Exits with 0
    whether or not they differ.
    """
    from assay.actions.diff.command import diff
    from assay.actions.diff.findings import Detail

    values = shows_values(by_default=form != "markdown")
    # Keys and the names of groups are values too.
    detail = Detail(0 if os.environ.get("CI") and not values else examples, values)
    diff(base, target, form, detail, variables)
