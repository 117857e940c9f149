"""The nature of every value in a function, and the ops that would be unsafe in a narrow type."""

import math
from collections.abc import Sequence

from ....ir.op import Op
from ....ir.tensors import tensor_data
from ....ir.types import dtype_of, shape_of, static_shape_of
from ....support.dtypes import DType, largest_finite
from . import operators as ops
from .constants import FEW_COORDINATES, Extent, extent_of, is_mask, overflows, smallest_normal
from .formulas import (
    BOUNDED,
    ORDINARY,
    PLAIN,
    POSITION,
    Nature,
    count_products,
    is_square,
    nature_of,
    widened,
)
from .groups import Group, Groups

_LONGEST_SUM = 1024
_WIDEST_WINDOW = 64
_LEARNT_GAIN = 16
"""Weights make up for a smaller one. Else the scalings of a deep network would multiply without end."""
_GATED_GAIN = 64
"""Times the largest weight, for a layer after a gate. That is where language models overflow in f16."""
_SMALL_INTEGERS = (DType.BOOL, DType.U8, DType.I8)


def is_embedding(group: Group) -> bool:
    """A lookup of rows, and not of single numbers such as positions."""
    shape = static_shape_of(group.op.operands[0]) if group.op_type == "Gather" and group.reads else None
    return shape is not None and len(shape) == 2 and shape[1] > FEW_COORDINATES


