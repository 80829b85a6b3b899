"""What needs no stand-in. `test_example_stacks.py` builds in custom schemas."""

import pytest
from harness import run_assay

from assay.project.schemas import qualified

SCHEMAS = {"shop_curated": ["silver_a"], "shop_rejected": ["rejected_a"]}


@pytest.mark.parametrize(
    "sql",
    [
        "select silver_a.x, 'silver_a' from <silver_a -- from silver_a",
        "select 'é😀' as silver_a\r\nfrom <\"Silver_A\" join <SILVER_A b on true",
        "select * from other.silver_a, unnest(array[1]) as t (n), unknown",
        "with silver_a as (select * from <silver_a) select * from Silver_A",
        "select (select count(*) from <silver_a) union all select 1 from <silver_a",
        "describe <silver_a",
        "select ((( from silver_a",
    ],
)
def test_only_the_bare_names_of_tables_get_their_schema(sql):
    assert qualified(sql.replace("<", ""), SCHEMAS) == sql.replace("<", "shop_curated.")


def test_deploy_refuses_a_schema_that_production_must_not_write(example):
    for schema, cause in {"bronze": "is Bronze's database", "ci_7": "kept for analysts"}.items():
        example.write("models/mine.sql", f"{{{{ config(schema='{schema}') }}}} select 1 as x")
        with example.entered():
            error = run_assay("aws", "deploy").expect(2).err
        assert f"mine would be built in lab_{schema}, which" in error
        assert cause in error
