"""Regenerate targets/onnxruntime/kernels.txt from the installed ONNX Runtime's kernel registry."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

import onnxruntime
from onnx import defs, parser
from onnxruntime.capi import _pybind_state as runtime

from torchdown.ir.program import NEWEST_OPSET, OLDEST_OPSET
from torchdown.support.dtypes import DType

TABLE = Path(__file__).parent.parent / "targets" / "onnxruntime" / "kernels.txt"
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


def table():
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
        opsets = range(OLDEST_OPSET, NEWEST_OPSET + 1)
        for types, run in groupby(opsets, lambda opset, name=op_type: runnable(name, opset, kernels[name])):
            if types:
                lines.append(f"{op_type} {next(run)} {types}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    TABLE.write_text(table())
