"""Which values a gradient can flow through: those that vary with the tensors that it is taken for."""

from collections.abc import Iterable, Sequence

from xdsl.ir import Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import types
from ...ir.op import yielded
from .running import holds_tensors
from .table import find_derivative


def is_continuous(value: SSAValue) -> bool:
    """Whether it may hold tensors of floats. Autograd takes a Python number for a constant."""
    type = value.type.element if isinstance(value.type, types.ListType) else value.type
    info = types.tensor_info(type)
    return holds_tensors(value) if info is None else info.dtype.is_float or info.dtype.is_complex


def followed_operands(op: Operation) -> Sequence[SSAValue]:
    """The operands that the op's results vary with."""
    rule = find_derivative(prim.operator_name(op))
    if rule is not None and rule.function is None:
        return ()
    if rule is not None and rule.ignores and isinstance(op, AtenOp):
        return [x for x, each in zip(op.operands, op.schema.arguments) if each.name not in rule.ignores]
    return op.operands


def spread(ops: Iterable[Operation], varied: set[SSAValue]) -> None:
    """Add to `varied` what these ops compute from it."""
    for op in ops:
        if isinstance(op, prim.IfOp):
            for block in op.blocks:
                spread(block.ops, varied)
                varied.update(result for result, x in zip(op.results, yielded(block)) if x in varied)
        elif isinstance(op, prim.LoopOp):
            _spread_around(op, varied)
        elif isinstance(op, prim.UnpackOp) and isinstance(source := op.operands[0].owner, prim.ListOp):
            varied.update(result for result, x in zip(op.results, source.operands) if x in varied)
        elif not varied.isdisjoint(op.operands) and not varied.isdisjoint(followed_operands(op)):
            varied.update(filter(is_continuous, op.results))


def _spread_around(loop: prim.LoopOp, varied: set[SSAValue]) -> None:
    (body,) = loop.blocks
    carried = list(zip(zip(loop.operands[2:], yielded(body)[1:]), zip(body.args[1:], loop.results)))
    while True:
        spread(body.ops, varied)
        more = [names for ends, names in carried if names[0] not in varied and not varied.isdisjoint(ends)]
        if not more:
            return
        varied.update(x for names in more for x in names)
