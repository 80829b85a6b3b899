"""No value reaches a CI log or git, and no text is obeyed by a terminal."""

import io
import json
import os
import subprocess
import sys
from unittest import mock

import pytest
from actions.report.pages import text_of
from harness import Lab, column, rule, run_assay

from assay.output.formats import write_csv
from assay.output.privacy import discreet
from assay.project.gitignore import keep_out_of_git

CANARY, NUMBER = "canary", "7654321"
NAME = "a\x1b[31m.csv"


def in_ci():
    return mock.patch.dict(os.environ, CI="true")


def git(lab, *arguments):
    return subprocess.run(["git", *arguments], cwd=lab.root, capture_output=True, text=True).stdout


def deliver_canaries(lab):
    most = rule("maximum", "amount_is_small", below=100, action="warn")
    columns = [column("id"), column("amount", "integer", most), column("day", "date")]
    lab.define("sales", columns, key=["id"])
    good = f"id,amount,day\n{CANARY},{NUMBER},\nB,1,\nC,2,\nD,{CANARY},\n{CANARY},1,2,3\n"
    lab.deliver("sales", "good.csv", good)
    lab.deliver("sales", NAME, "id,amount,day\nE,1,03/04/2026\nF,1,2026-01-01\nG,1,2026-01-01\n")
    lab.deliver("sales", "refused.csv", f"{CANARY},{NUMBER},x\n")
    return lab


def assert_private(text):
    assert not [value for value in (CANARY, NUMBER, "03/04") if value in text.replace(",", "")]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Like a project that did not come from `assay init`, it ignores only its inbox."""
    lab = deliver_canaries(Lab(tmp_path_factory.mktemp("private")))
    lab.write(".gitignore", "/inbox")
    lab.write("rules.dqdl", 'Rules = [ColumnValues "amount" < 5, Sum "amount" < 5]')
    git(lab, "init")
    with in_ci():
        lab.log = lab.assay("land").expect(1).text + lab.assay("run").expect(1).text
    return lab


def test_a_run_in_ci_names_rules_and_no_value(lab):
    assert_private(lab.log)
    assert "1  amount_is_readable" in lab.log
    assert "is held: it fails the rule day_is_unambiguous" in lab.log
    assert lab.log.endswith("3 of 8 rows (37.5%) were set aside in this run.\n")


def test_plain_dbt_logs_no_value_in_ci(new_lab):
    lab = deliver_canaries(new_lab())
    lab.build()
    with in_ci():
        log = lab.dbt("test", "-s", "no_delivery_waits").expect(1).text
    assert_private(log)
    assert r"(a\x1b[31m.csv) is held: it fails the rule day_is_unambiguous" in log


@pytest.mark.parametrize(
    "command",
    [
        "profile sales --out profile.json",
        "profile sales",
        "check inbox/sales/good.csv --rules rules.dqdl --out checked",
    ],
)
def test_values_are_shown_in_ci_only_when_asked_for(lab, command):
    def output(*flags):
        with lab.entered(), in_ci():
            result = run_assay(*command.split(), *flags)
        assert result.code in (0, 1), result.text
        return (lab.root / "profile.json").read_text() if "json" in command else result.text

    assert_private(output())
    assert CANARY in output("--values")


def test_a_released_file_breaks_no_rule_with_the_row_that_it_loses(lab):
    with in_ci():
        assert_private(lab.assay("release", NAME).expect(1).text)
    assert "1 rule failed on published data" in lab.assay("report", "--no-profile").out
    assert "published data amount_is_small." in text_of((lab.root / "report.html").read_text())


def test_git_would_add_no_value(lab):
    lab.assay("rejects", "sales", "--out", "to [fix] *.csv").expect(0)
    assert CANARY in (lab.root / "to [fix] *.csv").read_text()
    added = git(lab, "ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]
    assert "rules.dqdl" in added
    assert not [name for name in added if name.endswith((".parquet", ".duckdb", ".log"))]
    assert not [name for name in added if CANARY.encode() in (lab.root / name).read_bytes()]


def test_a_path_is_ignored_once_and_only_where_git_may_look(tmp_path):
    keep_out_of_git(tmp_path / "loose.csv")
    assert not list(tmp_path.iterdir())
    (tmp_path / ".git").mkdir()
    (tmp_path / ".gitignore").write_text("*.html")
    for name in ("report.html", "out/a.csv", "out/a.csv"):
        keep_out_of_git(tmp_path / name)
    assert (tmp_path / ".gitignore").read_text().splitlines()[::2] == ["*.html", "/out/a.csv"]


def test_an_engines_error_is_cut_before_a_value(lab):
    lab.write("models/broken.sql", "select max(id::integer) as id from {{ ref('silver_sales') }}")
    lab.edit("models/broken.sql", "select", "{{ config(materialized='table') }} select")
    with in_ci():
        error = lab.assay("run").expect(2).text
        assert_private(error)
        assert "broken (models/broken.sql) failed: Conversion Error, which may quote" in error
        assert_private(discreet(f"INVALID_CAST_ARGUMENT: Cannot cast '{CANARY}' to INT"))
        assert discreet("Binder Error: no column x") == "Binder Error: no column x"
    (lab.root / "models/broken.sql").unlink()


def test_a_terminal_gets_csv_as_text():
    shown = io.StringIO()
    write_csv(["file"], [[NAME]], shown, for_terminal=True)
    assert shown.getvalue() == "file\r\na\\x1b[31m.csv\r\n"


@pytest.mark.parametrize("encoding", ["ascii", "latin-1"])
def test_characters_that_the_terminal_lacks_are_escaped(lab, encoding):
    def query(form):
        command = [sys.executable, "-m", "assay", "query", "select 'é東' as a", "--format", form]
        environment = os.environ | {"PYTHONIOENCODING": encoding}
        return subprocess.check_output(command, cwd=lab.root, env=environment)

    assert rb"\u6771" in query("table")
    assert json.loads(query("json")) == [{"a": "é東"}]
    assert query("csv").decode() == "a\r\né東\r\n"
