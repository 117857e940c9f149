"""The ops that make sparse tensors. The readers use them for saved ones too."""

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.compounds import flattened
from ...core.table import handles
from ...core.values import Layout, Value, unexpected
from .values import Sparse, rank_of


def _sizes(given: Value) -> tuple[Value, ...]:
    if not isinstance(items := flattened(given), list):
        raise unexpected(items)
    return tuple(items)


def _extent(b: Builder, indices: Value) -> Value:
    """The least size that holds these."""
    largest = b.emit("aten.max", b.emit("aten.constant_pad_nd", indices, [0, 1], -1))
    return b.emit("aten.add.int", b.emit("aten.Int.Tensor", largest), 1)


def _element_sizes(b: Builder, values: Value) -> list[Value]:
    return [b.emit("aten.size.int", values, axis) for axis in range(1, rank_of(values))]


@handles(
    "aten.sparse_coo_tensor.indices", "aten.sparse_coo_tensor.indices_size", "aten._sparse_coo_tensor_unsafe"
)
def from_coordinates(b: Builder, op: AtenOp, indices: Value, values: Value, *rest: Value) -> Value:
    """It shares both operands, and has the dtype of `values` whatever it is asked for."""
    given = dict(zip(list(op.schema.positions)[2:], rest))
    if "size" in given:
        sizes = _sizes(given["size"])
    elif isinstance(rank := b.emit("aten.size.int", indices, 0), int):
        extents = [_extent(b, b.emit("aten.select.int", indices, 0, axis)) for axis in range(rank)]
        sizes = (*extents, *_element_sizes(b, values))
    else:
        raise CompileError("needs a size, or indices with a fixed number of rows")
    if (is_coalesced := given.get("is_coalesced")) is None:
        is_coalesced = b.emit("aten.lt.int", b.emit("aten.size.int", indices, 1), 2)
    return Sparse(Layout.COO, None, indices, values, sizes, is_coalesced).tensor(b)


@handles(
    *(f"aten.sparse_{kind}_tensor.*" for kind in ("csr", "csc", "compressed")),
    *(f"aten._sparse_{kind}_tensor_unsafe" for kind in ("csr", "csc", "compressed")),
)
def from_offsets(
    b: Builder, op: AtenOp, offsets: Value, indices: Value, values: Value, *rest: Value
) -> Value:
    given = dict(zip(list(op.schema.positions)[3:], rest))
    number = Layout.CSR if "csr" in op.name else Layout.CSC if "csc" in op.name else given.get("layout")
    if number not in (Layout.CSR, Layout.CSC):
        raise CompileError("makes a sparse tensor of blocks, which is not supported; use CSR, CSC or COO")
    layout = Layout.CSR if number == Layout.CSR else Layout.CSC
    if "size" in given:
        sizes = _sizes(given["size"])
    else:
        pair = [b.emit("aten.sub.int", b.emit("aten.size.int", offsets, -1), 1), _extent(b, indices)]
        sizes = (*(pair if layout is Layout.CSR else pair[::-1]), *_element_sizes(b, values))
    return Sparse(layout, offsets, indices, values, sizes).tensor(b)
