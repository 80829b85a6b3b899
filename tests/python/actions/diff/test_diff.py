"""`assay diff` on DuckDB, as a user runs it."""

import json
import os
import re
import shutil
import signal
import tempfile
from unittest import mock

import duckdb
import pytest
from actions.diff.scenario import (
    MARKUP,
    ORDERS,
    check,
    commit,
    git,
    named,
    raise_the_minimum,
    snapshot,
    write_base,
    write_change,
)
from harness import Lab, column, rule
from markdown_it import MarkdownIt

from assay.actions.diff import render
from assay.output.terminal import Activity


@pytest.fixture(autouse=True)
def leaves_no_sandbox(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary files")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.glob("assay-sandbox-*"))


def diff(lab, form, *flags, base="main"):
    """The result, and the findings, to write in another format with no second build."""
    with mock.patch.dict(render.FORMATS, {form: mock.Mock(wraps=render.FORMATS[form])}) as formats:
        result = lab.assay("diff", "--base", base, "--format", form, *flags).expect(0)
        return result, formats[form].call_args.args[0]


def written(capsys, form, findings):
    capsys.readouterr()
    render.FORMATS[form](findings)
    return capsys.readouterr().out


def test_raising_the_minimum_in_a_fresh_clone_of_a_project_in_a_subfolder(tmp_path, capsys):
    lab = Lab(tmp_path / "origin" / "data [eu]", example=True)
    lab.write(".gitattributes", "models/** export-ignore\n")
    lab.write(
        "models/gold/each.sql", "select restaurant, ordered_at from {{ ref('silver_orders') }}"
    )
    commit(tmp_path / "origin")
    git(tmp_path, "clone", "origin", "a clone")
    lab.root = tmp_path / "a clone" / "data [eu]" / "lab"
    raise_the_minimum(lab)
    before = snapshot(tmp_path / "a clone")

    result, findings = diff(lab, "markdown")

    assert "| `above: 0` | `at_least: 10` |" in result.out
    assert "**2 rows leave silver**" in result.out
    assert "| `O1003` | `orders.csv` | 4 | rejected: `order_total_is_positive` |" in result.out
    assert "| `O1010` | `orders.csv` | 12 |" in result.out
    assert "| `Green Bowl`, `North` |" in result.out
    assert "| `revenue` | 22.25 | 12.50 | -9.75 |" in result.out
    assert "1 inbox file not yet landed" in result.out
    # O1010's total, and its time in the model that has a row for each order.
    assert "8.50" not in result.out and "19:30" not in result.out
    assert "**2 rows go**" in result.out
    for form in ("table", "json"):
        text = written(capsys, form, findings)
        assert re.search(r"O1003.*O1010.*Green Bowl.*revenue\D+22\.25\D+12\.50", text, re.DOTALL)
    after = snapshot(tmp_path / "a clone")
    assert after.pop("data [eu]/lab/profiles.yml")
    assert after == before


def test_a_wide_change_leaves_the_built_project_as_it_was(example, capsys, monkeypatch):
    lab = example
    write_base(lab)
    lab.write("models/crm.yml", "sources: [{name: crm, tables: [{name: zones}]}]")
    lab.edit("models/gold/by_zone.sql", " group by", ", {{ source('crm', 'zones') }} group by")
    with duckdb.connect(lab.root / "warehouse.duckdb") as warehouse:
        warehouse.execute("create schema crm; create table crm.zones as select 1 as id")
    lab.deliver(
        "orders", "withdrawn.csv", (lab.root / "inbox/orders/a.csv").read_text().replace("A", "W")
    )
    dish = column("dish", "varchar", rule("length", at_most=5))
    for name in ("menu", "legacy"):
        lab.define(name, [dish])
        lab.deliver(name, "dishes.csv", "dish\nsoup\n")
    lab.land()
    lab.decide("orders-000005", "withdraw")
    commit(lab.root)
    write_change(lab)
    settings = "{meta: {assay: {optional: true, aliases: [Gratuity]}}}"
    tip = f"{{name: tip, data_type: integer, config: {settings}}}"
    lab.edit(ORDERS, "      # The rest", f"      - {tip}\n      # The rest")
    lab.edit("models/gold/new.sql", "count(*) as n", "sum(tip) as tips")
    lab.deliver("staff", "staff.csv", "name\nAl\nBo\n")
    lab.define("menu", [column("dish", "varchar", rule("length", at_most=6)), column("price")])
    shutil.rmtree(lab.root / "models/legacy")
    lab.edit("dbt_project.yml", "    - legacy\n", "")
    git(lab.root, "add", "seeds")
    monkeypatch.setenv("DBT_TARGET_PATH", str(lab.root / "target"))
    before = snapshot(lab.root)

    result, findings = diff(lab, "json")

    assert snapshot(lab.root) == before
    found = json.loads(result.out)
    check(found)
    # Bronze was read again for the new column, and the new dataset's file was landed.
    assert named(found["gold"], "new")["totals"] == [{"column": "tips", "before": None, "after": 2}]
    assert named(found["datasets"], "staff")["totals"][0]["after"] == 2
    assert named(found["datasets"], "legacy")["totals"][0] == {
        "column": "silver",
        "before": 1,
        "after": None,
    }
    (refused,) = named(found["datasets"], "menu")["left_silver"]["examples"]
    assert (refused["key"], refused["after"]["place"]) == (None, "refused")
    assert "A published file of menu would be refused" in found["notes"][0]
    # dbt gave the unnamed rule a new name.
    (length,) = (c for c in found["changes"]["examples"] if c["name"].startswith("assay_length"))
    assert (length["before"], length["after"]) == ({"at_most": 5}, {"at_most": 6})

    table = written(capsys, "table", findings)
    assert max(map(len, table.splitlines())) <= 80
    assert "1 delivery is newly held, 1 delivery is newly published" in table
    assert 'order_total "9.75" is not at least 10' in table

    html = MarkdownIt("commonmark").enable("table").render(written(capsys, "markdown", findings))
    shown = MARKUP.replace("<", "&lt;").replace(">", "&gt;").replace("\n", "\\n")
    assert f"<td><code>{shown}</code>, <code>NORTH</code></td>" in html
    assert not re.search("<b>|<a |@", re.sub("<code>.*?</code>", "", html))


def test_no_difference_is_said_plainly(example):
    # git does not hold this seed, so both sides take it as it is.
    example.write(".gitignore", (example.root / ".gitignore").read_text() + "/seeds/*.csv\n")
    commit(example.root)
    example.edit(ORDERS, "Every order has an id.", "Each order has one.")
    lines = example.assay("diff", "--base", "HEAD").expect(0).out.splitlines()
    assert lines[1] == "No difference: compared 1 delivery and 2 gold models."


def test_a_change_of_feed_says_which_snapshot_is_current_and_which_file_is_late(tmp_path):
    lab, columns = Lab(tmp_path), [column("id", "varchar", rule("required"))]
    lab.define("stock", columns, key="id", file_date=False)
    lab.deliver("stock", "2026-04-03.csv", "id\na\n")
    lab.land()
    lab.deliver("stock", "2026-04-02.csv", "id\na\nb\n")
    commit(lab.root)
    lab.define("stock", columns, key="id", feed="snapshot")
    out = lab.assay("diff", "--base", "HEAD").expect(0).out
    assert "The current snapshot of stock would be 2026-04-03.csv." in out
    assert "In stock, 2026-04-02.csv would count as late." in out
    assert "2 rows leave silver, 1 row enters silver" in out


def test_a_base_that_does_not_build_is_named(example):
    example.edit(ORDERS, "key: [order_id]", "key: [order_idd]")
    commit(example.root)
    example.edit(ORDERS, "order_idd", "order_id")
    before = snapshot(example.root)
    error = example.assay("diff", "--base", "main").expect(2).err
    assert "the base, main, does not build" in error
    assert f"{ORDERS}, the model silver_orders: `key` names order_idd" in error
    assert snapshot(example.root) == before


def test_a_cancelled_diff_leaves_nothing(example):
    commit(example.root)
    before = snapshot(example.root)

    def cancel(self, doing, *progress):
        if doing == "Building verdicts_orders":
            os.kill(os.getpid(), signal.SIGTERM)

    with mock.patch.object(Activity, "show", cancel):
        assert "Stopped" in example.assay("diff", "--base", "main").expect(2).err
    assert snapshot(example.root) == before


def test_each_trouble_with_git_has_its_message(tmp_path, monkeypatch):
    lab = Lab(tmp_path / "origin", example=True)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))

    def error(ref):
        return lab.assay("diff", f"--base={ref}").expect(2).err

    assert "not in a git repository" in error("main")
    git(lab.root.parent, "init", "-b", "main")
    assert "Nothing is committed yet" in error("main")
    git(lab.root.parent, "commit", "--allow-empty", "-m", "Before the project")
    commit(lab.root.parent)
    assert "git has no lab/dbt_project.yml in HEAD^" in error("HEAD^")
    assert "no branch, tag or commit called --all" in error("--all")
    git(lab.root.parent, "branch", "next")

    git(tmp_path, "clone", "origin", "full")
    lab.root = tmp_path / "full" / "lab"
    assert "Did you mean origin/next?" in error("next")
    git(tmp_path, "clone", "--depth=1", (tmp_path / "origin").as_uri(), "shallow")
    lab.root = tmp_path / "shallow" / "lab"
    assert "This clone is shallow" in error("HEAD^")
    monkeypatch.setenv("PATH", "")
    assert "git, which is not installed" in error("main")


def test_production_is_refused(example):
    example.target = "prod"
    assert "Use `--target dev`" in example.assay("diff", "--base", "main").expect(2).err
