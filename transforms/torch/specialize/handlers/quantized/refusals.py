"""An op that is not known to be right on a quantized tensor."""

from xdsl.ir import Operation

from ......dialects import prim
from ......dialects.aten import AtenOp
from ......ir.scopes import blocker_at
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.interpreter import Interpreter
from ...core.table import ANY_OTHER, Several, on_quantized
from ...core.values import Opaque, Value, is_quantized
from .movement import on_integers
from .values import real

_UNKNOWN = "is not supported on a quantized tensor; put a DeQuantStub before it and a QuantStub after it"


@on_quantized(ANY_OTHER)
def refuse(b: Builder, op: Operation, *_: Value) -> Several:
    """That blocks the model only if its result is needed."""
    if not isinstance(op, AtenOp) or op.schema.written or not op.results:
        raise CompileError(_UNKNOWN)
    b.emitter.failures.append(blocker := blocker_at(op, _UNKNOWN))
    return Several([Opaque(blocker)] * len(op.results))


@on_quantized(prim.CustomOp.name)
def custom(interpreter: Interpreter, b: Builder, op: prim.CustomOp, *operands: Value) -> Several:
    """One that the user removes hands on its first operand. No ONNX node could take its place."""
    name, (first, *rest) = op.get("operator"), operands
    if not (b.emitter.removes(name) and is_quantized(first) and len(op.results) == 1):
        raise CompileError(f"{name} {_UNKNOWN}")
    return on_integers(interpreter, b, op, first, *(real(b, each) for each in rest))
