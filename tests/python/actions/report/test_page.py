"""The verdict and the page, from facts that no warehouse had to build."""

from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from actions.report.pages import section, text_of
from rich.console import Console

from assay.actions.profile.table import write_table
from assay.actions.report import profile_page, report_page
from assay.actions.report.facts import (
    Backlog,
    Cell,
    DatedDelivery,
    Facts,
    RejectedRow,
    Report,
    RuleHistory,
    Sample,
)
from assay.actions.report.faults import columns_at_fault, rule_named
from assay.actions.report.privacy import without_values
from assay.actions.report.verdict import judge_project
from assay.dbt.dataset import Dataset, Rule
from assay.output.wording import number, percent
from assay.results.builds import BuildStatus
from assay.results.profiling import Bin, Column, Distribution, Frequency, Profile
from assay.results.rules import Result, Totals

NOW = datetime.fromisoformat("2026-08-20 09:00")
DATASET = Dataset("sales", "sales.yml", {}, [], ["a", "b", "c"], [], {})
ODD = {"rows_read": Result("Failed", 10, 80.4, 120.2)}


def delivery(age, status="published", read=10, rejected=0, dated=None, **fields):
    landed_at = NOW - timedelta(age, hours=1)
    day = (NOW - timedelta(dated or age)).date()
    accepted = (read - rejected) * (status == "published")
    counts = {"rows_read": read, "rows_accepted": accepted, "rows_rejected": rejected}
    plain = DatedDelivery(
        f"sales-{age}", f"{day}.csv", landed_at, status, **counts, day=day, trend={}
    )
    return replace(plain, **fields)


def history(action="warn", kind="range", level="row", **fields):
    return RuleHistory(Rule("checked", kind, level, "a", action, "", {}), **fields)


def facts(*deliveries, **fields):
    return replace(Facts(DATASET, True, Backlog(), list(deliveries)), **fields)


def report(*datasets):
    builds = BuildStatus(failed=[], behind=[], untested=[], tests=0, last_run=None)
    return Report("shop", "local", "", "", NOW, list(datasets), builds, None)


DAY = timedelta(1)
CARE, NOT_ALL, NOTHING = "With care", "Not all of it", "No: nothing is published yet"
STUCK = "No: the latest delivery is not published"
VERDICTS = {
    "clean": (facts(delivery(0)), "Yes", []),
    "rejected rows": (
        facts(
            delivery(1, rejected=4),
            delivery(0, rejected=1),
            rules=[history("reject", latest_failures=1)],
        ),
        "Yes, apart from 1 rejected row",
        [],
    ),
    "no files": (facts(), NOTHING, ["No file has arrived"]),
    "only a refusal": (facts(delivery(0, "refused")), NOTHING, ["1 file is refused"]),
    "all withdrawn": (facts(delivery(0, "withdrawn")), NOTHING, []),
    "an old hold": (facts(delivery(5, "held"), delivery(0)), NOT_ALL, ["1 file is held"]),
    "today's refused": (facts(delivery(1), delivery(0, "refused")), STUCK, ["1 file is refused"]),
    "a warning": (
        facts(delivery(0), rules=[history(latest_failures=1)]),
        CARE,
        ["1 rule failed on published data"],
    ),
    "an old warning": (facts(delivery(0), rules=[history(totals=Totals(failed=3))]), "Yes", []),
    "an anomaly": (facts(delivery(0, trend=ODD)), CARE, ["1 delivery is unusual"]),
    "an old anomaly": (facts(delivery(1, trend=ODD), delivery(0)), "Yes", []),
    "a release": (
        facts(delivery(0, reason_code="released")),
        CARE,
        ["1 file was released from a hold"],
    ),
    "an empty file": (facts(delivery(0, read=0)), CARE, ["The latest files have no rows"]),
    "past warn_after": (
        facts(delivery(2), freshness={"warn_after": DAY, "error_after": 3 * DAY}),
        CARE,
        ["No new delivery for 2 days"],
    ),
    "past error_after": (
        facts(delivery(4), freshness={"error_after": 3 * DAY}),
        NOT_ALL,
        ["No new delivery for 4 days"],
    ),
    "a daily feed stops": (
        facts(*map(delivery, [5, 4, 3, 2])),
        CARE,
        ["No new delivery for 2 days"],
    ),
    "a monthly feed waits": (facts(*map(delivery, [110, 80, 50, 20])), "Yes", []),
    "no rhythm yet": (facts(delivery(8)), CARE, ["No new delivery for 8 days"]),
    "the same file again": (
        facts(delivery(8), delivery(0, "duplicate")),
        CARE,
        ["No new delivery for 8 days"],
    ),
    "old files land today": (
        facts(*(delivery(0, dated=age) for age in (33, 32, 31, 30))),
        CARE,
        ["The newest file is dated 30 days ago"],
    ),
}


