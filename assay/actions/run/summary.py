"""What a run tells the user when it ends."""

import shlex
from collections import Counter
from collections.abc import Sequence

from assay.dbt.session import Outcome
from assay.output.privacy import LEFT_OUT, shows_values
from assay.output.terminal import counted, say
from assay.output.wording import listed, percent
from assay.project import Project
from assay.project.landing import Arrivals
from assay.results.answers import RunResult
from assay.results.builds import BuildStatus
from assay.results.deliveries import Delivery, current_snapshot
from assay.results.figures import Figures
from assay.results.run import DatasetRun, Group

_MOST_FILES = 3
_MOST_REASONS = 5
_MOST_ITEMS = 10
_NEARLY_ALL = 0.9

# A text, and an aside that follows it.
_Line = tuple[str, str]


def show_run(
    project: Project,
    result: RunResult,
    runs: list[DatasetRun],
    arrivals: Arrivals,
    outcomes: list[Outcome],
    builds: BuildStatus,
) -> None:
    # dbt lists them as its threads finish.
    outcomes = sorted(outcomes, key=lambda outcome: outcome.name)
    left_out = [name for name, dataset in result.datasets.items() if not dataset.is_selected]
    runs = [run for run in runs if run.dataset.name not in left_out or run.this_run.deliveries]
    for run in runs:
        _show_dataset(run)
    if not runs:
        say("This project has no datasets yet.")
        say()

    tests = Counter(outcome.status for outcome in outcomes if outcome.kind == "test")
    words = {"pass": "passed", "warn": "warned", "fail": "failed", "skipped": "skipped"}
    words["answered"] = "answered by the run itself"
    say(
        ("Tests  ", "bold"),
        ", ".join(f"{tests[s]} {word}" for s, word in words.items() if tests[s]),
    )
    stale = [problem.message for problem in result.problems if problem.kind == "stale"]
    show_notes(result.notes + stale + [LEFT_OUT] * (not shows_values()))

    urgent = {problem.subject for problem in result.problems if problem.needs_attention}
    waiting = [d for run in runs for d in run.now.waiting if d.delivery_id in urgent]
    failed = [o for o in outcomes if o.status == "fail" and o.name in urgent]
    # What failed or was skipped in this run has its own lines.
    told = {o.name for o in outcomes if o.status in ("fail", "skipped")}
    faults = builds.faults(besides=told | {p.subject for p in result.problems} - urgent)
    if result.exit_code:
        show_attention(project, arrivals, waiting, failed)
    for title, names in faults:
        say(f"  {title}: {names}")
    if skipped := [o.name for o in outcomes if o.kind == "model" and o.status == "skipped"]:
        say(f"  Not rebuilt, because a test above them failed: {', '.join(skipped)}.")
    unexported = [problem for problem in result.problems if problem.kind == "export"]
    for problem in unexported:
        say(f"  {problem.message}")
    unerased = [problem for problem in result.problems if problem.kind == "erasure"]
    for problem in unerased:
        say(f"  {problem.message} {problem.fix}")
    say()

    gold = [o.name for o in outcomes if o.kind == "model" and o.name.startswith("gold_")]
    tables = gold or [f"silver_{run.dataset.name}" for run in runs]
    if tables and not result.exit_code:
        say(("Try: ", "dim"), f'assay query "select * from {tables[0]}"', project.target_flag)
    aside = _set_aside(runs)
    rest = f" Not part of this run: {listed(left_out)}." if left_out else ""
    if failed or faults or skipped or unexported:
        say(("Not everything is built and tested", "bold red"), aside and f"; {aside}", ".", rest)
    elif unerased:
        say(("Bronze may still have someone who is erased.", "bold red"), rest)
    elif result.exit_code:
        say("The other files are published", aside and f"; {aside}", ".", rest)
    else:
        whole = "What was selected" if left_out else "Everything"
        say((f"Published; {aside}." if aside else f"{whole} is published.", "bold green"), rest)


def _set_aside(results: list[DatasetRun]) -> str:
    """This run's rejected rows, or if it has none, those of earlier runs."""
    for figures, scope in (
        ([result.this_run for result in results], "in this run"),
        ([result.now for result in results], "in earlier runs"),
    ):
        if rejected := sum(each.rows("at_fault") for each in figures):
            read = sum(each.rows("of_data") for each in figures)
            share = f"{rejected:,} of {counted(read, 'row')} ({percent(rejected / read)})"
            return f"{share} {'was' if rejected == 1 else 'were'} set aside {scope}"
    return ""


def show_notes(notes: list[str]) -> None:
    if notes:
        say()
        say(("Notes", "bold"))
    for note in notes:
        say(f"  {note}")


