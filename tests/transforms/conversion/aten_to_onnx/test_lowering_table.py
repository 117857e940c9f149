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
DECOMPOSITIONS = """
import sys
from collections import defaultdict
from torchdown.dialects.aten.schema import find_schema, spelled_out
from torchdown.transforms.conversion.aten_to_onnx import lowering_table
from torchdown.transforms.decompositions import table

assert lowering_table.find_lowering("aten.silu") and f"{lowering_table.__package__}.signal" not in sys.modules
for family in lowering_table._COMMON:
    lowering_table._load(family)
early, names = set(lowering_table._OURS), table.decomposed_names()
lowering_table._load_all()
later = lowering_table._OURS.keys() - early
late = {name for key, is_complex in later if not is_complex for name in spelled_out(key)}
hidden = [name for name in late if table.is_common(name)]
assert not hidden, f"whether these use their lowerings would depend on what has been imported: {hidden}"

families = defaultdict(set)
for key, decomposition in table._OURS.items():
    for name in spelled_out(key):
        families[name].add(decomposition.function.__module__)
assert all(len(found) == 1 and find_schema(name) for name, found in families.items())
"""
CHECKS = {"common first": COMMON_FIRST, "one family each": ONE_FAMILY_EACH, "decompositions": DECOMPOSITIONS}


@pytest.mark.parametrize("check", CHECKS.values(), ids=list(CHECKS))
def test_in_a_fresh_process(check):
    done = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
