"""A store on S3. Files stream both ways, so memory does not grow with their size."""

import errno
import io
import os
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, cast

import boto3
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import BotoCoreError, ClientError, HTTPClientError, IncompleteReadError

from glue_ingest.bronze.clients import error_code, make_client
from glue_ingest.bronze.store import DRAFTS, Draft, Entry

PART_BYTES = 16 << 20
# An upload has at most 10,000 parts, so they grow by `PART_BYTES` after each thousand.
_PARTS_OF_ONE_SIZE = 1000
_READ_ATTEMPTS = 4
_READERS = 16
_COPYING = TransferConfig(multipart_threshold=1 << 30, multipart_chunksize=256 << 20)
_making_a_client = threading.Lock()


@dataclass(frozen=True)
class S3Store:
    """`prefix` ends with a slash. A store that is given a `client` cannot be pickled."""

    bucket: str
    prefix: str
    client: Any = None

    def list(self, prefix: str = "") -> Iterator[Entry]:
        pages = self._s3.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self.bucket, Prefix=self.prefix + prefix):
            for found in page.get("Contents", []):
                # The console makes a folder as an empty object.
                if not found["Key"].endswith("/"):
                    path = found["Key"].removeprefix(self.prefix)
                    yield _entry(path, found["Size"], found["LastModified"], found["ETag"])

    def children(self) -> Iterator[str]:
        """The names of the files and folders at the top."""
        pages = self._s3.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=self.bucket, Prefix=self.prefix, Delimiter="/"):
            keys = [found["Key"] for found in page.get("Contents", [])]
            keys += [folder["Prefix"] for folder in page.get("CommonPrefixes", [])]
            yield from filter(None, (key.removeprefix(self.prefix).rstrip("/") for key in keys))

    def stat(self, path: str) -> Entry | None:
        if (found := self._head(path)) is None:
            return None
        return _entry(path, found["ContentLength"], found["LastModified"], found["ETag"])

    def put(self, file: Path, path: str, metadata: Mapping[str, str]) -> None:
        self._s3.upload_file(str(file), self.bucket, self.prefix + path, {"Metadata": metadata})

    def metadata(self, path: str) -> Mapping[str, str]:
        return dict((self._head(path) or {}).get("Metadata", {}))

    def open(self, path: str) -> AbstractContextManager[BinaryIO]:
        return io.BufferedReader(_Download(self._s3, self.bucket, self.prefix + path))

    def read_all(self, paths: Sequence[str]) -> Iterator[bytes]:
        with ThreadPoolExecutor(_READERS) as pool:
            yield from pool.map(self._read, paths)

    @contextmanager
    def create(self) -> Iterator[Draft]:
        upload = _Upload(self._s3, self.bucket, f"{self.prefix}{DRAFTS}/{uuid.uuid4().hex}")
        try:
            yield Draft(cast(BinaryIO, upload), lambda path: upload.publish(self.prefix + path))
        finally:
            upload.discard()

    def sync(self, path: str) -> None:
        """S3 answers a write only once it is durable."""

    def delete(self, path: str) -> None:
        self._s3.delete_object(Bucket=self.bucket, Key=self.prefix + path)

    def clear_drafts(self) -> None:
        for entry in self.list(f"{DRAFTS}/"):
            self.delete(entry.path)
        pages = self._s3.get_paginator("list_multipart_uploads")
        for page in pages.paginate(Bucket=self.bucket, Prefix=self.prefix):
            for upload in page.get("Uploads", []):
                self._s3.abort_multipart_upload(
                    Bucket=self.bucket, Key=upload["Key"], UploadId=upload["UploadId"]
                )

    def _head(self, path: str) -> Any:
        try:
            return self._s3.head_object(Bucket=self.bucket, Key=self.prefix + path)
        except ClientError as error:
            if error_code(error) in ("404", "NoSuchKey"):
                return None
            raise

    def _read(self, path: str) -> bytes:
        with self.open(path) as file:
            return file.read()

    @property
    def _s3(self) -> Any:
        with _making_a_client:
            return self.client or _client(os.getpid())


