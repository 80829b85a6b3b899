"""Where Athena's tables are kept, and what happens at its limits."""

import pytest
from harness import AthenaLab, column, rule

from assay.project import find_project
from assay.warehouse import explain_failure
from assay.warehouse.athena import Athena

pytestmark = pytest.mark.aws

DATA_DIR = """      s3_data_dir: "s3://{{ env_var('ASSAY_SILVER_BUCKET') }}/prod/"\n"""


@pytest.fixture
def lab(tmp_path):
    lab = AthenaLab(tmp_path)
    lab.define("ids", [column("id", "integer", rule("required"))])
    lab.deliver("ids", "a.csv", "id\n1\n")
    lab.write("models/gold/gold_one.sql", "select 1 as n")
    lab.land()
    return lab


def locations(lab):
    tables = lab.glue.get_tables(DatabaseName=lab.name)["TableList"]
    return {table["Name"]: table["StorageDescriptor"].get("Location") for table in tables}


def test_no_table_is_kept_among_query_results(lab):
    models = ("run", "--select", "verdicts_ids", "gold_one")
    profile = (lab.root / "profiles.yml").read_text()
    for setting, cause in {
        "null": "The target prod has no `s3_data_dir`",
        f"s3://{lab.name}/results/data": f"`s3_data_dir` is s3://{lab.name}/results/data",
    }.items():
        lab.write("profiles.yml", profile.replace(DATA_DIR, f"      s3_data_dir: {setting}\n"))
        assert cause in lab.dbt(*models).expect(1).nodes["verdicts_ids"].message
        assert set(locations(lab)) == {"gold_one"}
    lab.write("profiles.yml", profile)

    # As an earlier version left them, under such a profile.
    lab.dbt(*models).expect(0)
    with lab.entered():
        athena = Athena(find_project("prod").account())
        for table in ("verdicts_ids", "gold_one"):
            place = f"is_external = false, location = 's3://{lab.name}/results/tables/{table}'"
            rows = f"select * from {table}"
            athena.execute(f"create table moved with (table_type = 'iceberg', {place}) as {rows}")
            athena.execute(f"drop table {table}")
            athena.execute(f"alter table moved rename to {table}")
        assert f"`drop table {lab.name}.verdicts_ids`" in lab.dbt(*models).expect(1).text
        athena.execute("drop table verdicts_ids")
    lab.dbt(*models, "silver_ids").expect(0)
    assert not [name for name, place in locations(lab).items() if "/results/" in (place or "")]
    assert lab.tuples("select id, n from silver_ids, gold_one") == [(1, 1)]


def test_wide_gold_and_a_wide_copy_in_s3_tables_are_built_again(lab):
    copy = f"api.Relation.create('s3tablescatalog/{lab.name}', 'curated', 'wide')"
    hook = f"{{{{ assay.update_copy({copy}, 'select * from ' ~ this) or '' if execute else '' }}}}"
    with lab.entered():
        account = find_project("prod").account()
        Athena(account, catalog=f"s3tablescatalog/{lab.name}").execute("create schema curated")
    for value in (1, 2):
        columns = ", ".join(f"{value} as c{index}" for index in range(322))
        lab.write(
            "models/gold/gold_one.sql", f'{{{{ config(post_hook="{hook}") }}}} select {columns}'
        )
        lab.dbt("run", "--select", "gold_one").expect(0)
    for table in ("gold_one", f'"s3tablescatalog/{lab.name}".curated.wide'):
        assert lab.tuples(f"select c0, c321 from {table}") == [(2, 2)]
    assert not [name for name in locations(lab) if "__" in name]


def test_a_timeout_names_the_quota(lab):
    with lab.scope.fail_queries("Query timeout", contains="evidence_ids", times=99):
        failed = lab.dbt("run", "--select", "verdicts_ids").expect(1)
    assert "`DML query timeout`" in explain_failure(failed.nodes["verdicts_ids"].message)
