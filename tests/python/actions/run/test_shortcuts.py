"""The user's cache and the other shortcuts change no result, whatever state the cache is in."""

import os
from contextlib import nullcontext
from unittest import mock

import pytest
from dbt.cli.main import dbtRunner
from dbt_common.clients.jinja import get_template
from dbt_common.exceptions import CompilationError

from assay.dbt import user_cache
from assay.dbt.shortcuts import shortcuts


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "compiled"


def stored_twice():
    return [user_cache.stored("name", lambda made=made: made) for made in (b"first", b"second")]


def test_dbt_reads_a_project_the_same_with_and_without_them(example):
    def parsed(way):
        with example.entered(), way, mock.patch("dbt_common.tests._TEST_CACHING_ENABLED", False):
            flags = ["--no-partial-parse", "--no-write-json", "--log-level", "none"]
            manifest = dbtRunner().invoke(["parse", *flags]).result
        found = manifest.nodes | manifest.macros | manifest.sources
        return {id: node.to_dict() | {"created_at": None} for id, node in found.items()}

    plain = parsed(nullcontext())
    assert plain["macro.assay.verdicts"]["depends_on"]["macros"]
    assert parsed(shortcuts()) == plain


def test_an_entry_is_made_once_for_each_set_of_versions(folder, monkeypatch):
    assert stored_twice() == [b"first", b"first"]
    monkeypatch.setattr(user_cache, "_VERSIONS", "newer")
    assert user_cache.stored("name", lambda: b"third") == b"third"
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:4] + b"?" + b[5:]]
)
def test_a_damaged_entry_is_replaced(folder, damage):
    user_cache.stored("name", lambda: b"original")
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert stored_twice() == [b"first", b"first"]


def test_a_folder_that_cannot_be_made_is_done_without(folder):
    folder.parent.write_text("a file")
    assert stored_twice() == [b"first", b"second"]


def test_a_folder_that_others_can_write_to_is_not_used(folder):
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    assert (stored_twice(), list(folder.iterdir())) == ([b"first", b"second"], [])


def test_a_relative_folder_is_not_used(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASSAY_CACHE_DIR", "cache")
    assert (stored_twice(), list(tmp_path.iterdir())) == ([b"first", b"second"], [])


def test_a_full_folder_loses_its_older_entries_and_nothing_else(folder, monkeypatch):
    monkeypatch.setattr(user_cache, "MOST_FILES", 4)
    folder.mkdir(mode=0o700, parents=True)
    files = [folder / name for name in ("notes.txt", *(f"{n:064x}" for n in range(5)))]
    for moment, file in enumerate(files):
        file.touch()
        os.utime(file, (moment, moment))
    stored_twice()
    assert [file.exists() for file in files] == [True, False, False, False, True, True]


def test_only_macros_reach_the_disk(folder):
    with shortcuts():
        assert get_template("{{ 'a password' }}", {}).render({}) == "a password"
        assert not list(folder.glob("*"))
        macro = get_template("{% macro on_disk() %}{{ 1 + 1 }}{% endmacro %}", {})
        assert macro.module.dbt_macro__on_disk() == "2"
        assert len(list(folder.glob("*"))) == 1


def test_each_kind_of_environment_gets_its_own_code():
    with shortcuts():
        rendered = [get_template("{{ n }}", {}, native=n).render({"n": 1}) for n in (False, True)]
    assert rendered == ["1", 1]


def test_a_slip_in_a_macro_gives_dbts_own_message():
    messages = []
    for way in (nullcontext(), shortcuts()):
        with way, pytest.raises(CompilationError, match="line 2") as error:
            get_template("{% macro slip() %}\n{{ 1 + }}{% endmacro %}", {})
        messages.append(str(error.value))
    assert messages[0] == messages[1]
