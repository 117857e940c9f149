"""The nature of a value, and how it follows from those of an op's operands.

It tells what rounding to a narrow type would do, as far as the program shows that without data. The one
assumption is that inputs and the results of layers are of ordinary size.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import number_of, reduced_axes
from ....ir.types import shape_of
from . import operators as ops
from .constants import SURELY_A_MASK, Extent
from .groups import Group

ORDINARY = 256.0
"""The magnitude that an activation is taken to stay below. Its square is just beyond f16."""


class Nature(NamedTuple):
    gain: float = 1.0
    """How many times as large as an ordinary activation it can be."""
    constant: Extent | None = None
    is_delicate: bool = False
    """Arithmetic on it stays wide. Only a product may round it."""
    is_bounded: bool = False
    """By about 1."""
    is_position: bool = False
    """It follows from integers and constants alone."""
    is_inverse: bool = False
    is_gated: bool = False
    """It is a product of two activations, in which their outliers multiply."""
    is_dequantized: bool = False
    is_carried: bool = False
    """It comes from an earlier trip of a loop, or an earlier call."""
    is_mask: bool = False
    """Some of its elements stand for infinity, and are finite only in a wide type."""
    oversize: float = 0.0
    """A constant beyond the target's range that has gone into it, and that nothing has scaled back."""
    needs_f64: bool = False

    @property
    def as_term(self) -> float:
        return self.gain if self.constant is None else self.constant.peak / ORDINARY

    @property
    def as_factor(self) -> float:
        return self.gain if self.constant is None else self.constant.peak or 1

    @property
    def as_weight(self) -> float:
        """Weights are trained to give ordinary results, but large ones cannot."""
        return self.as_factor if self.constant is None or self.constant.peak > ORDINARY else 1


PLAIN, BOUNDED, POSITION = Nature(), Nature(is_bounded=True), Nature(is_delicate=True, is_position=True)


def nature_of(group: Group, operands: Sequence[Nature]) -> Nature:
    """For any op but a product. Whether it is delicate is left to the caller."""
    name = group.op_type
    if name in ops.BOUNDED:
        return BOUNDED
    if name in ops.NORMS:
        return Nature(operands[1].as_weight if len(operands) > 1 and operands[1].constant else 1)
    if name == "DequantizeLinear":
        return Nature(is_dequantized=True)
    if name in ops.MEANS and operands:
        return operands[0]._replace(constant=None)
    if name in ops.MOVES and name != ops.JOIN and len(operands) == 1:
        return operands[0]
    if name in ("Clip", "Min", "Max"):
        return _of_limited(group, operands)
    like_a_sum = _of_terms(name, operands)
    return _of_arithmetic(group, operands[0], operands[-1], like_a_sum) if operands else like_a_sum


def _of_terms(name: str, operands: Sequence[Nature]) -> Nature:
    variables = [x for x in operands if x.constant is None]
    keeps_bounds = name in ops.MOVES or name == "Mul" or (name in ops.TERMS and len(variables) == 1)
    passed_on = operands if name in ops.FOLLOWING else ()
    return Nature(
        gain=max([*(x.as_term for x in operands), 0 if variables else 1]),
        is_bounded=keeps_bounds and all(x.is_bounded for x in operands),
        is_position=all(x.is_position for x in variables) and (bool(variables) or name == "Range"),
        is_carried=any(x.is_carried for x in operands),
        is_mask=any(x.is_mask for x in passed_on),
        oversize=max([0, *(x.oversize for x in passed_on)]),
    )


def _of_limited(group: Group, operands: Sequence[Nature]) -> Nature:
    """A limit on the far side of 0 makes nothing larger. An extreme one may stand in for infinity."""
    sides = {"Min": [-1] * len(operands), "Max": [1] * len(operands), "Clip": [0, 1, -1]}[group.op_type]
    limits = {
        x: (sides[use.index], limit)
        for use, value, x in zip(group.reads, group.operands, operands)
        if (limit := number_of(value)) is not None and abs(limit) < SURELY_A_MASK
    }
    if sorted(side for side, limit in limits.values() if abs(limit) <= ORDINARY) == [-1, 1]:
        return Nature(is_position=operands[0].is_position, is_carried=operands[0].is_carried)
    raising = [x for x in operands if x not in limits or math.prod(limits[x]) >= 0]
    return _of_terms(group.op_type, raising)


