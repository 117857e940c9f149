"""The rewrite driver: it runs patterns over ops, and stamps scope and location on what they create."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue, SSAValues

from ..support.diagnostics import Blocker, CompileError
from . import program
from .op import terminator
from .scopes import blaming_op, refusal_at, stamp
from .traits import HasSSA, ssa_of
from .xdsl_internals import erase as erase
from .xdsl_internals import ops_below as ops_below
from .xdsl_internals import place

_Op = TypeVar("_Op", bound=Operation)


class Emitter:
    """Collects new ops, for the driver to put in place."""

    def __init__(self) -> None:
        self._open: list[list[Operation]] = [[]]
        self._spent: int = 0
        """For a builder to count its work since the ops were last taken."""

    def add(self, op: _Op) -> _Op:
        self._open[-1].append(op)
        return op

    def add_outermost(self, op: _Op) -> _Op:
        """Add an op without operands ahead of the regions being built, where all of them can see it."""
        self._open[0].append(op)
        return op

    def add_ahead_of(self, later: Operation, op: _Op) -> _Op:
        """Add an op in front of one that was collected before, or that is inside such a one."""
        if later.parent is not None:
            later.parent.insert_op_before(op, later)
        else:
            level = next(level for level in self._open if later in level)
            level.insert(level.index(later), op)
        return op

    @contextmanager
    def inside(self, block: Block) -> Generator[None]:
        """Ops added meanwhile go to the end of `block`."""
        self._open.append([])
        try:
            yield
        finally:
            place(self._open.pop(), block)

    def so_far(self) -> list[Operation]:
        """The collected ops that have run by the time the next one does."""
        return [op for level in self._open for op in level]

    def take(self) -> list[Operation]:
        ops, self._open[0], self._spent = self._open[0], [], 0
        return ops

    def discard(self) -> None:
        for op in self.take():
            op.drop_all_references()

    def insert_before(self, op: Operation) -> None:
        """Put the collected ops in front of `op`, with its scope and location."""
        assert op.parent is not None
        if ops := self.take():
            for new in ops:
                stamp(new, op)
            place(ops, op.parent, op)


_E = TypeVar("_E", bound=Emitter)
Pattern = Callable[[_E, Any], Sequence[SSAValue | HasSSA] | SSAValue | HasSSA | None]
"""Returns the value or values that replace the op's results, or None to keep the op.

A pattern that keeps the op may still give it new operands. What it emits in vain is dead code.
"""


def rewrite(root: Operation, emitter: _E, patterns: Mapping[str, Pattern[_E]] | Pattern[_E]) -> bool:
    """Visit each op below `root` once, in order, an op after those in its regions. True if one was replaced.

    `patterns` maps op names to patterns, or is one pattern for all ops. New ops are not visited.
    A pattern may refuse with CompileError; all refusals are raised together at the end.
    """
    blockers: list[Blocker] = []
    changed = False
    every = patterns if callable(patterns) else None
    table: Mapping[str, Pattern[_E]] = {} if callable(patterns) else patterns
    op = None
    with blaming_op(lambda: op):
        for op in ops_below(root):
            pattern = every or table.get(op.name)
            if pattern is None or op.parent is None:
                continue
            try:
                values = pattern(emitter, op)
                results = () if values is None else replacements(values)
            except CompileError as error:
                emitter.discard()
                blockers += refusal_at(op, error).blockers
                continue
            emitter.insert_before(op)
            if values is not None:
                replace(op, results)
                changed = True
    if blockers:
        raise CompileError(*blockers)
    for function in program.functions(root) if isinstance(root, ModuleOp) else ():
        program.update_signature(function)
    return changed


def is_several(given: object) -> bool:
    """Whether a pattern has returned values, and not a single one."""
    return hasattr(given, "__iter__") and not isinstance(given, (str, np.ndarray))


def replacements(given: Sequence[SSAValue | HasSSA] | SSAValue | HasSSA) -> list[SSAValue]:
    values: Any = given if is_several(given) else [given]
    return [*map(ssa_of, values)]


def replace(op: Operation, values: Iterable[SSAValue]) -> None:
    for old, new in zip(op.results, values, strict=True):
        old.replace_all_uses_with(new)
    erase(op)


def add_operand(op: Operation, value: SSAValue) -> int:
    """One more value for a loop to start with, or for a terminator to yield. Returns its position."""
    op.operands = [*op.operands, value]
    return len(op.operands) - 1


def add_result(op: Operation, type: Attribute) -> SSAValue:
    """One more result of a branch or loop, which its regions must then yield."""
    op.results = SSAValues([*op.results, OpResult(type, op, len(op.results))])
    return op.results[-1]


def drop_results(op: Operation, dead: Sequence[int]) -> None:
    """Make the op anew without these results. A branch or loop stops yielding and carrying them too."""

    def without(values: Sequence[SSAValue], first: int) -> list[SSAValue]:
        return [value for position, value in enumerate(values) if position - first not in dead]

    operands, kept = list(op.operands), without(op.results, 0)
    for block in (region.block for region in op.regions):
        end = terminator(block)
        end.operands = without(end.operands, len(end.operands) - len(op.results))
        if block.args:  # A loop takes its trip count and a condition, and then the carried values.
            carried, operands = block.args[len(block.args) - len(operands) + 2 :], without(operands, 2)
            for argument in [each for position, each in enumerate(carried) if position in dead]:
                block.erase_arg(argument, safe_erase=False)
    new = op.create(
        operands=operands,
        result_types=[result.type for result in kept],
        attributes=op.attributes,
        regions=[op.detach_region(region) for region in op.regions],
        location=op.location,
    )
    assert op.parent is not None
    op.parent.insert_op_before(new, op)
    for old, result in zip(kept, new.results):
        result.name_hint = old.name_hint
        old.replace_all_uses_with(result)
    erase(op)


def is_unused(op: Operation) -> bool:
    for result in op.results:  # noqa: SIM110 - This takes a third of the time of `all`.
        if result.first_use is not None:
            return False
    return True


def erase_unused(root: Operation, removable: Callable[[Operation], bool]) -> None:
    """Remove each removable op whose results have no uses, and those that only fed it."""
    for op in reversed(ops_below(root)):
        if op.results and op.parent is not None and is_unused(op) and removable(op):
            erase(op)
