"""Functions of two or three tensors, element by element. The driver undoes their broadcasting."""

from ....dialects.aten.schema import Schema
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ...decompositions.pieces import scaled
from ..table import Gradients, derivative


def _alike(b: TorchBuilder, grad: AtenValue, *operands: AtenScalar) -> list[AtenValue]:
    """As tensors of the type that the op has computed in."""
    return [b.to(x, grad.dtype) for x in operands]


def _conjugate(b: TorchBuilder, x: AtenScalar) -> AtenScalar:
    return b.aten.conj_physical(x) if isinstance(x, AtenValue) and x.dtype.is_complex else x


def _only(b: TorchBuilder, where: AtenValue, grad: AtenValue) -> AtenValue:
    return b.aten.where(where, grad, 0)


@derivative("aten.add.Tensor", "aten.add.Scalar", complex_too=True)
def add(
    b: TorchBuilder, grad: AtenValue, x: AtenScalar, other: AtenScalar, alpha: AtenScalar = 1
) -> Gradients:
    return grad, lambda: scaled(b, grad, alpha)


@derivative("aten.sub.Tensor", "aten.sub.Scalar", complex_too=True)
def sub(
    b: TorchBuilder, grad: AtenValue, x: AtenScalar, other: AtenScalar, alpha: AtenScalar = 1
) -> Gradients:
    return grad, lambda: -scaled(b, grad, alpha)


@derivative("aten.mul.Tensor", "aten.mul.Scalar", complex_too=True)
def mul(b: TorchBuilder, grad: AtenValue, x: AtenScalar, other: AtenScalar) -> Gradients:
    return lambda: grad * _conjugate(b, other), lambda: grad * _conjugate(b, x)


@derivative("aten.div.Tensor", "aten.div.Scalar", "aten.div.Tensor_mode", "aten.div.Scalar_mode")
def div(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenScalar,
    other: AtenScalar,
    rounding_mode: str | None = None,
    *,
    result: AtenValue,
) -> Gradients:
    if rounding_mode is not None:
        return (b.aten.zeros_like(grad),) * 2
    return lambda: grad / other, lambda: -grad * (result / other)


def _register_remainder(name: str, rounding_mode: str) -> None:
    @derivative(f"aten.{name}.Tensor", f"aten.{name}.Scalar")
    def remainder(b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenScalar) -> Gradients:
        return grad, lambda: -grad * b.aten.div(x, other, rounding_mode=rounding_mode)


_register_remainder("fmod", "trunc")
_register_remainder("remainder", "floor")


def _of_exponent(
    b: TorchBuilder, grad: AtenValue, base: AtenValue, exponent: AtenValue, y: AtenValue
) -> AtenValue:
    is_flat = b.aten.eq(base, 0) & (exponent >= 0)
    return grad * _only(b, ~is_flat, y * b.aten.log(base))


@derivative("aten.pow.Tensor_Scalar", "aten.pow.Tensor_Tensor")
def power(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, exponent: AtenScalar, *, result: AtenValue
) -> Gradients:
    if not isinstance(exponent, AtenValue):
        lower = x if exponent == 2 else x ** (exponent - 1)
        return b.aten.zeros_like(grad) if exponent == 0 else grad * (lower * exponent), None
    base, order = _alike(b, grad, x, exponent)
    return (
        lambda: _only(b, b.aten.ne(order, 0), grad * (order * base ** (order - 1))),
        lambda: _of_exponent(b, grad, base, order, result),
    )


@derivative("aten.pow.Scalar", broadcasts=False)
def power_of_number(
    b: TorchBuilder, grad: AtenValue, base: AtenScalar, exponent: AtenValue, *, result: AtenValue
) -> Gradients:
    return _of_exponent(b, grad, b.to(base, grad.dtype), exponent, result)


@derivative("aten.atan2")
def atan2(b: TorchBuilder, grad: AtenValue, y: AtenValue, other: AtenValue) -> Gradients:
    square = y * y + other * other
    common = grad * _only(b, b.aten.ne(square, 0), b.aten.reciprocal(square))
    return lambda: common * other, lambda: -common * y


@derivative("aten.hypot")
def hypot(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenValue, *, result: AtenValue
) -> Gradients:
    return lambda: grad * (x / result), lambda: grad * (other / result)


@derivative("aten.copysign.Tensor", "aten.copysign.Scalar")
def copysign(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenScalar, *, result: AtenValue
) -> Gradients:
    return grad * _only(b, b.aten.ne(x, 0), result / x), lambda: b.aten.zeros_like(grad)


@derivative("aten.nextafter")
def nextafter(b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenValue) -> Gradients:
    return _only(b, b.aten.ne(x, other), grad), lambda: b.aten.zeros_like(grad)


def _register_log_of_sum(name: str, power: str) -> None:
    @derivative(name)
    def log_of_sum(b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenValue) -> Gradients:
        return lambda: grad / (b.emit(power, other - x) + 1), lambda: grad / (b.emit(power, x - other) + 1)


_register_log_of_sum("aten.logaddexp", "aten.exp")
_register_log_of_sum("aten.logaddexp2", "aten.exp2")


def _register_times_log(name: str, shift: int) -> None:
    @derivative(f"aten.{name}.*", generic=True)
    def times_log(
        b: TorchBuilder, grad: AtenValue, schema: Schema, given: dict[str, AtenScalar]
    ) -> Gradients:
        x, y = _alike(b, grad, *given.values())
        slopes = (
            lambda: _only(b, ~(b.aten.eq(x, 0) & (y <= -shift)), b.emit(f"aten.{name}", grad, y)),
            lambda: grad * x / (y + shift),
        )
        of_tensors = [slope for slope, each in zip(slopes, schema.arguments) if each.type.kind == "Tensor"]
        return tuple(of_tensors) if len(of_tensors) > 1 else of_tensors[0]


_register_times_log("xlogy", 0)
_register_times_log("special_xlog1py", 1)


def _register_extreme(name: str, loses: str) -> None:
    @derivative(f"aten.{name}imum")
    def shared_at_ties(b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenValue) -> Gradients:
        share = b.aten.where(b.aten.eq(x, other), grad / 2, grad)
        return _only(b, ~b.emit(loses, x, other), share), _only(b, ~b.emit(loses, other, x), share)

    @derivative(f"aten.f{name}")
    def first_at_ties(b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenValue) -> Gradients:
        is_other = b.emit(loses, x, other) | (b.aten.isnan(x) & ~b.aten.isnan(other))
        return _only(b, ~is_other, grad), _only(b, is_other, grad)


_register_extreme("max", "aten.lt")
_register_extreme("min", "aten.gt")


@derivative("aten.clamp", "aten.clamp.Tensor")
def clamp(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, low: AtenScalar | None, high: AtenScalar | None
) -> Gradients:
    if low is None or high is None:
        bound = high if low is None else low
        assert bound is not None
        inside, outside = (x <= bound, x > bound) if low is None else (x >= bound, x < bound)
        return _only(b, inside, grad), *[lambda: _only(b, outside, grad)] * 2
    return (
        _only(b, (x >= low) & (x <= high), grad),
        lambda: _only(b, (x < low) & (low < high), grad),
        lambda: _only(b, (x > high) | (high < low), grad),
    )


@derivative("aten.where.self")
def where(
    b: TorchBuilder, grad: AtenValue, condition: AtenValue, x: AtenScalar, other: AtenScalar
) -> Gradients:
    return None, lambda: _only(b, condition, grad), lambda: b.aten.where(condition, 0, grad)
