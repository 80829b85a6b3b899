"""`assay withdraw` and `assay release`."""

import getpass

from assay.building import report_build
from assay.dataset import Dataset
from assay.dbt_session import DbtSession
from assay.decisions import Action, in_force, record
from assay.deliveries import find_delivery
from assay.errors import CannotRun
from assay.landing import Arrivals
from assay.project import Project, open_project
from assay.terminal import activity, say
from assay.warehouse import fetch, literal, open_warehouse
from glue_ingest.manifest import Manifest, read_manifests

_DONE = {"withdraw": "withdrawn", "release": "released"}


def decide(
    action: Action, names: tuple[str, ...], target: str | None, *, undo: bool, reason: str | None
) -> int:
    project = open_project(target)
    if not project.owns_bronze:
        raise CannotRun("every target shares production's decisions. Add --target prod.")
    with project.lock():
        with activity() as doing:
            dbt = DbtSession(project, doing)
            datasets = dbt.datasets()
            manifests = [m for d in datasets for m in read_manifests(project.bronze(d.name))]
            chosen = list(dict.fromkeys(find_delivery(manifests, name) for name in names))
            # All are checked before any is recorded.
            due = [d for d in chosen if _is_due(project, datasets, d, action, undo=undo)]
            for delivery in due:
                bronze, by = project.bronze(delivery.dataset), _user(project)
                record(bronze, delivery.delivery_id, action, is_undo=undo, by=by, reason=reason)
            outcomes = dbt.build(full_refresh=False)

        for delivery in chosen:
            state = "is no longer" if undo else "is" if delivery in due else "was already"
            say(
                (delivery.source_file, "bold"),
                f" ({delivery.delivery_id}) {state} {_DONE[action]}.",
            )
        if not undo:
            ids = " ".join(delivery.delivery_id for delivery in chosen)
            say(("To reverse it: ", "dim"), f"assay {action} --undo {ids}{project.target_flag}")
        say()
        return report_build(project, datasets, Arrivals(), outcomes, dbt.notes)


def _user(project: Project) -> str:
    if project.aws:
        return str(project.aws.client("sts").get_caller_identity()["Arn"])
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "a user with no name"


def _is_due(
    project: Project, datasets: list[Dataset], delivery: Manifest, action: Action, *, undo: bool
) -> bool:
    """Whether there is anything to record. A decision that makes no sense is refused."""
    id_, decided = delivery.delivery_id, in_force(project.bronze(delivery.dataset))
    name = f"{delivery.source_file} ({id_})"
    if undo:
        if (id_, action) not in decided:
            raise CannotRun(f"{name} is not {_DONE[action]}, so there is nothing to undo.")
        return True
    if action == "release" and (id_, "withdraw") in decided:
        raise CannotRun(f"{name} is withdrawn. To bring it back: assay withdraw --undo {id_}")
    if (id_, action) in decided:
        return False
    if action == "release" and (status := _status(project, datasets[0], id_)) != "held":
        fix = {
            None: "Run `assay run` first, to see whether it is held, and why.",
            "refused": f"Fix the file or the YAML, or leave it out: assay withdraw {id_}",
            "published": "A release lifts a hold, never a rejection.",
        }.get(status, "")
        raise CannotRun(f"{name} is {status or 'not judged yet'}, not held. {fix}".strip())
    return True


def _status(project: Project, dataset: Dataset, delivery_id: str) -> str | None:
    sql = f"select status from {dataset.tables['deliveries']} where delivery_id = "
    with open_warehouse(project) as warehouse:
        found = fetch(warehouse, sql + literal(delivery_id))
    return found[0]["status"] if found else None
