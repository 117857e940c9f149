"""What rounding to a narrow type would do to each value, as far as the program tells without data.

The one assumption is that inputs and the results of layers are of ordinary size.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ....dialects.onnx.matching import number_of, reduced_axes
from ....ir.op import Op
from ....ir.types import dtype_of, shape_of, static_shape_of
from ....support.dtypes import DType, largest_finite
from . import operators as ops
from .constants import FEW_COORDINATES, Extent, overflows, smallest_normal
from .groups import Group, Groups

ORDINARY = 256.0
"""The magnitude that an activation is taken to stay below. Its square is just beyond f16."""
_SURELY_A_MASK = 1e9
_LONGEST_SUM = 1024
_WIDEST_WINDOW = 64
_SMALL_INTEGERS = (DType.BOOL, DType.U8, DType.I8)


class Nature(NamedTuple):
    gain: float = 1.0
    """How many times as large as an ordinary activation it can be."""
    constant: Extent | None = None
    is_delicate: bool = False
    """Arithmetic on it stays wide. Only a product may round it."""
    is_bounded: bool = False
    """By 1."""
    is_position: bool = False
    """It follows from integers and constants alone."""
    is_inverse: bool = False
    is_mask: bool = False
    """Some of its elements stand for infinity, and are finite only in a wide type."""
    is_carried: bool = False
    needs_f64: bool = False


_PLAIN, _BOUNDED, _POSITION = Nature(), Nature(is_bounded=True), Nature(is_delicate=True, is_position=True)


def is_mask(extent: Extent, dtype: DType) -> bool:
    return overflows(extent.peak, dtype) and (
        extent.high >= _SURELY_A_MASK or not overflows(extent.high, dtype)
    )


def is_embedding(group: Group) -> bool:
    """A lookup of rows, and not of single numbers such as positions."""
    shape = static_shape_of(group.op.operands[0]) if group.op_type == "Gather" and group.reads else None
    return shape is not None and len(shape) == 2 and shape[1] > FEW_COORDINATES


class Natures(dict[Group, Nature]):
    """That of each group's results, and the groups that would be unsafe in `target`."""

    def __init__(self, groups: Groups, target: DType, extent: Callable[[Group], Extent]) -> None:
        self.groups, self.target, self.extent = groups, target, extent
        self.unsafe: set[Group] = set()
        may_cycle = any(group.op_type == ops.JOIN for group in groups)
        while self._sweep() and may_cycle:
            pass

    def _sweep(self) -> bool:
        changed = False
        for group in self.groups:
            operands = [self[source] for source in self.groups.sources(group) if source in self]
            if group.op_type != ops.JOIN:  # A join comes after the ops in its regions.
                operands = [self.get(source, _PLAIN) for source in self.groups.sources(group)]
            new, old = self._of(group, operands), self.get(group)
            if old is not None and group.op_type == ops.JOIN:
                new = _widened(old, new)
            changed |= new != old
            self[group] = new
        return changed

    def fits(self, x: Nature) -> bool:
        """Whether it is within the range of the target."""
        if x.constant is not None:
            peak = x.constant.peak
            return not overflows(peak, self.target) and not 0 < peak < smallest_normal(self.target)
        in_range = smallest_normal(self.target) <= x.gain <= largest_finite(self.target) / ORDINARY
        return in_range and not x.is_mask

    def _of(self, group: Group, operands: Sequence[Nature]) -> Nature:
        if group.op_type == ops.PORT:
            return (
                _POSITION
                if group.dtype is DType.F64 and _is_number(group)
                else Nature(is_carried=group.is_carried)
            )
        if group.op_type in ("Constant", "ConstantOfShape"):
            return self._of_constant(group)
        found = self._of_product(group, operands) if group.op_type in ops.PRODUCTS else None
        found = found or self._of_other(group, operands)
        is_plain = self.fits(found)
        if not is_plain and group.op_type != "Attention":
            self.unsafe.add(group)
        return found._replace(
            is_delicate=found.is_delicate or not is_plain or (group.is_frozen and not found.is_bounded),
            is_carried=found.is_carried or group.is_carried,
            needs_f64=not is_plain and any(x.needs_f64 for x in operands),
        )

    def _of_constant(self, group: Group) -> Nature:
        extent = self.extent(group)
        smallest = extent.peak if "name" in group.op.attributes else min(extent.least, extent.peak)
        is_delicate = extent.peak > ORDINARY or 0 < smallest < smallest_normal(self.target)
        if is_delicate:
            self.unsafe.add(group)
        return Nature(
            constant=extent,
            is_delicate=is_delicate,
            is_bounded=extent.peak <= 1,
            is_mask=is_mask(extent, self.target),
            needs_f64=overflows(extent.peak, DType.F32) or 0 < smallest < smallest_normal(DType.F32),
        )

    def _of_product(self, group: Group, operands: Sequence[Nature]) -> Nature:
        count = len(operands) if group.op_type == "Einsum" else 3 if group.op_type in ops.RECURRENT else 2
        factors, added = operands[:count], operands[count:]
        gain = math.prod(x.gain if x.constant is None else _weight_gain(x.constant) for x in factors)
        is_layer = any(map(self.groups.known.__contains__, group.operands[:count]))
        is_long = not is_layer and not any(x.is_bounded for x in factors) and not _is_short_product(group)
        is_unsafe = (
            is_long
            or len(factors) > 2 + (group.op_type in ops.RECURRENT)
            or not all(map(self.fits, factors))
            or any(x.is_position for x in factors)
            or any(x.is_mask or _level(x) > 1 for x in added)
            or (not is_layer and any(x.is_carried and x.is_delicate for x in factors))  # A solver's step.
        )
        if is_unsafe:
            self.unsafe.add(group)
        if group.op_type in ops.RECURRENT or group.op_type == "Attention":
            return _BOUNDED if group.op_type in ops.RECURRENT else Nature(added[0].gain if added else 1)
        gain = max([math.inf if is_long else gain, *map(_level, added)])
        is_delicate = is_unsafe or group.is_exact
        return Nature(gain, is_delicate=is_delicate, is_mask=any(x.is_mask for x in added))

    def _of_other(self, group: Group, operands: Sequence[Nature]) -> Nature:
        name, variables = group.op_type, [x for x in operands if x.constant is None]
        if name == "Cast" and not operands:
            source = dtype_of(group.op.operands[0])
            found = Nature(is_bounded=source is DType.BOOL) if source in _SMALL_INTEGERS else _POSITION
            self.unsafe.update([group] * found.is_delicate)
            return found
        if is_embedding(group) and (table := operands[0]).constant and self.fits(table):
            return Nature(is_bounded=table.is_bounded)  # Its rows are the activations.
        is_unsafe = (
            not _is_following(group, operands)
            or any(x.is_delicate for x in operands)
            or (name in ops.TERMS and any(x.is_carried for x in operands))  # It may add up without end.
            or (name == "Cast" and dtype_of(group.op.operands[0]) is self.target is not group.dtype)
        )
        self.unsafe.update([group] * is_unsafe)
        if name in ops.BOUNDED:
            return _BOUNDED
        if name in ops.NORMS:
            scale = operands[1].constant if len(operands) > 1 else None
            return Nature(_weight_gain(scale) if scale else 1)
        if name in ops.MEANS and operands:
            return operands[0]._replace(constant=None)
        if name in ops.MOVES and name != ops.JOIN and len(operands) == 1:
            return operands[0]._replace(is_delicate=is_unsafe)
        found = Nature(
            gain=max([*map(_level, operands), 0 if variables else 1]),
            is_delicate=is_unsafe,
            is_bounded=(name in ops.MOVES or name == "Mul") and all(x.is_bounded for x in operands),
            is_position=all(x.is_position for x in variables) and (bool(variables) or name == "Range"),
            is_mask=name in ops.FOLLOWING and any(x.is_mask for x in operands),
            is_carried=any(x.is_carried for x in operands),
        )
        return _by_formula(group, operands, found)


