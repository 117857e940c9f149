"""Complex ops that follow from the real lowering: data movement, sums, factories and products."""

from itertools import product
from typing import Any, cast

from .....analysis.promotion import COMMON
from .....dialects.aten.schema import Schema, every
from .....dialects.onnx.builder import Complex, Value
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..elementwise.complex_parts import Tensor, conjugate, each_part
from ..lowering_table import lowers

Arguments = dict[str, Any]

_VIEWS = """alias as_strided detach diagonal expand narrow permute select slice split split_with_sizes squeeze
    t transpose unbind unfold unsqueeze view _reshape_alias"""
_ON_EACH_PART = f"""{_VIEWS} {" ".join(f"{view}_copy" for view in _VIEWS.split())}
    _unsafe_view atleast_1d atleast_2d atleast_3d broadcast_to chunk clone contiguous cpu expand_as flatten
    lift_fresh lift_fresh_copy mT moveaxis movedim numpy_T ravel reshape reshape_as resolve_conj resolve_neg
    swapaxes swapdims tensor_split unflatten unsafe_chunk unsafe_split view_as linalg_diagonal
    cat concat concatenate stack hstack vstack dstack repeat repeat_interleave tile roll flip rot90 pad
    constant_pad_nd diag diag_embed tril triu fft_fftshift fft_ifftshift
    gather index index_select masked_select take take_along_dim where masked_fill fill zero copy index_put
    _index_put_impl index_add index_copy scatter_add slice_scatter select_scatter diagonal_scatter
    as_strided_scatter add sub rsub neg negative positive sum mean cumsum diff trace
    zeros zeros_like new_zeros empty empty_like new_empty full full_like new_full scalar_tensor"""
_TYPED_BY_SELF = ("expand_as", "reshape_as", "view_as", "copy", "slice_scatter", "select_scatter")
_FROM_REAL_PART = "size sym_size numel sym_numel dim len"
_REAL_FACTORIES = "ones ones_like new_ones eye"
_PRODUCTS = "mul multiply matmul linalg_matmul mm bmm mv dot inner outer ger kron tensordot einsum"

# The arguments that hold elements, and not positions, masks or factors.
_ELEMENTS = frozenset(
    ["self", "other", "tensors", "src", "source", "value", "values", "fill_value", "s", "prepend", "append"]
)


def _is_complex(x: Any) -> bool:
    items = cast("list[Any]", x) if isinstance(x, (list, tuple)) else [x]
    return any(isinstance(item, (Complex, complex)) for item in items)


def _part(b: OnnxBuilder, x: Any, imaginary: bool) -> Any:
    if isinstance(x, (list, tuple)):
        return [_part(b, item, imaginary) for item in cast("list[Any]", x)]
    if isinstance(x, (Complex, complex)):
        return x.imag if imaginary else x.real
    if x is None or not imaginary:
        return x
    return b.full_like(x, 0) if isinstance(x, Value) and not x.is_number else 0


def _dtype(arguments: Arguments) -> DType | None:
    given = arguments.get("dtype")
    return DType.from_torch(given) if isinstance(given, int) else given


def _on_part(b: OnnxBuilder, schema: Schema, arguments: Arguments, imaginary: bool) -> Any:
    parts = {name: _part(b, x, imaginary) if name in _ELEMENTS else x for name, x in arguments.items()}
    if dtype := _dtype(arguments):
        parts["dtype"] = dtype.real
    if name := next((name for name, x in parts.items() if _is_complex(x)), None):
        raise CompileError(f"its argument '{name}' must be real")
    return b.call(schema.op_name, *parts.values())


def _wants_real(arguments: Arguments) -> bool:
    dtype = _dtype(arguments)
    return dtype is not None and not dtype.is_complex


