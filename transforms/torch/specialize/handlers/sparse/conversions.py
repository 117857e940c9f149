"""A sparse tensor as a dense one, with another dtype, scaled, transposed or coalesced."""

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.interpreter import Interpreter
from ...core.table import handles, on_sparse
from ...core.values import Layout, Value, is_sparse, tensor_facts
from .values import Sparse, flat_positions, product_of, summed_at


@handles("aten.to_dense")
def already_dense(b: Builder, x: Value, dtype: Value = None, *_: Value) -> Value:
    return x if dtype is None else b.emit("aten.to.dtype", x, dtype)


@on_sparse("aten.to_dense", "aten._to_dense")
def to_dense(b: Builder, x: Value, dtype: Value = None, *_: Value) -> Value:
    if dtype is not None:
        raise CompileError("takes no dtype for a sparse tensor; convert the result")
    a = Sparse.of(x)
    positions = flat_positions(b, a.coordinates(b), a.sizes)
    rows = summed_at(b, positions, a.values, product_of(b, a.sizes[: a.sparse_rank]))
    return b.emit("aten.reshape", rows, list(a.sizes))


@on_sparse("aten.to.*", "aten._to_copy", "aten.type_as", "aten.detach", "aten.cpu", "prim.data")
def with_other_values(interpreter: Interpreter, b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    """The op applies to the values. A sparse operand after the first only lends its dtype."""
    others = [Sparse.of(each).values if is_sparse(each) else each for each in rest]
    if not is_sparse(x):
        return interpreter.apply(op, [x, *others])[0]
    a = Sparse.of(x)
    if "layout" in op.schema.positions and (at := op.schema.positions["layout"] - 1) < len(others):
        if others[at] not in (None, a.layout):
            return NotImplemented
        others[at] = None
    (values,) = interpreter.apply(op, [a.values, *others])
    return x if values is a.values else a._replace(values=values).tensor(b)


@on_sparse(
    "aten.clone", "aten.neg", "aten.mul.Scalar", "aten.mul.Tensor", "aten.div.Scalar", "aten.div.Tensor"
)
def scaled(interpreter: Interpreter, b: Builder, op: AtenOp, *operands: Value) -> Value:
    """A copy, times a number or a 0-d tensor."""
    at = int(op.name == "aten.mul.Tensor" and not is_sparse(operands[0]))
    others = [*operands[:at], *operands[at + 1 :]]
    if any(is_sparse(x) or ((facts := tensor_facts(x)) and facts.shape != ()) for x in others):
        return NotImplemented
    a = Sparse.of(operands[at])
    (values,) = interpreter.apply(op, [*others[:at], a.values, *others[at:]])
    offsets, indices = (x if x is None else b.emit("aten.clone", x) for x in (a.offsets, a.indices))
    return a._replace(offsets=offsets, indices=indices, values=values).tensor(b)


def transposed(b: Builder, a: Sparse, first: int = 0, second: int = 1) -> Sparse:
    """A view of a compressed tensor, and a copy of a COO one."""
    if max(first, second) >= a.sparse_rank:
        raise CompileError("can only swap two sparse axes of a sparse tensor")
    order = [{first: second, second: first}.get(axis, axis) for axis in range(len(a.sizes))]
    a = a._replace(sizes=tuple(a.sizes[axis] for axis in order))
    if a.layout is not Layout.COO:
        return a._replace(layout=Layout.CSC if a.layout is Layout.CSR else Layout.CSR)
    rows = a.coordinates(b)
    return a._replace(
        indices=b.emit("aten.stack", [rows[axis] for axis in order[: len(rows)]]),
        values=b.emit("aten.clone", a.values),
        is_coalesced=b.emit("aten.eq.int", a.stored(b), 0),
    )


@on_sparse("aten.transpose.int")
def transpose(b: Builder, x: Value, first: int, second: int) -> Value:
    rank = len((a := Sparse.of(x)).sizes)
    if not all(-rank <= axis < rank for axis in (first, second)):
        raise CompileError(f"the axes {first} and {second} are not both among the {rank} of its operand")
    return x if first % rank == second % rank else transposed(b, a, first % rank, second % rank).tensor(b)


@on_sparse("aten.t", "aten.mT.*", "aten.numpy_T.*")
def transpose_matrix(b: Builder, x: Value) -> Value:
    return transpose(b, x, 0, 1) if len(Sparse.of(x).sizes) == 2 else NotImplemented


@on_sparse("aten.coalesce", "aten._coalesce")
def coalesce(b: Builder, x: Value) -> Value:
    """Sort the elements by position, and add up those that share one."""
    if (a := Sparse.of(x)).layout is not Layout.COO:
        return NotImplemented
    if a.is_coalesced is True:
        return x
    positions = flat_positions(b, a.coordinates(b), a.sizes)
    distinct, places, _ = b.emit_several("aten._unique2", [positions, True, True], 3)
    values = summed_at(b, places, a.values, b.emit("aten.size.int", distinct, 0))
    rows: list[Value] = []
    for size in reversed(a.sizes[1 : a.sparse_rank]):
        rows.insert(0, b.emit("aten.remainder.Scalar", distinct, size))
        distinct = b.emit("aten.floor_divide.Scalar", distinct, size)
    indices = b.emit("aten.stack", [distinct, *rows])
    return a._replace(indices=indices, values=values, is_coalesced=True).tensor(b)
