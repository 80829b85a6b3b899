"""Production's lock."""

import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest

from assay.aws import lease
from assay.output.errors import CannotRun

pytestmark = pytest.mark.aws


@pytest.fixture
def place():
    s3, bucket = boto3.client("s3"), uuid.uuid4().hex
    s3.create_bucket(Bucket=bucket)
    return s3, bucket, "lock"


def token(place):
    s3, bucket, key = place
    return json.load(s3.get_object(Bucket=bucket, Key=key)["Body"])["token"]


def hold_for_another(place, seconds):
    s3, bucket, key = place
    content = {"token": "theirs", "holder": "somebody", "seconds": seconds}
    s3.put_object(Bucket=bucket, Key=key, Body=json.dumps(content))


@pytest.fixture(autouse=True)
def quick_renewals(monkeypatch):
    monkeypatch.setattr(lease, "_RENEWALS_PER_LEASE", 600)


def test_of_runs_that_start_together_one_wins(place):
    runs = 4
    starting, losses = threading.Barrier(runs), threading.Semaphore(0)

    def run(_):
        starting.wait()
        try:
            with lease.hold(*place):
                return all(losses.acquire(timeout=60) for _ in range(runs - 1))
        except CannotRun:
            losses.release()
            return False

    with ThreadPoolExecutor(runs) as pool:
        assert sorted(pool.map(run, range(runs))) == [False, False, False, True]


def test_a_failed_run_frees_the_lock(place):
    with pytest.raises(ZeroDivisionError), lease.hold(*place):
        raise ZeroDivisionError
    assert token(place) is None


def test_a_killed_runs_lock_lapses(place):
    hold_for_another(place, seconds=1)
    with lease.hold(*place):
        assert token(place) not in ("theirs", None)


def test_a_run_that_lost_its_lock_stops_and_leaves_it(place):
    with pytest.raises(CannotRun, match="another took over"), lease.hold(*place):
        hold_for_another(place, seconds=60)
        for _ in range(1200):
            threading.Event().wait(0.05)
    assert token(place) == "theirs"


def test_a_write_that_boto3_repeats_keeps_the_lock(place):
    s3, repeated = place[0], []

    def answer_was_lost(attempts, **_):
        repeated.append(attempts)
        return 0 if attempts == 1 else None

    s3.meta.events.register_first("needs-retry.s3.PutObject", answer_was_lost)
    with lease.hold(*place):
        assert token(place) is not None
    assert 2 in repeated
    assert token(place) is None
