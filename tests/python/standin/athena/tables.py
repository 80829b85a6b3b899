"""Hive-style DDL that creates and drops tables."""

import contextlib

from standin import hive_types
from standin.athena import column_types, hive_grammar, table_properties
from standin.athena.context import Context, Plan, quoted
from standin.athena.errors import RefusedError
from standin.athena.tokens import Cursor

_PARQUET = "org.apache.hadoop.hive.ql.io.parquet"
# Input format, output format and default SerDe.
_STORAGE = {
    "textfile": (
        "org.apache.hadoop.mapred.TextInputFormat",
        "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
        "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
    ),
    "parquet": (
        f"{_PARQUET}.MapredParquetInputFormat",
        f"{_PARQUET}.MapredParquetOutputFormat",
        f"{_PARQUET}.serde.ParquetHiveSerDe",
    ),
}
HIVE_PROPERTIES = {"classification", "comment", "has_encrypted_data", "skip.header.line.count"}


def create_external(cursor: Cursor, context: Context) -> Plan:
    glue = context.glue
    tolerated = [glue.exceptions.AlreadyExistsException] if cursor.accept("if not exists") else []
    table = hive_grammar.table(cursor, context)
    if table.in_table_bucket:
        raise RefusedError("CREATE EXTERNAL TABLE is not supported for S3 Tables")
    columns = hive_grammar.columns(cursor)
    description = cursor.string() if cursor.accept("comment") else ""
    keys = hive_grammar.columns(cursor) if cursor.accept("partitioned by") else []
    storage = _storage(cursor)
    properties = hive_grammar.properties(cursor) if cursor.accept("tblproperties") else {}
    table_properties.check_known(properties, HIVE_PROPERTIES)
    cursor.expect_end()
    definition = {
        "Name": table.name,
        "Description": description,
        "TableType": "EXTERNAL_TABLE",
        "Parameters": {"EXTERNAL": "TRUE", **properties},
        "PartitionKeys": keys,
        "StorageDescriptor": {"Columns": columns, **storage},
    }

    def run() -> None:
        with contextlib.suppress(*tolerated):
            glue.create_table(**table.in_glue, TableInput=definition)

    return Plan("DDL", "CREATE_TABLE", run)


def create_iceberg(cursor: Cursor, context: Context) -> Plan:
    head = "create table if not exists" if cursor.accept("if not exists") else "create table"
    table = hive_grammar.table(cursor, context)
    context.check_writable(table)
    columns = iceberg_columns(hive_grammar.columns(cursor))
    properties: dict = {"is_external": False}
    if cursor.accept("partitioned by"):
        properties["partitioning"] = cursor.listed(lambda: _partition_field(cursor))
    if cursor.accept("location"):
        properties["location"] = cursor.string()
    given = hive_grammar.properties(cursor) if cursor.accept("tblproperties") else {}
    cursor.expect_end()
    table_properties.check_known(given, table_properties.ICEBERG_TUNING | {"format", "table_type"})
    if given.get("table_type", "iceberg" if table.in_table_bucket else "").lower() != "iceberg":
        raise RefusedError("CREATE TABLE needs EXTERNAL, or 'table_type' = 'ICEBERG'")
    clause = table_properties.clause(table_properties.for_iceberg(properties | given, table))

    def run() -> None:
        column_types.check_iceberg(columns)
        listed = ", ".join(f"{quoted(name)} {kind}" for name, kind in columns)
        context.run(f"{head} {table.iceberg_sql} ({listed}) {clause}")

    return Plan("DDL", "CREATE_TABLE", run)


def drop(cursor: Cursor, context: Context) -> Plan:
    head = "drop table if exists" if cursor.accept("if exists") else "drop table"
    table = hive_grammar.table(cursor, context)
    cursor.expect_end()
    return Plan("DDL", "DROP_TABLE", lambda: context.run(f"{head} {table.sql}"))


def iceberg_columns(columns: list[dict[str, str]]) -> list[tuple[str, str]]:
    return [(column["Name"], hive_types.to_iceberg(column["Type"])) for column in columns]


def _storage(cursor: Cursor) -> dict:
    serde = cursor.string() if cursor.accept("row format serde") else None
    options = hive_grammar.properties(cursor) if cursor.accept("with serdeproperties") else {}
    stored_as = cursor.take("word").text if cursor.accept("stored as") else "textfile"
    if stored_as not in _STORAGE:
        raise RefusedError(f"The stand-in does not know STORED AS {stored_as}")
    input_format, output_format, default_serde = _STORAGE[stored_as]
    cursor.expect("location")
    return {
        "Location": cursor.string(),
        "InputFormat": input_format,
        "OutputFormat": output_format,
        "SerdeInfo": {"SerializationLibrary": serde or default_serde, "Parameters": options},
    }


def _partition_field(cursor: Cursor) -> str:
    def argument() -> str:
        is_number = cursor.peek().text.isdecimal()
        return cursor.identifier() if is_number else quoted(hive_grammar.name(cursor))

    for transform in ("bucket", "day", "hour", "month", "truncate", "year"):
        if cursor.at(f"{transform} ("):
            cursor.expect(transform)
            # DDL puts the number first, and Trino the column.
            return f"{transform}({', '.join(reversed(cursor.listed(argument)))})"
    return argument()
