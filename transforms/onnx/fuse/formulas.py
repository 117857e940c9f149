"""Activations and normalisations that a model spells out, and ONNX has an operator for."""

import math
from collections import Counter
from typing import NamedTuple

from xdsl.ir import SSAValue

from ....dialects import onnx
from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import (
    Replacement,
    data_of,
    number_of,
    operand,
    producer,
    reduced_axes,
    remake,
    sole_producer,
)
from ....ir import sizes
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from .fuser import FUSIONS, Fuser, either_way

_CUBIC = 0.044715
_DEEPEST_PRODUCT = 3
_LEAD_TO_A_GATE = ("onnx.Add", "onnx.Mul", "onnx.Div", "onnx.HardSigmoid")


class _Product(NamedTuple):
    coefficient: float
    factors: Counter[SSAValue]

    def equals(self, coefficient: float, *factors: SSAValue) -> bool:
        return math.isclose(self.coefficient, coefficient, rel_tol=1e-6) and self.factors == Counter(factors)


def _scalar(value: SSAValue) -> float | None:
    return number_of(value) if shape_of(value) == () else None


def _product(value: SSAValue, depth: int = 0) -> _Product:
    """A value as a number times factors, however the model has grouped them."""
    op = value.owner
    if (number := _scalar(value)) is not None:
        return _Product(number, Counter())
    if isinstance(op, OnnxOp) and depth < _DEEPEST_PRODUCT and (depth == 0 or value.has_one_use()):
        if op.name == "onnx.Mul":
            left, right = (_product(x, depth + 1) for x in op.operands)
            return _Product(left.coefficient * right.coefficient, left.factors + right.factors)
        if op.name == "onnx.Div" and (divisor := _scalar(op.operands[1])):
            left = _product(op.operands[0], depth + 1)
            return _Product(left.coefficient / divisor, left.factors)
        if op.name == "onnx.Pow" and (power := _scalar(op.operands[1])) in (2, 3):
            return _Product(1, Counter({op.operands[0]: int(power or 0)}))
    return _Product(1, Counter([value]))


def _less_one(value: SSAValue) -> SSAValue | None:
    """The x of x + 1."""
    add = producer(value, "Add")
    return next((x for x, one in either_way(add) if _scalar(one) == 1), None) if add else None


def _is_tanh_argument(value: SSAValue, x: SSAValue) -> bool:
    """sqrt(2 / pi) times x + c * x**3, or times x * (1 + c * x**2)."""
    whole, scale = _product(value), math.sqrt(2 / math.pi)
    for factor in whole.factors:
        if whole.equals(scale, factor) and (add := producer(factor, "Add")):
            return any(y is x and _product(cube).equals(_CUBIC, x, x, x) for y, cube in either_way(add))
        if whole.equals(scale, x, factor) and (square := _less_one(factor)) is not None:
            return _product(square).equals(_CUBIC, x, x)
    return False


def _emit(b: Fuser, op_type: str, last: OnnxOp, *operands: SSAValue, **attributes: object) -> Replacement:
    return b.add(onnx.op_class(op_type).make(operands, last.result_types, **attributes)).results


@FUSIONS("Mul Div")
def activation(b: Fuser, op: OnnxOp) -> Replacement:
    if not any(getattr(x.owner, "name", "") in _LEAD_TO_A_GATE for x in op.operands):
        return None
    if dtype_of(op.result) is not DType.F32 or len((whole := _product(op.result)).factors) != 2:
        return None
    first, second = whole.factors
    for x, gate in ((first, second), (second, first)):
        if not gate.has_one_use():
            continue
        if (hard := producer(gate, "HardSigmoid")) and hard.operands[0] is x and whole.equals(1, x, gate):
            sixth = math.isclose(hard.get("alpha", 0.2), 1 / 6, rel_tol=1e-6) and hard.get("beta", 0.5) == 0.5
            return _emit(b, "HardSwish", op, x) if sixth and b.has("HardSwish") else None
        if (curve := _less_one(gate)) is None or not whole.equals(0.5, x, gate) or not b.has("Gelu"):
            continue
        if (erf := producer(curve, "Erf")) and _product(erf.operands[0]).equals(math.sqrt(0.5), x):
            return _emit(b, "Gelu", op, x)
        if (tanh := producer(curve, "Tanh")) and _is_tanh_argument(tanh.operands[0], x):
            return _emit(b, "Gelu", op, x, approximate="tanh")
    return None


def _mean_over_last(value: SSAValue) -> tuple[SSAValue, int] | None:
    """The x of a mean over the last axes of x, and their number."""
    mean = producer(value, "ReduceMean")
    axes, shape = (reduced_axes(mean), shape_of(mean.operands[0])) if mean else (None, None)
    if mean is None or not axes or not shape or not mean.get("keepdims", 1):
        return None
    is_last = sorted(axis % len(shape) for axis in axes) == list(range(len(shape) - len(axes), len(shape)))
    return (mean.operands[0], len(axes)) if is_last else None


def _quotient(value: SSAValue, user: OnnxOp) -> tuple[SSAValue, SSAValue] | None:
    if divide := sole_producer(value, "Div", user):
        return divide.operands[0], divide.operands[1]
    multiply = sole_producer(value, "Mul", user)
    for x, factor in either_way(multiply) if multiply else ():
        if inverse := producer(factor, "Reciprocal"):
            return x, inverse.operands[0]
    return None


def _over_root_mean_square(value: SSAValue, user: OnnxOp) -> tuple[SSAValue, int, float] | None:
    """The x, the number of axes and the epsilon of x / sqrt(mean(x**2) + epsilon)."""
    x, divisor = _quotient(value, user) or (None, None)
    root = producer(divisor, "Sqrt")
    add = root and producer(root.operands[0], "Add")
    for mean, other in either_way(add) if add and x is not None else ():
        found, epsilon = _mean_over_last(mean), _scalar(other)
        if x is not None and found and epsilon is not None and _product(found[0]).equals(1, x, x):
            return x, found[1], epsilon
    return None


def _spans_last(vector: SSAValue, x: SSAValue, count: int) -> bool:
    shape = shape_of(vector)
    return shape is not None and sizes.same_shape(shape, (shape_of(x) or ())[-count:])


@FUSIONS("Mul")
def normalization(b: Fuser, op: OnnxOp) -> Replacement:
    for normalized, scale in either_way(op) if dtype_of(op.result) is DType.F32 else ():
        if (found := _over_root_mean_square(normalized, op)) is None:
            continue
        (x, count, epsilon), op_type = found, "RMSNormalization"
        centered = producer(x, "Sub")
        if centered and _mean_over_last(centered.operands[1]) == (centered.operands[0], count):
            x, op_type = centered.operands[0], "LayerNormalization"
        if b.has(op_type) and _spans_last(scale, x, count):
            return _emit(b, op_type, op, x, scale, axis=-count, epsilon=epsilon)
    return None


@FUSIONS("Add")
def layer_norm_plus_bias(b: Fuser, op: OnnxOp) -> Replacement:
    for x, bias in either_way(op):
        norm = sole_producer(x, "LayerNormalization", op)
        fits = norm and data_of(bias) and shape_of(bias) == shape_of(norm.operands[1])
        if norm and fits and len(norm.results) == 1 and operand(norm, 2) is None:
            return remake(b, norm, [*norm.operands[:2], bias])
    return None
