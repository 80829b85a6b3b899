"""Keeping compiled macros between runs: compiling them is a fifth of a small run."""

import hashlib
import importlib.util
import marshal
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from types import CodeType
from typing import Any

from dbt_common.clients.jinja import MacroFuzzEnvironment

_MACRO = re.compile(r"{%-?\s*(macro|materialization|test)\b")


@contextmanager
def cached_templates(folder: Path) -> Iterator[None]:
    """Each template is stored under a hash of its text and of all that compiled it."""
    compile_anew = MacroFuzzEnvironment.compile
    compiler = f"{importlib.util.MAGIC_NUMBER!r} {version('jinja2')} {version('dbt-common')}"

    def compile_once(environment: Any, source: Any, *arguments: Any, **options: Any) -> Any:
        if arguments or options or not isinstance(source, str) or not _MACRO.match(source):
            return compile_anew(environment, source, *arguments, **options)
        identity = f"{compiler} {type(environment).__name__} {source}"
        file = folder / hashlib.sha256(identity.encode()).hexdigest()
        with suppress(OSError, EOFError, ValueError, TypeError):
            if isinstance(code := marshal.loads(file.read_bytes()), CodeType):
                return code
        code = compile_anew(environment, source)
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(marshal.dumps(code))
        return code

    MacroFuzzEnvironment.compile = compile_once  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        del MacroFuzzEnvironment.compile
