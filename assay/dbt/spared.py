"""Which of Assay's own nodes a run can leave out, when the last one left nothing undone."""

import re
from collections.abc import Container, Iterable
from functools import cache
from typing import Any

from dbt.flags import get_flags

from assay.dbt.outside import reads_outside

_OWN_CALL = re.compile(
    r"\s*\{\{\s*assay\.(silver|rejected|deliveries|rule_results|no_delivery_waits"
    r"|refuse_partial_build|drop_kept_view)\(\)\s*\}\}\s*"
)


def spared(manifest: Any, ids: Iterable[str], with_news: Container[str]) -> set[str]:
    """`with_news` names the datasets whose Bronze has changed since. Users' own SQL always runs."""
    # A package from git may be older than this command.
    if "macro.assay.spared_nodes" not in manifest.macros:
        return set()

    @cache
    def has_same_rows(id: str) -> bool:
        node = manifest.nodes[id]
        if _is_verdicts(node) and node.name.removeprefix("verdicts_") in with_news:
            return False
        parents = (parent for parent in node.depends_on_nodes if parent in manifest.nodes)
        return (
            _has_only_own_hooks(node)
            and (_is_verdicts(node) or _is_own_view(node) or node.resource_type == "seed")
            and not (_is_verdicts(node) and reads_outside(manifest, node))
            and all(map(has_same_rows, parents))
        )

    nodes = (manifest.nodes[id] for id in ids if id in manifest.nodes)
    return {
        n.unique_id
        for n in nodes
        if _is_own_view(n) or _is_answered(n) or has_same_rows(n.unique_id)
    }


def _is_verdicts(node: Any) -> bool:
    return bool(node.config.materialized == "assay_verdicts")


def _is_own_view(node: Any) -> bool:
    is_own = _OWN_CALL.fullmatch(node.raw_code) and _has_only_own_hooks(node)
    return bool(is_own and node.config.materialized == "view")


def _has_only_own_hooks(node: Any) -> bool:
    hooks = (hook for when in ("pre_hook", "post_hook") for hook in node.config.get(when) or [])
    return all(_OWN_CALL.fullmatch(hook.sql) for hook in hooks)


def _is_answered(node: Any) -> bool:
    """The run itself reports each delivery that waits, and a rule's test can only warn."""
    flags = get_flags()  # type: ignore[no-untyped-call]
    if node.resource_type != "test" or node.should_store_failures:
        return False
    is_rule = getattr(node, "test_metadata", None) and node.test_metadata.namespace == "assay"
    is_strict = flags.WARN_ERROR or flags.WARN_ERROR_OPTIONS.errors("LogTestResult")
    return bool((is_rule and not is_strict) or _OWN_CALL.fullmatch(node.raw_code))
