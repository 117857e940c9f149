"""Random numbers. ONNX Runtime draws them only in f32 and f64, and from opset 22 only in Dropout."""

import math
import random
from typing import cast

import numpy as np
from xdsl.ir import Operation

from ...dialects.onnx import RANDOM, OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, Rules, remake
from ...ir.rewriting import ops_below
from ...ir.types import dtype_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds

RANDOMNESS = Rules()
RANDOM_REPAIRS = Workarounds()


@RANDOM_REPAIRS(" ".join(RANDOM), seen_in="1.19 1.20 1.24 1.32")
def equal_draws(b: Legalizer, op: OnnxOp) -> Replacement:
    """It seeds a node by its position in its own graph, so nodes in two graphs may draw the same numbers."""
    in_subgraph = isinstance(op.parent_op(), OnnxOp)
    if not in_subgraph or "seed" in op.attributes or b.kernels.lacks(op.op_type, b.target_opset):
        return None
    ops = ops_below(cast(Operation, op.get_toplevel_object()))
    draws = [each for each in ops if isinstance(each, OnnxOp) and each.op_type in RANDOM]
    seeds = [each.get("seed") for each in draws if "seed" in each.attributes]
    if all(each.parent is op.parent or "seed" in each.attributes for each in draws):
        return None
    # Small seeds, or those in a simple ratio, give related numbers.
    return remake(b, op, op.operands, seed=float(random.Random(sum(seeds)).getrandbits(24)))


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
