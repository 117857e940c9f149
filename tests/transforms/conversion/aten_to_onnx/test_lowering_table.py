"""Families are loaded on demand, so no answer of the registry may depend on their order."""

import subprocess
import sys

CHECK = """
import sys
from collections import defaultdict
from torchdown.transforms.conversion.aten_to_onnx import lowering_table as registry

families, original = defaultdict(set), registry.lowers

def lowers(*names, complex=False, **options):
    def register(function):
        for name in names:
            schemas = registry.overloads(name[:-2].replace(".", "::")) if name.endswith(".*") else ()
            for each in [s.op_name for s in schemas if registry._matches_wildcard(s)] or [name]:
                families[each, complex].add(function.__module__)
        return original(*names, complex=complex, **options)(function)
    return register

registry.lowers = lowers
assert registry.find_lowering("aten.conv2d") and len(families) < 300, "one operator loads everything"
assert len(registry.lowered_names()) > 1000
shared = {name: found for name, found in families.items() if len(found) > 1}
assert not shared, shared
unknown = [name for name, _ in families if registry.find_schema(name) is None]
assert not unknown, unknown
"""


def test_each_lowering_has_a_schema_and_one_family():
    done = subprocess.run([sys.executable, "-c", CHECK], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
