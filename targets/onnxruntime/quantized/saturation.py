"""Products of u8 and i8, which x86 without VNNI adds in pairs, in an i16 that saturates."""

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import Replacement, data_of, number_of, operand, producer, remake
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from ...legalizer import Legalizer
from ...target import Workarounds
from .grids import as_move, dequantized
from .layers import has_integer_kernel
from .unsigned import shifted, shifted_zero, unsigned_real

SATURATION = Workarounds()

_PRODUCTS = ("onnx.Conv", "onnx.Gemm", "onnx.MatMul")


def _largest_level(levels: SSAValue) -> int:
    while move := as_move(levels):
        levels = move.operands[0]
    clip = producer(levels, "Clip")
    largest = number_of(operand(clip, 2)) if clip else None
    return 255 if largest is None else largest


def _is_safe(op: OnnxOp, x: SSAValue, zero: SSAValue | None, weight: SSAValue) -> bool:
    if dtype_of(x) is not DType.U8 or dtype_of(weight) is DType.U8:
        return dtype_of(x) is DType.U8
    if op.op_type == "Conv" and (shape_of(weight) or ())[:2] == (op.get("group", 1), 1):
        return True  # The kernels for depthwise convolutions widen first.
    largest = _largest_level(x)
    if op.op_type.startswith("Conv") and zero is not None:  # It pads with the zero point.
        largest = max(largest, 255 if number_of(zero) is None else number_of(zero))
    most = 2**14 // max(largest, 1)
    if most >= 128 or (data := data_of(weight)) is None:
        return most >= 128
    parts = (np.frombuffer(chunk, np.int8) for chunk in data.chunks())
    return all(
        -most <= int(part.min(initial=0)) and int(part.max(initial=0)) * largest < 2**14 for part in parts
    )


@SATURATION("Conv Gemm MatMul", seen_in="1.19 1.20 1.24 1.32")
def saturating_fusion(b: Legalizer, op: OnnxOp) -> Replacement:
    """On x86 without VNNI, the kernels that it fuses for i8 weights saturate. Those for u8 do not."""
    x, weight = map(dequantized, op.operands[:2])
    if not x or not weight or not has_integer_kernel(op) or _is_safe(op, x.levels, x.zero, weight.levels):
        return None
    is_shared = any(use.operation.name not in _PRODUCTS for use in weight.op.result.uses)
    factors = unsigned_real(b, x), unsigned_real(b, weight, is_shared=is_shared)
    return remake(b, op, [*factors, *op.operands[2:]])


@SATURATION("MatMulInteger ConvInteger", seen_in="1.19 1.20 1.24 1.32")
def saturating_product(b: Legalizer, op: OnnxOp) -> Replacement:
    """On x86 without VNNI, it saturates for u8 times i8."""
    factors, zeros = [*op.operands[:2]], [operand(op, 2), operand(op, 3)]
    if _is_safe(op, factors[0], zeros[0], factors[1]):
        return None
    for position, x in enumerate(factors):
        if dtype_of(x) is DType.I8:
            factors[position] = shifted(b, x, is_shared=not x.has_one_use())
            zeros[position] = shifted_zero(b, zeros[position])
    return remake(b, op, [*factors, *zeros] if zeros[1] else [*factors, zeros[0]])
