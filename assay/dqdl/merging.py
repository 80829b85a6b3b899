"""Bringing a dataset's YAML in step with a ruleset, and touching nothing that is the user's."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import yaml

from assay.dqdl.naming import rule_id, rule_name
from assay.dqdl.syntax import Entry
from assay.dqdl.tests import Test
from assay.dqdl.translate import Translated
from assay.output.errors import CannotRun
from assay.project.yaml_editor import Editor, Node, outline

_USERS_ARGUMENTS = ("since", "sensitivity")


@dataclass(frozen=True)
class Change:
    name: str
    what: str
    """`added`, `updated`, `kept` or `removed`."""
    marks_rows: bool = False
    has_threshold: bool = False


@dataclass(frozen=True)
class _Owner:
    """The model or one of its columns."""

    data: dict[str, Any]
    node: Node

    @property
    def key(self) -> str:
        return "tests" if "tests" in self.data else "data_tests"

    @property
    def tests(self) -> list[Any]:
        return self.data.get(self.key) or []

    @property
    def can_grow(self) -> bool:
        """Lines can be added to its tests, and would reach nothing else through an alias."""
        pair = self.node.pair(self.key)
        is_own = not pair[1].is_shared if pair else self.key not in self.data
        return self.node.is_block and not self.node.is_shared and is_own

    @property
    def is_folded(self) -> bool:
        pair = self.node.pair(self.key)
        return bool(pair and not pair[1].is_block and pair[1].start < pair[1].end)


def _body(test: Any) -> dict[str, Any]:
    body = next(iter(test.values()), None) if isinstance(test, dict) else None
    return body if isinstance(body, dict) else {}


def _meta(test: Any) -> dict[str, Any]:
    return (_body(test).get("config") or {}).get("meta") or {}


def _owners(text: str, model: str) -> list[_Owner]:
    """The model first."""
    models = yaml.safe_load(text)["models"]
    found = zip(models, outline(text).items("models"), strict=True)
    data, node = next(pair for pair in found if pair[0]["name"] == model)
    columns = zip(data.get("columns") or [], node.items("columns"), strict=False)
    return [_Owner(data, node), *(_Owner(*column) for column in columns)]


def _default_action(labels: dict[str, str], is_analyzer: bool) -> str | None:
    if is_analyzer:
        return "record"
    return "warn" if labels.get("severity", "").lower() == "warn" else None


def _entry(
    entry: Entry, test: Test, name: str, origin: str, on_column: bool = True
) -> dict[str, Any]:
    meta: dict[str, Any] = {"dqdl": {"file": origin, "id": rule_id(entry, test)}}
    meta |= {"labels": entry.labels} if entry.labels else {}
    action = _default_action(entry.labels, entry.is_analyzer)
    return test.entry(name, entry.text, meta, action, on_column=on_column)


def _with_users_edits(new: dict[str, Any], old: dict[str, Any], entry: Entry) -> dict[str, Any]:
    ((kind, body),), before = new.items(), _body(old)
    arguments, given = dict(body["arguments"]), before.get("arguments") or {}
    arguments |= {key: given[key] for key in _USERS_ARGUMENTS if key in given}
    if given.get("action") != _default_action(_meta(old).get("labels") or {}, entry.is_analyzer):
        arguments.pop("action", None)
        arguments |= {"action": given["action"]} if "action" in given else {}
    config = {key: value for key, value in before["config"].items() if key != "where"}
    meta = {key: value for key, value in _meta(old).items() if key != "labels"}
    config |= body["config"] | {"meta": meta | body["config"]["meta"]}
    if before.get("description") == given.get("reason"):
        before = before | {"description": body["description"]}
    return {kind: before | {"arguments": arguments, "config": config}}


def merge(text: str, model: str, rules: list[Translated], origin: str) -> tuple[str, list[Change]]:
    """The new text, and what became of each rule. `origin` is the DQDL file's name."""
    wanted = {rule_id(r.entry, test): (r.entry, test) for r in rules for test in r.tests}
    text, changes = _update(text, model, wanted, origin)
    new = {id: rule for id, rule in wanted.items() if id not in changes}
    if new:
        text, added = _add(text, model, new, origin)
        changes |= added
    return text, [changes.pop(id) for id in wanted] + list(changes.values())


