"""The projects in examples/, on DuckDB."""

import json

from example_projects import STORES, TRANSACTIONS, answers, replace_with_example
from harness import Lab


def example_lab(tmp_path, name):
    return replace_with_example(Lab(tmp_path / "examples", name=name), name)


def test_transactions_with_one_command(tmp_path):
    lab = example_lab(tmp_path, "transactions")
    assert "Pass rate 53.33% (8 valid of 15)" in lab.assay("run").expect(0).out
    assert answers(lab, TRANSACTIONS) == TRANSACTIONS
    (file,) = lab.root.glob("run_reports/local/transactions/*.json")
    figures = json.loads(file.read_text())["this_run"]
    names = ("rows_read", "rows_valid", "rows_quarantined", "pass_rate_percent")
    assert [figures[name] for name in names] == [15, 8, 7, 53.33]
    assert figures["rules"]["key_is_unique"]["rows_failed"] == 2


def test_stores_with_plain_dbt(tmp_path):
    lab = example_lab(tmp_path, "stores")
    lab.assay("land").expect(0)
    lab.plain_dbt("deps").expect(0)
    lab.plain_dbt("build").expect(0)
    assert "rows missing" in lab.dbt("run", "--empty", "--select", "silver_stores").expect(1).out
    assert answers(lab, STORES) == STORES
    schemas = dict(lab.tuples("select table_name, table_schema from information_schema.tables"))
    layers = [schemas[f"{layer}_stores"] for layer in ("bronze", "silver", "rejected")]
    assert layers == ["stores_raw", "stores_curated", "stores_rejected"]

    described = (lab.root / "models/stores.yml").read_bytes()
    lab.assay("rules", "import", "stores", "stores.dqdl").expect(0)
    assert (lab.root / "models/stores.yml").read_bytes() == described
