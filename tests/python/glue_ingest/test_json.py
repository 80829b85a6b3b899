import contextlib
import gzip
import json
import random

import pytest
from landing_harness import cells, declare, records, why_refused

from glue_ingest.formats.json.records import Block, read_lines, read_one_by_one
from glue_ingest.formats.refusal import Refusal
from glue_ingest.formats.settings import Column

ITEMS = declare("id", "price")
ONE, TWO = '{"id": "a", "price": 1.50}', '{"price": -0.0, "id": "b"}'


@pytest.mark.parametrize(
    "content",
    [
        f"{ONE}\n{TWO}\n",
        f"\ufeff\r\n{ONE}\r\n\r\n  {TWO}",
        f"[{ONE},{TWO}]",
        f"```json\n[{ONE},{TWO},]\n```\n",
        f'// from the shop\n{{"data": [{ONE},{TWO}]}}\n// end',
        f"# from the shop\n{ONE},\n{TWO},\n",
        f"[\n{ONE},\n{TWO}\n]\n",
        f"[{ONE}]\n[{TWO}]\n",
        f'{{"data":[\n{ONE},\n{TWO}\n]}}',
        f'{{"id": 7, "tags": ["x"], "links": [{{"rel": "next"}}], "a": {{"b": [{ONE}, {TWO}]}}}}',
        f'{{"errors": [], "data": [{ONE}, {TWO}]}}',
        f"{ONE}\n{TWO}".replace(", ", ",\n  "),
        gzip.compress(f"{ONE}\n{TWO}".encode(), mtime=0),
    ],
)
def test_where_the_records_may_be(content):
    assert cells(content, ITEMS) == [["a", "1.50"], ["b", "-0.0"]]


def test_which_array_has_the_records():
    both = f'{{"new": [{ONE}], "old": [{TWO}]}}'
    assert '"new", "old". Set `records`' in why_refused(both, ITEMS)
    assert cells(both, declare("id", records="old")) == [["b"]]
    assert cells(f"{both}\n{both}\n", declare("id", records="old")) == [["b"], ["b"]]
    assert 'no array "gone"' in why_refused(both, declare("id", records="gone"))

    order = f'{{"id": "c", "price": 3, "lines": [{ONE}]}}'
    assert "where false means the outer object" in why_refused(order, ITEMS)
    assert cells(order, declare("id", records=False)) == [["c"]]
    assert cells(ONE, ITEMS) == [["a", "1.50"]]


def test_a_wrapper_with_the_declared_keys_is_not_taken_for_the_record():
    columns = ("id", "price", "date")
    batch = f'{{"id": "c", "price": 3, "date": "x", "items": [{ONE}, {TWO}]}}'
    assert '"false", "items". Set `records`' in why_refused(batch, declare(*columns))
    assert "lacks date" in why_refused(batch, declare(*columns, records="items"))

    order = '{"id": "c", "price": 3, "date": "x", "lines": [{"id": 1, "sku": "a"}]}'
    assert cells(order, declare(*columns)) == [["c", "3", "x"]]


def test_no_records_is_no_rows_but_other_records_are_not():
    assert cells("[]", ITEMS) == cells('{"data": [ ]}', ITEMS) == []
    assert 'lacks price, and has "cost"' in why_refused(
        '{"errors": [], "data": [{"id": 1, "cost": 2}]}', ITEMS
    )
    assert "lacks id, price" in why_refused('{"error": "no access"}', ITEMS)
    assert "lacks id, price" in why_refused("[[1, 2], [3, 4]]", ITEMS)


def test_values():
    lines = [
        '{"customer": {"id": 12345678901234567890.10}, "tags": [1.0, {"é": null}], "ok": true}',
        '{"customer": null, "tags": "1e5", "ok": null, "late": 1E5}',
    ]
    settings = declare("customer_id", "tags", "ok", Column("absent", optional=True))
    found = records("\n".join(lines), settings)
    assert [list(record.values()) for record in found] == [
        ["12345678901234567890.10", '[1.0,{"é":null}]', "true", "", 1, None, None,
         ",customer_id,ok,"],
        ["", "1e5", "", "1E5", 2, None, None, ",late,"],
    ]  # fmt: skip