def _of_arithmetic(group: Group, first: Nature, last: Nature, found: Nature) -> Nature:
    """`found` with what differs from a sum."""
    name = group.op_type
    power = number_of(group.op.operands[1]) if name == "Pow" else None
    if name == "Mul":
        if first.constant is last.constant is None and first.is_inverse != last.is_inverse:
            return found._replace(gain=1.0)
        if is_square(group) and not first.is_bounded:
            return found._replace(gain=math.inf)
        is_mask = _stays_a_mask(first, last) or _stays_a_mask(last, first)
        is_gated = (
            not any(x.constant or x.is_bounded for x in (first, last)) or first.is_gated or last.is_gated
        )
        return found._replace(gain=first.as_factor * last.as_factor, is_mask=is_mask, is_gated=is_gated)
    if name == "Div" and last.constant is not None:
        return found._replace(gain=first.as_factor / (last.constant.smallest or 1), is_mask=first.is_mask)
    if name == "Reciprocal" or (name == "Div" and first.constant) or (power is not None and power < 0):
        return found._replace(gain=1.0, is_inverse=True)
    if name == "Div":  # By a total or a norm, if that is delicate.
        return found._replace(gain=1.0 if last.is_delicate else first.gain, is_bounded=last.gain == math.inf)
    if name == "Sqrt" and first.gain < math.inf:
        return found._replace(gain=math.sqrt(first.gain))
    if name in ops.SHRINKING or (power is not None and power < 1):
        return found._replace(gain=1.0)
    if name in ops.GROWING and not (first.is_bounded and name == "Pow"):
        return found._replace(gain=math.inf)
    return found._replace(gain=first.gain * _count_terms(group)) if name in ops.SUMS else found


def is_square(group: Group) -> bool:
    return group.op_type == "Mul" and group.op.operands[0] is group.op.operands[1]


def _stays_a_mask(x: Nature, factor: Nature) -> bool:
    """And is not merely large."""
    is_switch = factor.is_position or factor.is_bounded
    return x.is_mask and (x.constant is None or is_switch or x.constant.low <= -SURELY_A_MASK)


def _count_terms(group: Group) -> float:
    op, shape = group.op, shape_of(group.op.operands[0])
    assert isinstance(op, OnnxOp)
    axes = [number_of(op.operands[1])] if op.op_type == "CumSum" else reduced_axes(op)
    if shape is None or axes is None or not all(axis in range(-len(shape), len(shape)) for axis in axes):
        return math.inf
    return max(_count([shape[axis] for axis in axes] or shape), 1)


def _count(sizes: Sequence[object]) -> float:
    return math.prod(max(size, 1) if isinstance(size, int) else math.inf for size in sizes)


def count_products(group: Group) -> float:
    """How many of them each element of a product's result is the sum of, at most."""
    op = group.op
    assert isinstance(op, OnnxOp)
    left, right = shape_of(op.operands[0]), shape_of(op.operands[min(1, len(op.operands) - 1)])
    if not left or not right:
        return math.inf
    if op.op_type == "Einsum":
        terms, arrow, kept = str(op.get("equation")).replace(" ", "").partition("->")
        letters = terms.partition(",")[0].replace("...", "." * (len(left) + 3 - len(terms.partition(",")[0])))
        summed = [size for letter, size in zip(letters, left) if letter not in kept]
        return _count(summed) if arrow else math.inf
    if op.op_type == "MatMul":
        return min(_count(left[-1:]), _count(right[-2:][:1]))
    return _count([left[0 if op.get("transA") else -1]] if op.op_type == "Gemm" else right[1:])


def widened(old: Nature, new: Nature) -> Nature:
    """So that what goes round a loop settles: a gain that has grown once may grow again."""
    return Nature(
        gain=old.gain if new.gain <= old.gain else 1.0 if new.gain <= 1 else math.inf,
        is_delicate=old.is_delicate or new.is_delicate or new.gain > max(old.gain, 1),
        is_bounded=old.is_bounded and new.is_bounded,
        is_position=old.is_position and new.is_position,
        is_carried=old.is_carried or new.is_carried,
        is_mask=old.is_mask or new.is_mask,
        oversize=max(old.oversize, new.oversize),
        needs_f64=old.needs_f64 or new.needs_f64,
    )
