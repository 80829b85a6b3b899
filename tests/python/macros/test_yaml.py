"""A slip in the YAML stops the build, and the message names the file and the fix."""

import textwrap

import pytest
from harness import Lab, column, rule

RULE = "data_tests: [assay.required]"


def on_column(text, data_type="integer"):
    return f"columns:\n  - name: total\n    data_type: {data_type}\n{textwrap.indent(text, '    ')}"


def with_rule(text, data_type="integer"):
    return on_column(f"data_tests:\n  - {text}", data_type)


def on_model(text):
    return f"{text}\n{on_column(RULE)}"


def with_settings(text):
    return on_model(f"config: {{meta: {{assay: {text}}}}}")


SLIPS = {
    with_rule(
        "assay.range: {arguments: {above: 0, acton: warn}}"
    ): "`acton` is not a known key. Did you mean `action`?",
    with_rule(
        "assay.range: {arguments: {above: 0, action: wran}}"
    ): "must be one of: 'reject', 'warn', 'hold'",
    with_rule(
        "assay.range: {arguments: {above: 0}, config: {action: warn}}"
    ): "`action` has no effect here. Put it under the rule's `arguments`",
    with_rule(
        "assay.range: {arguments: {above: 0}, config: {meta: {action: warn}}}"
    ): "`action` has no effect here",
    with_rule("assay.range: {arguments: {above: 0}, config: {severity: warn}}"): "Use `action`",
    with_rule("assay.range: {arguments: {above: 0}, action: warn}"): "`action` has no effect here",
    on_column(f"{RULE}\naction: warn"): "`action` has no effect here",
    on_model("action: warn"): "`action` has no effect here",
    with_rule("assay.range: {arguments: {min_value: 0}}"): "The keys here are: above, action,",
    with_rule("assay.range"): "needs `above` or",
    with_rule("assay.range: {arguments: {above: zero}}"): "must be a number",
    with_rule(
        "assay.range: {arguments: {above: 0}}", "varchar"
    ): "does not apply to a varchar column",
    with_rule("assay.range: {arguments: {above: 0, threshold: 95}}"): "a share from 0 to 1",
    with_rule("assay.range: {arguments: {above: '2026-02-30'}}", "date"): "must be a date",
    with_rule(
        "assay.one_of: {arguments: {values: [NO, SE]}}", "varchar"
    ): "put the value in quotes",
    with_rule("assay.one_of: {arguments: {values: [012]}}", "varchar"): "put the value in quotes",
    with_rule(
        "assay.one_of: {arguments: {values: [012, 13]}}"
    ): "the value 012: YAML reads it as the number 10",
    with_rule("assay.one_of: {arguments: {values: []}}"): "`values` is empty",
    with_rule("assay.pattern: {arguments: {regex: '(?!a).'}}", "varchar"): "look-around",
    with_rule("assay.exists_in: {arguments: {to: shops}}"): "lookups=[ref('shops')]",
    with_rule(
        "assay.expression: {arguments: {expression: totl > 0}}"
    ): "names totl, which is not a declared column. Did you mean total?",
    with_rule(
        "assay.expression: {arguments: {expression: total < year(current_date)}}"
    ): "Use _landed_at",
    with_rule(
        "assay.expression: {arguments: {expression: 'true); drop table x; --'}}"
    ): "must be one SQL condition",
    with_rule(
        "assay.required: {config: {where: state = 'x'}}"
    ): "names state, which is not a declared column",
    with_rule("assay.required: {name: total_is_readable}"): "that name is taken",
    with_settings("{feed: snapshot}"): "needs a `key`",
    with_settings("{max_removed: 0.1}"): "no effect without `feed: snapshot`",
    with_settings("{key: total, on_overlap: skip}"): "no effect beside `key`",
    with_settings("{file_date: '%d-%m'}"): "a pattern with a year and a month",
    with_settings("{for_files: [{date_order: mdy}]}"): "an item has `matching` or `since`",
    with_settings("{for_files: [{matching: a, dateorder: mdy}]}"): "Did you mean `date_order`?",
    with_settings(
        "{for_files: [{matching: a, columns: {total: {date_order: mdy}}}]}"
    ): "`date_order` has no effect on a integer column",
    with_rule("not_null"): "the dataset has no rules",
    with_rule("assay.required: {config: {enabled: false}}"): "the dataset has no rules",
    on_column(RULE, "money"): "`data_type` is money",
    on_column(f"{RULE}\ndatatests: []"): "Did you mean `data_tests`?",
    on_column(f"{RULE}\nconfig: {{meta: {{assay: {{curency: $}}}}}}"): "Did you mean `currency`?",
    on_column(f"{RULE}\nconfig: {{meta: {{currency: $}}}}"): "go under `config: meta: assay:`",
    on_column(
        f"{RULE}\nconfig: {{meta: {{asay: {{currency: $}}}}}}"
    ): "go under `config: meta: assay:`",
    on_column(f"{RULE}\nconfig: {{assay: {{currency: $}}}}"): "go under `config: meta: assay:`",
    on_column(f"{RULE}\nconfig: {{meta: {{assay: {{key: [total]}}}}}}"): "Put it on the model",
    on_column(
        f"{RULE}\nconfig: {{meta: {{assay: {{date_order: dmy}}}}}}"
    ): "`date_order` has no effect on",
    on_column(
        f"{RULE}\nconfig: {{meta: {{assay: {{null_values: [NULL]}}}}}}"
    ): "put the value in quotes",
    on_column(RULE) + "\n  - name: total": "it is listed twice",
    on_column(RULE) + "\n  - name: unit price": "list the header under `aliases`",
    on_model("config: {assay: {key: [total]}}"): "go under `config: meta: assay:`",
    on_model("data_tests: [assay.required]"): "Put it under that column's `data_tests`",
    on_model("config: {data_tests: [assay.required]}"): "Put it beside `config`",
    with_rule("assay.pattern: {arguments: {regex: '[a-z'}}", "varchar"): "Close its brackets",
    with_rule("assay.range: {arguments: {at_least: 10, at_most: 1}}"): "no row could pass",
    with_rule("assay.expression: {arguments: {expression: total in (select n from main.t)}}"): (
        "lookups=[ref('t')]"
    ),
    with_rule("assay.mean"): "needs a condition",
    with_rule("assay.mean: {arguments: {above: 0, action: reject}}"): "no rows to reject",
    with_rule("assay.mean: {arguments: {above: 0, action: record}}"): "takes no condition",
    with_rule("assay.mean: {arguments: {above: 0, threshold: 0.5}}"): "`threshold` has no effect",
    with_rule("assay.mean: {arguments: {above: avg(last(3)) 2}}"): "must be a number, or arith",
    with_rule("assay.mean: {arguments: {above: 2026-01-01}}"): "must be a number, or arith",
    with_rule("assay.mean: {arguments: {above: 'index(last(3), 3)'}}"): "from 0 to k - 1",
    with_rule("assay.anomaly: {arguments: {metric: rows}}"): "must be one of: 'row_count'",
    with_rule("assay.file_size: {arguments: {above: 0}, config: {where: total > 0}}"): (
        "only _source_file"
    ),
    with_rule("assay.custom_sql: {arguments: {sql: select 1 from t, above: 0}}"): "ref('t')",
    with_rule("assay.any_of: {arguments: {rules: [{requird: {}}]}}"): "Did you mean `required`?",
    with_rule("assay.freshness: {arguments: {below: 2 weeks}}", "date"): "such as 3 days",
    with_settings("{key: [totals]}"): "Did you mean total?",
    with_settings("{keys: [total]}"): "Did you mean `key`?",
    with_settings("{order_by: [total]}"): "no effect without `key`",
    with_settings("{time_zone: Mars/Base}"): "must be a time zone",
    with_settings("{currency: $}"): "Put it on a column",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("yaml"))
    for number, text in enumerate(SLIPS):
        lab.define(f"d{number}", [])
        path = f"models/d{number}/d{number}.yml"
        sources = (lab.root / path).read_text().partition("sources:")[2]
        model = f"models:\n  - name: silver_d{number}\n{textwrap.indent(text, '    ')}\n"
        lab.write(path, f"{model}sources:{sources}")
    return lab.dbt("run")


