"""What a run tells the user when it ends."""

import shlex
from collections import Counter
from typing import Any

from assay.dataset import Dataset
from assay.dbt_session import Outcome
from assay.landing import Arrivals
from assay.project import PRODUCTION, Project
from assay.terminal import counted, say
from assay.warehouse import Warehouse, fetch, literal

_MOST_FILES = 3
_MOST_REASONS = 5
_MOST_ITEMS = 10
_WAITING = ("held", "refused")

Row = dict[str, Any]


def show_run(
    project: Project,
    warehouse: Warehouse,
    datasets: list[Dataset],
    arrivals: Arrivals,
    outcomes: list[Outcome],
    notes: list[str],
) -> bool:
    """Print the summary, and return whether anything needs attention."""
    messages = {outcome.name: outcome.message for outcome in outcomes}
    waiting: list[Row] = []
    for dataset in datasets:
        has_judged = messages.get(f"verdicts_{dataset.name}", "").startswith("judged")
        deliveries = _deliveries(warehouse, dataset)
        _show_dataset(warehouse, dataset, deliveries, has_judged)
        waiting += [delivery for delivery in deliveries if delivery["status"] in _WAITING]
    if not datasets:
        say("This project has no datasets yet.")
        say()

    tests = Counter(outcome.status for outcome in outcomes if outcome.kind == "test")
    words = {"pass": "passed", "warn": "warned", "fail": "failed", "skipped": "skipped"}
    say(
        ("Tests  ", "bold"),
        ", ".join(f"{tests[s]} {word}" for s, word in words.items() if tests[s]),
    )
    show_notes(notes + arrivals.notes())

    # The deliveries that fail this test are listed by name instead.
    failed = [
        outcome
        for outcome in outcomes
        if outcome.status == "fail" and not (waiting and outcome.name == "no_delivery_waits")
    ]
    if waiting or failed or arrivals.skipped():
        _show_attention(project, arrivals, waiting, failed, outcomes)
        return True
    say()
    say(("Everything is published.", "bold green"))
    gold = [o.name for o in outcomes if o.kind == "model" and o.name.startswith("gold_")]
    if tables := gold or [f"silver_{dataset.name}" for dataset in datasets]:
        say(("Try: ", "dim"), f'assay query "select * from {tables[0]}"', project.target_flag)
    return False


def show_landing(project: Project, arrivals: Arrivals) -> bool:
    refused: list[Row] = []
    for dataset, landing in arrivals.landings.items():
        files = [
            {
                "source_file": m.source_file,
                "status": m.state,
                "delivery_id": m.delivery_id,
                "reason": m.reason,
            }
            for m in landing.landed
        ]
        rows = counted(sum(manifest.rows_read for manifest in landing.landed), "row")
        say((f"{dataset}  ", "bold"), f"{_files(files)}; {rows}" if files else "nothing new")
        refused += [file for file in files if file["status"] == "refused"]
    show_notes(arrivals.notes())
    if refused or arrivals.skipped():
        _show_attention(project, arrivals, refused, [], [])
        return True
    return False


def show_notes(notes: list[str]) -> None:
    if notes:
        say()
        say(("Notes", "bold"))
    for note in notes:
        say(f"  {note}")


def _deliveries(warehouse: Warehouse, dataset: Dataset) -> list[Row]:
    ledger = dataset.tables["verdicts"]
    return fetch(
        warehouse,
        f"""
        select deliveries.*, marker.batch = state.batch as is_judged
        from {dataset.tables["deliveries"]} as deliveries
        inner join {ledger} as marker
            on marker.kind = 'delivery' and marker.delivery_id = deliveries.delivery_id
        inner join {ledger} as state on state.kind = 'dataset'
        where deliveries.dataset = {literal(dataset.name)}
        order by marker.delivery
        """,
    )


def _show_dataset(
    warehouse: Warehouse, dataset: Dataset, deliveries: list[Row], has_judged: bool
) -> None:
    say((dataset.name, "bold"))
    judged = [delivery for delivery in deliveries if has_judged and delivery["is_judged"]]
    if not deliveries:
        _line("Files", f"none yet: put them in inbox/{dataset.name}/")
    elif not judged:
        _line("Files", "nothing new")
    else:
        _line("Files", _files(judged))
        _show_rows(warehouse, dataset, judged)

    accepted, rejected = (sum(d[f"rows_{n}"] for d in deliveries) for n in ("accepted", "rejected"))
    name = dataset.name
    _line("Now", f"{counted(accepted, 'row')} in silver_{name}, {rejected:,} in rejected_{name}")
    if dataset.key and rejected and (behind := _keys_behind(warehouse, dataset)):
        keys = counted(behind, "key stays", "keys stay")
        _line("", f"{keys} at an earlier version, because the newest is invalid")
    say()


