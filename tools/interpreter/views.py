"""Where the results of aten ops lie: in their operand's memory, or in new memory, and with what strides.

A view is found by running the op's own lowering on the positions of the elements. Nothing here comes from
the analyses of `functionalize`, so that this can judge them.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from ...dialects.aten.effects import shared_operands
from ...dialects.aten.layouts import CONTIGUOUS_FORMAT, MEMBERWISE, PRESERVE_FORMAT, Rule, rule_of
from ...dialects.aten.schema import Schema
from ...support.diagnostics import CompileError
from .memory import Geometry, Reference
from .values import Contents, RunFailure, Tensor, Value, array_of, as_value, contents, leaves

Compute = Callable[[Schema, Sequence[Contents]], list[Contents]]
_MOVING = (Rule.RESHAPE, Rule.PERMUTE, Rule.PART, Rule.SPREAD)
_CONJUGATING = ("aten.matrix_H", "aten.mH", "aten.adjoint")
_RESHAPING = ("aten.reshape", "aten.reshape_as", "aten.flatten", "aten.ravel")
UNKNOWN_LAYOUT = "depends on how its operand lies in memory, which is not known"


class Application(NamedTuple):
    """An operator with its operands."""

    schema: Schema
    operands: Sequence[Value]

    def __call__(self, name: str) -> Value:
        """An argument, or None if the schema has none of that name."""
        if (position := self.schema.positions.get(name)) is None:
            return None
        is_given = position < len(self.operands)
        return self.operands[position] if is_given else self.schema.arguments[position].default


def references(values: Sequence[Value]) -> list[Reference]:
    return [each for each in leaves(list(values)) if isinstance(each, Reference)]


def placed_results(op: Application, compute: Compute) -> list[Value]:
    """Of an op that does not write."""
    shared = references([op.operands[i] for i in shared_operands(op.schema) if i < len(op.operands)])
    if op.schema.base_name == "aten.einsum" and len(shared) > 1:
        shared = []
    if shared and (view := _view(op, shared, compute)) is not None:
        return [view]

    def place(tensor: Tensor) -> Reference:
        made = new_result(op, tensor)
        for base in (each for each in shared if _may_share(op, each, made)):
            made.storage.may_be(base.storage)
        return made

    return [as_value(each, place) for each in compute(op.schema, [contents(x) for x in op.operands])]


def _view(op: Application, bases: list[Reference], compute: Compute) -> Value:
    """None unless the result is certainly a view."""
    name, rule, base = op.schema.base_name, rule_of(op.schema), bases[0]
    if name == "aten.as_strided":
        return _as_strided(op, base)
    if rule is Rule.SAME:
        return (
            Reference(base.storage, base.geometry, base.is_certain) if _is_same(op, base, compute) else None
        )
    if (rule not in _MOVING and name not in MEMBERWISE) or op.schema.op_name == "aten.view.dtype":
        return None
    if (name in _CONJUGATING and base.storage.dtype.kind == "c") or (
        name == "aten.ravel" and not base.geometry.is_dense()
    ):
        return None
    positions: list[Contents] = [Tensor(each.geometry.positions) for each in bases]
    first = positions if isinstance(op.operands[0], list) else positions[0]
    (moved,) = compute(op.schema, [first, *map(contents, op.operands[1:])])
    views: list[Value] = []
    for i, each in enumerate(moved if isinstance(moved, list) else [moved]):
        base, geometry = bases[min(i, len(bases) - 1)], Geometry.of_positions(array_of(each))
        if not geometry or (
            name in _RESHAPING and not base.is_certain and geometry.shape != base.geometry.shape
        ):
            return None
        views.append(Reference(base.storage, geometry, base.is_certain))
    return views if isinstance(moved, list) else views[0]


def _as_strided(op: Application, base: Reference) -> Reference:
    if not base.is_certain:
        raise CompileError(UNKNOWN_LAYOUT)
    shape, strides = (tuple(cast("list[int]", op(name))) for name in ("size", "stride"))
    offset = op("storage_offset")
    geometry = Geometry(shape, strides, offset if isinstance(offset, int) else base.geometry.offset)
    is_valid = len(shape) == len(strides) and min((*shape, *strides, geometry.offset)) >= 0
    if not is_valid or geometry.end > base.storage.size:
        raise RunFailure("its sizes and strides do not fit the memory of its operand")
    return Reference(base.storage, geometry)


def _is_same(op: Application, base: Reference, compute: Compute) -> bool:
    if op("copy") or (op("train") and op("p")):
        return False
    if op.schema.base_name == "aten.contiguous":
        return base.is_certain and base.geometry.is_dense(_asked_order(op, len(base.geometry.shape)))
    if (order := _asked_order(op, len(base.geometry.shape))) is not None:
        axes = base.geometry.long_axes
        if not base.is_certain or axes != [axis for axis in order if axis in axes]:
            return False
    if op("dtype") is None and op("other") is None:
        return True
    (result,) = compute(op.schema, [contents(each) for each in op.operands])
    return array_of(result).dtype == base.storage.dtype


def _may_share(op: Application, base: Reference, made: Reference) -> bool:
    """Of a result that is not certainly a view."""
    name = op.schema.base_name
    if rule_of(op.schema) is not Rule.SAME:
        return not (name in _RESHAPING and base.is_certain)
    if op("copy") or op("train") or made.storage.dtype != base.storage.dtype:
        return False
    return not (name == "aten.contiguous" and base.is_certain)


def _asked_order(op: Application, rank: int) -> list[int] | None:
    wanted = op("memory_format")
    if wanted in (None, PRESERVE_FORMAT):
        return None
    return list(range(rank)) if wanted == CONTIGUOUS_FORMAT or rank < 3 else [0, *range(2, rank), 1]


def new_result(op: Application, tensor: Tensor) -> Reference:
    shape, rule = tensor.array.shape, rule_of(op.schema)
    if (order := _asked_order(op, len(shape))) is not None:
        return Reference.new(tensor, Geometry.dense(shape, order))
    if rule in (Rule.CONTIGUOUS, Rule.RESHAPE) or (rule is Rule.BY_FORMAT and len(shape) < 4):
        return Reference.new(tensor)
    is_like_first = rule in (Rule.LIKE_FIRST, Rule.KEEPS_STRIDES, Rule.SAME)
    operands = references(op.operands)[: 1 if is_like_first else None]
    if rule is None or not all(each.is_certain for each in operands):
        return Reference.new(tensor, is_certain=False)
    unordered = [x for x in operands if (axes := x.geometry.long_axes) != sorted(axes)]
    if not unordered:
        return Reference.new(tensor)
    first = next(each.geometry for each in operands if len(each.geometry.long_axes) > 1)
    is_whole = first.shape == shape and not first.may_overlap
    if not (is_whole and (is_like_first or rule is Rule.ELEMENTWISE)):
        return Reference.new(tensor, is_certain=False)
    short = [axis for axis in range(len(shape)) if axis not in first.long_axes]
    return Reference.new(tensor, Geometry.dense(shape, short + first.long_axes))
