import pytest

from support import harness


@pytest.fixture(autouse=True)
def same_numbers_in_any_order():
    harness.reseed()
