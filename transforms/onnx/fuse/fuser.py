"""What the fusion rules share."""

from collections.abc import Iterator

from xdsl.ir import SSAValue

from ....dialects import onnx
from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import GraphBuilder
from ....dialects.onnx.matching import Rules

FUSIONS = Rules()


class Fuser(GraphBuilder):
    def __init__(self, opset: int, target: int) -> None:
        super().__init__(opset)
        self.target = target

    def has(self, op_type: str) -> bool:
        return onnx.schema_at(op_type, self.target).since_version <= self.target


def either_way(op: OnnxOp) -> Iterator[tuple[SSAValue, SSAValue]]:
    """The two operands of a commutative op, in both orders."""
    left, right = op.operands
    yield from ((left, right), (right, left))
