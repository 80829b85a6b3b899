"""The Spark SQL of `where` and `CustomSql`, as SQL for DuckDB and Athena."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import sqlglot
from sqlglot import Parser, TokenType, exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError, UnsupportedError

from assay.dqdl.binding import keywords, result_types
from assay.dqdl.source import Problem
from assay.dqdl.spark_engines import for_athena, for_duckdb
from assay.dqdl.spark_meaning import with_spark_meaning
from assay.dqdl.spark_refusals import check_call
from assay.dqdl.tables import PRIMARY, Column, Misfit, Table, Tables
from assay.dqdl.tree import MOST_LEVELS
from assay.project.jinja_text import Jinja, unrendered
from assay.warehouse.sql_types import NUMBERS, family_of

_DELIVERY = "delivery"
_MOST_TYPE_CALLS = 5
_TOO_DEEP = "its SQL is nested too deep. Simplify it."
_LINEAGE = (Column("_landed_at", "timestamp"), Column("_source_file"))
# The type of a column whose type is not known.
_ANY_TYPE = '"null"'

# It would log each statement that it cannot parse, which is reported here.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Query:
    sql: Jinja
    lookups: tuple[Table, ...]
    columns: list[str]
    """The dataset's columns that a query for rows selects."""


def condition(text: str, tables: Tables) -> Jinja:
    with _explained():
        tree = _parsed(text)
        if not isinstance(tree, exp.Condition):
            raise Misfit("where must be one SQL condition.")
        if tree.find(exp.Query):
            raise Problem("where cannot hold a query. Use CustomSql.")
        for column in list(tree.find_all(exp.Column)):
            if column.table.lower() in PRIMARY:
                column.set("table", None)
            _name(column, tables.column(".".join(part.name for part in column.parts)))
            column.set("table", None)
        duckdb, athena = _texts(with_spark_meaning(tree, exp.column("_landed_at")))
    query = f"select {duckdb} from {_DELIVERY} where {duckdb}"
    if result_types(query, {_DELIVERY: [*tables.primary.columns, *_LINEAGE]}) != ["BOOLEAN"]:
        raise Misfit("where must be true or false for a row.")
    return _by_engine(duckdb, athena, {})


def query(text: str, tables: Tables, *, selects_rows: bool) -> Query:
    with _explained():
        tree = _parsed(text)
        if not isinstance(tree, exp.Query) or tree.find(exp.DML, exp.DDL, exp.Into):
            raise Problem("CustomSql must be one SELECT.")
        lookups = _rename(tree, tables)
        columns = _selected(tree, tables) if selects_rows else []
        landed_at = exp.select("max(_landed_at)").from_(_DELIVERY).subquery()
        duckdb, athena = _texts(with_spark_meaning(tree, landed_at))
    if all(table.columns for table in (tables.primary, *lookups.values())):
        empty = {name: table.columns for name, table in lookups.items()}
        types = result_types(duckdb, empty | {_DELIVERY: [*tables.primary.columns, *_LINEAGE]})
        is_number = len(types) == 1 and family_of(types[0]) in {*NUMBERS, _ANY_TYPE}
        if not selects_rows and not is_number:
            raise Misfit("with a condition, the query must give one number.")
    if tables.try_query:
        tables.try_query(duckdb, lookups)
    return Query(_by_engine(duckdb, athena, lookups), tuple(lookups.values()), columns)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise Problem(_TOO_DEEP) from None
    except UnsupportedError as error:
        raise Problem(f"its SQL cannot run on both engines: {str(error).rstrip('.')}.") from None
    except ParseError as error:
        near = "".join(f" near {e['highlight']}" for e in error.errors[:1] if e["highlight"])
        raise Misfit(f"its SQL is not valid Spark SQL{near}.") from None
    except SqlglotError:
        raise Misfit("its SQL is not valid Spark SQL. Is a quote not closed?") from None


def _check_calls(text: str) -> None:
    """sqlglot parses `date(x)` as a type and as a call, so each such level doubles its work."""
    is_type: list[bool] = []
    for before, token in pairwise([None, *sqlglot.tokenize(text, read="spark")]):
        if token and token.token_type == TokenType.L_PAREN:
            check_call(before.text.lower() if before else "")
            is_type.append(before is not None and before.token_type in Parser.TYPE_TOKENS)
        elif token and token.token_type == TokenType.R_PAREN:
            del is_type[-1:]
        if len(is_type) > MOST_LEVELS or sum(is_type) > _MOST_TYPE_CALLS:
            raise Problem(_TOO_DEEP)


def _parsed(text: str) -> exp.Expr:
    _check_calls(text)
    statements = [tree for tree in sqlglot.parse(text, read="spark") if tree]
    if len(statements) > 1:
        raise Problem("its SQL has more than one statement.")
    if not statements:
        raise Misfit("its SQL is empty.")
    return statements[0]


