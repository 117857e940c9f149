"""Products of a sparse matrix and a dense tensor.

Only stored elements are multiplied, so an inf or NaN in the dense operand reaches what it does in PyTorch.
"""

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.raising import Raised
from ...core.table import on_sparse
from ...core.values import Layout, Value, is_sparse, tensor_facts
from .values import Sparse, flat_positions, rank_of, summed_at

_BOTH_SPARSE = "multiplies two sparse tensors; apply each to a dense one in turn, or call to_dense() on one"


def _require_same(b: Builder, op: AtenOp, size: Value, other: Value) -> None:
    """A gather would not notice rows that are left over."""
    b.require(b.emit("aten.eq.int", size, other), True, Raised(op, "the sizes of the factors must match"))


def _weighted_rows(b: Builder, a: Sparse, sources: Value, targets: Value, x: Value, count: Value) -> Value:
    """Each stored element scales the row of `x` at its source, and adds it to that at its target."""
    if rank_of(a.values) != 1:
        raise CompileError("needs a sparse tensor whose elements are numbers")
    ours, theirs = tensor_facts(a.values), tensor_facts(x)
    if ours and theirs and ours.dtype is not theirs.dtype:
        raise CompileError(f"multiplies a sparse tensor of {ours.dtype} and a dense one of {theirs.dtype}")
    weights = a.values
    for axis in range(1, rank_of(x)):
        weights = b.emit("aten.unsqueeze", weights, axis)
    terms = b.emit("aten.mul.Tensor", b.emit("aten.index_select", x, 0, sources), weights)
    return summed_at(b, targets, terms, count)


def _applied(b: Builder, op: AtenOp, a: Sparse, axis: int, x: Value) -> Value:
    """Sum over that axis of the matrix and the first of `x`."""
    if is_sparse(x):
        raise CompileError(_BOTH_SPARSE)
    if len(a.sizes) != 2:
        raise CompileError(f"needs a sparse matrix, and gets {len(a.sizes)} dimensions")
    _require_same(b, op, a.sizes[axis], b.emit("aten.size.int", x, 0))
    coordinates = a.coordinates(b)
    return _weighted_rows(b, a, coordinates[axis], coordinates[-1 - axis], x, a.sizes[1 - axis])


def _applied_last(b: Builder, op: AtenOp, a: Sparse, axis: int, x: Value) -> Value:
    """The same for the last axis of `x`. The result lies in memory as PyTorch's does."""
    if is_sparse(x):
        raise CompileError(_BOTH_SPARSE)
    y = b.emit("aten.movedim.int", _applied(b, op, a, axis, b.emit("aten.movedim.int", x, -1, 0)), 0, -1)
    return y if a.layout is Layout.COO or op.name == "aten._sparse_mm" else b.emit("aten.contiguous", y)


@on_sparse("aten.mm", "aten.mv", "aten.matmul", "aten._sparse_mm")
def product(b: Builder, op: AtenOp, x: Value, y: Value) -> Value:
    if not is_sparse(x):
        return _applied_last(b, op, Sparse.of(y), 0, x)
    if not is_sparse(y) and rank_of(y) > 2:
        raise CompileError("PyTorch cannot multiply a sparse matrix and a batch; fold that into the columns")
    return _applied(b, op, Sparse.of(x), 1, y)


@on_sparse("aten._sparse_mm.reduce")
def reduced_product(b: Builder, op: AtenOp, x: Value, y: Value, reduce: str) -> Value:
    if reduce != "sum":
        raise CompileError(f"supports only reduce='sum'; use index_reduce for {reduce!r}")
    return product(b, op, x, y)


@on_sparse("aten.addmm", "aten._sparse_addmm", "aten.addmv")
def with_term(
    b: Builder, op: AtenOp, term: Value, x: Value, y: Value, beta: Value = 1, alpha: Value = 1
) -> Value:
    if is_sparse(term):
        return NotImplemented
    result = product(b, op, x, y)
    scaled = result if alpha == 1 else b.emit("aten.mul.Scalar", result, alpha)
    is_ignored = b.emit("aten.eq", beta, 0)  # Then not even a NaN in the term counts,
    if is_sparse(x) and (a := Sparse.of(x)).layout is Layout.COO:  # unless a COO matrix stores nothing.
        is_ignored = b.select(is_ignored, lambda: b.emit("aten.gt.int", a.stored(b), 0), lambda: False)
    return b.select(is_ignored, lambda: scaled, lambda: b.emit("aten.add.Tensor", scaled, term, beta))


@on_sparse("aten.linear")
def linear(b: Builder, op: AtenOp, x: Value, weight: Value, bias: Value = None) -> Value:
    if is_sparse(bias):
        return NotImplemented
    if is_sparse(weight):
        y = _applied_last(b, op, Sparse.of(weight), 1, x)
    else:
        y = _applied(b, op, Sparse.of(x), 1, b.emit("aten.t", weight))
    return y if bias is None else b.emit("aten.add.Tensor", y, bias)


@on_sparse("aten.bmm")
def batched_product(b: Builder, op: AtenOp, x: Value, y: Value) -> Value:
    """The matrices form the diagonal of a larger one."""
    if is_sparse(y) or (a := Sparse.of(x)).sparse_rank != 3:
        return NotImplemented
    (batch, height, width), (matrices, rows, columns) = a.sizes[:3], a.coordinates(b)
    _require_same(b, op, batch, b.emit("aten.size.int", y, 0))
    _require_same(b, op, width, b.emit("aten.size.int", y, 1))
    sources = flat_positions(b, [matrices, columns], (batch, width))
    targets = flat_positions(b, [matrices, rows], (batch, height))
    stacked, count = b.emit("aten.flatten.using_ints", y, 0, 1), b.emit("aten.mul.int", batch, height)
    sums = _weighted_rows(b, a, sources, targets, stacked, count)
    return b.emit("aten.reshape", sums, [batch, height, b.emit("aten.size.int", y, 2)])
