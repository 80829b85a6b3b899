"""The logs and faults that the services share, and the control API over them."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from standin.control import Call, Query


@dataclass
class Fault:
    kind: str
    error: str
    scope: str
    contains: str
    times: int
    service: str = ""
    operation: str = "*"
    made_by: str = "client"

    def covers(self, call: Call) -> bool:
        return (
            self.service == call.service
            and self.operation in ("*", call.operation)
            and self.made_by == call.made_by
        )


@dataclass
class State:
    calls: list[Call] = field(default_factory=list)
    queries: dict[str, Query] = field(default_factory=dict)
    job_logs: dict[str, Path] = field(default_factory=dict)
    _delays: dict[str, float] = field(default_factory=dict)
    _faults: list[Fault] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def take_fault(self, kind: str, text: str, call: Call | None = None) -> Fault | None:
        """Use up one turn of the first fault that matches."""
        with self._lock:
            for fault in self._faults:
                armed = fault.kind == kind and fault.times > 0
                matches = fault.scope in text and fault.contains in text
                if armed and matches and (call is None or fault.covers(call)):
                    fault.times -= 1
                    return fault
        return None

    def delay_of(self, query: Query) -> float:
        return sum(delay for scope, delay in self._delays.items() if scope in searchable(query))

    def querying_keys(self) -> list[str]:
        return sorted({q.access_key for q in list(self.queries.values()) if q.state == "RUNNING"})

    def control(self, action: str, arguments: dict[str, Any]) -> Any:
        """Answer one request from `standin.control`."""
        match action, arguments:
            case "calls", _:
                return _matching(list(self.calls), **arguments)
            case "queries", _:
                return _matching(list(self.queries.values()), **arguments)
            case "job_log", {"run_id": run_id}:
                return self.job_logs[run_id].read_text(errors="replace")
            case "delay", {"scope": scope, "seconds": seconds}:
                self._delays |= {scope: seconds}
                return None
            case "inject", _:
                with self._lock:
                    self._faults.append(Fault(**arguments))
                    return len(self._faults) - 1
            case "remaining", {"fault": index}:
                return self._faults[index].times
            case "clear", {"fault": index}:
                self._faults[index].times = 0
                return None
        raise ValueError(f"unknown control request {action}")


def _matching(entries: list[Call] | list[Query], scope: str, contains: str) -> list[dict]:
    return [vars(e) for e in entries if scope in (text := searchable(e)) and contains in text]


def searchable(entry: Call | Query) -> str:
    """The text in which a scope's name and `contains` are looked for."""
    if isinstance(entry, Query):
        return " ".join([entry.access_key, entry.workgroup, entry.database, entry.sql])
    return " ".join([entry.access_key, *map(str, entry.resource.values())])
