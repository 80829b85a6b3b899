"""The `assay rules` command line."""

from pathlib import Path

import click

from assay.cli.options import composites_option, named_values, target_option


@click.group()
def rules() -> None:
    """Bring rules in from AWS Glue Data Quality."""


@rules.command("import")
@click.argument("dataset")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--ref",
    "references",
    metavar="ALIAS=MODEL",
    multiple=True,
    callback=named_values,
    help="The model, seed or source that a reference in the rules stands for.",
)
@composites_option
@target_option
def import_(
    dataset: str, file: Path, references: dict[str, str], composites: str, target: str | None
) -> None:
    """Write a DQDL file's rules into a dataset's YAML.

    Run it again after editing the file. Your own rules and comments are left alone.
    """
    from assay.actions.rules.command import import_file

    import_file(dataset, file, target, references=references, composites=composites)
