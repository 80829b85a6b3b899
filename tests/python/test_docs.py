"""The manual's links lead somewhere, and its examples of rules run."""

import re
from urllib.parse import urlsplit

import pytest
import yaml
from harness import REPOSITORY, Lab
from markdown_it import MarkdownIt

PAGES = sorted(
    path
    for pattern in ("*.md", "docs/*.md", "examples/*/README.md")
    for path in REPOSITORY.glob(pattern)
)
LOOKUPS = {
    "restaurants": "name,zone\nGreen Bowl,North\n",
    "till_orders": "order_id,order_total\nO1001,12.50\n",
}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    """As GitHub makes them from headings."""
    parsed = tokens(page)
    titles = [parsed[n + 1].content for n, t in enumerate(parsed) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links_resolve(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    addresses = filter(None, (child.attrGet("href") or child.attrGet("src") for child in inline))
    broken = []
    for link in map(urlsplit, addresses):
        target = page.parent / link.path if link.path else page
        if not link.scheme and (
            not target.exists() or (link.fragment and link.fragment not in anchors(target))
        ):
            broken.append(link.geturl())
    assert broken == []


def owners_of_rules(example):
    """The models and columns, at any depth, that have tests."""
    if isinstance(example, dict):
        if "data_tests" in example:
            yield example
        example = list(example.values())
    for part in example if isinstance(example, list) else []:
        yield from owners_of_rules(part)


@pytest.fixture(scope="module")
def examples():
    """All the manual's rules as one dataset: its columns, and the rules on its model."""
    blocks = [t.content for page in PAGES for t in tokens(page) if t.info == "yaml"]
    # The examples mention these two, and put no rule on them.
    columns, on_model = {name: {"name": name, "data_tests": []} for name in ("email", "status")}, []
    for block in blocks:
        owners = list(owners_of_rules(yaml.safe_load(block)))
        assert owners or "- assay." not in block, f"Show this rule's column or model:\n{block}"
        for owner in owners:
            if owner["name"].startswith("silver_"):
                on_model += owner["data_tests"]
            else:
                earlier = columns.get(owner["name"], {"data_tests": []})
                tests = earlier["data_tests"] + owner["data_tests"]
                columns[owner["name"]] = earlier | owner | {"data_tests": tests}
    return list(columns.values()), on_model


@pytest.fixture(scope="module")
def rules(examples):
    """Each rule's type, with its name if it has one."""
    columns, on_model = examples
    tests = on_model + [test for column in columns for test in column["data_tests"]]
    bodies = [{test: {}} if isinstance(test, str) else test for test in tests]
    return [(kind, body.get("name")) for test in bodies for kind, body in test.items()]


def test_every_type_of_rule_has_an_example(rules):
    macros = "".join(path.read_text() for path in (REPOSITORY / "macros").rglob("*.sql"))
    types = {f"assay.{name}" for name in re.findall(r"{%-? test (\w+)\(", macros)}
    assert {kind for kind, _ in rules} == types


def test_every_example_of_a_rule_judges_a_file(examples, rules, tmp_path):
    columns, on_model = examples
    lab = Lab(tmp_path)
    for name, text in LOOKUPS.items():
        lab.write(f"seeds/{name}.csv", text)
    lab.define("orders", columns, on_model, lookups=LOOKUPS)
    header = ",".join(column["name"] for column in columns)
    lab.deliver("orders", "a.csv", f"{header}\n{','.join('1' * len(columns))}\n")
    lab.land()
    lab.dbt("build", "--exclude-resource-type", "test").expect(0)

    judged = {rule for (rule,) in lab.tuples("select rule from dq_rule_results")}
    assert {name for _, name in rules if name} <= judged
