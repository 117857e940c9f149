"""Products of matrices and vectors."""

from functools import reduce

from .....analysis.promotion import COMMON
from .....dialects.aten.schema import Schema
from .....dialects.onnx.builder import END, Scalar, Value
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..empty_operands import unless_empty
from ..lowering_table import lowers
from ..numerics import scaled
from .einsum import contract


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


@lowers("aten._int_mm")
def int_mm(b: OnnxBuilder, x: Value, y: Value) -> Value:
    return matmul_as(b, x, y, DType.I32)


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


@lowers("aten.linalg_multi_dot", "aten.chain_matmul")
def multi_dot(b: OnnxBuilder, factors: list[Value]) -> Value:
    if not factors:
        raise invalid("there are no matrices to multiply")
    return reduce(b.MatMul, factors)


@lowers("aten.linear")
def linear(b: OnnxBuilder, x: Value, weight: Value, bias: Value | None) -> Value:
    if sizes.differ((x.facts.shape or (None,))[-1], weight.size_at(-1)):
        raise invalid(f"the input has {x.shape[-1]} features, but the layer takes {weight.shape[-1]}")
    if x.facts.shape is not None and x.rank == weight.rank == 2 and x.dtype.is_float:
        return b.Gemm(x, weight, bias, transB=1)
    product = b.MatMul(x, transposed(b, weight) if weight.rank > 1 else weight)
    return product if bias is None else product + bias


def _accumulate(b: OnnxBuilder, x: Value, product: Value, beta: Scalar, alpha: Scalar) -> Value:
    """beta * x + alpha * product. If beta is 0, x is ignored, even where it is NaN."""
    product = scaled(b, product, alpha)
    if isinstance(beta, Value):
        x = b.Where(b.cast(beta, DType.BOOL), x, 0)
    elif beta == 0:
        return product
    return b.refine_like(product + scaled(b, x, beta), product)


@lowers("aten.addmm")
def addmm(b: OnnxBuilder, x: Value, left: Value, right: Value, *, beta: Scalar, alpha: Scalar) -> Value:
    # Gemm's factors are f32 attributes.
    fits = x.dtype in (DType.F16, DType.F32) or (x.dtype.is_float and (alpha, beta) == (1, 1))
    if isinstance(alpha, Value) or isinstance(beta, Value) or not fits:
        return _accumulate(b, x, b.MatMul(left, right), beta, alpha)
    factors = {name: factor for name, factor in (("alpha", alpha), ("beta", beta)) if factor != 1}
    return b.Gemm(left, right, x if beta else None, **factors)


@lowers("aten.baddbmm")
def baddbmm(b: OnnxBuilder, x: Value, left: Value, right: Value, *, beta: Scalar, alpha: Scalar) -> Value:
    return _accumulate(b, x, b.MatMul(left, right), beta, alpha)


@lowers("aten.addmv")
def addmv(b: OnnxBuilder, x: Value, matrix: Value, vector: Value, *, beta: Scalar, alpha: Scalar) -> Value:
    """With an empty matrix, PyTorch does not broadcast `x`, unless it ignores it."""
    y = baddbmm(b, x, matrix, vector, beta=beta, alpha=alpha)
    if x.rank == 1 and (sizes.same(x.shape[0], y.shape[0]) or sizes.differ(x.shape[0], 1)):
        return y
    ignored = b.cast(~b.cast(beta, DType.BOOL), DType.I64)
    return unless_empty(b, ignored + b.numel(matrix), y, lambda: scaled(b, x, beta))


@lowers("aten.addbmm")
def addbmm(b: OnnxBuilder, x: Value, left: Value, right: Value, *, beta: Scalar, alpha: Scalar) -> Value:
    return _accumulate(b, x, tensordot(b, left, right, [0, 2], [0, 1]), beta, alpha)


@lowers("aten.addr", promote=COMMON)
def addr(b: OnnxBuilder, x: Value, left: Value, right: Value, *, beta: Scalar, alpha: Scalar) -> Value:
    return _accumulate(b, x, outer(b, left, right), beta, alpha)


@lowers("aten.outer", "aten.ger", promote=COMMON)
def outer(b: OnnxBuilder, x: Value, y: Value) -> Value:
    return b.unsqueeze(x, [1]) * y


@lowers("aten.inner")
def inner(b: OnnxBuilder, x: Value, y: Value) -> Value:
    return tensordot(b, x, y, [-1], [-1]) if x.rank and y.rank else b.call("aten.mul.Tensor", x, y)


@lowers("aten.tensordot")
def tensordot(b: OnnxBuilder, x: Value, y: Value, x_dims: list[int], y_dims: list[int]) -> Value:
    x_labels, y_labels = list(range(x.rank)), list(range(x.rank, x.rank + y.rank))
    if x.rank and y.rank:
        for left, right in zip(x_dims, y_dims):
            y_labels[y.axis(right)] = x.axis(left)
    free = [label for label in x_labels + y_labels if (label in x_labels) != (label in y_labels)]
    return contract(b, [x, y], [x_labels, y_labels], free)


@lowers("aten.bilinear")
def bilinear(b: OnnxBuilder, x: Value, y: Value, weight: Value, bias: Value | None) -> Value:
    product: Value = b.call("aten.einsum", "...i,oij,...j->...o", [x, weight, y])
    return product if bias is None else product + bias


@lowers("aten._trilinear")
def trilinear(
    b: OnnxBuilder,
    i1: Value,
    i2: Value,
    i3: Value,
    expand1: list[int],
    expand2: list[int],
    expand3: list[int],
    sumdim: list[int],
    unroll_dim: int,
) -> Value:
    rank = i1.rank + len(expand1)

    def without(dims: list[int]) -> list[int]:
        return [axis for axis in range(rank) if axis not in dims and axis - rank not in dims]

    return contract(b, [i1, i2, i3], [without(dims) for dims in (expand1, expand2, expand3)], without(sumdim))


@lowers("aten.kron", promote=COMMON)
def kron(b: OnnxBuilder, x: Value, y: Value) -> Value:
    rank = max(x.rank, y.rank)
    x, y = (b.unsqueeze(each, range(rank - each.rank)) for each in (x, y))
    blocks = b.unsqueeze(x, range(1, 2 * rank, 2)) * b.unsqueeze(y, range(0, 2 * rank, 2))
    return b.reshape(blocks, [m * n for m, n in zip(b.sizes(x), b.sizes(y))])


@lowers("aten.cross", "aten.linalg_cross")
def cross(b: OnnxBuilder, x: Value, y: Value, dim: int | None) -> Value:
    if dim is None:
        dim = next((axis for axis, size in enumerate(x.shape) if not sizes.differ(size, 3)), None)
        if dim is None or (x.shape[dim] != 3 and not all(sizes.differ(n, 3) for n in x.shape[dim + 1 :])):
            raise CompileError(
                "which dimension is the first of size 3 is not known when converting; pass dim"
            )

    def rotated(vector: Value, by: int) -> Value:
        return b.Gather(vector, [(i + by) % 3 for i in range(3)], axis=dim)

    return rotated(x, 1) * rotated(y, 2) - rotated(x, 2) * rotated(y, 1)


@lowers("aten.linalg_vecdot")
def vecdot(b: OnnxBuilder, x: Value, y: Value, *, dim: int) -> Value:
    return b.call("aten.sum.dim_IntList", x * y, [dim], dtype=x.dtype if x.rank == y.rank == 1 else None)