def test_a_broken_line_is_a_rejected_row():
    lines = [ONE[:9], ONE, "7", '{"id": 1, "id": 2}', '{"id": "\\ud800"}', ONE + ONE, TWO, TWO, TWO]
    found = records("\n".join(lines), ITEMS)
    assert [(r["_source_row"], r["_parse_error"][:16]) for r in found if r["_raw_record"]] == [
        (1, "is not valid JSO"),
        (3, "is not a JSON ob"),
        (4, 'has the key "id"'),
        (5, "has half of a ch"),
        (6, "is not valid JSO"),
    ]
    assert found[0]["_raw_record"] == ONE[:9]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"[\n{ONE},\n{TWO[:-1]}", "line 3 is not valid JSON, or is cut short"),
        (f"[{ONE}", "line 1 is not valid JSON"),
        (f"[{ONE}] and more", "line 1 is not valid JSON"),
        (f'{ONE}\n{{"id": {"[" * 65}{"]" * 65}}}', "row 2 is nested over 64 deep"),
        (f'{ONE}\n{{"id": {"[" * 100_000}', "row 2 is nested over 64 deep"),
        ("[" * 100_000, "nested over 64 deep"),
        ('{"a":' * 100_000, "nested over 64 deep"),
        (f'{ONE}\n{{"id": "{"x" * (1 << 20)}"}}', "1 MiB"),
        (f'[{{"id": "{"x" * (6 << 20)}"}}]', "1 MiB"),
        ("\n".join(f'{{"k{n}": 1}}' for n in range(1001)), "more than 1,000 columns"),
        (f"{ONE}\n".encode() + b'{"id": "\xe9"}', "row 2 has bytes that are not utf-8"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_refusals(content, cause):
    assert cause in why_refused(content, ITEMS)


def test_a_key_that_only_the_last_of_many_records_has():
    lines = [json.dumps({"id": n, "pad": "x" * 100}) for n in range(30_000)] + [ONE]
    for content in ("\n".join(lines), f"[{','.join(lines)}]"):
        found = records(content, ITEMS)
        assert [r["_source_row"] for r in found] == list(range(1, 30_002))
        assert [(r["id"], r["price"]) for r in found[-2:]] == [("29999", ""), ("a", "1.50")]


def test_many_short_lines_keep_their_numbers_beside_a_long_one():
    lines = [json.dumps({"id": "x" * 900_000, "price": 1}), *['{"id":"a"}'] * 70_000, ONE]
    found = records("\n".join(lines), ITEMS)
    assert [r["_source_row"] for r in found] == list(range(1, 70_003))
    assert [r["price"] for r in found if r["price"]] == ["1", "1.50"]


def test_arrow_and_the_standard_library_read_alike():
    chance = random.Random(1)
    values = [
        "1.10",
        "7",
        "7",
        "9" * 20,
        "-0",
        "1e5",
        "01",
        "1.",
        "true",
        "null",
        '""',
        '"7"',
        '":5"',
        '"\\":5"',
        "NaN",
    ]
    values += [
        '"\\u0000x"',
        '"\\udc00"',
        '"\\ud83d\\ude00"',
        "{}",
        '{"c": 2}',
        "[1]",
        '"2026-01-02"',
    ]
    known = [("a",), ("b", "c")]

    def cells_of(found):
        texts = {key: column.to_pylist() for key, column in found.texts.items()}
        typed = [found.typed[choice] for choice in found.choices.to_pylist()]
        return found.malformed, [
            {key: (column[row], key in kinds) for key, column in texts.items() if column[row]}
            for row, kinds in enumerate(typed)
        ]

    for _ in range(1500):
        shapes = ['{"a": %s}', '{"a":%s}', '{"b": {"c": %s}}', '{"b": %s}', '{"a": %s, "a": 1}']
        lines = [chance.choice(shapes) % chance.choice(values) for _ in range(2)]
        block = (chance.choice(["\n", "\n", "\n\n", " "]).join(lines) + "\n").encode()
        slow = cells_of(read_one_by_one(block, 1))
        for keys in (known, []):
            assert cells_of(read_lines(Block(block), 1, keys)) == slow, block


def test_damage_gives_rows_or_a_refusal():
    chance, read = random.Random(2), 0
    wholes = [f"{ONE}\n{TWO}\n{ONE}", f"[{ONE},\n{TWO}]", f'{{"a": {{"b": [{ONE}, 1]}}, "c": 2}}']
    for _ in range(600):
        text = list(chance.choice(wholes))
        for _ in range(chance.randint(1, 3)):
            text[chance.randrange(len(text))] = chance.choice(["", *'{}[]",:\\\n\r 1é\0'])
        with contextlib.suppress(Refusal):
            read += bool(records("".join(text), ITEMS))
    assert 50 < read < 550


def test_a_fraction_keeps_the_digits_of_its_own_key():
    chance = random.Random(2)
    numbers = ["1.10", "1.1", "-0", "-0.0", "7", "1e5", "1E+400", "9" * 30, "null", "-Infinity"]
    shapes = [
        '{"a":%s,"b":{"c":%s},"t":"x"}',
        '{"b":{"c":%s},"a":%s}',
        '{"a" :%s,"b":{"c":  %s}}',
        '{"a":%s,"b":{"c":%s},"t":"\\"a\\":2.50"}',
        '{"\\u0061":%s,"x\\"a":%s}',
        '{"a":%s,"d":{"a":%s}}',
        '{"a":%s,"x\\"a":%s}',
        '{"t":"%s","x\\"a":%s}',
    ]
    for _ in range(1500):
        lines = [
            chance.choice(shapes) % tuple(chance.choices(numbers, k=2))
            for _ in range(chance.randint(1, 3))
        ]
        block = "\n".join([*lines, ""]).encode()
        slow = read_one_by_one(block, 1)
        quick = read_lines(Block(block), 1, [*slow.texts])
        assert (quick.texts, quick.malformed) == (slow.texts, slow.malformed), block


@pytest.mark.parametrize(
    "content",
    [
        '{"data": {"a": {"id": 3, "price": 5.5}}, "errors": []}',
        '{"columns": ["id", "price"], "rows": [[1, 5]], "warnings": []}',
        '{"id": 1, "cost": 5, "items": []}',
        '{"status": "error", "details": []}',
        '{"data": [], "errors": ["timeout"]}',
    ],
)
def test_an_empty_array_beside_something_else_is_not_an_empty_day(content):
    assert "set `records` to the array" in why_refused(content, ITEMS)


def test_an_empty_day():
    for content in ('{"count": 0, "sales": []}', '{"errors": [], "a": {"Orders": []}, "ok": "y"}'):
        assert cells(content, ITEMS) == []
    assert cells('{"sales": [], "notes": ["x"]}', declare("id", records="sales")) == []


@pytest.mark.parametrize("page", [f'{{"data": [{TWO}]}}', '{"error": "timeout"}', f"[{TWO}]"])
def test_a_page_without_the_array_is_not_passed_over(page):
    first, settings = f'{{"orders": [{ONE}], "data": []}}\n', declare("id", records="orders")
    assert why_refused(first + page, settings).startswith("line 2 ends a part of the JSON")
    assert cells(first + '{"orders": []}', settings) == [["a"]]
    assert "line 2 ends a part" in why_refused(f'[{ONE}]\n{{"error": "timeout"}}', ITEMS)
