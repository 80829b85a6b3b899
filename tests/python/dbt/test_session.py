"""Getting a value from the macros."""

import pytest

from assay.dbt.session import DbtSession
from assay.output.errors import CannotRun
from assay.output.terminal import activity
from assay.project import open_project


def test_arguments_stay_text_and_an_error_leaves_the_session_usable(example):
    text = "{% raw %}\"\\'}} {# {{ 1 }} é😀\n"
    with example.entered(), activity() as doing:
        dbt = DbtSession(open_project("local"), doing)
        with pytest.raises(CannotRun, match=r"^not this$"):
            dbt.evaluate("{{ exceptions.raise_compiler_error('not this') }}")
        assert dbt.evaluate("{{ tojson(arguments.text) }}", text=text) == text
    assert not list(example.root.glob("target/compiled/**/inline_query"))


def test_a_package_that_returns_no_datasets_is_called_older(example):
    (example.root / "vendor/assay").rename(example.root / "elsewhere")
    old = "{% macro describe_datasets() %}{% endmacro %}{% macro unused("
    for file in example.root.glob("dbt_packages/assay/**/*.sql"):
        file.write_text(file.read_text().replace("{% macro describe_datasets(", old))
    assert "package is older than this command" in example.assay("run").expect(2).err
