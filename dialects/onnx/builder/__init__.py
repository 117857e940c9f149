"""The builder that lowerings and onnx passes write ONNX with. It supplies constants and result types."""

from collections.abc import Sequence

import numpy as np

from ....ir import sizes
from ....support.dtypes import DType
from .core import CoreBuilder
from .facts import Facts
from .shapes import broadcast_shapes
from .value import Complex, Scalar, Size, Value, dim_of

__all__ = ["END", "Complex", "Facts", "GraphBuilder", "Scalar", "Size", "Value", "broadcast_shapes", "dim_of"]

END = 2**63 - 1
"""A slice bound past the end of any axis."""


class GraphBuilder(CoreBuilder):
    """Every ONNX operator as a method, and shorthands that emit nothing where nothing would change."""

    def cast(self, x: Scalar, dtype: DType) -> Value:
        """A value or a Python number, converted as PyTorch converts it."""
        if isinstance(x, Value):
            return x if x.dtype is dtype else self.Cast(x, to=dtype)
        with np.errstate(all="ignore"):
            return self.constant(np.asarray(x).astype(dtype.numpy))

    def size(self, x: Value, dim: int) -> Size:
        known = x.size_at(dim)
        return known if isinstance(known, int) else self.Gather(self.Shape(x), x.axis(dim))

    def sizes(self, x: Value) -> list[Size]:
        shape = self.Shape(x)
        return [size if isinstance(size, int) else self.Gather(shape, i) for i, size in enumerate(x.shape)]

    def numel(self, x: Value) -> Size:
        return self.known(self.Size(x))

    def known(self, size: Size) -> Size:
        """The size as an int, if it is one."""
        dim = dim_of(size)
        return dim if isinstance(dim, int) else size

    def product(self, factors: Sequence[Size]) -> Size:
        total: Size = 1
        for factor in factors:
            total = total * factor
        return total

    def minimum(self, a: Size, b: Size) -> Size:
        if sizes.at_most(dim_of(a), dim_of(b)):
            return a
        return b if sizes.at_most(dim_of(b), dim_of(a)) else self.Min(a, b)

    def maximum(self, a: Size, b: Size) -> Size:
        if sizes.at_most(dim_of(a), dim_of(b)):
            return b
        return a if sizes.at_most(dim_of(b), dim_of(a)) else self.Max(a, b)

    def reshape(self, x: Value, shape: Sequence[Size] | Value) -> Value:
        """As in PyTorch: one size may be -1, and 0 means 0."""
        target = shape if isinstance(shape, Value) else self.vector(shape)
        dims = target.facts.elements
        if dims is not None and x.facts.shape is not None and sizes.same_shape(dims, x.facts.shape):
            return x
        may_be_zero = dims is None or not all(sizes.differ(dim, 0) for dim in dims)
        return self.Reshape(x, target, allowzero=1 if may_be_zero else None)

    def expand(self, x: Value, shape: Sequence[Size] | Value) -> Value:
        """Broadcast `x` with a shape."""
        target = shape if isinstance(shape, Value) else self.vector(shape)
        wanted = broadcast_shapes([x.facts.shape, target.facts.elements])
        return x if wanted is not None and sizes.same_shape(wanted, x.shape) else self.Expand(x, target)

    def full(self, shape: Sequence[Size] | Value, fill: Scalar, dtype: DType) -> Value:
        return self.expand(self.cast(fill, dtype), shape)

    def full_like(self, x: Value, fill: Scalar, dtype: DType | None = None) -> Value:
        return self.refine_like(self.full(self.Shape(x), fill, dtype or x.dtype), x)

    def refine_like(self, x: Value, other: Value) -> Value:
        return x if other.facts.shape is None else self.refine(x, other.shape)

    def arange(self, count: Size) -> Value:
        """0, 1, ... as i64. `count` must not be negative."""
        return self.refine(self.Range(0, count, 1), (dim_of(count),))

    def slice(self, x: Value, dim: int, start: Size = 0, end: Size = END, step: Size = 1) -> Value:
        """Bounds count from the end if negative, and are clamped."""
        axis, (first, last, stride) = x.axis(dim), map(dim_of, (start, end, step))
        if (first, stride) == (0, 1) and (last == END or sizes.at_most(x.size_at(dim), last)):
            return x
        return self.Slice(x, [start], [end], [axis], None if stride == 1 else [step])

    def permute(self, x: Value, order: Sequence[int]) -> Value:
        axes = [x.axis(dim) for dim in order]
        return x if axes == list(range(x.rank)) else self.Transpose(x, perm=axes)

    def move_axis(self, x: Value, source: int, destination: int) -> Value:
        order = [axis for axis in range(x.rank) if axis != x.axis(source)]
        order.insert(x.axis(destination), x.axis(source))
        return self.permute(x, order) if x.rank else x

    def unsqueeze(self, x: Value, axes: Sequence[int]) -> Value:
        """The axes are positions in the result."""
        return self.Unsqueeze(x, list(axes)) if axes else x

    def squeeze(self, x: Value, axes: Sequence[int]) -> Value:
        """The axes must have size 1."""
        return self.Squeeze(x, list(axes)) if axes else x

    def concat(self, parts: Sequence[Value], dim: int) -> Value:
        return parts[0] if len(parts) == 1 else self.Concat(*parts, axis=dim)

    def log1p(self, x: Value) -> Value:
        """log(1 + x), with the rounding error of the sum divided out again."""
        u = x + 1
        is_usual = self.Xor(u < np.inf, self.Equal(u, 1))
        return self.Where(is_usual, self.Log(u) * (x / (u - 1)), x)  # Only the last operand keeps a -0.0.

    def expm1(self, x: Value) -> Value:
        """exp(x) - 1 equals tanh(x / 2) * (exp(x) + 1), in which nothing cancels."""
        return self.Tanh(x * 0.5) * (self.Exp(x) + 1)
