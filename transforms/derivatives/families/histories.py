"""Ops that say where a gradient goes."""

from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ..table import Gradients, derivative


@derivative("prim.with_history", complex_too=True, ignores=("value",), broadcasts=False)
def with_history(b: TorchBuilder, grad: AtenValue, value: AtenValue, history: AtenValue) -> Gradients:
    return None, grad
