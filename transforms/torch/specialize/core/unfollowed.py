"""Writes to state that ONNX cannot hold, such as a log. They are left out, so no other value may show them.

Such an attribute is `Opaque`. What it has been given is remembered only as a footprint: the containers
and the tensor memory that it may have in common with other values.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from .....dialects import prim
from .....dialects.aten import AtenOp
from .....dialects.aten.effects import shared_operands
from .....ir import types
from .....ir.op import yielded
from .....ir.scopes import blocker_at
from .....ir.traits import is_temporary, viewed_operands
from .....support.closure import reachable
from .....support.diagnostics import CompileError
from .compounds import split
from .values import Box, Choice, Object, Opaque, Runtime, Value

_COPYING_MEMBERS = frozenset(
    f"aten.{name}" for name in ("add", "add_", "extend", "update", "slice", "list", "copy")
)
"""These keep the members of a list or dict, but not the container itself."""


class Kind(Enum):
    TENSOR = "tensor"
    CONTAINER = "list, dict or object"
    STATE = "attribute"


class Mark(NamedTuple):
    """Something that two values may share. Without `which`, it may be any of its kind."""

    kind: Kind
    which: Hashable = None


class _Write(NamedTuple):
    op: Operation
    target: Opaque
    kind: Kind


class Unfollowed:
    def __init__(self) -> None:
        self.taken = defaultdict[str, set[Mark]](set)
        """What this call has put into each attribute, or into a value that comes from it."""
        self.writes: list[_Write] = []

    def skip(self, op: Operation, operands: Sequence[Value], opaque: Opaque) -> Opaque:
        """Note what the op would have done with `opaque`, and give its result."""
        if not opaque.attribute:
            return opaque
        kept = list(_kept_by(op, operands))
        others = {mark for value in kept if value is not opaque for mark in footprint(value)}
        self.take(opaque, others)
        if not isinstance(op, AtenOp):
            return replace(opaque, is_whole=False)
        if _is_generic(op):
            is_whole = op.schema.base_name in _COPYING_MEMBERS
        else:
            own = (old.type for old, value in zip(op.operands, operands) if value is opaque)
            is_whole = not others and not any(isinstance(type, types.ListType) for type in own)
        return opaque if is_whole else replace(opaque, is_whole=False)

    def take(self, holder: Opaque, marks: Iterable[Mark]) -> None:
        self.taken[holder.attribute].update(marks)

    def write(self, op: Operation, position: int, target: Opaque) -> None:
        kind = Kind.TENSOR if types.is_tensor(op.operands[position].type) else Kind.CONTAINER
        self.writes.append(_Write(op, target, kind))
        if isinstance(op, AtenOp) and kind is Kind.CONTAINER and not _is_generic(op):  # As _foreach_add_.
            self.writes.append(_Write(op, replace(target, is_whole=False), Kind.TENSOR))

    def require_unseen(
        self, saved: Mapping[str, set[Mark]], left: Mapping[str, Value], others: Iterable[Value]
    ) -> None:
        """The attributes were `saved`, and the call has `left` values in them. `others` outlast it too."""
        if not self.writes:
            return
        lasting = {mark for value in others for mark in footprint(value) if mark.which is not None}
        held = {name: saved[name] | set(footprint(left[name])) for name in saved}
        for op, target, kind in self.writes:
            name, last = target.attribute, left[target.attribute]
            names, taken = {name}, set[Mark]()
            if not target.is_whole or (isinstance(last, Opaque) and last != target):
                names = _linked(name, {x: held[x] | self.taken[x] for x in held})
                taken = {mark for x in names for mark in self.taken[x] if mark.kind is kind}
            marks = taken.union(*(held[x] for x in names))
            is_shared = any(x.kind is kind and (x.which is None or x in lasting) for x in marks)
            # What it has taken may still be in a variable. A tensor taken in a loop has untraced origins.
            if is_shared or (taken and (not target.is_whole or kind is Kind.TENSOR)):
                message = (
                    f"changes a {kind.value} that the attribute {name} may share with another value; "
                    "assign a new one instead of changing it in place"
                )
                raise CompileError(blocker_at(op, message), target.reason)


def _linked(name: str, marks: Mapping[str, set[Mark]]) -> set[str]:
    """The attribute, and those that it takes values from or hands values to."""
    takes = {(x, y) for x in marks for y in marks if Mark(Kind.STATE, y) in marks[x]}
    return reachable([name], lambda x: (y for y in marks if (x, y) in takes or (y, x) in takes))


def _is_generic(op: AtenOp) -> bool:
    """Whether it works on lists or dicts, whatever they hold."""
    return any(each.type.mentions("t") or each.type.mentions("Dict") for each in op.schema.arguments)


def _kept_by(op: Operation, operands: Sequence[Value]) -> Iterator[Value]:
    """What the results of the op, or the operands that it writes, may refer to afterwards."""
    if isinstance(op, AtenOp) and not _is_generic(op):
        places = {*shared_operands(op.schema), *op.schema.written}
        yield from (value for i, value in enumerate(operands) if i in places)
        return
    copies = isinstance(op, AtenOp) and op.schema.base_name in _COPYING_MEMBERS
    for old, value in zip(op.operands, operands):
        if isinstance(value, Box) and (copies or _is_nameless(old)):
            yield value.slot.value
        elif not (isinstance(value, Runtime) and _is_nameless(old)):
            yield value


def _is_nameless(value: SSAValue) -> bool:
    """Whether a value of the old program is new, and made only for its one use."""
    maker = value.owner
    if isinstance(maker, AtenOp) and _is_generic(maker):
        return value.has_one_use() and maker.schema.base_name in _COPYING_MEMBERS and not maker.schema.written
    return value.has_one_use() if isinstance(maker, prim.ListOp) else is_temporary(value)


def footprint(value: Value) -> Iterator[Mark]:
    if isinstance(value, Opaque):
        anything = Mark(Kind.TENSOR), Mark(Kind.CONTAINER)
        yield from [Mark(Kind.STATE, value.attribute)] if value.attribute else anything
    elif isinstance(value, Runtime):
        for memory in value.memories:
            yield Mark(Kind.TENSOR, memory.overlaps or memory.attribute or memory)
        origins = reachable([value.ssa] if value.ssa else [], _sources)
        yield from (Mark(Kind.TENSOR, x) for x in origins if not types.is_number(x.type))
    else:
        if isinstance(value, (Box, Object)):
            yield Mark(Kind.CONTAINER, value)
        compound = split(value)
        for part in value.options if isinstance(value, Choice) else compound.parts if compound else ():
            yield from footprint(part)


def _sources(value: SSAValue) -> Sequence[SSAValue]:
    """The values of the new program in whose memory a tensor, or a list's tensors, may lie."""
    if types.is_number(value.type) or not isinstance(op := value.owner, Operation):
        return ()
    if isinstance(op, AtenOp):
        return [*viewed_operands(op), *(op.operands[i] for i in op.schema.written)]
    return [*op.operands, *(x for region in op.regions for x in yielded(region.block))]
