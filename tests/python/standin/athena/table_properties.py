"""The table properties that Athena accepts, and Trino's equivalents."""

import uuid
from typing import Any

from standin import table_buckets
from standin.athena.context import Context, Table, literal
from standin.athena.errors import RefusedError

ICEBERG_TUNING = {
    "compression_level",
    "optimize_rewrite_data_file_threshold",
    "optimize_rewrite_delete_file_threshold",
    "vacuum_max_metadata_files_to_keep",
    "vacuum_max_snapshot_age_seconds",
    "vacuum_min_snapshots_to_keep",
    "write_compression",
}
_ICEBERG = ICEBERG_TUNING | {"format", "is_external", "location", "partitioning", "table_type"}
_HIVE_PASSED_ON = {"bucket_count", "bucketed_by", "external_location", "partitioned_by"}
_HIVE = _HIVE_PASSED_ON | {
    *("compression_level", "field_delimiter", "format", "is_external", "orc_compression"),
    *("parquet_compression", "table_type", "write_compression"),
}
_ICEBERG_FORMATS = {"AVRO", "ORC", "PARQUET"}
_COMPRESSIONS = {"BZIP2", "DEFLATE", "GZIP", "LZ4", "LZO", "NONE", "SNAPPY", "ZLIB", "ZSTD"}
_DEFAULT_SNAPSHOT_SECONDS = 5 * 24 * 3600

# Trino 434 has nowhere to keep this. The key is the table's location, which outlives a rename.
_snapshot_seconds: dict[str, int] = {}


def check_known(properties: dict[str, Any], known: set[str]) -> None:
    if unknown := sorted(properties.keys() - known):
        raise RefusedError(f"Table properties [{', '.join(unknown)}] are not supported.")
    if str(properties.get("write_compression", "none")).upper() not in _COMPRESSIONS:
        raise RefusedError(f"Unsupported write_compression: {properties['write_compression']}")


def for_iceberg(properties: dict[str, Any], table: Table) -> dict[str, Any]:
    check_known(properties, _ICEBERG)
    if table.in_table_bucket:
        if "location" in properties:
            raise RefusedError("A location cannot be specified for a table in S3 Tables")
        if not table_buckets.is_table_name(table.name):
            raise RefusedError(f"{table.name} is not a valid name for a table in S3 Tables")
        location = f"s3://{table_buckets.STORAGE_BUCKET}/{uuid.uuid4()}"
    elif "location" in properties:
        location = str(properties["location"]).rstrip("/")
    else:
        raise RefusedError("A location must be specified for an Iceberg table")
    if properties.get("is_external", not table.in_table_bucket):
        raise RefusedError("An Iceberg table needs is_external = false")
    remember_retention(location, properties)
    translated = {"location": location, "format": _format(properties, _ICEBERG_FORMATS)}
    if "partitioning" in properties:
        translated["partitioning"] = properties["partitioning"]
    return translated


def for_hive(properties: dict[str, Any], context: Context) -> dict[str, Any]:
    check_known(properties, _HIVE)
    if not properties.get("is_external", True):
        raise RefusedError("A Hive table needs is_external = true")
    if "external_location" in properties and context.location_enforced:
        raise RefusedError(
            "The query has an 'external_location' property, but its workgroup enforces"
            " a centralized output location"
        )
    results = context.results["OutputLocation"].rstrip("/")
    translated = {
        "external_location": f"{results}/tables/{context.query.id}",
        "format": _format(properties, _ICEBERG_FORMATS | {"JSON", "TEXTFILE"}),
        **{name: value for name, value in properties.items() if name in _HIVE_PASSED_ON},
    }
    if "field_delimiter" in properties:
        translated["textfile_field_separator"] = properties["field_delimiter"]
    return translated


def clause(properties: dict[str, Any]) -> str:
    return f"with ({', '.join(f'{name} = {literal(value)}' for name, value in properties.items())})"


def remember_retention(location: str, properties: dict[str, Any]) -> None:
    if (seconds := properties.get("vacuum_max_snapshot_age_seconds")) is not None:
        if not str(seconds).isdecimal() or int(seconds) == 0:
            raise RefusedError("vacuum_max_snapshot_age_seconds must be a positive number")
        _snapshot_seconds[location] = int(seconds)


def retention_seconds(location: str) -> int:
    return _snapshot_seconds.get(location, _DEFAULT_SNAPSHOT_SECONDS)


def _format(properties: dict[str, Any], known: set[str]) -> str:
    name = str(properties.get("format", "parquet")).upper()
    if name not in known:
        raise RefusedError(f"Unsupported format for this type of table: {name}")
    return name
