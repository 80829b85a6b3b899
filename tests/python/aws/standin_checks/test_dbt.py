"""Table buckets on the stand-in, and the real dbt adapter against it."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import yaml
from aws.standin_checks.sandbox import QueryError

pytestmark = pytest.mark.aws


def test_a_table_bucket_is_a_catalog_of_its_own(box):
    catalog = f"s3tablescatalog/{box.name}"
    box.query("create table t {iceberg} as select 'default' as place")
    box.query("create schema `{name}`", catalog=catalog)
    box.query("create table t as select 'bucket' as place", catalog=catalog)
    box.query(f'insert into "{catalog}".{{name}}.t select * from t')
    rows = box.query("select * from {name}.t order by 1", catalog=catalog)
    assert rows == [["bucket"], ["default"]]
    for sql in (
        "create table u {iceberg} as select 1 as n",
        "create table _u as select 1 as n",
        "create view v as select 1 as n",
        f'create view awsdatacatalog.{{name}}.v as select * from "{catalog}".{{name}}.t',
        "alter table t rename to u",
        "optimize t rewrite data using bin_pack",
        "vacuum t",
    ):
        with pytest.raises(QueryError, match="S3 Tables"):
            box.query(sql, catalog=catalog)
    catalog_id = box.athena.get_data_catalog(Name=catalog)["DataCatalog"]["Parameters"][
        "catalog-id"
    ]
    where = {"CatalogId": catalog_id, "DatabaseName": box.name}
    assert box.glue.get_table(**where, Name="t")["Table"]["TableType"] == "customer"
    box.glue.delete_table(**where, Name="t")
    assert box.glue.get_tables(**where)["TableList"] == []
    assert box.query("select * from t") == [["default"]]


MERGED = """
{{ config(materialized='incremental', table_type='iceberg', incremental_strategy='merge',
          unique_key='id') }}
select 1 as id, '{{ is_incremental() }}' as again, localtimestamp(6) as loaded_at
"""
PROJECT = {
    "seeds/names.csv": 'id,name\n1,"a, é"\n2,\n',
    "models/merged.sql": MERGED,
    "models/named.sql": "select id, upper(name) as name from {{ ref('names') }}",
    "models/swapped.sql": "{{ config(materialized='table', ha=true, partitioned_by=['id']) }}"
    " select name, id from {{ ref('named') }}",
    "models/renamed.sql": "{{ config(materialized='table', table_type='iceberg') }}"
    " select * from {{ ref('swapped') }}",
    "models/tests.yml": """
        models: [{name: renamed, columns: [{name: id, data_tests: [unique]}]}]
        unit_tests:
          - name: shouts
            model: named
            given: [{input: ref('names'), rows: [{id: 1, name: x}]}]
            expect: {rows: [{id: 1, name: X}]}
    """,
}


def build_twice(box, folder, files, catalog):
    target = {
        "type": "athena",
        "database": catalog,
        "schema": box.name,
        "region_name": "us-east-1",
        "work_group": "primary",
        "s3_staging_dir": f"s3://{box.name}/results",
        "s3_data_dir": f"s3://{box.name}/data",
        "poll_interval": 0.05,
        "threads": 2,
    }
    files = {
        "dbt_project.yml": "{name: small, profile: small}",
        "profiles.yml": yaml.dump({"small": {"target": "t", "outputs": {"t": target}}}),
        **files,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), encoding="utf-8")
    for _ in range(2):
        command = [Path(sys.executable).with_name("dbt"), "build", "--profiles-dir", "."]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    assert box.query("select id, again from merged", catalog=catalog) == [["1", "True"]]


def test_dbt_builds_twice(box, tmp_path):
    build_twice(box, tmp_path, PROJECT, "awsdatacatalog")
    assert box.query("select * from renamed order by id") == [["A, É", "1"], [None, "2"]]


def test_dbt_builds_twice_in_a_table_bucket(box, tmp_path):
    # The adapter looks for the schema in the default catalog, and creates it only if it is absent.
    box.glue.delete_database(Name=box.name)
    # The adapter leaves `location` out only for a model that names a catalog of this type.
    integration = {"name": "bucket", "catalog_type": "s3_tables", "table_format": "iceberg"}
    files = {
        "catalogs.yml": yaml.dump(
            {"catalogs": [{"name": "bucket", "write_integrations": [integration]}]}
        ),
        "models/merged.sql": "{{ config(catalog_name='bucket') }}" + MERGED,
    }
    build_twice(box, tmp_path, files, f"s3tablescatalog/{box.name}")
