"""What spares the next run work: a run's result, and a hash of each thing that decided it.

Each hash is taken before the run reads that thing, so a change made meanwhile counts as new.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from assay.actions.run import inputs
from assay.actions.run.problems import with_stale_feeds
from assay.dbt.dataset import Dataset
from assay.project import Project
from assay.project.state import LAST_RUN, state_of
from assay.results.answers import RunResult

if TYPE_CHECKING:
    from assay.dbt.session import DbtSession, Outcome

_UNDONE = ("failed", "behind", "untested", "erasure")


@dataclass(frozen=True)
class Settled:
    """The last run, which left nothing undone. The code and the tables are as they were then."""

    datasets: list[Dataset]
    nodes: list[str]
    bronze: dict[str, str]


class Receipt:
    """A run goes through these methods in their order, and holds the lock throughout."""

    def __init__(self, project: Project, select: Sequence[str]) -> None:
        self._project, self._state, self._select = project, state_of(project), sorted(set(select))
        project.prepare_packages()
        self._new: dict[str, Any] = {
            "select": self._select,
            "code": inputs.of_code(project),
            "inbox": inputs.of_inbox(project),
        }
        last = self._state.read(LAST_RUN)
        is_current = last.get("code") == self._new["code"] and last["warehouse"] == (
            inputs.of_warehouse(project, last["schemas"])
        )
        self._last = last if is_current else {}

    def last_result(self) -> RunResult | None:
        """The last run's, if a run now could only give it again."""
        last = self._last
        if (
            last.get("select") not in ([], self._select)
            or last["reads_outside"]
            or last["inbox"] != self._new["inbox"]
            or last["bronze"] != inputs.of_bronze(self._project)
        ):
            return None
        result = RunResult.repeated(last["result"])
        # Only a run can say which of the whole project's problems a selection answers for.
        if last["select"] != self._select and result.exit_code:
            return None
        return with_stale_feeds(result, {d["name"]: d["freshness"] for d in last["datasets"]})

    def settled(self) -> Settled | None:
        last = self._last
        if last.get("select") != self._select or not last["is_settled"]:
            return None
        return Settled(
            list(map(Dataset.from_dict, last["datasets"])), last["nodes"], last["bronze"]
        )

    def begin(self) -> None:
        """A run that does not finish leaves no receipt."""
        self._state.write(LAST_RUN, {})

    def has_same_code(self) -> bool:
        return bool(self._new["code"] == inputs.of_code(self._project))

    def landed(self) -> dict[str, str]:
        """The hash of each dataset's Bronze."""
        bronze = self._new["bronze"] = inputs.of_bronze(self._project)
        return bronze

    def built(self, dbt: "DbtSession", outcomes: list["Outcome"]) -> None:
        schemas = dbt.schemas()
        self._new |= {
            "schemas": schemas,
            "warehouse": inputs.of_warehouse(self._project, schemas),
            "nodes": [outcome.id for outcome in outcomes],
            "reads_outside": any(outcome.reads_outside for outcome in outcomes),
            "is_settled": all(outcome.status != "skipped" for outcome in outcomes),
        }

    def keep(self, result: RunResult, datasets: list[Dataset]) -> None:
        # A skipped file can become readable with no sign of it in the inbox.
        is_whole = result.error is None and all(p.kind != "skipped" for p in result.problems)
        if is_whole and self._new["warehouse"] and self.has_same_code():
            problems = [problem for problem in result.problems if problem.kind != "export"]
            self._new["is_settled"] &= all(problem.kind not in _UNDONE for problem in problems)
            self._new["datasets"] = list(map(asdict, datasets))
            self._new["result"] = asdict(replace(result, notes=[], problems=problems))
            self._state.write(LAST_RUN, self._new)
