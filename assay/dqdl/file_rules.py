"""The rules about a file. A delivery is one file, and each is judged by itself."""

import re
from dataclasses import replace
from typing import Any
from zoneinfo import available_timezones

from assay.dqdl import java
from assay.dqdl.conditions import bounds, fixed, holds
from assay.dqdl.context import RuleContext
from assay.dqdl.source import Problem
from assay.dqdl.spark_sql import condition
from assay.dqdl.syntax import MINUTES_IN, NOW, Arithmetic, Group, Number, Value
from assay.dqdl.tables import Column, Table
from assay.dqdl.tests import Test


def size(context: RuleContext) -> Test:
    return _test(context, "file_size", "MaximumFileSize", bounds(context.condition, fixed))


def uniqueness(context: RuleContext) -> Test:
    if context.tag("recentFiles"):
        raise Problem("Assay compares all of a dataset's files. Remove recentFiles.")
    return _test(context, "file_uniqueness", "FileUniquenessRatio", context.limits())


def freshness(context: RuleContext) -> Test:
    limits = context.condition
    offsets = [offset for value in limits.operands if (offset := _offset(value)) is not None]
    # Glue's documentation writes: between now() and (now() - 45 minutes).
    if limits.operator.endswith("between") and len(offsets) == 2 and offsets[0] > offsets[1]:
        limits = replace(limits, operands=limits.operands[::-1])
    arguments = bounds(limits, fixed)
    if zone := context.tag("timeZone"):
        if zone not in available_timezones():
            raise Problem(f"there is no time zone {zone}. Use a name such as Europe/Paris.")
        arguments["time_zone"] = zone
    return _test(context, "file_freshness", "FileFreshness.Compliance", arguments)


def match(context: RuleContext) -> Test:
    if len(context.names) == 2:
        raise Problem("Assay does not compare two folders. List the SHA-256 checksums instead.")
    algorithm = (context.tag("hashAlgorithm") or "SHA-256").upper().replace("-", "")
    sums = [text.value.lower() for text in context.operand_texts]
    are_sums = all(re.fullmatch("[0-9a-f]{64}", checksum) for checksum in sums)
    if algorithm != "SHA256" or not are_sums or context.flag("dataFrame"):
        raise Problem("Assay keeps only a file's SHA-256. List those, of 64 hexadecimal digits.")
    negate = {"negate": True} if context.condition.operator.startswith(("!", "not")) else {}
    return _test(context, "file_match", None, {"sha256": sums} | negate)


def _offset(value: Value) -> int | None:
    """Minutes from now."""
    match value:
        case Group(Arithmetic(_, [(sign, Number(digits, str(unit)))])):
            return int(sign + digits) * MINUTES_IN[unit]
    return 0 if value == NOW else None


def _test(context: RuleContext, kind: str, metric: str | None, arguments: dict[str, Any]) -> Test:
    if context.names:
        raise Problem(
            "Assay judges the files that are delivered, and reads no other path. "
            "Remove the path, and the rule applies to each of them."
        )
    if context.flag("matchFileName"):
        raise Problem("Assay does not compare files' names. Remove matchFileName.")
    share = context.rule.threshold
    if share and (holds(share, 0) or not holds(share, 1)):
        raise Problem("each file is judged alone, so its share is 0 or 1. Remove the threshold.")
    # These choose among several files, or stop early.
    for name in ("recentFiles", "filterOrder", "failFast"):
        context.tag(name)
    return Test(kind, metric and f"Dataset.*.{metric}", None, arguments, _path_filter(context))


def _path_filter(context: RuleContext) -> str | None:
    if (pattern := context.tag("uriRegex")) is None:
        return None
    if "://" in pattern:
        raise Problem("uriRegex is tried on a file's path within the inbox. Leave the bucket out.")
    escaped = java.regex(pattern).replace("\\", "\\\\").replace("'", "\\'")
    lineage = replace(context.tables, primary=Table("a file", [Column("_source_file")]))
    # With a slash in front, as the end of a whole address has.
    return condition(f"('/' || _source_file) rlike '{escaped}'", lineage)
