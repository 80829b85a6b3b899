"""What a released commit stored opens whole with today's code."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import REPOSITORY
from landing_harness import with_bronze

from assay.project.bundle import install_macros

RELEASES = {"0.1": "0382b1e"}

DELIVERIES = """
select delivery_id, source_file, sha256, landed_at, status,
    rows_read, rows_accepted, rows_rejected, rows_duplicate, rows_held
from dq_deliveries order by 1
"""


@pytest.fixture(scope="module", params=RELEASES.values(), ids=list(RELEASES))
def release(request, tmp_path_factory):
    """The commit's files. A shallow clone lacks it: run `git fetch --unshallow`."""
    folder = tmp_path_factory.mktemp("release")
    archive = folder / "files.tar"
    subprocess.run(["git", "archive", "-o", archive, request.param], cwd=REPOSITORY, check=True)
    shutil.unpack_archive(archive, folder, filter="data")
    # The stand-in reads no OpenX table. aws/test_bronze.py shows that landing switches one over.
    for catalog in folder.glob("glue_ingest/catalog.py"):
        openx, hive = "org.openx.data.jsonserde", "org.apache.hive.hcatalog.data"
        catalog.write_text(catalog.read_text().replace(openx, hive))
    return folder


def made_by(release, scenario, lab):
    """The project as the release leaves it, with its inbox emptied."""
    shutil.rmtree(lab.root)
    script = Path(__file__).with_name("old_project.py")
    made = subprocess.run(
        [sys.executable, script, scenario, type(lab).__name__, lab.root],
        env=os.environ | {"PYTHONPATH": f"{release}{os.pathsep}{release / 'tests/python'}"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert made.returncode == 0, made.stderr
    assert Path(json.loads(made.stdout.splitlines()[-1])).is_relative_to(release)
    for folder in (lab.root / "inbox").iterdir():
        shutil.rmtree(folder)
    return with_bronze(lab)


def run(lab, *flags):
    """Lands and builds. The labs on Athena have no Glue job for `assay run` to start."""
    if lab.target == "local":
        return lab.assay("run", *flags)
    install_macros(lab.root)
    lab.land()
    return lab.dbt("run", *flags)


def tables(lab, *names):
    found = {name: sorted(lab.tuples(f"select * from {name}"), key=str) for name in names}
    return found | {"deliveries": lab.tuples(DELIVERIES)}


def test_an_upgrade_gives_the_same_tables(release, new_lab):
    lab = made_by(release, "history", new_lab())
    assert "is_not_a_totals_row" in (lab.root / "models/sales/sales.yml").read_text()
    names = "silver_orders", "silver_sales", "gold_restaurant_metrics"
    rejected = "select _delivery_id, _source_row from rejected_orders order by 1, 2"
    before = tables(lab, *names), lab.tuples(rejected)
    assert sorted((row[1], row[4]) for row in before[0]["deliveries"]) == [
        ("copy.csv", "duplicate"),
        ("held.csv", "held"),
        ("may.csv", "published"),
        ("orders.csv", "published"),
        ("refused.csv", "refused"),
        ("released.csv", "published"),
        ("resent.csv", "published"),
        ("resent.csv", "replaced"),
        ("restored.csv", "published"),
        ("sales.csv", "published"),
        ("shortened.csv", "held"),
        ("shortened.csv", "published"),
        ("withdrawn.csv", "withdrawn"),
    ]

    # The held and the refused files still need attention.
    run(lab).expect(1 if lab.target == "local" else 0)

    assert (tables(lab, *names), lab.tuples(rejected)) == before
    assert lab.tuples("select sum(amount) from silver_sales") == [("82.5000",)]
    assert lab.tuples("select store, failure_reasons from rejected_sales") == [
        ("Total", ["row_is_data"])
    ]
    lab.assay("verify").expect(0)


def test_an_upgrade_stops_before_a_new_check_holds_what_is_published(release, new_lab):
    lab = made_by(release, "swapped_dates", new_lab())
    names = "silver_payments", "silver_refunds"
    before = tables(lab, *names)
    assert [row[4] for row in before["deliveries"]] == ["published"] * 4

    stopped = run(lab).expect(2 if lab.target == "local" else 1).text
    for expected in ("payments-000002 (b.csv)", "refunds-000002", "release", "--full-refresh"):
        assert expected in stopped
    assert tables(lab, *names) == before

    assert "refunds-000002" in lab.assay("release", "payments-000002").expect(2).text
    assert lab.tuples(
        "select status, substr(decision, 1, 8) from deliveries_payments where delivery = 2"
    ) == [("published", "released")]
    # One dataset is upgraded and the other is not.
    assert tables(lab, *names) == before

    run(lab, "--full-refresh").expect(1 if lab.target == "local" else 0)
    after = tables(lab, *names)
    assert [row[4] for row in after["deliveries"]] == ["published"] * 3 + ["held"]
    assert after["silver_payments"] == before["silver_payments"]
    assert [row[0] for row in after["silver_refunds"]] == ["P1"]
