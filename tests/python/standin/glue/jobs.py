"""Glue's operations on job runs. moto keeps the jobs' definitions."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from moto.core.responses import ActionResult, PaginatedResult
from moto.glue.exceptions import GlueClientError
from moto.glue.responses import GlueResponse

from standin.glue.job_run import JobRun
from standin.state import State


class Jobs:
    def __init__(self, state: State, folder: Path) -> None:
        self._state = state
        self._folder = folder
        self._runs: dict[str, dict[str, JobRun]] = defaultdict(dict)

    def start_job_run(self, job: dict, request: dict) -> ActionResult:
        runs = self._runs[job["Name"]]
        limit = job["ExecutionProperty"].get("MaxConcurrentRuns", 1)
        if sum(run.active for run in runs.values()) >= limit:
            raise GlueClientError(
                "ConcurrentRunsExceededException", f"Concurrent runs exceeded for {job['Name']}"
            )
        run = JobRun(job, request, self._folder)
        runs[run.id] = run
        self._state.job_logs[run.id] = run.log
        return ActionResult({"JobRunId": run.id})

    def get_job_run(self, job: dict, request: dict) -> ActionResult:
        run = self._runs[job["Name"]].get(request["RunId"])
        if run is None:
            raise GlueClientError("EntityNotFoundException", "Job run not found")
        return ActionResult({"JobRun": run.describe()})

    def get_job_runs(self, job: dict, _request: dict) -> ActionResult:
        newest_first = reversed(self._runs[job["Name"]].values())
        return PaginatedResult({"JobRuns": [run.describe() for run in newest_first]})

    def batch_stop_job_run(self, job: dict, request: dict) -> ActionResult:
        stopped, errors = [], []
        for run_id in request["JobRunIds"]:
            entry: dict[str, Any] = {"JobName": job["Name"], "JobRunId": run_id}
            run = self._runs[job["Name"]].get(run_id)
            if run and run.active:
                run.stop()
                stopped.append(entry)
            else:
                code = "InvalidInputException" if run else "EntityNotFoundException"
                detail = {"ErrorCode": code, "ErrorMessage": "No such run is in progress"}
                errors.append({**entry, "ErrorDetail": detail})
        return ActionResult({"SuccessfulSubmissions": stopped, "Errors": errors})

    def stop_all(self) -> None:
        for runs in list(self._runs.values()):
            for run in list(runs.values()):
                run.stop()
                run.thread.join()


def install(state: State, folder: Path) -> Jobs:
    jobs = Jobs(state, folder)
    for name in ("start_job_run", "get_job_run", "get_job_runs", "batch_stop_job_run"):

        def handle(response: GlueResponse, name: str = name) -> ActionResult:
            job = response.glue_backend.get_job(response.params["JobName"]).as_dict()
            return getattr(jobs, name)(job, response.params)

        setattr(GlueResponse, name, handle)
    return jobs
