"""Ops whose results are constants to autograd."""

from ....dialects.aten.schema import Schema
from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ..table import Gradients, derivative, no_gradient

no_gradient("aten.detach", "aten.detach_copy", "prim.data")
no_gradient(
    *(f"aten.{kind}_like.*" for kind in ("empty", "zeros", "ones", "full", "rand", "randn", "randint"))
)
no_gradient(*(f"aten.new_{kind}.*" for kind in ("empty", "empty_strided", "zeros", "ones", "full")))


@derivative("aten.normal.*", "aten.normal_functional", "aten.uniform", "aten.bernoulli.*", generic=True)
def drawn(b: TorchBuilder, grad: AtenValue, schema: Schema, given: dict[str, object]) -> Gradients:
    """Autograd does not see how a random number depends on the parameters of its distribution."""
    return (b.aten.zeros_like(grad),) * 2
