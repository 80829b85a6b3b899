from pathlib import Path

import pytest
from landing_harness import Site


@pytest.fixture
def site(tmp_path: Path) -> Site:
    return Site(tmp_path / "inbox", tmp_path / "bronze")
