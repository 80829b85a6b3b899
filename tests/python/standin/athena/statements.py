"""Picks the parser for a statement. Whatever is not listed here is refused."""

from standin.athena import alterations, databases, queries, tables
from standin.athena.context import Context, Plan
from standin.athena.tokens import Cursor


def plan(cursor: Cursor, context: Context) -> Plan:
    if cursor.peek().text in queries.QUERY_STARTS:
        return queries.select(cursor, context)
    for phrase, parse in _PARSERS.items():
        if cursor.accept(phrase):
            return parse(cursor, context)
    raise cursor.unexpected()


def _create_table(cursor: Cursor, context: Context) -> Plan:
    start = cursor.position
    cursor.accept("if not exists")
    cursor.dotted_name()
    parse = tables.create_iceberg if cursor.at("(") else queries.create_table_as
    cursor.position = start
    return parse(cursor, context)


_PARSERS = {
    "alter table": alterations.alter_table,
    "create database": databases.create,
    "create external table": tables.create_external,
    "create or replace view": queries.create_view,
    "create schema": databases.create,
    "create table": _create_table,
    "create view": queries.create_view,
    "delete from": queries.write,
    "drop database": databases.drop,
    "drop schema": databases.drop,
    "drop table": tables.drop,
    "drop view": queries.drop_view,
    "explain": queries.explain,
    "insert into": queries.write,
    "merge into": queries.write,
    "optimize": alterations.optimize,
    "show databases": databases.show,
    "show schemas": databases.show,
    "show tables": databases.show_tables,
    "update": queries.write,
    "vacuum": alterations.vacuum,
}
