"""Formulas, comparisons and choices, element by element."""

import math

from ....analysis.promotion import COMMON, FLOATING, Promote
from ....support.dtypes import DType, largest_finite
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ..pieces import (
    EXACT_SOFTPLUS,
    floating,
    in_f32,
    scaled,
)
from ..table import decomposes


@decomposes("aten.rsub.*", promote=Promote(skip=("alpha",)))
def rsub(b: TorchBuilder, x: AtenValue, other: AtenValue, alpha: AtenScalar = 1) -> AtenValue:
    return b.aten.sub(other, x, alpha=alpha)


@decomposes("aten.floor_divide.*")
def floor_divide(b: TorchBuilder, x: AtenValue, other: AtenScalar) -> AtenValue:
    return b.aten.div(x, other, rounding_mode="floor")


def _register_on_tensors(name: str, *overloads: str) -> None:
    @decomposes(*(f"aten.{name}.{overload}" for overload in overloads), promote=COMMON)
    def on_tensors(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
        return b.emit(f"aten.{name}.Tensor", x, other)


for _name in ("remainder", "bitwise_and", "bitwise_or", "bitwise_xor"):
    _register_on_tensors(_name, "Scalar_Tensor")


@decomposes("aten.float_power.*")
def float_power(b: TorchBuilder, x: AtenValue, exponent: AtenValue) -> AtenValue:
    return b.to(x, DType.F64) ** b.to(exponent, DType.F64)


@decomposes("aten.square")
def square(b: TorchBuilder, x: AtenValue) -> AtenValue:
    x = b.to(x, DType.I64) if x.dtype is DType.BOOL else x
    return x * x


@decomposes("aten.addcmul", promote=COMMON)
@in_f32
def addcmul(
    b: TorchBuilder, x: AtenValue, tensor1: AtenValue, tensor2: AtenValue, value: AtenScalar = 1
) -> AtenValue:
    return x + scaled(b, tensor1, value) * tensor2


@decomposes("aten.addcdiv", promote=FLOATING)
@in_f32
def addcdiv(
    b: TorchBuilder, x: AtenValue, tensor1: AtenValue, tensor2: AtenValue, value: AtenScalar = 1
) -> AtenValue:
    return x + scaled(b, tensor1, value) / tensor2


@decomposes("aten.lerp.*", promote=Promote(skip=("weight",)))
@in_f32
def lerp(b: TorchBuilder, x: AtenValue, end: AtenValue, weight: AtenScalar) -> AtenValue:
    """Measured from the nearer end, so that the weights 0 and 1 give the ends exactly."""
    span = end - x
    if not isinstance(weight, AtenValue):
        return x + span * weight if abs(weight) < 0.5 else end - span * (1 - weight)
    weight = b.to(weight, x.dtype)
    return b.aten.where(b.aten.abs(weight) < 0.5, x + weight * span, end - span * (1 - weight))


@decomposes("aten.hypot", promote=FLOATING)
@in_f32
def hypot(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
    x, other = b.aten.abs(x), b.aten.abs(other)
    large = b.aten.maximum(x, other)
    ratio = b.aten.where(b.aten.eq(large, 0), 0, b.aten.minimum(x, other) / large)  # Squares could overflow.
    return b.aten.where(
        b.aten.isinf(x) | b.aten.isinf(other), math.inf, large * b.aten.sqrt(ratio * ratio + 1)
    )


@decomposes("aten.frac")
def frac(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return x - b.aten.trunc(x)


@decomposes("aten.exp2", promote=FLOATING)
@in_f32
def exp2(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return 2**x


@decomposes("aten.ldexp.Tensor", promote=FLOATING)
@in_f32
def ldexp(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
    return x * 2**other


@decomposes("aten.deg2rad", promote=FLOATING)
def deg2rad(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return x * (math.pi / 180)


@decomposes("aten.rad2deg", promote=FLOATING)
def rad2deg(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return x * (180 / math.pi)


@decomposes("aten.sinc", promote=FLOATING)
@in_f32
def sinc(b: TorchBuilder, x: AtenValue) -> AtenValue:
    angle = x * math.pi
    return b.aten.where(b.aten.eq(x, 0), 1, b.aten.sin(angle) / angle)


@decomposes("aten.logaddexp", promote=FLOATING)
@in_f32
def logaddexp(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
    gap = b.aten.where(b.aten.eq(x, other), 0, b.aten.abs(x - other))  # Equal infinities have no difference.
    return b.aten.maximum(x, other) + b.aten.softplus(-gap, 1, EXACT_SOFTPLUS)


@decomposes("aten.logaddexp2", promote=FLOATING)
@in_f32
def logaddexp2(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
    return b.aten.logaddexp(x * math.log(2), other * math.log(2)) / math.log(2)


def _times_logarithm(b: TorchBuilder, x: AtenValue, y: AtenValue, logarithm: AtenValue) -> AtenValue:
    return b.aten.where(b.aten.eq(x, 0) & ~b.aten.isnan(y), 0, x * logarithm)


@decomposes("aten.xlogy.*", promote=FLOATING)
@in_f32
def xlogy(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
    return _times_logarithm(b, x, other, b.aten.log(other))


@decomposes("aten.special_xlog1py.*", promote=FLOATING)
@in_f32
def xlog1py(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
    return _times_logarithm(b, x, other, b.aten.log1p(other))


@decomposes("aten.special_entr", promote=FLOATING)
@in_f32
def entr(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.where(x < 0, -math.inf, -xlogy(b, x, x))


@decomposes("aten.special_ndtr", promote=FLOATING)
@in_f32
def ndtr(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return (b.aten.erf(x * math.sqrt(0.5)) + 1) * 0.5


@decomposes("aten.logit", promote=FLOATING)
@in_f32
def logit(b: TorchBuilder, x: AtenValue, eps: float | None) -> AtenValue:
    if eps is not None and eps >= 0:
        low = b.to(eps, x.dtype)
        x = b.aten.where(x < low, low, b.aten.minimum(x, 1 - low))
    return b.aten.log(x / (1 - x))


@decomposes("aten.isfinite")
def isfinite(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.abs(x) < math.inf if x.dtype.is_float else isreal(b, x)


@decomposes("aten.isreal")
def isreal(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.full_like(x, True, dtype=DType.BOOL)


@decomposes("aten.isposinf")
def isposinf(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.eq(x, math.inf)


@decomposes("aten.isneginf")
def isneginf(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.eq(x, -math.inf)


@decomposes("aten.isclose", promote=COMMON)
def isclose(
    b: TorchBuilder, x: AtenValue, other: AtenValue, rtol: AtenScalar, atol: AtenScalar, equal_nan: bool
) -> AtenValue:
    same = b.aten.eq(x, other)
    if equal_nan and x.dtype.is_float:
        same = same | (b.aten.isnan(x) & b.aten.isnan(other))
    x, other = floating(b, x), floating(b, other)
    error = b.aten.abs(x - other)
    allowed = b.aten.abs(other * b.to(rtol, x.dtype)) + b.to(atol, x.dtype)
    return same | ((error < math.inf) & (error <= allowed))


@decomposes("aten.allclose")
def allclose(
    b: TorchBuilder, x: AtenValue, other: AtenValue, rtol: AtenScalar, atol: AtenScalar, equal_nan: bool
) -> AtenScalar:
    return b.aten.item(b.aten.all(b.aten.isclose(x, other, rtol, atol, equal_nan)))


def _register_skipping_nan(name: str, choice: str) -> None:
    @decomposes(name, promote=COMMON)
    def skipping_nan(b: TorchBuilder, x: AtenValue, other: AtenValue) -> AtenValue:
        if x.dtype.is_float:
            x, other = b.aten.where(b.aten.isnan(x), other, x), b.aten.where(b.aten.isnan(other), x, other)
        return b.emit(choice, x, other)


_register_skipping_nan("aten.fmax", "aten.maximum")
_register_skipping_nan("aten.fmin", "aten.minimum")


@decomposes("aten.clamp_max.*")
def clamp_max(b: TorchBuilder, x: AtenValue, max: AtenScalar) -> AtenValue:
    return b.aten.clamp(x, None, max)


@decomposes(
    *(f"aten.where.Scalar{which}" for which in ("", "Self", "Other")), promote=Promote(skip=("condition",))
)
def where(b: TorchBuilder, condition: AtenValue, x: AtenValue, other: AtenValue) -> AtenValue:
    return b.aten.where.self(condition, x, other)


@decomposes("aten.masked_fill.*")
def masked_fill(b: TorchBuilder, x: AtenValue, mask: AtenValue, value: AtenScalar) -> AtenValue:
    return b.aten.where(mask, b.to(value, x.dtype), x)


@decomposes("aten.heaviside", promote=COMMON)
def heaviside(b: TorchBuilder, x: AtenValue, values: AtenValue) -> AtenValue:
    return (
        x | values if x.dtype is DType.BOOL else b.aten.where(b.aten.eq(x, 0), values, b.to(x > 0, x.dtype))
    )


@decomposes("aten.nan_to_num")
def nan_to_num(
    b: TorchBuilder,
    x: AtenValue,
    nan: AtenScalar | None,
    posinf: AtenScalar | None,
    neginf: AtenScalar | None,
) -> AtenValue:
    if not x.dtype.is_float:
        return x
    largest, result = largest_finite(x.dtype), x
    for found, given, default in (
        (b.aten.isnan(x), nan, 0),
        (b.aten.eq(x, math.inf), posinf, largest),
        (b.aten.eq(x, -math.inf), neginf, -largest),
    ):
        result = b.aten.where(found, b.to(default if given is None else given, x.dtype), result)
    return result


@decomposes("aten.round.decimals", "aten.special_round")
@in_f32
def round_decimals(b: TorchBuilder, x: AtenValue, decimals: int) -> AtenValue:
    if not decimals or not x.dtype.is_float:
        return b.aten.round(x)
    scale = 10.0 ** min(abs(decimals), 308)
    return b.aten.round(x * scale) / scale if decimals > 0 else b.aten.round(x / scale) * scale
