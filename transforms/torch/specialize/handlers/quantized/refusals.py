"""An op that is not known to be right on a quantized tensor."""

from xdsl.ir import Operation

from ......dialects.aten import AtenOp
from ......ir.scopes import blocker_at
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.table import ANY_OTHER, Several, on_quantized
from ...core.values import Opaque, Value

_UNKNOWN = "is not supported on a quantized tensor; put a DeQuantStub before it and a QuantStub after it"


@on_quantized(ANY_OTHER)
def refuse(b: Builder, op: Operation, *_: Value) -> Several:
    """That blocks the model only if its result is needed."""
    if not isinstance(op, AtenOp) or op.schema.written or not op.results:
        raise CompileError(_UNKNOWN)
    b.emitter.failures.append(blocker := blocker_at(op, _UNKNOWN))
    return Several([Opaque(blocker)] * len(op.results))
