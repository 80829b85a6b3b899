"""The statements that Athena reads with Trino's grammar. Their queries go on as written."""

from typing import Any

from standin import table_buckets
from standin.athena import column_types, limits, merges, table_properties
from standin.athena.context import Context, Plan, Table
from standin.athena.errors import RefusedError
from standin.athena.tokens import Cursor
from standin.trino_client import Result, StoppedError

QUERY_STARTS = ("select", "with", "values", "(")
_NOT_IN_VIEWS = {"$bucket", "$file_modified_time", "$file_size", "$partition"}


def select(cursor: Cursor, context: Context) -> Plan:
    limits.check_query(cursor.tokens)

    def run() -> Result:
        result = context.run(cursor.text(0))
        if context.over_scan_limit:
            raise StoppedError
        return result

    return Plan("DML", "SELECT", run)


def explain(cursor: Cursor, context: Context) -> Plan:
    cursor.accept("analyze")
    _query(cursor)
    return select(cursor, context)._replace(substatement_type="EXPLAIN")


def write(cursor: Cursor, context: Context) -> Plan:
    """INSERT, UPDATE, DELETE and MERGE."""
    limits.check_query(cursor.tokens)
    verb = cursor.tokens[0].text.upper()
    table = context.table(cursor.dotted_name())
    context.check_writable(table)

    def run() -> Result:
        if verb != "INSERT":
            entry = context.iceberg_entry(table, verb)
            if verb == "MERGE":
                merges.check(cursor.tokens, entry)
        return _count_only(context.run(cursor.text(0)))

    return Plan("DML", verb, run)


def create_table_as(cursor: Cursor, context: Context) -> Plan:
    limits.check_query(cursor.tokens)
    head = "create table if not exists" if cursor.accept("if not exists") else "create table"
    table = context.table(cursor.dotted_name())
    context.check_writable(table)
    properties = dict(cursor.listed(lambda: _property(cursor))) if cursor.accept("with") else {}
    cursor.expect("as")
    ending = [token.text for token in cursor.tokens[-3:]]
    suffix = 3 if ending == ["with", "no", "data"] else 2 if ending[1:] == ["with", "data"] else 0
    query = _query(cursor, last=-1 - suffix)

    if _is_iceberg(properties, table):
        target, check = table.iceberg_sql, column_types.check_iceberg
        translated = table_properties.for_iceberg(properties, table)
    else:
        target, check = table.sql, column_types.check_hive
        translated = table_properties.for_hive(properties, context)
    sql = f"{head} {target} {table_properties.clause(translated)} as {cursor.text(cursor.position)}"

    def run() -> Result:
        check(context.output_columns(query))
        return _count_only(context.run(sql))

    return Plan("DDL", "CREATE_TABLE_AS_SELECT", run)


def create_view(cursor: Cursor, context: Context) -> Plan:
    limits.check_query(cursor.tokens)
    if context.table(cursor.dotted_name()).in_table_bucket:
        raise RefusedError("CREATE VIEW is not supported for S3 Tables")
    cursor.expect("as")
    query = _query(cursor)
    for token in cursor.tokens:
        if token.kind == "quoted" and token.value in _NOT_IN_VIEWS:
            raise RefusedError(f"{token.text} is not supported in views")
        if token.kind == "quoted" and table_buckets.is_catalog(token.value):
            raise RefusedError("AWS does not document views over S3 Tables")

    def run() -> None:
        column_types.check_hive(context.output_columns(query))
        context.run(cursor.text(0))

    return Plan("DDL", "CREATE_VIEW", run)


def drop_view(cursor: Cursor, context: Context) -> Plan:
    limits.check_query(cursor.tokens)
    cursor.accept("if exists")
    context.table(cursor.dotted_name())
    cursor.expect_end()
    return Plan("DDL", "DROP_VIEW", lambda: context.run(cursor.text(0)))


def _query(cursor: Cursor, last: int = -1) -> str:
    if cursor.peek().text not in QUERY_STARTS:
        raise cursor.unexpected()
    return cursor.text(cursor.position, last)


def _is_iceberg(properties: dict[str, Any], table: Table) -> bool:
    known = ("iceberg",) if table.in_table_bucket else ("hive", "iceberg")
    table_type = str(properties.get("table_type", known[0])).lower()
    if table_type not in known:
        raise RefusedError(f"Unsupported table_type in {table.catalog}: {table_type}")
    return table_type == "iceberg"


def _property(cursor: Cursor) -> tuple[str, Any]:
    name = cursor.identifier()
    cursor.expect("=")
    if cursor.accept("array"):
        return name, [] if cursor.accept("[ ]") else cursor.listed(cursor.string, "[]")
    token = cursor.peek()
    if token.text in ("true", "false"):
        return name, cursor.take("word").text == "true"
    if token.text.isdecimal():
        return name, int(cursor.take("word").text)
    return name, cursor.string()


def _count_only(result: Result) -> Result:
    return Result(result.columns, [], result.update_count)