def _change(name: str, what: str, test: Test) -> Change:
    has_threshold = any("threshold" in leaf.arguments for leaf in test.leaves())
    return Change(name, what, test.marks_rows, has_threshold)


def _update(
    text: str, model: str, wanted: dict[str, tuple[Entry, Test]], origin: str
) -> tuple[str, dict[str, Change]]:
    """Rules that an earlier import wrote."""
    owners = _owners(text, model)
    editor, changes = Editor(text, owners[0].node), {}
    for owner in owners:
        removed = 0
        for old, node in zip(owner.tests, owner.node.items(owner.key), strict=False):
            mark, name = _meta(old).get("dqdl"), str(_body(old).get("name"))
            if not isinstance(mark, dict) or (id := str(mark.get("id"))) in changes:
                continue
            files = set(given if isinstance(given := mark.get("file"), list) else [str(given)])
            new = old
            if id in wanted:
                entry, test = wanted[id]
                new = _with_users_edits(_entry(entry, test, name, origin), old, entry)
                new = _from_files(new, files | {origin})
                changes[id] = _change(name, "kept" if new == old else "updated", test)
            elif files == {origin}:
                changes[id] = Change(name, "removed")
                editor.remove(_in_block(owner, node, name))
                removed += 1
            elif origin in files:
                new = _from_files(old, files - {origin})
            if new != old:
                editor.replace(_in_block(owner, node, name), new)
        if removed and removed == len(owner.tests) and (pair := owner.node.pair(owner.key)):
            editor.remove_key(pair[0])
    return editor.result(), changes


def _from_files(test: dict[str, Any], files: set[str]) -> dict[str, Any]:
    """A rule stays for as long as any ruleset has it."""
    marked = deepcopy(test)
    names = sorted(files)
    _meta(marked)["dqdl"]["file"] = names if names[1:] else names[0]
    return marked


def _in_block(owner: _Owner, node: Node, name: str) -> Node:
    if owner.is_folded:
        raise CannotRun(f"the rule {name} must change. Write its list with a dash for each rule.")
    return node


def _add(
    text: str, model: str, new: dict[str, tuple[Entry, Test]], origin: str
) -> tuple[str, dict[str, Change]]:
    owners = _owners(text, model)
    taken = {str(_body(test).get("name")) for owner in owners for test in owner.tests}
    # A column that lines cannot be added to has its rules under the model.
    positions = {
        str(owner.data["name"]).lower(): position
        for position, owner in enumerate(owners)
        if position and owner.can_grow and not (owner.is_folded and owner.tests)
    }
    additions, changes = defaultdict(list), {}
    for id, (entry, test) in new.items():
        name = rule_name(entry, test, taken)
        taken.add(name)
        changes[id] = _change(name, "added", test)
        position = positions.get(test.column or "", 0)
        additions[position].append(_entry(entry, test, name, origin, on_column=position > 0))
    if 0 in additions and not owners[0].can_grow:
        raise CannotRun(
            f"rules cannot be added to {model}, which is in braces or shares its tests by an "
            "anchor. Write it as a plain block, with one key on each line."
        )

    editor = Editor(text, owners[0].node)
    for owner in (owners[position] for position in additions):
        if owner.is_folded and (pair := owner.node.pair(owner.key)):
            editor.unfold(*pair)
    text = editor.result()
    owners = _owners(text, model)
    editor = Editor(text, owners[0].node)
    # The last column and the model may end on one line, and the column's lines come first.
    for position in sorted(additions, reverse=True):
        editor.append(owners[position].node, owners[position].key, additions[position])
    return editor.result(), changes
