"""Float operators as formulas, for opsets that lack them and for f64, which has few kernels."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, Rules, is_absent
from ...ir.types import dtype_of
from ...support.dtypes import DType
from ..legalizer import Legalizer, attribute_defaults

FORMULAS = Rules()

_Formula = Callable[..., Value | list[Value]]
_HUGE = 1e30  # Its square is finite in f64, and it is finite itself in f32.


def _formula(op_type: str) -> Callable[[_Formula], _Formula]:
    """Register `formula(b, *inputs, **attributes)`. Halves are computed in f32, and rounded once."""

    def register(formula: _Formula) -> _Formula:
        @FORMULAS(op_type)
        def rule(b: Legalizer, op: OnnxOp) -> Replacement:
            dtype = dtype_of(op.operands[0])
            if dtype is None or not dtype.is_float:
                return None
            wide = DType.F64 if dtype is DType.F64 else DType.F32
            if b.runs(op, wide):
                return None
            attributes = attribute_defaults(op_type, b.opset) | op.onnx_attributes
            found = formula(b, *(b.cast(x, wide) for x in b.inputs(op)), **attributes)
            return [
                b.no_value() if is_absent(old) else b.cast(new, b.wrap(old).dtype)
                for old, new in zip(op.results, found if isinstance(found, list) else [found])
            ]

        return formula

    return register


@_formula("Softplus")
def softplus(b: Legalizer, x: Value) -> Value:
    return b.Relu(x) + b.log1p(b.Exp(-b.Abs(x)))


@_formula("HardSigmoid")
def hard_sigmoid(b: Legalizer, x: Value, alpha: float, beta: float) -> Value:
    # Attributes are f32, which holds a sixth no better than it holds 0.2.
    slope = 1 / 6 if np.float32(alpha) == np.float32(1 / 6) else alpha
    return b.Clip(x * slope + beta, 0, 1)


@_formula("Cosh")
def cosh(b: Legalizer, x: Value) -> Value:
    root = b.Exp(b.Abs(x) * 0.5)  # exp(x) overflows a little before cosh(x) does.
    return root * 0.5 * root + 0.5 / (root * root)


@_formula("Atan")
def atan(b: Legalizer, x: Value) -> Value:
    """The f32 result is off by an angle so small that it equals its tangent."""
    x = b.Clip(x, -_HUGE, _HUGE)
    guess = b.cast(b.Atan(b.cast(x, DType.F32)), DType.F64)
    sine, cosine = b.Sin(guess), b.Cos(guess)
    return guess + (x * cosine - sine) / (cosine + x * sine)


@_formula("Asinh")
def asinh(b: Legalizer, x: Value) -> Value:
    size = b.Abs(x)
    moderate = b.log1p(size + size * size / (b.Sqrt(size * size + 1) + 1))
    return b.Sign(x) * b.Where(size > _HUGE, b.Log(size) + math.log(2), moderate)


@_formula("Acosh")
def acosh(b: Legalizer, x: Value) -> Value:
    moderate = b.log1p(x - 1 + b.Sqrt(x - 1) * b.Sqrt(x + 1))
    return b.Where(x > _HUGE, b.Log(x) + math.log(2), moderate)


@_formula("Erf")
def erf(b: Legalizer, x: Value) -> Value:
    """A table, and the integral from its nearest entry by Gauss's quadrature. Beyond 6 it is 1 in f64."""
    table = np.array([math.erf(step / 32) for step in range(-192, 193)])
    x = b.Clip(x, -6, 6)
    step = b.Round(x * 32)
    area, width = b.Gather(table, b.Clip(b.cast(step, DType.I64), -192, 192) + 192), x - step / 32
    for node, weight in zip(*np.polynomial.legendre.leggauss(3)):
        place = x - width * ((node + 1) / 2)
        area = area + b.Exp(-(place * place)) * (width * (weight / math.sqrt(math.pi)))
    return area


@_formula("Gelu")
def gelu(b: Legalizer, x: Value, approximate: str) -> Value:
    """In the order in which ONNX Runtime fuses it again."""
    if approximate == "tanh":
        return x * 0.5 * (b.Tanh((x + b.Pow(x, 3) * 0.044715) * math.sqrt(2 / math.pi)) + 1)
    return x * (b.Erf(x / math.sqrt(2)) + 1) * 0.5


