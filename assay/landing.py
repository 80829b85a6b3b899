"""Landing every dataset's inbox, on this machine."""

from dataclasses import dataclass, field
from functools import partial

from assay.dataset import Dataset
from assay.errors import CannotRun
from assay.project import Project
from assay.terminal import Activity, counted
from glue_ingest.inbox import is_dropping
from glue_ingest.land import Landing, land
from glue_ingest.manifest import BronzeError
from glue_ingest.settings import Settings, SettingsError
from glue_ingest.store import LocalStore


@dataclass
class Arrivals:
    landings: dict[str, Landing] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)
    """What is in the inbox and in no dataset's folder."""

    def notes(self) -> list[str]:
        notes = [
            f"inbox/{name} was not landed: only a dataset's own folder, inbox/<dataset>/, is read."
            for name in self.strays
        ]
        for dataset, landing in self.landings.items():
            notes += [f"inbox/{dataset}/{path} {reason}" for path, reason in landing.skipped]
            if landing.reread:
                files = counted(len(landing.reread), "file")
                notes.append(f"{files} of {dataset} read again from the kept bytes.")
            if new := landing.new_columns:
                notes.append(
                    f"{new[0].source_file} has {counted(len(new), 'new column')}, kept in "
                    f"bronze_{dataset} only: {', '.join(column.name for column in new)}."
                )
        return notes


def reader_settings(dataset: Dataset) -> Settings:
    try:
        return Settings.from_dict(dataset.reader)
    except SettingsError as error:
        raise CannotRun(f"{dataset.file}: {error}") from error


def land_datasets(project: Project, datasets: list[Dataset], activity: Activity) -> Arrivals:
    inbox, bronze = project.root / "inbox", project.root / "bronze"
    settings = {dataset.name: reader_settings(dataset) for dataset in datasets}
    arrivals = Arrivals()
    for name in settings:
        try:
            arrivals.landings[name] = land(
                settings[name],
                LocalStore(inbox / name),
                LocalStore(bronze / name),
                progress=partial(_show_progress, activity, name),
            )
        except BronzeError as error:
            raise CannotRun(f"bronze/{name}: {error}") from error
    arrivals.strays = sorted(
        entry.name
        for entry in inbox.glob("*")
        if entry.name not in settings and not is_dropping(entry.name)
    )
    return arrivals


def _show_progress(activity: Activity, dataset: str, stage: str, done: int, total: int) -> None:
    activity.show(f"Landing {dataset}: {stage} {total / 1e6:,.1f} MB", done, total)
