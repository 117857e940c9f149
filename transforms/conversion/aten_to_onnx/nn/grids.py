"""Sampling an image at a grid of coordinates, and the grids of affine maps."""

import math

from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import in_f32
from .layers import trailing

# In the order of PyTorch's numbers.
_MODES = ("linear", "nearest", "cubic")
_PADDINGS = ("zeros", "border", "reflection")
_FAR_OUTSIDE = 1000
_TAME = 1e12  # Times any size, this still fits an i64.


@lowers("aten.grid_sampler", "aten.grid_sampler_2d", "aten.grid_sampler_3d")
@in_f32
def grid_sampler(
    b: OnnxBuilder, x: Value, grid: Value, interpolation_mode: int, padding_mode: int, align_corners: bool
) -> Value:
    fits = x.rank == grid.rank and x.rank in (4, 5) and x.dtype is grid.dtype
    if not fits or sizes.differ(grid.shape[-1], x.rank - 2) or sizes.differ(x.shape[0], grid.shape[0]):
        raise invalid(f"the grid {grid.facts.info} does not fit the input {x.facts.info}")
    if interpolation_mode not in range(3 if x.rank == 4 else 2) or padding_mode not in range(3):
        raise invalid(f"there is no such mode of interpolation or padding for {x.facts.info}")
    mode, padding = _MODES[interpolation_mode], _PADDINGS[padding_mode]

    def sample(grid: Value) -> list[Value]:
        return [b.GridSample(x, grid, mode=mode, padding_mode=padding, align_corners=align_corners)]

    def sample_anywhere() -> list[Value]:
        """ONNX says nothing of inf and NaN. PyTorch's kernels for images and volumes each have their way."""
        is_finite, edge = b.Abs(grid) < math.inf, -1 if x.rank == 4 else 1
        if padding == "zeros":
            (y,) = sample(b.Where(b.Abs(grid) < _FAR_OUTSIDE, grid, _FAR_OUTSIDE))
        else:
            (y,) = sample(b.Where(~b.IsNaN(grid) if padding == "border" else is_finite, grid, edge))
        gives_nan = mode == "cubic" or (mode, padding, x.rank) == ("linear", "zeros", 4)
        if not gives_nan and padding != "zeros":
            return [y]
        is_defined = b.unsqueeze(b.ReduceMin(is_finite, [-1], keepdims=0), [1])
        return [b.refine_like(b.Where(is_defined, y, math.nan if gives_nan else 0), y)]

    return b.branch(b.ReduceL1(grid, keepdims=0) < _TAME, lambda: sample(grid), sample_anywhere)[0]


@lowers("aten.affine_grid_generator")
@in_f32
def affine_grid(b: OnnxBuilder, theta: Value, size: list[Size], align_corners: bool) -> Value:
    """A matrix product: ONNX's AffineGrid needs opset 20, and differs on axes of size 1."""
    count = len(size) - 2
    if count not in (2, 3) or theta.rank != 3 or any(map(sizes.differ, theta.shape[1:], (count, count + 1))):
        shape = sizes.shape_text(tuple(map(dim_of, size)))
        raise invalid(f"the matrices {theta.facts.info} do not fit the size {shape}")
    batch, spatial = b.size(theta, 0), size[2:]
    coordinates = [b.constant(1, theta.dtype)]
    for axis, length in enumerate(spatial):
        span = b.maximum(length - 1, 1) if align_corners else length
        line = b.cast(2 * b.arange(length) - (length - 1), theta.dtype) / b.cast(span, theta.dtype)
        coordinates.insert(0, trailing(b, line, count - axis))
    points = b.concat([b.expand(each, [*spatial, 1]) for each in coordinates], -1)
    moved = b.MatMul(b.reshape(points, [b.product(spatial), count + 1]), b.move_axis(theta, 1, 2))
    return b.reshape(moved, [batch, *spatial, count])