def _line(label: str, *parts: str | tuple[str, str]) -> None:
    say((f"  {label:<10}", "dim"), *parts)


def _files(deliveries: list[Row]) -> str:
    statuses = Counter(delivery["status"] for delivery in deliveries)
    names = ", ".join(delivery["source_file"] for delivery in deliveries[:_MOST_FILES])
    more = len(deliveries) - _MOST_FILES
    return (
        ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
        + f" ({names}{f' and {more:,} more' if more > 0 else ''})"
    )


def _show_rows(warehouse: Warehouse, dataset: Dataset, judged: list[Row]) -> None:
    shown = [delivery for delivery in judged if delivery["status"] in ("published", "held")]
    if not shown:
        return
    read, accepted, rejected, duplicate, held = (
        sum(delivery[f"rows_{name}"] for delivery in shown)
        for name in ("read", "accepted", "rejected", "duplicate", "held")
    )
    _line(
        "Rows",
        f"{read:,} read = ",
        (f"{accepted:,} accepted", "green"),
        " + ",
        (f"{rejected:,} rejected", "yellow" if rejected else ""),
        f" + {duplicate:,} duplicate",
        (f" + {held:,} held" if held else "", "red"),
    )
    last_batch = f"""
        select marker.delivery_id
        from {dataset.tables["verdicts"]} as marker
        inner join {dataset.tables["verdicts"]} as state
            on state.kind = 'dataset' and state.batch = marker.batch
        where marker.kind = 'delivery' and marker.status in ('published', 'held')
    """
    if rejected:
        _show_counts("Rejected", fetch(warehouse, f"""
            select count(*) as size, min(failure_reason) as example,
                min(failure_reason) < max(failure_reason) as varies
            from {dataset.tables["rejected"]}
            where _delivery_id in ({last_batch})
            group by failure_reasons
            order by 1 desc, 2
        """))  # fmt: skip
    if dataset.warnings:
        _show_counts("Warnings", fetch(warehouse, f"""
            select sum(rows_failed) as size, rule as example, false as varies
            from {dataset.tables["rule_results"]}
            where rows_failed > 0 and delivery_id in ({last_batch})
                and rule in ({", ".join(map(literal, dataset.warnings))})
            group by rule
            order by 1 desc, 2
        """))  # fmt: skip


def _show_counts(label: str, groups: list[Row]) -> None:
    lines = [
        (group["size"], group["example"], "  and the like" if group["varies"] else "")
        for group in groups[:_MOST_REASONS]
    ]
    if rest := sum(group["size"] for group in groups[_MOST_REASONS:]):
        lines.append((rest, "", "for other reasons"))
    width = max((len(f"{size:,}") for size, _, _ in lines), default=0)
    for index, (size, text, aside) in enumerate(lines):
        _line("" if index else label, f"{size:>{width},}  {text[:200]}", (aside, "dim"))


def _keys_behind(warehouse: Warehouse, dataset: Dataset) -> int:
    sql = f"""
        select count(*) as size from {dataset.tables["verdicts"]}
        where kind = 'row' and valid_version = 'last'
    """
    return int(fetch(warehouse, sql)[0]["size"])


def _show_attention(
    project: Project,
    arrivals: Arrivals,
    waiting: list[Row],
    failed: list[Outcome],
    outcomes: list[Outcome],
) -> None:
    # Decisions are production's, whichever target reads them.
    flag = f" --target {PRODUCTION}" if project.aws else project.target_flag
    say()
    say(("Needs attention", "bold red"))
    for line in arrivals.skipped():
        say(f"  {line}")
    for delivery in waiting[-_MOST_ITEMS:]:
        name = delivery["delivery_id"]
        say(
            "  ",
            (delivery["source_file"], "bold"),
            f" ({name}) is {delivery['status']}: {delivery['reason']}",
        )
        say(("    Fix the file or the YAML and run again", "dim"))
        if delivery["status"] == "held":
            say(("    or publish its valid rows: ", "dim"), f"assay release {name}{flag}")
        say(("    or leave it out:           ", "dim"), f"assay withdraw {name}{flag}")
    if len(waiting) > _MOST_ITEMS:
        sql = "select * from dq_deliveries where status in ('held', 'refused')"
        say(f'  {len(waiting) - _MOST_ITEMS:,} more wait: assay query "{sql}"')
    for test in failed:
        say(
            "  The test ",
            (test.name, "bold"),
            f" ({test.file}) found {counted(test.failures, 'row')}.",
        )
        select = f"--select {shlex.quote(test.name)}{project.target_flag}"
        say(("    To see its query: ", "dim"), f"dbt compile {select}")
    if skipped := [o.name for o in outcomes if o.kind == "model" and o.status == "skipped"]:
        say(f"  Not rebuilt, because a test above them failed: {', '.join(skipped)}.")
    elif outcomes:
        say()
        say("Everything else is published.")
