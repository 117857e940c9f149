"""Small pieces that the families of decompositions share."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, cast

from ...ir import sizes
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from ..building.builder import TorchBuilder
from ..building.value import AtenScalar, AtenSize, AtenValue

_F = TypeVar("_F", bound=Callable[..., Any])

HALVES = (DType.F16, DType.BF16)

EXACT_SOFTPLUS = 40
"""From this threshold on, softplus(x) is x even in f64."""


def in_f32(function: _F) -> _F:
    """Compute in f32 if the first tensor is of half precision, and round once at the end, as PyTorch does."""

    @functools.wraps(function)
    def wide(b: TorchBuilder, *arguments: Any, **named: Any) -> Any:
        dtype = next(x.dtype for x in (*arguments, *named.values()) if isinstance(x, AtenValue))
        if dtype not in HALVES:
            return function(b, *arguments, **named)

        def recast(x: Any, old: DType, new: DType) -> Any:
            if isinstance(x, tuple):
                return tuple(recast(item, old, new) for item in cast("tuple[Any, ...]", x))
            return b.to(x, new) if isinstance(x, AtenValue) and x.dtype is old else x

        named = {name: recast(x, dtype, DType.F32) for name, x in named.items()}
        return recast(function(b, *recast(arguments, dtype, DType.F32), **named), DType.F32, dtype)

    return cast(_F, wide)


def widened(b: TorchBuilder, x: AtenValue) -> AtenValue:
    """A float tensor in the type that PyTorch accumulates it in."""
    if not x.dtype.is_float:
        raise CompileError(f"expected a floating-point tensor, found {x}")
    return x if x.dtype is DType.F64 else b.to(x, DType.F32)


def floating(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return x if x.dtype.is_float else b.to(x, DType.F32)


def scaled(b: TorchBuilder, x: AtenValue, factor: AtenScalar) -> AtenValue:
    """The product, in the element type of `x`."""
    if isinstance(factor, AtenValue):
        return x * b.to(factor, x.dtype)
    return x if factor == 1 else x * (factor if x.dtype.is_float else b.to(factor, x.dtype))


def total(b: TorchBuilder, x: AtenValue, dims: Sequence[int], keep: bool = False) -> AtenValue:
    """Unlike `sum`, it takes no dimensions to mean none."""
    return b.aten.sum(x, list(dims), keep) if dims else x


def unsqueezed(b: TorchBuilder, x: AtenValue, axes: Iterable[int]) -> AtenValue:
    """`x` with axes of size 1 at these rising places of the result."""
    return functools.reduce(b.aten.unsqueeze, axes, x)


def with_rank(b: TorchBuilder, x: AtenValue, rank: int) -> AtenValue:
    """`x` with leading axes of size 1, so that it has at least this rank."""
    return unsqueezed(b, x, range(rank - x.rank))


def trailing(b: TorchBuilder, x: AtenValue, count: int) -> AtenValue:
    """`x` with `count` more axes of size 1 at the end, so that it broadcasts along earlier axes."""
    return unsqueezed(b, x, range(x.rank, x.rank + count))


def viewed(b: TorchBuilder, x: AtenValue, shape: Sequence[AtenSize]) -> AtenValue:
    """`x` in that shape, with no op if it has it already."""
    return x if _has_shape(x, shape) else b.aten.reshape(x, list(shape))


def dim_of(size: AtenSize) -> sizes.Dim:
    """A size as the types spell it: an int, a symbolic expression, or None."""
    return size.item if isinstance(size, AtenValue) else size


def product(factors: Sequence[AtenSize]) -> AtenSize:
    first, *rest = [x for x in factors if x != 1] or [1]
    return functools.reduce(lambda x, y: x * y, rest, first)


def least(b: TorchBuilder, x: AtenSize, y: AtenSize) -> AtenSize:
    return b.emit("prim.min", x, y)


def most(b: TorchBuilder, x: AtenSize, y: AtenSize) -> AtenSize:
    return b.emit("prim.max", x, y)


def from_start(b: TorchBuilder, index: AtenSize, size: AtenSize) -> AtenSize:
    """An index, counted from the start if it is negative."""
    return index if sizes.at_most(0, dim_of(index)) else index + size * b.aten.Int(index < 0)


def require_any(b: TorchBuilder, ways: Iterable[bool | AtenValue], condition: str, message: str) -> None:
    """Refuse the call if none of the `ways` holds. If only a run can tell, have that fail."""
    possible = [way for way in ways if way is not False]
    if not possible:
        raise CompileError(f"needs {condition}: {message}")
    if not any(way is True for way in possible):
        b.check(cast(AtenValue, functools.reduce(lambda x, y: x | y, possible)), condition, message)


def unless_empty(
    b: TorchBuilder, count: AtenSize, usual: AtenValue, instead: Callable[[], AtenValue]
) -> AtenValue:
    """`usual`, or `instead()` where `count` is 0: for that, some operators give another type.

    If allowing for both would lose the dtype, the rank or a size, a run fails on the exception.
    """
    is_filled = count > 0
    if isinstance(is_filled, bool):
        return usual if is_filled else instead()
    special = instead()
    if (usual.rank, usual.dtype) == (special.rank, special.dtype) and all(
        size == other or not isinstance(size, int) for size, other in zip(usual.shape, special.shape)
    ):
        return b.branch(is_filled, lambda: usual, instead)
    b.check(is_filled, "operands that are not empty", "for those, PyTorch gives a result of another type")
    return usual


def broadcast_sizes(b: TorchBuilder, shapes: Sequence[Sequence[AtenSize]]) -> list[AtenSize]:
    """The sizes that these shapes broadcast to. It is for `expand` to reject those that do not."""

    def combine(old: AtenSize, new: AtenSize) -> AtenSize:
        if dim_of(new) == 1 or sizes.differ(dim_of(old), 1) or sizes.same(dim_of(old), dim_of(new)):
            return old
        if dim_of(old) == 1 or sizes.differ(dim_of(new), 1):
            return new
        return most(b, old, new) * least(b, least(b, old, new), 1)

    common: list[AtenSize] = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, size in enumerate(shape, len(common) - len(shape)):
            common[axis] = combine(common[axis], size)
    return common


def expanded(b: TorchBuilder, x: AtenValue, shape: Sequence[AtenSize]) -> AtenValue:
    """`x` broadcast to that shape, with no op if it has it already."""
    return x if _has_shape(x, shape) else b.aten.expand(x, list(shape))


def _has_shape(x: AtenValue, shape: Sequence[AtenSize]) -> bool:
    return x.facts.shape is not None and sizes.same_shape(x.shape, tuple(map(dim_of, shape)))
