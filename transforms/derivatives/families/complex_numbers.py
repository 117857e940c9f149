"""Between complex tensors and their parts. The gradient of a complex number has those of its two parts."""

from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ..table import Gradients, derivative


@derivative("aten.view_as_real", "aten.view_as_real_copy", complex_too=True)
def view_as_real(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> Gradients:
    return b.aten.view_as_complex(grad)


@derivative("aten.view_as_complex", "aten.view_as_complex_copy", complex_too=True)
def view_as_complex(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> Gradients:
    return b.aten.view_as_real(grad)


@derivative("aten.complex", complex_too=True)
def complex_(b: TorchBuilder, grad: AtenValue, real: AtenValue, imag: AtenValue) -> Gradients:
    return b.aten.real(grad), b.aten.imag(grad)


@derivative("aten.imag", complex_too=True)
def imag(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> Gradients:
    return b.aten.complex(b.aten.zeros_like(grad), grad)


@derivative("aten.real", complex_too=True)
def real(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> Gradients:
    return grad
