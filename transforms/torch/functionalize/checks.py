"""Run-time checks of what a write relies on, where the sizes do not settle it."""

from collections.abc import Generator, Sequence
from contextlib import contextmanager

from xdsl.ir import Block, SSAValue

from ....analysis.memory_layout.regions import Order
from ....analysis.memory_layout.views import NO_END, Step
from ....dialects import prim
from ....dialects.prim.operands import constant_argument
from ....ir import sizes, types
from ....ir.types import shape_of
from ....support.dtypes import DType
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder
from .views import positions

_RESIZED = "an out= tensor that is also known by another name must have the shape of the result"
_OVERLAPS = "a write in place must not change an operand before reading it"
_REPEATS = "the elements of a tensor that is written in place must not share memory"


@contextmanager
def only_if(b: AtenBuilder, choices: Sequence[tuple[SSAValue, bool]]) -> Generator[None]:
    """What is emitted in here runs only if each condition has that value."""
    if not choices:
        yield
        return
    (condition, side), *others = choices
    blocks = [Block(), Block()]
    with b.inside(blocks[not side]), only_if(b, others):
        yield
    for block in blocks:
        with b.inside(block):
            b.add(prim.YieldOp.make([]))
    b.add(prim.IfOp.make([condition], [], blocks))


def check_distinct(b: AtenBuilder, base: SSAValue, steps: list[Step]) -> None:
    """That a view shows no element of `base` twice."""
    where = positions(b, base, steps)
    marks = b.call("aten.zeros", [b.call("aten.numel", base, type=types.INT)], DType.I64)
    reached = b.call("aten.sum", b.call("aten.put", marks, where, b.call("aten.ones_like", where)))
    distinct = b.call("aten.eq.Scalar", reached, b.call("aten.numel", where, type=types.INT))
    b.add(prim.CheckOp.make([b.call("aten.Bool.Tensor", distinct, type=types.BOOL)], message=_REPEATS))


def check_shape(b: AtenBuilder, target: SSAValue, value: SSAValue) -> SSAValue:
    """Gives `value` under a new name: what later ops take its shape to be must not settle the check."""
    old, new = shape_of(target), shape_of(value)
    if old is None or new is None or len(old) != len(new):
        shapes = (b.call("aten._shape_as_tensor", each) for each in (target, value))
        conditions = [b.call("aten.equal", *shapes, type=types.BOOL)]
    else:
        axes = [axis for axis in range(len(old)) if not sizes.same(old[axis], new[axis])]
        pairs = ([b.call("aten.size.int", x, axis, type=types.INT) for x in (target, value)] for axis in axes)
        conditions = [b.call("aten.eq.int", *pair, type=types.BOOL) for pair in pairs]
    for condition in conditions:
        b.add(prim.CheckOp.make([condition], message=_RESIZED))
    return b.call("aten.expand_as", value, target, type=target.type) if conditions else value


def check_reads(
    b: AtenBuilder, base: SSAValue, target: list[Step], source: list[Step], order: Order, ascends: bool
) -> None:
    """Of a write from one view of `base` to another. It `ascends` if `base` is contiguous."""
    count = b.call("aten.numel", base, type=types.INT)
    target, source = ([step for step in steps if not _takes_all(step)] for steps in (target, source))
    rank, axes = len(shape_of(base) or ()), [_sliced_axis(step) for step in (*target, *source)]
    if rank and None not in axes and len({axis % rank for axis in axes if axis is not None}) == 1:
        # One line along the only axis that is sliced stands for all of them.
        lines = b.call("prim.min.int", count, 1, type=types.INT)
        count = b.call("aten.mul.int", b.call("aten.size.int", base, axes[0], type=types.INT), lines)
        written, read = (_sliced(b, b.call("aten.arange", count, DType.I64), x) for x in (target, source))
    else:
        written, read = (positions(b, base, steps) for steps in (target, source))
    marks = b.call("aten.zeros", [count], DType.BOOL)
    changes = b.call("aten.ne.Tensor", written, read if order is Order.COPYING else -1)
    spoiled = b.call("aten.take", b.call("aten.put", marks, written, changes), read)
    if order in (Order.IN_STEP, Order.COPYING):
        may_be_late = b.call("aten.lt.Tensor" if ascends else "aten.ne.Tensor", read, written)
        spoiled = b.call("aten.logical_and", spoiled, may_be_late)
    harmless = b.call("aten.logical_not", b.call("aten.any", spoiled))
    b.add(prim.CheckOp.make([b.call("aten.Bool.Tensor", harmless, type=types.BOOL)], message=_OVERLAPS))


def _sliced_axis(step: Step) -> int | None:
    axis = constant_argument(step.op, "dim")
    return axis if step.name == "slice" and isinstance(axis, int) else None


def _takes_all(step: Step) -> bool:
    start, end, stride = (constant_argument(step.op, name) for name in ("start", "end", "step"))
    to_the_end = end is None or (isinstance(end, int) and end >= NO_END)
    return step.name == "slice" and start in (None, 0) and to_the_end and stride == 1


def _sliced(b: AtenBuilder, line: SSAValue, steps: list[Step]) -> SSAValue:
    for step in steps:
        line = b.call(step.op.name, line, 0, *step.op.operands[2:])
    return line
