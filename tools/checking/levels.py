"""Keeping the program after a pass on the levels that the one before it has rounded to.

A value between two levels may fall on either once a pass has reordered a sum, or has rounded a bias for an
integer kernel. In a deep network such flips spread until they look like a fault.
"""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Operation

from ...ir.rewriting import ops_below
from ...ir.tensors import Array
from ..interpreter.values import Contents, Tensor
from .stage import Stage

_ROUNDING = (
    *("onnx.QuantizeLinear", "onnx.DynamicQuantizeLinear", "onnx.Round"),
    *("quantized_decomposed.quantize_", "torchao.quantize_affine", "aten.fake_quantize_"),
)
_NEAR_A_TIE = 0.1
"""In steps."""
_STRAYS = 0.02
"""The share of values that may fall on the next level without being known to lie near a tie."""
_MOST_KEPT = 4096


def rounds_to_levels(stage: Stage) -> bool:
    return any(op.name.startswith(_ROUNDING) for op in ops_below(stage.program.module))


class Levels:
    """`record` goes into the conditions of the old program, and then `restore` into those of the new one."""

    def __init__(self) -> None:
        self._kept: list[Array] = []

    def record(self, op: Operation, operands: Sequence[Contents], results: list[Contents]) -> list[Contents]:
        if op.name.startswith(_ROUNDING) and isinstance(results[0], Tensor) and len(self._kept) < _MOST_KEPT:
            self._kept.append(results[0].array)
        return results

    def restore(self, op: Operation, operands: Sequence[Contents], results: list[Contents]) -> list[Contents]:
        if not (
            op.name.startswith(_ROUNDING) and isinstance(first := results[0], Tensor) and first.array.size
        ):
            return results
        new = first.array
        alike = [_as_levels_of(new, old) for old in self._kept if old.size == new.size]
        old = min(alike, key=lambda each: int(np.count_nonzero(each != new)), default=new)
        if not _has_only_flipped(new, old, _unrounded(op, operands)):
            return results
        return [Tensor(old.astype(new.dtype), is_constant=first.is_constant), *results[1:]]


def _as_levels_of(new: Array, old: Array) -> Array:
    """A pass may shift signed bytes to unsigned ones."""
    shift = {("int8", "uint8"): 128, ("uint8", "int8"): -128}.get((old.dtype.name, new.dtype.name), 0)
    return old.reshape(new.shape).astype(np.float64) + shift


def _unrounded(op: Operation, operands: Sequence[Contents]) -> Array | None:
    """In steps, where there is one grid for the whole tensor."""
    x, *grid = (each.array.astype(np.float64) for each in operands if isinstance(each, Tensor))
    if op.name == "onnx.Round":
        return x
    if op.name != "onnx.QuantizeLinear" or grid[0].size != 1:
        return None
    return x / grid[0].item() + sum(zero.item() for zero in grid[1:])


def _has_only_flipped(new: Array, old: Array, unrounded: Array | None) -> bool:
    is_whole = new.dtype.kind in "iu" or unrounded is not None
    new = new.astype(np.float64)
    step = 1 if is_whole else np.diff(np.unique(new)).min(initial=np.inf)
    if not np.abs(new - old).max() <= 1.01 * step < np.inf:
        return False
    strays = new != old
    if unrounded is not None:
        strays &= np.abs(unrounded - (new + old) / 2) > _NEAR_A_TIE
    return bool(np.count_nonzero(strays) <= _STRAYS * new.size)
