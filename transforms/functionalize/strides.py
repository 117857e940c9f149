"""How tensors lie in PyTorch's memory, which decides whether `reshape` and `contiguous` copy."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ...dialects import sizes
from ...dialects.aten import AtenOp
from ...dialects.sizes import Dim, Shape
from ..aten_arguments import constant_argument
from .views import Kind, Step, shape_of

_ALWAYS_CONTIGUOUS = (
    "mm",
    "bmm",
    "addmm",
    "baddbmm",
    "linear",
    "contiguous",
    "reshape",
    "flatten",
    "ravel",
    "new_",
)
_OWN_LAYOUT = (
    *("linalg_", "_linalg", "fft_", "stft", "istft", "nonzero", "argwhere", "einsum", "tensordot", "inverse"),
    *(
        "cholesky",
        "lu",
        "triangular",
        "lstm",
        "gru",
        "rnn_",
        "scaled_dot",
        "_scaled_dot",
        "_native_multi",
        "rot90",
    ),
    *(
        "empty_strided",
        "new_empty_strided",
        "empty_permuted",
        "_pad_packed",
        "pad_sequence",
        "unique",
        "_unique",
    ),
)


class Layout(NamedTuple):
    contiguous: bool | None
    """None if that depends on sizes, or is not known."""
    ordered: bool = False
    """Whether the axes lie in their own order, perhaps with gaps. New tensors made from it are contiguous."""
    strides: Shape | None = None
    """Where they are known, and the tensor may not be contiguous."""


CONTIGUOUS = Layout(True, ordered=True)
UNKNOWN_LAYOUT = Layout(None)


def _plain_strides(shape: Shape) -> Shape:
    return tuple(sizes.product(shape[axis + 1 :]) for axis in range(len(shape)))


def _with_strides(shape: Shape, strides: Shape, ordered: bool) -> Layout:
    odd = [
        each
        for each in zip(shape, strides, _plain_strides(shape))
        if each[0] != 1 and not sizes.same(*each[1:])
    ]
    if not odd:
        return CONTIGUOUS
    certain = any(sizes.at_most(2, size) and sizes.differ(a, b) for size, a, b in odd)
    return Layout(False if certain else None, ordered, strides)


def of_new_tensor(op: AtenOp, shape: Shape | None, operands: list[Layout]) -> Layout:
    """Most operators lay their result out like their operands."""
    name = op.schema.base_name.removeprefix("aten.")
    wanted = constant_argument(op, "memory_format")
    if name.startswith(_OWN_LAYOUT) or wanted not in (None, 0, 1):
        return UNKNOWN_LAYOUT
    flat = shape is not None and len(shape) <= 1
    plain = (
        flat or wanted == 0 or name.startswith(_ALWAYS_CONTIGUOUS) or all(each.ordered for each in operands)
    )
    return CONTIGUOUS if plain else UNKNOWN_LAYOUT


def of_view(step: Step, base: Layout) -> Layout:
    if step.kind is Kind.SAME or (step.kind is Kind.RESHAPE and base.contiguous):
        return base
    old, new = shape_of(step.op.operands[0]), shape_of(step.result)
    strides = old and (_plain_strides(old) if base.contiguous else base.strides)
    if old is None or new is None or strides is None:
        return UNKNOWN_LAYOUT
    name = step.op.schema.base_name.removeprefix("aten.")
    if step.kind is Kind.PERMUTE and (order := step.order) is not None:
        return _with_strides(new, tuple(strides[axis] for axis in order), ordered=False)
    if name in ("squeeze", "unsqueeze"):
        kept = [stride for size, stride in zip(old, strides) if size != 1]
        if len(kept) == sum(size != 1 for size in new):
            return _with_strides(new, tuple(1 if size == 1 else kept.pop(0) for size in new), base.ordered)
    dim, stride = constant_argument(step.op, "dim"), constant_argument(step.op, "step") or 1
    if step.kind is not Kind.PART or not isinstance(dim, int) or not isinstance(stride, int) or not old:
        return Layout(None, base.ordered and (step.kind is Kind.RESHAPE or "expand" in name))
    changed: list[Dim] = list(strides)
    changed[dim] = sizes.mul(changed[dim], stride)
    if len(new) < len(old):
        del changed[dim]
    return _with_strides(new, tuple(changed), base.ordered)


def reshapes_in_place(step: Step, base: Layout) -> bool | None:
    """Whether `reshape` gives a view. None if that is not known."""
    old, new = shape_of(step.op.operands[0]), shape_of(step.result)
    if base.contiguous or (old is not None and new is not None and sizes.same_shape(old, new)):
        return True
    numbers = [[dim for dim in each or () if isinstance(dim, int)] for each in (old, base.strides, new)]
    if list(map(tuple, numbers)) != [old, base.strides, new]:
        return None
    try:  # NumPy has the same rule, and touches no element to apply it.
        np.reshape(as_strided(np.empty(0, np.uint8), numbers[0], numbers[1]), numbers[2], copy=False)
    except ValueError:
        return False
    return True