class Natures(dict[Group, Nature]):
    def __init__(self, groups: Groups, target: DType) -> None:
        self.groups, self.target = groups, target
        self.unsafe: set[Group] = set()
        may_cycle = any(group.op_type == ops.JOIN for group in groups)
        while self._sweep() and may_cycle:
            pass

    def fits(self, x: Nature) -> bool:
        """Whether it is within the range of the target."""
        if x.constant is not None:
            peak = x.constant.peak
            return not overflows(peak, self.target) and not 0 < peak < smallest_normal(self.target)
        in_range = smallest_normal(self.target) <= x.gain <= largest_finite(self.target) / ORDINARY
        return in_range and not x.is_mask

    def _sweep(self) -> bool:
        changed = False
        for group in self.groups:
            sources, old = self.groups.sources(group), self.get(group)
            if group.op_type == ops.JOIN:  # It may come before some of its operands, or after its readers.
                fed = [PLAIN for port in group.ports if port.values]
                new = self._of(group, [*fed, *(self[source] for source in sources if source in self)])
                new = widened(old or new, new)
            else:
                new = self._of(group, [self.get(source, PLAIN) for source in sources])
            changed |= new != old
            self[group] = new
        return changed

    def _of(self, group: Group, operands: Sequence[Nature]) -> Nature:
        if group.op_type == ops.PORT:
            is_number = group.dtype is DType.F64 and all(shape_of(value) == () for value in group.values)
            return POSITION if is_number else Nature(is_carried=group.is_carried)
        if group.op_type in ("Constant", "ConstantOfShape"):
            found = self.get(group) or self._of_constant(group)  # A weight is read once.
            is_unsafe = found.is_delicate
        else:
            rule = self._of_product if group.op_type in ops.PRODUCTS else self._of_other
            found, is_unsafe = rule(group, operands)
            is_unsafe |= (is_extreme := not self.fits(found))
            found = found._replace(
                is_delicate=found.is_delicate or is_extreme or (group.is_frozen and not found.is_bounded),
                is_carried=found.is_carried or group.is_carried,
                oversize=found.oversize if is_extreme and found.as_factor > 1 else 0,
                needs_f64=is_extreme and any(x.needs_f64 for x in operands),
            )
        if is_unsafe:
            self.unsafe.add(group)
        return found

    def _of_constant(self, group: Group) -> Nature:
        data = tensor_data(group.op.attributes.get("value"))
        may_narrow = data and (
            self.target is not DType.F32 or data.dtype is DType.F64
        )  # Else it is not read.
        extent = extent_of(data) if data and may_narrow else Extent(high=1.0 if data else 0.0)
        smallest = extent.peak if "name" in group.op.attributes else extent.smallest
        return Nature(
            constant=extent,
            is_delicate=extent.peak > ORDINARY or 0 < smallest < smallest_normal(self.target),
            is_bounded=extent.peak <= 1,
            is_mask=is_mask(extent, self.target),
            oversize=extent.peak if overflows(extent.peak, self.target) else 0,
            needs_f64=overflows(extent.peak, DType.F32) or 0 < smallest < smallest_normal(DType.F32),
        )

    def _of_product(self, group: Group, operands: Sequence[Nature]) -> tuple[Nature, bool]:
        name = group.op_type
        count = len(operands) if name == "Einsum" else 3 if name in ops.RECURRENT else 2
        factors, added = operands[:count], operands[count:]
        is_layer = not self.groups.known.isdisjoint(group.operands[:count])
        is_average = name in ops.RECURRENT or name == "Attention" or any(x.is_bounded for x in factors)
        is_long = not is_layer and not is_average and count_products(group) > _LONGEST_SUM
        gain = math.inf if is_long else math.prod(x.as_weight for x in factors)
        peak = max((x.constant.peak for x in factors if x.constant), default=0)
        if any(x.is_gated for x in factors) and not self.fits(Nature(max(_GATED_GAIN * peak, 1))):
            gain = max(gain, _GATED_GAIN * peak)
        is_unsafe = (
            not all(map(self.fits, [*factors, Nature(gain)]))
            or (name == "Einsum" and len(factors) > 2)  # A runtime rounds what lies between.
            or any(x.is_position or x.is_dequantized for x in factors)
            or any(x.as_term > 1 or (x.is_delicate and x.constant is None) for x in added)
            or (not is_layer and any(x.is_carried and x.is_delicate for x in factors))  # A solver's step.
        )
        if name in ops.RECURRENT or name == "Attention":
            return Nature(added[0].gain) if name == "Attention" and added else BOUNDED, is_unsafe
        gain = 1.0 if is_layer and not is_unsafe and gain < _LEARNT_GAIN else gain
        found = Nature(max([gain, *(x.as_term for x in added)]), is_mask=any(x.is_mask for x in added))
        return found._replace(is_delicate=is_unsafe or group.is_exact), is_unsafe

    def _of_other(self, group: Group, operands: Sequence[Nature]) -> tuple[Nature, bool]:
        name = group.op_type
        source = dtype_of(group.op.operands[0]) if name == "Cast" else None
        if name == "Cast" and not operands:
            found = Nature(is_bounded=source is DType.BOOL) if source in _SMALL_INTEGERS else POSITION
            return found, found.is_delicate
        if is_embedding(group) and (table := operands[0]).constant and self.fits(table):
            return Nature(is_bounded=table.is_bounded), False  # Its rows are the activations.
        is_unsafe = (
            not _may_follow(group, operands)
            or any(x.is_delicate for x in operands)
            or (name in ops.TERMS and any(x.is_carried for x in operands))  # It may add up without end.
            or source is self.target is not group.dtype  # The program itself asks for more digits.
        )
        is_settled = name in ops.BOUNDED or name in ops.NORMS
        is_delicate = (
            operands[0].is_delicate if name in ops.MEANS and operands else is_unsafe and not is_settled
        )
        return nature_of(group, operands)._replace(is_delicate=is_delicate), is_unsafe


def _may_follow(group: Group, operands: Sequence[Nature]) -> bool:
    """Whether it is safe in the type of its operands."""
    op, name = group.op, group.op_type
    if name == "Div":
        return (divisor := operands[-1].constant) is not None and not 0 < divisor.smallest < 1 / ORDINARY
    if name == "AveragePool" and isinstance(op, Op):
        return math.prod(op.get("kernel_shape", ())) <= _WIDEST_WINDOW
    adds_up = name.startswith("Scatter") and isinstance(op, Op) and op.get("reduction", "none") != "none"
    return name in ops.FOLLOWING and not adds_up and not is_square(group)
