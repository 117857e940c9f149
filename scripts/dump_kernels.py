"""Regenerate the tables of kernels in targets/onnxruntime/ from ONNX Runtime's registry.

python scripts/dump_kernels.py           kernels.txt, from the installed version
python scripts/dump_kernels.py --older   recent_kernels.txt, with the oldest version on PYTHONPATH
"""

import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import onnxruntime
from onnx import defs, parser
from onnxruntime.capi import _pybind_state as runtime

from torchdown.ir.program import NEWEST_OPSET, OLDEST_OPSET
from torchdown.support.dtypes import DType
from torchdown.targets.kernels import Kernels

TABLE = Path(__file__).parent.parent / "targets" / "onnxruntime" / "kernels.txt"
RECENT = TABLE.with_name("recent_kernels.txt")
OLDEST_VERSIONS_OPSET = 21  # The newest that ONNX Runtime 1.19 loads.
SPELLINGS = {DType.F32: "float", DType.F64: "double"}


def dtypes_in(type_names):
    text = " ".join(type_names)
    return {dtype for dtype in DType if f"tensor({SPELLINGS.get(dtype, dtype.long)})" in text}


def expands(schema, opset):
    """Whether ONNX Runtime runs the operator's function body. That of a unary operator is tried."""
    if not (schema.has_function or schema.has_context_dependent_function):
        return False
    if schema.min_input != 1 or any(each.required for each in schema.attributes.values()):
        return True
    graph = f"g (float[2] x) => (float[?] y) {{ y = {schema.name}(x) }}"
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}]> {graph}')
    try:
        onnxruntime.InferenceSession(model.SerializeToString())
    except runtime.NotImplemented:
        return False
    return True


def runnable(op_type, opset, kernels):
    """For each type variable of the inputs, the element types that both ONNX and a kernel allow."""
    if not defs.has(op_type, opset):
        return ""
    schema = defs.get_schema(op_type, opset)
    live = [k for k in kernels if k.version_range[0] <= schema.since_version <= k.version_range[1]]
    live = [k for k in live if k.version_range[1] < 1000 or k.version_range[0] == schema.since_version]
    words = {}
    for formal in schema.inputs if live else ():
        allowed = dtypes_in(formal.types)
        found = [dtypes_in(k.type_constraints.get(formal.type_str, formal.types)) for k in live]
        if op_type in ("LSTM", "GRU"):
            allowed.discard(DType.F64)  # The kernel is there, and fails when it runs.
        if len(allowed) > 1 or not formal.type_str.startswith("tensor("):
            names = (dtype.short for dtype in DType if dtype in allowed & set().union(*found))
            words[formal.type_str] = f"{formal.type_str}={','.join(names)}"
    if not live:
        return "function" if expands(schema, opset) else "none"
    return " ".join(words.values()) or "any"


def table(newest_opset=NEWEST_OPSET):
    kernels = defaultdict(list)
    for kernel in runtime.get_all_opkernel_def():
        if kernel.provider == "CPUExecutionProvider" and not kernel.domain:
            kernels[kernel.op_name].append(kernel)
    lines = [
        f"# Element types that ONNX Runtime {onnxruntime.__version__} runs on the CPU.",
        "# Written by scripts/dump_kernels.py.",
        "# Operator, the opset from which the line holds, and the types for each type variable.",
    ]
    for op_type in sorted({schema.name for schema in defs.get_all_schemas() if not schema.domain}):
        opsets = range(OLDEST_OPSET, newest_opset + 1)
        for types, run in groupby(opsets, lambda opset, name=op_type: runnable(name, opset, kernels[name])):
            if types:
                lines.append(f"{op_type} {next(run)} {types}")
    return "\n".join(lines) + "\n"


def recent_table():
    """What kernels.txt has and the installed version lacks. An operator without any kernel is not listed."""
    newest, missing = Kernels("", TABLE), defaultdict(lambda: defaultdict(set))
    rows = [line.split() for line in table(OLDEST_VERSIONS_OPSET).splitlines() if not line.startswith("#")]
    ends = {}
    for op_type, since, *words in reversed(rows):
        opsets, ends[op_type] = range(int(since), ends.get(op_type, OLDEST_VERSIONS_OPSET + 1)), int(since)
        for variable, names in (word.split("=") for word in words if "=" in word):
            for opset in opsets:
                missing[op_type][variable] |= newest.listed(op_type, opset).get(variable, set())
                missing[op_type][variable] -= {DType.named(name) for name in names.split(",") if name}
    lines = [
        f"# The element types of kernels.txt that ONNX Runtime {onnxruntime.__version__} does not run.",
        "# Written by scripts/dump_kernels.py --older.",
    ]
    for op_type, variables in sorted(missing.items()):
        names = {
            key: ",".join(each.short for each in DType if each in lacks) for key, lacks in variables.items()
        }
        if words := [f"{variable}={listed}" for variable, listed in names.items() if listed]:
            lines.append(f"{op_type} {OLDEST_OPSET} {' '.join(words)}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if sys.argv[1:] == ["--older"]:
        RECENT.write_text(recent_table())
    else:
        TABLE.write_text(table())
