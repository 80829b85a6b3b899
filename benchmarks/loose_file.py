"""`assay check` and `assay profile FILE`, with their peers: `python -m benchmarks.loose_file`."""

import sys
import tempfile
from pathlib import Path

from benchmarks.generate import generate
from benchmarks.measure import Cost, at_two_sizes, measure
from benchmarks.projects import ASSAY

HERE = Path(__file__).parent
# `make bench` installs it.
PEERS_PYTHON = Path(sys.prefix, "peers/bin/python")
COMMANDS: dict[str, list[str | Path]] = {
    "assay check": [ASSAY, "check", "--rules", HERE / "orders.dqdl"],
    "Soda Core": [PEERS_PYTHON, HERE / "peers/soda_check.py"],
    "pandera": [PEERS_PYTHON, HERE / "peers/pandera_check.py"],
    "assay profile": [ASSAY, "profile"],
    "summarize": [sys.executable, HERE / "peers/summarize.py"],
}


def costs(rows: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        generate(root := Path(scratch), rows, files=1)
        [file] = root.iterdir()
        # The data breaks the rules, for which `check` exits with 1.
        return {
            name: measure([*command, file], root, [int(name == "assay check")])
            for name, command in COMMANDS.items()
        }


if __name__ == "__main__":
    at_two_sizes("One file", costs)
