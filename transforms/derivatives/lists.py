"""Gradients through lists of tensors whose length only a run can tell."""

from collections.abc import Callable

from xdsl.ir import SSAValue

from ...analysis.typed import Typed
from ...dialects import prim
from ...dialects.aten import AtenOp
from ...ir import types
from ..building.matching import Match
from .adjoints import Adjoint, cleaned, flag_of, flags_for, item_of, nothing, plus
from .builder import GradientBuilder
from .ledger import Ledger

_Rule = Callable[[Ledger, AtenOp, Adjoint], None]
_RULES: dict[str, _Rule] = {}
_JOINING = ("aten.cat", "aten.concat", "aten.concatenate", "aten.stack")
_SPLITTING = """
    aten.unbind.int aten.unbind_copy.int aten.chunk aten.unsafe_chunk aten.split aten.split.Tensor
    aten.split.sizes aten.unsafe_split.Tensor aten.split_with_sizes aten.tensor_split.sections
""".split()  # noqa: SIM905


def _rule(*names: str) -> Callable[[_Rule], _Rule]:
    def register(function: _Rule) -> _Rule:
        _RULES.update(dict.fromkeys(names, function))
        return function

    return register


def pass_back(ledger: Ledger, op: AtenOp) -> bool:
    """False if the op is not about such a list."""
    if op.name not in _RULES or (op.name in _JOINING and isinstance(op.operands[0].owner, prim.ListOp)):
        return False
    if op.name in _SPLITTING and op.result in ledger.unpacked:
        return False
    if (adjoint := ledger.get(op.result)) is not None:
        _RULES[op.name](ledger, op, adjoint)
    return True


def _alike(adjoint: Adjoint, change: Callable[[SSAValue], SSAValue]) -> Adjoint:
    """Rearrange the gradients of a list, and their flags with them."""
    return Adjoint(change(adjoint.value), adjoint.arrived and change(adjoint.arrived))


def _without(b: GradientBuilder, items: Adjoint, index: SSAValue | int) -> Adjoint:
    return _alike(items, lambda x: b.call("prim.list_erase", x, index, type=x.type))


def _with(b: GradientBuilder, items: Adjoint, index: SSAValue, item: Adjoint) -> Adjoint:
    def inserted(old: SSAValue, new: SSAValue) -> SSAValue:
        return b.call("prim.list_insert", old, index, new, type=old.type)

    is_certain = items.arrived is None and item.arrived is None
    flags = None if is_certain else inserted(flag_of(b, items), flag_of(b, item))
    return Adjoint(inserted(items.value, item.value), flags)


def _added_at(b: GradientBuilder, items: Adjoint, index: SSAValue, term: Adjoint) -> Adjoint:
    index = b.on_ints("remainder", index, b.length(items.value))
    return _with(b, _without(b, items, index), index, plus(b, item_of(b, items, index), term))


def _as_one(b: GradientBuilder, items: SSAValue, like: SSAValue) -> SSAValue:
    """A list of known length does not say the type of its items."""
    is_open = isinstance(items.owner, prim.ListOp) and Typed.of_type(items.type) is None
    return b.new_list(like.type, *prim.items_of(items)) if is_open else items


@_rule("aten.__getitem__.t", "aten.select.t")
def _get_item(ledger: Ledger, op: AtenOp, grad: Adjoint) -> None:
    b, (items, index) = ledger.b, op.operands
    if isinstance(items.owner, prim.ListOp):
        like = b.new_list(types.ListType(op.result.type), *items.owner.operands)
        ledger.add(items, _added_at(b, nothing(b, like), index, grad))
    else:
        ledger.gradients[items] = _added_at(b, ledger.get(items) or nothing(b, items), index, grad)


