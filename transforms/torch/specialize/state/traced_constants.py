"""A trace's constant tensors. PyTorch loads each once, so a write to one outlasts the call."""

from itertools import count

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from .....dialects import prim
from .....dialects.aten import AtenOp
from .....ir import program
from .....ir.rewriting import replace
from .....ir.tensors import tensor_data
from ..handlers.tensors import READING_NUMBERS

_NAMING = (prim.ConstantOp, prim.SetAttrOp)


def name_constants(main: FuncOp, ops: list[Operation]) -> dict[Operation, str]:
    """If anything is written, leave one op for each nameless tensor, at the start of `main`, and name it."""
    body = main.body.block
    if not any(isinstance(op, AtenOp) and op.schema.written for op in ops):
        return {}
    distinct: dict[object, prim.ConstantOp] = {}
    for op in ops:
        if isinstance(op, prim.ConstantOp) and op.get("name") is None and tensor_data(op.value) is not None:
            first = distinct.setdefault(op.get("index", op), op)
            if first is not op:
                replace(op, [first.result])
    numbers = [copy for op in distinct.values() if (copy := _split_off_number(op))]
    tensors = [op for op in distinct.values() if op.result.first_use]
    for op in reversed([*tensors, *numbers]):
        if op.parent:
            op.detach()
        assert body.first_op is not None
        body.insert_op_before(op, body.first_op)
    taken = {*program.input_names(main), *(op.get("name") for op in ops if isinstance(op, _NAMING))}
    names = (f"{program.CONSTANT_PREFIX}{number}" for number in count())
    return dict(zip(tensors, (name for name in names if name not in taken)))


def _split_off_number(op: prim.ConstantOp) -> prim.ConstantOp | None:
    """Where PyTorch takes a constant for a number, it reads it once, and no write changes that number."""
    uses = [use for use in op.result.uses if use.operation.name in READING_NUMBERS and use.index == 1]
    if not uses or op.value.data.shape != ():
        return None
    number = op.clone()
    for use in uses:
        use.operation.operands[1] = number.result
    return number
