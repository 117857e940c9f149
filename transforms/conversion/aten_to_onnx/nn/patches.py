"""`unfold` and `fold`: an image as columns of patches, and back."""

from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .layers import per_axis, require_spatial, with_sizes
from .windows import sliding_windows


@lowers("aten.im2col")
def im2col(
    b: OnnxBuilder,
    x: Value,
    kernel_size: list[Size],
    dilation: list[Size],
    padding: list[Size],
    stride: list[Size],
) -> Value:
    require_spatial(x, 2)
    rows, columns = sliding_windows(2, kernel_size, stride, padding, dilation)
    *batch, channels, height, width = b.sizes(x)
    first = x.rank - 2
    y = b.Pad(x, [*[0] * first, rows.before, columns.before] * 2) if any(pad != 0 for pad in padding) else x
    for axis, window, size in (first + 1, columns, width), (first, rows, height):
        y = b.Gather(y, b.Transpose(window.positions(b, size) + window.before), axis=axis)
    y = b.move_axis(y, -2, -3)
    patches = rows.places(height) * columns.places(width)
    return b.reshape(y, [*batch, channels * (rows.kernel * columns.kernel), patches])


@lowers("aten.col2im")
def col2im(
    b: OnnxBuilder,
    x: Value,
    output_size: list[Size],
    kernel_size: list[int],
    dilation: list[int],
    padding: list[int],
    stride: list[int],
) -> Value:
    require_spatial(x, 1)
    rows, columns = windows = sliding_windows(2, kernel_size, stride, padding, dilation)
    height, width = per_axis(output_size, 2, "output_size")
    area, patches = rows.kernel * columns.kernel, dim_of(rows.places(height) * columns.places(width))
    if sizes.differ(sizes.mod(x.shape[-2], dim_of(area)), 0) or sizes.differ(x.shape[-1], patches):
        raise invalid(f"expected {patches} patches of {area} elements a channel, found {x.facts.info}")
    kernel, strides, pads, _, dilations = zip(*windows)
    missing = [0] * (3 - x.rank)
    summed = b.unsqueeze(b.cast(x, DType.F32) if x.dtype is DType.BOOL else x, missing)
    y = b.Col2Im(summed, [height, width], kernel, strides=strides, pads=pads * 2, dilations=dilations)
    y = with_sizes(b, y, [b.size(x, -2) // area, height, width])
    return b.cast(b.squeeze(y, missing), x.dtype)
