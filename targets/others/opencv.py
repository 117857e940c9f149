"""OpenCV's dnn module. Faults were tried on 5.1."""

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.matching import Replacement, remake
from ...ir import sizes
from ...ir.types import shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..onnxruntime import CPU
from ..onnxruntime.long_sums import LONG_SUMS
from ..target import GUARDED, Workarounds
from .shared import SEQUENCES, by_comparison, keeping_nan, refuse_loop, wrapped_first

SPELLINGS = Workarounds()


@SPELLINGS("Loop", seen_in="OpenCV")
def unreliable_loop(b: Legalizer, op: OnnxOp) -> Replacement:
    """Most fail, and some give wrong values. The model is refused."""
    return refuse_loop(b)


@SPELLINGS("IsNaN IsInf", seen_in="OpenCV")
def tested_scalar(b: Legalizer, op: OnnxOp) -> Replacement:
    """They are wrong for a scalar, and become comparisons."""
    return None if shape_of(op.result) else by_comparison(b, op)


@SPELLINGS("Max Min", seen_in="OpenCV")
def ignored_nan(b: Legalizer, op: OnnxOp) -> Replacement:
    """They ignore NaN, and become a Where."""
    return keeping_nan(b, op)


@SPELLINGS("Cast", seen_in="OpenCV")
def saturating_cast(b: Legalizer, op: OnnxOp) -> Replacement:
    """It saturates where narrow integers should wrap around. The remainder is taken first."""
    return wrapped_first(b, op)


@SPELLINGS("ScatterElements", seen_in="OpenCV")
def many_updates(b: Legalizer, op: OnnxOp) -> Replacement:
    """It takes no more updates along the axis than there are elements. The tensor is padded meanwhile."""
    x, indices, updates = b.inputs(op)
    axis: int = op.get("axis", 0)
    if GUARDED in op.attributes or None in (x.facts.shape, indices.facts.shape):
        return None
    if sizes.at_most(indices.shape[axis], x.shape[axis]):
        return None
    length, indices = b.size(x, axis), b.cast(indices, DType.I64)
    pads = [b.size(indices, axis) if i == x.rank + axis else 0 for i in range(2 * x.rank)]
    padded, places = b.Pad(x, b.vector(pads)), b.Where(indices < 0, indices + length, indices)
    (y,) = remake(b, op, [padded, places, updates], [padded.ssa.type], None, **{GUARDED: True})
    return [b.slice(b.wrap(y), axis, 0, length)]


# It runs If, but a branch keeps the sizes of its first run. So only the model's own branches remain.
OPENCV = CPU._replace(
    kernels=CPU.kernels.without("OpenCV", f"If Col2Im ReverseSequence RotaryEmbedding Trilu {SEQUENCES}"),
    guards=[LONG_SUMS],
    spellings=[*CPU.spellings, *SPELLINGS],
)
