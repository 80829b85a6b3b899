"""The SQL that an analyst reads is the SQL that runs. Only what decides verdicts judges again."""

import re

import pytest
from harness import column, rule

RULES = {
    "order_id_is_present": "order_id is not null",
    "order_total_is_positive": "order_total > 0",
    "status_is_known": "status in (select known from known_order_statuses_status)",
}


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab(example=True)
    lab.land()
    lab.dbt("build", "--store-failures").expect(0)
    lab.sent = (
        lab.root / next(lab.root.glob("target/run/*/models/orders/verdicts_orders.sql"))
    ).read_text()
    return lab


def compiled(lab, name):
    return next(lab.root.glob(f"target/compiled/**/{name}.sql")).read_text()


def test_the_query_is_short_and_has_each_rule_on_a_line(lab):
    lines = compiled(lab, "verdicts_orders").splitlines()
    assert len(lines) <= (120 if lab.target == "local" else 125)
    assert max(map(len, lines)) <= 120
    for name, sql in RULES.items():
        assert f"{sql} as {name}" in [line.strip().rstrip(",") for line in lines]


def test_the_query_gives_the_table(lab):
    sql = compiled(lab, "verdicts_orders")
    pasted, stored = lab.rows(sql), lab.rows("select * from verdicts_orders")
    assert len(stored) == 12
    assert sorted(map(str, pasted)) == sorted(map(str, stored))
    assert sql.strip() in lab.sent


def test_every_statement_is_saved_in_order_under_its_job(lab):
    numbers, jobs = zip(*re.findall(r"(?m)^-- (\d+)\. (.*)", lab.sent), strict=True)
    assert list(map(int, numbers)) == list(range(1, len(jobs) + 1))
    assert "read" not in jobs
    main = [
        "read the odd spellings",
        "look for clues about whole files",
        "judge each row",
        "compare keys",
        "publish",
    ]
    assert [job for job in jobs if job in main] == main


def test_a_rules_test_shows_the_rule_and_keeps_its_rows(lab):
    assert "order_total > 0" in compiled(lab, "order_total_is_positive")
    schema = "main" if lab.target == "local" else lab.name
    assert lab.tuples(
        f"select _source_row, failure_reason from {schema}_dbt_test__audit.order_total_is_positive"
    ) == [(9, 'order_total "N/A" is missing')]


def test_spellings_and_evidence_stay_after_the_run(lab):
    assert lab.tuples(
        "select spelling, plain, problem from spellings_orders order by spelling"
    ) == [("$18.00", "18.00", None), ("N/A", "", None), ("not-a-date", "", "not_a_date")]
    assert lab.tuples("select count(*) from evidence_orders") == [(0,)]


@pytest.mark.parametrize("new_lab", ["duckdb"], indirect=True)
class TestOnDuckDB:
    def judged(self, lab):
        run = lab.dbt("run", "--select", "verdicts_orders").expect(0)
        return run.nodes["verdicts_orders"].adapter_response["rows_affected"]

    def test_what_decides_no_verdict_judges_nothing_again(self, lab):
        for path, old, new in [
            ("values/numbers.sql", "-- (5), - 5 and 5- are all -5.", "-- Signs."),
            ("ledger/keys.sql", "Comparing keys.", "Keys."),
            ("ledger/report.sql", "'nothing new'", "'no news'"),
            ("values/booleans.sql", "'yes', ", "'yes', 'ja', "),
        ]:
            lab.edit(f"dbt_packages/assay/{path}", old, new)
        lab.edit("models/orders/orders.yml", "Every order has an id.", "It has an id.")
        lab.edit("models/orders/orders.yml", "# The Campus Eats orders.", "# Orders.")
        lab.define("other", [column("id", "varchar", rule("required"))])
        assert self.judged(lab) == 0

    @pytest.mark.parametrize(
        ("path", "old", "new"),
        [
            ("models/orders/orders.yml", "{above: 0}", "{above: 1}"),
            (
                "models/orders/orders.yml",
                "{key: [order_id]}",
                "{key: [order_id], find_totals: false}",
            ),
            ("dbt_packages/assay/values/spellings.sql", "'nil', ", "'nil', 'nix', "),
            ("dbt_packages/assay/ledger/keys.sql", "_precedence desc", "_precedence asc"),
        ],
    )
    def test_what_decides_one_does(self, lab, path, old, new):
        lab.edit(path, old, new)
        assert self.judged(lab) == 1

    def test_a_model_may_not_take_a_side_tables_name(self, lab):
        lab.write("models/ledger_orders.sql", "select 1 as one")
        assert "makes a table of that name" in lab.dbt("run", "--select", "verdicts_orders").text
