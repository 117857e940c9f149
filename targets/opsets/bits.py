"""BitCast, which arrives in opset 26, and masks before there are bitwise operators."""

import numpy as np

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, Rules, number_of
from ...ir.types import shape_of
from ...support.dtypes import DIGITS, DType, top_exponent
from ..legalizer import Legalizer, first_opset, needs_opset

BITS = Rules()


@BITS("BitwiseAnd")
def low_bits(b: Legalizer, op: OnnxOp) -> Replacement:
    """The general formula takes a number for each bit, which is too much for a packed weight."""
    for x, mask in () if b.has(op) else (op.operands, op.operands[::-1]):
        ones = number_of(mask) if shape_of(mask) == () else None
        if ones and 0 < ones < np.iinfo(b.wrap(x).dtype.numpy).max and not ones & (ones + 1):
            return [b.wrap(x) % (ones + 1)]
    return None


@BITS("BitCast")
def bit_cast(b: Legalizer, op: OnnxOp) -> Replacement:
    (x,), dtype = b.inputs(op), b.wrap(op.result).dtype
    if b.has(op):
        return None
    if not x.dtype.is_integer or not (dtype.is_integer or dtype.is_float):
        # Arithmetic cannot tell one NaN from another.
        raise needs_opset(first_opset("BitCast"), f"reading the bits of {x.dtype} as {dtype}")
    return [b.cast(x, dtype) if dtype.is_integer else _float_of_bits(b, x, dtype)]


def _float_of_bits(b: Legalizer, x: Value, dtype: DType) -> Value:
    """The significand times a power of two, both of which the float type holds exactly."""
    wide, top, unit = DType.F64, top_exponent(dtype), 1 << (DIGITS[dtype] - 1)
    bits = b.cast(b.cast(x, DType.named(f"i{8 * dtype.itemsize}")), DType.I64)
    fraction = bits % unit
    field = ((bits - fraction) / unit) % (2 * top)
    significand = b.cast(b.Where(field > 0, fraction + unit, fraction), wide) / float(unit)
    powers = np.append(np.ldexp(1.0, np.maximum(np.arange(2 * top - 1), 1) - (top - 1)), np.inf)
    magnitude = significand * b.Gather(powers, field)
    is_nan = b.Equal(field, 2 * top - 1) & (fraction > 0)
    sign = b.Where(is_nan, np.nan, b.Where(bits < 0, b.constant(-1, wide), 1))
    return b.cast(magnitude * sign, dtype)