def _by_formula(group: Group, operands: Sequence[Nature], found: Nature) -> Nature:
    """What differs from a sum of the operands."""
    name, first, last = group.op_type, *([operands[0], operands[-1]] if operands else [_PLAIN] * 2)
    power = number_of(group.op.operands[1]) if name == "Pow" else None
    if name == "Mul":
        if first.constant is last.constant is None and first.is_inverse != last.is_inverse:
            return found._replace(gain=1.0)
        if _is_square(group) and not first.is_bounded:
            return found._replace(gain=math.inf)
        is_mask = any(_masks(x, other) for x, other in ((first, last), (last, first)))
        return found._replace(gain=_factor(first) * _factor(last), is_mask=is_mask)
    if name == "Div" and last.constant is not None:
        return found._replace(gain=_factor(first) / (_least(last.constant) or 1), is_mask=first.is_mask)
    if name == "Reciprocal" or (name == "Div" and first.constant) or (power is not None and power < 0):
        return found._replace(gain=1.0, is_inverse=True)
    if name == "Div":  # By a total or a norm, if that is delicate.
        is_share = last.gain == first.gain == math.inf
        return found._replace(gain=1.0 if last.is_delicate else first.gain, is_bounded=is_share)
    if name in ops.SHRINKING or (power is not None and power < 1):
        return found._replace(gain=1.0)
    if name in ops.GROWING and not (first.is_bounded and name == "Pow"):
        return found._replace(gain=math.inf)
    if name in ops.SUMS:
        return found._replace(gain=first.gain * _terms(group))
    if name == "Clip" and len(operands) == 3 and all(x.constant and not x.is_delicate for x in operands[1:]):
        limits = [number_of(x) for x in group.operands[1:]]
        if all(limit is not None and math.isfinite(limit) for limit in limits):
            return found._replace(gain=1.0, is_mask=False)
    return found


