"""The reverse sweep: from the gradients of what some ops give to the gradients of what they read.

The ops themselves stay as they are. One without a rule is decomposed a second time beside its gradient, and
`onnx-cse` later merges what the two have in common.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from xdsl.ir import Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import types
from ...ir.scopes import blaming_op
from ...ir.traits import Draws
from ...support.diagnostics import CompileError, InternalError
from ..decompositions.table import find_decomposition
from . import control_flow, lists, running
from .activity import followed_operands, spread
from .adjoints import Adjoint, any_arrived, cleaned, flags_for, item_of
from .builder import new_gap, refusal_of
from .ledger import Ledger
from .pieces import fitted_to
from .table import Derivative, find_derivative

_DEEPEST = 32


def sweep(ledger: Ledger, ops: Sequence[Operation], depth: int = 0) -> None:
    """`depth` counts the decompositions that these ops lie in."""
    op = None
    with blaming_op(lambda: op):
        for op in reversed(ops):
            if any(result in ledger for result in op.results):
                with ledger.b.on_behalf_of(op):
                    _step(ledger, op, depth)


def _step(ledger: Ledger, op: Operation, depth: int) -> None:
    try:
        if isinstance(op, prim.IfOp):
            control_flow.through_branch(ledger, op, partial(sweep, depth=depth))
        elif isinstance(op, prim.LoopOp):
            control_flow.through_loop(ledger, op, partial(sweep, depth=depth))
        elif ledger.varied.isdisjoint(followed_operands(op)):
            return  # The gradient is taken for its result.
        elif isinstance(op, prim.UnpackOp):
            ledger.add_items(op.operands[0], [*map(ledger.get, op.results)])
        elif refusal := refusal_of(op):
            _give_up(ledger, op, refusal.operator, refusal.message)
        elif not (isinstance(op, AtenOp) and lists.pass_back(ledger, op)):
            _differentiate(ledger, op, depth)
    except CompileError as error:
        _give_up(ledger, op, prim.operator_name(op), "; ".join(each.message for each in error.blockers))


def _differentiate(ledger: Ledger, op: Operation, depth: int) -> None:
    b, name = ledger.b, prim.operator_name(op)
    rule = find_derivative(name)
    if rule is not None and _follow_rule(ledger, op, rule):
        return
    if find_decomposition(name) is None:
        raise CompileError("has no derivative" + _why_not(op) * (rule is not None))
    if depth == _DEEPEST:
        raise InternalError(f"the decomposition of {name} calls itself without end")
    start = b.position()
    results = b.replacements(op) or ()
    _require_no_draws(parts := b.since(start))
    spread(parts, ledger.varied)
    for old, new in zip(op.results, results):
        if old in ledger.unpacked:
            ledger.add_items(new, ledger.unpacked[old])
        else:
            ledger.add(new, ledger.get(old))
    sweep(ledger, parts, depth + 1)


def _why_not(op: Operation) -> str:
    dtypes = (types.dtype_of(x) for each in (*op.operands, *op.results) for x in prim.items_of(each))
    return " for complex numbers" if any(x and x.is_complex for x in dtypes) else " for these operands"


def _require_no_draws(ops: Sequence[Operation]) -> None:
    if any(Draws.holds(each) for op in ops for each in op.walk()):
        raise CompileError("has no derivative that does without drawing its random numbers again")


def _follow_rule(ledger: Ledger, op: Operation, rule: Derivative) -> bool:
    b, operands, followed = ledger.b, running.tensor_arguments(op), followed_operands(op)
    if any(x in ledger.varied and x not in operands for x in followed):
        raise CompileError("has no derivative for a tensor that stands for a number")
    wanted = [x in ledger.varied and x in followed for x in operands]
    incoming = [_incoming(ledger, result) for result in op.results]
    arrivals = [each for part in incoming for each in part if each]
    flags = [each.arrived for each in arrivals]

    def given(adjoint: Adjoint | None) -> object:
        """What a gradient that has not arrived holds in vain matters only beside one that has."""
        return adjoint and b.wrap(adjoint.value if len(set(flags)) == 1 else cleaned(b, adjoint))

    grads, results = list[object](), list[object]()
    for result, adjoints in zip(op.results, incoming):
        is_list = isinstance(result.type, types.ListType)
        grads.append([*map(given, adjoints)] if is_list else given(*adjoints))
        results.append([*map(b.wrap, _items(result))] if is_list else b.wrap(result))
    grad, result = (x[0] if len(op.results) == 1 else tuple(x) for x in (grads, results))
    start = b.position()
    if (gradients := running.run(b, rule, op, grad, result, wanted)) is NotImplemented:
        return False
    _require_no_draws(b.since(start))
    arrived = any_arrived(b, flags)
    for operand, gradient in zip(operands, gradients):
        if operand is not None:
            _add_fitted(ledger, operand, gradient, arrived, rule.broadcasts and _may_broadcast(op, operand))
    return True


def _items(items: SSAValue) -> Sequence[SSAValue]:
    unpack = next((use.operation for use in items.uses if isinstance(use.operation, prim.UnpackOp)), None)
    if unpack is None:
        raise CompileError("has no derivative where the length of its result is not known")
    return unpack.results


def _incoming(ledger: Ledger, result: SSAValue) -> Sequence[Adjoint | None]:
    """The gradient of a tensor, or those of the items of a list."""
    if not isinstance(result.type, types.ListType):
        return [ledger.get(result)]
    if result in ledger.unpacked:
        return ledger.unpacked[result]
    whole = ledger.get(result)
    return [whole and item_of(ledger.b, whole, index) for index in range(len(_items(result)))]


def _add_fitted(
    ledger: Ledger, operand: SSAValue, gradient: Any, arrived: SSAValue | None, may_broadcast: bool
) -> None:
    if operand not in ledger.varied or (gradient := gradient() if callable(gradient) else gradient) is None:
        return
    b = ledger.b
    if isinstance(operand.owner, prim.ListOp):
        for item, each in zip(operand.owner.operands, gradient, strict=True):
            _add_fitted(ledger, item, each, arrived, may_broadcast)
    elif isinstance(operand.type, types.ListType):
        items = b.operand(gradient)
        ledger.add(operand, Adjoint(items, arrived and flags_for(b, items, arrived)))
    else:
        ledger.add(operand, Adjoint(fitted_to(b, gradient, b.wrap(operand), may_broadcast).ssa, arrived))


def _give_up(ledger: Ledger, op: Operation, name: str, reason: str) -> None:
    """The sweep goes on, to find the other ops that block this gradient."""
    read = (x for each in op.walk() for operand in followed_operands(each) for x in prim.items_of(operand))
    operands = [x for x in dict.fromkeys(read) if x in ledger.varied and not op.is_ancestor(x.owner)]
    incoming = (x for each in op.results for x in ledger.unpacked.get(each) or [ledger.get(each)])
    gap = new_gap(name, reason, [*(x.value for x in incoming if x), *operands], operands)
    for operand, result in zip(operands, ledger.b.add(gap).results):
        ledger.add(operand, Adjoint(result))


def _may_broadcast(op: Operation, operand: SSAValue) -> bool:
    """Whether anything could stretch a size of 1 in that operand."""
    if isinstance(op, AtenOp) and "size" in op.schema.positions:
        return True
    tensors = (x for each in op.operands for x in prim.items_of(each) if running.holds_tensors(x))
    return any(x is not operand and not all(n == 1 for n in _shape(x)) for x in tensors)


def _shape(value: SSAValue) -> Sequence[object]:
    shape = types.shape_of(value)
    return (None,) if shape is None else shape
