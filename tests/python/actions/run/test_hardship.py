"""A full disk, rival runs, a busy warehouse, a moving file, and files past the limits."""

import gzip
import os
import resource
import subprocess
import sys
from pathlib import Path
from unittest import mock

import duckdb
import pytest
from harness import GOLD, HEADER, order, orders

from assay.project import open_project
from glue_ingest.bronze.store import LocalStore

ASSAY = Path(sys.executable).with_name("assay")


def start(lab, *arguments, limit=None):
    return subprocess.Popen(
        [ASSAY, *arguments],
        cwd=lab.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
    )


@pytest.mark.parametrize("stage", ["landing", "building"])
def test_a_full_disk_loses_nothing(example, stage):
    example.assay("run").expect(0)
    lines = (order(os.urandom(16).hex(), 1, restaurant="Big") for _ in range(200_000))
    example.deliver("orders", "big.csv", orders(*lines))
    if stage == "building":
        example.land()
    room = (example.root / "warehouse.duckdb").stat().st_size + 1_000_000
    example.write("logs/dbt.log", b" " * room)
    run = start(example, "run", limit=(resource.RLIMIT_FSIZE, room))
    output = run.communicate()[0]
    assert run.returncode == 2, output
    assert "Free some space and run again" in output
    assert "Traceback" not in output
    assert example.gold() == GOLD
    assert example.tuples("select count(*) from silver_orders") == [(8,)]

    example.assay("run").expect(0)
    assert example.gold() == [("Big", "North", 200_000, "200000.00", "22.0"), *GOLD]


def test_of_two_runs_at_once_one_waits(example):
    # Holding the lock until both have asked for it makes them meet, however they are scheduled.
    with example.entered(), open_project("local").lock():
        runs = [start(example, "run") for _ in range(2)]
        for run in runs:
            assert any("Waiting for another assay command" in line for line in run.stdout)
    outputs = [run.stdout.read() + run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    assert sorted("nothing new" in output for output in outputs) == [False, True]
    assert example.gold() == GOLD


def test_a_warehouse_that_another_program_has_open(example):
    with duckdb.connect(example.root / "warehouse.duckdb"):
        for arguments in (["run"], ["query", "select 1"]):
            command = start(example, *arguments)
            assert command.communicate()[0].endswith(
                f"Error: warehouse.duckdb is open in another program (PID {os.getpid()}). "
                "Close it or let it finish, then try again.\n"
            )
            assert command.returncode == 2


def test_a_file_that_grows_while_it_is_read_waits_for_the_next_run(example):
    example.deliver("orders", "slow.csv", orders(order("S1")))
    open_file = LocalStore.open

    def open_and_grow(store, path):
        opened = open_file(store, path)
        if path == "slow.csv":
            with (store.root / path).open("a") as file:
                file.write(order("S2") + "\n")
        return opened

    with mock.patch.object(LocalStore, "open", open_and_grow):
        summary = example.assay("run").expect(1).out
    assert "inbox/orders/slow.csv changed while" in summary
    assert example.gold() == GOLD
    example.assay("run").expect(0)
    assert example.tuples("select count(*) from silver_orders where order_id like 'S_'") == [(2,)]


def test_each_limit_is_refused_under_a_memory_cap(example):
    header, block = f"{HEADER}\n".encode(), f"{order('O1')}\n".encode() * 1_000_000
    files = {
        "record.csv": (header + b"x" * 200_000_000, "1 MiB"),
        "quote.csv": (header + b'"' + block * 3, "1 MiB"),
        "columns.csv": (f"{HEADER}{',c' * 994}\n", "1,000"),
        "header.csv": (b"title\n" * 100 + header + block, "100 rows"),
        "bomb.csv.gz": (gzip.compress(header) + gzip.compress(block) * 100, "200"),
    }
    for name, (content, _) in files.items():
        example.deliver("orders", name, content)
    run = start(example, "run", limit=(resource.RLIMIT_DATA, 2 << 30))
    output = run.communicate(timeout=120)[0]
    assert run.returncode == 1, output
    reasons = dict(
        example.tuples("select source_file, reason from dq_deliveries where status = 'refused'")
    )
    assert {name: limit in reasons[name] for name, (_, limit) in files.items()} == dict.fromkeys(
        files, True
    )
    assert example.gold() == GOLD
