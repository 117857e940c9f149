"""What an op does besides giving results, as xDSL traits, so that stock passes and ours ask in one place.

PyTorch's tensors, lists and objects are references. So whether an op on them is pure depends on whether
anything may write to them, which `ByReference` finds out. An op without any `MemoryEffect` may do anything.
"""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, Protocol, TypeVar, cast

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.traits import EffectInstance, IsTerminator, MemoryEffect, MemoryEffectKind, OpTrait

from . import program, types
from .op import ConstantBase, yielded

_T = TypeVar("_T", bound=OpTrait)
_Effects = Set[EffectInstance]

_IMMUTABLE = frozenset(map(type, (*types.NUMBER_DTYPES, types.NUMBER, types.STR, types.DEVICE, types.NONE)))
_MOST_NAMES, _MOST_USES = 48, 512
"""A search for writes assumes one beyond these, so that asking about every op takes linear time."""
_MOST_READS = 16


def trait_of(op: Operation, kind: type[_T]) -> _T | None:
    """`op.get_trait(kind)`, for passes that ask about every op."""
    return _first(op.traits.traits, kind)


@cache
def _first(traits: frozenset[OpTrait], kind: type[_T]) -> _T | None:
    return next((trait for trait in traits if isinstance(trait, kind)), None)


def _each(kind: MemoryEffectKind, values: Sequence[SSAValue]) -> _Effects:
    return {EffectInstance(kind, value) for value in values}


@dataclass(frozen=True)
class Effect(MemoryEffect):
    """An effect that every op of a class has, or those `when` picks. Ask as in `Draws.holds(op)`."""

    when: Callable[[Any], bool] | None = None

    @classmethod
    def holds(cls, op: Operation) -> bool:
        trait = trait_of(op, cls)
        return trait is not None and (trait.when is None or trait.when(op))


class Distinct(Effect):
    """No other op can stand in for it. It may go if nothing needs its results."""

    @classmethod
    def get_effects(cls, op: Operation) -> _Effects:
        return _each(MemoryEffectKind.ALLOC, op.results if cls.holds(op) else ())


class Draws(Distinct):
    """Its results are random."""


class Raises(Effect):
    """It is there to end the program if something is wrong. As for MLIR's `cf.assert`, that is a write."""

    @classmethod
    def get_effects(cls, op: Operation) -> _Effects:
        return {EffectInstance(MemoryEffectKind.WRITE)} if cls.holds(op) else set()


class UnknownEffects(Effect):
    """It may do anything, and keep its operands."""

    @classmethod
    def get_effects(cls, op: Operation) -> _Effects | None:
        return None if cls.holds(op) else set()


@dataclass(frozen=True)
class Writes(MemoryEffect):
    """It changes the operands at these positions."""

    positions: tuple[int, ...]

    def operands(self, op: Any) -> Sequence[SSAValue]:
        return [op.operands[i] for i in self.positions]

    @classmethod
    def get_effects(cls, op: Operation) -> _Effects:
        return _each(MemoryEffectKind.WRITE, written_operands(op))


@dataclass(frozen=True)
class Views(OpTrait):
    """Its results, and what it writes, may be, view or hold the operands at these positions, or any."""

    positions: tuple[int, ...] | None = None

    def covers(self, position: int) -> bool:
        return self.positions is None or position in self.positions


class ComparesIdentity(OpTrait):
    """It can tell two equal tensors or lists apart, as `is` does."""


class ByReference(MemoryEffect):
    """It reads the operands that may change, and allocates the results that may. Without any, it is pure."""

    @classmethod
    def get_effects(cls, op: Operation) -> _Effects:
        read = list(filter(may_change, op.operands))
        # Between any two equal reads, xDSL's cse searches for writes. Among many, that takes too long.
        is_one_of_many = any(next(islice(x.uses, _MOST_READS, None), None) for x in read)
        made = op.results if is_one_of_many else list(filter(may_change, op.results))
        return _each(MemoryEffectKind.READ, read) | _each(MemoryEffectKind.ALLOC, made)


def written_operands(op: Operation) -> Sequence[SSAValue]:
    trait = trait_of(op, Writes)
    return trait.operands(op) if trait else ()


def viewed_operands(op: Operation) -> Sequence[SSAValue]:
    trait = trait_of(op, Views)
    return [x for i, x in enumerate(op.operands) if trait.covers(i)] if trait else ()


def is_unknown(op: Operation) -> bool:
    return UnknownEffects.holds(op) or not (trait_of(op, MemoryEffect) or trait_of(op, IsTerminator))


def has_effect(op: Operation) -> bool:
    """Whether it must run though nothing needs its results. The ops in its regions do not count."""
    if _is_harmless(op.traits.traits):
        return False
    return not all(map(is_temporary, written_operands(op))) or Raises.holds(op) or is_unknown(op)


@cache
def _is_harmless(traits: frozenset[OpTrait]) -> bool:
    doubtful = (Writes, Raises, UnknownEffects)
    return bool(_first(traits, MemoryEffect)) and not any(isinstance(trait, doubtful) for trait in traits)


