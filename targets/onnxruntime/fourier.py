"""Fourier transforms of a length that is no power of two, as a convolution whose length is one.

ONNX Runtime does the same, but lets its angles grow with the square of the length. Here whole turns are taken
out in integers. Computing in f64 would mend it too, but many runtimes have no DFT of that type.
"""

import math

import numpy as np

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Size, Value, dim_of
from ...dialects.onnx.matching import Replacement, operand, remake
from ...ir import program
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..portable.fourier import transformed_axis
from ..target import GUARDED, Workarounds

FOURIER_REPAIRS = Workarounds()

_POWERS = 2 ** np.arange(31)
_DIGIT = 2**9


def _power_of_two(b: Legalizer, least: Size) -> Size:
    if isinstance(least, int):
        return 1 << (least - 1).bit_length()
    powers = b.constant(_POWERS)
    return b.ReduceMin(b.Where(powers < least, int(_POWERS[-1]), powers), keepdims=0)


def _chirp(b: Legalizer, places: Value, count: Size, sign: int) -> tuple[Value, Value]:
    """The two parts of exp(sign * pi * i * places**2 / count), each as a column."""
    period = count * 2  # The square is taken in two parts, for runtimes that compute i64 in i32.
    halves = (places / _DIGIT * places % period * _DIGIT + places % _DIGIT * places + count) % period - count
    angles = b.cast(b.unsqueeze(halves, [1]), DType.F32) / b.cast(count, DType.F32) * (sign * math.pi)
    return b.Cos(angles), b.Sin(angles)


def _times(b: Legalizer, pairs: Value, real: Value, imaginary: Value) -> Value:
    if pairs.shape[-1] == 1:
        return pairs * b.concat([real, imaginary], -1)
    return pairs * real + b.Gather(pairs, [1, 0], axis=2) * b.concat([-imaginary, imaginary], -1)


def _transform(b: Legalizer, pairs: Value, inverse: bool = False) -> Value:
    """For a length that is a power of two."""
    y = b.DFT(pairs, inverse=inverse or None)
    assert isinstance(y.ssa.owner, OnnxOp)
    program.put(y.ssa.owner, GUARDED, True)
    return b.refine(y, (*pairs.shape[:2], 2))


def _by_convolution(b: Legalizer, x: Value, count: Size, inverse: bool) -> Value:
    sign, length = 1 if inverse else -1, _power_of_two(b, count * 2 - 1)
    chirp, places = _chirp(b, b.arange(count), count, sign), b.arange(length)
    # The middle of the filter meets only the padding, so it may hold anything.
    taps = _chirp(b, b.Min(places, length - places), count, -sign)
    response = _transform(b, b.unsqueeze(b.concat(taps, 1), [0]))
    padded = b.Pad(_times(b, x, *chirp), b.vector([0, 0, 0, 0, length - count, 0]))
    spectrum = _transform(b, b.refine(padded, (x.shape[0], dim_of(length), 2)))
    product = _times(b, spectrum, *(b.slice(response, 2, part, part + 1) for part in (0, 1)))
    y = _times(b, b.slice(_transform(b, product, inverse=True), 1, 0, count), *chirp)
    return y / b.cast(count, DType.F32) if inverse else y


@FOURIER_REPAIRS("DFT", seen_in="1.19 1.20 1.24 1.32")
def inexact_dft(b: Legalizer, op: OnnxOp) -> Replacement:
    """At a length that is no power of two, its error in f32 grows with the length: to 3e-4 at 400."""
    if dtype_of(op.result) is not DType.F32:
        return None
    x, given, axis = b.inputs(op)[0], b.optional(op, 1), transformed_axis(op)
    count = given if given is not None or axis is None else b.size(x, axis)
    if count is not None and isinstance(known := dim_of(count), int) and known.bit_count() == 1:
        return None
    shape = shape_of(op.operands[0]) or ()
    is_plain = (len(shape), axis) == (3, 1) and shape[2:] in ((1,), (2,)) and not op.get("onesided")
    if count is None or operand(op, 1) is not None or not is_plain or not b.has(op):
        return [b.computed_in(DType.F64, op)]
    inverse, result = bool(op.get("inverse")), b.wrap(op.result)
    return b.branch(
        not isinstance(count, int) and b.Equal(_power_of_two(b, count), count),
        lambda: [b.wrap(remake(b, op, op.operands, None, None, **{GUARDED: True})[0])],
        lambda: [b.refine_like(_by_convolution(b, x, count, inverse), result)],
    )
