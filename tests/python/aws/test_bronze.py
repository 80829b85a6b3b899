"""Bronze on S3 and in the Glue catalog, without Spark."""

import hashlib
import pickle
import random
from dataclasses import replace

import boto3
import pytest
from botocore.exceptions import ResponseStreamingError
from botocore.response import StreamingBody
from standin.control import Scope

from glue_ingest.bronze import s3
from glue_ingest.bronze.land import land
from glue_ingest.bronze.manifest import Manifest
from glue_ingest.bronze.note import Note
from glue_ingest.bronze.s3 import S3Store
from glue_ingest.bronze.store import write_bytes
from glue_ingest.formats.settings import Column, Settings
from glue_ingest.glue import catalog

pytestmark = pytest.mark.aws

SETTINGS = Settings("d", (Column("a"),))
SMALLEST_PART = 5 << 20


@pytest.fixture
def scope():
    return Scope()


@pytest.fixture
def name(scope):
    """Of a bucket and a database."""
    name = scope.name
    boto3.client("s3").create_bucket(Bucket=name)
    boto3.client("glue").create_database(DatabaseInput={"Name": name})
    return name


def test_a_large_file_is_sent_in_parts_and_is_unseen_until_published(scope, name, monkeypatch):
    monkeypatch.setattr(s3, "PART_BYTES", SMALLEST_PART)
    store, piece = pickle.loads(pickle.dumps(S3Store(name, "p/"))), random.randbytes(1 << 20)
    with store.create() as draft:
        for _ in range(11):
            draft.file.write(piece)
        assert [call.operation for call in scope.calls()].count("UploadPart") == 2
        assert list(store.list()) == []
        draft.publish("file")
    assert list(store.list()) == [store.stat("file")]
    assert list(store.read_all(["file"])) == [piece * 11]


def test_what_a_killed_writer_left_is_cleared(name):
    client, store = boto3.client("s3"), S3Store(name, "p/")
    client.create_multipart_upload(Bucket=name, Key="p/.drafts/half")
    for path in (".drafts/whole", "kept"):
        write_bytes(store, path, b"x")
    store.clear_drafts()
    assert [entry.path for entry in store.list()] == ["kept"]
    assert not client.list_multipart_uploads(Bucket=name).get("Uploads")


def test_a_download_resumes_after_a_dropped_connection(name, monkeypatch):
    store, content = S3Store(name, ""), random.randbytes(100_000)
    write_bytes(store, "file", content)
    read, drops = StreamingBody.read, [True, True]

    def flaky(body, amt=None):
        if drops and drops.pop(0):
            raise ResponseStreamingError(error="connection reset")
        return read(body, amt)

    with store.open("file") as file:
        start = file.read(30_000)
        monkeypatch.setattr(StreamingBody, "read", flaky)
        assert start + file.read() == content
    assert not drops


@pytest.mark.parametrize("code", ["AccessDenied", "InvalidObjectState", "NoSuchKey"])
def test_an_unreadable_object_does_not_block_the_others(scope, name, code):
    inbox = S3Store(name, "inbox/")
    for path in ("bad.csv", "good.csv"):
        write_bytes(inbox, path, b"a\n1\n")
    with scope.fail_calls("s3", "GetObject", code, contains="bad.csv"):
        landing = land(SETTINGS, inbox, S3Store(name, "bronze/"))
    assert [manifest.source_file for manifest in landing.landed] == ["good.csv"]
    assert [skipped.path for skipped in landing.skipped] == ["bad.csv"]


def test_uploads_go_by_their_numbers_and_a_delivered_file_by_its_own_time(name, tmp_path):
    inbox, file = S3Store(name, "inbox/"), tmp_path / "fix.csv"
    for path in ("part_10.csv", "part_9.csv"):
        write_bytes(inbox, path, f"a\n{path}\n".encode())
    file.write_text("a\n1\n")
    note = Note(hashlib.sha256(file.read_bytes()).hexdigest(), 86_400 * 10**9, "ann", "é  & why")
    inbox.put(file, "z.csv", note.as_metadata())
    landed = land(SETTINGS, inbox, S3Store(name, "bronze/")).landed
    assert [(m.source_file, m.is_upload_time, m.delivered_why) for m in landed] == [
        ("z.csv", False, "é  & why"),
        ("part_9.csv", True, None),
        ("part_10.csv", True, None),
    ]
    assert landed[0].modified_at == "1970-01-02 00:00:00.000"


