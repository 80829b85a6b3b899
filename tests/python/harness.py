"""A project to test in, driven as a user would drive it."""

import io
import itertools
import json
import os
import re
import subprocess
import sys
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import yaml
from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS
from standin.control import Scope

from assay import cli

REPOSITORY = Path(__file__).parents[2]
PUBLIC = REPOSITORY.parent / "shared" / "public"
needs_public_data = pytest.mark.skipif(not PUBLIC.is_dir(), reason="no ../shared/public folder")

HEADER = "order_id,ordered_at,restaurant,campus_zone,order_total,delivery_minutes,status"
GOLD = [
    ("Pizza Lab", "East", 2, "39.50", "33.0"),
    ("Curry Corner", "West", 2, "31.25", "27.0"),
    ("Sushi Spot", "South", 1, "24.00", "27.0"),
    ("Green Bowl", "North", 2, "22.25", "20.0"),
]

BASE_FLAGS = len(DEFAULT_BASE_BEHAVIOR_FLAGS)


def forget_flags():
    """Each dbt command adds its adapter's flags to this list, and is slower for every one in it."""
    del DEFAULT_BASE_BEHAVIOR_FLAGS[BASE_FLAGS:]


def order(id, total="12.50", minutes=22, status="delivered", restaurant="Green Bowl", at=None):
    return f"{id},{at or '2026-08-20 11:05:00'},{restaurant},North,{total},{minutes},{status}"


def orders(*lines, header=HEADER):
    return "\n".join([header, *lines]) + "\n"


def rule(kind, name=None, where=None, **arguments):
    body = {"name": name, "arguments": arguments, "config": where and {"where": where}}
    return {f"assay.{kind}": {key: value for key, value in body.items() if value}}


def column(name, data_type="varchar", *rules, **settings):
    described = {"name": name, "data_type": data_type, "data_tests": list(rules)}
    return described | ({"config": {"meta": {"assay": settings}}} if settings else {})


@dataclass
class Result:
    code: int
    out: str
    err: str = ""

    @property
    def text(self):
        return self.out + self.err

    def expect(self, code):
        assert self.code == code, self.text
        return self


@dataclass
class DbtResult(Result):
    nodes: dict | None = None

    def status(self, name):
        return str(self.nodes[name].status)