def _identifier(name: str) -> exp.Identifier:
    return exp.to_identifier(name, quoted=name.lower() in keywords() or None)


def _name(node: exp.Column, column: Column) -> None:
    node.set("this", _identifier(column.name))
    node.type = exp.DataType.build(column.type or "unknown", dialect="duckdb", udt=True)


def _rename(tree: exp.Query, tables: Tables) -> dict[str, Table]:
    """Give tables and columns their names in Assay. Returns the lookups, by a stand-in name."""
    own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    if _DELIVERY in own:
        raise Problem(f"its SQL defines {_DELIVERY}, which is Assay's name for primary. Rename it.")
    lookups: dict[str, Table] = {}
    by_alias: dict[str, Table] = {}
    for node in tree.find_all(exp.Table):
        name = ".".join(part.name for part in node.parts)
        if not isinstance(node.this, exp.Identifier):
            raise Problem(f"its SQL reads {node.sql('spark')}, and may read only tables.")
        if name.lower() in own:
            continue
        table = tables.primary if name.lower() in PRIMARY else tables.reference(name)
        alias, stand_in = node.alias_or_name, _DELIVERY
        if table is not tables.primary:
            stand_in = f"_lookup_{len(lookups)}_"
            lookups[stand_in] = table
            node.set("alias", node.args.get("alias") or exp.TableAlias(this=_identifier(alias)))
        elif alias.lower() in PRIMARY:
            node.set("alias", None)
        node.meta["table"] = by_alias[alias.lower()] = table
        for part, value in {
            "this": exp.to_identifier(stand_in),
            "db": None,
            "catalog": None,
        }.items():
            node.set(part, value)
    _rename_columns(tree, by_alias)
    return lookups


def _rename_columns(tree: exp.Query, by_alias: dict[str, Table]) -> None:
    def known(name: str, node: exp.Expr, qualifier: str = "") -> Column | None:
        """From the table that it names, or else the nearest one that has it."""
        near = node.parent_select.find_all(exp.Table) if node.parent_select else ()
        named = by_alias.get(qualifier.lower())
        nearest: list[Table] = [table.meta["table"] for table in near if "table" in table.meta]
        choices = [named] if named else [*nearest, *by_alias.values()]
        return next((found for table in choices if (found := table.find(name))), None)

    # The query's own names change with the columns that they match, so that they still agree.
    defined = {alias.alias.lower() for alias in tree.find_all(exp.Alias)}
    for alias in tree.find_all(exp.Alias):
        if found := known(alias.alias, alias):
            alias.set("alias", _identifier(found.name))
    for join in tree.find_all(exp.Join):
        for key in list(join.args.get("using") or []):
            if found := known(key.name, join):
                key.replace(_identifier(found.name))
    for node in tree.find_all(exp.Column):
        name = node.name
        if not node.is_star and (found := known(name, node, node.table)):
            is_derived = name.lower() in defined and not _is_of_a_table(node, by_alias)
            _name(node, Column(found.name, None) if is_derived else found)
        if node.table.lower() in PRIMARY:
            node.set("table", exp.to_identifier(_DELIVERY))


def _is_of_a_table(column: exp.Column, by_alias: dict[str, Table]) -> bool:
    """Whether it cannot be a name that the query itself has given."""
    if column.table:
        return column.table.lower() in by_alias
    select = column.find_ancestor(exp.Select, exp.Order, exp.Having)
    if not isinstance(select, exp.Select):
        return False
    clauses = [select.args.get("from_"), *select.args.get("joins", [])]
    return all(clause and "table" in clause.this.meta for clause in clauses)


def _selected(tree: exp.Query, tables: Tables) -> list[str]:
    names = []
    for selected in tree.selects:
        if selected.is_star:
            names += [column.name for column in tables.primary.columns]
        elif found := tables.primary.find(selected.output_name):
            names.append(found.name)
        else:
            raise Misfit(
                f"with no condition the query selects the rows that pass, and "
                f"{selected.sql('spark')} is not a column of {tables.primary.name}."
            )
    return list(dict.fromkeys(names))


def _texts(tree: exp.Expr) -> tuple[str, str]:
    def text(tree: exp.Expr, dialect: str) -> str:
        return tree.sql(dialect, unsupported_level=ErrorLevel.RAISE, comments=False)

    return text(for_duckdb(tree), "duckdb"), text(for_athena(tree), "athena")


def _by_engine(duckdb: str, athena: str, lookups: dict[str, Table]) -> Jinja:
    text: str = unrendered(duckdb)
    if duckdb != athena:
        opening = "{% if target.type == 'duckdb' %}"
        text = f"{opening}{text}{{% else %}}{unrendered(athena)}{{% endif %}}"
    for stand_in, table in lookups.items():
        text = text.replace(stand_in, f"{{{{ {table.call} }}}}")
    return Jinja(text)
