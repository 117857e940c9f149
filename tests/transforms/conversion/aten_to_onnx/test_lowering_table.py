"""No answer of the table may depend on the order in which the families are imported."""

import subprocess
import sys

import pytest

COMMON_FIRST = """
import sys
from torchdown.transforms.conversion.aten_to_onnx import lowering_table as table

assert table.find_lowering("aten.conv2d") and f"{table.__package__}.signal" not in sys.modules
assert table.find_lowering("aten.stft") and f"{table.__package__}.signal" in sys.modules
"""
ONE_FAMILY_EACH = """
from collections import defaultdict
from torchdown.dialects.aten.schema import find_schema, spelled_out
from torchdown.transforms.conversion.aten_to_onnx import lowering_table as table

families, original = defaultdict(set), table.lowers

def lowers(*names, complex=False, **options):
    def register(function):
        for name in names:
            for each in spelled_out(name):
                families[each, complex].add(function.__module__)
        return original(*names, complex=complex, **options)(function)
    return register

table.lowers = lowers
assert len(table.lowered_names()) > 1000 and len(families) > 1000
shared = {name: found for name, found in families.items() if len(found) > 1}
assert not shared, shared
unknown = [name for name, _ in families if find_schema(name) is None]
assert not unknown, unknown
"""


@pytest.mark.parametrize("check", [COMMON_FIRST, ONE_FAMILY_EACH], ids=["common first", "one family each"])
def test_in_a_fresh_process(check):
    done = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
