"""DDL on databases, which goes straight to Glue."""

import contextlib

from standin.athena import catalogs, hive_grammar
from standin.athena.context import Context, Plan, quoted
from standin.athena.errors import FailedError
from standin.athena.tokens import Cursor


def create(cursor: Cursor, context: Context) -> Plan:
    glue = context.glue
    tolerated = [glue.exceptions.AlreadyExistsException] if cursor.accept("if not exists") else []
    database: dict = {"Name": hive_grammar.name(cursor)}
    if cursor.accept("comment"):
        database["Description"] = cursor.string()
    if cursor.accept("location"):
        database["LocationUri"] = cursor.string()
    if cursor.accept("with dbproperties"):
        database["Parameters"] = hive_grammar.properties(cursor)
    cursor.expect_end()

    def run() -> None:
        catalog_id = catalogs.glue_id(context.query.catalog)
        # Looking first spares a role that only uses the database the right to create it.
        if tolerated and _exists(context, database["Name"]):
            return
        with contextlib.suppress(*tolerated):
            glue.create_database(CatalogId=catalog_id, DatabaseInput=database)

    return Plan("DDL", "CREATE_DATABASE", run)


def drop(cursor: Cursor, context: Context) -> Plan:
    optional = cursor.accept("if exists")
    name = hive_grammar.name(cursor)
    cascade = not cursor.accept("restrict") and cursor.accept("cascade")
    cursor.expect_end()

    def run() -> None:
        catalog_id = catalogs.glue_id(context.query.catalog)
        if optional and not _exists(context, name):
            return
        tables = context.glue.get_tables(CatalogId=catalog_id, DatabaseName=name)["TableList"]
        if tables and not cascade:
            raise FailedError(f"SCHEMA_NOT_EMPTY: Database {name} is not empty")
        # AWS does not promise that a cascade deletes the tables' files, so they stay.
        context.glue.delete_database(CatalogId=catalog_id, Name=name)

    return Plan("DDL", "DROP_DATABASE", run)


def show(cursor: Cursor, context: Context) -> Plan:
    cursor.expect_end()
    return Plan("UTILITY", "SHOW_DATABASES", lambda: context.run("show schemas"))


def show_tables(cursor: Cursor, context: Context) -> Plan:
    name = hive_grammar.name(cursor) if cursor.accept("in") else context.query.database
    cursor.expect_end()
    return Plan("UTILITY", "SHOW_TABLES", lambda: context.run(f"show tables in {quoted(name)}"))


def _exists(context: Context, name: str) -> bool:
    try:
        context.glue.get_database(CatalogId=catalogs.glue_id(context.query.catalog), Name=name)
    except context.glue.exceptions.EntityNotFoundException:
        return False
    return True
