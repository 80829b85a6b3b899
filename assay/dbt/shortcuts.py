"""Sparing dbt the work that is the same at every start. None of it changes a result."""

import atexit
import gc
import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from dbt.parser import base as parsing
from dbt.plugins.manager import PluginManager
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.dataclass_schema import dbtClassMixin

from assay.dbt.template_cache import compile_once, parse_once
from assay.dbt.user_cache import stored

# Python would spend a tenth of a small run collecting dbt's objects as the process ends.
atexit.register(gc.freeze)

_build_schema = vars(dbtClassMixin)["json_schema"].__func__
_RelationUpdate = parsing.RelationUpdate


def _json_schema(cls: type) -> Any:
    """dbt derives a schema from each of its classes that it validates a setting against."""
    if not cls.__module__.startswith(("dbt.", "dbt_common.")) or "<" in cls.__qualname__:
        return _build_schema(cls)
    identity = f"schema {cls.__module__} {cls.__qualname__}"
    return pickle.loads(stored(identity, lambda: pickle.dumps(_build_schema(cls))))


def _lazy_relation_update(**settings: Any) -> Callable[..., None]:
    """Each parser of each package makes three, with a context of every macro, and few use them."""
    made = cache(lambda: _RelationUpdate(**settings))
    return lambda *arguments: made()(*arguments)


_REPLACEMENTS: list[tuple[Any, str, Any]] = [
    (MacroFuzzEnvironment, "parse", parse_once),
    (MacroFuzzEnvironment, "compile", compile_once),
    (dbtClassMixin, "json_schema", classmethod(cache(_json_schema))),  # type: ignore[arg-type]
    (parsing, "RelationUpdate", _lazy_relation_update),
    # It reads the source of every frame on the stack, for each flag, to name one module.
    (BehaviorFlagRendered, "_default_source", staticmethod(lambda: "dbt.adapters.base.impl")),
    # It lists every installed module.
    (
        PluginManager,
        "get_prefixed_modules",
        staticmethod(cache(PluginManager.get_prefixed_modules)),
    ),
]


@contextmanager
def shortcuts() -> Iterator[None]:
    with ExitStack() as undo:
        for owner, name, replacement in _REPLACEMENTS:
            if name in vars(owner):
                undo.callback(setattr, owner, name, vars(owner)[name])
            else:
                undo.callback(delattr, owner, name)
            setattr(owner, name, replacement)
        yield
