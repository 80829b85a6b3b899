import pytest

pytest.register_assert_rewrite("actions.diff.scenario")
