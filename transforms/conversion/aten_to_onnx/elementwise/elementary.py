"""Signs, rounding, exponentials, logarithms and trigonometry."""

import math

from .....analysis.promotion import FLOATING
from .....dialects.aten.schema import every
from .....dialects.onnx.builder import Value
from .....support.dtypes import DIGITS, DType, largest_finite, top_exponent
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import Unary, in_f32, is_finite, lower_table, sign_bit, signs


def _single(op_type: str) -> Unary:
    return lambda b, x: b.one(op_type, x)


def _sign(b: OnnxBuilder, x: Value) -> Value:
    if x.dtype.is_float:
        return b.Where(b.IsNaN(x), 0, b.Sign(x))
    return x if x.dtype is DType.BOOL else b.Sign(x)


_KEEPING_DTYPE: dict[str, Unary] = {
    "abs absolute": lambda b, x: b.Abs(x),
    "neg negative": lambda b, x: -x,
    "positive": lambda b, x: x,
    "sign sgn": _sign,
    "floor": lambda b, x: b.Floor(x) if x.dtype.is_float else x,
    "ceil": lambda b, x: b.Ceil(x) if x.dtype.is_float else x,
}
_ONE_NODE: dict[str, str] = {
    "exp": "Exp",
    "log": "Log",
    "sqrt": "Sqrt",
    "reciprocal": "Reciprocal",
    "sin": "Sin",
    "cos": "Cos",
    "tan": "Tan",
    "sinh": "Sinh",
    "cosh": "Cosh",
    "tanh": "Tanh",
    "sigmoid special_expit": "Sigmoid",
    "asin arcsin": "Asin",
    "acos arccos": "Acos",
    "atan arctan": "Atan",
    "asinh arcsinh": "Asinh",
    "acosh arccosh": "Acosh",
    "atanh arctanh": "Atanh",
}
_FORMULAS: dict[str, Unary] = {
    "rsqrt": lambda b, x: b.Reciprocal(b.Sqrt(x)),
    "expm1 special_expm1": OnnxBuilder.expm1,
    "log1p special_log1p": OnnxBuilder.log1p,
    "log10": lambda b, x: b.Log(x) / math.log(10),
    "angle": lambda b, x: b.Where(b.IsNaN(x), x, b.cast(x < 0, x.dtype) * math.pi),
}
lower_table(_KEEPING_DTYPE)
lower_table({names: _single(op_type) for names, op_type in _ONE_NODE.items()}, FLOATING)
lower_table({names: in_f32(formula) for names, formula in _FORMULAS.items()}, FLOATING)


@lowers("aten.log2", promote=FLOATING)
@in_f32
def log2(b: OnnxBuilder, x: Value) -> Value:
    """Exact at powers of two, since models take its floor to choose a level or a bucket."""
    rough = b.Log(x) / math.log(2)
    whole = b.Round(rough)
    return b.Where(b.Equal(b.Pow(2, whole), x), whole, rough)


@lowers("aten.round")
def round_(b: OnnxBuilder, x: Value) -> Value:
    return b.Round(x) if x.dtype.is_float else x


@lowers("aten.copysign.*", promote=FLOATING)
def copysign(b: OnnxBuilder, x: Value, other: Value) -> Value:
    return b.Abs(x) * signs(b, sign_bit(b, other), x.dtype)


@lowers(*every("atan2 arctan2"), promote=FLOATING)
@in_f32
def atan2(b: OnnxBuilder, y: Value, x: Value) -> Value:
    rise, run = b.Abs(y), b.Abs(x)
    slope = b.Where(b.Equal(rise, run), b.Sign(rise), rise / run)  # Also for 0 / 0 and inf / inf.
    angle = b.Atan(slope)
    return b.Where(sign_bit(b, x), math.pi - angle, angle) * signs(b, sign_bit(b, y), y.dtype)


def _times_power_of_two(b: OnnxBuilder, x: Value, exponent: Value) -> Value:
    """In two steps, since the power alone may be out of range where the product is not."""
    half = b.Floor(exponent * 0.5)
    return x * b.Pow(2, half) * b.Pow(2, exponent - half)


def _binary_exponent(b: OnnxBuilder, x: Value) -> Value:
    """The e with 2**(e - 1) <= |x| < 2**e, or 0 if there is none."""
    size = b.Abs(x)
    nearest = b.Round(b.Log(size) / math.log(2))
    exponent = nearest + b.cast(size >= b.Pow(2, nearest), x.dtype)
    return b.Where(is_finite(b, nearest), exponent, 0)


@lowers("aten.frexp.Tensor")
@in_f32
def frexp(b: OnnxBuilder, x: Value) -> tuple[Value, Value]:
    exponent = _binary_exponent(b, x)
    return _times_power_of_two(b, x, -exponent), b.cast(exponent, DType.I32)


@lowers("aten.nextafter", promote=FLOATING)
def nextafter(b: OnnxBuilder, x: Value, other: Value) -> Value:
    dtype, lowest = x.dtype, 3 - top_exponent(x.dtype)
    x, other = b.cast(x, DType.F64), b.cast(other, DType.F64)
    direction = b.Where(b.Equal(x, other), 0, b.Sign(other - x))
    # Just below a power of two, the numbers lie twice as close.
    inside = b.Where(x * direction < 0, x - x * 2.0**-53, x)
    exponent = b.Where(b.Equal(x, 0), lowest, b.Max(_binary_exponent(b, inside), lowest))
    found = x + direction * b.Pow(2, exponent - DIGITS[dtype])
    largest = largest_finite(dtype)
    return b.cast(
        b.Where(b.IsInf(x) & ~b.Equal(direction, 0), b.Clip(found, -largest, largest), found), dtype
    )
