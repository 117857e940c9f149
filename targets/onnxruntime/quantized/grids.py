"""What the rules ask about QuantizeLinear and DequantizeLinear."""

import math
from dataclasses import dataclass

from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.builder import Value
from ....dialects.onnx.matching import RESHAPES, data_of, number_of, operand, producer, remake, with_dtype
from ....ir.tensors import Array
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from ...legalizer import Legalizer
from ...target import GUARDED

BYTES = (DType.U8, DType.I8)
MOVES = (*RESHAPES, "Transpose", "Slice", "Gather", "Expand", "Tile", "Split", "DepthToSpace", "MaxPool")
"""Each element of their result is one of their first operand's, so they work on levels as well."""
WITH_INTEGER_KERNELS = (
    *("Conv", "Gemm", "MatMul", "Add", "Mul", "Concat", "Where"),
    *("AveragePool", "GlobalAveragePool", "Sigmoid", "LeakyRelu", "Softmax"),
)
_NEUTRAL = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1}
_SEEN_THROUGH = (*MOVES, "Resize", "Relu", "Clip", "Pad", "Cast", "Identity", "Dropout")


@dataclass(frozen=True)
class Grid:
    """A QuantizeLinear or a DequantizeLinear, as the numbers that its levels stand for."""

    op: OnnxOp

    @property
    def levels(self) -> SSAValue:
        return self.op.result if self.op.op_type == "QuantizeLinear" else self.op.operands[0]

    @property
    def dtype(self) -> DType | None:
        return dtype_of(self.levels)

    @property
    def scale(self) -> SSAValue:
        return self.op.operands[1]

    @property
    def zero(self) -> SSAValue | None:
        return operand(self.op, 2)

    @property
    def is_single(self) -> bool:
        """Whether one scale serves the whole tensor."""
        return shape_of(self.scale) == () and not self.op.get("block_size")

    def is_along(self, axis: int) -> bool:
        """Whether there is one scale for each index of that axis."""
        rank = len(shape_of(self.levels) or ())
        is_vector = len(shape_of(self.scale) or ()) == 1 and not self.op.get("block_size")
        return is_vector and rank > 0 and self.op.get("axis", 1) % rank == axis % rank

    @property
    def step(self) -> float | None:
        """The scale, if the grid is of the usual kind: of bytes, constant, and one for the whole tensor."""
        if not self.is_single or self.dtype not in BYTES or dtype_of(self.scale) is not DType.F32:
            return None
        step = number_of(self.scale)
        return step if step is not None and 0 < step < math.inf and data_of(self.zero) else None

    def equals(self, other: "Grid") -> bool:
        mine, theirs = ((each.step, number_of(each.zero), each.dtype) for each in (self, other))
        return self.step is not None and mine == theirs

    def applied_to(self, b: Legalizer, x: SSAValue, zero: SSAValue | None = None) -> SSAValue:
        """The same op on another tensor, and perhaps with another zero point."""
        zero = zero or self.zero
        dtype = dtype_of(zero if zero and self.op.op_type == "QuantizeLinear" else self.op.result)
        assert dtype is not None
        return remake(b, self.op, [x, self.scale, *[zero] * bool(zero)], [with_dtype(x, dtype)])[0]


def dequantized(value: SSAValue | None) -> Grid | None:
    """The DequantizeLinear that gives this value, unless whoever made it has settled its form."""
    op = producer(value, "DequantizeLinear")
    return Grid(op) if op and GUARDED not in op.attributes and dtype_of(op.operands[0]) else None


def sole_reader(value: SSAValue, op_type: str) -> OnnxOp | None:
    user = value.first_use.operation if value.first_use and value.has_one_use() else None
    is_it = isinstance(user, OnnxOp) and user.op_type == op_type and user.parent is value.owner.parent
    return user if is_it and isinstance(user, OnnxOp) else None


def as_move(value: SSAValue) -> OnnxOp | None:
    op = value.owner
    if not isinstance(op, OnnxOp) or (op.op_type == "MaxPool" and len(op.results) > 1):
        return None
    is_nearest = op.op_type == "Resize" and op.get("mode", "nearest") == "nearest"
    fills = op.get("coordinate_transformation_mode") == "tf_crop_and_resize"
    return op if op.op_type in MOVES or (is_nearest and not fills) else None


def moved(b: Legalizer, move: OnnxOp, levels: SSAValue) -> list[SSAValue]:
    """The results of a move, on these levels in place of its first operand."""
    dtype = b.wrap(levels).dtype
    return [*remake(b, move, [levels, *move.operands[1:]], [with_dtype(y, dtype) for y in move.results])]


def behind(value: SSAValue) -> SSAValue:
    """Where a value comes from, past the ops that the optimiser may drop, or carry a grid across."""
    while (earlier := passed_on(value)) is not None:
        value = earlier
    return value


def passed_on(value: SSAValue) -> SSAValue | None:
    if not isinstance(op := value.owner, OnnxOp):
        return None
    if op.op_type in _NEUTRAL and _NEUTRAL[op.op_type] in (numbers := [*map(number_of, op.operands)]):
        return op.operands[int(numbers[0] == _NEUTRAL[op.op_type])]
    return op.operands[0] if op.op_type in _SEEN_THROUGH else None


def fenced(b: Legalizer, op: OnnxOp, position: int) -> list[SSAValue]:
    """The op, with a copy of one operand that the optimiser does not see through."""
    x = b.wrap(op.operands[position])
    operands: list[SSAValue | Value] = [*op.operands]
    operands[position] = b.Max(x, x)
    return [*remake(b, op, operands)]


def array_of(value: SSAValue | None) -> Array | None:
    data = data_of(value)
    return data.read() if data else None
