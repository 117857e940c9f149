"""Matrix products. The others decompose into these."""

from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ...decompositions.pieces import product
from ..table import Gradients, derivative


def _flipped(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.transpose(x, -1, -2)


def _rows(b: TorchBuilder, x: AtenValue) -> AtenValue:
    *batch, width = b.sizes(x)
    return x if x.rank == 2 else b.aten.reshape(x, [product(batch), width])


@derivative("aten.matmul", "aten.mm", "aten.bmm")
def matmul(b: TorchBuilder, grad: AtenValue, x: AtenValue, other: AtenValue) -> Gradients:
    left = x if x.rank > 1 else b.aten.unsqueeze(x, 0)
    right = other if other.rank > 1 else b.aten.unsqueeze(other, -1)
    grad = grad if other.rank > 1 else b.aten.unsqueeze(grad, -1)
    grad = grad if x.rank > 1 else b.aten.unsqueeze(grad, -2)

    def of_other() -> AtenValue:
        # One product over the whole batch spares a matrix for each of its members.
        rows, grads = (_rows(b, left), _rows(b, grad)) if right.rank == 2 else (left, grad)
        found = _flipped(b, rows) @ grads
        return found if other.rank > 1 else b.aten.squeeze(found, -1)

    return lambda: grad @ _flipped(b, right), of_other


@derivative("aten.linear")
def linear(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, weight: AtenValue, bias: AtenValue | None
) -> Gradients:
    if weight.rank != 2:
        return NotImplemented
    return (
        lambda: grad @ weight,
        lambda: b.aten.t(_rows(b, grad)) @ _rows(b, x),
        grad,
    )
