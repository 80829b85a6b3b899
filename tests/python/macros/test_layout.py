"""Each folder of macros uses only those below it, and the docs site shows only the interface."""

import os
import re

import yaml
from harness import REPOSITORY

MACROS = REPOSITORY / "macros"
FOLDERS = yaml.safe_load((MACROS / "dbt_project.yml").read_text())["macro-paths"]
HEADING = """\
# Not part of the interface, and so left out of the docs site.
# To write this file again: ASSAY_REWRITE=1 pytest tests/python/macros/test_layout.py
macros:
"""


def sources():
    for file in sorted(MACROS.glob("*/*.sql")):
        # A rule type's dbt test is only a way in, and sits with the rest of its type.
        yield file.parent.name, re.sub(r"(?m)^{% test .*", "", file.read_text())


def defined(text):
    materializations = re.findall(r"{% materialization (\w+), (?:adapter=')?(\w+)", text)
    return re.findall(r"{% macro (\w+)", text) + [
        f"materialization_{a}_{b}" for a, b in materializations
    ]


def test_a_folder_uses_only_those_below_it():
    assert FOLDERS[:7] == ["api", "ledger", "checking", "rules", "values", "config", "sql"]
    homes = {name: folder for folder, text in sources() for name in defined(text)}
    upward = {
        (folder, name)
        for folder, text in sources()
        if folder in FOLDERS[:7]
        for name in re.findall(
            r"\bassay\.(\w+)\(",
            re.sub(r"`[^`]*`|'{{ assay.*?'|{{ assay\.verdicts\(lookups", "", text),
        )
        if name in homes and FOLDERS.index(folder) > FOLDERS.index(homes[name])
    }
    assert upward == set()


def test_a_macro_is_described_or_hidden():
    hidden = MACROS / "api" / "internal.yml"
    described = {
        macro["name"]
        for file in MACROS.glob("*/*.yml")
        if file != hidden
        for macro in yaml.safe_load(file.read_text())["macros"]
    }
    first, *rest = sorted({name for _, text in sources() for name in defined(text)} - described)
    text = HEADING + f"  - {{name: {first}, config: &internal {{docs: {{show: false}}}}}}\n"
    text += "".join(f"  - {{name: {name}, config: *internal}}\n" for name in rest)
    if os.environ.get("ASSAY_REWRITE"):
        hidden.write_text(text)
    assert hidden.read_text() == text
