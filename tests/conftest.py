import pytest

from support import harness


@pytest.fixture(autouse=True)
def same_numbers_in_any_order():
    harness.reseed()


def pytest_collectstart():
    """What a file draws as it is imported must not depend on the files before it."""
    harness.reseed()
