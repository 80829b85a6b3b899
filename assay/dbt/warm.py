"""The macros in plain Jinja, on a DuckDB connection. dbt takes seconds to start; this does not.

It gives them the few parts of dbt's context that they use. A test compares its SQL with dbt's.
"""

import datetime
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import duckdb
import pytz
import yaml
from jinja2 import Environment, Template, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from assay.dbt.parsed import Macro, Parsed
from assay.output.errors import CannotRun
from assay.warehouse import explain_failure, literal, quoted
from assay.warehouse.duckdb import interruptibly

_EXTENSIONS = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
_NATIVE = ("as_bool", "as_number", "as_native")
# The sandbox would double the time of Assay's own macros.
_OURS, _THEIRS = Environment(extensions=_EXTENSIONS), SandboxedEnvironment(extensions=_EXTENSIONS)
_THEIRS.filters |= dict.fromkeys([*_NATIVE, "as_text"], str)


@contextmanager
def in_memory(settings: Mapping[str, str]) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            for name, value in {"enable_progress_bar": "false", **settings}.items():
                connection.execute(f"set {name} = {literal(value)}")
            yield connection
    except duckdb.Error as error:
        raise CannotRun(explain_failure(str(error))) from error


class Warm:
    def __init__(self, parsed: Parsed, connection: duckdb.DuckDBPyConnection, root: Path) -> None:
        """The macros look for Bronze under `root`."""
        context: dict[str, Any] = {**_OURS.globals, **_FUNCTIONS}
        packages = {
            package: {m.name: _Callable(m, package, context) for m in macros}
            for package, macros in parsed.macros.items()
        }
        self.adapter = _Adapter(connection, packages.get("assay", {}))
        context |= packages.get(parsed.name, {}) | packages
        self._context = context
        context |= {
            "adapter": self.adapter,
            "load_relation": self.adapter.load_relation,
            "graph": {"nodes": parsed.nodes, "sources": parsed.sources},
            "invocation_args_dict": {"project_dir": str(root)},
            "render": self.render,
            "var": lambda name, *default: self.rendered(_find(parsed.variables, name, *default)),
        }

    def call(self, package: str, macro: str, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._context[package][macro](*args, **kwargs)
        except TemplateError as error:
            raise CannotRun(str(error)) from error

    def render(self, text: str) -> str:
        try:
            return _THEIRS.from_string(text).render(self._context)
        except TemplateError as error:
            raise CannotRun(f"{text}: {error}") from error

    def rendered(self, value: Any) -> Any:
        """A value from YAML, as dbt gives it to a macro."""
        if isinstance(value, dict):
            return {key: self.rendered(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.rendered(item) for item in value]
        if not isinstance(value, str) or not re.search(r"\{[{%#]", value):
            return value
        text = self.render(value)
        return yaml.safe_load(text) if any(name in value for name in _NATIVE) else text


@dataclass(frozen=True)
class Relation:
    database: str
    schema: str
    identifier: str | None
    type: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return ".".join(quoted(p) for p in (self.database, self.schema, self.identifier) if p)

    def incorporate(self, **parts: Any) -> "Relation":
        return replace(self, **parts)

    replace_path = incorporate

    def without_identifier(self) -> "Relation":
        return replace(self, identifier=None)


class _Adapter:
    quote = staticmethod('"{}"'.format)

    def __init__(self, connection: duckdb.DuckDBPyConnection, macros: Mapping[str, Any]) -> None:
        self._connection, self._macros = connection, macros
        self._relations: dict[Relation, Relation] = {}

    def dispatch(self, name: str, package: str) -> Any:
        return self._macros.get(f"duckdb__{name}") or self._macros[f"default__{name}"]

    def execute(self, sql: str, fetch: bool = False) -> tuple[None, Any]:
        cursor = interruptibly(self._connection, lambda: self._connection.execute(sql))
        names = [column[0] for column in cursor.description]
        rows = [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if fetch else []
        return None, SimpleNamespace(column_names=names, rows=rows)

    def get_columns_in_relation(self, relation: Relation) -> list[SimpleNamespace]:
        columns = self._connection.execute(f"describe {relation}").fetchall()
        return [SimpleNamespace(name=name, dtype=kind) for name, kind, *_ in columns]

    def check_schema_exists(self, database: str, schema: str) -> bool:
        return True

    def load_relation(self, relation: Relation) -> Relation | None:
        return self._relations.get(relation)

    def cache_added(self, relation: Relation) -> None:
        self._relations[relation] = relation

    def cache_dropped(self, relation: Relation) -> None:
        self._relations.pop(relation, None)


class _Callable:
    def __init__(self, macro: Macro, package: str, context: dict[str, Any]) -> None:
        self.macro = macro
        self._environment = _OURS if package == "assay" else _THEIRS
        self._context = context
        self._function: Callable[..., Any] | None = None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self._function is None:
            template = _compiled(self._environment, self.macro.macro_sql)
            module = template.make_module(self._context, shared=True)
            self._function = getattr(module, self.macro.name)
        try:
            return self._function(*args, **kwargs)
        except _Returned as returned:
            return returned.args[0]


class _Returned(Exception):
    pass


@cache
def _compiled(environment: Environment, text: str) -> Template:
    return environment.from_string(text)


def _raise(kind: type[Exception], value: object) -> NoReturn:
    raise kind(value)


def _find(values: Mapping[str, Any], name: str, *default: Any) -> Any:
    if name not in values and not default:
        raise CannotRun(f"the variable {name} is not set.")
    return values.get(name, *default)


def _nothing(*args: Any, **kwargs: Any) -> str:
    return ""


_FUNCTIONS = {
    "api": SimpleNamespace(Relation=SimpleNamespace(create=Relation)),
    "env_var": partial(_find, os.environ),
    "exceptions": SimpleNamespace(raise_compiler_error=partial(_raise, CannotRun), warn=_nothing),
    "execute": True,
    "flags": {"WHICH": "preview"},
    "fromjson": json.loads,
    "fromyaml": yaml.safe_load,
    "invocation_id": "",
    "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
    "log": _nothing,
    "model": {},
    "modules": SimpleNamespace(re=re, datetime=datetime, pytz=pytz),
    "print": _nothing,
    "return": partial(_raise, _Returned),
    "set": set,
    "should_full_refresh": bool,
    "target": {"type": "duckdb", "name": "local"},
    "tojson": lambda value, default=None, sort_keys=False: json.dumps(value, sort_keys=sort_keys),
    "zip": zip,
}
