"""What a program can ask about a sparse tensor, and the refusal of all other ops."""

from xdsl.ir import Operation

from ......dialects import prim
from ......dialects.aten import AtenOp
from ......ir.scopes import blocker_at
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.interpreter import Interpreter
from ...core.raising import Raised
from ...core.table import ANY_OTHER, Several, on_sparse
from ...core.values import Layout, Opaque, Value
from .values import Sparse, product_of

_UNKNOWN = (
    "is not supported on a sparse tensor; apply it to the values before building the tensor, "
    "or call to_dense() first"
)
_PARTS = {
    Layout.COO: {"_indices": "indices", "indices": "indices", "_values": "values", "values": "values"},
    Layout.CSR: {"crow_indices": "offsets", "col_indices": "indices", "values": "values"},
    Layout.CSC: {"ccol_indices": "offsets", "row_indices": "indices", "values": "values"},
}


@on_sparse(*(f"aten.{name}" for parts in _PARTS.values() for name in parts))
def part(b: Builder, op: Operation, x: Value) -> Value:
    a, name = Sparse.of(x), op.name.removeprefix("aten.")
    if name not in _PARTS[a.layout]:
        raise Raised(op, f"a {a.layout.name} tensor has no {name}()")
    if not name.startswith("_"):
        b.require(a.is_coalesced, True, Raised(op, f"{name}() needs a tensor that is coalesced"))
    view = "aten.detach" if name == "_values" else "aten.alias"  # No gradient passes through that one.
    return b.emit(view, getattr(a, _PARTS[a.layout][name]))


@on_sparse(
    *(f"aten.{name}" for name in ("get_device", "is_floating_point", "is_complex", "element_size")),
    *(f"prim.{name}" for name in ("dtype", "device", "is_cpu", "is_cuda", "is_meta", "is_mkldnn")),
    *(f"prim.{name}" for name in ("is_nested", "is_quantized")),
)
def about_values(interpreter: Interpreter, op: AtenOp, x: Value) -> Several:
    return Several(interpreter.apply(op, [Sparse.of(x).values]))


@on_sparse("aten._assert_tensor_metadata")
def exported_as(*_: Value) -> None:
    """It repeats what torch.export saw of a tensor that the program itself has built."""


@on_sparse("prim.layout", "prim.is_sparse", "prim.is_sparse_csr")
def layout(op: Operation, x: Value) -> Value:
    found = Sparse.of(x).layout
    if op.name == "prim.layout":
        return int(found)
    return (found is Layout.COO) == (op.name == "prim.is_sparse")


@on_sparse("aten.size", "aten.sym_size")
def sizes(b: Builder, x: Value) -> Value:
    return b.heap.box(list(Sparse.of(x).sizes))


@on_sparse("aten.size.int", "aten.sym_size.int", "aten.len.Tensor")
def size(x: Value, dim: int = 0) -> Value:
    found = Sparse.of(x).sizes
    return found[dim] if -len(found) <= dim < len(found) else NotImplemented


@on_sparse(*(f"aten.{name}" for name in ("dim", "sparse_dim", "dense_dim", "numel", "_nnz", "is_coalesced")))
def measure(b: Builder, op: Operation, x: Value) -> Value:
    a = Sparse.of(x)
    match op.name.removeprefix("aten."):
        case "dim":
            return len(a.sizes)
        case "sparse_dim":
            return a.sparse_rank
        case "dense_dim":
            return len(a.sizes) - a.sparse_rank
        case "numel":
            return product_of(b, a.sizes)
        case "_nnz":
            return a.stored(b)
        case _:
            return a.is_coalesced


@on_sparse(ANY_OTHER)
def refuse(b: Builder, op: Operation, *_: Value) -> Several:
    """That blocks the model only if its result is needed."""
    if isinstance(op, prim.CustomOp):
        raise CompileError(f"{op.get('operator')} {_UNKNOWN}")
    if not isinstance(op, AtenOp) or op.schema.written or not op.results:
        raise CompileError(_UNKNOWN)
    b.emitter.failures.append(blocker := blocker_at(op, _UNKNOWN))
    return Several([Opaque(blocker)] * len(op.results))
