"""Conversions and copies. Devices and memory formats do not exist in ONNX, so most copies are nothing."""

from .....dialects.onnx.builder import Scalar, Value
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..shape.views import expand_as

_NAMED_CASTS = {
    "Byte": DType.U8,
    "Char": DType.I8,
    "Short": DType.I16,
    "Int": DType.I32,
    "Long": DType.I64,
    "Half": DType.F16,
    "Float": DType.F32,
    "Double": DType.F64,
}


@lowers("aten.clone", "aten.contiguous", "aten.detach", "aten.detach_copy", "aten.alias", "aten.alias_copy")
@lowers("aten.lift", "aten.lift_fresh", "aten.lift_fresh_copy", "aten.resolve_conj", "aten.resolve_neg")
@lowers("aten.cpu", "aten.cuda", "aten.pin_memory", "prim.data")
def identity(b: OnnxBuilder, x: Value) -> Value:
    return x


@lowers("prim.with_history")
def with_history(b: OnnxBuilder, value: Value, history: Value) -> Value:
    return value


@lowers("aten.to.*", "aten._to_copy", "aten.as_tensor", "aten.to_dense")
def to(b: OnnxBuilder, x: Value, *, dtype: DType | None = None, copy: bool = False) -> Value:
    return b.cast(x, dtype or x.dtype)


@lowers("aten.to.other", "aten.type_as")
def type_as(b: OnnxBuilder, x: Value, other: Value, *, copy: bool = False) -> Value:
    return b.cast(x, other.dtype)


def _register_cast(name: str, dtype: DType) -> None:
    @lowers(f"aten._cast_{name}")
    def _(b: OnnxBuilder, x: Value) -> Value:
        return b.cast(x, dtype)


for _name, _dtype in _NAMED_CASTS.items():
    _register_cast(_name, _dtype)


@lowers("aten.copy", "aten.fill.Tensor")
def copy(b: OnnxBuilder, x: Value, source: Value) -> Value:
    return expand_as(b, b.cast(source, x.dtype), x)


@lowers("aten.fill.Scalar", "aten.zero")
def fill(b: OnnxBuilder, x: Value, value: Scalar = 0) -> Value:
    return b.full_like(x, value)
