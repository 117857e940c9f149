"""Reading the constant arguments of aten ops."""

from typing import Any

from .. import prim
from ..aten import AtenOp

UNKNOWN: Any = object()


def constant_argument(op: AtenOp, name: str) -> Any:
    """The value of an argument: None if the schema lacks it, and UNKNOWN if it is no constant."""
    if name not in op.schema.positions:
        return None
    if (operand := op.operand(name)) is None:
        return op.schema.arguments[op.schema.positions[name]].default
    return operand.owner.value if isinstance(operand.owner, prim.ConstantOp) else UNKNOWN
