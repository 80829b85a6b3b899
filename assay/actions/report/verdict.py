"""The answer to "can I trust today's data?", as a list of checks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from assay.actions.report.facts import DatedDelivery, Facts, Report
from assay.output.terminal import counted
from assay.output.wording import day, listed, measured, moment, percent
from assay.results.figures import Figures
from assay.results.freshness import lateness


class Level(IntEnum):
    GOOD = 0
    NOTE = 1
    WARN = 2
    BAD = 3


@dataclass(frozen=True)
class Check:
    level: Level
    title: str
    detail: str = ""
    section: str = ""
    """The part of the dataset's page that shows more."""
    command: str = ""
    dataset: str = ""


@dataclass(frozen=True)
class Verdict:
    level: Level
    answer: str
    checks: list[Check]
    """The worst first."""

    @property
    def problems(self) -> list[Check]:
        return [check for check in self.checks if check.level >= Level.WARN]


def judge_dataset(report: Report, facts: Facts) -> Verdict:
    checks = list(_backlog(report, facts))
    if facts.deliveries:
        checks += _files(facts)
    if facts.counted:
        checks += [*_rows(facts), _freshness(report, facts), *_rules(facts), *_anomalies(facts)]
    elif facts.is_built and not facts.deliveries and not checks:
        checks.append(_no_deliveries(facts))
    checks = [replace(check, dataset=facts.dataset.name) for check in checks]
    return _verdict(report, checks, [facts])


def judge_project(report: Report) -> Verdict:
    """Every dataset's checks, and those of the project."""
    checks = [check for facts in report.datasets for check in judge_dataset(report, facts).checks]
    return _verdict(report, checks + project_checks(report), report.datasets)


def project_checks(report: Report) -> list[Check]:
    builds, checks = report.builds, []
    if not report.datasets:
        checks.append(Check(Level.WARN, "There are no datasets", command="assay add NAME FILE"))
    if report.obstacle:
        cause = " ".join(report.obstacle.split())
        checks.append(Check(Level.BAD, "The next run would stop", cause))
    if not any(facts.is_built for facts in report.datasets):
        return checks
    for title, names in builds.faults():
        checks.append(Check(Level.BAD, title, names, command=f"assay run{report.target_flag}"))
    if builds.last_run and not builds.faults():
        other = " other" * any(facts.waiting for facts in report.datasets)
        title = f"Every model is up to date, and no{other} dbt test failed"
        detail = (
            f"{counted(builds.tests, 'test')} ran on the present data. "
            f"The last run was on {moment(builds.last_run)}."
        )
        checks.append(Check(Level.GOOD, title, detail))
    return checks


def _verdict(report: Report, checks: list[Check], datasets: list[Facts]) -> Verdict:
    level = max(check.level for check in checks)
    rejected = sum(Figures(facts.latest).rows("at_fault") for facts in datasets)
    if not any(facts.figures.statuses["published"] for facts in datasets):
        level, answer = max(level, Level.WARN), "No: nothing is published yet"
    elif all(map(_is_stuck, datasets)):
        answer = "No: the latest delivery is not published"
    elif level == Level.BAD:
        answer = "Not all of it"
    # A dataset's own tables may be right, while what is built on them is not.
    elif level == Level.WARN or report.builds.faults():
        level, answer = Level.WARN, "With care"
    else:
        level = Level.GOOD
        answer = f"Yes, apart from {counted(rejected, 'rejected row')}" if rejected else "Yes"
    return Verdict(level, answer, sorted(checks, key=lambda check: -check.level))


def _is_stuck(facts: Facts) -> bool:
    """Whether all that arrived last is held or refused."""
    newest = max((d.landed_at.date() for d in facts.waiting), default=None)
    published = [d.landed_at.date() for d in facts.deliveries if d.status == "published"]
    return newest is not None and all(landed < newest for landed in published)


def _no_deliveries(facts: Facts) -> Check:
    return Check(Level.WARN, "No file has arrived", f"Put one in inbox/{facts.dataset.name}/.")


def _backlog(report: Report, facts: Facts) -> Iterator[Check]:
    backlog, run = facts.backlog, f"assay run{report.target_flag}"
    if not facts.is_built:
        yield Check(Level.BAD, "The tables have not been built", command=run)
    for files, noun, state, command in (
        (
            backlog.unlanded,
            "file",
            "in the inbox and not landed",
            f"assay run{report.decision_flag}",
        ),
        (backlog.unjudged, "file", "landed and not judged", run),
        (backlog.undecided, "decision", "not applied yet", run),
    ):
        if files:
            title = f"{counted(len(files), f'{noun} is', f'{noun}s are')} {state}"
            yield Check(Level.BAD, title, f"{listed(files)}.", command=command)
    if backlog.changed:
        detail = f"Since the last run, {backlog.changed}."
        yield Check(Level.WARN, "The verdicts are out of date", detail, command=run)


