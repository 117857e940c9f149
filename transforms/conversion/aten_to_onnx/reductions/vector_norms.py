"""The p-norms of vectors."""

from .....dialects.onnx.builder import Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import widen_half
from .totals import Dims, reduce


@lowers("aten.linalg_vector_norm")
def vector_norm(b: OnnxBuilder, x: Value, p: float, dim: Dims, keepdim: bool, dtype: DType | None) -> Value:
    x = b.cast(x, dtype or x.dtype)
    if p not in (1, 2) or not x.dtype.is_float:
        return b.decomposed("aten.linalg_vector_norm", x, p, dim, keepdim)
    return b.cast(reduce(b, f"ReduceL{int(p)}", widen_half(b, x), dim, keepdim), x.dtype)