@pytest.mark.parametrize("case", VERDICTS)
def test_the_verdict(case):
    dataset, answer, problems = VERDICTS[case]
    verdict = judge_project(report(dataset))
    assert (verdict.answer, [check.title for check in verdict.problems]) == (answer, problems)
    assert answer in text_of(report_page(report(dataset)))


def test_a_project_with_no_datasets_has_a_page():
    assert "There are no datasets" in text_of(report_page(report()))


def test_an_anomaly_is_marked_and_put_in_words():
    page = report_page(report(facts(delivery(2), delivery(0, trend=ODD))))
    assert "2026-08-20.csv has 10 rows where 80 to 120 was expected" in text_of(page)
    assert '"files":["2026-08-18.csv",null,"2026-08-20.csv"]' in page
    assert '"marked":[2]' in page


def test_files_that_leave_a_gap_are_marked_and_named():
    statuses = ["published", "withdrawn", "duplicate", "replaced", "published", "refused"]
    days = [delivery(5 - at, status) for at, status in enumerate(statuses)]
    trend = section(report_page(report(facts(*days, delivery(5, "duplicate")))), "sales-trend")
    assert '"gaps":{"1":"withdrawn","2":"duplicate","5":"refused"}' in trend
    assert "20 Aug 2026 2026-08-20.csv is refused, so it has no figures." in text_of(trend)


def test_a_last_failure_has_its_file_and_date():
    rules = [
        history(totals=Totals(failed=1, last_failed_in="sales-200", last_reason="3 rows fail"))
    ]
    page = report_page(report(facts(*map(delivery, range(200, -1, -1)), rules=rules)))
    assert (
        "Last failure 2026-02-01.csv sales-200, landed on 1 Feb 2026, 08:00 UTC 3 rows fail"
    ) in text_of(page)


@pytest.mark.parametrize(
    ("reason", "shown"),
    [
        ("set `on_resend: add`.", "set <code>on_resend: add</code>."),
        ("the file's `<b>` isn't `x`", "the file&#39;s <code>&lt;b&gt;</code> isn&#39;t <code>x<"),
        ("' `a` ' needs `map`", "&#39; `a` &#39; needs <code>map</code>"),
        ("`a`.csv and b`c` \u202e<i>", "`a`.csv and b`c` \\u202e&lt;i&gt;"),
        ("x" * 695 + " `date_order`", "x <code>dat…</code>"),
    ],
)
def test_settings_are_set_as_code_and_values_are_not(reason, shown):
    page = report_page(report(facts(delivery(0, "held", reason=reason))))
    assert shown in section(page, "sales-files")


def test_a_datasets_heading_has_one_colon():
    other = facts(delivery(0), dataset=replace(DATASET, name="stores"))
    page = report_page(report(facts(delivery(0, "refused")), other))
    assert f"sales {NOTHING}" in text_of(section(page, "sales-summary"))


def test_a_row_that_is_not_data_is_not_called_corrected():
    total = RejectedRow("sales-0", "a.csv", 9, ["row_is_data"], "a total", True, [], "Total,5")
    sent = delivery(0, rejected=1, rows_not_data=1)
    page = report_page(report(facts(sent, rejected=Sample(["a"], [total]))))
    assert "not data totals, repeated headers or notes 1 10%" in text_of(
        section(page, "sales-flow")
    )
    assert "a.csv, row 9 not data Total,5" in text_of(page)
    assert rule_named(DATASET, "row_is_data").type == "built-in"


