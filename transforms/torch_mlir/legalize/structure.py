"""Lists, loops, and the inputs and results of the program."""

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....dialects import prim
from ....ir import program, types
from ....ir.op import terminator
from ....ir.rewriting import ops_below
from ....ir.xdsl_internals import retype
from ....support.dtypes import DType
from ....targets.iree.faults import GUARDED
from ...building.matching import Match
from ...building.value import AtenValue
from .numbers import number_of
from .rules import Builder, Rules, arguments

rule = Rules()

_NEEDS_F64 = "this model computes in f64; compile it with --iree-input-demote-f64-to-f32=false"


@rule("prim.unpack")
def unpack(b: Builder, op: prim.UnpackOp) -> tuple[object, ...] | None:
    items = b.wrap(op.operands[0])
    return tuple(items) if items.__class__ is list and len(items) == len(op.results) else None


@rule("__getitem__.t")
def item_of_list(b: Builder, call: Match) -> object:
    items, index = arguments(call)
    if items.__class__ is not list:
        return None
    if isinstance(index, int):
        return items[index] if -len(items) <= index < len(items) else None
    if call.op.result.type not in types.NUMBER_DTYPES:
        return None
    table = b.aten.stack([b.to(each, call.result.dtype) for each in items])
    return number_of(b, b.aten.select.int(table, 0, index), call.op.result.type)


@rule("prim.uninitialized")
def anything(b: Builder, op: prim.UninitializedOp) -> object:
    value = AtenValue(op.result, b)
    if value.is_number:
        return np.zeros((), value.dtype.numpy).item()
    return b.filled([size if isinstance(size, int) else 1 for size in value.shape], 0, value.dtype)


@rule("prim.loop")
def counted_while(b: Builder, op: prim.LoopOp) -> tuple[SSAValue, ...] | None:
    """The loop carries its own counter, and the limit becomes part of the condition."""
    if GUARDED in op.attributes or all(prim.constant_of(x) is True for x in _conditions(op)):
        return None
    (body,) = op.blocks
    end, inner = terminator(body), Builder(b.inference)
    limit, counter = b.wrap(op.operands[0]), body.insert_arg(types.INT, len(body.args))
    body.args[0].replace_all_uses_with(counter)
    trips = inner.wrap(counter) + 1
    goes_on = inner.aten.__and__.bool(inner.wrap(end.operands[0]), trips < limit)
    end.operands = [inner.operand(goes_on), *end.operands[1:], trips.ssa]
    inner.insert_before(end)
    starts = b.aten.__and__.bool(b.wrap(op.operands[1]), b.aten.gt.int(limit, 0))
    operands = [op.operands[0], b.operand(starts), *op.operands[2:], b.constant(0)]
    blocks = [op.regions[0].detach_block(0)]
    return tuple(
        b.add(prim.LoopOp.make(operands, [*op.result_types, types.INT], blocks, guarded=True)).results[:-1]
    )


def _conditions(op: prim.LoopOp) -> tuple[SSAValue, SSAValue]:
    return op.operands[1], terminator(op.blocks[0]).operands[0]


def hold_ports_in_tensors(b: Builder, function: FuncOp) -> None:
    """As in ONNX, a number is a 0-d tensor."""
    body = function.body.block
    for argument in (each for each in body.args if each.type in types.NUMBER_DTYPES):
        uses, wanted = list(argument.uses), argument.type
        retype(argument, types.tensor_type(types.NUMBER_DTYPES[wanted], ()))
        number = b.operand(number_of(b, b.wrap(argument), wanted))
        for use in uses:
            use.operation.operands[use.index] = number
        b.insert_before(_first(function))
    end = terminator(body)
    end.operands = [_as_tensor(b, each) for each in end.operands]
    b.insert_before(end)
    program.update_signature(function)


def _as_tensor(b: Builder, value: SSAValue) -> SSAValue:
    dtype = types.NUMBER_DTYPES.get(value.type)
    return value if dtype is None else b.to(b.wrap(value), dtype).ssa


def require_f64(b: Builder, function: FuncOp) -> None:
    """By default IREE turns f64 into f32, and even reads f64 inputs as f32. A run must then fail."""
    ops = ops_below(function)
    values = [*function.body.block.args, *(result for op in ops for result in op.results)]
    if any(isinstance(op, prim.CheckOp) and op.get("message") == _NEEDS_F64 for op in ops):
        return
    if any(types.dtype_of(value) is DType.F64 for value in values):
        # Vectors, since torch-mlir would fold numbers before IREE narrows them.
        above, one = (b.constant(np.full(2, number)) for number in (1 + 2**-40, 1.0))
        differ = b.call("aten.gt.Tensor", above, one)
        count = b.call("aten.sum.dim_IntList", b.cast(differ, DType.I64), [0])
        holds = b.call("aten.gt.int", b.call("aten.Int.Tensor", count, type=types.INT), 0, type=types.BOOL)
        b.check(AtenValue(holds, b), "", _NEEDS_F64)
        b.insert_before(_first(function))


def _first(function: FuncOp) -> Operation:
    assert function.body.block.first_op is not None
    return function.body.block.first_op
