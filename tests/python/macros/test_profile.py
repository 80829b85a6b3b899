"""Each statistic of a profile beside NumPy's and SciPy's, on both engines, from one build."""

import csv
import io
import json
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import combinations

import numpy as np
import pytest
from harness import column, rule
from scipy import stats

ROWS = 1500
TYPES = {
    "normal": "double",
    "skewed": "decimal(12, 2)",
    "tied": "integer",
    "tails": "bigint",
    "constant": "integer",
    "absent": "integer",
    "single": "decimal(12, 2)",
    "huge": "double",
    "tiny": "double",
    "close": "decimal(38, 0)",
    "wide": "decimal(38, 0)",
    "select": "varchar",
    "mixed": "varchar",
    "flag": "boolean",
    "day": "date",
    "era": "date",
    "moment": "timestamp",
}
ORDINARY = ["normal", "skewed", "tied", "tails"]
PATTERNS = {
    "12": "99",
    "-7": "-9",
    "1.5": "9.9",
    "1,234": "9,999",
    "03/04/2026": "99/99/9999",
    "31/02/2026": "99/99/9999",
    "20 Aug 2026 11:05": "99 Aa 9999 99:99",
    "yes": "a",
    "AB1 2CD": "AA9 9AA",
    "Éa 北京": "Aa a",
}


def drawn():
    random = np.random.default_rng(6)
    normal = random.normal(-3, 10, ROWS).round(6)
    tails = random.integers(-50, 50, ROWS)
    tails[:70] = random.choice([-1, 1], 70) * random.integers(10**10, 10**10 + 200, 70)

    def picks(values):
        return [values[i] for i in random.integers(len(values), size=ROWS)]

    data = {
        "normal": normal.tolist(),
        "skewed": [Decimal(f"{x:.2f}") for x in np.exp(normal / 9 + random.normal(2, 0.4, ROWS))],
        "tied": (random.poisson(3, ROWS) - 2).tolist(),
        "tails": tails.tolist(),
        "constant": [7] * ROWS,
        "absent": [None] * ROWS,
        "huge": picks([-1.7e308, 1.0, 1e308, 1.7e308]),
        "tiny": picks([1e-200, 2e-200, 7e-200]),
        "close": picks([Decimal(10**37 + n) for n in (1, 2, 3, 9)]),
        "wide": picks([Decimal(n) for n in (1 - 10**38, 10**38 - 2, 10**38 - 1)]),
        "select": ["é" * int(n) + "x" for n in random.geometric(0.07, ROWS)],
        "mixed": picks(list(PATTERNS)),
        "flag": picks([True, True, False]),
        "day": picks([date(2025, 12, 1) + timedelta(n * 3) for n in range(200)]),
        "era": picks([date(1900, 1, 1), date(2026, 8, 20), date(9999, 12, 31)]),
        "moment": picks([datetime.fromisoformat(f"2026-08-20 {h:02}:05:00.250") for h in (3, 9)]),
    }
    data = {name: [v if random.random() > 0.1 else None for v in vs] for name, vs in data.items()}
    data["single"] = [None] * (ROWS - 1) + [Decimal("-0.25")]
    return {name: data[name] + data[name][100:112] for name in TYPES}


DATA = drawn()


def present(name):
    return [value for value in DATA[name] if value is not None]


def close_to(expected):
    return pytest.approx(expected, rel=1e-9, abs=0 if np.all(expected) else 1e-9)


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab()
    rules = [rule("expression", "anything_goes", expression="true")]
    lab.define("made", [column(*declared) for declared in TYPES.items()], rules)
    texts = [column(f"a_column_with_a_fairly_long_name_{n}") for n in range(198)]
    lab.define("empty", [column("n", "integer"), column("m", "integer"), *texts], rules)
    text = io.StringIO()
    csv.writer(text).writerows([TYPES, *zip(*DATA.values(), strict=True)])
    lab.deliver("made", "made.csv", text.getvalue())
    lab.deliver(
        "made", "odd.csv", ",".join(TYPES) + "\nlots" + "," * (len(TYPES) - 1) + "\nshort\n"
    )
    lab.build()
    return lab