def deliveries(count):
    times = {"modified_at": "", "landed_at": ""}
    file = {"source_file": "f", "sha256": "", "size_bytes": 0, "columns": ("a",)}
    return [
        Manifest(dataset="d", delivery_id=f"d-{n:03d}", sequence=n, state="landed", **times, **file)
        for n in range(count)
    ]


def register(name, manifests, settings=SETTINGS):
    """Returns each partition's text columns."""
    glue = boto3.client("glue")
    catalog.register(glue, name, name, "bronze/d/", settings, manifests)
    pages = glue.get_paginator("get_partitions").paginate(DatabaseName=name, TableName="bronze_d")
    return {p["Values"][0]: text_columns(p) for p in pages.search("Partitions")}


def text_columns(entry):
    return [c["Name"] for c in entry["StorageDescriptor"]["Columns"] if c["Name"][0] != "_"]


def test_an_empty_inbox_has_its_three_tables(name):
    assert register(name, []) == {}
    tables = boto3.client("glue").get_tables(DatabaseName=name)["TableList"]
    assert sorted(table["Name"] for table in tables) == ["bronze_d", "decisions_d", "manifests_d"]


def test_tables_that_were_registered_with_openx_are_switched(name):
    glue = boto3.client("glue")
    register(name, [])
    for table in ("manifests_d", "decisions_d"):
        storage = glue.get_table(DatabaseName=name, Name=table)["Table"]["StorageDescriptor"]
        storage["SerdeInfo"] = {"SerializationLibrary": "org.openx.data.jsonserde.JsonSerDe"}
        old = {"Name": table, "StorageDescriptor": storage}
        glue.update_table(DatabaseName=name, TableInput=old)
    register(name, [])
    for table in ("manifests_d", "decisions_d"):
        storage = glue.get_table(DatabaseName=name, Name=table)["Table"]["StorageDescriptor"]
        assert storage["SerdeInfo"]["SerializationLibrary"].endswith(".hcatalog.data.JsonSerDe")


def test_registering_again_writes_nothing(scope, name):
    register(name, deliveries(3))
    start = len(scope.calls())
    register(name, deliveries(3))
    assert {call.operation for call in scope.calls()[start:]} == {"GetTable", "GetPartitions"}


def test_the_catalog_follows_bronze_through_batches_with_failing_items(scope, name, monkeypatch):
    monkeypatch.setattr(catalog, "_PAUSES", (0, 0))
    before = deliveries(160)
    assert len(register(name, before)) == 160
    wider = [replace(delivery, columns=("z", "a")) for delivery in before[:110]]
    refused = [replace(delivery, state="refused") for delivery in before[111:]]
    faults = [
        scope.fail_batch_item("glue", operation, "ThrottlingException", times=2)
        for operation in ("BatchUpdatePartition", "BatchDeletePartition")
    ]
    declared = replace(SETTINGS, columns=(Column("b"), Column("a")))
    assert register(name, [*wider, before[110], *refused], declared) == {
        **{delivery.delivery_id: ["a", "b", "z"] for delivery in wider},
        "d-110": ["a"],
    }
    assert [fault.remaining for fault in faults] == [0, 0]


def test_an_item_that_keeps_failing_is_reported(scope, name, monkeypatch):
    monkeypatch.setattr(catalog, "_PAUSES", (0, 0))
    fault = ("glue", "BatchCreatePartition", "InternalServiceException")
    with (
        scope.fail_batch_item(*fault, times=99),
        pytest.raises(catalog.CatalogError, match="d-000"),
    ):
        register(name, deliveries(2))
    assert len(register(name, deliveries(2))) == 2
