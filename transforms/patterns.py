"""`rewrite` as users get it: it takes what they would naturally write, and names their mistakes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ..ir import rewriting, types
from ..ir.rewriting import Emitter
from ..ir.scopes import stamp
from ..support.diagnostics import CompileError
from .building.emitter import AtenEmitter
from .building.overloads import schemas_named
from .common.verify_types import verify_types

_E = TypeVar("_E", bound=Emitter)
Pattern: TypeAlias = Callable[[_E, Any], object]


def rewrite(root: Operation, emitter: _E, patterns: Mapping[str, Pattern[_E]] | Pattern[_E]) -> bool:
    """Visit each op below `root` once, in order, an op after those in its regions. True if one was replaced.

    `patterns` maps op names to patterns, or is one pattern for all ops. New ops are not visited.
    A pattern returns what replaces the op's results, which it may compute from them, or None to keep the op.
    It may refuse with CompileError; all refusals are raised together at the end.
    """
    is_aten = isinstance(emitter, AtenEmitter)
    table = {} if callable(patterns) else _by_overload(patterns) if is_aten else patterns
    has_replaced = has_retyped = False

    def visit(b: _E, op: Operation) -> Sequence[SSAValue] | None:
        nonlocal has_replaced, has_retyped
        given = (patterns if callable(patterns) else table[op.name])(b, op)
        values = None if given is None else _results(b, op, given)
        later = _place_after(b, op)
        if values is None:
            return None
        has_replaced |= not values or values != [*op.results]
        has_retyped |= any(old.type != new.type for old, new in zip(op.results, values))
        if not later and all(value.owner is not op for value in values):
            return values
        uses = [(use, new) for old, new in zip(op.results, values) for use in old.uses]
        for use, new in uses:
            if use.operation not in later:
                use.operation.operands[use.index] = new
        return None

    rewriting.rewrite(root, emitter, visit if callable(patterns) else dict.fromkeys(table, visit))
    if is_aten and has_retyped and isinstance(root, ModuleOp):  # Later passes believe the types of the users.
        verify_types(root)
    return has_replaced


def _by_overload(patterns: Mapping[str, Pattern[_E]]) -> dict[str, Pattern[_E]]:
    """Names count as for `b.match`. That of one overload wins over that of them all."""
    table: dict[str, Pattern[_E]] = {}
    for name in sorted(patterns, key=lambda name: name.count(".")):
        is_aten = name.startswith("aten") or "." not in name
        names = [schema.op_name for schema in schemas_named(name)] if is_aten else [name]
        table.update(dict.fromkeys(names, patterns[name]))
    return table


def _results(b: Emitter, op: Operation, given: object) -> list[SSAValue]:
    """A list stands for the op's results, or for its one result if that is a list."""
    is_several = rewriting.is_several(given)
    items: list[object] = [*cast("Iterable[object]", given)] if is_several else [given]
    if is_several and [type(x.type) for x in op.results] == [types.ListType]:
        is_whole = len(items) == 1 and isinstance(getattr(_ssa(items[0]), "type", None), types.ListType)
        items = items if is_whole or not isinstance(b, AtenEmitter) else [items]
    if len(items) != len(op.results):
        raise CompileError(
            f"the pattern must return a value for each result, or None: {len(op.results)}, not {len(items)}"
        )
    return [_value(b, old, item) for old, item in zip(op.results, items)]


def _ssa(item: object) -> SSAValue | None:
    value = getattr(item, "ssa", item)
    return cast(SSAValue, value) if isinstance(value, SSAValue) else None


def _value(b: Emitter, old: SSAValue, item: object) -> SSAValue:
    """The builder gives a Python number where it knows one, so constants are taken too."""
    if (value := _ssa(item)) is not None:
        return value
    constants = np.ndarray if types.is_tensor(old.type) else (int, float, np.generic, list, tuple)
    if isinstance(b, AtenEmitter) and isinstance(item, constants):
        return b.operand(cast(object, item))
    raise CompileError(f"the pattern returns a {type(item).__name__} for a {old.type}; None keeps the op")


def _place_after(b: Emitter, op: Operation) -> set[Operation]:
    """The new ops that depend on its results go behind it. Returns them."""
    assert op.parent is not None
    later, last = set[Operation](), op
    for new in b.take():
        if any(x.owner is op or x.owner in later for inner in new.walk() for x in inner.operands):
            stamp(new, op)
            op.parent.insert_op_after(new, last)
            later.update(new.walk())
            last = new
        else:
            b.add(new)
    return later
