"""Discrete Fourier transforms."""

import numpy as np

from .....dialects.onnx.builder import Complex, Scalar, Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from .....targets.onnxruntime.avoided import SLOW_DFT
from ..calling import OnnxBuilder
from ..elementwise.complex_parts import (
    Tensor,
    as_complex,
    conjugate,
    each_part,
    from_pairs,
    real_part,
    to_pairs,
)
from ..lowering_table import lowers
from ..shape.padding import pad_axes

_LONGEST_BY_MATRIX = 512
_NORMS = ("backward", "ortho", "forward")
"""Dividing a forward transform by 1, by the root of its length, or by its length."""


def resized(b: OnnxBuilder, x: Value, axis: int, length: Size) -> Value:
    """Cut, or padded at the end with zeros."""
    if not sizes.at_most(dim_of(length), x.shape[axis]):
        x = pad_axes(b, x, {axis: (0, b.maximum(length - b.size(x, axis), 0))})
    shape = (*x.shape[:axis], dim_of(length), *x.shape[axis + 1 :])
    return b.refine(b.slice(x, axis, 0, length), shape)


def _by_matrix(b: OnnxBuilder, x: Tensor, length: int, onesided: bool) -> Complex:
    bins = length // 2 + 1 if onesided else length
    angles = np.outer(np.arange(length), np.arange(bins)) % length * (-2 * np.pi / length)
    exact = (np.where(abs(wave) < 1e-12, 0.0, wave) for wave in (np.cos(angles), np.sin(angles)))
    cos, sin = (b.constant(wave, x.dtype.real) for wave in exact)
    if isinstance(x, Value):
        return Complex(b.MatMul(x, cos), b.MatMul(x, sin))
    return Complex(
        b.MatMul(x.real, cos) - b.MatMul(x.imag, sin), b.MatMul(x.real, sin) + b.MatMul(x.imag, cos)
    )


def _by_node(b: OnnxBuilder, x: Tensor, length: Size, onesided: bool) -> Complex:
    bins = length // 2 + 1 if onesided else length
    pairs = b.unsqueeze(x, [-1]) if isinstance(x, Value) else to_pairs(b, x)
    batch = [0] if pairs.rank == 2 else []  # DFT needs a batch axis.
    signal = b.unsqueeze(pairs, batch)
    spectrum = b.DFT(signal, None, signal.rank - 2, onesided=onesided or None)
    spectrum = b.refine(spectrum, (*signal.shape[:-2], dim_of(bins), 2))
    result = from_pairs(b, b.squeeze(spectrum, batch))
    if isinstance(x, Complex):
        return result
    # The first and middle bins of a real signal are real. Noise there would flip the sign of their angle.
    return Complex(result.real, b.Where(b.Equal(b.arange(bins) * 2 % length, 0), 0, result.imag))


def _forward(b: OnnxBuilder, x: Tensor, axis: int, onesided: bool = False) -> Complex:
    """The unscaled transform along one axis."""
    length = b.size(real_part(x), axis)
    if isinstance(length, int) and length < 1:
        raise invalid("a Fourier transform needs at least one point")
    x = each_part(x, lambda part: b.move_axis(part, axis, -1))
    is_short = isinstance(length, int) and length <= _LONGEST_BY_MATRIX
    if is_short and int(length).bit_count() > 1 and SLOW_DFT in b.target.avoided:
        spectrum = _by_matrix(b, x, int(length), onesided)
    else:
        spectrum = _by_node(b, x, length, onesided)
    return each_part(spectrum, lambda part: b.move_axis(part, -1, axis))


def _transform(b: OnnxBuilder, x: Tensor, axis: int, inverse: bool, onesided: bool = False) -> Complex:
    if not inverse:
        return _forward(b, x, axis, onesided)
    if isinstance(x, Value):
        return conjugate(b, _forward(b, x, axis, onesided))
    swapped = _forward(b, Complex(x.imag, x.real), axis)
    return Complex(swapped.imag, swapped.real)


def _mirrored(b: OnnxBuilder, half: Tensor, axis: int, length: Size) -> Tensor:
    """The whole of a Hermitian signal, from its first half."""
    ahead = b.arange(length)
    behind = length - ahead
    whole = each_part(half, lambda part: b.Gather(part, b.Min(ahead, behind), axis=axis))
    if isinstance(whole, Value):
        return whole
    sign = b.cast(b.Sign(behind - ahead), whole.imag.dtype)
    return Complex(whole.real, whole.imag * b.unsqueeze(sign, range(1, whole.imag.rank - axis)))


def _plan(
    b: OnnxBuilder, x: Value, s: list[Size] | None, dim: list[int] | None, from_half: bool
) -> dict[int, Size]:
    """The length of the signal along each transformed axis."""
    dims = range(-(x.rank if s is None else len(s)), 0) if dim is None else dim
    axes = [x.axis(each) for each in dims]
    if not x.rank or len(set(axes)) != len(axes) or (s is not None and len(s) != len(axes)):
        raise invalid(f"cannot transform these dimensions of {x.facts.info}")
    lengths: dict[int, Size] = {}
    for axis, given in zip(axes, s or [-1] * len(axes)):
        own = (b.size(x, axis) - 1) * 2 if from_half and axis == axes[-1] else b.size(x, axis)
        if isinstance(given, Value) and not sizes.at_most(0, dim_of(given)):
            given = b.Where(given < 0, own, given)
        lengths[axis] = own if isinstance(given, int) and given == -1 else b.known(given)
    return lengths


