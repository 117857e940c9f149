"""Concatenation. Its operands may each have their own scale."""

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.table import handles, on_quantized
from ...core.values import CELL, QUANTIZED, Columns, Object, Value, content_of, unexpected
from .arithmetic import into_out
from .values import Grid, in_float, integers_of, named, per_tensor_grid, quantized, with_fused_relu


def _grids_and_integers(tensors: Value) -> tuple[list[Grid], Value]:
    if isinstance(items := content_of(tensors), list) and items:
        return [per_tensor_grid(item) for item in items], [integers_of(item) for item in items]
    if not isinstance(items, Columns) or items.row.kind not in QUANTIZED:
        raise unexpected(items)
    _, scale, zero_point = items.row.parts
    if CELL in (scale, zero_point):
        raise CompileError("joins a list of varying length whose scales are known only at run time")
    return [Grid(QUANTIZED[items.row.kind], scale.labels[0], zero_point.labels[0])], items.lists[0]


def _joined(b: Builder, name: str, tensors: Value, *rest: Value, at: tuple[Value, Value]) -> Object:
    """A scale or zero point that is None is that of the first tensor."""
    grids, integers = _grids_and_integers(tensors)
    own = grids[0].scale, grids[0].zero_point
    grid = grids[0].at(*(first if given is None else given for given, first in zip(at, own)))
    if len(set(grids)) > 1:
        return in_float(b, grid, name, tensors, *rest)
    whole = quantized(b, b.emit(name, integers, *rest), grids[0])
    return whole if grid == grids[0] else in_float(b, grid, "aten.alias", whole)


@on_quantized(*named("aten", "cat concat concatenate stack hstack vstack"))
def join(b: Builder, op: AtenOp, tensors: Value, *dim: Value) -> Value:
    return _joined(b, op.name, tensors, *dim, at=(None, None))


@handles("quantized.cat", "quantized.cat_relu")
def cat(b: Builder, op: AtenOp, tensors: Value, dim: Value, scale: Value, zero_point: Value) -> Value:
    return with_fused_relu(b, op, _joined(b, "aten.cat", tensors, dim, at=(scale, zero_point)))


@handles("quantized.cat_out", "quantized.cat_relu_out")
def cat_out(b: Builder, op: AtenOp, tensors: Value, dim: Value, out: Value) -> Value:
    grid = per_tensor_grid(out)
    return into_out(b, op, out, _joined(b, "aten.cat", tensors, dim, at=(grid.scale, grid.zero_point)))
