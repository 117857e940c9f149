"""The layout of an operator's result, given those of its operands."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import SSAValue

from ...dialects.aten import AtenOp
from ...dialects.aten.layouts import (
    CHANNELS_LAST_FORMATS,
    CONTIGUOUS_FORMAT,
    GIVEN_STRIDES,
    MAY_COPY,
    PRESERVE_FORMAT,
    WINDOWS,
    Rule,
)
from ...dialects.prim.operands import UNKNOWN as NOT_CONSTANT
from ...dialects.prim.operands import constant_argument
from ...ir import sizes, types
from ...ir.sizes import Dim, Shape
from ...ir.types import shape_of
from .index_arithmetic import Integers, at_unlike_sizes
from .strides import NEW, PLAIN, UNKNOWN, Layout, Overlap, Strided
from .views import Step, viewed


class Operand(NamedTuple):
    value: SSAValue
    layout: Layout

    @property
    def shape(self) -> Shape | None:
        return shape_of(self.value)


def of_new_tensor(op: AtenOp, rule: Rule | None, shape: Shape | None, operands: Sequence[Operand]) -> Layout:
    wanted = constant_argument(op, "memory_format")
    if rule is None:
        return UNKNOWN if op.schema.base_name in GIVEN_STRIDES else NEW
    if wanted not in (None, CONTIGUOUS_FORMAT, PRESERVE_FORMAT):
        return _channels_last(op, shape, 0)
    if rule is Rule.KEEPS_STRIDES:
        first = operands[0].layout
        return first if first.overlap is Overlap.NONE else NEW
    if rule is Rule.LIKE_FIRST:
        operands = operands[:1]
    if rule is Rule.CONTIGUOUS or wanted == CONTIGUOUS_FORMAT or all(x.layout.ordered for x in operands):
        return PLAIN
    if shape is not None and len(shape) <= (3 if rule is Rule.BY_FORMAT else 1):
        return PLAIN
    return _in_order_of(operands, shape) if rule in (Rule.ELEMENTWISE, Rule.LIKE_FIRST) else NEW


def _in_order_of(operands: Sequence[Operand], shape: Shape | None) -> Layout:
    """The first operand with several axes decides if it has the result's shape, and no other contradicts."""
    first, *others = [x for x in operands if x.shape is None or len(x.shape) > 1] or operands
    if others and (shape is None or first.shape is None or not sizes.same_shape(shape, first.shape)):
        return NEW
    if first.layout.contiguous and all(x.layout.contiguous or x.layout.ordered for x in others):
        return PLAIN._replace(ordered=False)
    strided = first.layout.strided
    order = strided and strided.order
    if strided is None or order is None or shape is None or first.shape != shape:
        return NEW
    for other in others:
        if other.layout.strided is None or other.shape != shape or other.layout.strided.order != order:
            return NEW
    short = [axis for axis in range(len(shape)) if axis not in order]
    return Layout.of(Strided.dense(shape, short + order), False, Overlap.NONE)


def is_view(step: Step, base: Layout, integers: Integers) -> bool | None:
    """Whether the result is certainly the view that `step` describes, certainly a copy, or None."""
    op, rule = step.op, step.rule
    old, new = types.tensor_info(op.operands[0].type), types.tensor_info(step.result.type)
    if rule is None or rule is Rule.ELEMENT or old is None or new is None:
        return None
    if old.dtype is not new.dtype:
        return False if rule is Rule.SAME else None
    if step.op.schema.base_name in MAY_COPY:
        return _reshapes_in_place(step, base, integers)
    if makes_contiguous(op):
        return base.contiguous
    if (shape := integers.shape(op.operands[0])) and (order := wanted_order(op, len(shape))):
        return base.strides_for(shape).permuted(order).is_contiguous
    if step.name == "as_strided":
        return is_addressable(op, base) or None
    if rule is not Rule.SAME:
        return None if old.dtype.is_complex and step.name in ("matrix_H", "mH", "adjoint") else True
    copy, train, rate, wanted = (constant_argument(op, x) for x in ("copy", "train", "p", "memory_format"))
    if NOT_CONSTANT in (copy, train, wanted) or (train and rate is NOT_CONSTANT):
        return None
    if wanted not in (None, PRESERVE_FORMAT):  # `to` goes by the order of the axes, and ignores gaps.
        return (not copy and wanted == CONTIGUOUS_FORMAT) if step.name == "to" and base.ordered else None
    return not copy and not (train and rate != 0)


def copies_at_large_sizes(step: Step, base: Layout, integers: Integers) -> bool:
    """Whether a `contiguous` or `reshape` of known strides copies if sizes are large and unlike.

    That is one sample, and proves nothing.
    """
    old, new = integers.shape(step.op.operands[0]) or (), shape_of(step.result) or ()
    lengths, strides, wanted = at_unlike_sizes(old, base.strides_for(old).strides, new)
    sample = Strided(lengths, strides)
    if (order := wanted_order(step.op, len(old))) is not None:
        return not sample.permuted(order).is_contiguous
    rest = sizes.floordiv(sizes.product(lengths), sizes.product([size for size in wanted if size]))
    return sample.reshaped(tuple(rest if size is None else size for size in wanted)) is None


