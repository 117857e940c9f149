"""Questions about strides. They stay for `functionalize` to answer, and here only get their types."""

from xdsl.ir import Operation

from .....analysis.typed import Typed
from .....dialects.aten import op_class
from .....ir import types
from ..core.builder import Builder
from ..core.table import handles
from ..core.values import Runtime, Value, tensor_facts


def _asked(b: Builder, name: str, *operands: Value) -> Runtime:
    type = types.BOOL if "is_contiguous" in name else types.INT
    op = b.emitter.place(op_class(name).make([b.emitter.ssa(x) for x in operands], [type]))
    op.result.name_hint = b.emitter.op.results[0].name_hint
    return b.heap.runtime(op.result, Typed.of_type(type))


@handles("aten.stride.int", "aten.sym_stride.int", "aten.storage_offset", "aten.sym_storage_offset")
@handles("aten.is_contiguous.*")
def question(b: Builder, op: Operation, tensor: Runtime, *rest: Value) -> Value:
    return _asked(b, op.name.replace("sym_", ""), tensor, *rest)


@handles("aten.sym_is_contiguous")
def sym_is_contiguous(b: Builder, tensor: Runtime, format: Value = 0) -> Value:
    return _asked(b, "aten.is_contiguous.memory_format", tensor, format)


@handles("aten.stride", "aten.sym_stride")
def strides(b: Builder, tensor: Runtime) -> Value:
    if (facts := tensor_facts(tensor)) is None or facts.shape is None:
        return NotImplemented
    return b.heap.box([_asked(b, "aten.stride.int", tensor, axis) for axis in range(len(facts.shape))])
