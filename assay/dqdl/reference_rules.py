"""The rules that compare a delivery with another table."""

import re

from assay.dqdl.context import RuleContext, of_family
from assay.dqdl.source import Problem
from assay.dqdl.tables import PRIMARY, Column, Misfit, Table
from assay.dqdl.tests import Test

_FIELDS = re.compile(r"([^.]+)\.(?:\{(.+)\}|(.+))")
_AGGREGATE = re.compile(r"\s*(sum|avg)\s*\(\s*(.+?)\s*\)\s*", re.IGNORECASE)

Pairs = list[tuple[Column, Column]]


def comparison(kind: str, context: RuleContext) -> Test:
    alias = context.names[0]
    table = context.tables.reference(alias)
    metric = f"Dataset.{alias}.{context.rule.type}"
    return Test(kind, metric, None, {"to": table.name} | context.limits(), lookups=(table,))


def compared(context: RuleContext) -> tuple[str, Table, Pairs]:
    """The reference's alias, the reference, and the columns that must agree with its own."""
    own = context.tables
    if context.rule.type == "DatasetMatch":
        alias, *mappings = context.names
        table = own.reference(alias)
        sides = [item.split("->") for mapping in mappings for item in mapping.split(",")]
        pairs = [(own.column(side[0].strip()), table.column(side[-1].strip())) for side in sides]
        if len(mappings) == 1:
            keys = [column for column, _ in pairs]
            pairs += [(c, _counterpart(c, table)) for c in own.primary.columns if c not in keys]
        return alias, table, pairs

    if not (found := _FIELDS.fullmatch(context.names[1])):
        raise Problem('name the reference\'s columns as "alias.column" or "alias.{a,b}".')
    table = own.reference(found[1])
    headers = context.names[0].split(",") if found[2] else context.names[:1]
    fields = found[2].split(",") if found[2] else [found[3]]
    if len(headers) != len(fields):
        raise Problem("the two lists of columns differ in length.")
    both = zip(headers, fields, strict=True)
    return found[1], table, [(own.column(a.strip()), table.column(b.strip())) for a, b in both]


def _counterpart(column: Column, table: Table) -> Column:
    return next(filter(None, map(table.find, column.aliases)), None) or table.column(column.name)


def row_comparison(kind: str, metric: str, context: RuleContext) -> Test:
    alias, table, pairs = compared(context)
    for column, field in pairs:
        if field.family not in (column.family, None):
            raise Misfit(
                f"{column.name} is {column.type} and {table.name}.{field.name} is {field.type}. "
                "Make the types agree."
            )
    names = dict.fromkeys((column.name, field.name) for column, field in pairs)
    columns, fields = ([pair[side] for pair in names] for side in (0, 1))
    arguments = {"to": table.name, "columns": columns}
    arguments |= {"fields": fields} if fields != columns else {}
    return Test(kind, metric.format(alias), None, arguments | context.share(), lookups=(table,))


def aggregated(context: RuleContext, text: str) -> tuple[str, Table, str]:
    """The function, the table and the column as written."""
    if not (found := _AGGREGATE.fullmatch(text)):
        raise Problem(f"{text} is not sum(column) or avg(column).")
    function, name = found[1].lower(), found[2].replace("`", "")
    alias, dot, rest = name.partition(".")
    if not dot or context.tables.primary.find(name):
        return function, context.tables.primary, name
    is_own = alias.lower() in PRIMARY
    return function, context.tables.primary if is_own else context.tables.reference(alias), rest


def aggregate_match(context: RuleContext) -> Test:
    arguments, lookups, headers = {}, [], []
    for key, text in zip(("first", "second"), context.names, strict=True):
        function, table, header = aggregated(context, text)
        name = of_family(table.column(header), "number").name
        if table is not context.tables.primary:
            name = f"{table.name}.{name}"
            lookups.append(table)
        arguments[key] = f"{function}({name})"
        headers.append(header)
    metric = f"Column.{','.join(dict.fromkeys(headers))}.AggregateMatch"
    return Test(
        "aggregate_match", metric, None, arguments | context.limits(), lookups=tuple(lookups)
    )