def is_temporary(tensor: SSAValue) -> bool:
    """Whether it is new, and made for a single use, so that nothing else could see a write to it."""
    maker, user = tensor.owner, tensor.get_user_of_unique_use()
    while user and user.parent is not maker.parent:  # A loop, whose body has arguments, uses it many times.
        user = None if user.parent is None or user.parent.args else user.parent_op()
    if not isinstance(maker, Operation) or user is None:
        return False
    return not (isinstance(maker, ConstantBase) or trait_of(maker, Views) or is_unknown(maker))


class HasSSA(Protocol):
    """The value of a builder."""

    @property
    def ssa(self) -> SSAValue: ...


def ssa_of(value: SSAValue | HasSSA) -> SSAValue:
    return cast(SSAValue, getattr(value, "ssa", value))


def may_change(value: SSAValue | HasSSA) -> bool:
    """Whether anything may write to what `value` refers to, under any name.

    Those names are the values that it stems from, and whatever views or holds one of these.
    """
    origins, reached = _mutable([ssa_of(value)]), set[SSAValue]()
    for origin in origins:
        names = [origin]
        while names:
            if (name := names.pop()) in reached:
                continue
            if isinstance(name.type, types.ClassType):  # Not worth the search: a whole model hangs on it.
                return True
            reached.add(name)
            uses = list(islice(name.uses, _MOST_USES))
            if len(uses) == _MOST_USES or len(reached) + len(origins) > _MOST_NAMES:
                return True
            for use in (use for use in uses if not _only_reads(use.operation.traits.traits)):
                if (holders := _holders(use.operation, use.index)) is None:
                    return True
                names += _mutable(holders)
        if (sources := _sources(origin)) is None or len(sources) > _MOST_NAMES:
            return True
        origins += [x for x in _mutable(sources) if x not in origins]
    return False


def may_alias(first: SSAValue | HasSSA, second: SSAValue | HasSSA) -> bool:
    """Whether two tensors or lists may lie in the same memory. Two parts of one tensor count as doing so."""
    ours, theirs = _origins(ssa_of(first)), _origins(ssa_of(second))
    return set() not in (ours, theirs) and (ours is None or theirs is None or not ours.isdisjoint(theirs))


def _origins(value: SSAValue) -> set[SSAValue] | None:
    """The value and all that it stems from. None if that may be anything."""
    found, pending = set[SSAValue](), _mutable([value])
    while pending:
        found.add(origin := pending.pop())
        is_refilled = not types.is_tensor(origin.type) and may_change(origin)
        if is_refilled or (sources := _sources(origin)) is None:
            return None
        pending += [x for x in _mutable(sources) if x not in found]
    return found


def _mutable(values: Sequence[SSAValue]) -> list[SSAValue]:
    return [value for value in values if value.type.__class__ not in _IMMUTABLE]


@cache
def _only_reads(traits: frozenset[OpTrait]) -> bool:
    further = (Views, Writes, UnknownEffects, ComparesIdentity, IsTerminator)
    return bool(_first(traits, MemoryEffect)) and not any(isinstance(trait, further) for trait in traits)


def _sources(value: SSAValue) -> Sequence[SSAValue] | None:
    """The values that it may be, view or hold. None if it may change out of sight."""
    op = value.owner if isinstance(value.owner, Operation) else value.owner.parent_op()
    if isinstance(op, FuncOp):
        return () if _is_entry(op) else None
    if isinstance(op, ConstantBase):  # With these attributes, other constants lie in the same memory.
        return None if "index" in op.attributes or op.get("overlaps") else ()
    if op is None or is_unknown(op) or (op.regions and not trait_of(op, Views)):
        return None
    return [*viewed_operands(op), *(x for region in op.regions for x in yielded(region.block))]


def _holders(op: Operation, position: int) -> Sequence[SSAValue] | None:
    """The values that may be, view or hold that operand. None if it may be written."""
    outer = op.parent_op() if trait_of(op, IsTerminator) else None
    if isinstance(outer, FuncOp):  # The next call may write to state.
        is_final = _is_entry(outer) and not program.output_names(outer)[position].endswith(".next")
        return () if is_final else None
    if outer is not None:
        return _defined_by(outer) if trait_of(outer, Views) else None
    written, views = written_operands(op), trait_of(op, Views)
    if is_unknown(op) or trait_of(op, ComparesIdentity) or op.operands[position] in written:
        return None
    if views is None or not views.covers(position):
        return ()
    return None if written else _defined_by(op)


def _defined_by(op: Operation) -> list[SSAValue]:
    return [*op.results, *(argument for region in op.regions for argument in region.block.args)]


def _is_entry(function: FuncOp) -> bool:
    """The inputs of a model lie apart. Those of a function that it calls may be anything."""
    return function.sym_name.data == "main" or not (function.prev_op or function.next_op)
