"""Deploying the Glue job's files, and running it."""

import io
import json
import time
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from botocore.exceptions import ClientError

import glue_ingest
from assay.aws.account import Account
from assay.aws.errors import with_fix
from assay.output.errors import CannotRun
from assay.output.terminal import Activity
from glue_ingest.bronze.clients import error_code
from glue_ingest.bronze.store import Store, write_bytes
from glue_ingest.glue.exchange import DEPLOYED_PATH, Deployed, Report, in_plain_words, report_path

_PACKAGE = Path(glue_ingest.__file__).parent
_POLL_SECONDS = 1
_BUSY_PAUSE_SECONDS = 3
_BUSY_MINUTES = 30
_IN_PROGRESS = ("STARTING", "RUNNING", "STOPPING", "WAITING")
_ENDINGS = {
    "STOPPED": "somebody stopped it.",
    "TIMEOUT": "it ran out of time. Give it more workers with `assay aws deploy --workers`.",
}


def upload_code(account: Account) -> None:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as package:
        for module in sorted(_PACKAGE.rglob("*.py")):
            package.writestr(module.relative_to(_PACKAGE.parent).as_posix(), module.read_bytes())
    assets = account.store("AssetsBucket")
    write_bytes(assets, "job/glue_ingest.zip", archive.getvalue())
    write_bytes(assets, "job/job.py", (_PACKAGE / "glue/job.py").read_bytes())


def upload_settings(account: Account, settings: Deployed) -> None:
    write_bytes(account.store("AssetsBucket"), DEPLOYED_PATH, settings.to_json())


def run(
    account: Account,
    datasets: list[str],
    activity: Activity,
    show_progress: Callable[[str, str, int, int], None],
) -> Report:
    """Run the job to its end. If this process dies first, the job carries on."""
    assets = account.store("AssetsBucket")
    glue, name = account.client("glue"), account.output("GlueJob")
    arguments = {"--datasets": ",".join(datasets), "--prefix": account.prefix}
    run_id = _start(glue, name, {key: text for key, text in arguments.items() if text}, activity)
    while True:
        state = glue.get_job_run(JobName=name, RunId=run_id)["JobRun"]
        content = _read(assets, report_path(run_id))
        report = Report.from_json(content) if content else Report()
        if state["JobRunState"] not in _IN_PROGRESS:
            break
        if report.progress:
            show_progress(*report.progress)
        else:
            activity.show(f"The Glue job is {state['JobRunState'].lower()}")
        time.sleep(_POLL_SECONDS)
    if state["JobRunState"] != "SUCCEEDED":
        raise CannotRun(_failure(name, state, report))
    return report


def is_running(account: Account) -> bool:
    """The newest runs come first."""
    runs = account.client("glue").get_job_runs(JobName=account.output("GlueJob"))["JobRuns"]
    return any(run["JobRunState"] in _IN_PROGRESS for run in runs)


def _read(assets: Store, path: str) -> bytes | None:
    try:
        with assets.open(path) as file:
            return file.read()
    except FileNotFoundError:
        return None
    except PermissionError as error:
        raise CannotRun(with_fix(in_plain_words(error))) from error


def check_deployed(account: Account, settings: Deployed) -> None:
    deployed = json.loads(_read(account.store("AssetsBucket"), DEPLOYED_PATH) or "{}")
    if deployed == asdict(settings):
        return
    theirs, ours = deployed.get("datasets", {}), settings.datasets
    if changed := sorted(name for name in theirs | ours if theirs.get(name) != ours.get(name)):
        problem = (
            f"this project reads {', '.join(changed)} with other settings (columns, aliases, "
            "encoding or format) than those deployed to the Glue job."
        )
    else:
        problem = "the Glue job was deployed by another version of Assay, or for another database."
    raise CannotRun(f"{problem} Nothing was landed. Run `assay aws deploy`, then run this again.")


def _start(glue: Any, name: str, arguments: dict[str, str], activity: Activity) -> str:
    """The job has one slot, which stays taken for some seconds after a run has ended."""
    activity.show("Starting the Glue job")
    deadline = time.monotonic() + 60 * _BUSY_MINUTES
    while time.monotonic() < deadline:
        try:
            return str(glue.start_job_run(JobName=name, Arguments=arguments)["JobRunId"])
        except ClientError as error:
            if error_code(error) != "ConcurrentRunsExceededException":
                raise
        activity.show("Waiting for an earlier run of the Glue job to end")
        time.sleep(_BUSY_PAUSE_SECONDS)
    raise CannotRun(
        f"the Glue job {name} has been busy with an earlier run for {_BUSY_MINUTES} minutes. "
        "Let that finish, or stop it in the Glue console, then run again: nothing is lost."
    )


def _failure(name: str, state: dict[str, Any], report: Report) -> str:
    ending = state["JobRunState"]
    cause = report.error or _ENDINGS.get(ending) or state.get("ErrorMessage") or ending
    return (
        f"{with_fix(f'the Glue job did not finish: {cause}')}\n"
        "The tables are as they were, and the next run carries on with what is left to land.\n"
        f"Its logs are in the Glue console, under the job {name}, run {state['Id']}."
    )
