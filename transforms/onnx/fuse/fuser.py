"""What the fusion rules share."""

from collections.abc import Iterator

from xdsl.ir import SSAValue

from ....analysis.positive_sizes import PositiveSizes
from ....dialects import onnx
from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import GraphBuilder
from ....dialects.onnx.matching import Replacement, Rules, number_of
from ....ir.types import shape_of
from ....targets.kernels import Kernels

OLDEST_BUILT_OPSET = 18
"""From here on, axes are inputs, as the builder writes them."""

FUSIONS = Rules()
TRANSFORMER_FUSIONS = Rules()
"""For the operators of opset 23. They come first, since the others would change their parts."""


class Fuser(GraphBuilder):
    def __init__(self, opset: int, target: int, kernels: Kernels, positive: PositiveSizes) -> None:
        super().__init__(opset)
        self.target, self.kernels, self.positive = target, kernels, positive
        self.can_branch = "If" not in kernels.absent

    def has(self, op_type: str) -> bool:
        return onnx.schema_at(op_type, self.target).since_version <= self.target

    def instead_of(
        self, last: OnnxOp, op_type: str, *operands: SSAValue, **attributes: object
    ) -> Replacement:
        return self.add(onnx.op_class(op_type).make(operands, last.result_types, **attributes)).results


def either_way(op: OnnxOp) -> Iterator[tuple[SSAValue, SSAValue]]:
    """The two operands of a commutative op, in both orders."""
    left, right = op.operands
    yield from ((left, right), (right, left))


def scalar_of(value: SSAValue) -> float | None:
    """The number that a constant without axes holds."""
    return number_of(value) if shape_of(value) == () else None


def scaling(value: SSAValue) -> tuple[SSAValue, float] | None:
    """The x and the factor of a product of x with a number, or of a quotient."""
    op = value.owner
    if not isinstance(op, OnnxOp):
        return None
    if op.name == "onnx.Div":
        return (op.operands[0], 1 / divisor) if (divisor := scalar_of(op.operands[1])) else None
    pairs = either_way(op) if op.name == "onnx.Mul" else ()
    return next(((x, factor) for x, other in pairs if (factor := scalar_of(other)) is not None), None)