@lowers(*every(_ON_EACH_PART), complex=True, generic=True)
def on_each_part(b: OnnxBuilder, schema: Schema, arguments: Arguments) -> Any:
    if schema.op_name in ("aten.view.dtype", "aten.view_copy.dtype"):
        raise CompileError("cannot reinterpret complex numbers; use view_as_real or view_as_complex")
    real = _on_part(b, schema, arguments, False)
    if isinstance(real, Value) and real.facts.sequence:
        raise CompileError(
            "the number of complex pieces must be known when converting; "
            "if it follows from an input's size, give that in --input"
        )
    typed_by_self = schema.op_name.split(".")[1] in _TYPED_BY_SELF and _dtype(arguments) is None
    if _wants_real(arguments) or (typed_by_self and not _is_complex(arguments["self"])):
        return real
    imag = _on_part(b, schema, arguments, True)
    return Complex(real, imag) if isinstance(real, Value) else list(map(Complex, real, imag))


@lowers(*every(_FROM_REAL_PART), complex=True, generic=True)
def from_real_part(b: OnnxBuilder, schema: Schema, arguments: Arguments) -> Any:
    return b.call(schema.op_name, *(_part(b, x, False) for x in arguments.values()))


@lowers(*every(_REAL_FACTORIES), complex=True, generic=True)
def real_factory(b: OnnxBuilder, schema: Schema, arguments: Arguments) -> Tensor:
    real = _on_part(b, schema, arguments, False)
    return real if _wants_real(arguments) else Complex(real, b.full_like(real, 0))


@lowers(*every(_PRODUCTS), complex=True, generic=True, promote=COMMON)
def multilinear(b: OnnxBuilder, schema: Schema, arguments: Arguments) -> Complex:
    """One real product for each way of choosing a part of each factor, times a power of i."""

    def choices(x: Any) -> list[tuple[Any, int]]:
        if isinstance(x, (list, tuple)):
            picks = product(*map(choices, cast("list[Any]", x)))
            return [([part for part, _ in pick], sum(power for _, power in pick)) for pick in picks]
        return [(x.real, 0), (x.imag, 1)] if isinstance(x, Complex) else [(x, 0)]

    if isinstance(arguments.get("out_dtype"), int):
        raise invalid("takes an out_dtype only for real numbers")
    totals: dict[int, Value] = {}
    for parts, power in sorted(choices(list(arguments.values())), key=lambda choice: choice[1]):
        term: Value = b.call(schema.op_name, *parts)
        negative, which = divmod(power % 4, 2)
        totals[which] = (
            term if which not in totals else totals[which] - term if negative else totals[which] + term
        )
    return Complex(totals[0], totals[1])


@lowers("aten.vdot", complex=True)
def vdot(b: OnnxBuilder, x: Complex, y: Complex) -> Complex:
    return b.call("aten.dot", conjugate(b, x), y)


@lowers("aten.linear", complex=True)
def linear(b: OnnxBuilder, x: Complex, weight: Complex, bias: Complex | None) -> Complex:
    result = b.call("aten.matmul", x, each_part(weight, lambda part: b.move_axis(part, 0, -1)))
    return result if bias is None else b.call("aten.add.Tensor", result, bias)


@lowers("aten.mH", "aten.adjoint", "aten.matrix_H", complex=True)
def adjoint(b: OnnxBuilder, z: Complex) -> Complex:
    return conjugate(b, b.call("aten.mT", z))


@lowers("aten.to.*", "aten._to_copy", "aten.type_as", complex=True, generic=True)
def convert(b: OnnxBuilder, schema: Schema, arguments: Arguments) -> Tensor:
    x: Tensor = arguments["self"]
    dtype: DType = _dtype(arguments) or arguments.get("other", x).dtype
    if dtype.is_complex:
        return Complex(*(b.cast(_part(b, x, imaginary), dtype.real) for imaginary in (False, True)))
    if isinstance(x, Complex) and dtype is DType.BOOL:
        return b.cast(x.real, dtype) | b.cast(x.imag, dtype)
    return b.cast(_part(b, x, False), dtype)
