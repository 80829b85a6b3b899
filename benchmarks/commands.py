"""The commands besides `assay run`, each at two sizes: `python -m benchmarks.commands`."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.generate import generate
from benchmarks.measure import Cost, measure, show_growth
from benchmarks.projects import ASSAY, DBT, new_project

HERE = Path(__file__).parent
SAMPLE = "../sample/orders-1-0000000000.csv"
GOLD = "select * from gold_restaurant_metrics"


def python(call: str) -> list[str | Path]:
    return [sys.executable, "-c", f"import assay; assay.{call}"]


# In order, in one project.
COMMANDS: dict[str, list[str | Path]] = {
    "land": [ASSAY, "land"],
    "dbt build": [DBT, "build"],
    "land on Spark": [sys.executable, HERE / "land_on_spark.py"],
    "dbt test": [DBT, "test"],
    "run, nothing new": [ASSAY, "run"],
    "Python: run": python("run()"),
    "query": [ASSAY, "query", GOLD],
    "Python: query": python(f"query({GOLD!r})"),
    "export": [ASSAY, "export", "../exported"],
    "explain": [ASSAY, "explain", "orders", "O000000001"],
    "rejects": [ASSAY, "rejects", "orders", "--out", "../rejects.csv"],
    "verify": [ASSAY, "verify"],
    "profile a dataset": [ASSAY, "profile", "orders"],
    "report": [ASSAY, "report"],
    "diff": [ASSAY, "diff", "--base", "HEAD"],
    "withdraw": [ASSAY, "withdraw", "orders-000002"],
    "Python: profile": python(f"profile({SAMPLE!r})"),
    "Python: check": python(f"check({SAMPLE!r}, {str(HERE / 'orders.dqdl')!r})"),
    "add": [ASSAY, "add", "sample", SAMPLE],
}
# The others read what these two make.
ALWAYS = ("land", "dbt build")


def costs(rows: int, names: list[str]) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        root = new_project(Path(scratch) / "shop")
        commit_and_change_a_rule(root)
        generate(root / "inbox/orders", rows)
        generate(Path(scratch) / "sample", rows, files=1)
        measure([DBT, "parse"], root)
        found = {name: measure(COMMANDS[name], root) for name in names}
        if "report" in names:
            size = (root / "report.html").stat().st_size
            print(f"The report on {rows:,} rows is {size / 1e6:.2f} MB.")
        return found


def commit_and_change_a_rule(root: Path) -> None:
    """So that `diff` has something to find."""
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        subprocess.run([*git, *command], cwd=root, check=True, capture_output=True)
    rules = root / "models/orders/orders.yml"
    rules.write_text(rules.read_text().replace("{above: 0}", "{above: 5}", 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="the larger size")
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    options = parser.parse_args()
    names = [name for name in COMMANDS if name in ALWAYS or name in options.only]
    sizes = (options.rows // 10, options.rows)
    show_growth("commands", "rows", {rows: costs(rows, names) for rows in sizes})


if __name__ == "__main__":
    main()
