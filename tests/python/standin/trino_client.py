"""The part of Trino's client protocol that the Athena front needs."""

import http.client
import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit


class TrinoError(Exception):
    """A failed query. The message starts with Trino's name for the error, as Athena's does."""


class StoppedError(Exception):
    """The query was cancelled at the caller's wish."""


@dataclass
class Result:
    columns: list[dict] = field(default_factory=list)
    rows: list[list] = field(default_factory=list)
    update_count: int | None = None


@dataclass(frozen=True)
class Trino:
    port: int

    def run(
        self,
        sql: str,
        catalog: str = "",
        schema: str = "",
        prepared: str = "",
        keep_going: Callable[[dict], bool] = lambda _statistics: True,
    ) -> Result:
        """Run `sql` to its end. It can refer to the query in `prepared` as `prepared`."""
        headers = {
            "X-Trino-User": "athena",
            "X-Trino-Time-Zone": "UTC",
            "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
            "X-Trino-Catalog": catalog,
            "X-Trino-Schema": schema,
        }
        if prepared:
            headers["X-Trino-Prepared-Statement"] = f"prepared={quote(prepared, safe='')}"
        result = Result()
        page = self._request("POST", "/v1/statement", sql.encode(), headers)
        while True:
            wanted = keep_going(page["stats"])
            if error := page.get("error"):
                raise TrinoError(f"{error['errorName']}: {error.get('message')}")
            result.columns = page.get("columns", result.columns)
            result.rows += page.get("data", [])
            result.update_count = page.get("updateCount", result.update_count)
            if "nextUri" not in page:
                return result
            path = urlsplit(page["nextUri"]).path
            if not wanted:
                self._request("DELETE", path)
                raise StoppedError
            page = self._request("GET", path)

    def _request(
        self, method: str, path: str, body: bytes | None = None, headers: dict | None = None
    ) -> dict:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            text = response.read()
        if response.status >= 300:
            raise TrinoError(f"GENERIC_INTERNAL_ERROR: HTTP {response.status} {text[:200]!r}")
        # Doubles stay text, so that they keep Java's spelling, which is Athena's too.
        return json.loads(text or "{}", parse_float=str)
