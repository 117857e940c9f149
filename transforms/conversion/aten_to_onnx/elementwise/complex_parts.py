"""Complex tensors and their two parts: taking them apart, putting them together, and converting them."""

from collections.abc import Callable
from typing import TypeAlias, TypeVar, cast

from .....dialects.onnx.builder import Complex, Value
from .....ir import sizes
from .....support.diagnostics import invalid
from ..calling import OnnxBuilder
from ..lowering_table import lowers

Tensor: TypeAlias = Value | Complex
_T = TypeVar("_T", bound=Tensor)
_CONJUGATES = ("aten.conj", "aten._conj", "aten.conj_physical", "aten._conj_physical", "aten._conj_copy")


def real_part(x: Tensor) -> Value:
    return x.real if isinstance(x, Complex) else x


def each_part(x: _T, function: Callable[[Value], Value]) -> _T:
    if isinstance(x, Complex):
        return cast("_T", Complex(function(x.real), function(x.imag)))
    return cast("_T", function(x))


def as_complex(b: OnnxBuilder, x: Tensor) -> Complex:
    return x if isinstance(x, Complex) else Complex(x, b.full_like(x, 0))


@lowers("aten.real", *_CONJUGATES)
@lowers("aten.real", complex=True)
def real(b: OnnxBuilder, x: Tensor) -> Value:
    return real_part(x)


@lowers("aten.imag", complex=True)
def imag(b: OnnxBuilder, z: Complex) -> Value:
    return z.imag


@lowers(*_CONJUGATES, complex=True)
def conjugate(b: OnnxBuilder, z: Complex) -> Complex:
    return Complex(z.real, -z.imag)


@lowers("aten.view_as_real", "aten.view_as_real_copy", complex=True)
def to_pairs(b: OnnxBuilder, z: Complex) -> Value:
    return b.concat([b.unsqueeze(z.real, [-1]), b.unsqueeze(z.imag, [-1])], -1)


@lowers("aten.view_as_complex", "aten.view_as_complex_copy")
def from_pairs(b: OnnxBuilder, x: Value) -> Complex:
    if not x.rank or sizes.differ(x.shape[-1], 2):
        raise invalid(f"expected a last dimension of size 2, found {x.facts.info}")
    return Complex(b.Gather(x, 0, axis=-1), b.Gather(x, 1, axis=-1))


@lowers("aten.complex")
def from_parts(b: OnnxBuilder, real: Value, imag: Value) -> Complex:
    return Complex(b.expand(real, b.Shape(imag)), b.expand(imag, b.Shape(real)))


@lowers("aten.polar")
def polar(b: OnnxBuilder, radius: Value, angle: Value) -> Complex:
    return Complex(radius * b.Cos(angle), radius * b.Sin(angle))
