"""Assay among dbt's other parts: seeds, selectors, the docs site, and a user's own project."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from harness import GOLD, Lab, column, rule, run_assay

SEEDS = re.compile(r"^seeds:\n(  .*\n)+", re.MULTILINE)
CANARIES = ["Zebediah", "Quagmire", "gout", "7319", "8264", "0042", "C536379", "23/11", "5,37"]


def test_a_seed_follows_its_file(new_lab):
    lab = new_lab()
    for text in ("name,fee_pct\na,2\n", "name,fee_pct,note\na,2.5,new\n"):
        lab.write("seeds/fees.csv", text)
        lab.dbt("seed").expect(0)
    assert lab.tuples("select fee_pct, note from fees") == [(2.5, "new")]


def test_a_seed_is_never_read_rounded_where_the_project_lacks_the_setting(tmp_path):
    lab = Lab(tmp_path)
    lab.write("dbt_project.yml", SEEDS.sub("", (lab.root / "dbt_project.yml").read_text()))
    seeds = {
        "fees": ("value\n2", "value\n2.5"),
        "starts": ("value\n2026-01-01", "value\n2026-01-01 09:30:00"),
        "prices": ("price,cost\n5,2", "cost,price\n2,5"),
        "sizes": ("value\n1", "value\n3"),
    }
    for version in (0, 1):
        for seed, texts in seeds.items():
            lab.write(f"seeds/{seed}.csv", texts[version] + "\n")
            lab.write(f"models/gold/gold_{seed}.sql", f"select * from {{{{ ref('{seed}') }}}}")
        built = lab.dbt("build", "--select", *(f"{seed}+" for seed in seeds)).expect(version)
    assert built.status("gold_sizes") == "success"
    for model in ("gold_fees", "gold_starts", "gold_prices"):
        assert "dbt seed --full-refresh" in built.nodes[model].message

    lab.write("seeds/sizes.csv", "value,unit\n3,m\n")
    lab.define("ids", [column("id", "varchar", rule("required"))])
    lab.assay("run").expect(0)
    assert lab.tuples(
        "select fees.value as fee, sizes.* from gold_fees as fees, gold_sizes as sizes"
    ) == [(2.5, 3, "m")]


def test_the_selector_rebuilds_after_a_rule_is_edited_or_deleted(example):
    example.assay("run").expect(0)
    path, old = "models/orders/orders.yml", example.root / "old"
    text = (example.root / path).read_text()
    edited = text.replace("{above: 0}", "{above: 10}", 1)
    deleted = re.sub(r"(?s)data_tests:\n +- assay.range:.*?\{above: 0\}", "", text, count=1)
    counts = []
    for changed in (edited, deleted):
        shutil.copytree(example.root / "target", old, dirs_exist_ok=True)
        example.write(path, changed)
        if changed is edited:
            missed = example.dbt("build", "--select", "state:modified+", "--state", "old")
            assert "--selector modified" in missed.expect(1).text
        example.plain_dbt("build", "--selector", "modified", "--state", "old").expect(0)
        counts.append(sum(orders for _, _, orders, *_ in example.gold()))
    assert counts[0] < sum(orders for _, _, orders, *_ in GOLD) < counts[1]


@pytest.mark.parametrize(("folder", "named"), [("why?", "question mark"), ("a\\b", "backslash")])
def test_a_path_that_duckdb_cannot_open_is_explained(tmp_path, folder, named):
    lab = Lab(tmp_path / folder)
    assert f"{folder} has a {named}" in lab.assay("run").expect(2).err


def silver_comment(lab, dataset):
    lab.dbt("docs", "generate").expect(0)
    nodes = json.loads((lab.root / "target/manifest.json").read_text())["nodes"]
    [silver] = [node for node in nodes.values() if node["name"] == f"silver_{dataset}"]
    assert "Code > Compiled" in silver["description"]
    comment = silver["compiled_code"].partition("\nselect\n")[0].strip()
    assert all(line.startswith("--") for line in comment.splitlines())
    return " ".join(comment.replace("--", " ").split())


def test_silvers_page_has_the_rules_as_the_yaml_has_them_now(new_lab):
    lab = new_lab(example=True)
    lab.dbt("seed").expect(0)
    lab.build()
    either = [{"required": {"column_name": "status"}}, {"row_count": {"above": 3}}]
    rules = [
        rule("expression", "lines", expression="restaurant <> 'a\r\nb\rc'\nor true", action="warn"),
        rule("any_of", "either", rules=either),
        rule("anomaly", "usual", metric="sum", column_name="order_total"),
        rule("freshness", "new", column_name="ordered_at", below="3 days", since="2026-01-01"),
        rule("one_of", "zone", "status = 'x'", column_name="campus_zone", values=["{0}", "West"]),
    ]
    path = "models/orders/orders.yml"
    lab.edit(path, "    columns:\n", f"    data_tests: {json.dumps(rules)}\n    columns:\n")
    lab.edit(path, "{above: 0}", "{at_least: 1.5, below: 900}")
    comment = silver_comment(lab, "orders")
    for words in (
        "order_total_is_positive order_total is at least 1.5 and below 900. Otherwise the row is "
        "rejected. A missing, zero or negative total would distort revenue.",
        "status is in order_statuses.status (cancelled, delivered).",
        "this is true: restaurant <> 'a b c' or true. Otherwise it only warns.",
        "(status has a value) or (in each file, the row count is above 3). Otherwise the file is",
        "the sum of order_total is in the range that earlier files suggest.",
        "the age of ordered_at at landing is below 3 days [since: 2026-01-01].",
        "campus_zone is one of {0}, West [where: status = 'x'].",
        "any value of order_total reads as decimal(12, 2)",
        "key_is_consistent",
    ):
        assert words in comment


def test_keys_that_a_later_dbt_may_add_are_let_through(tmp_path):
    lab = Lab(tmp_path)
    slips = {"wher": "`where`", "threshhold": "`threshold`"}
    for key in ["sparkle", *slips]:
        test = {"assay.required": {"name": f"{key}_rule", "config": {key: "id = 'a'"}}}
        described = column("id", "varchar", test) | {"sparkle": 1, "config": {"sparkle": 1}}
        lab.define(key, [described])
        lab.edit(f"models/{key}/{key}.yml", "  columns:", "  sparkle: 1\n  columns:")
    built = lab.dbt("run")
    assert built.status("silver_sparkle") == "success"
    for key, meant in slips.items():
        assert f"Did you mean {meant}?" in built.nodes[f"verdicts_{key}"].message


@pytest.fixture(scope="module")
def existing(tmp_path_factory):
    """A project that was not made by `assay init`, with a dataset drafted and built in CI."""
    lab = Lab(tmp_path_factory.mktemp("existing"))
    (lab.root / ".gitignore").write_text("target/\ndbt_packages/\nlogs/\n")
    lab.write(".sqlfluff", "[sqlfluff]\ndialect = duckdb\ntemplater = dbt\n")
    target = {"type": "duckdb", "path": "warehouse.duckdb"}
    target["config_options"] = {"autoinstall_known_extensions": False}
    lab.write("profiles.yml", yaml.dump({"lab": {"target": "local", "outputs": {"local": target}}}))
    lab.write("models/price.sql", "select 1099 / 100 as price\n")
    rows = [f"Zebediah;gout;7319;0042;{n};23/11/2026;5,37" for n in range(100, 110)]
    rows += [f"Quagmire;flu;8264;0043;{n};24/11/2026;1,25" for n in range(110, 120)]
    rows.append("Zebediah;gout;Quagmire;0042;C536379;23/11/2026;5,37")
    header = "patient;diagnosis;Fee (€);ward;visit;seen;Share %"
    sample = lab.root.parent / "visits.csv"
    sample.write_text("\n".join([header, *rows]) + "\n")
    subprocess.run(["git", "init", "--quiet"], cwd=lab.root, check=True)
    with lab.entered(), pytest.MonkeyPatch.context() as patch:
        patch.setenv("CI", "true")
        lab.said = run_assay("add", "visits", str(sample)).expect(0).text
        lab.assay("run").expect(0)
    lab.comment = silver_comment(lab, "visits")
    return lab


def test_no_value_of_a_sample_reaches_git_the_docs_site_or_a_ci_log(existing):
    listing = ["git", "ls-files", "-z", "--others", "--exclude-standard", ":!vendor"]
    added = subprocess.check_output(listing, cwd=existing.root, text=True).split("\0")[:-1]
    assert "models/visits/visits.yml" in added
    texts = {"the log": existing.said}
    for name in [*added, "target/manifest.json", "target/catalog.json"]:
        texts[name] = (existing.root / name).read_text(errors="replace")
    for name, text in texts.items():
        for value in CANARIES:
            # Not as part of a hash, an id or a time.
            assert not re.search(rf"(?<![\w.-]){value}(?![\w-])", text), (name, value)
    assert "rejects 1 row" in existing.said


def test_a_drafted_dataset_is_described_like_the_example(existing):
    manifest, catalog = (
        json.loads((existing.root / f"target/{name}.json").read_text())
        for name in ("manifest", "catalog")
    )
    nodes, tables = manifest["nodes"] | manifest["sources"], catalog["nodes"] | catalog["sources"]
    drafted = [id for id in tables if id.endswith("_visits")]
    assert len(drafted) == 4
    for id in drafted:
        assert nodes[id]["description"]
        described = {name for name, c in nodes[id]["columns"].items() if c["description"]}
        own = {name for name in tables[id]["columns"] if "silver" in id and name[0] != "_"}
        assert set(tables[id]["columns"]) - own == described, id
    assert "fee_is_not_negative fee is at least 0. Otherwise it only warns." in existing.comment


def test_a_header_with_a_unit_is_listed(existing):
    [silver, *_] = yaml.safe_load((existing.root / "models/visits/visits.yml").read_text())[
        "models"
    ]
    settings = [c["config"]["meta"]["assay"] for c in silver["columns"] if "config" in c]
    assert [s["aliases"] for s in settings if "aliases" in s] == [["Fee (€)"], ["Share %"]]


def test_the_users_own_division_is_unchanged(existing):
    assert existing.tuples("from price") == [(10.99,)]
    assert existing.tuples("select count(*) from silver_visits") == [(20,)]


def test_sqlfluff_passes_with_the_users_own_settings(existing):
    command = [sys.executable, "-m", "sqlfluff", "lint", "models"]
    done = subprocess.run(command, cwd=existing.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
