"""Random numbers. ONNX Runtime draws them only in f32 and f64, and from opset 22 only in Dropout."""

import math

import numpy as np

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, Rules
from ...ir.types import dtype_of
from ...support.dtypes import DType
from ..legalizer import Legalizer

RANDOMNESS = Rules()


@RANDOMNESS("RandomUniform RandomUniformLike RandomNormal RandomNormalLike")
def draw(b: Legalizer, op: OnnxOp) -> Replacement:
    dtype = dtype_of(op.result)
    if dtype in (DType.F16, DType.BF16):
        return [b.computed_in(DType.F32, op, dtype=DType.F32.onnx)]
    if dtype is None or not b.kernels.lacks(op.op_type, b.target_opset) or "seed" in op.attributes:
        return None
    shape = b.Shape(b.inputs(op)[0]) if op.operands else b.constant(op.get("shape"), DType.I64)
    first = _uniform(b, shape, dtype)
    if op.op_type.startswith("RandomUniform"):
        low = op.get("low", 0)
        return [first * (op.get("high", 1) - low) + low]
    normal = b.Sqrt(b.Log(1 - first) * -2) * b.Cos(_uniform(b, shape, dtype) * (2 * math.pi))
    return [normal * op.get("scale", 1) + op.get("mean", 0)]


def _uniform(b: Legalizer, shape: Value, dtype: DType) -> Value:
    """Numbers from 0 to below 1, each digit of which is a coin toss."""
    digits = np.finfo(dtype.numpy).nmant + 1
    coins = b.Expand(b.constant(1.0), b.Concat(shape, [digits], axis=0))
    _, heads = b.several("Dropout", 2, coins, b.constant(0.5), True)
    places = 0.5 ** np.arange(1, digits + 1)[:, None]
    return b.Squeeze(b.MatMul(b.cast(heads, dtype), places), [-1])
