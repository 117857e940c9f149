"""`is`: whether two names stand for one object."""

from xdsl.ir import Operation

from .....analysis.typed import Role
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.table import handles
from ..core.values import (
    Box,
    Object,
    Runtime,
    Value,
)


@handles("aten.__is__", "aten.eq.enum")
def is_(b: Builder, op: Operation, x: Value, y: Value) -> Value:
    if isinstance(x, Object) and isinstance(y, Object) and op.name.endswith("enum"):
        return x.type == y.type and x.slots["name"].value == y.slots["name"].value
    if x is y or x is None or y is None or (isinstance(x, bool) and isinstance(y, bool)):
        return x is y
    if isinstance(x, (Box, Object)) and isinstance(y, (Box, Object)):
        if x.read_only and y.read_only:
            raise CompileError("whether these two are the same object is known only at run time")
        return False
    if any(isinstance(each, Runtime) and each.has_role(Role.NUMBER) for each in (x, y)):
        return b.emit("aten.eq", x, y)
    if isinstance(x, Runtime) and isinstance(y, Runtime) and x.merged and y.merged:
        raise CompileError("whether two tensors are the same object is known only at run time")
    return not isinstance(x, Runtime) and not isinstance(y, Runtime) and x == y


@handles("aten.__isnot__", "aten.ne.enum")
def is_not(b: Builder, op: Operation, x: Value, y: Value) -> Value:
    same = is_(b, op, x, y)
    return not same if isinstance(same, bool) else b.emit("aten.__not__", same)
