"""The `prims::` operators, which PyTorch's own decompositions leave in a flattened graph."""

from typing import Any

from ....dialects.aten.schema import Schema
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import expanded, unsqueezed
from ..table import decomposes

_NAMESAKES = """abs acos acosh add asin asinh atan atan2 atanh bitwise_and bitwise_not bitwise_or
    bitwise_xor cat ceil cos cosh digamma eq erf erfc exp exp2 expm1 fill floor fmax fmin fmod gcd ge gt
    hypot igamma igammac isfinite le lgamma log log10 log1p log2 lt maximum minimum mul ne neg nextafter
    pow reciprocal remainder reshape round rsqrt sign signbit sin sinh sqrt sub tan tanh trunc where"""
_SPECIAL = "bessel_j0 bessel_j1 erfcx ndtri spherical_bessel_j0 zeta"
_ATEN_NAMES = {
    **{name: name for name in _NAMESAKES.split()},
    **{name: f"special_{name}" for name in _SPECIAL.split()},
    **{f"bessel_{name}": f"special_{name}" for name in ("i0e", "i1", "i1e")},
    **{"bessel_i0": "i0", "erf_inv": "erfinv", "rev": "flip", "transpose": "permute", "view_of": "alias"},
    **{"collapse": "flatten", "collapse_view": "flatten", "squeeze": "squeeze.dims"},
    **{"shift_left": "bitwise_left_shift", "shift_right_arithmetic": "bitwise_right_shift"},
}


@decomposes(*(f"prims.{name}" for name in _ATEN_NAMES), generic=True)
def as_aten(b: TorchBuilder, schema: Schema, arguments: dict[str, Any]) -> AtenValue:
    return b.emit(f"aten.{_ATEN_NAMES[schema.op_name.removeprefix('prims.')]}", *arguments.values())


@decomposes("prims.div")
def div(b: TorchBuilder, x: AtenValue, other: AtenScalar) -> AtenValue:
    return x / other if x.dtype.is_float else b.aten.div(x, other, rounding_mode="trunc")


@decomposes("prims.clone", "prims.device_put")
def clone(b: TorchBuilder, x: AtenValue) -> AtenValue:
    return b.aten.clone(x)


@decomposes("prims.convert_element_type")
def convert(b: TorchBuilder, x: AtenValue, dtype: DType) -> AtenValue:
    return b.aten._to_copy(x, dtype=dtype)


@decomposes("prims.broadcast_in_dim")
def broadcast_in_dim(b: TorchBuilder, x: AtenValue, shape: list[AtenSize], kept: list[int]) -> AtenValue:
    if len(kept) != x.rank or kept != sorted(set(kept) & set(range(len(shape)))):
        raise invalid(f"the axes {kept} do not place those of {x} among {len(shape)}")
    return expanded(b, unsqueezed(b, x, (axis for axis in range(len(shape)) if axis not in kept)), shape)


@decomposes("prims.split_dim")
def split_dim(b: TorchBuilder, x: AtenValue, dim: int, outer_length: AtenSize) -> AtenValue:
    return b.aten.unflatten(x, dim, [outer_length, b.size(x, dim) // outer_length])


@decomposes("prims.iota")
def iota(b: TorchBuilder, length: AtenSize, start: AtenSize, step: AtenSize, dtype: DType) -> AtenValue:
    return b.aten.arange(start, start + length * step, step, dtype=dtype)


@decomposes("prims.full")
def full(b: TorchBuilder, shape: list[AtenSize], fill_value: AtenScalar, dtype: DType) -> AtenValue:
    return b.aten.full(shape, fill_value, dtype=dtype)


@decomposes("prims.full_like")
def full_like(b: TorchBuilder, x: AtenValue, fill_value: AtenScalar, dtype: DType) -> AtenValue:
    return b.aten.full_like(x, fill_value, dtype=dtype)


@decomposes("prims.scalar_tensor")
def scalar_tensor(b: TorchBuilder, number: AtenScalar, dtype: DType | None) -> AtenValue:
    return b.aten.scalar_tensor(number, dtype=dtype)


def _register_reduction(name: str) -> None:
    @decomposes(f"prims.{name}")
    def reduction(b: TorchBuilder, x: AtenValue, dims: list[int] | None) -> AtenValue:
        return b.emit(f"aten.{name}", x, dims or [])


for _name in ("sum", "amax", "amin"):
    _register_reduction(_name)


@decomposes("prims.prod")
def prod(b: TorchBuilder, x: AtenValue, dims: list[int] | None) -> AtenValue:
    if dims is None:
        return b.aten.prod(x)
    for axis in sorted(map(x.axis, dims), reverse=True):
        x = b.aten.prod(x, axis)
    return x


@decomposes("prims.var")
def variance(b: TorchBuilder, x: AtenValue, dims: list[int] | None, correction: float | None) -> AtenValue:
    return b.aten.var.correction(x, dims, correction=correction)
