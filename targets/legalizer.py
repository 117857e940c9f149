"""The builder that legalisation writes with. It knows the target opset and ONNX Runtime's kernels."""

from functools import cache
from pathlib import Path
from typing import Any

from ..dialects import onnx
from ..dialects.onnx import OnnxOp
from ..dialects.onnx.builder import GraphBuilder, Value
from ..dialects.onnx.builder.inference import signature
from ..dialects.onnx.matching import Rules, is_absent
from ..ir.types import dtype_of
from ..support.diagnostics import CompileError
from ..support.dtypes import DType

STEPS = Rules()
"""Each takes an op a step toward being legal. What it emits, in the base opset, is legalised in turn."""


class Legalizer(GraphBuilder):
    """Emits ops of the base opset, on the way to `target`."""

    def __init__(self, target: int) -> None:
        super().__init__()
        self.target = target
        self.has_retyped = False  # Whether a rule has changed an op in place, which `rewrite` does not see.

    def inputs(self, op: OnnxOp, count: int = 0) -> list[Value]:
        """The operands that are given, or the first `count`."""
        return [self.wrap(value) for value in op.operands[: count or None] if not is_absent(value)]

    def optional(self, op: OnnxOp, position: int) -> Value | None:
        given = position < len(op.operands) and not is_absent(op.operands[position])
        return self.wrap(op.operands[position]) if given else None

    def has(self, op: OnnxOp) -> bool:
        """Whether the target opset has this operator."""
        return first_opset(op.op_type) <= self.target

    def runs(self, op: OnnxOp, position: int = 0) -> bool:
        """Whether the op can stay as it is, as far as the type of one operand goes."""
        dtype = dtype_of(op.operands[position])
        return self.has(op) and (dtype is None or dtype in runnable(op.op_type, self.target, position))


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


@cache
def _table() -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for line in (Path(__file__).parent / "onnxruntime/kernels.txt").read_text().splitlines():
        op_type, _, rest = line.partition(" ")
        lines.setdefault(op_type, []).append(rest)
    return lines


@cache
def kernel_words(op_type: str, opset: int) -> list[str]:
    """The line of the table that holds at `opset`. `none` stands for no kernel."""
    rows = [line.split() for line in _table().get(op_type, ())]
    return next((words for since, *words in reversed(rows) if int(since) <= opset), ["none"])


@cache
def runnable(op_type: str, opset: int, position: int) -> frozenset[DType]:
    """The element types that an input may have."""
    variable, allowed = signature(op_type, opset).input(position)
    words = kernel_words(op_type, opset)
    listed = dict(word.split("=") for word in words if "=" in word)
    if words == ["none"]:
        return frozenset()
    if variable in listed:
        found = {DType.named(name) for name in listed[variable].split(",") if name}
    else:  # ONNX Runtime expands a function into ops, and all that it may use have a kernel for f32.
        found = {
            dtype for dtype in allowed if words != ["function"] or not dtype.is_float or dtype is DType.F32
        }
    if op_type in ("LSTM", "GRU"):
        found.discard(DType.F64)  # The kernel is there, and fails when it runs.
    if DType.F32 in found and DType.F16 in allowed:
        found.add(DType.F16)  # ONNX Runtime inserts these casts itself.
    return frozenset(found)