@pytest.mark.parametrize(("number", "fix"), list(enumerate(SLIPS.values())))
def test_slip(built, number, fix):
    assert built.status(f"verdicts_d{number}") == "error"
    message = built.nodes[f"verdicts_d{number}"].message
    assert f"models/d{number}/d{number}.yml" in message
    assert fix in message


def test_a_dataset_must_be_listed(example):
    example.define("stores", [column("id", "varchar", rule("required"))])
    example.edit("dbt_project.yml", "    - stores\n", "")
    error = example.assay("run").expect(2).err
    assert error == (
        "Error: dbt_project.yml, `vars: assay_datasets`: add stores to the list, "
        "so that dq_deliveries and the tests cover it.\n"
    )
    assert not (example.root / "bronze").exists()


def test_a_rule_on_another_model_is_not_ignored(example):
    path = "models/gold/gold_restaurant_metrics.yml"
    example.edit(path, "description: The restaurant.", "data_tests: [assay.required]")
    assert f"{path}, the rule" in example.assay("run").expect(2).err


def test_a_key_written_twice_stops_plain_dbt(example):
    example.edit("models/orders/orders.yml", "data_type: integer\n", "data_tests: []\n")
    assert "Duplicate key 'data_tests'" in example.dbt("run").expect(2).text


def test_a_lookup_of_another_type_is_refused(tmp_path):
    lab = Lab(tmp_path)
    lab.write("seeds/zips.csv", "zip\n007\n")
    lab.define("homes", [column("zip", "varchar", rule("exists_in", to="zips"))], lookups=["zips"])
    assert "zips.zip is integer and the column is varchar" in lab.assay("run").expect(2).err