class Lab:
    """On DuckDB. Commands run in this process, which spares each the import of dbt."""

    target = "local"

    def __init__(self, folder, example=False, name="lab"):
        self.root = folder / name
        self._minutes = itertools.count(29_000_000)
        run_assay("init", str(self.root), *([] if example else ["--empty"])).expect(0)

    def environment(self):
        return {}

    @contextmanager
    def entered(self):
        forget_flags()
        with chdir(self.root), mock.patch.dict(os.environ, self.environment()):
            yield

    def assay(self, *arguments):
        with self.entered():
            return run_assay(*arguments, "--target", self.target)

    def add(self, name, path, *flags, answers=None):
        """With `answers`, as if at a terminal."""
        terminal = io.StringIO(answers)
        terminal.isatty = lambda: answers is not None
        with self.entered(), mock.patch("sys.stdin", terminal):
            return run_assay("add", name, str(path), *flags)

    def plain_dbt(self, *arguments):
        """The real program, for tests whose subject is plain dbt. It takes seconds to start."""
        program = Path(sys.executable).with_name("dbt")
        results = self.root / "target" / "run_results.json"
        results.unlink(missing_ok=True)
        with self.entered():
            done = subprocess.run(
                [program, *arguments, "--target", self.target, "--no-use-colors"],
                capture_output=True,
                text=True,
            )
        found = json.loads(results.read_bytes())["results"] if results.exists() else []
        nodes = {node["unique_id"].split(".")[2]: SimpleNamespace(**node) for node in found}
        return DbtResult(done.returncode, done.stdout, done.stderr, nodes)

    def dbt(self, *arguments):
        """In this process, which is quicker: for builds that set a test up."""
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager
        from dbt.cli.main import dbtRunner

        events, flags = [], ["--target", self.target, "--log-level", "none"]
        if arguments[0] in ("run", "seed", "test", "compile"):
            flags.append("--no-write-json")
        with self.entered():
            result = dbtRunner(callbacks=[events.append]).invoke([*arguments, *flags])
        DuckDBConnectionManager.close_all_connections()
        lines = [event.info.msg for event in events if event.info.level != "debug"]
        nodes = {
            r.node.name: r for r in getattr(result.result, "results", []) if hasattr(r, "node")
        }
        code = 0 if result.success else 2 if result.exception else 1
        return DbtResult(code, "\n".join(lines), str(result.exception or ""), nodes)

    def readers(self):
        """Each dataset's settings for reading files."""
        query = "{{ tojson(assay.describe_datasets()) if execute }}"
        compiled = self.dbt("compile", "--inline", query, "--no-populate-cache").expect(0)
        described = json.loads(compiled.nodes["inline_query"].node.compiled_code)
        return {dataset["name"]: dataset["reader"] for dataset in described}

    def land(self):
        result = self.assay("land")
        assert result.code in (0, 1), result.text
        return result

    def build(self, *flags):
        """Land, then run the models and no tests."""
        self.land()
        return self.dbt("run", *flags).expect(0)

    def rows(self, sql):
        return json.loads(self.assay("query", sql, "--format", "json").expect(0).out)

    def tuples(self, sql):
        return [tuple(row.values()) for row in self.rows(sql)]

    def gold(self):
        return self.tuples("select * from gold_restaurant_metrics order by revenue desc, 1")

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        self.write(path, text.replace(old, new, 1))

    def deliver(self, dataset, name, content):
        """Put a file in the inbox, later than every file before it."""
        moment = 60 * next(self._minutes)
        os.utime(self.write(f"inbox/{dataset}/{name}", content), (moment, moment))

    def define(self, name, columns, rules=(), lookups=(), **settings):
        """Add a dataset, or change one."""
        model = {"name": f"silver_{name}", "columns": columns, "data_tests": list(rules)}
        source = {
            "name": "bronze",
            "schema": "{{ target.schema if target.type == 'duckdb' else "
            "var('assay_bronze_schema') }}",
            "tables": [{"name": f"bronze_{name}"}],
        }
        described = {"models": [model | {"config": {"meta": {"assay": settings}}}]}
        # Through JSON, so that a dict used twice does not become a YAML alias.
        plain = json.loads(json.dumps(described | {"sources": [source]}))
        self.write(f"models/{name}/{name}.yml", yaml.safe_dump(plain, sort_keys=False))
        refs = ", ".join(f"ref('{lookup}')" for lookup in lookups)
        for role, arguments in {"verdicts": f"[{refs}]", "silver": "", "rejected": ""}.items():
            self.write(f"models/{name}/{role}_{name}.sql", f"{{{{ assay.{role}({arguments}) }}}}\n")
        project = (self.root / "dbt_project.yml").read_text()
        if f"    - {name}\n" not in project:
            listed = re.sub(
                r"assay_datasets:( \[\])?\n", f"assay_datasets:\n    - {name}\n", project
            )
            self.write("dbt_project.yml", listed)

    def bronze(self, dataset):
        from glue_ingest.bronze.store import LocalStore

        return LocalStore(self.root / "bronze" / dataset)

    def decide(self, delivery_id, action, undo=False):
        """Record a decision with no build after it."""
        from assay.results.decisions import record

        bronze = self.bronze(delivery_id.rsplit("-", 1)[0])
        record(bronze, delivery_id, action, is_undo=undo, by="tester", reason=None)


class AthenaLab(Lab):
    """On the stand-in, with no stack: the local runner lands on S3, as Spark would more slowly."""

    target = "prod"

    def __init__(self, folder, example=False):
        import boto3

        self.scope = Scope()
        self.name = self.scope.name
        super().__init__(folder, example, self.name)
        boto3.client("s3").create_bucket(Bucket=self.name)
        self.glue = boto3.client("glue")
        self.glue.create_database(DatabaseInput={"Name": f"{self.name}_bronze"})
        self.edit("profiles.yml", "poll_interval: 0.25", "poll_interval: 0.02")

    def environment(self):
        roles = ("BRONZE", "SILVER", "GOLD", "ASSETS")
        buckets = {f"ASSAY_{role}_BUCKET": self.name for role in roles}
        return buckets | {"ASSAY_WORK_GROUP": "primary", "ASSAY_PULL_REQUEST": "7"}

    def bronze(self, dataset):
        from glue_ingest.bronze.s3 import S3Store

        return S3Store(self.name, f"bronze/{dataset}/")

    def land(self):
        from glue_ingest.bronze.land import land, landing_time
        from glue_ingest.bronze.manifest import read_manifests
        from glue_ingest.bronze.store import LocalStore
        from glue_ingest.formats.settings import Settings
        from glue_ingest.glue.catalog import register

        now = landing_time()
        for name, reader in self.readers().items():
            settings = Settings.from_dict(reader)
            land(settings, LocalStore(self.root / "inbox" / name), self.bronze(name), now=now)
            manifests = read_manifests(self.bronze(name))
            database, prefix = f"{self.name}_bronze", f"bronze/{name}/"
            register(self.glue, database, self.name, prefix, settings, manifests)


def run_assay(*arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2))
    argv = mock.patch.object(sys, "argv", ["assay", *arguments])
    # On a busy machine, lines of progress would come before the error that a test expects.
    no_progress = mock.patch("assay.output.terminal._SECONDS_BETWEEN_LINES", 3600)
    with argv, no_progress, redirect_stdout(out), redirect_stderr(err):
        try:
            cli.main()
            code = 0
        except SystemExit as stop:
            code = stop.code
    return Result(code, *(stream.detach().getvalue().decode() for stream in (out, err)))
