"""DQDL text to rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from assay.dqdl.mistakes import bad_character, bad_token
from assay.dqdl.signatures import SIGNATURES, checked, suggestion
from assay.dqdl.source import Problem, Source
from assay.dqdl.syntax import AnyRule, Composite, Entry, Labels, Text, Variable
from assay.dqdl.tree import MOST_LEVELS, TOO_DEEP, Builder, Constants, offset_of

MOST_RULES = 2000
_MOST_LABELS = 10

_KEYWORDS = {"and": "_AND", "or": "_OR", "of": "OF"} | dict.fromkeys(
    ["null", "empty", "whitespaces_only"], "KEYWORD"
)
_WORDS = (
    _KEYWORDS
    | {word.upper(): kind for word, kind in _KEYWORDS.items()}
    | dict.fromkeys(SIGNATURES, "TYPE")
)


@dataclass(frozen=True)
class Ruleset:
    source: Source
    entries: list[Entry]
    """The rules in order, then the analyzers."""


def parse(source: Source) -> Ruleset:
    try:
        _, _, constants, defaults, rules, analyzers = _sections(source.text)
    except Problem as problem:
        raise source.refusal([problem]) from None
    listed = [(rule, False) for rule in rules or ()] + [(rule, True) for rule in analyzers or ()]
    if not listed:
        message = 'there are no rules. Write them as: Rules = [ IsComplete "id" ]'
        raise source.refusal([Problem(message)])
    if len(listed) > MOST_RULES:
        message = f"a ruleset has at most {MOST_RULES:,} rules, and this is one more. Split it."
        raise source.refusal([Problem(message, listed[MOST_RULES][0].at)])

    entries, problems = [], []
    for rule, is_analyzer in listed:
        try:
            entries.append(_entry(rule, constants, defaults or {}, is_analyzer))
        except Problem as problem:
            problems.append(problem)
    if problems:
        raise source.refusal(problems)
    return Ruleset(source, entries)


@cache
def _lark() -> Lark:
    return Lark.open("grammar.lark", __file__, parser="lalr", lexer="basic", transformer=Builder())


def _sections(text: str) -> Any:
    parser = _lark().parse_interactive()
    before = None
    for token in _tokens(text):
        try:
            result = parser.feed_token(token)
        except UnexpectedToken as error:
            raise bad_token(text, token, before, error.expected) from None
        before = token
    return result


def _tokens(text: str) -> Iterator[Token]:
    try:
        tokens = list(_lark().lex(text))
    except UnexpectedCharacters as error:
        raise bad_character(text, error.pos_in_stream or 0) from None
    for token in tokens:
        if token.type == "WORD":
            token.type = _WORDS.get(token, "WORD")
    end, depth = Token("$END", "", len(text.rstrip())), 0
    for token, following in zip(tokens, [*tokens[1:], end], strict=False):
        # `and` joins two rules, or leads a parameter.
        if token.type == "_AND" and following.type in ("STRING", "WORD", "VARIABLE"):
            token.type = "CONNECTOR"
        depth += {"LPAR": 1, "RPAR": -1}.get(token.type, 0)
        if depth > MOST_LEVELS:
            raise Problem(TOO_DEEP, offset_of(token))
        yield token
    yield end


def _entry(rule: AnyRule, constants: Constants, defaults: Labels, is_analyzer: bool) -> Entry:
    written = _checked(rule, is_analyzer)
    labels = defaults | rule.labels
    if len(labels) > _MOST_LABELS:
        raise Problem(f"a rule has at most {_MOST_LABELS} labels, with the defaults.", rule.at)
    return Entry(written, _resolved(written, constants).unlabelled(), labels, is_analyzer)


def _checked(rule: AnyRule, is_analyzer: bool) -> AnyRule:
    if isinstance(rule, Composite):
        return replace(rule, parts=tuple(_checked(part, is_analyzer) for part in rule.parts))
    return checked(rule, is_analyzer=is_analyzer)


def _resolved(rule: AnyRule, constants: Constants) -> AnyRule:
    if isinstance(rule, Composite):
        return replace(rule, parts=tuple(_resolved(part, constants) for part in rule.parts))

    def filled(values: tuple[Any, ...], may_be_list: bool = False) -> tuple[Any, ...]:
        return tuple(
            item
            for value in values
            for item in (
                _constant(value, constants, may_be_list) if isinstance(value, Variable) else [value]
            )
        )

    if condition := rule.condition:
        operands = filled(condition.operands, condition.operator.endswith("in"))
        condition = replace(condition, operands=operands)
    tags = {name: replace(tag, operands=filled(tag.operands)) for name, tag in rule.tags.items()}
    parameters = tuple(Text(text.raw, text.at) for text in filled(rule.parameters))
    return replace(rule, parameters=parameters, condition=condition, tags=tags)


def _constant(variable: Variable, constants: Constants, may_be_list: bool) -> tuple[Text, ...]:
    if variable.name not in constants:
        hint = suggestion(variable.name, list(constants))
        raise Problem(f"{variable} is not defined above Rules.{hint}", variable.at)
    value = constants[variable.name]
    if isinstance(value, Text):
        return (value,)
    if not may_be_list:
        raise Problem(f"{variable} is a list, and one text is needed here.", variable.at)
    return value
