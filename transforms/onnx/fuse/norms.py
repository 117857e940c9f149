"""Normalisations that a model spells out."""

from typing import NamedTuple

from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import (
    Replacement,
    data_of,
    operand,
    producer,
    reduced_axes,
    remake,
    sole_producer,
)
from ....ir import sizes
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from .formulas import as_product
from .fuser import FUSIONS, OLDEST_BUILT_OPSET, Fuser, either_way, scalar_of

_AS_RUNTIMES_FUSE_IT = ["Div", "Sqrt", "Add", "ReduceMean", "Pow"]


def _mean_over_last(value: SSAValue) -> tuple[SSAValue, int] | None:
    """The x of a mean over the last axes of x, and their number."""
    mean = producer(value, "ReduceMean")
    axes, shape = (reduced_axes(mean), shape_of(mean.operands[0])) if mean else (None, None)
    if mean is None or not axes or not shape or not mean.get("keepdims", 1):
        return None
    is_last = sorted(axis % len(shape) for axis in axes) == list(range(len(shape) - len(axes), len(shape)))
    return (mean.operands[0], len(axes)) if is_last else None


def _power(value: SSAValue) -> tuple[list[OnnxOp], float]:
    """The last few ops before a value that only raise to a power, and that power in all."""
    if inverse := producer(value, "Reciprocal"):
        steps, exponent = _power(inverse.operands[0])
        return [inverse, *steps], -exponent
    if root := producer(value, "Sqrt"):
        return [root], 0.5
    power = producer(value, "Pow")
    return ([power], scalar_of(power.operands[1]) or 0) if power else ([], 1)


class _Quotient(NamedTuple):
    """`x / sqrt(mean(x**2) + epsilon)` over the last so many `axes`. `steps` lead back to x."""

    x: SSAValue
    axes: int
    epsilon: float
    steps: list[OnnxOp]

    @staticmethod
    def of(op: OnnxOp, of_rows: SSAValue | None = None) -> "_Quotient | None":
        """With `of_rows`, the mean is of those, whatever is divided."""
        divides = op.name == "onnx.Div"
        for divided, factor in [op.operands] if divides else either_way(op):
            x = divided if of_rows is None else of_rows
            steps, exponent = _power(factor)
            add = producer(steps[-1].operands[0], "Add") if exponent == (0.5 if divides else -0.5) else None
            for mean, other in either_way(add) if add else ():
                found, epsilon = _mean_over_last(mean), scalar_of(other)
                if add and found and epsilon is not None and as_product(found[0]).equals(1, x, x):
                    inner = [each.owner for each in (mean, found[0]) if isinstance(each.owner, OnnxOp)]
                    return _Quotient(x, found[1], epsilon, [op, *steps, add, *inner])
        return None

    @property
    def uncentered(self) -> SSAValue | None:
        """The y if x is `y - mean(y)`, which makes this a layer norm."""
        sub = producer(self.x, "Sub")
        is_centered = sub and _mean_over_last(sub.operands[1]) == (sub.operands[0], self.axes)
        return sub.operands[0] if sub and is_centered else None

    @property
    def is_closed(self) -> bool:
        """Whether nothing else reads what lies between x and the result."""
        return all(step.result.has_one_use() for step in self.steps[1:])

    @property
    def is_fusible(self) -> bool:
        """Whether it is spelled as ONNX Runtime's optimiser expects."""
        is_alike = [step.op_type for step in self.steps] == _AS_RUNTIMES_FUSE_IT
        return is_alike and self.steps[2].operands[0] is self.steps[3].result


def _spans_last(vector: SSAValue, x: SSAValue, count: int) -> bool:
    shape = shape_of(vector)
    return shape is not None and sizes.same_shape(shape, (shape_of(x) or ())[-count:])


@FUSIONS("Mul")
def normalization(b: Fuser, op: OnnxOp) -> Replacement:
    for normalized, scale in either_way(op) if dtype_of(op.result) is DType.F32 else ():
        last = sole_producer(normalized, "Div", op) or sole_producer(normalized, "Mul", op)
        if not (last and (found := _Quotient.of(last)) and _spans_last(scale, found.x, found.axes)):
            continue
        x = found.uncentered or found.x
        if b.has(op_type := "RMSNormalization" if x is found.x else "LayerNormalization"):
            return b.instead_of(op, op_type, x, scale, axis=-found.axes, epsilon=found.epsilon)
        if found.axes == 1 and found.is_closed and not found.is_fusible and b.opset >= OLDEST_BUILT_OPSET:
            rows = b.wrap(found.x)
            mean_square = b.ReduceMean(b.Pow(rows, 2), [rows.rank - 1])
            return [rows / b.Sqrt(mean_square + found.epsilon) * b.wrap(scale)]
    return None


@FUSIONS("Mul Div")
def scale_comes_last(b: Fuser, op: OnnxOp) -> Replacement:
    """`scale * x * rsqrt(...)` multiplies from the left."""
    pairs = [op.operands] if op.op_type == "Div" else either_way(op)
    for divided, factor in pairs if dtype_of(op.result) is DType.F32 else ():
        product = sole_producer(divided, "Mul", op)
        for x, scale in either_way(product) if product else ():
            if data_of(scale) and (found := _Quotient.of(op, x)) and _spans_last(scale, x, found.axes):
                return [b.one(op.op_type, b.wrap(x), b.wrap(factor)) * b.wrap(scale)]
    return None


@FUSIONS("Mul Div")
def rms_norm_without_scale(b: Fuser, op: OnnxOp) -> Replacement:
    """Also where a cast to a narrower type comes before the scale."""
    found = _Quotient.of(op) if dtype_of(op.result) is DType.F32 and b.has("RMSNormalization") else None
    if found is None or found.uncentered or not found.is_closed:
        return None
    row = (shape_of(found.x) or ())[-found.axes :]
    lengths = [size for size in row if isinstance(size, int)]
    readers = (use.operation for use in op.result.uses)
    factors = [x for reader in readers if reader.name == "onnx.Mul" for x in reader.operands]
    has_scale = any(x is not op.result and _spans_last(x, found.x, found.axes) for x in factors)
    if len(lengths) < len(row) or (has_scale and op.result.has_one_use()):
        return None
    ones = b.full(lengths, 1, DType.F32).ssa
    return b.instead_of(op, "RMSNormalization", found.x, ones, axis=-found.axes, epsilon=found.epsilon)


@FUSIONS("Add")
def layer_norm_plus_bias(b: Fuser, op: OnnxOp) -> Replacement:
    for x, bias in either_way(op):
        norm = sole_producer(x, "LayerNormalization", op)
        fits = norm and data_of(bias) and shape_of(bias) == shape_of(norm.operands[1])
        if norm and fits and len(norm.results) == 1 and operand(norm, 2) is None:
            return remake(b, norm, [*norm.operands[:2], bias])
    return None
