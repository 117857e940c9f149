"""What gradients themselves are made of: sums, products, copies and casts."""

from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ...decompositions.pieces import unsqueezed
from ..table import Gradients, derivative, no_gradient

no_gradient("aten.detach", "aten.detach_copy", "prim.data")
no_gradient(
    *(f"aten.{kind}_like.*" for kind in ("empty", "zeros", "ones", "full", "rand", "randn", "randint"))
)
no_gradient(*(f"aten.new_{kind}.*" for kind in ("empty", "empty_strided", "zeros", "ones", "full")))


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
