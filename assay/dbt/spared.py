"""Which of Assay's own nodes a run can leave out, when the last one left nothing undone."""

import re
from collections.abc import Container, Iterable
from functools import cache
from typing import Any

from dbt.flags import get_flags

from assay.dbt.outside import is_verdicts, reads_outside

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
        if is_verdicts(node) and node.name.removeprefix("verdicts_") in with_news:
            return False
        # A dataset's one source is its Bronze. Any other may have changed.
        parents = [parent for parent in node.depends_on_nodes if parent in manifest.nodes]
        return (
            _has_only_own_hooks(node)
            and (is_verdicts(node) or _is_own_view(node) or _is_hashed_seed(node))
            and len(node.depends_on_nodes) - len(parents) == is_verdicts(node)
            and not (is_verdicts(node) and reads_outside(manifest, node))
            and all(map(has_same_rows, parents))
        )

    nodes = (manifest.nodes[id] for id in ids if id in manifest.nodes)
    return {
        n.unique_id
        for n in nodes
        if _is_own_view(n) or _is_answered(n) or has_same_rows(n.unique_id)
    }


def news_by_test(
    manifest: Any, tests: Iterable[Any], left_out: Container[str]
) -> dict[str, list[str]]:
    """For each test that may skip old rows, which of its datasets may have changed."""

    @cache
    def news(id: str) -> frozenset[str | None]:
        """None stands for something that is no dataset."""
        node = manifest.nodes.get(id)
        if node and is_verdicts(node):
            return frozenset([] if id in left_out else [node.name.removeprefix("verdicts_")])
        if node is None or reads_outside(manifest, node):
            return frozenset([None])
        return frozenset().union(*map(news, node.depends_on_nodes))

    found: dict[str, list[str]] = {}
    for test in filter(_fails_on_any_row, tests):
        if "macro.assay.rows_reconcile" in test.depends_on.macros:
            # It takes each dataset apart.
            found[test.unique_id] = []
        elif None not in news(test.unique_id):
            found[test.unique_id] = sorted(filter(None, news(test.unique_id)))
    return found


def _fails_on_any_row(node: Any) -> bool:
    """Only then does a pass mean that the old rows had no fault."""
    if node.resource_type != "test" or node.should_store_failures:
        return False
    config = node.config
    return (config.severity.lower(), config.error_if, config.fail_calc) == (
        "error",
        "!= 0",
        "count(*)",
    )


def _is_hashed_seed(node: Any) -> bool:
    """The report goes by a larger seed's modification time."""
    return bool(node.resource_type == "seed" and node.checksum.name != "path")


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
