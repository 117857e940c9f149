"""Looking up rows of a table, one at a time or in bags."""

from .....dialects.onnx.builder import Size, Value, dim_of
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..indexing.advanced import index, index_put
from ..indexing.scattering import index_reduce
from ..lowering_table import lowers
from ..shape.repeating import owners
from ..shape.views import flatten

_BAG_MODES = {0: "sum", 1: "mean", 2: "amax"}


@lowers("aten.embedding")
def embedding(
    b: OnnxBuilder, weight: Value, indices: Value, padding_idx: int, scale_grad_by_freq: bool, sparse: bool
) -> Value:
    if not indices.dtype.is_integer:
        raise invalid(f"takes indices of i64 or i32, and gets {indices.dtype}; check the input specs")
    return b.Gather(weight, indices)  # The other arguments affect only gradients.


@lowers("aten.embedding_renorm")
def embedding_renorm(
    b: OnnxBuilder, weight: Value, indices: Value, max_norm: float, norm_type: float
) -> Value:
    indices = flatten(b, indices)
    rows = b.Gather(weight, indices)
    norms: Value = b.call("aten.linalg_vector_norm", rows, norm_type, [1], True)
    return index_put(
        b, weight, [indices], b.Where(norms > max_norm, rows * (max_norm / (norms + 1e-7)), rows)
    )


@lowers("aten.embedding_bag", "aten._embedding_bag", "aten._embedding_bag_forward_only")
def embedding_bag(
    b: OnnxBuilder,
    weight: Value,
    indices: Value,
    offsets: Value,
    scale_grad_by_freq: bool,
    mode: int,
    sparse: bool,
    per_sample_weights: Value | None,
    include_last_offset: bool,
    padding_idx: Size = -1,
) -> tuple[Value, None, None, None]:
    """A `padding_idx` of -1 stands for none. The other results serve only the backward pass."""
    if mode not in _BAG_MODES:
        raise invalid(f"{mode} is not a mode of embedding_bag")
    indices, bounds = flatten(b, indices), b.cast(offsets, DType.I64)
    if not include_last_offset:
        bounds = b.concat([bounds, b.Shape(indices)], 0)
    bags = owners(b, b.slice(bounds, 0, 1) - b.slice(bounds, 0, 0, -1))
    positions = b.arange(b.size(bags, 0))
    if dim_of(padding_idx) != -1:
        counted = ~b.Equal(b.cast(b.Gather(indices, positions), DType.I64), padding_idx)
        bags, positions = index(b, bags, [counted]), index(b, positions, [counted])
    exact = DType.F64 if weight.dtype is DType.F64 else DType.F32
    rows = b.cast(b.Gather(weight, b.Gather(indices, positions)), exact)
    if per_sample_weights is not None:
        rows *= b.unsqueeze(b.cast(b.Gather(flatten(b, per_sample_weights), positions), exact), [1])
    zeros = b.full([b.size(bounds, 0) - 1, b.size(weight, 1)], 0, exact)
    reduced = index_reduce(b, zeros, 0, bags, rows, _BAG_MODES[mode], include_self=mode == 0)
    return b.cast(reduced, weight.dtype), None, None, None
