"""Activations that a model spells out, and ONNX has an operator for."""

import math
from collections import Counter
from typing import NamedTuple

from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import (
    Replacement,
    producer,
)
from ....ir.types import dtype_of
from ....support.dtypes import DType
from .fuser import FUSIONS, Fuser, either_way, scalar_of

_CUBIC = 0.044715
_DEEPEST_PRODUCT = 3
_LEAD_TO_A_GATE = ("onnx.Add", "onnx.Mul", "onnx.Div", "onnx.HardSigmoid")


class _Product(NamedTuple):
    coefficient: float
    factors: Counter[SSAValue]

    def equals(self, coefficient: float, *factors: SSAValue) -> bool:
        return math.isclose(self.coefficient, coefficient, rel_tol=1e-6) and self.factors == Counter(factors)


def as_product(value: SSAValue, depth: int = 0) -> _Product:
    """A value as a number times factors, however the model has grouped them."""
    op = value.owner
    if (number := scalar_of(value)) is not None:
        return _Product(number, Counter())
    if isinstance(op, OnnxOp) and depth < _DEEPEST_PRODUCT and (depth == 0 or value.has_one_use()):
        if op.name == "onnx.Mul":
            left, right = (as_product(x, depth + 1) for x in op.operands)
            return _Product(left.coefficient * right.coefficient, left.factors + right.factors)
        if op.name == "onnx.Div" and (divisor := scalar_of(op.operands[1])):
            left = as_product(op.operands[0], depth + 1)
            return _Product(left.coefficient / divisor, left.factors)
        if op.name == "onnx.Pow" and (power := scalar_of(op.operands[1])) in (2, 3):
            return _Product(1, Counter({op.operands[0]: int(power or 0)}))
    return _Product(1, Counter([value]))


def _less_one(value: SSAValue) -> SSAValue | None:
    """The x of x + 1."""
    add = producer(value, "Add")
    return next((x for x, one in either_way(add) if scalar_of(one) == 1), None) if add else None


def _is_tanh_argument(value: SSAValue, x: SSAValue) -> bool:
    """sqrt(2 / pi) times x + c * x**3, or times x * (1 + c * x**2)."""
    whole, scale = as_product(value), math.sqrt(2 / math.pi)
    for factor in whole.factors:
        if whole.equals(scale, factor) and (add := producer(factor, "Add")):
            return any(y is x and as_product(cube).equals(_CUBIC, x, x, x) for y, cube in either_way(add))
        if whole.equals(scale, x, factor) and (square := _less_one(factor)) is not None:
            return as_product(square).equals(_CUBIC, x, x)
    return False


@FUSIONS("Mul Div")
def activation(b: Fuser, op: OnnxOp) -> Replacement:
    if not any(getattr(x.owner, "name", "") in _LEAD_TO_A_GATE for x in op.operands):
        return None
    if dtype_of(op.result) is not DType.F32 or len((whole := as_product(op.result)).factors) != 2:
        return None
    first, second = whole.factors
    for x, gate in ((first, second), (second, first)):
        if not gate.has_one_use():
            continue
        if (hard := producer(gate, "HardSigmoid")) and hard.operands[0] is x and whole.equals(1, x, gate):
            sixth = math.isclose(hard.get("alpha", 0.2), 1 / 6, rel_tol=1e-6) and hard.get("beta", 0.5) == 0.5
            return b.instead_of(op, "HardSwish", x) if sixth and b.has("HardSwish") else None
        if (curve := _less_one(gate)) is None or not whole.equals(0.5, x, gate) or not b.has("Gelu"):
            continue
        if (erf := producer(curve, "Erf")) and as_product(erf.operands[0]).equals(math.sqrt(0.5), x):
            return b.instead_of(op, "Gelu", x)
        if (tanh := producer(curve, "Tanh")) and _is_tanh_argument(tanh.operands[0], x):
            return b.instead_of(op, "Gelu", x, approximate="tanh")
    return None
