"""Keeping macros parsed and compiled: that is a third of a project's first run."""

import marshal
import pickle
import re
from functools import lru_cache
from typing import Any

import jinja2
from dbt_common.clients.jinja import MacroFuzzEnvironment, get_environment

from assay.dbt.user_cache import stored

# Only macros go to disk. Other templates, such as a profile's, can hold secrets.
_MACRO = re.compile(r"{%-?\s*(macro|materialization|test)\b")


def parse_once(environment: Any, source: Any, *arguments: Any, **options: Any) -> Any:
    """Stands in for `parse` in dbt's Jinja environments."""
    if arguments or options or not isinstance(source, str) or not _MACRO.match(source):
        return jinja2.Environment.parse(environment, source, *arguments, **options)

    def parse_anew() -> bytes:
        # dbt only reads the tree, so it needs no environment, which could not be stored.
        tree: Any = jinja2.Environment.parse(environment, source)
        return pickle.dumps(tree.set_environment(None))

    return pickle.loads(stored(f"tree {source}", parse_anew))


def compile_once(environment: Any, source: Any, *arguments: Any, **options: Any) -> Any:
    """Stands in for `compile` in dbt's Jinja environments."""
    if arguments or options or not isinstance(source, str):
        return jinja2.Environment.compile(environment, source, *arguments, **options)
    is_native = type(environment) is not MacroFuzzEnvironment
    return _code(source, is_native, environment.undefined is not jinja2.Undefined)


@lru_cache(maxsize=4096)
def _code(source: str, is_native: bool, captures_macros: bool) -> Any:
    def compile_anew() -> Any:
        environment = get_environment(capture_macros=captures_macros, native=is_native)
        return jinja2.Environment.compile(environment, source)

    if not _MACRO.match(source):
        return compile_anew()
    identity = f"code {is_native} {captures_macros} {source}"
    return marshal.loads(stored(identity, lambda: marshal.dumps(compile_anew())))
