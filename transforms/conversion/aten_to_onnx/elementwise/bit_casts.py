"""Reading the bytes of a tensor as another element type.

BitCast keeps the width, so elements are cut up or joined as unsigned integers, the low byte first.
`onnx-fold` knows both spellings, and leaves no arithmetic where the tensor is a weight.
"""

from .....dialects.onnx.builder import Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers


@lowers("aten.view.dtype", "aten.view_copy.dtype")
def reinterpret(b: OnnxBuilder, x: Value, dtype: DType) -> Value:
    if x.dtype.itemsize == dtype.itemsize:
        return _bit_cast(b, x, dtype)
    if not x.rank:
        raise invalid(f"a 0-d tensor of {x.dtype} cannot be viewed as {dtype}, which has another width")
    resize = _cut if dtype.itemsize < x.dtype.itemsize else _join
    return _bit_cast(b, resize(b, _bit_cast(b, x, _unsigned(x.dtype)), _unsigned(dtype)), dtype)


def _unsigned(dtype: DType) -> DType:
    return DType.named(f"u{8 * dtype.itemsize}")


def _bit_cast(b: OnnxBuilder, x: Value, dtype: DType) -> Value:
    if x.dtype is dtype or DType.BOOL in (x.dtype, dtype):
        return b.cast(x, dtype)
    return b.refine_like(b.BitCast(x, to=dtype), x)


def _cut(b: OnnxBuilder, x: Value, narrow: DType) -> Value:
    *outer, last = b.sizes(x)
    shifts = range(0, 8 * x.dtype.itemsize, 8 * narrow.itemsize)
    parts = b.cast(b.BitShift(b.unsqueeze(x, [x.rank]), list(shifts), direction="RIGHT"), narrow)
    return b.reshape(parts, [*outer, last * len(shifts)])


def _join(b: OnnxBuilder, x: Value, wide: DType) -> Value:
    *outer, last = b.sizes(x)
    places = [1 << shift for shift in range(0, 8 * wide.itemsize, 8 * x.dtype.itemsize)]
    if isinstance(last, int) and last % len(places):
        raise invalid(
            f"a last axis of {last} elements of {x.dtype} does not fill {8 * wide.itemsize}-bit ones"
        )
    parts = b.reshape(x, [*outer, last // len(places), len(places)])
    return b.MatMul(b.cast(parts, wide), b.constant(places, wide))
