"""`assay aws smoke`: the example, through the deployed job and Athena, apart from real data."""

import os
import tempfile
import uuid
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path

import yaml

from assay.aws import job, removal
from assay.aws.account import Account
from assay.commands.init import write_project
from assay.commands.run import run_project
from assay.dbt_session import DbtSession
from assay.errors import CannotRun
from assay.formats import as_text
from assay.landing import job_settings
from assay.project import PRODUCTION, Project, find_project, open_project
from assay.terminal import activity, say
from assay.warehouse import open_warehouse
from glue_ingest.store import write_bytes

# Corrects the order that had no total, changes another, and adds one.
_SECOND_DELIVERY = b"""\
order_id,ordered_at,restaurant,campus_zone,order_total,delivery_minutes,status
O1007,2026-08-20 18:15:00,Curry Corner,West,13.00,40,delivered
O1001,2026-08-20 11:05:00,Green Bowl,North,12.50,22,cancelled
O1012,2026-08-21 12:00:00,Sushi Spot,South,20.00,30,delivered
"""
_FIRST_GOLD = [
    "Curry Corner, West, 2, 31.25, 27.0",
    "Green Bowl, North, 2, 22.25, 20.0",
    "Pizza Lab, East, 2, 39.50, 33.0",
    "Sushi Spot, South, 1, 24.00, 27.0",
]
_SECOND_GOLD = [
    "Curry Corner, West, 3, 44.25, 31.3",
    "Green Bowl, North, 1, 9.75, 18.0",
    "Pizza Lab, East, 2, 39.50, 33.0",
    "Sushi Spot, South, 2, 44.00, 28.5",
]


def smoke() -> None:
    real = open_project(PRODUCTION)
    trial_id = uuid.uuid4().hex[:8]
    with ExitStack() as cleanup:
        root = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        cleanup.enter_context(chdir(root))
        trial = _trial_project(real, root, trial_id)
        account = trial.account()
        # The job has one slot, and a production run should be told who has it.
        cleanup.enter_context(real.lock())
        cleanup.callback(_remove, trial)
        account.client("glue").create_database(DatabaseInput={"Name": trial.bronze_schema})
        with activity() as doing:
            job.upload_settings(account, job_settings(trial, DbtSession(trial, doing).datasets()))

        inbox = account.store("BronzeBucket", "inbox/orders/")
        for name, content, gold in (
            ("orders.csv", (root / "inbox/orders/orders.csv").read_bytes(), _FIRST_GOLD),
            ("corrections.csv", _SECOND_DELIVERY, _SECOND_GOLD),
        ):
            say((f"Delivering {name} to {trial.name}", "bold"))
            write_bytes(inbox, name, content)
            _check(trial, run_project(trial, full_refresh=False), gold)
            say()
    say(("The smoke test passed, and its files and tables are deleted.", "bold green"))


def _trial_project(real: Project, root: Path, trial_id: str) -> Project:
    name = f"{real.name.lower()}_smoke_{trial_id}"
    write_project(root, name, empty=False)
    target = real.target.settings | {
        "database": "awsdatacatalog",
        "schema": name,
        "s3_data_dir": _url(real.account(), "SilverBucket", f"smoke/{trial_id}/"),
        "s3_staging_dir": _url(real.account(), "AssetsBucket", f"smoke/{trial_id}/results/"),
    }
    profile = {name: {"target": PRODUCTION, "outputs": {PRODUCTION: target}}}
    (root / "profiles.yml").write_text(yaml.safe_dump(profile), encoding="utf-8")
    os.environ.update(DBT_PROFILES_DIR=str(root), DBT_PROFILE=name)
    trial = find_project(PRODUCTION)
    return replace(trial, aws=Account(real.name, trial.target, prefix=f"smoke/{trial_id}/"))


def _url(account: Account, bucket: str, prefix: str) -> str:
    return f"s3://{account.output(bucket)}/{prefix}"


def _check(trial: Project, exit_code: int, wanted: list[str]) -> None:
    if exit_code:
        raise CannotRun("the smoke test failed: the example should need no attention.")
    with open_warehouse(trial) as warehouse:
        _, rows = warehouse.query("select * from gold_restaurant_metrics order by restaurant")
        found = [", ".join(map(as_text, row)) for row in rows]
    if found != wanted:
        lines = ["the smoke test failed. Gold has:", *found, "It should have:", *wanted]
        raise CannotRun("\n".join(lines))


def _remove(trial: Project) -> None:
    account = trial.account()
    for database in (trial.name, trial.bronze_schema):
        removal.drop_database(account.client("glue"), database)
    folders = dict.fromkeys(["BronzeBucket", "SilverBucket", "AssetsBucket"], account.prefix)
    for bucket, prefix in (folders | {"GoldBucket": f"{trial.name}/"}).items():
        removal.delete_files(account.client("s3"), account.output(bucket), prefix, versions=True)
