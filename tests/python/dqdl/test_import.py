import difflib

import pytest
import yaml
from harness import Lab, column, order, orders

from assay.dqdl.merging import merge
from assay.dqdl.parser import parse
from assay.dqdl.source import Source
from assay.dqdl.tables import Column, Table, Tables
from assay.dqdl.translate import translate

RULES = 'IsComplete "id", ColumnValues "Code" in ["NO", "012"], Mean "n" > 0, RowCount > 0'
USUAL = """\
# Ours.
models:
  - name: silver_x   # the model
    columns:
      - name: id
        data_tests:
          - assay.required  # ours
      # About the code.
      - name: 'code'
        description: >
          Two lines,
          # and no comment.

      - name: n
        data_type: integer

  - name: rejected_x
"""
LAYOUTS = {
    "usual": USUAL,
    "windows": USUAL.replace("\n", "\r\n"),
    "no last line end": USUAL.partition("\n\n  - name: rejected")[0],
    "flush lists": yaml.safe_dump(yaml.safe_load(USUAL), sort_keys=False),
    "wide": """\
models:
    -   name: silver_x
        config:
            meta: {}
        tests:
            -   assay.expression: {arguments: {expression: "n > 0"}}
        columns:
            -   &id {name: id}
            -   &code
                name: code
            -   name: n
                data_tests:
    -   name: rejected_x
        columns: [*id, *code]
""",
}


def merged(text, rules=RULES, file="r.dqdl"):
    tables = Tables(Table("x", [Column("id"), Column("code"), Column("n", "integer")]), None)
    translated = translate(parse(Source(file, f"Rules = [ {rules} ]")), tables)
    return merge(text, "silver_x", translated, file)[0]


def imported(text):
    """The imported rules by name, each with its column."""
    model, found = yaml.safe_load(text)["models"][0], {}
    for owner in (model, *model["columns"]):
        for test in owner.get("data_tests") or owner.get("tests") or []:
            for body in test.values() if isinstance(test, dict) else []:
                if "dqdl" in body.get("config", {}).get("meta", {}):
                    under = None if owner is model else owner["name"]
                    found[body["name"]] = {"column_name": under} | body
    return found


def lost_lines(before, after):
    changes = difflib.ndiff(before.splitlines(), after.splitlines())
    return [line for line in changes if line.startswith("- ")]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_import_only_adds_lines_and_a_second_changes_nothing(layout):
    before = LAYOUTS[layout]
    after = merged(before)
    assert lost_lines(before, after) == []
    assert after.count("\r\n") == (after.count("\n") if layout == "windows" else 0)
    assert {name: rule["column_name"] for name, rule in imported(after).items()} == {
        "id_is_complete": "id",
        "code_is_in_list": "code",
        "n_mean_above_0": "n",
        "row_count_above_0": None,
    }
    assert imported(after)["code_is_in_list"]["arguments"]["values"] == ["NO", "012"]
    assert yaml.safe_load(after)["models"][1:] == yaml.safe_load(before)["models"][1:]
    assert merged(after) == after


@pytest.mark.parametrize("layout", ["usual", "windows", "no last line end", "flush lists"])
def test_rules_that_leave_the_file_leave_no_trace(layout):
    before = LAYOUTS[layout]
    assert merged(merged(before), 'IsUnique "id"') == merged(before, 'IsUnique "id"')


def test_mixed_line_ends_lose_no_character():
    mixed = merged(USUAL).replace("\n", "\r\n", 1)
    after = merged(mixed, 'IsUnique "id"')
    assert after.splitlines() == merged(USUAL, 'IsUnique "id"').splitlines()


def test_a_list_in_brackets_is_unfolded():
    before = USUAL.replace("    columns:", "    data_tests: [a, {b: {c: 1}}]  # ours\n    columns:")
    after = merged(before.replace("integer", "integer\n        data_tests: []"))
    assert yaml.safe_load(after)["models"][0]["data_tests"][:2] == ["a", {"b": {"c": 1}}]
    assert "    data_tests:  # ours\n" in after
    assert len(imported(after)) == 4


def test_the_users_edits_survive_a_change_to_the_ruleset():
    edited = (
        merged(USUAL)
        .replace("name: id_is_complete", "name: has_id  # renamed")
        .replace("""description: 'IsComplete "id"'""", "description: We need it.")
        .replace(
            """reason: 'IsComplete "id"'""",
            """action: hold\n                reason: 'IsComplete "id"'""",
        )
    )
    assert merged(edited) == edited
    after = merged(
        edited, 'IsComplete id labels=["severity"="warn"], RowCount > 0 labels=["severity"="warn"]'
    )
    rules = imported(after)
    assert list(rules) == ["row_count_above_0", "has_id"]
    assert rules["has_id"]["description"] == "We need it."
    assert rules["has_id"]["config"]["meta"]["labels"] == {"severity": "warn"}
    assert [rule["arguments"]["action"] for rule in rules.values()] == ["warn", "hold"]
    assert "# renamed" in after
    assert "action" not in imported(merged(after))["row_count_above_0"]["arguments"]


