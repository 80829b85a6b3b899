"""Users' SQL in rules and derived columns, where it meets the rest of the engine."""

import re

import pytest
from harness import Lab, column, rule


def test_a_withdrawal_gets_past_a_file_that_a_query_fails_on(tmp_path):
    lab = Lab(tmp_path)
    counted = rule("custom_sql", "counted", sql="select max(cast(n as int)) from delivery", above=0)
    counted["assay.custom_sql"]["config"] = {"meta": {"labels": {"note": "a,b=c"}}}
    picked = rule("selected_by", "picked", sql="select n from delivery where cast(n as int) > 0")
    listed = {"column_name": "n", "read_as": "timestamp", "values": ["2020-01-02"]}
    dated = rule("any_of", "dated", rules=[{"one_of": listed}], since="2020-01-01", action="warn")
    lab.define("things", [column("n")], [counted, picked, dated])
    # YAML reads a date with no quotes as an object.
    path = "models/things/things.yml"
    text, dates = re.subn("'(2020-01-0.)'", r"\1", (lab.root / path).read_text())
    assert dates == 2
    lab.write(path, text)
    lab.deliver("things", "good.csv", "n\n1\n")
    lab.deliver("things", "bad.csv", "n\nx\n")
    error = lab.assay("run").expect(2).err
    assert "Could not convert string 'x'" in error
    assert "run the query of the rule picked" in error
    assert "assay withdraw FILE" in error

    lab.assay("withdraw", "bad.csv").expect(0)
    assert "read again" not in lab.assay("withdraw", "good.csv").expect(0).out
    lab.assay("withdraw", "good.csv", "--undo").expect(0)
    assert lab.tuples("select n from silver_things") == [("1",)]
    # It is judged in full before it can be published.
    assert (
        "Could not convert string 'x'" in lab.assay("withdraw", "bad.csv", "--undo").expect(2).err
    )


def test_reasons_and_rejected_rows_show_a_derived_value(tmp_path):
    lab = Lab(tmp_path)
    short = rule("length", "short", at_most=2)
    small = rule("expression", "small", expression="total < 100")
    columns = [column("n", "integer"), column("total", "integer", short, expression="n * 10")]
    lab.define("things", columns, [small], key=["total"], on_duplicate="reject", max_rejected=1)
    lab.deliver("things", "a.csv", "n\n1\n1\n2\n30\n")
    lab.build()
    assert lab.tuples("select distinct total, failure_reason from rejected_things order by 1") == [
        ("10", 'total "10" is on more than one row'),
        (
            "300",
            'the row breaks small, with total "300"; total "300" is not at most 2 characters long',
        ),
    ]
    assert "total" not in lab.rows("select * from bronze_things")[0]


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    lab.define("things", [column("n", "integer", rule("required"))])
    lab.deliver("things", "a.csv", "n\n1\n")
    lab.land()
    return lab


@pytest.mark.parametrize(
    ("expression", "cause"), [("no_such(n) > 0", "no_such"), ("n + 1", "must be true or false")]
)
def test_a_mistake_in_a_rules_sql_names_the_rule(lab, expression, cause):
    rules = [rule("expression", "sound", expression="n > 0")]
    rules.append(rule("expression", "slip", expression=expression))
    lab.define("things", [column("n", "integer")], rules)
    errors = [lab.dbt("run", "--select", "verdicts_things").expect(1).text]
    # On Athena, `assay run` needs the whole stack.
    if lab.target == "local":
        errors.append(lab.assay("run").expect(2).err)
        assert "sound" not in errors[-1]
    for error in errors:
        assert cause in error
        assert re.findall(r"the rule (\w+)", error)[-1] == "slip"