@cache
def _client(process: int) -> Any:
    """One for each process: Spark forks its workers, and they cannot share connections."""
    return make_client(boto3.Session(), "s3")


def _entry(path: str, size: int, modified: datetime, etag: str) -> Entry:
    # A listing and a header agree only to the second.
    seconds = int(modified.timestamp())
    return Entry(path, size, seconds * 10**9, f"{size}:{seconds}:{etag}", is_upload_time=True)


class _Download(io.RawIOBase):
    """Picks up where it was if the connection drops, which boto3's retries do not cover."""

    def __init__(self, s3: Any, bucket: str, key: str) -> None:
        self._s3, self._bucket, self._key = s3, bucket, key
        self._position = 0
        self._body: Any = None
        response = self._get()
        self._body, self._etag = response["Body"], response["ETag"]

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        for attempts_left in reversed(range(_READ_ATTEMPTS)):
            try:
                data = self._body.read(len(buffer))
                break
            except (HTTPClientError, IncompleteReadError):
                if not attempts_left:
                    raise
                self._body.close()
                self._body = self._get(Range=f"bytes={self._position}-", IfMatch=self._etag)["Body"]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if self._body is not None:
            self._body.close()
        super().close()

    def _get(self, **conditions: str) -> Any:
        try:
            return self._s3.get_object(Bucket=self._bucket, Key=self._key, **conditions)
        except ClientError as error:
            # These are faults of one file, which must not stop the others from landing.
            url = f"s3://{self._bucket}/{self._key}"
            match error_code(error):
                case "NoSuchKey":
                    raise FileNotFoundError(errno.ENOENT, "No such object", url) from error
                case "AccessDenied":
                    raise PermissionError(errno.EACCES, "Access denied", url) from error
                case "InvalidObjectState":
                    raise OSError(errno.EIO, "Archived, and not restored", url) from error
                case "PreconditionFailed":
                    raise OSError(errno.EIO, "Replaced while it was read", url) from error
            raise


class _Upload(io.RawIOBase):
    """A small file is put in one call. A large one goes to a draft, which S3 then copies."""

    def __init__(self, s3: Any, bucket: str, draft_key: str) -> None:
        self._s3, self._bucket = s3, bucket
        self._draft = {"Bucket": bucket, "Key": draft_key}
        self._waiting = bytearray()
        self._position = 0
        self._upload_id: str | None = None
        self._parts: list[dict[str, Any]] = []
        self._stored: dict[str, str] | None = None

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def write(self, data: Any) -> int:
        size = memoryview(data).nbytes
        self._waiting += data
        self._position += size
        if len(self._waiting) >= PART_BYTES * (1 + len(self._parts) // _PARTS_OF_ONE_SIZE):
            self._send_part()
        return size

    def publish(self, key: str) -> None:
        if self._upload_id is None:
            self._s3.put_object(Bucket=self._bucket, Key=key, Body=self._waiting)
            return
        if self._waiting:
            self._send_part()
        response = self._s3.complete_multipart_upload(
            **self._draft, UploadId=self._upload_id, MultipartUpload={"Parts": self._parts}
        )
        # Deleting by version spares a versioned bucket from keeping the draft.
        version = {"VersionId": response["VersionId"]} if "VersionId" in response else {}
        self._upload_id, self._stored = None, self._draft | version
        self._s3.copy(self._draft, self._bucket, key, Config=_COPYING)

    def discard(self) -> None:
        # What cannot be removed now goes in the next landing's `clear_drafts`.
        with suppress(BotoCoreError, ClientError):
            if self._upload_id:
                self._s3.abort_multipart_upload(**self._draft, UploadId=self._upload_id)
            if self._stored:
                self._s3.delete_object(**self._stored)

    def _send_part(self) -> None:
        if self._upload_id is None:
            self._upload_id = self._s3.create_multipart_upload(**self._draft)["UploadId"]
        number = len(self._parts) + 1
        sent = self._s3.upload_part(
            **self._draft, UploadId=self._upload_id, PartNumber=number, Body=self._waiting
        )
        self._parts.append({"PartNumber": number, "ETag": sent["ETag"]})
        self._waiting = bytearray()
