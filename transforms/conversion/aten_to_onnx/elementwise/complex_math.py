"""Functions of complex numbers that mix the two parts."""

from typing import Any

from .....analysis.promotion import COMMON, FLOATING
from .....dialects.aten.schema import Schema
from .....dialects.onnx.builder import Complex, Value
from .....support.diagnostics import CompileError
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .complex_parts import Tensor, as_complex, each_part, polar

_LARGEST_EXACT_POWER = 16


def _times(b: OnnxBuilder, x: Tensor, y: Tensor) -> Complex:
    return b.call("aten.mul.Tensor", x, y)


@lowers("aten.abs", "aten.absolute", complex=True)
def magnitude(b: OnnxBuilder, z: Complex) -> Value:
    return b.call("aten.hypot", z.real, z.imag)


@lowers("aten.angle", complex=True)
def angle(b: OnnxBuilder, z: Complex) -> Value:
    return b.call("aten.atan2", z.imag, z.real)


@lowers("aten.sgn", complex=True)
def direction(b: OnnxBuilder, z: Complex) -> Complex:
    size = magnitude(b, z)
    divisor = b.Where(b.Equal(size, 0), 1, size)
    return each_part(z, lambda part: part / divisor)


@lowers("aten.div.Tensor", "aten.div.Scalar", "aten.true_divide.*", complex=True, promote=FLOATING)
def divide(b: OnnxBuilder, x: Tensor, y: Tensor) -> Complex:
    if isinstance(y, Value):
        return each_part(as_complex(b, x), lambda part: part / y)
    # Dividing by the larger part first keeps the squares in range. A zero divisor divides each part.
    scale = b.Max(b.Abs(y.real), b.Abs(y.imag))
    is_zero = b.Equal(scale, 0)
    c, d = b.Where(is_zero, 1, y.real / scale), b.Where(is_zero, 0, y.imag / scale)
    return each_part(_times(b, x, Complex(c, -d)), lambda part: part / (c * c + d * d) / scale)


@lowers("aten.reciprocal", complex=True)
def reciprocal(b: OnnxBuilder, z: Complex) -> Complex:
    return divide(b, b.cast(1, z.dtype.real), z)


@lowers("aten.square", complex=True)
def square(b: OnnxBuilder, z: Complex) -> Complex:
    return _times(b, z, z)


@lowers("aten.exp", complex=True)
def exp(b: OnnxBuilder, z: Complex) -> Complex:
    result = polar(b, b.Exp(z.real), z.imag)
    return Complex(result.real, b.Where(b.Equal(z.imag, 0), z.imag, result.imag))


@lowers("aten.log", complex=True)
def log(b: OnnxBuilder, z: Complex) -> Complex:
    return Complex(b.Log(magnitude(b, z)), angle(b, z))


@lowers("aten.sqrt", complex=True)
def sqrt(b: OnnxBuilder, z: Complex) -> Complex:
    large = b.Sqrt(magnitude(b, z) / 2 + b.Abs(z.real) / 2)
    small = b.Where(b.Equal(large, 0), 0, b.Abs(z.imag) / (large * 2))
    left = z.real < 0
    return Complex(
        b.Where(left, small, large), b.call("aten.copysign.Tensor", b.Where(left, large, small), z.imag)
    )


@lowers("aten.sin", complex=True)
def sin(b: OnnxBuilder, z: Complex) -> Complex:
    return Complex(b.Sin(z.real) * b.Cosh(z.imag), b.Cos(z.real) * b.Sinh(z.imag))


@lowers("aten.cos", complex=True)
def cos(b: OnnxBuilder, z: Complex) -> Complex:
    return Complex(b.Cos(z.real) * b.Cosh(z.imag), -b.Sin(z.real) * b.Sinh(z.imag))


@lowers("aten.pow.*", complex=True, promote=COMMON)
def power(b: OnnxBuilder, x: Tensor, y: Tensor) -> Complex:
    z = as_complex(b, x)
    known = y.item if isinstance(y, Value) and y.rank == 0 else None
    if isinstance(known, float) and known.is_integer() and 0 < abs(known) <= _LARGEST_EXACT_POWER:
        result = z
        for _ in range(int(abs(known)) - 1):
            result = _times(b, result, z)
        return result if known > 0 else reciprocal(b, result)
    result, exponent = exp(b, _times(b, log(b, z), y)), as_complex(b, y)
    is_one = b.Equal(exponent.real, 0) & b.Equal(exponent.imag, 0)
    is_zero = b.Equal(z.real, 0) & b.Equal(z.imag, 0) & (exponent.real > 0)
    real = b.Where(is_one, 1, b.Where(is_zero, 0, result.real))
    return Complex(real, b.Where(is_one | is_zero, 0, result.imag))


@lowers("aten.eq.Tensor", "aten.eq.Scalar", complex=True, promote=COMMON)
def equal(b: OnnxBuilder, x: Tensor, y: Tensor) -> Value:
    left, right = as_complex(b, x), as_complex(b, y)
    return b.Equal(left.real, right.real) & b.Equal(left.imag, right.imag)


@lowers("aten.ne.Tensor", "aten.ne.Scalar", complex=True, promote=COMMON)
def not_equal(b: OnnxBuilder, x: Tensor, y: Tensor) -> Value:
    return ~equal(b, x, y)


@lowers("aten.isreal", complex=True)
def is_real(b: OnnxBuilder, z: Complex) -> Value:
    return b.Equal(z.imag, 0)


@lowers("aten.isnan", "aten.isinf", "aten.isfinite", complex=True, generic=True)
def classify(b: OnnxBuilder, schema: Schema, arguments: dict[str, Any]) -> Value:
    real, imag = (b.call(schema.op_name, part) for part in (arguments["self"].real, arguments["self"].imag))
    return real & imag if schema.op_name == "aten.isfinite" else real | imag


@lowers(
    *("aten.norm.*", "aten.linalg_norm.*", "aten.linalg_vector_norm", "aten.linalg_matrix_norm.*"),
    "aten.frobenius_norm.dim",
    complex=True,
    generic=True,
)
def norm(b: OnnxBuilder, schema: Schema, arguments: dict[str, Any]) -> Value:
    """The norms that depend only on the magnitudes of the elements."""
    z, *rest = arguments.values()
    of_matrix = "matrix" in schema.op_name or schema.op_name.startswith("aten.linalg_norm")
    if arguments.get("dtype") is not None or (of_matrix and arguments["ord"] in (2, -2, "nuc")):
        raise CompileError("this norm of a complex tensor is not supported; use linalg.vector_norm")
    return b.call(schema.op_name, magnitude(b, z), *rest)
