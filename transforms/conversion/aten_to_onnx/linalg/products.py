"""Products of matrices and vectors."""

from .....dialects.aten.schema import Schema
from .....dialects.onnx.builder import END, Scalar, Value
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers


def transposed(b: OnnxBuilder, x: Value) -> Value:
    """Each matrix of a batch, transposed."""
    return b.move_axis(x, -1, -2)


@lowers("aten.matmul", "aten.linalg_matmul")
def matmul(b: OnnxBuilder, x: Value, y: Value) -> Value:
    return b.MatMul(x, y)


@lowers("aten.mm", "aten.bmm", "aten.mv", "aten.dot", "aten.vdot", generic=True)
def matmul_of_fixed_ranks(b: OnnxBuilder, schema: Schema, arguments: dict[str, Scalar]) -> Value:
    ranks = {"aten.mm": (2, 2), "aten.bmm": (3, 3), "aten.mv": (2, 1)}.get(schema.op_name, (1, 1))
    for (name, x), rank in zip(arguments.items(), ranks):
        if not isinstance(x, Value) or (x.facts.shape is not None and x.rank != rank):
            raise invalid(f"'{name}' must be a {rank}-d tensor, not {x}")
    return b.MatMul(*arguments.values())


@lowers("aten.mm.dtype", "aten.bmm.dtype")
def matmul_as(b: OnnxBuilder, x: Value, y: Value, out_dtype: DType) -> Value:
    return b.MatMul(b.cast(x, out_dtype), b.cast(y, out_dtype))


def byte_product(
    b: OnnxBuilder, x: Value, y: Value, x_zero: Value | None = None, y_zero: Value | None = None
) -> Value:
    """In i32. A runtime's kernel for bytes may leave an empty sum unwritten."""
    if sizes.differ(y.size_at(0), 0) or sizes.differ(x.size_at(-1), 0):
        return b.MatMulInteger(x, y, x_zero, y_zero)

    def centred(levels: Value, zero: Value | None) -> Value:
        wide = b.cast(levels, DType.I32)
        return wide if zero is None else wide - b.cast(zero, DType.I32)

    return b.MatMul(centred(x, x_zero), centred(y, y_zero))


@lowers("aten._int_mm")
def int_mm(b: OnnxBuilder, x: Value, y: Value) -> Value:
    return byte_product(b, x, y)


@lowers("aten._weight_int8pack_mm")
def int8_weight_mm(b: OnnxBuilder, x: Value, levels: Value, scales: Value) -> Value:
    """The weight has a row and a scale for each result. The sum is scaled, in f32."""
    total = b.MatMul(b.cast(x, DType.F32), b.cast(b.permute(levels, [1, 0]), DType.F32))
    return b.cast(total * b.cast(scales, DType.F32), x.dtype)


@lowers("aten._grouped_mm")
def grouped_mm(b: OnnxBuilder, x: Value, experts: Value, offs: Value | None) -> Value:
    """Each run of rows, which ends at its offset, times its own matrix. Later rows are left undefined."""
    if offs is None:
        return b.MatMul(x, experts)
    if (x.rank, experts.rank) != (2, 3) or not isinstance(count := experts.shape[0], int):
        raise CompileError("is supported only for rows times a fixed number of matrices")
    ends = [b.Gather(b.cast(offs, DType.I64), i) for i in range(count - 1)]
    runs = (b.slice(x, 0, start, end) for start, end in zip([0, *ends], [*ends, END]))
    products = [b.MatMul(rows, b.Gather(experts, i)) for i, rows in enumerate(runs)]
    return b.refine(b.concat(products, 0), (x.shape[0], experts.shape[2]))


@lowers("aten.linear")
def linear(b: OnnxBuilder, x: Value, weight: Value, bias: Value | None) -> Value:
    if sizes.differ((x.facts.shape or (None,))[-1], weight.size_at(-1)):
        raise invalid(f"the input has {x.shape[-1]} features, but the layer takes {weight.shape[-1]}")
    if x.facts.shape is not None and x.rank == weight.rank == 2 and x.dtype.is_float:
        return b.Gemm(x, weight, bias, transB=1)
    product = b.MatMul(x, transposed(b, weight) if weight.rank > 1 else weight)
    return product if bias is None else product + bias


@lowers("aten.addmm")
def addmm(b: OnnxBuilder, x: Value, left: Value, right: Value, *, beta: Scalar, alpha: Scalar) -> Value:
    # Gemm's factors are f32 attributes.
    fits = x.dtype in (DType.F16, DType.F32) or (x.dtype.is_float and (alpha, beta) == (1, 1))
    if isinstance(alpha, Value) or isinstance(beta, Value) or not fits:
        return b.decomposed("aten.addmm", x, left, right, beta, alpha)
    factors = {name: factor for name, factor in (("alpha", alpha), ("beta", beta)) if factor != 1}
    return b.Gemm(left, right, x if beta else None, **factors)