def fourier(
    b: OnnxBuilder,
    x: Tensor,
    s: list[Size] | None,
    dim: list[int] | None,
    norm: str | None,
    *,
    inverse: bool = False,
    to_half: bool = False,
    from_half: bool = False,
) -> Tensor:
    """Any transform of torch.fft. Along the last of `dim`, result or input may be half a Hermitian signal."""
    if (norm or "backward") not in _NORMS:
        raise invalid(f"{norm!r} is not a normalization")
    if isinstance(x, Value) and not x.dtype.is_float:
        x = b.cast(x, DType.F32)
    if to_half and isinstance(x, Complex):
        raise invalid("takes a real input")
    lengths = _plan(b, real_part(x), s, dim, from_half)
    if not lengths:
        return as_complex(b, x)
    axes = list(lengths)
    for axis, length in lengths.items():
        kept = length // 2 + 1 if from_half and axis == axes[-1] else length
        if s is not None and dim_of(s[axes.index(axis)]) != -1:
            x = each_part(x, lambda part, axis=axis, kept=kept: resized(b, part, axis, kept))
    for axis in axes if from_half else reversed(axes):
        if from_half and axis == axes[-1]:
            x = _transform(b, _mirrored(b, x, axis, lengths[axis]), axis, inverse).real
        else:
            x = _transform(b, x, axis, inverse, to_half and axis == axes[-1])
    if norm != "ortho" and (norm == "forward") == inverse:
        return x
    points = b.cast(b.product(list(lengths.values())), x.dtype.real)
    divisor = b.Sqrt(points) if norm == "ortho" else points
    return each_part(x, lambda part: part / divisor)


def _register(name: str, **kind: bool) -> None:
    def one_axis(b: OnnxBuilder, x: Tensor, n: Size | None, dim: int, norm: str | None) -> Tensor:
        return fourier(b, x, None if n is None else [n], [dim], norm, **kind)

    def several(
        b: OnnxBuilder, x: Tensor, s: list[Size] | None, dim: list[int] | None, norm: str | None
    ) -> Tensor:
        return fourier(b, x, s, dim, norm, **kind)

    for complex in (False, True):
        lowers(f"aten.fft_{name}", complex=complex)(one_axis)
        lowers(f"aten.fft_{name}2", f"aten.fft_{name}n", complex=complex)(several)


_register("fft")
_register("ifft", inverse=True)
_register("rfft", to_half=True)
_register("irfft", inverse=True, from_half=True)
_register("hfft", from_half=True)
_register("ihfft", inverse=True, to_half=True)


@lowers("aten._fft_r2c")
def real_to_complex(b: OnnxBuilder, x: Value, dim: list[int], normalization: int, onesided: bool) -> Tensor:
    return fourier(b, x, None, dim, _NORMS[normalization % 3], to_half=onesided)


@lowers("aten._fft_c2c", complex=True)
def complex_to_complex(
    b: OnnxBuilder, x: Complex, dim: list[int], normalization: int, forward: bool
) -> Tensor:
    norm = (_NORMS if forward else _NORMS[::-1])[normalization % 3]
    return fourier(b, x, None, dim, norm, inverse=not forward)


@lowers("aten._fft_c2r", complex=True)
def complex_to_real(b: OnnxBuilder, x: Complex, dim: list[int], normalization: int, length: Size) -> Tensor:
    s: list[Size] = [-1] * (len(dim) - 1)
    return fourier(b, x, [*s, length], dim, _NORMS[::-1][normalization % 3], inverse=True, from_half=True)


def _shift(b: OnnxBuilder, x: Value, dim: list[int] | None, round_up: bool) -> Value:
    for axis in range(x.rank) if dim is None else dim:
        middle = (b.size(x, axis) + int(round_up)) // 2
        x = b.refine_like(b.concat([b.slice(x, axis, middle), b.slice(x, axis, 0, middle)], axis), x)
    return x


@lowers("aten.fft_fftshift")
def fftshift(b: OnnxBuilder, x: Value, dim: list[int] | None) -> Value:
    return _shift(b, x, dim, round_up=True)


@lowers("aten.fft_ifftshift")
def ifftshift(b: OnnxBuilder, x: Value, dim: list[int] | None) -> Value:
    return _shift(b, x, dim, round_up=False)


def _frequencies(b: OnnxBuilder, bins: Value, n: Size, d: Scalar, dtype: DType | None) -> Value:
    step = 1 / (b.cast(n, DType.F64) * b.cast(d, DType.F64))
    return b.cast(bins, dtype or DType.F32) * b.cast(step, dtype or DType.F32)


@lowers("aten.fft_fftfreq")
def fftfreq(b: OnnxBuilder, n: Size, d: Scalar, *, dtype: DType | None) -> Value:
    bins = b.arange(n)
    return _frequencies(b, b.Where(bins * 2 < n, bins, bins - n), n, d, dtype)


@lowers("aten.fft_rfftfreq")
def rfftfreq(b: OnnxBuilder, n: Size, d: Scalar, *, dtype: DType | None) -> Value:
    return _frequencies(b, b.arange(n // 2 + 1), n, d, dtype)
