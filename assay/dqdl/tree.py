"""Builds the parts of a ruleset as the parser recognises them, so that nothing recurses."""

from dataclasses import replace
from typing import Any

from lark import Token, Transformer, v_args

from assay.dqdl.source import Problem
from assay.dqdl.syntax import (
    MINUTES_IN,
    SIZE_UNITS,
    AnyRule,
    Arithmetic,
    Call,
    Composite,
    Condition,
    Group,
    Keyword,
    Labels,
    Number,
    Rule,
    Text,
    Value,
    Variable,
)

MOST_LEVELS = 50
TOO_DEEP = f"this is nested more than {MOST_LEVELS} deep. Split the rule, or drop some brackets."
_LONGEST_KEY, _LONGEST_LABEL = 128, 256

Constants = dict[str, Text | tuple[Text, ...]]


def offset_of(token: Token) -> int:
    return token.start_pos or 0


def _composite(kind: str, parts: tuple[AnyRule, ...]) -> Composite:
    depth = 1 + max(part.depth for part in parts)
    if depth > MOST_LEVELS:
        raise Problem(TOO_DEEP, parts[0].at)
    return Composite(kind, parts[0].at, parts, depth)


def _check_settings(settings: tuple[Token, ...], known: list[str]) -> None:
    for key in settings:
        if key[1:-1] not in known:
            raise Problem(f"this section takes only {' and '.join(known)}.", offset_of(key))


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    def _all(self, *parts: object) -> tuple[object, ...]:
        return parts

    def _first(self, part: object, *_: object) -> object:
        return part

    start = texts = rules = analyzers = parameters = options = pair = _all
    setting = default_labels = labels = where = _first

    def metadata(self, *settings: Token) -> None:
        _check_settings(settings, ["Version"])

    def sources(self, *settings: Token) -> None:
        _check_settings(settings, ["Primary", "AdditionalDataSources"])

    def constant(self, name: Token, value: object) -> tuple[Token, object]:
        if name[0] in "._":
            raise Problem("a constant's name starts with a letter or a digit.", offset_of(name))
        return name, value

    def constants(self, *defined: tuple[Token, Text | tuple[Text, ...]]) -> Constants:
        constants: Constants = {}
        for name, value in defined:
            if name in constants:
                raise Problem(f"the constant {name} is defined twice.", offset_of(name))
            if isinstance(value, Text) and any(f"${other}" in value.raw for other in constants):
                raise Problem("a constant cannot use another one. Write it out.", value.at)
            constants[str(name)] = value
        return constants

    def any_of(self, *parts: AnyRule) -> Composite:
        return _composite("OR", parts)

    def all_of(self, *parts: AnyRule) -> Composite:
        return _composite("AND", parts)

    def bracketed(self, rule: AnyRule, labels: Labels | None) -> AnyRule:
        return replace(rule, labels=rule.labels | labels) if labels else rule

    def rule(
        self,
        name: Token,
        parameters: tuple[Text | Variable, ...],
        condition: Condition | None,
        where: Text | None,
        options: tuple[Labels | tuple[Token, Condition], ...],
    ) -> Rule:
        labels: Labels = {}
        tags: dict[str, Condition] = {}
        for option in options:
            if isinstance(option, dict) and labels:
                raise Problem("this rule has labels twice. Merge them.", offset_of(name))
            if isinstance(option, dict):
                labels = option
            elif option[0] in tags:
                raise Problem(f"this rule has {option[0]} twice. Keep one.", offset_of(option[0]))
            else:
                tags[str(option[0])] = option[1]
        threshold = tags.pop("threshold", None)
        return Rule(
            str(name), offset_of(name), parameters, condition, where, threshold, tags, labels
        )

    def parameter(self, connector: Token | None, value: Text | Variable) -> Text | Variable:
        return replace(value, lead=f"{connector} ") if connector else value

    def tag(self, name: Token, condition: Condition) -> tuple[Token, Condition]:
        if name != "threshold" and condition.operator != "=":
            raise Problem(f"a tag is set with =, as in: with {name} = ...", condition.at)
        return name, condition

    def tag_list(self, equal: Token, texts: tuple[Text, ...]) -> Condition:
        return Condition("=", (Text(",".join(text.raw for text in texts)),), offset_of(equal))

    def pairs(self, *pairs: tuple[Text, Text]) -> Labels:
        labels: Labels = {}
        for key, value in pairs:
            if key.value in labels:
                raise Problem(f"the label {key} is given twice.", key.at)
            for text, longest in ((key, _LONGEST_KEY), (value, _LONGEST_LABEL)):
                if not 0 < len(text.value) <= longest:
                    raise Problem(f"this must have 1 to {longest} characters.", text.at)
            labels[key.value] = value.value
        return labels

    def condition(self, *parts: Token | Value | None) -> Condition:
        words = [part for part in parts if isinstance(part, Token) and part.type != "CONNECTOR"]
        operands = tuple(part for part in parts if part and not isinstance(part, Token))
        return Condition(" ".join(words), operands, offset_of(words[0]))

    def arithmetic(self, first: Value, *rest: Any) -> Value:
        steps = tuple(zip(map(str, rest[::2]), rest[1::2], strict=True))
        return Arithmetic(first, steps) if steps else first

    def number(self, minus: Token | None, digits: Token, unit: Token | None) -> Number:
        units = [*MINUTES_IN, *SIZE_UNITS]
        if unit and unit not in units:
            raise Problem(f"{unit} is not a unit. These are: {', '.join(units)}.", offset_of(unit))
        return Number(f"{minus or ''}{digits}", str(unit) if unit else None)

    def call(self, function: Token, *arguments: Value) -> Call:
        return Call(str(function), arguments)

    def group(self, inner: Value) -> Group:
        return Group(inner)

    def keyword(self, word: Token) -> Keyword:
        return Keyword(word.upper())

    def text(self, string: Token) -> Text:
        return Text(string[1:-1], offset_of(string))

    def word(self, word: Token) -> Text:
        return Text(str(word), offset_of(word), is_quoted=False)

    def variable(self, name: Token) -> Variable:
        return Variable(name[1:], offset_of(name))
