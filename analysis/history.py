"""The history that autograd keeps of each tensor: which tensors it leads back to, through views and writes.

A link says nothing of the gradient's value. That of `floor` is zero, and yet its operand counts as used.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import IntFlag
from functools import reduce
from typing import NamedTuple

from xdsl.ir import Block, BlockArgument, Operation, OpResult, SSAValue

from ..dialects import prim
from ..dialects.aten import AtenOp
from ..dialects.aten import histories as table
from ..ir import gradients, types
from ..ir.op import Op, yielded
from ..ir.scopes import blocker_at
from ..ir.traits import viewed_operands
from ..support.closure import reachable
from ..support.diagnostics import Blocker
from .sharing import converts, pure_form

TWO_NAMES = (
    "takes a gradient for a tensor that may or may not be the same as another one that the outputs depend "
    "on; take it for a clone()"
)
_UNVERSIONED = (
    "writes through .data to a tensor that a later gradient may read, which then gets the new elements; "
    "write before the tensor is used, or after the gradient is taken"
)


class Link(IntFlag):
    NONE = 0
    MAYBE = 1
    SURELY = 3
    DOUBTED = 4
    """The program does not say what PyTorch would record along some path."""

    @property
    def weakened(self) -> "Link":
        return self & (Link.MAYBE | Link.DOUBTED)

    def join(self, other: "Link") -> "Link":
        return (self & other) | (self | other).weakened


class _Memory(NamedTuple):
    """The tensor that a value is a view of, and those that it may be a view of. They share a history."""

    base: SSAValue
    others: frozenset[SSAValue] = frozenset()


def can_have_history(value: SSAValue) -> bool:
    type = types.innermost(value.type)
    info = types.tensor_info(type)
    return types.is_tensor(type) if info is None else info.dtype.is_float or info.dtype.is_complex


class Histories:
    """How the values of `ops` are linked to some sources, along paths that avoid `barrier`."""

    def __init__(
        self, ops: Iterable[Operation], source: Callable[[SSAValue], Link], barrier: SSAValue | None = None
    ) -> None:
        self._source, self._barrier = source, barrier
        self._made: dict[SSAValue, Link] = {}
        self._written: dict[SSAValue, Link] = {}
        self._memories: dict[SSAValue, _Memory] = {}
        self._saved: set[SSAValue] = set()
        """What the ops with a link may keep for their gradients."""
        self.calls: dict[Operation, Link] = {}
        """The link of each `aten.grad`'s outputs."""
        self.doubts: dict[Blocker, None] = {}
        self._visit(ops)

    def of(self, *values: SSAValue) -> Link:
        """The link of any of these, after the last op."""
        return reduce(Link.__or__, map(self._link, values), Link.NONE)

    def when_made(self, value: SSAValue) -> Link:
        """Its link before any write."""
        return self._made.get(value, Link.NONE)

    def _followed(self, op: Operation, operands: Sequence[SSAValue]) -> Sequence[SSAValue]:
        return operands

    def _link(self, value: SSAValue) -> Link:
        if value is self._barrier:
            return Link.NONE
        link = self._made.get(value, Link.NONE) | self._source(value)
        if self._written:
            base, others = self._memory(value)
            link |= self._written.get(base, Link.NONE)
            for other in others & self._written.keys():
                link |= self._written[other].weakened
        return link

    def _memory(self, value: SSAValue) -> _Memory:
        return self._memories.get(value) or _Memory(value)

    def _all_memory(self, values: Iterable[SSAValue]) -> frozenset[SSAValue]:
        return frozenset(x for base, others in map(self._memory, values) for x in (base, *others))

    def _define(self, value: SSAValue, link: Link, may_view: Sequence[SSAValue] = ()) -> None:
        if can_have_history(value):
            self._made[value] = link
            self._written.pop(value, None)
            if may_view:
                self._memories[value] = _Memory(value, self._all_memory(may_view))

    def _visit(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if isinstance(op, prim.IfOp):
                self._visit_if(op)
            elif isinstance(op, prim.LoopOp):
                self._visit_loop(op)
            elif isinstance(op, prim.UnpackOp):
                self._visit_unpack(op)
            elif op.name == gradients.CALL:
                self.calls[op] = self.of(op.operands[0])
                goes_on = any(prim.constant_of(x) for x in op.operands[4:5])
                self._define(op.results[0], self.of(*op.operands).weakened if goes_on else Link.NONE)
            elif isinstance(op, AtenOp) and op.schema.written:
                self._visit_write(op)
            elif any(map(can_have_history, op.results)):
                self._visit_pure(op)

    def _visit_pure(self, op: Operation) -> None:
        link = self.of(*self._followed(op, table.linked_operands(op)))
        shared = op.operands if isinstance(op, prim.ListOp) else viewed_operands(op)
        if reason := _doubt(op):
            link = Link.MAYBE | Link.DOUBTED if self.of(*op.operands) else Link.NONE
            self.doubts |= dict.fromkeys([blocker_at(op, reason)] if link else [])
        elif op.name in table.DETACHING or (isinstance(op, AtenOp) and converts(op)):
            shared = ()
        elif table.picks_items(op):
            link = link.weakened
        for result in op.results:
            self._define(result, link, shared)
            if shared and table.is_view(op):
                self._memories[result] = self._memory(shared[0])
        if link and not shared:
            self._saved |= self._all_memory([*op.operands, *op.results])

    def _visit_unpack(self, op: prim.UnpackOp) -> None:
        (source,) = op.operands
        for result in op.results:
            item = source.owner.operands[result.index] if isinstance(source.owner, prim.ListOp) else source
            is_exact = item is not source or isinstance(source.owner, AtenOp)
            self._define(result, self.of(item) if is_exact else self.of(item).weakened)
            base, others = self._memory(item)
            self._memories[result] = _Memory(result if base is source else base, others)

    def _visit_write(self, op: AtenOp) -> None:
        link, targets = self.of(*self._followed(op, op.operands)), [op.operands[i] for i in op.schema.written]
        for result, target in zip(op.results, targets):
            self._define(result, self.of(target))
            self._memories[result] = self._memory(target)
        for target in filter(can_have_history, targets):
            base, others = self._memory(target)
            for maker in (each.owner for each in (base, *others) if link):
                if isinstance(maker, Operation) and _doubt(maker):  # It may or may not be recorded.
                    link |= Link.DOUBTED
                    self.doubts[blocker_at(maker, _doubt(maker))] = None
            if self._source(base) is Link.SURELY:  # What has read it so far leads to an older state.
                self._change_all(lambda old: old.weakened)
            if not self._saved.isdisjoint(self._behind_data(target)):
                self._change_all(lambda old: old | Link.DOUBTED if old else old)
                self.doubts[blocker_at(op, _UNVERSIONED)] = None
            for each, new in ((base, link), *((other, link.weakened) for other in others)):
                self._written[each] = self._written.get(each, Link.NONE) | new
        if link:
            self._saved |= self._all_memory(op.operands)

    def _behind_data(self, value: SSAValue) -> set[SSAValue]:
        """What a write to it changes behind autograd's back. After any other, PyTorch raises instead."""

        def sharing(value: SSAValue) -> list[SSAValue]:
            op = value.owner
            detached = op.operands if isinstance(op, AtenOp) and op.name in table.DETACHING else ()
            return [*self._all_memory([value]), *detached]

        makers = (each.owner for each in reachable([value], sharing))
        hidden = [op.operands[0] for op in makers if isinstance(op, AtenOp) and op.name == "prim.data"]
        return reachable(hidden, sharing)

    def _change_all(self, change: Callable[[Link], Link]) -> None:
        for links in (self._made, self._written):
            links.update({value: change(link) for value, link in links.items()})

    def _visit_if(self, op: prim.IfOp) -> None:
        before, ends, writes = self._written, list[list[Link | None]](), list[dict[SSAValue, Link]]()
        for block in op.blocks:
            self._written = dict(before)
            self._visit(block.ops)
            given = yielded(block)
            ends.append([None if isinstance(x.owner, prim.UninitializedOp) else self.of(x) for x in given])
            writes.append(self._written)
        self._written = _joined(*writes)
        for result, links, values in zip(op.results, zip(*ends), zip(*map(yielded, op.blocks))):
            self._define(
                result, reduce(Link.join, [x for x in links if x is not None] or [Link.NONE]), values
            )

    def _visit_loop(self, op: prim.LoopOp) -> None:
        (body,) = op.blocks
        first, last = op.operands[2:], yielded(body)[1:]
        links = [*map(self.of, first)]

        def state() -> object:
            return links, dict(self._written), self._all_memory(last), len(self._saved), len(self.doubts)

        settled: object = None
        while settled != (settled := state()):
            before = dict(self._written)
            for argument, link, *values in zip(body.args[1:], links, first, last):
                self._define(argument, link, values)
            self._visit(body.ops)
            links = [link.join(self.of(x)) for link, x in zip(links, last)]
            self._written = _joined(before, self._written)
        for result, link, *values in zip(op.results, links, first, last):
            self._define(result, link, values)


class _HandedOn(Histories):
    """Only along paths on which a gradient may stay the same tensor."""

    def _followed(self, op: Operation, operands: Sequence[SSAValue]) -> Sequence[SSAValue]:
        return _handing_on(op, operands)


def _handing_on(op: Operation, operands: Sequence[SSAValue]) -> Sequence[SSAValue]:
    pure = (pure_form(op.schema) or op.schema) if isinstance(op, AtenOp) else None
    return [x for i, x in enumerate(operands) if pure is None or not table.makes_new_gradient(pure, i)]


def may_hand_on(ops: Sequence[Operation], output: SSAValue, tensor: SSAValue) -> bool:
    """Whether the gradient of `tensor` may be the very seed of `output`. A second path adds to it."""

    def start(value: SSAValue) -> Link:
        return Link.SURELY if value is tensor else Link.NONE

    def behind_new(value: SSAValue) -> Link:
        op = value.owner
        is_new = isinstance(op, AtenOp) and not op.schema.written and not _handing_on(op, op.operands)
        return linked.when_made(value) if is_new else Link.NONE

    linked = Histories(ops, start)
    return bool(_HandedOn(ops, start).of(output)) and Link.SURELY not in Histories(ops, behind_new).of(output)


def _doubt(op: Operation | Block) -> str:
    return op.get(gradients.DOUBT, "") if isinstance(op, Op) else ""


def _joined(first: dict[SSAValue, Link], second: dict[SSAValue, Link]) -> dict[SSAValue, Link]:
    return {x: first.get(x, Link.NONE).join(second.get(x, Link.NONE)) for x in first | second}


def may_be(value: SSAValue) -> Sequence[SSAValue]:
    """The earlier values that may be the very same tensor, or the lists that may hold it."""
    op = value.owner if isinstance(value.owner, Operation) else value.owner.parent_op()
    index = value.index if isinstance(value, OpResult | BlockArgument) else 0
    if isinstance(op, prim.IfOp):
        return [yielded(block)[index] for block in op.blocks]
    if isinstance(op, prim.LoopOp):
        index -= isinstance(value, BlockArgument)
        return [op.operands[index + 2], yielded(op.blocks[0])[index + 1]]
    if isinstance(op, prim.UnpackOp):
        items = op.operands[0].owner
        return [items.operands[index]] if isinstance(items, prim.ListOp) else may_be(op.operands[0])
    return passed_on(op) if op else ()


def passed_on(op: Operation) -> Sequence[SSAValue]:
    """The operands that the op may give back themselves, alone or in a list."""
    if isinstance(op, prim.ListOp) or _doubt(op):
        return op.operands
    if not isinstance(op, AtenOp) or converts(op):
        return ()
    return viewed_operands(op) if table.may_return_operand(op) else ()
