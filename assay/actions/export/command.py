"""`assay export`, and the same step of `assay run --export`."""

from collections.abc import Iterator

import pyarrow as pa

from assay.actions.export.choice import QUALITY, choose
from assay.actions.export.files import Table, write_files
from assay.actions.export.folder import CURRENT, Export
from assay.dbt.dataset import Dataset
from assay.dbt.session import DbtSession
from assay.output.errors import CannotRun
from assay.output.terminal import activity, counted, say
from assay.output.wording import listed
from assay.project import Project, open_project
from assay.results.builds import Node, build_status, read_nodes, touched_since_build
from assay.results.deliveries import read_deliveries
from assay.warehouse import Warehouse, open_warehouse, quoted


def export(target: str | None, request: Export) -> None:
    project = open_project(target)
    request.check(project)
    with project.lock():
        with activity() as doing:
            dbt = DbtSession(project, doing)
            datasets, nodes = dbt.datasets(), read_nodes(dbt)
        # A file that waits is in no table but dq_deliveries, and does not hold the others back.
        touched = touched_since_build(project, nodes)
        if faults := build_status(nodes, has_waiting=True, touched=touched).faults():
            lines = [f"{title}: {names}" for title, names in faults]
            heading = "nothing was exported, as not everything is built and tested."
            raise CannotRun("\n".join([heading, *lines, f"Use `assay run{project.target_flag}`."]))
        for note in write_export(project, dbt, datasets, nodes, request):
            say(note)


def write_export(
    project: Project,
    dbt: DbtSession,
    datasets: list[Dataset],
    nodes: dict[str, Node],
    request: Export,
) -> list[str]:
    """Returns what to tell the user. The caller holds the lock, and has found `nodes` sound."""
    models = choose(nodes, [dataset.name for dataset in datasets])
    chosen = [model for model in models if request.with_rejected or not model.may_hold_rejected]

    def tables(warehouse: Warehouse) -> Iterator[Table]:
        for done, model in enumerate(chosen):
            doing.show(f"Exporting {model.name}", done, len(chosen))
            is_discreet = model.name in QUALITY and not request.with_rejected
            causes = _causes(warehouse, datasets) if model.name == "dq_deliveries" else {}
            reader = _read(warehouse, model.relation)
            batches = (_with_reasons(batch, causes) if is_discreet else batch for batch in reader)
            yield Table(model.name, reader.schema, batches)

    with request.draft() as draft, activity() as doing:
        with open_warehouse(project) as warehouse:
            listing, notes = write_files(draft, request.form, tables(warehouse))
        # Plain dbt takes no lock.
        if read_nodes(dbt) != nodes:
            raise CannotRun("dbt changed the tables while they were read. Export again.")
        request.publish(project, draft, build_status(nodes, has_waiting=True).last_run, listing)
    expected = {f"rejected_{dataset.name}" for dataset in datasets}
    if left_out := [m.name for m in models if m not in chosen and m.name not in expected]:
        notes.append(f"Not exported, as they may hold rejected rows: {listed(left_out)}.")
    return [*notes, f"Exported {counted(len(listing), 'table')} to {request.folder / CURRENT}."]


def _read(warehouse: Warehouse, relation: str) -> pa.RecordBatchReader:
    """No format has DuckDB's intervals, so they go as text, as Athena's do."""
    reader = warehouse.arrow(f"select * from {relation}")
    if names := [quoted(field.name) for field in reader.schema if pa.types.is_interval(field.type)]:
        reader.close()
        texts = ", ".join(f"cast({name} as varchar) as {name}" for name in names)
        return warehouse.arrow(f"select * replace ({texts}) from {relation}")
    return reader


def _causes(warehouse: Warehouse, datasets: list[Dataset]) -> dict[str, str | None]:
    return {d.delivery_id: d.cause for each in datasets for d in read_deliveries(warehouse, each)}


def _with_reasons(batch: pa.RecordBatch, reasons: dict[str, str | None]) -> pa.RecordBatch:
    """A reason can quote a rejected row. These, by delivery, do not."""
    index = batch.schema.get_field_index("reason")
    field = batch.schema.field(index)
    texts = [reasons.get(id_) for id_ in batch["delivery_id"].to_pylist()]
    return batch.set_column(index, field, pa.array(texts, field.type))
