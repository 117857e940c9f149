"""Small pieces that the derivatives and the sweep share."""

from collections.abc import Sequence

from ...ir import sizes
from ..building.builder import TorchBuilder
from ..building.value import AtenSize, AtenValue
from ..decompositions.families.backward_movement import added_at
from ..decompositions.pieces import dim_of, total, with_rank


def or_zeros(b: TorchBuilder, grad: AtenValue | None, like: AtenValue) -> AtenValue:
    return b.aten.zeros_like(like) if grad is None else grad


def summed_to(
    b: TorchBuilder, x: AtenValue, shape: Sequence[AtenSize], at_run_time: bool = True
) -> AtenValue:
    """Undo the broadcasting of a tensor of that shape. A symbolic size may turn out to be 1."""
    extra = x.rank - len(shape)
    x = total(b, x, range(extra))
    ones = [axis for axis, size in enumerate(shape) if dim_of(size) == 1 and x.shape[axis] != 1]
    x = total(b, x, ones, keep=True)
    for axis, size in enumerate(shape):
        wanted, own = dim_of(size), x.shape[axis]
        if at_run_time and not (own == 1 or sizes.same(wanted, own) or sizes.differ(wanted, 1)):
            before = b.sizes(x)
            copies = (before[axis] - 1) * b.aten.Int(b.aten.eq(size, 1)) + 1
            x = total(b, b.aten.reshape(x, [*before[:axis], copies, size, *before[axis + 1 :]]), [axis])
    return x


def _summed_by_position(b: TorchBuilder, grad: AtenValue, operand: AtenValue) -> AtenValue:
    """For any rank: broadcasting the positions of the elements tells where each gradient belongs."""
    count = b.aten.numel(operand)
    positions = b.aten.reshape_as(b.aten.arange(count), operand)
    positions = positions + b.aten.zeros_like(grad, dtype=positions.dtype)
    grad, positions = (b.aten.flatten(x) for x in (b.aten.expand_as(grad, positions), positions))
    return b.aten.reshape_as(added_at(b, grad, 0, positions, count), operand)


def fitted_to(b: TorchBuilder, grad: AtenValue, operand: AtenValue, at_run_time: bool = True) -> AtenValue:
    """A gradient in the shape and dtype of its operand."""
    if grad.is_number:
        grad = b.to(grad, operand.dtype)
    own, wanted = grad.facts.shape, operand.facts.shape
    is_settled = wanted is not None and own is not None and sizes.same_shape(own, wanted)
    if wanted is None and own == ():
        grad = b.aten.expand_as(grad, operand)
    elif at_run_time and None in (own, wanted):
        grad = b.aten.sum(grad) if wanted == () else _summed_by_position(b, grad, operand)
    elif not is_settled and None not in (own, wanted):
        shape = b.sizes(operand)
        grad = summed_to(b, with_rank(b, grad, len(shape)), shape, at_run_time)
        if any(size == 1 != other for size, other in zip(grad.shape, operand.shape)):
            grad = b.aten.expand(grad, shape)
    if grad.dtype.is_complex and not operand.dtype.is_complex:
        grad = b.aten.real(grad)
    return b.refine(b.to(grad, operand.dtype), wanted)
