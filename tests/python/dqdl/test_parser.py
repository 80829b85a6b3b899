import json

import pytest
from harness import PUBLIC, needs_public_data

from assay.dqdl.parser import parse
from assay.dqdl.source import Source
from assay.output.errors import CannotRun


def parsed(text):
    return parse(Source("r.dqdl", text)).entries


def refusal(text):
    with pytest.raises(CannotRun) as caught:
        parsed(text)
    return str(caught.value)


def corpus(name):
    return map(json.loads, (PUBLIC / "dqdl" / f"{name}.jsonl").read_text().splitlines())


@needs_public_data
def test_every_valid_ruleset_prints_as_the_official_parser_prints_it():
    for case in corpus("valid"):
        entries = parsed(case["text"])
        rules = [str(entry.written) for entry in entries if not entry.is_analyzer]
        assert rules == case["canonical_rules"]
        assert len(rules) == case["rule_count"]
        assert len(entries) - len(rules) == case["analyzer_count"]


@needs_public_data
def test_invalid_rulesets_are_refused_apart_from_a_trailing_comma():
    accepted = []
    for case in corpus("invalid"):
        try:
            parsed(case["text"])
            accepted.append(case["text"])
        except CannotRun as error:
            assert str(error).startswith("r.dqdl, line ")
    assert accepted == ['Rules = [ IsPrimaryKey "col-A"] Analyzers = [ Completeness "colA", ]']


def test_an_error_shows_its_line_with_a_caret():
    assert refusal('Rules = [\n\tRowCount > 0,\n\tCustomSQL "select 1" > 0\n]') == (
        "r.dqdl, line 3, column 2: there is no rule type CustomSQL. Did you mean CustomSql?\n"
        '   CustomSQL "select 1" > 0\n'
        "   ^"
    )


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("IsComplete \u201cid\u201d", "column 22: this is a curly quote"),
        ("IsComplete 'id'", "straight double quotes"),
        ('IsComplete\u200b"id"', "invisible zero width space"),
        ("RowCount > \u20131", "this is a dash"),
        ('Completeness "id" > 95%', "0.95"),
        ('IsUnique "a" IsComplete "b"', "a comma is missing before IsComplete"),
        ('RowCount > 0 IsComplete "b"', "a comma is missing before IsComplete"),
        ('ColumnValues "a" IN [1]', "write in in lower case"),
        ('ColumnValues "a" = open', "Put text in double quotes"),
        ('IsComplete "id', "a quote is not closed"),
        ("RowCount > 0 // why\n", "a comment starts with #"),
        ('Completeness "a" = "1.0"', "compares with a number"),
        ('RowCount > 0 ] Rules = [ IsComplete "a"', "the ruleset has ended"),
    ],
)
def test_a_slip_is_named(rules, cause):
    assert cause in refusal(f"Rules = [ {rules} ]")


def test_every_bad_rule_is_named_at_once():
    message = refusal('Rules = [\nIsComplete "a" > 1,\nRowCount > 0,\nMean $b > 0\n]')
    assert [line[:14] for line in message.splitlines()[::3]] == ["r.dqdl, line 2", "r.dqdl, line 4"]


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    text = '# Orders\nRules = [\n  CustomSql "select 1\nfrom primary" > 0, # why\n] # end'
    (tmp_path / "r").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert parse(Source.read(tmp_path / "r")).entries == parsed(text)
    assert parsed(text.replace("  ", "\xa0")) == parsed(text)
    (tmp_path / "r").write_bytes(text.encode("utf-16"))
    with pytest.raises(CannotRun, match="Save it as UTF-8"):
        Source.read(tmp_path / "r")


def test_labels_stand_before_or_after_with_and_override_the_defaults():
    rule, labels, threshold = 'ColumnValues "a" > 0', 'labels=["k"="own"]', "with threshold > 0.5"
    one, other = parsed(
        f'DefaultLabels = ["k"="v", "team"="x"] '
        f"Rules = [ {rule} {labels} {threshold}, {rule} {threshold} {labels} ]"
    )
    assert one == other
    assert (one.text, one.labels) == (f"{rule} {threshold}", {"k": "own", "team": "x"})


def test_and_binds_tighter_than_or_and_needs_no_brackets():
    (entry,) = parsed('Rules = [ IsUnique "a" or IsUnique "b" and "c" and RowCount > 0 ]')
    assert entry.text == '(IsUnique "a") OR ((IsUnique "b" and "c") AND (RowCount > 0))'


@pytest.mark.parametrize(
    "nest",
    [
        lambda levels: "(RowCount > 0) or (" * levels + "RowCount > 1" + ")" * levels,
        lambda levels: "RowCount > " + "(1 + " * levels + "1" + ")" * levels,
        lambda levels: "RowCount > " + "abs(" * levels + "1" + ")" * levels,
    ],
)
def test_nesting_stops_at_fifty(nest):
    assert parsed(f"Rules = [ {nest(50)} ]")[0].text.startswith(("(RowCount", "RowCount"))
    for levels in (51, 3000):
        assert "nested more than 50 deep" in refusal(f"Rules = [ {nest(levels)} ]")


def test_glues_limits(tmp_path):
    assert len(parsed(f"Rules = [ {'RowCount > 0,' * 2000} ]")) == 2000
    assert "at most 2,000 rules" in refusal(f"Rules = [ {'RowCount > 0,' * 2001} ]")
    assert parsed(f"Rules = [ RowCount > {'1 + ' * 5000} 1 ]")[0].text.endswith("1 + 1")
    (tmp_path / "r").write_text("Rules = [ RowCount > 0 ] #" + "x" * 65 * 1024)
    with pytest.raises(CannotRun, match="over 65 KB"):
        Source.read(tmp_path / "r")