def _files(facts: Facts) -> Iterator[Check]:
    for status in ("held", "refused"):
        if files := [d for d in facts.waiting if d.status == status]:
            rows = counted(Figures(files).rows("held"), "valid row is", "valid rows are")
            missing = f"{rows} not in" if status == "held" else "No row is in"
            title = f"{counted(len(files), 'file is', 'files are')} {status}"
            yield Check(Level.BAD, title, f"{_names(files)}. {missing} silver or gold.", "files")
    if released := [d for d in facts.latest if d.reason_code == "released"]:
        title = f"{counted(len(released), 'file was', 'files were')} released from a hold"
        yield Check(Level.WARN, title, f"{_names(released)}.", "deliveries")
    if not facts.waiting:
        detail = (
            f"{counted(facts.figures.statuses['published'], 'file is', 'files are')} published."
        )
        yield Check(Level.GOOD, "No file is held or refused", detail, "flow")


def _freshness(report: Report, facts: Facts) -> Check:
    if late := lateness(facts.counted, facts.freshness, report.made_at):
        return Check(Level.BAD if late.is_error else Level.WARN, late.title, late.detail, "trend")
    detail = f"The newest landed on {moment(max(d.landed_at for d in facts.latest))}."
    return Check(Level.GOOD, "Deliveries are recent", detail, "trend")


def _rules(facts: Facts) -> Iterator[Check]:
    failed = [history.rule for history in facts.rules if history.warns]
    if failed:
        title = f"{counted(len(failed), 'rule')} failed on published data"
        yield Check(Level.WARN, title, f"{listed([rule.name for rule in failed])}.", "rules")
    elif any(d.status == "published" for d in facts.latest):
        detail = f"{counted(len(facts.dataset.rules), 'rule')} judged the latest files."
        yield Check(Level.GOOD, "No rule warns about published data", detail, "rules")


def _anomalies(facts: Facts) -> Iterator[Check]:
    odd = [d for d in reversed(facts.latest) if d.anomalies]
    if odd:
        title = counted(len(odd), "delivery is unusual", "deliveries are unusual")
        others = f" Also {_names(odd[1:])}." if odd[1:] else ""
        yield Check(Level.WARN, title, f"{odd[0].source_file} {oddity(odd[0])}.{others}", "trend")
    elif any(p.expected_low is not None for d in facts.latest for p in d.trend.values()):
        detail = "The latest files are within the expected ranges."
        yield Check(Level.GOOD, "Volume and pass rate are usual", detail, "trend")
    else:
        detail = "It takes a few deliveries to learn what is usual."
        yield Check(Level.NOTE, "Too early to spot anomalies", detail, "trend")


def oddity(delivery: DatedDelivery) -> str:
    phrases = {"rows_read": "has {} rows", "pass_rate": "has a pass rate of {}"}
    return ", and ".join(
        phrases[measure].format(measured(point.metric, measure))
        + f" where {measured(point.expected_low, measure)}"
        + f" to {measured(point.expected_high, measure)} was expected"
        for measure, point in delivery.anomalies.items()
    )


def _rows(facts: Facts) -> Iterator[Check]:
    rows, landed = Figures(facts.latest).rows, day(facts.latest[0].landed_at)
    if not rows("of_data"):
        yield Check(
            Level.WARN, "The latest files have no rows", f"{_names(facts.latest)}.", "trend"
        )
    elif rejected := rows("at_fault"):
        title = f"{counted(rejected, 'row was', 'rows were')} rejected"
        share = percent(rejected / rows("of_data"))
        detail = f"{share} of the {rows('of_data'):,} that landed on {landed}, kept out of silver."
        yield Check(Level.NOTE, title, detail, "rejected")
    if rows("not_data"):
        title = f"{counted(rows('not_data'), 'row is', 'rows are')} not data"
        detail = "Totals, repeated headers and notes are kept out of silver."
        yield Check(Level.NOTE, title, detail, "rejected")
    if behind := facts.figures.keys_behind:
        title = f"{counted(behind, 'key stays', 'keys stay')} at an earlier version"
        yield Check(Level.NOTE, title, "The newest version was rejected.", "rejected")


def _names(deliveries: list[DatedDelivery]) -> str:
    return listed([delivery.source_file for delivery in deliveries])
