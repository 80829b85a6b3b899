"""`assay diff` on the stand-in, with the pull request's role."""

import json

import pytest
from actions.diff.scenario import ORDERS, check, commit, write_base, write_change
from aws import policies
from aws.deployment import Deployment

from assay.dbt.session import DbtSession
from assay.output.terminal import activity
from assay.project import open_project
from assay.project.landing import reader_settings
from glue_ingest.bronze.land import land
from glue_ingest.bronze.store import LocalStore
from glue_ingest.glue.catalog import register

pytestmark = pytest.mark.aws


def land_without_spark(shop):
    with shop.on("owner"), shop.entered(), activity() as doing:
        settings = reader_settings(DbtSession(open_project("ci"), doing).dataset("orders"))
    land(settings, LocalStore(shop.root / "inbox/orders"), shop.bronze())
    where = (f"{shop.name}_bronze", shop.outputs["BronzeBucket"], "bronze/orders/")
    register(shop.glue, *where, settings, shop.manifests())


def test_a_diff_stays_within_its_role_and_leaves_nothing(tmp_path):
    shop = Deployment(tmp_path)
    write_base(shop)
    # Neither may take a table out of the diff's own schemas.
    shop.write(
        "macros/schema.sql",
        "{% macro generate_schema_name(name, node) %}{{ name or target.schema }}{% endmacro %}",
    )
    elsewhere = f"s3_data_dir='s3://{shop.outputs['GoldBucket']}/'"
    shop.edit("models/gold/by_zone.sql", "schema='marts'", f"schema='marts', {elsewhere}")
    land_without_spark(shop)
    commit(shop.root)
    write_change(shop)
    shop.edit(ORDERS, "aliases: [total]", "aliases: [total, amount]")
    killed = f"{shop.name}_ci_7_diff_{10**15}_base"
    shop.glue.create_database(DatabaseInput={"Name": killed})
    bronze = shop.files("BronzeBucket")

    with shop.on("ci"):
        found = json.loads(shop.assay("diff", "--base", "main", "--format", "json").expect(0).out)

    check(found)
    assert "The change to how orders is read is not fully shown" in found["notes"][0]
    assert found["notes"][1].startswith("A published file of orders would be held, which stops")
    assert found["notes"][2] == "staff has no deliveries, so none of its rows were compared."
    assert policies.calls_by_role(shop)["PullRequestRole"]
    assert policies.refused(shop) == []
    assert [name for name in shop.databases() if name != "P"] == ["P_bronze"]
    assert shop.files("SilverBucket") == shop.files("GoldBucket") == []
    assert shop.files("BronzeBucket") == bronze


def test_a_column_that_bronze_lacks_is_explained(tmp_path):
    shop = Deployment(tmp_path)
    land_without_spark(shop)
    shop.edit(ORDERS, "      # The rest", "      - {name: tip}\n      # The rest")
    commit(shop.root)

    with shop.on("dev"):
        error = shop.assay("diff", "--base", "main").expect(2).err

    assert "Bronze has no column tip" in error and "diff on DuckDB" in error
    assert policies.refused(shop) == []
    assert [name for name in shop.databases() if name != "P"] == ["P_bronze"]
    assert shop.files("SilverBucket") == []