def _is_following(group: Group, operands: Sequence[Nature]) -> bool:
    op = group.op
    if group.op_type == "Div":
        return (divisor := operands[-1].constant) is not None and not 0 < _least(divisor) < 1 / ORDINARY
    if isinstance(op, Op) and group.op_type != ops.JOIN:
        if op.get("reduction", "none") != "none" or (group.op_type == "Mul" and _is_square(group)):
            return False
        if group.op_type == "AveragePool":
            return math.prod(op.get("kernel_shape", ())) <= _WIDEST_WINDOW
    return group.op_type in ops.FOLLOWING


def _is_square(group: Group) -> bool:
    return group.op.operands[0] is group.op.operands[1]


def _is_number(port: Group) -> bool:
    return all(shape_of(value) == () for value in (*port.values, *port.operands))


def _masks(x: Nature, other: Nature) -> bool:
    """Whether a product with `other` is still a mask, and not merely large."""
    is_switch = other.is_position or other.is_bounded
    return x.is_mask and (x.constant is None or is_switch or x.constant.low <= -_SURELY_A_MASK)


def _level(x: Nature) -> float:
    """Its gain as a term."""
    return x.gain if x.constant is None else x.constant.peak / ORDINARY


def _factor(x: Nature) -> float:
    return x.gain if x.constant is None else x.constant.peak or 1


def _least(extent: Extent) -> float:
    return min(extent.least, extent.peak)


def _weight_gain(weight: Extent) -> float:
    """Weights are trained to give ordinary results, but these cannot."""
    return weight.peak if weight.peak > ORDINARY else 1


def _terms(group: Group) -> float:
    """How much larger than its terms a sum can be."""
    op, shape = group.op, shape_of(group.op.operands[0])
    axes = reduced_axes(op) if op.name != "onnx.CumSum" else [number_of(op.operands[1])]  # pyright: ignore[reportArgumentType]
    if shape is None or axes is None or not all(axis in range(-len(shape), len(shape)) for axis in axes):
        return math.inf
    lengths = [shape[axis] for axis in axes] or shape
    return math.prod(max(size, 1) if isinstance(size, int) else math.inf for size in lengths)


def _is_short_product(group: Group) -> bool:
    """Whether a product of two activations adds few terms, as the scores of attention do."""
    op, shape = group.op, shape_of(group.op.operands[0])
    if group.op_type not in ("MatMul", "Gemm", "Einsum") or not isinstance(op, Op):
        return group.op_type in ops.RECURRENT or group.op_type == "Attention"
    if not shape:
        return False
    summed, other = [shape[0 if op.get("transA") else -1]], shape_of(op.operands[-1]) or ()
    if group.op_type == "MatMul" and other and not isinstance(summed[0], int):
        summed = [other[-min(len(other), 2)]]
    if group.op_type == "Einsum":
        terms, arrow, kept = str(op.get("equation")).replace(" ", "").partition("->")
        letters = terms.partition(",")[0]
        if not arrow or len(letters) != len(shape):
            return False
        summed = [size for letter, size in zip(letters, shape) if letter not in kept]
    return math.prod(size if isinstance(size, int) else math.inf for size in summed) <= _LONGEST_SUM


def _widened(old: Nature, new: Nature) -> Nature:
    """So that what goes round a loop settles: a gain that has grown once may grow again."""
    is_more = new.gain > max(old.gain, 1)
    return Nature(
        gain=math.inf if is_more else max(old.gain, new.gain),
        is_delicate=old.is_delicate or new.is_delicate or is_more,
        is_bounded=old.is_bounded and new.is_bounded,
        is_position=old.is_position and new.is_position,
        is_mask=old.is_mask or new.is_mask,
        is_carried=old.is_carried or new.is_carried,
        needs_f64=old.needs_f64 or new.needs_f64,
    )
