"""dbt's custom schemas, each of which is a Glue database beside the target's own."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from assay.aws.account import VARIABLES
from assay.output.errors import CannotRun
from assay.output.terminal import activity
from assay.project import Project

if TYPE_CHECKING:
    from assay.dbt.session import DbtSession

Schemas = dict[str, list[str]]
"""The names of the tables that a target builds, by schema."""


@contextmanager
def without_a_stack(project: Project) -> Iterator[None]:
    """Let dbt read the project where the stack, whose names its profile asks for, may not exist."""
    missing = {name: "none" for name in VARIABLES.values() if not os.environ.get(name)}
    os.environ.update(missing, AWS_REGION=project.account().region)
    try:
        yield
    finally:
        for name in missing:
            del os.environ[name]


def read(project: Project) -> Schemas:
    from assay.dbt.session import DbtSession

    with without_a_stack(project), activity() as doing:
        return of_session(DbtSession(project, doing))


def of_session(dbt: "DbtSession") -> Schemas:
    """The tables that the target builds in its own catalog."""
    database, schemas = dbt.evaluate("{{ tojson(target.database) }}"), Schemas()
    for node in dbt.manifest.nodes.values():
        if node.relation_name and node.database == database:
            schemas.setdefault(node.schema.lower(), []).append(node.alias.lower())
    return schemas


def named_after_target(project: Project, databases: set[str]) -> list[str]:
    """Those that are the target's custom schemas. One of another name may be shared."""
    alike = {name for name in databases if name.startswith(f"{project.target.get('schema')}_")}
    alike -= {project.bronze_schema}
    # The name is not enough: shop_europe may be another project.
    return sorted(alike & set(read(project))) if alike else []


def reserved_prefixes(project: Project) -> tuple[str, ...]:
    return tuple(f"{project.name.lower()}_{kind}_" for kind in ("dev", "ci", "smoke"))


def to_grant(project: Project, schemas: Schemas) -> list[str]:
    """Production's custom schemas. Each is granted by name: a wildcard would cover Bronze."""
    custom = sorted(set(schemas) - {project.name.lower()})
    for schema in custom:
        if schema == project.bronze_schema:
            cause = "is Bronze's database, which only the landing job may write"
        elif schema.startswith(reserved_prefixes(project)):
            cause = "has a name that is kept for analysts, pull requests and smoke tests"
        elif not re.fullmatch("[a-z0-9_]+", schema):
            cause = "needs a name of letters, digits and underscores"
        else:
            continue
        raise CannotRun(
            f"{schemas[schema][0]} would be built in {schema}, which {cause}. "
            "Give it another `schema` in its config or in dbt_project.yml."
        )
    return custom


def qualified(sql: str, schemas: Schemas) -> str:
    """The query, with its schema put before each bare name of a table that the project builds."""
    import sqlglot
    from sqlglot import exp
    from sqlglot.optimizer.normalize_identifiers import normalize_identifiers
    from sqlglot.optimizer.scope import traverse_scope

    homes = {table: schema for schema, tables in schemas.items() for table in tables}
    try:
        tree = normalize_identifiers(sqlglot.parse_one(sql, dialect="trino"), dialect="trino")
        of_ctes = {
            id(table)
            for scope in traverse_scope(tree)
            for table in scope.tables
            if table.name in scope.cte_sources
        }
    except sqlglot.errors.SqlglotError:
        return sql
    places = {
        table.this.meta["start"]: homes[table.name]
        for table in tree.find_all(exp.Table)
        if not table.db and table.name in homes and id(table) not in of_ctes
    }
    # The rest stays as it was typed.
    for start in sorted(places, reverse=True):
        sql = f"{sql[:start]}{places[start]}.{sql[start:]}"
    return sql
