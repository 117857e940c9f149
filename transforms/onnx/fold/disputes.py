"""Sizes that ONNX's shape inference gets wrong. A runtime would fold what it says, so they are restated."""

from ....analysis.onnx_shapes import can_infer, constant_facts
from ....dialects import onnx
from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Facts
from ....dialects.onnx.builder.inference import disputed_shape
from ....dialects.onnx.matching import Replacement, data_of, remake
from ....ir import sizes
from ....ir.types import dtype_of, tensor_type
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from .folder import FOLDS, Folder

_RESTATED = "torchdown.restated"


@FOLDS("MaxPool AveragePool LpPool Resize Upsample Einsum ConvTranspose PRelu")
def restate_sizes(b: Folder, op: OnnxOp) -> Replacement:
    """A Reshape that changes nothing gives the later ops their true shapes."""
    inputs = tuple(constant_facts(data) if (data := data_of(x)) else b.facts_of(x) for x in op.operands)
    old = Facts.of_type(op.results[0].type)
    if old is None or old.static_shape is not None or _RESTATED in op.attributes:
        return None
    if not can_infer(op, b.opset, inputs):
        return None
    try:
        shape = disputed_shape(op.op_type, b.opset, inputs, op.onnx_attributes)
    except CompileError:
        return None
    if shape is None or any(sizes.same(size, 0) for size in shape):
        return None
    target = b.constant([size if isinstance(size, int) else 0 for size in shape], DType.I64).ssa
    types = [tensor_type(dtype_of(x) or old.dtype, shape) for x in op.results]
    results = zip(remake(b, op, op.operands, None, None, **{_RESTATED: True}), types)
    return [b.add(onnx.op_class("Reshape").make([x, target], [type])).result for x, type in results]
