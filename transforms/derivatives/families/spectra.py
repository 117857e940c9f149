"""Fourier transforms."""

from typing import Any

from ....dialects.aten.schema import Schema
from ....support.diagnostics import CompileError
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ...decompositions.pieces import trailing
from ..table import Gradients, derivative

_ADJOINT_NORMS = {None: "forward", "backward": "forward", "forward": "backward", "ortho": "ortho"}


def _resized(b: TorchBuilder, z: AtenValue, axis: int, size: AtenSize) -> AtenValue:
    """Cut, or filled up with zeros."""
    amounts = [*[0, 0] * (z.rank - axis), 0, size - b.size(z, axis)]
    return b.aten.view_as_complex(b.aten.contiguous(b.aten.constant_pad_nd(b.aten.view_as_real(z), amounts)))


@derivative(
    *(f"aten.fft_{kind}fft{count}" for kind in ("", "i", "r", "ir", "h", "ih") for count in ("", "2", "n")),
    complex_too=True,
    generic=True,
    broadcasts=False,
)
def fourier(b: TorchBuilder, grad: AtenValue, schema: Schema, given: dict[str, Any]) -> Gradients:
    """The transform in the other direction, of the whole spectrum."""
    kind, (x, lengths, dims, norm) = (
        schema.op_name.removeprefix("aten.fft_").partition("fft")[0],
        given.values(),
    )
    lengths, dims = ([each] if isinstance(each, int | AtenValue) else each for each in (lengths, dims))
    dims = range(-len(lengths or x.shape), 0) if dims is None else dims
    if not dims or not all(isinstance(dim, int) for dim in dims):
        raise CompileError("its derivative needs axes that are known when converting")
    *_, last = axes = [x.axis(dim) for dim in dims]
    if kind in ("r", "ih"):  # It has left out the redundant half.
        grad = _resized(b, grad, last, lengths[-1] if lengths and lengths[-1] != -1 else b.size(x, last))
    found = b.emit(
        "aten.fft_fftn" if "i" in kind else "aten.fft_ifftn", grad, None, axes, _ADJOINT_NORMS[norm]
    )
    if kind in ("ir", "h"):  # An element stands for its mirror image too.
        doubled = b.aten.arange(length := b.size(grad, last)) * 2
        count = b.to(doubled <= length, grad.dtype) + b.to((doubled > 0) & (doubled < length), grad.dtype)
        found = found * trailing(b, count, x.rank - 1 - last)
    for axis in axes:
        found = _resized(b, found, axis, b.size(x, axis))
    return found


@derivative("aten.fft_fftshift", "aten.fft_ifftshift", complex_too=True, generic=True, broadcasts=False)
def shift(b: TorchBuilder, grad: AtenValue, schema: Schema, given: dict[str, Any]) -> Gradients:
    return b.emit(
        "aten.fft_fftshift" if "ifft" in schema.op_name else "aten.fft_ifftshift", grad, given["dim"]
    )
