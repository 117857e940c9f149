"""The builder that legalisation writes with. It knows the target opset and the runtime's kernels."""

from functools import cache
from typing import Any

from ..dialects import onnx
from ..dialects.onnx import OnnxOp
from ..dialects.onnx.builder import GraphBuilder, Value
from ..dialects.onnx.matching import is_absent, remake, with_dtype
from ..ir.types import dtype_of
from ..support.diagnostics import CompileError
from ..support.dtypes import DType
from .kernels import Kernels


class Legalizer(GraphBuilder):
    """Emits ops of the base opset, which are legalised in turn, on the way to `target_opset`."""

    def __init__(self, target_opset: int, kernels: Kernels) -> None:
        super().__init__()
        self.target_opset, self.kernels = target_opset, kernels
        self.has_retyped = False  # Whether a rule has changed an op in place, which `rewrite` does not see.

    def inputs(self, op: OnnxOp, count: int = 0) -> list[Value]:
        """The operands that are given, or the first `count`."""
        return [self.wrap(value) for value in op.operands[: count or None] if not is_absent(value)]

    def optional(self, op: OnnxOp, position: int) -> Value | None:
        given = position < len(op.operands) and not is_absent(op.operands[position])
        return self.wrap(op.operands[position]) if given else None

    def has(self, op: OnnxOp) -> bool:
        """Whether the target opset has this operator, and the runtime knows it."""
        return first_opset(op.op_type) <= self.target_opset and op.op_type not in self.kernels.absent

    def runs(self, op: OnnxOp, dtype: DType | None = None) -> bool:
        """Whether the op can stay as it is, as far as the type of its first operand goes, or `dtype`."""
        dtype = dtype or dtype_of(op.operands[0])
        return self.has(op) and (dtype is None or dtype in self.kernels.dtypes(op.op_type, self.target_opset))

    def computed_in(self, wide: DType, op: OnnxOp, **changes: Any) -> Value:
        """The op's result, with `wide` in place of its element type on the way."""
        own = self.wrap(op.result).dtype
        operands = [self.cast(self.wrap(x), wide) if dtype_of(x) is own else x for x in op.operands]
        (result,) = remake(self, op, operands, [with_dtype(op.result, wide)], **changes)
        return self.cast(self.wrap(result), own)


@cache
def first_opset(op_type: str) -> int:
    return onnx.schema_at(op_type, 1).since_version


@cache
def attribute_defaults(op_type: str, opset: int) -> dict[str, Any]:
    from onnx import helper

    protos = (each.default_value for each in onnx.schema_at(op_type, opset).attributes.values())
    values = {proto.name: helper.get_attribute_value(proto) for proto in protos if proto.type}
    return {name: value.decode() if isinstance(value, bytes) else value for name, value in values.items()}


def needs_opset(opset: int, what: str = "this operator") -> CompileError:
    return CompileError(f"{what} needs opset {opset} or later; pass --opset {opset}")
