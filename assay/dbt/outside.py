"""Whether a node can give another result though nothing that Assay keeps has changed."""

import re
from typing import Any

_CLOCK_OR_FILE = re.compile(
    r"\b(current_(date|time|timestamp)|localtime(stamp)?|run_started_at)\b"
    r"|\b((utc)?now|today|current_local\w+|get_current_\w+|read_\w+|\w+_scan|glob)\s*\("
    r"|\b(from|join)\s+'[^']*[./][^']*'",
    re.IGNORECASE,
)


def is_verdicts(node: Any) -> bool:
    return bool(node.config.materialized == "assay_verdicts")


def reads_outside(manifest: Any, node: Any) -> bool:
    parents = [manifest.nodes[id] for id in node.depends_on_nodes if id in manifest.nodes]
    sources = [manifest.sources[id] for id in node.depends_on_nodes if id in manifest.sources]
    if not all(_is_bronze(manifest, source) for source in sources):
        return True
    if any(parent.is_ephemeral and reads_outside(manifest, parent) for parent in parents):
        return True
    # A verdict is given once, whatever the time.
    if is_verdicts(node):
        return False
    hooks = [hook.sql for when in ("pre_hook", "post_hook") for hook in node.config.get(when) or []]
    code = [node.raw_code, getattr(node, "compiled_code", None) or "", *hooks]
    return (
        getattr(node, "language", "sql") != "sql"
        or node.config.get("incremental_strategy") == "microbatch"
        or any(map(_CLOCK_OR_FILE.search, code + _own_macros(manifest, node)))
    )


def _is_bronze(manifest: Any, source: Any) -> bool:
    model = source.name.replace("bronze_", "verdicts_", 1)
    return source.source_name == "bronze" and any(
        node.name == model and is_verdicts(node) for node in manifest.nodes.values()
    )


def _own_macros(manifest: Any, node: Any) -> list[str]:
    """The text of those that it calls, at any remove, but dbt's and Assay's."""
    texts: dict[str, str] = {}
    called = list(node.depends_on.macros)
    while called:
        macro = manifest.macros[called.pop()]
        is_stock = macro.package_name in ("assay", "dbt", "dbt_duckdb", "dbt_athena")
        if not is_stock and macro.unique_id not in texts:
            texts[macro.unique_id] = macro.macro_sql
            called += macro.depends_on.macros
    return list(texts.values())
