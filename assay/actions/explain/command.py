"""`assay explain`."""

import csv
import io
from functools import partial
from typing import Any

from assay.dbt.dataset import Dataset
from assay.dbt.session import DbtSession
from assay.output.errors import CannotRun
from assay.output.terminal import activity, counted, say
from assay.project import open_project
from assay.project.bronze_views import update_bronze_views
from assay.results.deliveries import Delivery, current_snapshot, read_deliveries
from assay.results.jinja import ask
from assay.warehouse import Warehouse, fetch, literal, open_warehouse, quoted

_MOST_VERSIONS = 200

Row = dict[str, Any]


def explain(name: str, key: tuple[str, ...], target: str | None) -> None:
    project = open_project(target)
    with activity() as doing:
        dbt = DbtSession(project, doing)
        dataset = dbt.dataset(name)
        _check_key(dataset, key)
        sql = ask(dbt, "rows_of_key", name=name, key=list(key))
    update_bronze_views(project, f"bronze_{name}")
    with open_warehouse(project) as warehouse:
        versions = fetch(warehouse, sql)
        shown = versions[-_MOST_VERSIONS:]
        records = _records(warehouse, dataset, shown)
        deliveries = {d.delivery_id: d for d in read_deliveries(warehouse, dataset)}

    verdict_of = partial(_verdict, deliveries)
    is_published = any(verdict_of(version)[0] == "accepted" for version in versions)
    where = f"is {'' if is_published else 'not '}in silver_{name}"
    found = f"It is on {counted(len(versions), 'row')}." if versions else "No delivery has it."
    say((", ".join(key), "bold"), f" {where}. {found}")
    if current := current_snapshot(dataset, list(deliveries.values())):
        say(f"The current snapshot is {current.source_file} ({current.delivery_id}).")
    if len(shown) < len(versions):
        say(f"The last {len(shown)} follow.")
    for version in shown:
        verdict, style, why = verdict_of(version)
        delivery = deliveries[version["delivery_id"]]
        say()
        say(
            f"{delivery.source_file}, row {version['source_row']}",
            ("  " + "; ".join([delivery.delivery_id, *delivery.remarks]), "dim"),
        )
        say("  ", records[version["delivery_id"], version["source_row"]])
        say("  ", (verdict, style), f": {why}" if why else "")
        if version["warnings"]:
            say("  ", ("warnings", "yellow"), f": {', '.join(version['warnings'])}")
    refused = [delivery for delivery in deliveries.values() if delivery.status == "refused"]
    if refused and not is_published:
        files = ", ".join(f"{d.source_file} ({d.delivery_id})" for d in refused[-5:])
        say()
        say(f"It may be in a file that was refused, and so not searched: {files}.")


def _check_key(dataset: Dataset, key: tuple[str, ...]) -> None:
    if not dataset.key:
        raise CannotRun(
            f"{dataset.name} has no key to look rows up by. Set `key` in {dataset.file}, or search "
            f"bronze_{dataset.name} and rejected_{dataset.name} with `assay query`."
        )
    if len(key) != len(dataset.key):
        wanted = " ".join(column.upper() for column in dataset.key)
        raise CannotRun(
            f"give one value for each column of the key: assay explain {dataset.name} {wanted}"
        )


def _verdict(deliveries: dict[str, Delivery], version: Row) -> tuple[str, str, str]:
    """What became of a row, a style to show that in, and why."""
    delivery, failure = deliveries[version["delivery_id"]], version["failure_reason"]
    if not delivery.counts:
        verb = "has the" if delivery.status == "duplicate" else "was"
        fault = f"; also invalid: {failure}" if failure else ""
        return delivery.status, "dim", f"its delivery {verb} {delivery.reason}{fault}"
    if failure:
        return "rejected", "red", failure
    if delivery.status == "held":
        return "held", "yellow", delivery.reason or ""
    if remover := deliveries.get(version.get("removed_by", "")):
        return "removed", "yellow", f"the snapshot {remover.source_file} does not have this key"
    if version["key_outcome"] == "duplicate":
        return (
            "duplicate",
            "dim",
            (
                "a later snapshot supersedes it"
                if delivery.is_superseded
                else "a copy of the accepted row, or a version that it supersedes"
            ),
        )
    return "accepted", "green", "its newer rows are invalid" * delivery.is_superseded


def _records(
    warehouse: Warehouse, dataset: Dataset, versions: list[Row]
) -> dict[tuple[str, int], str]:
    """The rows' text from Bronze, as CSV in the order of the declared columns."""
    if not versions:
        return {}
    deliveries = ", ".join({literal(version["delivery_id"]) for version in versions})
    rows = ", ".join({str(version["source_row"]) for version in versions})
    columns = ", ".join(map(quoted, dataset.file_columns))
    _, found = warehouse.query(
        f"select _delivery_id, _source_row, _raw_record, {columns} from bronze_{dataset.name} "
        f"where _delivery_id in ({deliveries}) and _source_row in ({rows})"
    )
    records = {}
    for delivery, row, raw_record, *cells in found:
        line = io.StringIO()
        csv.writer(line).writerow(cells)
        records[delivery, row] = raw_record or line.getvalue().removesuffix("\r\n")
    return records
