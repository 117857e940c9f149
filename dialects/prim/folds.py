"""What `canonicalize` does to prim ops."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ...ir.folding import of_same_types, splice
from ...ir.op import ConstantBase, Op, yielded
from ...ir.rewriting import Emitter
from ...ir.traits import may_change


def _constant(value: SSAValue) -> object:
    return value.owner.value if isinstance(value.owner, ConstantBase) else None


def _elements(value: SSAValue) -> Sequence[SSAValue] | None:
    """Of a tuple or list that is still as it was made."""
    if not isinstance(op := value.owner, Operation):
        return None
    is_as_made = op.name == "prim.tuple" or (op.name == "prim.list" and not may_change(value))
    return op.operands if is_as_made else None


def unpack(_: Emitter, op: Op) -> Sequence[SSAValue] | None:
    elements = _elements(op.operands[0])
    return None if elements is None else of_same_types(elements, op)


def tuple_index(_: Emitter, op: Op) -> Sequence[SSAValue] | None:
    elements, index = _elements(op.operands[0]) or (), _constant(op.operands[1])
    if not (isinstance(index, int) and -len(elements) <= index < len(elements)):
        return None
    return of_same_types([elements[index]], op)


def take_branch(b: Emitter, op: Op) -> Sequence[SSAValue] | None:
    if (condition := _constant(op.operands[0])) is None:
        return None
    block = op.blocks[0 if condition else 1]
    return None if of_same_types(yielded(block), op) is None else splice(b, block)


def passed_check(_: Emitter, op: Op) -> Sequence[SSAValue] | None:
    return () if _constant(op.operands[0]) is True else None
