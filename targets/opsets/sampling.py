"""GridSample as gathers: it came in opset 16, and for other than two spatial dimensions in opset 20."""

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Size, Value
from ...dialects.onnx.matching import Replacement, Rules
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer

SAMPLING = Rules()

_CUBIC = -0.75


@SAMPLING("GridSample")
def grid_sample(b: Legalizer, op: OnnxOp) -> Replacement:
    is_planar = len(shape_of(op.operands[0]) or ()) == 4
    if b.target_opset >= 20 or (b.has(op) and is_planar and dtype_of(op.result) is not DType.F64):
        return None
    return sampled_by_gathers(b, op)


def sampled_by_gathers(b: Legalizer, op: OnnxOp) -> Replacement:
    image, grid = b.inputs(op)
    dtype = DType.F64 if image.dtype is DType.F64 else DType.F32
    batch, channels, *extents = b.sizes(image)
    points = b.product(b.sizes(grid)[1:-1])
    coordinates = b.reshape(b.cast(grid, dtype), [batch, 1, points, len(extents)])
    # The last axis lists the pixels that a point mixes. Outside the image their position is negative.
    positions, weights, taps = b.constant([0]), b.constant([1], dtype), 1
    for axis, extent in enumerate(extents):
        pixels, shares = _along_axis(b, op, b.Gather(coordinates, [-1 - axis], axis=3), extent)
        outer, inner = b.Unsqueeze(positions, [-1]), b.Unsqueeze(pixels, [-2])
        taps = taps * b.size(pixels, -1)
        shape = [batch, 1, points, taps]
        positions = b.reshape(b.Where(inner < 0, -1, outer * extent + inner), shape)
        weights = b.reshape(b.Unsqueeze(weights, [-1]) * b.Unsqueeze(shares, [-2]), shape)
    flat = b.reshape(b.cast(image, dtype), [batch, channels, b.product(extents)])
    indices = b.expand(b.reshape(b.Max(positions, 0), [batch, 1, points * taps]), [1, channels, 1])
    samples = b.reshape(b.GatherElements(flat, indices, axis=2), [batch, channels, points, taps])
    mixed = b.ReduceSum(b.Where(positions < 0, 0, samples * weights), [3], keepdims=0)
    return [b.cast(b.reshape(mixed, [batch, channels, *b.sizes(grid)[1:-1]]), image.dtype)]


def _along_axis(b: Legalizer, op: OnnxOp, coordinate: Value, extent: Size) -> tuple[Value, Value]:
    """The pixels around each coordinate, or -1 for those outside, and the share of each."""
    size, aligned = b.cast(extent, coordinate.dtype), op.get("align_corners", 0)
    mode, padding = op.get("mode", "linear").removeprefix("bi"), op.get("padding_mode", "zeros")
    low, span = (0, size - 1) if aligned else (-0.5, size)

    def pad(place: Value) -> Value:
        if padding == "reflection":
            period = b.Max(span * 2, 1)
            phase = b.Mod(b.Abs(place - low), period, fmod=1)
            place = b.Min(phase, period - phase) + low
        return place if padding == "zeros" else b.Clip(place, 0, size - 1)

    place = (coordinate + 1) * span * 0.5 + low
    if mode == "nearest":
        pixels, shares = b.Round(pad(place)), b.full_like(place, 1)
    else:
        place = pad(place) if mode == "linear" else place
        pixels = b.Floor(place) + b.constant([0, 1] if mode == "linear" else [-1, 0, 1, 2], place.dtype)
        distance = b.Abs(pixels - place)
        near = (distance * (_CUBIC + 2) - (_CUBIC + 3)) * distance * distance + 1
        far = (((distance - 5) * distance + 8) * distance - 4) * _CUBIC
        pixels, shares = pad(pixels), 1 - distance if mode == "linear" else b.Where(distance <= 1, near, far)
    return b.cast(b.Where((pixels >= 0) & (pixels < size), pixels, -1), DType.I64), shares