@_rule("aten.add.t")
def _concatenate(ledger: Ledger, op: AtenOp, grad: Adjoint) -> None:
    b, (first, second) = ledger.b, op.operands
    if isinstance(second.owner, prim.ListOp):  # An append, which needs neither a loop nor the old list.
        for item in reversed(second.owner.operands):
            ledger.add(item, item_of(b, grad, -1))
            grad = _without(b, grad, -1)
        ledger.add(first, grad)
    else:
        middle = b.on_ints("sub", b.length(grad.value), b.length(second))
        ledger.add(first, _alike(grad, lambda x: b.sliced(x, 0, middle)))
        ledger.add(second, _alike(grad, lambda x: b.sliced(x, middle, None)))


@_rule("prim.list_insert")
def _insert(ledger: Ledger, op: AtenOp, grad: Adjoint) -> None:
    b, (items, index, item) = ledger.b, op.operands
    count = b.on_ints("sub", b.length(grad.value), 1)
    before = b.call("aten.slice.t", _positions(b, count), 0, index, 1, type=types.ListType(types.INT))
    ledger.add(item, item_of(b, grad, position := b.length(before)))
    ledger.add(items, _without(b, grad, position))


@_rule("prim.list_erase")
def _erase(ledger: Ledger, op: AtenOp, grad: Adjoint) -> None:
    b, (items, index) = ledger.b, op.operands
    index = b.on_ints("remainder", index, b.on_ints("add", b.length(grad.value), 1))
    ledger.add(items, _with(b, grad, index, nothing(b, b.item(_as_one(b, items, op.result), index))))


def _positions(b: GradientBuilder, count: SSAValue) -> SSAValue:
    return b.call("aten._tensor_to_list", b.call("aten.arange", count), type=types.ListType(types.INT))


@_rule("aten.slice.t", "aten.mul.left_t")
def _rearrange(ledger: Ledger, op: AtenOp, grad: Adjoint) -> None:
    """Doing the same to a list of positions tells where each item has come from."""
    b, (items, *rest) = ledger.b, op.operands
    whole = _as_one(b, items, op.result)
    origins = b.call(op.name, _positions(b, b.length(whole)), *rest, type=types.ListType(types.INT))

    def trip(i: SSAValue, values: SSAValue, flags: SSAValue) -> list[SSAValue]:
        total = _added_at(b, Adjoint(values, flags), b.item(origins, i), item_of(b, grad, i))
        return [total.value, flag_of(b, total)]

    first = nothing(b, whole)
    values, flags = b.count_up(b.length(origins), [first.value, flag_of(b, first)], trip)
    ledger.add(items, Adjoint(values, flags))


@_rule(*_JOINING)
def _join(ledger: Ledger, op: AtenOp, grad: Adjoint) -> None:
    b, items = ledger.b, op.operands[0]
    whole, dim = b.wrap(grad.value), Match(op, b.wrap).dim

    def trip(i: SSAValue, parts: SSAValue, start: SSAValue) -> list[SSAValue]:
        if op.name == "aten.stack":
            return [b.appended(parts, b.aten.select(whole, dim, b.wrap(i)).ssa), start]
        end = b.on_ints("add", start, b.operand(b.size(b.wrap(b.item(items, i)), dim)))
        return [b.appended(parts, b.aten.slice(whole, dim, b.wrap(start), b.wrap(end)).ssa), end]

    parts, _ = b.count_up(b.length(items), [b.new_list(items.type), b.constant(0)], trip)
    ledger.add(items, Adjoint(parts, grad.arrived and flags_for(b, parts, grad.arrived)))


@_rule(*_SPLITTING)
def _split(ledger: Ledger, op: AtenOp, grad: Adjoint) -> None:
    b, x = ledger.b, op.operands[0]
    name, dim = "aten.stack" if "unbind" in op.name else "aten.cat", Match(op, b.wrap).dim
    if grad.arrived is None:
        arrived, has_any = None, b.call("aten.gt.int", b.length(grad.value), 0, type=types.BOOL)
    else:
        arrived = has_any = b.call("aten.any.bool", grad.arrived, type=types.BOOL)
    joined = b.either(
        has_any, x.type, lambda: b.call(name, cleaned(b, grad), dim, type=x.type), lambda: nothing(b, x).value
    )
    ledger.add(x, Adjoint(joined, arrived, True))
