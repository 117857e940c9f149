"""The dropout that gives its mask too."""

from .....dialects.onnx.builder import Value
from .....support.dtypes import DType
from ....decompositions.families.activations import probability
from ..calling import OnnxBuilder
from ..lowering_table import lowers


@lowers("aten.native_dropout")
def native_dropout(b: OnnxBuilder, x: Value, p: float, train: bool | None) -> tuple[Value, Value]:
    if train is False or probability(p) == 0:
        return x, b.full_like(x, True, DType.BOOL)
    kept = b.RandomUniformLike(b.full(b.sizes(x), 0, DType.F32)) >= p
    return x * (b.cast(kept, x.dtype) * (0 if p == 1 else 1 / (1 - p))), kept
