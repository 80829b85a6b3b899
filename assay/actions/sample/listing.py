"""Adding a name to `assay_datasets`, with the rest of dbt_project.yml left as it was written."""

import json

import yaml

from assay.output.errors import CannotRun

_KEY = "assay_datasets"


def with_dataset(text: str, name: str) -> str:
    """The text of dbt_project.yml, with the dataset listed."""
    before = yaml.safe_load(text)
    variables = before.get("vars") or {}
    listed = variables.get(_KEY) or []
    if isinstance(listed, list):
        if name in listed:
            return text
        item = name if yaml.safe_load(name) == name else json.dumps(name)
        start, end, added = _edit(text, item)
        edited = text[:start] + added.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[end:]
        wanted = before | {"vars": variables | {_KEY: [*listed, name]}}
        if _parsed(edited) == wanted:
            return edited
    raise CannotRun(
        f"dbt_project.yml: `vars: {_KEY}` is not a plain list, so {name} cannot be added to it. "
        f"Write it as a list, or add {name} yourself, and try again."
    )


def _edit(text: str, item: str) -> tuple[int, int, str]:
    """A span of the text, and what takes its place."""
    variables = _entry(yaml.compose(text), "vars")
    if variables is None:
        gap = "\n" if text.endswith("\n") else "\n\n"
        return len(text), len(text), f"{gap}vars:\n  {_KEY}:\n    - {item}\n"
    key, value = _entry(variables[1], _KEY) or variables
    indent = " " * key.start_mark.column
    if isinstance(value, yaml.MappingNode):
        at, gap = value.start_mark.index, " " * value.start_mark.column
        if value.flow_style:
            return at + 1, at + 1, f"{_KEY}: [{item}]{', ' if value.value else ''}"
        at = _line_end(text, key.end_mark.index)
        return at, at, f"\n{gap}{_KEY}:\n{gap}  - {item}"
    if isinstance(value, yaml.SequenceNode) and value.value:
        at = value.value[-1].end_mark.index
        if value.flow_style:
            return at, at, f", {item}"
        at = _line_end(text, at)
        return at, at, f"\n{' ' * value.start_mark.column}- {item}"
    # It is empty. A comment may follow it on its line.
    start, end = text.index(":", key.end_mark.index) + 1, _line_end(text, value.end_mark.index)
    entry = f"- {item}" if key.value == _KEY else f"{_KEY}: [{item}]"
    return start, end, f"{text[value.end_mark.index : end]}\n{indent}  {entry}"


def _entry(node: yaml.Node | None, key: str) -> tuple[yaml.Node, yaml.Node] | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((pair for pair in pairs if pair[0].value == key), None)


def _line_end(text: str, position: int) -> int:
    return position + len(text[position:].partition("\n")[0].removesuffix("\r"))


def _parsed(text: str) -> object:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return None
