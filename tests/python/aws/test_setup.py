"""The template, the workflows and the profile, as far as they can be checked with no AWS."""

import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from harness import REPOSITORY, order, orders, run_assay
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from assay.actions.aws.command import TEMPLATE
from assay.aws.account import Account
from assay.project.profiles import find_target

WORKFLOWS = sorted(REPOSITORY.glob(".github/workflows/*.yml"))
ACTION = REPOSITORY / ".github/actions/install/action.yml"
PINS = REPOSITORY / "infra/requirements.txt"
CANARY = "canary7f3a"


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_template_passes_cfn_lint_and_fits_in_a_request():
    python("-c", "from cfnlint.runner import main; main()", "--include-checks=I", "-t", TEMPLATE)
    assert TEMPLATE.stat().st_size <= 51_200


@pytest.mark.parametrize(("schema", "files"), [("workflows", WORKFLOWS), ("actions", [ACTION])])
def test_the_workflows_match_githubs_schema(schema, files):
    checked = python("-m", "check_jsonschema", f"--builtin-schema=vendor.github-{schema}", *files)
    assert "ok" in checked


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.name)
def test_a_workflow_has_no_secret_but_alerts_and_puts_no_expression_in_a_script(path):
    text = path.read_text()
    assert "pull_request_target" not in text
    assert "secrets." not in text.replace("secrets.ASSAY_ALERTS", "", path.stem == "production")
    assert not re.search(r"(?m)^[^#\n]*(--values|--examples|ASSAY_VALUES)", text)
    workflow = yaml.safe_load(text)
    assert workflow["permissions"] == {"contents": "read"}
    for job in workflow["jobs"].values():
        assert not [step for step in job["steps"] if "${{" in step.get("run", "")]


def versions(path):
    pins = re.findall(r"(?m)^([\w.-]+)==(\S+)", path.read_text())
    return {canonicalize_name(name): version for name, version in pins}


def test_the_workflows_install_the_tested_versions_by_their_hashes():
    """If this fails, renew the pins with the command at the top of their file."""
    text, pins = PINS.read_text(), versions(PINS)
    assert re.fullmatch(r"(#.*\n)+([\w.-]+==\S+( \\\n +--hash=sha256:\w{64})+\n)+", text)
    assert "://" not in text
    tested = versions(REPOSITORY / "constraints.txt")
    assert {name: tested.get(name, version) for name, version in pins.items()} == pins

    setup, install = yaml.safe_load(ACTION.read_text())["runs"]["steps"]
    runner = setup["with"]["python-version"]
    assert f"--python-version {runner} " in text
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        if not needed.marker or needed.marker.evaluate({"python_version": runner}):
            assert pins[canonicalize_name(needed.name)] in needed.specifier
    ways = re.findall(r"pip install (\S+)", install["run"])
    assert ways == ["--require-hashes", "--no-index"]


def test_the_report_is_made_with_a_token_that_cannot_open_production():
    text = (REPOSITORY / ".github/workflows/docs.yml").read_text()
    environments = [job["environment"] for job in yaml.safe_load(text)["jobs"].values()]
    assert (environments[0], environments[1]["name"]) == ("report", "github-pages")
    assert "PRODUCTION_ROLE" not in text


def test_a_new_project_passes_its_own_workflows_with_its_own_wheel(example, tmp_path):
    """The steps that need neither GitHub nor AWS, in what a clone of the project would hold."""
    (wheel,) = example.root.glob("vendor/*.whl")
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-index", "--no-deps", "--target", site, wheel)
    path = os.pathsep.join(
        [str(site / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    where = {"cwd": example.root, "env": os.environ | {"PYTHONPATH": str(site), "PATH": path}}
    script = "from assay.actions.aws.command import TEMPLATE as t; print(t.is_file(), t)"
    assert python("-c", script, **where).startswith(f"True {site}")

    assert (example.root / "vendor/requirements.txt").read_text() == PINS.read_text()
    rows = [order("O3001", total=CANARY), *(order(f"O300{n}", restaurant=CANARY) for n in (2, 3))]
    example.deliver("orders", "private.csv", orders(*rows))
    where["env"]["CI"] = "true"
    scripts = ["rm -r dbt_packages", "dbt deps"]
    for name, job in (("pull-request", "duckdb"), ("docs", "build")):
        workflow = yaml.safe_load((example.root / f".github/workflows/{name}.yml").read_text())
        scripts += [step["run"] for step in workflow["jobs"][job]["steps"] if "run" in step]
    done = subprocess.run(["bash", "-ec", "\n".join(scripts)], capture_output=True, **where)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    assert "gold_restaurant_metrics" in (example.root / "site/index.html").read_text()
    published = [done.stdout, done.stderr, *map(Path.read_bytes, example.root.glob("site/*"))]
    assert [CANARY.encode() in content for content in published] == [False] * 4


def test_a_wheel_of_another_version_is_replaced(example):
    (wheel,) = example.root.glob("vendor/*.whl")
    first = wheel.read_bytes()
    wheel.rename(wheel.with_name("dbt_assay-0.0.1-py3-none-any.whl"))
    pins = example.write("vendor/requirements.txt", "dbt-core==1.0.0")
    example.assay("run").expect(0)
    assert list(example.root.glob("vendor/*.whl")) == [wheel]
    files = (file for file in (REPOSITORY / "assay").rglob("*.*") if file.suffix != ".pyc")
    packed = set(zipfile.ZipFile(wheel).namelist())
    assert {file.relative_to(REPOSITORY).as_posix() for file in files} <= packed
    assert wheel.read_bytes() == first
    assert {entry.date_time[0] for entry in zipfile.ZipFile(wheel).infolist()} == {1980}
    assert pins.read_text() == PINS.read_text()


@pytest.mark.parametrize(
    ("target", "variables", "schema"),
    [
        ("dev", {"USER": "Jo.Ann-Ö"}, "lab_dev_jo_ann__"),
        ("dev", {"USER": "root", "ASSAY_USER": "sam"}, "lab_dev_sam"),
        ("ci", {"ASSAY_PULL_REQUEST": "12"}, "lab_ci_12"),
        ("prod", {}, "lab"),
    ],
)
def test_each_target_has_its_own_schema(example, monkeypatch, target, variables, schema):
    monkeypatch.delenv("ASSAY_USER", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert find_target(example.root, "lab", target).get("schema") == schema


def test_long_names_are_shortened_and_stay_apart():
    first, second = (Account(f"{'Campus_Eats_' * 4}{n}", None).name for n in (1, 2))
    assert first != second
    assert len(f"{first}-bronze-123456789012-ap-southeast-2") <= 63
    assert first.startswith("campus-eats-")


@pytest.mark.parametrize("command", ["run -t prod", "run -t dev", "aws deploy", "aws smoke"])
@pytest.mark.parametrize(
    ("unset", "added", "fix"),
    [
        (["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], {}, "There are no AWS credentials"),
        ([], {"AWS_PROFILE": "misspelt"}, "misspelt"),
        (["AWS_REGION", "AWS_DEFAULT_REGION"], {}, "Set AWS_REGION"),
    ],
    ids=["credentials", "profile", "region"],
)
def test_what_is_missing_is_named_before_any_call(example, command, unset, added, fix):
    with example.entered():
        os.environ.update(added)
        for name in unset:
            os.environ.pop(name, None)
        assert fix in run_assay(*command.split()).expect(2).err


def test_aws_commands_refuse_the_local_target(example):
    assert "is not on AWS" in example.assay("aws", "compact").expect(2).err
