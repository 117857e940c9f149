"""Small graphs in the onnx dialect: build one, run passes on it, and run the result in ONNX Runtime."""

import io

import numpy as np
import onnx
import onnxruntime
from xdsl.ir import Block

from support.verified import run_verified
from torchdown.backend.onnx.writer import write_onnx
from torchdown.ir import program, sizes
from torchdown.ir.types import tensor_type
from torchdown.support.dtypes import DType
from torchdown.transforms.conversion.aten_to_onnx.calling import OnnxBuilder

onnxruntime.set_default_logger_severity(4)

TIDY = ("onnx-dce", "onnx-cse", "onnx-fold", "onnx-canonicalize", "onnx-cse", "onnx-dce", "onnx-fuse")


def build(function, *arrays, dims="static", opset=None):
    """The module for `function(b, *values)`. With `named` dims, equal sizes other than 1 share a symbol."""
    spell = {"static": int, "named": lambda size: sizes.symbol(f"n{size}"), "unknown": lambda size: None}[
        dims
    ]
    shapes = [tuple(1 if size == 1 else spell(size) for size in array.shape) for array in arrays]
    block = Block(arg_types=[tensor_type(DType.from_numpy(a.dtype), s) for a, s in zip(arrays, shapes)])
    b = OnnxBuilder()
    results = function(b, *map(b.wrap, block.args))
    results = [result.ssa for result in (results if isinstance(results, list | tuple) else [results])]
    block.add_ops(b.take())
    module = program.new_module([program.new_function("main", block, results)])
    program.put(module, program.TARGET_OPSET, opset)
    return module


def write(module, *passes):
    """Run passes and then `onnx-legalize`, and return the ModelProto."""
    return serialized(run_verified(module, [*passes, "onnx-legalize"]))


def serialized(module):
    output = io.BytesIO()
    write_onnx(module, output)
    return onnx.load_from_string(output.getvalue())


def run(model, *arrays, optimize=True):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return session.run(None, {port.name: np.asarray(a) for port, a in zip(session.get_inputs(), arrays)})


def assert_close(got, want, tolerance=1e-5):
    assert [(a.dtype, a.shape) for a in got] == [(a.dtype, a.shape) for a in want]
    for actual, expected in zip(got, want):
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(actual, expected, tolerance, tolerance)
        else:
            np.testing.assert_array_equal(actual, expected)


def op_types(model):
    return [node.op_type for node in model.graph.node]
