"""Where tensors lie in memory. ONNX has only values, but `as_strided` reads the memory behind its operand."""

from enum import IntEnum

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ..dialects import prim, types
from ..dialects.aten import AtenOp
from .aten_arguments import constant_argument
from .rewriting import ops_below

UNKNOWN_LAYOUT = (
    "depends on how its input lies in memory, which is not known; "
    "apply it to x.clone(memory_format=torch.contiguous_format), or use unfold"
)

_ALWAYS_FRESH = frozenset({"zeros", "ones", "full", "arange", "linear", "mm", "bmm", "addmm", "embedding"})
_AS_FIRST_OPERAND = frozenset(
    {"view", "_unsafe_view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "detach", "alias"}
    | {"to", "_to_copy", "type_as", "clone", "copy", "fill", "zero"}
)
_AS_ALL_OPERANDS = frozenset(
    {"add", "sub", "mul", "div", "neg", "abs", "pow", "sqrt", "exp", "log", "clamp", "masked_fill"}
    | {"relu", "gelu", "silu", "sigmoid", "tanh", "cat", "stack", "pad", "constant_pad_nd"}
)
_CONTIGUOUS_FORMAT, _PRESERVE_FORMAT = 0, 1


class _Layout(IntEnum):
    UNKNOWN = 0
    ROW_MAJOR = 1
    ROW_MAJOR_FROM_START = 2


def reads_of_unknown_memory(root: Operation) -> set[Operation]:
    """The ops that read memory which is not certain to be in row-major order. The model's inputs are."""
    ops = [op for op in ops_below(root) if isinstance(op, AtenOp)]
    readers = [op for op in ops if op.name.startswith("aten.as_strided")]
    layouts = _Layouts()
    for op in ops if readers else ():
        layouts.learn(op)

    def needed(op: AtenOp) -> _Layout:
        relative = constant_argument(op, "storage_offset") is None
        return _Layout.ROW_MAJOR if relative else _Layout.ROW_MAJOR_FROM_START

    return {op for op in readers if layouts.of(op.operands[0]) < needed(op)}


def _name(op: AtenOp) -> str:
    return op.name.split(".")[1]


def _may_be_permuted(value: SSAValue) -> bool:
    info = types.tensor_info(value.type)
    return types.is_tensor(value.type) and (info is None or info.shape is None or len(info.shape) > 1)


class _Layouts:
    def __init__(self) -> None:
        self._known: dict[SSAValue, _Layout] = {}

    def of(self, value: SSAValue) -> _Layout:
        if isinstance(value.owner, Block) and isinstance(value.owner.parent_op(), FuncOp):
            return _Layout.ROW_MAJOR_FROM_START
        if isinstance(value.owner, prim.ListOp):
            return min(map(self.of, value.owner.operands), default=_Layout.UNKNOWN)
        return self._known.get(value, _Layout.UNKNOWN)

    def learn(self, op: AtenOp) -> None:
        if op.operands and len(op.results) == 1:
            self._known[op.results[0]] = self._result(op)

    def _result(self, op: AtenOp) -> _Layout:
        name, first, asked = _name(op), self.of(op.operands[0]), constant_argument(op, "memory_format")
        if asked not in (None, _CONTIGUOUS_FORMAT, _PRESERVE_FORMAT):
            return _Layout.UNKNOWN
        if name in _ALWAYS_FRESH or (name == "clone" and asked == _CONTIGUOUS_FORMAT):
            return _Layout.ROW_MAJOR_FROM_START
        if name == "contiguous":  # It may return its operand, with its offset.
            return max(first, _Layout.ROW_MAJOR)
        if name in _AS_FIRST_OPERAND:
            return first
        # The first operand counts whatever its rank, since this may be what is left of a write to it.
        lowest = min([first, *(self.of(x) for x in op.operands[1:] if _may_be_permuted(x))])
        return (
            lowest if name in _AS_ALL_OPERANDS and lowest is _Layout.ROW_MAJOR_FROM_START else _Layout.UNKNOWN
        )