def _mean(b: Legalizer, x: Value, first_axis: int) -> Value:
    return b.ReduceMean(x, list(range(x.axis(first_axis), x.rank)))


@_formula("LayerNormalization")
def layer_norm(
    b: Legalizer, x: Value, scale: Value, bias: Value | None = None, *, axis: int, epsilon: float, **_: Any
) -> list[Value]:
    mean = _mean(b, x, axis)
    centered = x - mean
    deviation = b.Sqrt(_mean(b, b.Pow(centered, 2), axis) + epsilon)
    y = centered / deviation * scale
    return [y if bias is None else y + bias, mean, b.Reciprocal(deviation)]


@_formula("RMSNormalization")
def rms_norm(b: Legalizer, x: Value, scale: Value, *, axis: int, epsilon: float, **_: Any) -> Value:
    return x / b.Sqrt(_mean(b, b.Pow(x, 2), axis) + epsilon) * scale


@_formula("InstanceNormalization")
def instance_norm(b: Legalizer, x: Value, scale: Value, bias: Value, epsilon: float) -> Value:
    centered = x - _mean(b, x, 2)
    scale, bias = (b.unsqueeze(vector, range(1, x.rank - 1)) for vector in (scale, bias))
    return centered / b.Sqrt(_mean(b, centered * centered, 2) + epsilon) * scale + bias


@_formula("LeakyRelu")
@_formula("PRelu")
def leaky(b: Legalizer, x: Value, alpha: Value | float) -> Value:
    return b.Where(x > 0, x, x * alpha)


@_formula("Elu")
@_formula("Selu")
def elu(b: Legalizer, x: Value, alpha: float, gamma: float = 1) -> Value:
    return b.Where(x > 0, x, b.expm1(x) * alpha) * gamma


@_formula("Celu")
def celu(b: Legalizer, x: Value, alpha: float) -> Value:
    return b.Where(x > 0, x, b.expm1(x / alpha) * alpha)


@_formula("Swish")
def swish(b: Legalizer, x: Value, alpha: float) -> Value:
    return x * b.Sigmoid(x * alpha)


@_formula("ThresholdedRelu")
def thresholded_relu(b: Legalizer, x: Value, alpha: float) -> Value:
    return b.Where(x > alpha, x, 0)


@_formula("Mean")
def mean(b: Legalizer, *terms: Value) -> Value:
    return b.Sum(*terms) / len(terms)


@FORMULAS("ReduceLogSumExp")
def log_sum_exp(b: Legalizer, op: OnnxOp) -> Replacement:
    """Where there is no kernel, a runtime falls back on ONNX's own formula, which overflows."""
    if not b.kernels.expands(op.op_type, b.target_opset) or op.get("noop_with_empty_axes"):
        return None
    x, axes = b.inputs(op)[0], b.optional(op, 1)
    wide = x if x.dtype is DType.F64 else b.cast(x, DType.F32)
    largest = b.ReduceMax(wide, axes)
    shift = b.Where(b.IsInf(largest), 0, largest)
    y = b.Log(b.ReduceSum(b.Exp(wide - shift), axes)) + shift
    return [b.cast(y if op.get("keepdims", 1) else b.Squeeze(y, axes), x.dtype)]


_OF_ONE_INPUT: dict[str, Callable[[Legalizer, Value], Value]] = {
    "HardSwish": lambda b, x: x * b.HardSigmoid(x, alpha=1 / 6, beta=0.5),
    "Mish": lambda b, x: x * b.Tanh(b.Softplus(x)),
    "Softsign": lambda b, x: x / (b.Abs(x) + 1),
    "Tan": lambda b, x: b.Sin(x) / b.Cos(x),
    "Sinh": lambda b, x: b.Tanh(x) * b.Cosh(x),
    "Asin": lambda b, x: b.Atan(x / b.Sqrt((1 - x) * (x + 1))),
    "Acos": lambda b, x: b.Atan(b.Sqrt((1 - x) / (x + 1))) * 2,
    "Atanh": lambda b, x: (b.log1p(x) - b.log1p(-x)) * 0.5,
    "GlobalAveragePool": lambda b, x: _mean(b, x, 2),
    "GlobalMaxPool": lambda b, x: b.ReduceMax(x, list(range(2, x.rank))),
}

for _op_type, _function in _OF_ONE_INPUT.items():
    _formula(_op_type)(_function)
