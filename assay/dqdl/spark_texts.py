"""Casting text as Spark does.

DuckDB also reads 0x1F, 1_000 and 04/01/26, rounds 12.7 to a whole number, and drops an offset.
So text that Spark would not read is spoilt, and the rest is put in a form that both engines take.
"""

import re
from collections.abc import Iterator

from sqlglot import exp

from assay.dqdl.sql_trees import filled

_DAY = "[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}"
# A year or a month stands for its first day.
_PARTS = f"trim(text) || '-01-01', '^(?:({_DAY})(?:[ T](.*)-01-01|(?:-01)*)|.*)$'"
_WHOLE = "regexp_replace(trim(text), '^(?:([-+]?[0-9]+)|.*)$', '$1')"
_TRUNCATED = (
    "regexp_replace(regexp_replace(trim(text), '^[-+]?[.]', '0.'), "
    "'^(?:([-+]?[0-9]+)(?:[.][0-9]*)?|.*)$', '$1')"
)
# What each of sqlglot's codes must find in a text. The engines are content with fewer digits.
_SHAPES = {"%Y": "[0-9]{4}", "%y": "[0-9]{2}", "%f_three": "[0-9]{1,3}"}
_CODE = r"%-?[A-Za-z](?:strict|_three)?"
_LAX_CODES = {"%f_three": "%f", "%-M": "%M", "%-S": "%S"}
_Type = exp.DataType.Type
# In full, because the macros would take `timestamptz` for a column.
ZONED = "TIMESTAMP WITH TIME ZONE"
_COLUMN = r'(?:\w+\.)?"?(\w+)"?'
_READINGS = {
    "number": re.compile(rf"REPLACE\({_COLUMN}, '_', '!'\) AS DOUBLE"),
    "time": re.compile(rf"TRIM\({_COLUMN}\) \|\| '-01-01'"),
}


def cast_text(text: exp.Expr, to: exp.DataType, *, cuts_fraction: bool) -> exp.Expr:
    """NULL where Spark cannot read it. Its `try_cast` to a whole number cuts no fraction."""
    if to.is_type(*exp.DataType.INTEGER_TYPES):
        text = _around(text, _TRUNCATED if cuts_fraction else _WHOLE, "-?[0-9]+")
    elif to.is_type(*exp.DataType.REAL_TYPES):
        text = _around(text, "replace(text, '_', '!')", "[^_]*")
    elif to.is_type(_Type.BOOLEAN):
        text = _around(text, "trim(text)", r"\w*")
    elif to.is_type(_Type.DATE):
        text = _around(text, f"regexp_replace({_PARTS}, '$1')", _DAY)
    elif to.is_type(_Type.TIMESTAMP, _Type.TIMESTAMPNTZ):
        ready = _around(text, f"trim(regexp_replace({_PARTS}, '$1 $2'))", f"{_DAY}( [0-9:.]+)?")
        if ready is not text and to.is_type(_Type.TIMESTAMP):
            zoned = exp.TryCast(this=ready, to=exp.DataType(this=_Type.USERDEFINED, kind=ZONED))
            return exp.Cast(this=exp.AtTimeZone(this=zoned, zone=exp.Literal.string("UTC")), to=to)
        text = ready
    return exp.TryCast(this=text, to=to)


def parse_text(text: exp.Expr, layout: str) -> exp.Expr:
    """A timestamp, or NULL if the text does not have this layout."""
    shape = "".join(map(_shape, re.findall(f"{_CODE}|.", layout)))
    pattern = exp.Literal.string(f"^(?:({shape})|.*)$")
    fitting = filled("regexp_replace(text, pattern, '$1')", text=text, pattern=pattern)
    codes = re.sub(_CODE, lambda code: _LAX_CODES.get(code[0], code[0]), layout)
    moment = exp.Try(this=exp.StrToTime(this=fitting, format=exp.Literal.string(codes)))
    if "%y" not in layout:
        return moment
    # To Spark, 70 is 2070.
    return filled("if(extract(year from at) < 2000, at + interval 100 year, at)", at=moment)


def _shape(piece: str) -> str:
    if len(piece) == 1:
        return re.escape(piece) if piece in ".+*?()[]{}|^$\\" else piece
    return "[0-9]{2}" if piece.endswith("strict") else _SHAPES.get(piece, ".+")


def columns_read(sql: str) -> Iterator[tuple[str, str]]:
    """The text columns that translated SQL reads as a `number` or a `time`, each with which."""
    for family, reading in _READINGS.items():
        yield from ((name, family) for name in reading.findall(sql))


def _around(text: exp.Expr, sql: str, plain: str) -> exp.Expr:
    """`sql`, with this text in it. A literal that is `plain` needs none."""
    if text.is_string and re.fullmatch(plain, text.name):
        return text
    tree = filled(sql, text=text)
    tree.type = _Type.VARCHAR
    return tree
