"""Windows that slide along an axis, as in pooling and `unfold`."""

from collections.abc import Sequence
from typing import NamedTuple

from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from .....targets.onnxruntime.avoided import WIDE_PADS
from ..calling import OnnxBuilder
from .layers import at_least, per_axis, trailing


class Window(NamedTuple):
    """How a window slides along one axis, with the padding at its two ends."""

    kernel: Size
    stride: Size
    before: Size
    after: Size
    dilation: Size = 1

    @property
    def extent(self) -> Size:
        return (self.kernel - 1) * self.dilation + 1

    def covers(self, size: sizes.Dim) -> bool:
        """Whether the only window is the whole axis."""
        return sizes.same(dim_of(self.kernel), size) and (self.before, self.after, self.dilation) == (0, 0, 1)

    def places(self, size: Size) -> Size:
        count = (size + (self.before + self.after - self.extent + self.stride)) // self.stride
        if sizes.at_most(dim_of(count), 0):
            raise invalid(f"an input of size {dim_of(size)} is smaller than the kernel")
        return count

    def rounded_up(self, b: OnnxBuilder, size: sizes.Dim) -> "Window":
        """`ceil_mode` as more padding at the end, where no window may start.

        ONNX's attribute is of no use: before opset 22 it counts such windows.
        """
        after = b.minimum(self.after + self.stride - 1, self.extent - 1)
        if isinstance(size, int):
            after -= (size + self.before + after - self.extent) % self.stride
        return self._replace(after=b.maximum(after, self.after))

    def positions(self, b: OnnxBuilder, size: Size) -> Value:
        """[window, element]: where each element lies in the input. Those in the padding are out of range."""
        starts = b.arange(self.places(size)) * self.stride - self.before
        return trailing(b, starts, 1) + b.arange(self.kernel) * self.dilation


def sliding_windows(
    count: int,
    kernel_size: Sequence[Size],
    stride: Sequence[Size],
    padding: Sequence[Size],
    dilation: Sequence[Size],
) -> list[Window]:
    """PyTorch's arguments as one window for each of `count` axes."""
    at_least(1, kernel_size=kernel_size, stride=stride, dilation=dilation)
    at_least(0, padding=padding)
    kernel, strides = per_axis(kernel_size, count, "kernel_size"), per_axis(stride, count, "stride")
    pads = per_axis(padding, count, "padding")
    return list(map(Window, kernel, strides, pads, pads, per_axis(dilation, count, "dilation")))


def window_attributes(b: OnnxBuilder, windows: Sequence[Window]) -> dict[str, Sequence[int] | None] | None:
    """The attributes of ONNX's pooling ops, if the windows are known and the target takes them."""
    kernel, strides, before, after, dilations = zip(*windows)
    if any(isinstance(each, Value) for window in windows for each in window):
        return None
    if WIDE_PADS in b.target.avoided and any(pad >= size for pad, size in zip(before + after, kernel * 2)):
        return None
    dilated = dilations if max(dilations) > 1 else None
    return {"kernel_shape": kernel, "strides": strides, "pads": before + after, "dilations": dilated}