def profiled(lab, *arguments):
    printed = lab.assay("profile", *arguments, "--format", "json").expect(0).out
    return json.loads(printed, parse_constant=refuse)


@pytest.fixture(scope="module")
def profile(lab):
    return profiled(lab, "made")


@pytest.fixture(scope="module")
def columns(profile):
    return {found["name"]: found for found in profile["columns"]}


def test_rows_and_duplicates(profile):
    rows = list(zip(*DATA.values(), strict=True))
    assert (profile["source"], profile["rows"]) == ("silver_made", len(rows))
    assert profile["duplicate_rows"] == len(rows) - len(set(rows)) == 12


def test_correlations_use_the_rows_that_have_both_values(profile):
    found = {(c["first"], c["second"]): c["pearson"] for c in profile["correlations"]}
    assert list(found) == list(combinations(list(TYPES)[:10], 2))
    scaled = {name: DATA[name] for name in ORDINARY} | {
        "huge": [v and v / 1e308 for v in DATA["huge"]],
        "tiny": [v and v * 1e200 for v in DATA["tiny"]],
        "close": [v and v - 10**37 for v in DATA["close"]],
    }
    for (first, second), pearson in found.items():
        if {first, second} <= set(scaled):
            pairs = [p for p in zip(scaled[first], scaled[second], strict=True) if None not in p]
            assert pearson == close_to(stats.pearsonr(*np.array(pairs, float).T).statistic)
        else:
            assert pearson is None, (first, second)


@pytest.mark.parametrize("name", [name for name in TYPES if name != "absent"])
def test_counts(columns, name):
    found, counts = columns[name], Counter(present(name))
    assert found["type"] == TYPES[name]
    assert (found["count"], found["missing"]) == (counts.total(), DATA[name].count(None))
    assert (found["distinct"], found["unique"]) == (len(counts), list(counts.values()).count(1))
    assert found["entropy"] == close_to(stats.entropy(list(counts.values())))
    kind = type(present(name)[0])
    parse = getattr(kind, "fromisoformat", kind)
    common = [(parse(f["value"]), f["count"]) for f in found["most_common"]]
    assert common == sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:50]


@pytest.mark.parametrize("name", [*ORDINARY, "select", "mixed"])
def test_distribution(columns, name):
    is_text = TYPES[name] == "varchar"
    found = columns[name]["lengths" if is_text else "numbers"]
    x = np.array([len(v) if is_text else v for v in present(name)], float)
    expected = {
        "min": x.min(),
        "max": x.max(),
        "range": np.ptp(x),
        "sum": x.sum(),
        "mean": x.mean(),
        "median": np.median(x),
        "mode": stats.mode(x).mode,
        "standard_deviation": x.std(ddof=1),
        "variance": x.var(ddof=1),
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x),
        "interquartile_range": stats.iqr(x),
        "median_absolute_deviation": stats.median_abs_deviation(x),
        "zeros": (x == 0).sum(),
    }
    for statistic, value in expected.items():
        assert float(found[statistic]) == close_to(value), statistic
    for percent in (5, 25, 75, 95):
        assert float(found["percentiles"][str(percent)]) == close_to(np.percentile(x, percent))
    assert list(map(float, found["smallest"])) == list(np.unique(x)[:5])
    assert list(map(float, found["largest"])) == list(np.unique(x)[::-1][:5])

    z = stats.zscore(x, ddof=1)
    outliers = Counter(x[abs(z) > 3])
    furthest = sorted(outliers.items(), key=lambda item: -abs(item[0] - x.mean()))
    assert found["outliers"] == outliers.total()
    assert [(float(f["value"]), f["count"]) for f in found["outlier_samples"]] == furthest[:50]
    assert {b["low"]: b["count"] for b in found["z_scores"]} == Counter(np.floor(z))

    bins = found["histogram"]
    edges = [float(b["low"]) for b in bins] + [float(bins[-1]["high"])]
    assert [b["count"] for b in bins] == list(np.histogram(x, edges)[0])
    assert edges[0] <= x.min() < edges[1] and edges[-2] <= x.max() < edges[-1]
    assert 8 <= len(bins) <= 21


def test_the_data_has_more_outliers_than_are_sampled(columns):
    found = columns["tails"]["numbers"]
    assert len(found["outlier_samples"]) == 50
    assert found["outliers"] > sum(f["count"] for f in found["outlier_samples"])


