"""Between complex tensors and their parts. As in PyTorch, the gradient of z joins those of its two parts."""

from collections.abc import Callable

from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ..table import Gradients, derivative

_Chain = Callable[[TorchBuilder, AtenValue], AtenValue]
_LINEAR: dict[str, _Chain] = {
    "real": lambda b, g: g,
    "imag": lambda b, g: b.aten.complex(b.aten.zeros_like(g), g),
    "view_as_real view_as_real_copy": lambda b, g: b.aten.view_as_complex(b.aten.contiguous(g)),
    "view_as_complex view_as_complex_copy": lambda b, g: b.aten.view_as_real(g),
    "conj _conj _conj_copy conj_physical _conj_physical": lambda b, g: b.aten.conj_physical(g),
}


def _register(names: str, chain: _Chain) -> None:
    @derivative(*(f"aten.{name}" for name in names.split()), complex_too=True, broadcasts=False)
    def rule(b: TorchBuilder, grad: AtenValue, x: AtenValue) -> Gradients:
        return chain(b, grad)


for _names, _chain in _LINEAR.items():
    _register(_names, _chain)


@derivative("aten.complex", complex_too=True)
def from_parts(b: TorchBuilder, grad: AtenValue, real: AtenValue, imag: AtenValue) -> Gradients:
    return b.aten.real(grad), b.aten.imag(grad)


@derivative("aten.polar", complex_too=True)
def polar(
    b: TorchBuilder, grad: AtenValue, radius: AtenValue, angle: AtenValue, *, result: AtenValue
) -> Gradients:
    back = b.aten.conj_physical(grad)
    return b.aten.real(back * b.aten.sgn(result)), -b.aten.imag(back * result)