def test_each_file_has_its_own_rules_and_names_never_clash():
    rules = 'IsComplete "id" where "n > 0", IsComplete "id" where "n > 0"'
    names = list(imported(merged(merged(USUAL), rules, "other.dqdl")))
    assert len(names) == 5
    assert sum(name.startswith("id_is_complete") for name in names) == 2


def test_a_rule_of_two_files_stays_until_both_drop_it():
    shared, other = 'IsComplete "code"', "RowCount > 0"
    text = merged(merged(USUAL, shared, "a.dqdl"), shared, "b.dqdl")
    text = merged(text, other, "b.dqdl")
    assert "code_is_complete" in imported(text)
    assert "code_is_complete" not in imported(merged(text, other, "a.dqdl"))


def files(lab):
    return {path: path.read_bytes() for path in (lab.root / "models").rglob("*.*")}


def test_imported_rules_route_rows_and_a_failed_import_changes_nothing(example):
    awkward = r"""ColumnValues "Restaurant" not in ["{{ x }}", "var(x)", "it's \\"]"""
    example.write(
        "my rules.dqdl",
        f"""Rules = [
            ColumnValues "Total" < 100 where "Status rlike '\\\\bdelivered'",
            {awkward} labels=["severity"="warn", "note"="{{{{ c }}}}"],
            ReferentialIntegrity "status" "known.Status" = 1,
            RowCount > 0
        ]
        Analyzers = [ Mean "Total" ]""",
    )
    command = ("rules", "import", "orders", "my rules.dqdl", "--ref", "known=order_statuses")
    before = files(example)
    assert "--ref known=MODEL" in example.assay(*command[:4]).expect(2).text
    assert "no rule reads knwon" in example.assay(*command, "--ref", "knwon=x").expect(2).text
    example.edit("models/orders/orders.yml", "{above: 0}", "{abov: 0}")
    broken = files(example)
    assert "no file was changed" in example.assay(*command).expect(2).text
    assert files(example) == broken
    example.edit("models/orders/orders.yml", "{abov: 0}", "{above: 0}")

    lines = [line.split(None, 2) for line in example.assay(*command).expect(0).out.splitlines()]
    assert lines[:5] == [
        ["added", "order_total_below_100", "rejects rows"],
        ["added", "restaurant_is_not_in_list", "warns"],
        ["added", "status_referential_integrity_order_statuses_is_1", "warns"],
        ["added", "row_count_above_0", "holds the delivery"],
        ["added", "order_total_mean", "records its metric"],
    ]
    for path, text in files(example).items():
        assert lost_lines(before[path].decode(), text.decode()) == []

    rows = [order("A", 200), order("B", restaurant="{{ x }}"), order("C", restaurant="var(x)")]
    example.deliver("orders", "more.csv", orders(*rows, order("D", restaurant="it's \\")))
    example.assay("land").expect(0)
    example.dbt("build", "--exclude-resource-type", "test", "unit_test").expect(0)
    ((reason,),) = example.tuples("select failure_reason from rejected_orders where order_id = 'A'")
    assert """ColumnValues "Total" < 100 where "Status rlike""" in reason
    warned = example.tuples(
        "select order_id from silver_orders where len(_warnings) > 0 order by 1"
    )
    assert warned == [("B",), ("C",), ("D",)]


def test_a_dataset_with_no_rules_gets_its_first_and_their_lookups(tmp_path):
    lab = Lab(tmp_path)
    lab.define("stores", [column("zip")])
    lab.write("seeds/zips.csv", "Zip\nA1\n")
    lab.write("r.dqdl", 'Rules = [ CustomSql "select zip from primary join zips using (zip)" ]')
    assert "rejects rows" in lab.assay("rules", "import", "stores", "r.dqdl").expect(0).out
    verdicts = (lab.root / "models/stores/verdicts_stores.sql").read_text()
    assert verdicts == "{{ assay.verdicts([ref('zips')]) }}\n"
    after = files(lab)
    assert "No file changed" in lab.assay("rules", "import", "stores", "r.dqdl").expect(0).out
    assert files(lab) == after
