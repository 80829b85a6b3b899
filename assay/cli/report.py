"""`assay report`."""

from pathlib import Path

import click

from assay.cli.options import target_option, values_option


@click.command()
@target_option
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, resolve_path=True, path_type=Path),
    help="Write a copy to share here. report.html in the project, if left out.",
)
@values_option("Show raw values. They are left out of a copy made with --out or in CI.")
@click.option(
    "--no-profile", is_flag=True, help="Leave out the profiles, which read all of silver."
)
@click.option("--open", "opens", is_flag=True, help="Open the report in a browser.")
def report(target: str | None, out: Path | None, no_profile: bool, opens: bool) -> None:
    """Write an HTML page that says whether today's data can be trusted."""
    from assay.actions.report.command import report

    written = report(target, out=out, with_profiles=not no_profile)
    if opens:
        click.launch(str(written))