def test_what_is_undefined_is_null(columns):
    constant, single = columns["constant"]["numbers"], columns["single"]["numbers"]
    assert (constant["standard_deviation"], constant["skewness"]) == (0, None)
    assert constant["histogram"] == [{"low": 7, "high": 8, "count": len(present("constant"))}]
    assert (single["median"], single["variance"], single["z_scores"]) == ("-0.25", None, [])
    absent = columns["absent"]
    assert (absent["missing"], absent["entropy"], absent["numbers"]) == (ROWS + 12, None, None)


@pytest.mark.parametrize(("name", "unit"), [("huge", 1e308), ("tiny", 1e-200)])
def test_extreme_doubles_neither_overflow_nor_vanish(columns, name, unit):
    found, x = columns[name]["numbers"], np.array(present(name)) / unit
    assert found["mean"] / unit == close_to(x.mean())
    assert found["standard_deviation"] / unit == close_to(x.std(ddof=1))
    assert found["median_absolute_deviation"] / unit == close_to(stats.median_abs_deviation(x))
    assert found["kurtosis"] == close_to(stats.kurtosis(x))
    assert sum(b["count"] for b in found["histogram"]) == len(x)
    if name == "huge":
        assert (found["variance"], found["range"], found["sum"]) == (None, None, None)


def test_long_decimals_keep_their_digits(columns):
    close, wide = columns["close"]["numbers"], columns["wide"]["numbers"]
    x = np.array([int(value) - 10**37 for value in present("close")])
    assert close["smallest"] == [str(10**37 + n) for n in (1, 2, 3, 9)]
    assert close["standard_deviation"] == close_to(x.std(ddof=1))
    assert close["median"] == str(10**37 + int(np.median(x)))
    assert wide["range"] == str(2 * 10**38 - 2)
    assert wide["sum"] == close_to(float(sum(map(int, present("wide")))))


def test_sums_of_money_are_exact(columns):
    assert columns["skewed"]["numbers"]["sum"] == str(sum(present("skewed")))


def test_patterns(columns):
    expected = Counter(map(PATTERNS.get, present("mixed")))
    assert {f["value"]: f["count"] for f in columns["mixed"]["patterns"]} == expected


def test_the_share_that_reads_as_each_type(columns):
    kinds = {
        "integer": ["12", "-7", "1,234"],
        "number": ["12", "-7", "1,234", "1.5"],
        "date": ["03/04/2026", "20 Aug 2026 11:05"],
        "boolean": ["yes"],
    }
    values = present("mixed")
    for kind, texts in kinds.items():
        share = sum(value in texts for value in values) / len(values)
        assert columns["mixed"]["reads_as"][kind] == close_to(share)
        assert columns["select"]["reads_as"][kind] == 0


def test_dates(columns):
    for name, unit in {"day": "month", "era": "year", "moment": "hour"}.items():
        found, values = columns[name]["dates"], present(name)
        parse = type(values[0]).fromisoformat
        assert (parse(found["earliest"]), parse(found["latest"])) == (min(values), max(values))
        assert found["unit"] == unit and len(found["histogram"]) <= 62
        for each in found["histogram"][:-1]:
            low, high = parse(each["low"]), parse(each["high"])
            assert each["count"] == sum(low <= value < high for value in values)
        assert sum(each["count"] for each in found["histogram"]) == len(values)


def test_raw_has_the_text_of_rejected_rows_too(lab):
    found = profiled(lab, "made", "--raw")
    assert (found["source"], found["rows"]) == ("bronze_made", ROWS + 13)
    normal, numbers = found["columns"][0], len(present("normal"))
    assert (normal["type"], normal["count"]) == ("varchar", numbers + 1)
    assert normal["reads_as"]["number"] == close_to(numbers / (numbers + 1))


def test_200_columns_and_no_rows(lab):
    found = profiled(lab, "empty")
    assert (found["rows"], found["duplicate_rows"]) == (0, 0)
    assert [(c["count"], c["missing"]) for c in found["columns"]] == [(0, 0)] * 200
    assert found["correlations"] == [{"first": "n", "second": "m", "pearson": None}]
