"""What only one of the engines needs, to give Spark's result."""

import re
from functools import partial
from typing import Any

from sqlglot import exp

from assay.dqdl.spark_texts import ZONED
from assay.dqdl.sql_trees import filled, rewrite

_Type = exp.DataType.Type
_START = "if((at) < 0, length(text) + (at) + 1, greatest(at, 1))"
# Empty, unless the text is NULL.
_NOTHING = "substr(text, 1, 0)"
_athena = partial(filled, dialect="athena")


def for_duckdb(tree: exp.Expr) -> exp.Expr:
    tree = tree.copy()
    for call in tree.find_all(exp.RegexpReplace):
        if (text := call.args.get("replacement")) and text.is_string:
            text.set("this", re.sub(r"\$([0-9])", r"\\\1", text.name))
    root = exp.Paren(this=tree)
    rewrite(root, _in_utc)
    result: exp.Expr = root.this.pop()
    return result


def _in_utc(node: Any) -> exp.Expr | None:
    """DuckDB would use the session's time zone."""
    utc = exp.Literal.string("UTC")
    if isinstance(node, exp.UnixToStr):
        moment = exp.AtTimeZone(this=exp.UnixToTime(this=node.this), zone=utc)
        return exp.TimeToStr(this=moment, format=node.args["format"])
    if isinstance(node, exp.TryCast) and node.to.text("kind") == ZONED:
        sql = "if(regexp_matches(text, '^[0-9-]+( +[0-9:.]+)?$'), plain, zoned)"
        plain = exp.TryCast(this=node.this.copy(), to=exp.DataType.build("timestamp"))
        in_utc = exp.AtTimeZone(this=plain, zone=utc)
        return filled(sql, "duckdb", text=node.this, plain=in_utc, zoned=node)
    return None


def for_athena(tree: exp.Expr) -> exp.Expr:
    root = exp.Paren(this=tree.copy())
    rewrite(root, lambda node: _cast(node) if isinstance(node, exp.Cast) else _call(node))
    result: exp.Expr = root.this.pop()
    return result


def _call(node: Any) -> exp.Expr | None:
    match node:
        case exp.Substring():
            return _substring(node)
        case exp.Right():
            sql = "substr(text, greatest(length(text) - (size) + 1, 1))"
            return _athena(sql, text=node.this, size=node.expression)
        case exp.RegexpExtract():
            return _athena(f"coalesce(found, {_NOTHING})", found=node, text=node.this)
        case exp.SplitPart():
            sql = f"coalesce(element_at(split(text, mark), place), {_NOTHING})"
            mark, place = node.args["delimiter"], node.args["part_index"]
            return _athena(sql, text=node.this, mark=mark, place=place)
        case exp.Repeat() | exp.Space():
            return _athena("array_join(copies, '')", copies=node)
        case exp.Bracket() if node.args.get("source_offset") == 1:
            # Only as element_at does it count from the end.
            node.set("safe", True)
        case exp.TimeToStr() if "%f_three" in node.text("format"):
            return _athena("regexp_replace(text, '[0-9]{3}_three', '')", text=node)
    return None


def _substring(node: exp.Substring) -> exp.Expr | None:
    """To Athena there is nothing at 0, or from before the first character."""
    text, at, size = node.this, node.args.get("start"), node.args.get("length")
    if at is None or (at.is_int and at.to_py() > 0):
        return None
    if size is None:
        return _athena(f"substr(text, greatest({_START}, 1))", text=text, at=at)
    sql = f"substr(text, greatest({_START}, 1), (size) + least({_START}, 1) - 1)"
    return _athena(sql, text=text, at=at, size=size)


def _cast(node: exp.Cast) -> exp.Expr | None:
    source = node.this
    if node.to.is_type(_Type.BOOLEAN) and source.is_type(*exp.DataType.TEXT_TYPES):
        sql = "regexp_replace(regexp_replace(text, '(?i)^y(es)?$', 't'), '(?i)^no?$', 'f')"
        node.set("this", _athena(sql, text=source))
    elif node.to.is_type(*exp.DataType.TEXT_TYPES):
        # Athena would write 2.5E0, and 10:00:00.000.
        if source.is_type(_Type.DOUBLE, _Type.FLOAT):
            return _athena("nullif(format('%s', number), 'null')", number=source)
        if source.is_type(_Type.TIMESTAMP, _Type.TIMESTAMPNTZ):
            sql = "regexp_replace(text, '(?:[.]0*|([.][0-9]*[1-9])0*)$', '$1')"
            return _athena(sql, text=node)
    return None
