"""`is`: whether two names stand for one object."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from .....analysis.sharing import converts
from .....analysis.typed import Role
from .....dialects import prim
from .....dialects.aten import AtenOp
from .....dialects.aten.schema import named
from .....ir import types
from .....ir.traits import Draws, viewed_operands
from .....support.closure import reachable
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.table import handles
from ..core.values import (
    Box,
    Choice,
    Object,
    Runtime,
    Value,
    is_quantized,
)

_UNKNOWN = "whether two tensors are the same object is known only at run time"
_DROPOUTS = named("dropout feature_dropout alpha_dropout feature_alpha_dropout")
_NEW_VIEWS = named("""
    alias as_strided chunk detach diagonal expand expand_as narrow permute reshape select slice split
    split_with_sizes squeeze t tensor_split transpose unbind unflatten unfold unsqueeze view view_as
""")
"""Each gives a new object. Any other op that may share memory, as `contiguous`, may give its operand."""


@handles("aten.__is__", "aten.eq.enum")
def is_(b: Builder, op: Operation, x: Value, y: Value) -> Value:
    x, y = (z.slots["integers"].value if isinstance(z, Object) and is_quantized(z) else z for z in (x, y))
    if isinstance(x, Object) and isinstance(y, Object) and op.name.endswith("enum"):
        return x.type == y.type and x.slots["name"].value == y.slots["name"].value
    if x is y or x is None or y is None or (isinstance(x, bool) and isinstance(y, bool)):
        return x is y
    if isinstance(x, Choice) or isinstance(y, Choice):  # Integers of one rank or another.
        raise CompileError(_UNKNOWN)
    if isinstance(x, (Box, Object)) and isinstance(y, (Box, Object)):
        if x.read_only and y.read_only:
            raise CompileError("whether these two are the same object is known only at run time")
        return False
    if any(isinstance(each, Runtime) and each.has_role(Role.NUMBER) for each in (x, y)):
        return b.emit("aten.eq", x, y)
    if isinstance(x, Runtime) and isinstance(y, Runtime):
        return _is_same_tensor(b, x, y)
    return not isinstance(x, Runtime) and not isinstance(y, Runtime) and x == y


@handles("aten.__isnot__", "aten.ne.enum")
def is_not(b: Builder, op: Operation, x: Value, y: Value) -> Value:
    same = is_(b, op, x, y)
    return not same if isinstance(same, bool) else b.emit("aten.__not__", same)


def _is_same_tensor(b: Builder, x: Runtime, y: Runtime) -> bool:
    first, second = (_past_idle_dropouts(b.emitter.ssa(each)) for each in (x, y))
    if first is second:
        return True
    if (x.merged and y.merged) or reachable([first], _handed_on) & reachable([second], _handed_on):
        raise CompileError(_UNKNOWN)
    return False


def _past_idle_dropouts(tensor: SSAValue) -> SSAValue:
    while isinstance(op := tensor.owner, AtenOp) and op.schema.base_name in _DROPOUTS and not Draws.holds(op):
        tensor = op.operands[0]
    return tensor


def _handed_on(value: SSAValue) -> Sequence[SSAValue]:
    """The tensors that `value` may be, and the lists that it may come from."""
    op = value.owner
    if isinstance(op, prim.UnpackOp):  # The pieces are not each other.
        op = op.operands[0].owner
    if not isinstance(op, AtenOp):
        return op.operands if isinstance(op, prim.ListOp) else ()
    is_new_view = op.schema.base_name in _NEW_VIEWS and types.is_tensor(op.operands[0].type)
    return () if is_new_view or converts(op) else viewed_operands(op)