def _show_dataset(result: DatasetRun) -> None:
    name, this_run, now = result.dataset.name, result.this_run, result.now
    say((name, "bold"))
    if not now.deliveries:
        _line("Files", f"none yet: put them in inbox/{name}/")
    else:
        _line("Files", file_statuses(this_run.deliveries) if this_run.deliveries else "nothing new")
    if any(delivery.counts for delivery in this_run.deliveries):
        _show_rows(this_run)
        _show_lines("Rejected", _counts(result.rejections))
        if not_data := this_run.rows("not_data"):
            _line(
                "Not data",
                f"{not_data:,}  totals, repeated headers or notes, listed in rejected_{name}",
            )
        _show_lines("Warnings", _warnings(result))
    if late := [d for d in this_run.deliveries if d.is_late and d.status == "published"]:
        _line("Late", _names(late), ("  files with a later date came first, and still win", "dim"))
    if current := current_snapshot(result.dataset, now.deliveries):
        is_new = current.effect and current in this_run.deliveries
        _line("Snapshot", f"{current.source_file} is current", f": {current.effect}" * bool(is_new))

    accepted, rejected = counted(now.rows("accepted"), "row"), now.rows("rejected")
    _line("Now", f"{accepted} in silver_{name}, {rejected:,} in rejected_{name}")
    if now.keys_behind:
        keys = counted(now.keys_behind, "key stays", "keys stay")
        _line("", f"{keys} at an earlier version, because the newest is invalid")
    if this_run.deliveries and _looks_like_snapshots(result):
        _line(
            "Tip",
            "each file repeats nearly every key. If each is the whole table, set `feed: snapshot`, "
            "so that a row which it lacks leaves silver. If not, `feed: changes` hides this tip.",
        )
    say()


def _looks_like_snapshots(result: DatasetRun) -> bool:
    """Whether the two files before the last have each lost nearly all their rows to later ones."""
    last = [d for d in result.now.deliveries if d.status == "published"][-3:]
    is_open = result.dataset.key and not result.dataset.feed and len(last) == 3
    return bool(is_open) and all(d.rows_duplicate > _NEARLY_ALL * d.rows_valid for d in last[:2])


def _line(label: str, *parts: str | tuple[str, str]) -> None:
    say((f"  {label:<10}", "dim"), *parts)


def _show_lines(label: str, lines: list[_Line]) -> None:
    for index, (text, aside) in enumerate(lines):
        _line("" if index else label, text, (aside, "dim"))


def file_statuses(deliveries: Sequence[Delivery]) -> str:
    statuses = Figures(deliveries).statuses.most_common()
    return ", ".join(f"{size:,} {status}" for status, size in statuses) + f" ({_names(deliveries)})"


def _names(deliveries: Sequence[Delivery]) -> str:
    names = ", ".join(delivery.source_file for delivery in deliveries[:_MOST_FILES])
    more = len(deliveries) - _MOST_FILES
    return names + f" and {more:,} more" * (more > 0)


def _show_rows(figures: Figures) -> None:
    rejected, held, not_data = map(figures.rows, ("at_fault", "held", "not_data"))
    _line(
        "Rows",
        f"{figures.rows('read'):,} read = ",
        (f"{figures.rows('accepted'):,} accepted", "green"),
        " + ",
        (f"{rejected:,} rejected", "yellow" if rejected else ""),
        f" + {figures.rows('duplicate'):,} duplicate",
        (f" + {held:,} held" if held else "", "red"),
        f" + {not_data:,} not data" if not_data else "",
        f" + {erased:,} erased" if (erased := figures.rows("erased")) else "",
    )
    if data := figures.rows("of_data"):
        _line(
            "Pass rate", f"{figures.pass_rate:.2f}% ({figures.rows('valid'):,} valid of {data:,})"
        )


def _warnings(result: DatasetRun) -> list[_Line]:
    """The rules that rows broke, and then those that a delivery broke as a whole."""
    names = set(result.dataset.warnings)
    rules = {name: totals for name, totals in result.this_run.rules.items() if name in names}
    of_rows = [
        Group(t.rows_failed, name, False, [name]) for name, t in rules.items() if t.rows_failed
    ]
    lines = _counts(sorted(of_rows, key=lambda group: -group.size))
    files = {delivery.delivery_id: delivery.source_file for delivery in result.this_run.deliveries}
    for name, totals in rules.items():
        if totals.last_failed_in and not totals.rows_failed:
            more = f" and {totals.failed - 1:,} more" if totals.failed > 1 else ""
            reason = totals.last_reason if shows_values() else "failed"
            lines.append((f"{name}: {reason}", f"  in {files[totals.last_failed_in]}{more}"))
    return lines


def _counts(groups: list[Group]) -> list[_Line]:
    # The last line stands for two or more.
    shown = groups if len(groups) <= _MOST_REASONS + 1 else groups[:_MOST_REASONS]
    lines = [
        (g.size, g.example, "  and the like" * g.varies)
        if shows_values()
        else (g.size, ", ".join(g.rules), "")
        for g in shown
    ]
    if rest := sum(group.size for group in groups[len(shown) :]):
        lines.append((rest, "", "for other reasons"))
    width = max((len(f"{size:,}") for size, _, _ in lines), default=0)
    return [(f"{size:>{width},}  {text[:200]}", aside) for size, text, aside in lines]


def show_attention(
    project: Project,
    arrivals: Arrivals,
    waiting: list[Delivery],
    failed: list[Outcome],
) -> None:
    flag = project.decision_flag
    say()
    say(("Needs attention", "bold red"))
    for path, why in arrivals.skipped():
        say(f"  {path} {why}")
    for delivery in waiting[-_MOST_ITEMS:]:
        name = delivery.delivery_id
        reason = delivery.reason if shows_values() else delivery.cause
        say(
            "  ",
            (delivery.source_file, "bold"),
            f" ({name}) is {delivery.status}: {reason}",
        )
        say(("    Fix the file or the YAML and run again", "dim"))
        if delivery.status == "held":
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
