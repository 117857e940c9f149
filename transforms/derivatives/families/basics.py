"""What gradients themselves are made of: sums, products, copies and casts."""

from typing import Any

from ....dialects.aten.schema import Schema
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenValue
from ...decompositions.pieces import scaled, unsqueezed
from ..pieces import or_zeros
from ..table import Gradients, derivative, no_gradient

no_gradient("aten.detach", "aten.detach_copy", "prim.data")
no_gradient(
    *(f"aten.{kind}_like.*" for kind in ("empty", "zeros", "ones", "full", "rand", "randn", "randint"))
)
no_gradient(*(f"aten.new_{kind}.*" for kind in ("empty", "empty_strided", "zeros", "ones", "full")))


@derivative("aten.add.Tensor", "aten.add.Scalar")
def add(
    b: TorchBuilder, grad: AtenValue, x: AtenScalar, other: AtenScalar, alpha: AtenScalar = 1
) -> Gradients:
    return grad, lambda: scaled(b, grad, alpha)


@derivative("aten.mul.Tensor", "aten.mul.Scalar")
def mul(b: TorchBuilder, grad: AtenValue, x: AtenScalar, other: AtenScalar) -> Gradients:
    return lambda: grad * other, lambda: grad * x


@derivative("aten.sum", "aten.sum.dim_IntList")
def sum_(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    dim: list[int] | None = None,
    keepdim: bool = False,
    *,
    dtype: DType | None = None,
) -> Gradients:
    return unsqueezed(b, grad, sorted(map(x.axis, dim))) if dim and x.rank and not keepdim else grad


@derivative("aten.matmul", "aten.mm", "aten.bmm")
def matmul(b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenValue) -> Gradients:
    if 1 in (x.rank, other.rank):
        left, right = (x if x.rank > 1 else b.aten.unsqueeze(x, 0)), other
        if other.rank == 1:
            grad, right = b.aten.unsqueeze(grad, -1), b.aten.unsqueeze(other, -1)
        if x.rank == 1:
            grad = b.aten.unsqueeze(grad, -2)
        for_right = b.aten.transpose(left, -1, -2) @ grad
        return grad @ b.aten.transpose(right, -1, -2), for_right if other.rank > 1 else b.aten.squeeze(
            for_right, -1
        )
    return lambda: grad @ b.aten.transpose(other, -1, -2), lambda: b.aten.transpose(x, -1, -2) @ grad


@derivative("aten.cat", broadcasts=False)
def cat(b: TorchBuilder, grad: AtenValue, tensors: list[AtenValue], dim: int = 0) -> Gradients:
    parts, start = list[AtenValue](), 0
    for x in tensors:
        if x.rank != grad.rank:  # An empty vector goes with tensors of any rank.
            parts.append(b.aten.zeros_like(x))
        else:
            parts.append(b.aten.slice(grad, dim, start, start := start + b.size(x, dim)))
    return parts


@derivative("aten.split.Tensor", "aten.split_with_sizes", "aten.split.sizes", "aten.chunk", generic=True)
def split(
    b: TorchBuilder,
    grad: list[AtenValue | None],
    schema: Schema,
    arguments: dict[str, Any],
    *,
    result: list[AtenValue],
) -> Gradients:
    return b.aten.cat([or_zeros(b, *pair) for pair in zip(grad, result)], arguments["dim"])


@derivative("aten.unbind.int")
def unbind(
    b: TorchBuilder, grad: list[AtenValue | None], x: AtenValue, dim: int = 0, *, result: list[AtenValue]
) -> Gradients:
    return b.aten.stack([or_zeros(b, *pair) for pair in zip(grad, result)], dim)


@derivative(
    *("aten.to.*", "aten._to_copy", "aten.type_as", "aten.clone", "aten.contiguous", "aten.alias"),
    generic=True,
    complex_too=True,
    ignores=("other",),
    broadcasts=False,
)
def copy(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    return grad
