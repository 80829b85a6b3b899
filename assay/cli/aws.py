"""The `assay aws` command line."""

import re

import click

# Each option of `deploy`, by the template's parameter.
_PARAMETERS = {
    "ExistingBronzeBucket": "bronze_bucket",
    "ExistingSilverBucket": "silver_bucket",
    "ExistingGoldBucket": "gold_bucket",
    "ExistingAssetsBucket": "assets_bucket",
    "ExistingWorkGroup": "work_group",
    "KmsKeyArn": "kms_key",
    "GitHubRepository": "github_repository",
    "GitHubBranch": "github_branch",
    "Workers": "workers",
    "AlarmEmail": "alarm_email",
}


def _address(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text and not re.fullmatch(r"[^@\s,;<>]+@[^@\s,;<>]+\.[^@\s,;<>]+", text.strip()):
        raise click.BadParameter("give one address, such as data@example.com, or '' for none.")
    return text and text.strip()


@click.group()
def aws() -> None:
    """Set up, check, maintain and remove the project on AWS."""


@aws.command()
@click.option("--bronze-bucket", metavar="NAME", help="An existing bucket for inbox and Bronze.")
@click.option("--silver-bucket", metavar="NAME", help="An existing bucket for judged rows.")
@click.option("--gold-bucket", metavar="NAME", help="An existing bucket for production's gold.")
@click.option("--assets-bucket", metavar="NAME", help="An existing bucket for code and results.")
@click.option("--work-group", metavar="NAME", help="An existing Athena workgroup.")
@click.option("--kms-key", metavar="ARN", help="A KMS key to encrypt the buckets with.")
@click.option("--github-repository", metavar="OWNER/NAME", help="Whose workflows may take roles.")
@click.option("--github-branch", metavar="NAME", help="Where production runs from. First: main.")
@click.option(
    "--alarm-email",
    metavar="ADDRESS",
    callback=_address,
    help="Who is told of held or refused deliveries. '' for nobody.",
)
@click.option("--workers", type=click.IntRange(2), help="The Glue job's workers. First: 2.")
@click.option(
    "--scan-limit-gb", type=click.FloatRange(0.01), help="The most a query may scan. First: 100."
)
def deploy(scan_limit_gb: float | None, **options: str | int | None) -> None:
    """Create or update the stack, and give the Glue job the datasets' settings.

    An option that is left out keeps the value that it was last deployed with.
    """
    from assay.actions.aws.command import deploy

    given = {parameter: options[option] for parameter, option in _PARAMETERS.items()}
    given["ScanLimitBytes"] = round(scan_limit_gb * 1e9) if scan_limit_gb else None
    deploy({name: str(value) for name, value in given.items() if value is not None})


@aws.command()
@click.option("--read-only", is_flag=True, help="For the report role, which has its own workgroup.")
def env(read_only: bool) -> None:
    """Print the variables that plain dbt needs, for `eval`."""
    from assay.actions.aws.command import env

    env(is_read_only=read_only)


@aws.command()
def smoke() -> None:
    """Run the example through the stack and its roles, apart from your data, and clean up."""
    from assay.actions.aws.smoke import smoke

    smoke()


@aws.command()
@click.option("--target", "-t", default="prod", show_default=True, help="An Athena target.")
def compact(target: str) -> None:
    """Merge the Iceberg tables' small files, and expire old snapshots."""
    from assay.actions.aws.command import compact

    compact(target)


@aws.command()
@click.option("--target", "-t", required=True, help="ci or dev.")
def drop_schema(target: str) -> None:
    """Drop a pull request's schema, or your own, with its files."""
    from assay.actions.aws.command import drop_schema

    drop_schema(target)


@aws.command()
@click.option("--delete-data", is_flag=True, help="Also delete the buckets and databases.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def destroy(delete_data: bool, yes: bool) -> None:
    """Delete the stack. The data is kept, unless you say otherwise."""
    from assay.actions.aws.command import destroy

    destroy(delete_data=delete_data, is_confirmed=yes)
