"""ALTER TABLE, OPTIMIZE and VACUUM."""

from collections.abc import Callable

from standin.athena import column_types, hive_grammar, table_properties, tables
from standin.athena.context import Context, Plan, Table, is_iceberg, quoted
from standin.athena.errors import RefusedError
from standin.athena.tokens import Cursor

Action = Callable[[], None]


def alter_table(cursor: Cursor, context: Context) -> Plan:
    table = hive_grammar.table(cursor, context)
    for phrase, substatement, parse in (
        ("rename to", "ALTER_TABLE_RENAME", _rename),
        ("add columns", "ALTER_TABLE_ADD_COLUMN", _add_columns),
        ("drop column", "ALTER_TABLE_DROP_COLUMN", _drop_column),
        ("change column", "ALTER_TABLE_CHANGE_COLUMN", _change_column),
        ("set tblproperties", "ALTER_TABLE_PROPERTIES", _set_properties),
    ):
        if cursor.accept(phrase):
            action = parse(cursor, context, table)
            cursor.expect_end()
            return Plan("DDL", substatement, action)
    raise cursor.unexpected()


def optimize(cursor: Cursor, context: Context) -> Plan:
    table = _maintained(cursor, context, "OPTIMIZE")
    cursor.expect("rewrite data using bin_pack")
    condition = cursor.text(cursor.position) if cursor.at("where") else ""
    if not condition:
        cursor.expect_end()

    def run() -> None:
        context.iceberg_entry(table, "OPTIMIZE")
        context.run(f"alter table {table.iceberg_sql} execute optimize {condition}")

    return Plan("DML", "OPTIMIZE", run)


def vacuum(cursor: Cursor, context: Context) -> Plan:
    if any(token.kind == "quoted" for token in cursor.tokens):
        raise RefusedError("VACUUM takes no double quotes")
    table = _maintained(cursor, context, "VACUUM")
    cursor.expect_end()

    def run() -> None:
        location = context.iceberg_entry(table, "VACUUM")["StorageDescriptor"]["Location"]
        age = f"retention_threshold => '{table_properties.retention_seconds(location)}s'"
        for procedure in ("expire_snapshots", "remove_orphan_files"):
            context.run(f"alter table {table.iceberg_sql} execute {procedure}({age})")

    return Plan("DML", "VACUUM_TABLE", run)


def _maintained(cursor: Cursor, context: Context, verb: str) -> Table:
    table = context.table(cursor.dotted_name())
    if table.in_table_bucket:
        raise RefusedError(f"{verb} is not supported for S3 Tables")
    return table


def _on_iceberg(context: Context, table: Table, verb: str, *changes: str) -> None:
    context.iceberg_entry(table, verb)
    for change in changes:
        context.run(f"alter table {table.iceberg_sql} {change}")


def _rename(cursor: Cursor, context: Context, table: Table) -> Action:
    if table.in_table_bucket:
        raise RefusedError("RENAME is not supported for S3 Tables")
    target = hive_grammar.table(cursor, context)
    return lambda: _on_iceberg(context, table, "RENAME", f"rename to {target.iceberg_sql}")


def _drop_column(cursor: Cursor, context: Context, table: Table) -> Action:
    name = quoted(hive_grammar.name(cursor))
    return lambda: _on_iceberg(context, table, "DROP COLUMN", f"drop column {name}")


def _change_column(cursor: Cursor, context: Context, table: Table) -> Action:
    old = hive_grammar.name(cursor)
    column = hive_grammar.column(cursor)
    [(new, kind)] = tables.iceberg_columns([column])

    def run() -> None:
        column_types.check_iceberg([(new, kind)])
        current = context.entry(table)["StorageDescriptor"]["Columns"]
        changes = []
        if (old, column["Type"]) not in [(each["Name"], each["Type"]) for each in current]:
            changes.append(f"alter column {quoted(old)} set data type {kind}")
        if new != old:
            changes.append(f"rename column {quoted(old)} to {quoted(new)}")
        _on_iceberg(context, table, "In the stand-in, CHANGE COLUMN", *changes)

    return run


def _add_columns(cursor: Cursor, context: Context, table: Table) -> Action:
    columns = hive_grammar.columns(cursor)

    def run() -> None:
        entry = context.entry(table)
        if is_iceberg(entry):
            added = tables.iceberg_columns(columns)
            column_types.check_iceberg(added)
            changes = (f"add column {quoted(name)} {kind}" for name, kind in added)
            _on_iceberg(context, table, "ADD COLUMNS", *changes)
        else:
            entry["StorageDescriptor"]["Columns"] += columns
            _update(context, table, entry)

    return run


def _set_properties(cursor: Cursor, context: Context, table: Table) -> Action:
    properties = hive_grammar.properties(cursor)

    def run() -> None:
        entry = context.entry(table)
        if is_iceberg(entry):
            table_properties.check_known(properties, table_properties.ICEBERG_TUNING)
            table_properties.remember_retention(entry["StorageDescriptor"]["Location"], properties)
        else:
            table_properties.check_known(properties, tables.HIVE_PROPERTIES)
            entry["Parameters"] = entry.get("Parameters", {}) | properties
            _update(context, table, entry)

    return run


def _update(context: Context, table: Table, entry: dict) -> None:
    writable = context.glue.meta.service_model.shape_for("TableInput").members
    definition = {name: value for name, value in entry.items() if name in writable}
    context.glue.update_table(**table.in_glue, TableInput=definition)
