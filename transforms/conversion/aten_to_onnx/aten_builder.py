"""The builder of aten ops, joined with the lowerings that tell their types."""

from ...building.builder import TorchBuilder
from .aten_types import TypeInference


class AtenBuilder(TorchBuilder):
    """Emits aten ops with inferred types: `b.aten.linear(x, weight) * 2`."""

    def __init__(self) -> None:
        super().__init__(TypeInference())
