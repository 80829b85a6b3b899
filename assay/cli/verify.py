"""`assay verify`."""

import sys

import click

from assay.cli.options import target_option, values_option


@click.command()
@target_option
@values_option()
def verify(target: str | None) -> None:
    """Check Bronze and the tables against their hashes and the ledger. Changes nothing."""
    from assay.actions.verify.command import verify

    sys.exit(verify(target))
