"""The operators on numbers that can be computed when converting, with exactly TorchScript's results."""

import operator
from collections.abc import Callable
from typing import Any

from xdsl.ir import SSAValue

from ...ir import sizes
from ...ir.op import ConstantBase
from ...ir.rewriting import Emitter
from ...ir.sizes import Dim

ON_SIZES: dict[str, Callable[[Dim, Dim], Dim]] = {
    "aten.add.int": sizes.add,
    "aten.sub.int": sizes.sub,
    "aten.mul.int": sizes.mul,
    "aten.floordiv.int": sizes.floordiv,
    "aten.remainder.int": sizes.mod,
    "prim.min.int": sizes.minimum,
    "prim.max.int": sizes.maximum,
}
_RELATIONS = ("eq", "ne", "lt", "le", "gt", "ge")
ON_CONSTANTS: dict[str, Callable[..., object]] = {
    **ON_SIZES,
    **{f"aten.{name}.int": getattr(operator, name) for name in ("neg", *_RELATIONS)},
    **{f"aten.{name}.float": getattr(operator, name) for name in ("neg", "add", "sub", "mul", *_RELATIONS)},
    **{f"aten.{name}.bool": getattr(operator, name) for name in ("__and__", "__or__")},
    "aten.__not__": operator.not_,
}


def fold(b: Emitter, op: Any) -> list[SSAValue] | None:
    """An overflow or a division by zero is left for run time."""
    constants = [x.owner for x in op.operands if isinstance(x.owner, ConstantBase)]
    if [type(each.value).__name__ for each in constants] != [each.type.kind for each in op.schema.arguments]:
        return None
    value = ON_CONSTANTS[op.name](*(each.value for each in constants))
    overflows = isinstance(value, int) and not -(2**63) <= value < 2**63
    if overflows or op.result.type.name != f"prim.{type(value).__name__}":
        return None
    return [b.add(constants[0].make((), op.result_types, value=value)).result]
