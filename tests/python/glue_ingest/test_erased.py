"""Finding an erased person in a file, and reading the copy that is left."""

import gzip
import io
import json
from dataclasses import replace

import pytest
from landing_harness import LANDED_AT, declare

from glue_ingest.bronze.erasure import WORDS, Eraser
from glue_ingest.formats import plain_copy
from glue_ingest.formats.reader import read
from glue_ingest.formats.settings import Column


def eraser_of(name):
    eraser = Eraser("salt", frozenset(), (), 2)
    return replace(eraser, hashes=frozenset([eraser.hash(WORDS, name.casefold())]))


@pytest.mark.parametrize("name", ["José Álvarez", "𠮷田", "a/b"])
def test_a_name_in_the_escapes_of_a_broken_json_line(name):
    broken = json.dumps({"id": 2, "note": f"for\n{name}"}).replace("/", "\\/")[:-1]
    with read([f'{{"id": 1}}\n{broken}\n'.encode()], declare("id"), LANDED_AT) as (_, tables):
        assert [eraser_of(name).rows_by_word(table) for table in tables] == [{2}]
    assert eraser_of(name).is_in_file(io.BytesIO(broken.encode()), "utf-8")


def test_a_backslash_need_not_be_an_escape():
    assert eraser_of("tom").is_in_text(r"SHOP\tom")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp850"])
def test_a_name_in_a_title(encoding, pack):
    content = pack("For <b>José Álvarez</b>\nid,name\n1,Renée Roux\n".encode(encoding))
    with read([content], declare("id", encoding=encoding), LANDED_AT) as (header, _):
        for name, is_there in {"José Álvarez": True, "Renée Roux": False}.items():
            file = io.BytesIO(content)
            assert eraser_of(name).is_beside_the_records(file, encoding, header) == is_there


@pytest.mark.parametrize(("lists_columns", "alias"), [(True, "Betrag"), (False, "amount")])
def test_a_copy_knows_its_typed_cells_after_a_rename(lists_columns, alias, monkeypatch):
    if not lists_columns:
        monkeypatch.setattr(plain_copy, "_KEPT", set(plain_copy._KEPT) - {"columns"})
    content = b'[{"id": "a", "Betrag": 1.234}, {"id": "b", "Betrag": "1,5"}]'
    file = io.BytesIO()
    with read([content], declare("id", Column("amount", ("Betrag",))), LANDED_AT) as reading:
        plain_copy.write_copy(file, *reading)
    renamed = declare("id", Column("total", ("Betrag", alias)))
    with plain_copy.read_copy([file.getvalue()], renamed, LANDED_AT) as (_, tables):
        assert [table["_typed"].to_pylist() for table in tables] == [[",total,", ","]]
