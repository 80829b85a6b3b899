"""Gives moto's Glue catalog the fields, limits, pages and locking of the real one."""

import base64
import functools
import json
import uuid
from collections.abc import Callable
from typing import Any

from moto.core.responses import ActionResult, EmptyResult
from moto.glue.exceptions import GlueClientError
from moto.glue.models import FakePartition, FakeTable, GlueBackend, glue_backends
from moto.glue.responses import GlueResponse

from standin import calls, hive_types, table_buckets
from standin.clients import TRINO_KEY

_LENGTH_LIMITS = {
    "batch_create_partition": ("PartitionInputList", 100),
    "batch_delete_partition": ("PartitionsToDelete", 25),
    "batch_delete_table": ("TablesToDelete", 100),
    "batch_get_partition": ("PartitionsToGet", 1000),
    "batch_update_partition": ("Entries", 100),
    "get_partitions": ("Expression", 2048),
}
_PAGES = {
    "get_databases": ("DatabaseList", 100),
    "get_partitions": ("Partitions", 1000),
    "get_table_versions": ("TableVersions", 100),
    "get_tables": ("TableList", 100),
}
_OPENX = "org.openx.data.jsonserde.JsonSerDe"
_VIEW_PREFIX = "/* Presto View: "
# What is left of each listing, by its token. An offset would skip an item after another's deletion.
_unsent: dict[str, list] = {}


def install() -> None:
    GlueResponse.glue_backend = property(_backend)
    GlueResponse.update_table = _update_table
    _wrap(FakeTable, "as_dict", _complete_table)
    _wrap(FakePartition, "as_dict", _complete_partition)
    _wrap(GlueResponse, "batch_get_partition", _with_unprocessed_keys)
    _wrap(GlueResponse, "create_database", _with_namespace_rules)
    for name, (field, limit) in _LENGTH_LIMITS.items():
        _wrap(GlueResponse, name, functools.partial(_limited, field, limit))
    for name, (field, size) in _PAGES.items():
        _wrap(GlueResponse, name, functools.partial(_paged, field, size))
    for name in ("get_table", "get_tables"):
        _wrap(GlueResponse, name, _with_customer_type)
    _wrap(GlueResponse, "get_table", _without_openx)
    # Trino asks for column statistics even when they are switched off.
    for verb in ("get", "update", "delete"):
        for noun in ("table", "partition"):
            setattr(GlueResponse, f"{verb}_column_statistics_for_{noun}", _no_statistics)


def _wrap(owner: type, name: str, wrapper: Callable) -> None:
    original = getattr(owner, name)
    setattr(owner, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))


def _in_table_bucket(response: GlueResponse) -> bool:
    return table_buckets.is_catalog(response.params.get("CatalogId", "").partition(":")[2])


def _backend(response: GlueResponse) -> GlueBackend:
    account = response.current_account
    catalog_id = response.params.get("CatalogId", account)
    if _in_table_bucket(response):
        return _table_bucket_backend(response.region, catalog_id)
    if catalog_id != account:
        raise GlueClientError("EntityNotFoundException", f"Catalog {catalog_id} not found.")
    return glue_backends[account][response.region]


@functools.cache
def _table_bucket_backend(region: str, catalog_id: str) -> GlueBackend:
    return GlueBackend(region, catalog_id)


def _with_namespace_rules(original: Callable, response: GlueResponse) -> ActionResult:
    name = response.params["DatabaseInput"]["Name"]
    if _in_table_bucket(response) and not table_buckets.is_namespace_name(name):
        raise GlueClientError("InvalidInputException", f"{name} is not a valid namespace name.")
    return original(response)


def _with_customer_type(original: Callable, response: GlueResponse) -> ActionResult:
    answer = original(response)
    if _in_table_bucket(response) and calls.signer(response.normalized_request)[0] != TRINO_KEY:
        for table in answer.result.get("TableList") or filter(None, [answer.result.get("Table")]):
            table["TableType"] = "customer"
    return answer


def _without_openx(original: Callable, response: GlueResponse) -> ActionResult:
    """Athena reads such a table, but AWS warns that it can add, lose or null rows."""
    answer = original(response)
    serde = answer.result["Table"]["StorageDescriptor"].get("SerdeInfo", {})
    is_query = calls.signer(response.normalized_request)[0] == TRINO_KEY
    if is_query and serde.get("SerializationLibrary") == _OPENX:
        raise GlueClientError("InvalidInputException", "The OpenX SerDe can give wrong rows.")
    return answer


def _update_table(response: GlueResponse) -> ActionResult:
    request = response.params
    table = response.glue_backend.get_table(request["DatabaseName"], request["TableInput"]["Name"])
    version = table.as_dict()["VersionId"]
    # Iceberg's optimistic locking rests on this check.
    if request.get("VersionId", version) != version:
        raise GlueClientError("ConcurrentModificationException", "The table has been modified.")
    table.update(request["TableInput"])
    if request.get("SkipArchive"):
        table.delete_version(version)
    return EmptyResult()


def _limited(field: str, limit: int, original: Callable, response: GlueResponse) -> ActionResult:
    if len(response.params.get(field) or ()) > limit:
        raise GlueClientError(
            "ValidationException", f"{field} must have length less than or equal to {limit}"
        )
    return original(response)


def _paged(field: str, limit: int, original: Callable, response: GlueResponse) -> ActionResult:
    size = response.params.get("MaxResults", limit)
    if size > limit:
        raise GlueClientError(
            "ValidationException", f"MaxResults must be less than or equal to {limit}"
        )
    token = response.params.get("NextToken")
    items = _unsent[token] if token else original(response).result[field]
    if len(items) <= size:
        return ActionResult({field: items})
    token = uuid.uuid4().hex
    _unsent[token] = items[size:]
    return ActionResult({field: items[:size], "NextToken": token})


def _with_unprocessed_keys(original: Callable, response: GlueResponse) -> ActionResult:
    return ActionResult({**original(response).result, "UnprocessedKeys": []})


def _no_statistics(_response: GlueResponse) -> ActionResult:
    return ActionResult({"ColumnStatisticsList": [], "Errors": []})


def _complete_partition(original: Callable, *args: Any, **kwargs: Any) -> dict:
    partition = original(*args, **kwargs)
    return {**partition, "StorageDescriptor": _storage(partition)}


def _complete_table(original: Callable, *args: Any, **kwargs: Any) -> dict:
    table = original(*args, **kwargs)
    storage = _storage(table)
    # Athena records an Iceberg table's location and a view's columns, and Trino does not.
    if metadata := table.get("Parameters", {}).get("metadata_location"):
        storage.setdefault("Location", metadata.rpartition("/metadata/")[0])
    if (text := table.get("ViewOriginalText", "")).startswith(_VIEW_PREFIX):
        view = json.loads(base64.b64decode(text.removeprefix(_VIEW_PREFIX).removesuffix(" */")))
        if [column["Name"] for column in storage.get("Columns", [])] == ["dummy"]:
            storage["Columns"] = [
                {"Name": column["name"], "Type": hive_types.to_hive(column["type"])}
                for column in view["columns"]
            ]
    return {**table, "StorageDescriptor": storage}


def _storage(entry: dict) -> dict:
    return {"NumberOfBuckets": 0, "Compressed": False, **entry.get("StorageDescriptor", {})}