def test_a_copy_without_values_or_a_key_says_how_to_find_a_row():
    row = RejectedRow("sales-0", "a.csv", 2, ["r"], "bad", False, [Cell("x", True)], None)
    found = report(facts(delivery(0, rejected=1), rejected=Sample(["a"], [row])))
    assert (
        "This copy has no values to search. For whole rows, run assay rejects sales --all"
    ) in text_of(report_page(without_values(found)))


@pytest.mark.parametrize(("kind", "is_kept"), [("maximum", False), ("row_count", True)])
def test_a_published_copy_has_only_metrics_that_count(kind, is_kept):
    results = {f"sales-{age}": Result("Passed", 731942, None, None) for age in (0, 1)}
    rules = [history("hold", kind, "delivery", results=results)]
    private = report(facts(delivery(1), delivery(0), rules=rules))
    assert "731942" in report_page(private)
    assert ("731942" in report_page(without_values(private)).replace(",", "")) == is_kept


def test_a_composite_marks_the_columns_of_its_parts():
    parts = [{"required": {"column_name": "a"}}, {"expression": {"expression": "B <> 'c'"}}]
    rule = Rule("either", "any_of", "row", None, "reject", "", {"rules": parts})
    assert columns_at_fault(DATASET, rule) == {"a", "b"}


def test_a_share_is_never_rounded_to_none_or_all():
    assert list(map(percent, [0, 1e-6, 0.25, 0.99999, 1])) == [
        "0%",
        "<0.1%",
        "25%",
        ">99.9%",
        "100%",
    ]


def test_a_decimal_keeps_every_digit_that_counts():
    exact = [Decimal(text) for text in ("1200.500000", "8.50", "0.000100", "1000")]
    assert list(map(number, exact)) == ["1,200.50", "8.50", "0.0001", "1,000"]


def test_a_profile_at_the_terminal_can_leave_values_out():
    seen = [Frequency(731942, 1)]
    numbers = Distribution(min=731942, max=731942, outliers=1, outlier_samples=seen)
    amount = Column("amount", "integer", 9, 0, 2, ["secret"], 9, numbers=numbers)
    constant = Column("kind", "varchar", 11, 0, distinct=1, most_common=[Frequency("secret", 11)])
    console = Console(record=True, width=120)
    write_table(Profile("a.csv", 11, 0, [amount, constant], []).without_values(), console)
    text = " ".join(console.export_text().split())
    assert "amount integer 0 9 kind varchar 0 1 Worth a look" in text
    assert "2 values did not read as integer amount 1 value over 3 sd from the mean For" in text


def wide_profile():
    common = [Frequency("<" * 1000 + str(n), 2) for n in range(50)]
    lengths = Distribution(histogram=[Bin(n, n + 1, 5) for n in range(40)])
    column = Column("c", "varchar", 100, 0, most_common=common, patterns=common, lengths=lengths)
    return Profile("silver_sales", 10_000_000, 0, [column] * 200, [])


def test_a_profile_page_is_cut_to_size_and_says_so():
    page = profile_page(wide_profile(), "<b>sales.csv")
    assert len(page.encode()) < 5_000_000
    assert "<b>sales.csv" in text_of(page)
    assert "Commonest values, the first 25" in text_of(page)


def test_the_largest_report_is_under_5_mb_and_says_what_is_cut():
    deliveries = [
        delivery(age, "held" if age % 2 else "published", 2000, 900, trend=ODD, reason="é" * 999)
        for age in reversed(range(5000))
    ]
    results = {d.delivery_id: Result("Failed", 1 / 3, 0.1, 0.9) for d in deliveries[-90:]}
    columns = [f"column_{n}" for n in range(200)]
    row = RejectedRow(
        "sales-1", "a.csv", 2, ["r"], "é" * 400, False, [Cell("&" * 80, True)] * 200, None
    )
    dataset = facts(
        *deliveries,
        rules=[history(totals=Totals(failed=90), results=results)] * 400,
        rejected=Sample(columns, [row] * 1000),
        profile=wide_profile(),
    )
    page = report_page(report(dataset))
    assert len(page.encode()) < 5_000_000
    for statement in ("of the 4,500,000 rejected rows", "of 5,000 published", "of 2,500;"):
        assert statement in page
