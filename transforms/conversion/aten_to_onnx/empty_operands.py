"""Operators for which PyTorch makes an exception of an empty operand, and gives another shape."""

from collections.abc import Callable

from ....dialects.onnx.builder import Size, Value
from ....support.dtypes import DType
from .bridging import check
from .calling import OnnxBuilder


def unless_empty(b: OnnxBuilder, count: Size, usual: Value, instead: Callable[[], Value]) -> Value:
    """`usual`, or `instead()` where `count` is 0.

    If allowing for both would lose the rank or a size that later ops may need, a run fails on the exception.
    """
    is_filled = b.cast(count, DType.I64) > 0
    if is_filled.item is not None:
        return usual if is_filled.item else instead()
    special = instead()
    if usual.rank == special.rank and all(
        size == other or not isinstance(size, int) for size, other in zip(usual.shape, special.shape)
    ):
        return b.branch(is_filled, lambda: [usual], lambda: [instead()])[0]
    check(b, is_filled, "operands that are not empty", "for those, PyTorch gives a result of another shape")
    return usual
