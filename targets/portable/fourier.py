"""DFT in its plainest form: a batch of signals, and the whole spectrum."""

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value, dim_of
from ...dialects.onnx.matching import Replacement, number_of, operand
from ...ir.types import shape_of
from ..legalizer import Legalizer
from ..target import Workarounds

FOURIER = Workarounds()


def transformed_axis(op: OnnxOp) -> int | None:
    """The axis of a DFT, from 0, if it is known."""
    shape, given = shape_of(op.operands[0]), operand(op, 2)
    axis: int | None = op.get("axis", -2) if given is None else number_of(given)
    return axis % len(shape) if shape and axis is not None else None


@FOURIER("DFT", seen_in="OpenVINO")
def plain_transform(b: Legalizer, op: OnnxOp) -> Replacement:
    """It transforms axis 1, whichever is asked for, and gives a one-sided spectrum an axis too many."""
    axis, is_half = transformed_axis(op), op.get("onesided")
    if not b.has(op) or axis is None or (is_half and op.get("inverse")):
        return None
    x, length = b.inputs(op)[0], b.optional(op, 1)
    if (x.rank, axis) == (3, 1) and not is_half:
        return None
    signals = b.move_axis(x, axis, -2)
    *batch, points, parts = b.sizes(signals)
    rows = b.reshape(signals, [b.product(batch), points, parts])
    count = points if length is None else length
    spectra: Value = b.refine(
        b.DFT(rows, length, inverse=op.get("inverse")), (rows.shape[0], dim_of(count), 2)
    )
    bins = count // 2 + 1 if is_half else count
    return [b.move_axis(b.reshape(b.slice(spectra, 1, 0, bins), [*batch, bins, 2]), -2, axis)]
