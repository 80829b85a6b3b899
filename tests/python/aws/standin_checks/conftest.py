import pytest
from aws.standin_checks.sandbox import Sandbox


@pytest.fixture(scope="module")
def shared():
    box = Sandbox()
    box.query("create table ice {iceberg} as select 1 as n")
    box.query("create table hive as select 1 as n")
    return box


@pytest.fixture
def box(shared):
    return Sandbox()
