"""Max and average pooling, with fixed, adaptive and fractional windows, and unpooling."""

from collections.abc import Sequence

from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import widen_half
from .layers import at_least, batched, per_axis, require_spatial, total, trailing, widened, with_sizes
from .windows import Window, sliding_windows, window_attributes


def _windows(
    b: OnnxBuilder,
    x: Value,
    count: int,
    kernel_size: list[Size],
    stride: list[Size],
    padding: list[Size],
    dilation: list[Size],
    ceil_mode: bool,
) -> list[Window]:
    require_spatial(x, count)
    windows = sliding_windows(count, kernel_size, stride or kernel_size, padding, dilation)
    if any(sizes.at_most(dim_of(window.extent + 1), dim_of(2 * window.before)) for window in windows):
        raise invalid("the padding is more than half of the kernel")
    return [w.rounded_up(b, size) for w, size in zip(windows, x.shape[-count:])] if ceil_mode else windows


def _is_global(x: Value, windows: Sequence[Window]) -> bool:
    return all(map(Window.covers, windows, x.shape[-len(windows) :]))


def _even_windows(x: Value, output_size: Sequence[Size]) -> list[Window] | None:
    """The fixed windows that an adaptive pooling comes to, if each output size divides the input's."""
    windows: list[Window] = []
    for size, count in zip(x.shape[-len(output_size) :], map(dim_of, output_size)):
        if not (isinstance(size, int) and isinstance(count, int) and size and count) or size % count:
            return None
        windows.append(Window(size // count, size // count, 0, 0))
    return windows


def _adaptive_positions(b: OnnxBuilder, size: Size, count: Size) -> tuple[Value, Value, Value]:
    """[window, element] positions, enough for the longest window, and each one's [window, 1] bounds."""
    index, parts = trailing(b, b.arange(count), 1), b.maximum(count, 1)
    longest = b.minimum(size, (size + 2 * parts - 2) // parts)
    starts = index * size / parts
    return starts + b.arange(longest), starts, ((index + 1) * size + (parts - 1)) / parts


def _first_maximum(b: OnnxBuilder, x: Value) -> Value:
    """The position of the maximum along the last axis, which is kept. As in PyTorch, the last NaN wins."""
    position = b.ArgMax(x, axis=x.rank - 1)
    if not x.dtype.is_float:
        return position
    is_nan = b.cast(b.IsNaN(x), DType.I32)
    last_nan = b.ArgMax(is_nan, axis=x.rank - 1, select_last_index=1)
    return b.Where(b.GatherElements(is_nan, last_nan, axis=-1) > 0, last_nan, position)


def _gathered_max(b: OnnxBuilder, x: Value, positions: Sequence[Value]) -> tuple[Value, Value]:
    """Maxima and their flat indices, for any windows: each axis has [..., window, element] positions."""
    count, shape = len(positions), b.sizes(x)
    outer, spatial = shape[:-count], shape[-count:]
    flat = b.constant(0)
    for axis, (size, each) in enumerate(zip(spatial, positions)):
        others = [each.rank - 2 + i for i in range(2 * count) if i % count != axis]
        flat = flat * size + b.unsqueeze(each, others)
    counts, elements = ([b.size(each, axis) for each in positions] for axis in (-2, -1))
    shape = [*outer, *counts, b.product(elements)]
    flat = b.reshape(b.expand(flat, [*outer, *counts, *elements]), [*outer, b.product(shape[len(outer) :])])
    values = b.reshape(b.GatherElements(b.reshape(x, [*outer, b.product(spatial)]), flat, axis=-1), shape)
    best = _first_maximum(b, values)
    maxima, indices = (
        b.squeeze(b.GatherElements(each, best, axis=-1), [x.rank])
        for each in (values, b.reshape(flat, shape))
    )
    return maxima, indices


def max_pool(b: OnnxBuilder, x: Value, windows: Sequence[Window]) -> tuple[Value, Value]:
    """The maxima, and their indices within each channel."""
    count, spatial = len(windows), b.sizes(x)[-len(windows) :]
    if x.dtype.is_float and (attributes := window_attributes(b, windows)):
        # Two nodes, since one that gives indices is several times slower, and they are seldom used.
        maxima = batched(b, x, count, lambda x: b.MaxPool(x, **attributes))
        indices = batched(b, x, count, lambda x: b.several("MaxPool", 2, x, **attributes)[1])
        return maxima, indices % b.product(spatial)
    maxima, indices = _max_without_kernel(b, x, windows)
    if x.dtype in (DType.U8, DType.I8) and (attributes := window_attributes(b, windows)):
        # Not the indices: MaxPool finds none in a window that holds only the least integer.
        maxima = batched(b, x, count, lambda x: b.MaxPool(x, **attributes))
    return maxima, indices


def _max_without_kernel(b: OnnxBuilder, x: Value, windows: Sequence[Window]) -> tuple[Value, Value]:
    count, spatial = len(windows), b.sizes(x)[-len(windows) :]
    if _is_global(x, windows):
        return adaptive_max_pool(b, x, [1] * count)
    inside: list[Value] = []
    for window, size in zip(windows, spatial):
        # An element in the padding repeats the nearest one of its window.
        each, step = window.positions(b, size), window.dilation
        inside.append(b.Min(b.Max(each, each % step), (size - 1) - ((size - 1) - each) % step))
    return _gathered_max(b, x, inside)


def _window_sums(b: OnnxBuilder, x: Value, axis: int, positions: Value, inside: Value) -> Value:
    values = b.Gather(x, b.Where(inside, positions, 0), axis=axis)
    return total(b, b.Where(trailing(b, inside, x.rank - 1 - axis), values, 0), [axis + 1])


def _gathered_average(
    b: OnnxBuilder, x: Value, windows: Sequence[Window], count_include_pad: bool, divisor: int | None
) -> Value:
    """For what AveragePool does not take. Integers are summed exactly, and their mean is truncated."""
    counts = b.constant(1, x.dtype)
    for axis, window in enumerate(windows, x.rank - len(windows)):
        size = b.size(x, axis)
        positions = window.positions(b, size)
        inside = (positions >= 0) & (positions < size)
        counted = positions < size + window.before if count_include_pad else inside
        counts = trailing(b, counts, 1) * total(b, b.cast(counted, x.dtype), [1])
        x = _window_sums(b, x, axis, positions, inside)
    return x / (divisor or counts)


def average_pool(
    b: OnnxBuilder, x: Value, windows: Sequence[Window], count_include_pad: bool, divisor: int | None = None
) -> Value:
    """Of the padding at the end, only as much as there is at the start ever counts."""
    attributes = window_attributes(b, windows)
    if attributes is None and x.dtype.is_float and divisor is None and _is_global(x, windows):
        return adaptive_average_pool(b, x, [1] * len(windows))
    if attributes is None or not x.dtype.is_float or b.target.lacks_f64("AveragePool", x.dtype):
        return b.cast(_gathered_average(b, widen_half(b, x), windows, count_include_pad, divisor), x.dtype)
    include = divisor is not None or (count_include_pad and any(window.before for window in windows))
    y = batched(b, x, len(windows), lambda x: b.AveragePool(x, count_include_pad=include, **attributes))
    if divisor is not None:
        return y * (b.product([window.kernel for window in windows]) / divisor)
    for axis, window in enumerate(windows, x.rank - len(windows)):
        if include and window.after != window.before:  # The last window may overhang the padding that counts.
            left = b.size(x, axis) + 2 * window.before - b.arange(b.size(y, axis)) * window.stride
            factors = window.kernel / b.cast(b.Min(left, window.kernel), x.dtype)
            y = b.refine_like(y * trailing(b, factors, x.rank - 1 - axis), y)
    return y


def adaptive_average_pool(b: OnnxBuilder, x: Value, output_size: Sequence[Size]) -> Value:
    count, wide = len(output_size), widened(b, x)
    if all(dim_of(size) == 1 for size in output_size):
        return batched(b, x, count, b.GlobalAveragePool)
    if windows := _even_windows(x, output_size):
        return x if all(window.kernel == 1 for window in windows) else average_pool(b, x, windows, False)
    for axis, wanted in enumerate(output_size, x.rank - count):
        if dim_of(wanted) == 1:
            wide = b.ReduceMean(wide, [axis])
        elif not sizes.same(dim_of(wanted), x.shape[axis]):
            positions, starts, ends = _adaptive_positions(b, b.size(x, axis), wanted)
            lengths = b.cast(b.squeeze(ends - starts, [1]), wide.dtype)
            sums = _window_sums(b, wide, axis, positions, positions < ends)
            wide = sums / trailing(b, lengths, x.rank - 1 - axis)
    return b.cast(with_sizes(b, wide, output_size), x.dtype)


def adaptive_max_pool(b: OnnxBuilder, x: Value, output_size: Sequence[Size]) -> tuple[Value, Value]:
    if x.dtype.is_float and (windows := _even_windows(x, output_size)):
        return max_pool(b, x, windows)
    spatial = b.sizes(x)[-len(output_size) :]
    bounds = [_adaptive_positions(b, size, wanted) for size, wanted in zip(spatial, output_size)]
    maxima, indices = _gathered_max(b, x, [b.Min(positions, ends - 1) for positions, _, ends in bounds])
    if all(dim_of(size) == 1 for size in output_size):
        maxima = b.call("aten.amax", x, list(range(-len(output_size), 0)), True)
    return with_sizes(b, maxima, output_size), with_sizes(b, indices, output_size)


def _output_size(b: OnnxBuilder, x: Value, count: int, output_size: list[Size] | Value) -> list[Size]:
    require_spatial(x, count)
    if isinstance(output_size, Value):
        return [b.Gather(output_size, axis) for axis in range(count)]
    at_least(0, output_size=output_size)
    return per_axis(output_size, count, "output_size")


def _register_max(name: str, count: int) -> None:
    @lowers(name)
    def maximum(
        b: OnnxBuilder,
        x: Value,
        kernel_size: list[Size],
        stride: list[Size],
        padding: list[Size],
        dilation: list[Size],
        ceil_mode: bool,
    ) -> Value | tuple[Value, Value]:
        both = max_pool(b, x, _windows(b, x, count, kernel_size, stride, padding, dilation, ceil_mode))
        return both if name.endswith("indices") else both[0]


def _register_average(count: int) -> None:
    @lowers(f"aten.avg_pool{count}d")
    def average(
        b: OnnxBuilder,
        x: Value,
        kernel_size: list[Size],
        stride: list[Size],
        padding: list[Size],
        ceil_mode: bool,
        count_include_pad: bool,
        divisor_override: int | None = None,
    ) -> Value:
        if divisor_override == 0:
            raise invalid("'divisor_override' must not be 0")
        windows = _windows(b, x, count, kernel_size, stride, padding, [1], ceil_mode)
        return average_pool(b, x, windows, count_include_pad, divisor_override)


def _register_adaptive(count: int) -> None:
    @lowers(f"aten.adaptive_avg_pool{count}d", *[f"aten._adaptive_avg_pool{count}d"] * (count > 1))
    def average(b: OnnxBuilder, x: Value, output_size: list[Size] | Value) -> Value:
        return adaptive_average_pool(b, x, _output_size(b, x, count, output_size))

    @lowers(f"aten.adaptive_max_pool{count}d")
    def maximum(b: OnnxBuilder, x: Value, output_size: list[Size] | Value) -> tuple[Value, Value]:
        return adaptive_max_pool(b, x, _output_size(b, x, count, output_size))


for _count in (1, 2, 3):
    _register_max(f"aten.max_pool{_count}d", _count)
    _register_max(f"aten.max_pool{_count}d_with_indices", _count)
    _register_average(_count)
    _register_adaptive(_count)


@lowers("aten.fractional_max_pool2d", "aten.fractional_max_pool3d")
def fractional_max_pool(
    b: OnnxBuilder, x: Value, kernel_size: list[int], output_size: list[Size], random_samples: Value
) -> tuple[Value, Value]:
    count = len(output_size)
    require_spatial(x, count)
    samples = random_samples if x.rank == count + 2 else b.Gather(random_samples, 0)
    positions: list[Value] = []
    for axis, (kernel, wanted) in enumerate(zip(per_axis(kernel_size, count, "kernel_size"), output_size)):
        sample = b.Gather(samples, [1 - axis if count == 2 else axis], axis=-1)  # In 2-D, width comes first.
        index, last = b.arange(wanted), b.size(x, axis - count) - kernel
        step = b.cast(last, x.dtype) / b.cast(b.maximum(wanted - 1, 1), x.dtype)
        starts = b.cast((b.cast(index, x.dtype) + sample) * step, DType.I64) - b.cast(
            sample * step, DType.I64
        )
        positions.append(trailing(b, b.Where(index < wanted - 1, starts, last), 1) + b.arange(kernel))
    return _gathered_max(b, x, positions)


@lowers("aten.max_unpool2d", "aten.max_unpool3d")
def max_unpool(
    b: OnnxBuilder,
    x: Value,
    indices: Value,
    output_size: list[Size],
    stride: list[Size] | None = None,
    padding: list[Size] | None = None,
) -> Value:
    """The stride and the padding have already gone into the output size."""
    require_spatial(x, len(output_size))
    outer, spatial = b.sizes(x)[: -len(output_size)], b.sizes(x)[-len(output_size) :]
    flat_indices, flat = (b.reshape(each, [*outer, b.product(spatial)]) for each in (indices, x))
    zeros = b.full([*outer, b.product(output_size)], 0, x.dtype)
    return b.reshape(b.ScatterElements(zeros, flat_indices, flat, axis=-1), [*outer, *output_size])
