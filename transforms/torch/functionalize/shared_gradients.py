"""Writes to gradients that may not have memory of their own.

Autograd hands a gradient on wherever it can. For `a + b` both get the same tensor, which may be one of the
`grad_outputs`, and that of `a.sum()` is one element, expanded. Ours are tensors of their own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....analysis.aliases import Aliases
from ....analysis.history import can_have_history, may_be
from ....analysis.sharing import pure_form
from ....dialects import prim
from ....dialects.aten import AtenOp, overlaps
from ....dialects.aten.histories import linked_operands, makes_new_gradient, may_expand_gradient
from ....ir import gradients, sizes, types
from ....ir.scopes import blocker_at
from ....ir.traits import is_temporary, written_operands
from ....support.closure import reachable
from ....support.diagnostics import Blocker

_ADVICE = "; write to a clone(), or use the operator that returns a new tensor"
_SHARED = (
    "writes to a gradient or one of the grad_outputs, which PyTorch may keep in the same memory as another, "
    "as it does for the terms of a sum"
)
_EXPANDED = "writes to part of a gradient whose elements may share memory in PyTorch, as after sum()"


class _Edge(NamedTuple):
    """The gradient of `result` goes back to `operand`."""

    operand: SSAValue
    result: SSAValue
    is_new: bool = False
    may_expand: bool = False


def writes_to_shared_gradients(aliases: Aliases, function: FuncOp) -> Iterator[Blocker]:
    ops, edges = list(function.body.walk()), list[_Edge]()
    for call in (op for op in ops if op.name == gradients.CALL):
        assert isinstance(call, AtenOp)
        outputs, inputs = map(prim.items_of, call.operands[:2])
        given = [x for each in call.operands[2:3] for x in prim.items_of(each)]
        seeds = [(output, x) for output, x in zip(outputs, given) if types.is_tensor(x.type)]
        results = [x for use in call.result.uses for x in use.operation.results]
        later = [op for op in ops[ops.index(_first_to_follow(call)) :] if written_operands(op)]
        written = {x: _writes_to(aliases, x, later) for x in (*results, *(x for _, x in seeds))}
        if not any(written.values()):
            continue
        edges = edges or [edge for op in ops for edge in _edges(aliases, op)]
        paths = dict(zip(results, _handed_on(edges, outputs, inputs)))
        origins = {x: {tensor, *(each.result for each in paths[x])} for x, tensor in zip(results, inputs)}
        for x, own in origins.items():
            sources = [seed for output, seed in seeds if output in own]
            is_shared = any(own & other for y, other in origins.items() if y is not x)
            if is_shared or not all(map(is_temporary, sources)):
                yield from (blocker_at(op, _SHARED + _ADVICE) for y in (x, *sources) for op in written[y])
            elif any(each.may_expand for each in paths[x]):
                yield from (blocker_at(op, _EXPANDED + _ADVICE) for op in written[x] if not _is_whole(op, x))


def _first_to_follow(call: Operation) -> Operation:
    """All of a loop follows a call in it, in the next trip."""
    first = op = call
    while op := op.parent_op():
        first = op if isinstance(op, prim.LoopOp) else first
    return first


def _writes_to(aliases: Aliases, tensor: SSAValue, ops: Sequence[Operation]) -> list[Operation]:
    memory = aliases.memory_of(tensor)
    return [op for op in ops if any(memory & aliases.memory_of(x) for x in written_operands(op))]


def _is_whole(write: Operation, gradient: SSAValue) -> bool:
    """Such a write to an expanded tensor either raises, or gives every element the same."""
    pure = pure_form(write.schema) if isinstance(write, AtenOp) else None
    own, whole = types.shape_of(written_operands(write)[0]), types.shape_of(gradient)
    if pure is None or own is None or whole is None or not sizes.same_shape(own, whole):
        return False
    return overlaps.raises_on_repeats(pure) or pure.base_name in overlaps.FILLS


def _edges(aliases: Aliases, op: Operation) -> Iterator[_Edge]:
    if not isinstance(op, AtenOp):
        made = (*op.results, *(x for region in op.regions for x in region.block.args))
        is_opaque = isinstance(op, prim.CustomOp)
        for x in filter(can_have_history, made):
            yield from (_Edge(each, x, False, is_opaque) for each in may_be(x) or op.operands)
    elif op.name == gradients.CALL:
        if prim.constant_of(op.operand("create_graph")):  # Its formulas multiply all else by the seeds.
            yield from (_Edge(x, op.result, i != 2, True) for i, x in enumerate(op.operands[:3]))
    else:
        pure = pure_form(op.schema) or op.schema
        bases = [root.value for x in written_operands(op) for root in aliases.memory_of(x)]
        for x in filter(can_have_history, (*op.results, *bases)):
            for i, operand in enumerate(linked_operands(op)):
                yield _Edge(operand, x, makes_new_gradient(pure, i), may_expand_gradient(pure))


def _handed_on(
    edges: Sequence[_Edge], outputs: Sequence[SSAValue], inputs: Sequence[SSAValue]
) -> Iterator[list[_Edge]]:
    """For each input, the edges along which its gradient may have come without a change of memory."""
    back, onward = defaultdict[SSAValue, list[_Edge]](list), defaultdict[SSAValue, list[_Edge]](list)
    for edge in edges:
        back[edge.result].append(edge)
    for value in reachable(outputs, lambda x: (edge.operand for edge in back[x])):
        for edge in back[value]:
            onward[edge.operand] += [] if edge.is_new else [edge]
    for tensor in inputs:
        yield [
            edge for x in reachable([tensor], lambda x: (e.result for e in onward[x])) for edge in onward[x]
        ]
