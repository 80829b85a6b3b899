"""Taking the stack's roles for a smoke test, and checking what they get done."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from botocore.exceptions import ClientError

from assay.actions.aws import maintenance
from assay.aws.account import Account
from assay.output.errors import CannotRun
from assay.output.formats import as_text
from assay.project.profiles import Target
from assay.warehouse.athena import Athena
from glue_ingest.bronze.clients import describe, error_code
from glue_ingest.bronze.s3 import S3Store


@dataclass(frozen=True)
class Roles:
    production: Account
    analyst: Account
    report: Account
    gold_reader: Account


def take_roles(owner: Account, schema: str) -> Roles:
    """Each with a target that is like its real one, but for the test's `schema`."""
    silver, assets = owner.output("SilverBucket"), owner.output("AssetsBucket")

    def take(role: str, folder: str = "prod", **own: str) -> Account:
        settings = {k: v for k, v in owner.target.settings.items() if "assume_role" not in k}
        settings |= {
            "database": "awsdatacatalog",
            "schema": schema,
            "s3_data_dir": f"s3://{silver}/{folder}/",
            "s3_data_naming": "schema_table_unique",
            "s3_staging_dir": f"s3://{assets}/results/{folder}/{schema}/",
        }
        target = Target(owner.target.name, settings | own | _keys(owner, role))
        return Account(owner.project, target, owner.prefix)

    project = owner.project.lower()
    return Roles(
        take("ProductionRole"),
        take("AnalystRole", "dev", schema=f"{project}_dev{schema.removeprefix(project)}"),
        take("ReportRole", work_group=owner.newer_output("ReportWorkGroup")),
        take("GoldReaderRole", work_group=owner.newer_output("GoldWorkGroup")),
    )


def _keys(owner: Account, role: str) -> dict[str, str]:
    """They last an hour."""
    arn = owner.newer_output(role)
    try:
        taken = owner.client("sts").assume_role(RoleArn=arn, RoleSessionName="assay-smoke")
    except ClientError as error:
        if error_code(error) != "AccessDenied":
            raise
        raise CannotRun(
            f"{describe(error)}\nThe smoke test works as each of the stack's roles. Run it as "
            f"somebody who is allowed sts:AssumeRole on {arn}."
        ) from error
    return {
        "aws_access_key_id": taken["Credentials"]["AccessKeyId"],
        "aws_secret_access_key": taken["Credentials"]["SecretAccessKey"],
        "aws_session_token": taken["Credentials"]["SessionToken"],
    }


def expect(athena: Athena, subject: str, sql: str, wanted: list[str]) -> None:
    found = [", ".join(map(as_text, row)) for row in athena.query(sql)[1]]
    if found != wanted:
        lines = [f"the smoke test failed. {subject} has:", *found, "It should have:", *wanted]
        raise CannotRun("\n".join(lines))


def expect_compaction(account: Account, table: str) -> None:
    """VACUUM succeeds even when it may not delete, so look for a file that it has deleted."""
    entry = account.client("glue").get_table(DatabaseName=account.target.get("schema"), Name=table)
    location = entry["Table"]["StorageDescriptor"]["Location"]
    folder = urlsplit(location)
    store = S3Store(folder.netloc, f"{folder.path.strip('/')}/", account.client("s3"))
    athena = Athena(account)
    athena.execute(f"alter table {table} set tblproperties ('vacuum_max_snapshot_age_seconds'='1')")
    before = {file.path for file in store.list()}
    maintenance.compact(athena, table)
    if before <= {file.path for file in store.list()}:
        raise CannotRun(
            f"the smoke test failed: VACUUM deleted no old file in {location}, so tables would "
            "grow for ever. Check that the bucket's policy, and your organisation's, let the "
            "production role use s3:DeleteObject there."
        )