def makes_contiguous(op: AtenOp) -> bool:
    wanted = constant_argument(op, "memory_format")
    return op.schema.base_name in ("aten.contiguous", "aten.ravel") and wanted in (None, CONTIGUOUS_FORMAT)


def wanted_order(op: AtenOp, rank: int) -> list[int] | None:
    """From the outermost, the order in which `contiguous` wants the axes. None for other operators."""
    if makes_contiguous(op):
        return list(range(rank))
    return (
        order_of_format(constant_argument(op, "memory_format"), rank)
        if op.name == "aten.contiguous"
        else None
    )


def order_of_format(format: object, rank: int) -> list[int] | None:
    if format == CHANNELS_LAST_FORMATS.get(rank, -1):
        return [0, *range(2, rank), 1]
    return list(range(rank)) if format == CONTIGUOUS_FORMAT else None


def _channels_last(op: AtenOp, shape: Shape | None, offset: Dim) -> Layout:
    """Of what `contiguous` or `clone` gives for a format other than the usual two."""
    order = order_of_format(constant_argument(op, "memory_format"), len(shape or ()))
    if not (shape and None not in shape and order and op.name in ("aten.contiguous", "aten.clone")):
        return NEW
    return Layout.of(Strided.dense(shape, order, offset), False, Overlap.NONE)


def is_addressable(op: AtenOp, operand: Layout) -> bool:
    """Whether the places in memory that an `as_strided` names are row-major positions in its operand."""
    relative = constant_argument(op, "storage_offset") is None
    return bool(operand.contiguous) and (relative or operand.offset == 0)


def _reshapes_in_place(step: Step, base: Layout, integers: Integers) -> bool | None:
    old, new = shape_of(step.op.operands[0]), shape_of(step.result)
    if base.contiguous or (old is not None and new is not None and sizes.same_shape(old, new)):
        return True
    if old is None or new is None:
        return None
    strided = base.strides_for(old)
    if viewed(strided, step, integers):
        return True
    return False if strided._replace(shape=old).needs_copy(new) else None


def of_view(step: Step, base: Layout, integers: Integers) -> Layout:
    old, rule = integers.shape(step.op.operands[0]), step.rule
    if rule in (Rule.SAME, Rule.ELEMENT) or (rule is Rule.RESHAPE and base.contiguous):
        return base
    keeps_order = rule is not Rule.PERMUTE and "diagonal" not in step.name
    if rule is Rule.PERMUTE and (order := step.order) is not None:
        keeps_order = order == sorted(order)
    ordered = base.ordered and keeps_order and step.op.schema.base_name not in WINDOWS
    overlap, spread = _overlap_of_view(step, base, integers)
    strided = None if old is None else viewed(base.strides_for(old), step, integers)
    if strided is None:
        return Layout(None, ordered, overlap, spread=spread)
    layout = Layout.of(strided, ordered, overlap)
    return layout._replace(spread=spread) if layout.overlap else layout


def _overlap_of_view(step: Step, base: Layout, integers: Integers) -> tuple[Overlap, Strided | None]:
    old = integers.shape(step.op.operands[0])
    if base.overlap is Overlap.NONE and step.rule is not Rule.SPREAD:
        return Overlap.NONE, None
    start = base.spread or base.strided if base.overlap else None if old is None else Strided.dense(old)
    spread = start and viewed(start, step, integers)
    if spread and spread.order is not None:
        return Overlap.NONE, None
    return max(base.overlap, Overlap.ANY if step.op.schema.base_name in WINDOWS else Overlap.REPEATS), spread


def of_copy(step: Step, base: Operand) -> Layout:
    """The result of an operator that could have given a view."""
    if step.rule is Rule.RESHAPE or makes_contiguous(step.op):
        return PLAIN
    rule = Rule.FOLLOWS if "dropout" in step.name else Rule.LIKE_FIRST
    return of_new_tensor(step.op, rule, shape_of(step.result), [base])


def of_view_or_copy(step: Step, operands: Sequence[Operand]) -> Layout:
    """The result of an operator that may share memory with these operands, in a way that is not known."""
    op, base = step.op, operands[0].layout
    if makes_contiguous(op):
        return Layout(True, base.ordered, Overlap.NONE, 0 if base.offset == 0 else None)
    if step.op.schema.base_name in MAY_COPY:
        return PLAIN.join(Layout(None, base.ordered, base.overlap, base.offset))
    if step.name == "contiguous":
        return _channels_last(op, shape_of(step.result), 0 if base.offset == 0 else None)
    if step.rule is Rule.SAME:
        return base.join(of_copy(step, operands[0]))
    overlap = max(each.layout.overlap for each in operands)
    if step.name in ("broadcast_tensors", "meshgrid"):
        return Layout(overlap=max(overlap, Overlap.REPEATS))
    if step.rule is Rule.SPREAD or step.op.schema.base_name in GIVEN_STRIDES:
        return UNKNOWN
    return Layout(overlap=overlap)
