"""Ops that view, move, pick or set elements. They do the same to the integers, and keep the parameters."""

from xdsl.ir import Operation

from ......analysis.typed import Role
from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.columns import UNLIKE, quantized_row
from ...core.interpreter import Interpreter
from ...core.table import Several, on_quantized
from ...core.values import Box, Columns, Opaque, Runtime, Value, is_quantized
from .values import (
    TORCH_NUMBERS,
    Grid,
    grid_of,
    integers_of,
    level,
    named,
    overwrite,
    per_tensor_grid,
    quantize,
    quantized,
)

_MOVING = """
    view reshape flatten.using_ints unflatten.int ravel view_as reshape_as expand expand_as broadcast_to
    squeeze squeeze.dim squeeze.dims unsqueeze squeeze_ squeeze_.dim unsqueeze_
    permute transpose.int t numpy_T mT movedim.* swapaxes transpose_ t_
    select.int slice.Tensor narrow diagonal unfold index.Tensor index.Tensor_hacked_twin index_select
    chunk split.Tensor split.sizes split split_with_sizes unsafe_chunk tensor_split.sections unbind.int
    repeat tile flip pixel_shuffle pixel_unshuffle channel_shuffle reflection_pad1d reflection_pad2d
    max min max.dim min.dim sort sort.stable topk max_pool1d max_pool2d max_pool3d
"""
_SHAPED_LIKE = ("aten.view_as", "aten.reshape_as", "aten.expand_as")
_DROPOUTS = [f"aten.{name}dropout{end}" for name in ("", "feature_") for end in ("", "_")]


def on_integers(interpreter: Interpreter, b: Builder, op: Operation, x: Value, *rest: Value) -> Several:
    """Run the op itself on the integers. Any results after the first are indices."""
    integers, grid = integers_of(x), grid_of(x)
    first, *indices = interpreter.apply(op, [integers, *rest])
    return Several([x if first is integers else _with_grid(b, first, grid), *indices])


def _with_grid(b: Builder, result: Value, grid: Grid) -> Value:
    if not isinstance(result, Box):
        return result if isinstance(result, Opaque) else quantized(b, result, grid)
    if isinstance(pieces := result.slot.value, list):
        return b.heap.box([quantized(b, piece, grid) for piece in pieces])
    like = quantized(b, None, grid)
    row = quantized_row(like.type, tuple(like.slots), [grid.scale, grid.zero_point])
    if row is None or not isinstance(pieces, Runtime) or not pieces.has_role(Role.LIST):
        raise CompileError(UNLIKE)
    return b.heap.box(Columns(row, (pieces,)))


@on_quantized(*named("aten", _MOVING))
def move(interpreter: Interpreter, b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    if op.name in _SHAPED_LIKE:
        rest = tuple(integers_of(each) if is_quantized(each) else each for each in rest)
        if not is_quantized(x):
            return Several(interpreter.apply(op, [x, *rest]))
    if not is_quantized(x):
        return NotImplemented
    per_tensor_grid(x)
    return on_integers(interpreter, b, op, x, *rest)


@on_quantized(*named("aten", "clone contiguous detach alias cpu"), "prim.data")
def keep(interpreter: Interpreter, b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    """Every element stays in its channel."""
    return on_integers(interpreter, b, op, x, *rest)


@on_quantized("aten.to.*", "aten.type_as")
def to(interpreter: Interpreter, b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    """PyTorch cannot change the type of a quantized tensor."""
    if not is_quantized(x):
        return NotImplemented
    dtype, given = grid_of(x).dtype, {each.name: value for each, value in zip(op.schema.arguments[1:], rest)}
    if (other := given.get("other")) is not None:
        if not is_quantized(other) or grid_of(other).dtype is not dtype:
            return NotImplemented
        given["other"] = integers_of(other)
    if given.get("dtype") is not None:
        if given["dtype"] != TORCH_NUMBERS[dtype]:
            return NotImplemented
        given["dtype"] = dtype.torch
    return on_integers(interpreter, b, op, x, *given.values())


@on_quantized(*_DROPOUTS)
def dropout(x: Value, _: Value, is_training: Value) -> Value:
    return x if is_training is False else NotImplemented


@on_quantized("aten.constant_pad_nd", "aten.pad")
def pad(interpreter: Interpreter, b: Builder, op: AtenOp, x: Value, widths: Value, *rest: Value) -> Value:
    grid, modes = per_tensor_grid(x), [*rest[:1]] or ["constant"] if op.name == "aten.pad" else []
    if modes in ([], ["constant"]):
        value = next((each for each in rest[len(modes) :] if each is not None), 0)
        return quantized(
            b, b.emit("aten.constant_pad_nd", integers_of(x), widths, level(b, value, grid)), grid
        )
    return on_integers(interpreter, b, op, x, widths, *rest)


@on_quantized(
    *named("aten", "masked_fill.Scalar masked_fill.Tensor masked_fill_.Scalar masked_fill_.Tensor"),
    *named("aten", "fill_.Scalar fill_.Tensor"),
)
def fill(b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    *mask, value = rest
    if not is_quantized(x) or any(map(is_quantized, rest)):
        return NotImplemented
    grid, name = per_tensor_grid(x), "aten.masked_fill.Scalar" if mask else "aten.fill.Scalar"
    result = quantized(b, b.emit(name, integers_of(x), *mask, level(b, value, grid)), grid)
    return overwrite(b, op, x, result) if op.schema.written else result


@on_quantized("aten.copy_", "aten.copy_.Tensor")
def copy(b: Builder, op: AtenOp, target: Value, source: Value, *_: Value) -> Value:
    """A float source is rounded to the target's levels, but a quantized one brings its own."""
    if not is_quantized(target):
        return NotImplemented
    if not is_quantized(source):
        return overwrite(b, op, target, quantize(b, source, per_tensor_grid(target)))
    return overwrite(b, op, target, quantized(b, integers_of(source), per_tensor_grid(source)))
