"""Sums and products. With a number, PyTorch changes the parameters and keeps the integers if it can."""

from ......dialects.aten import AtenOp
from ......support.diagnostics import CompileError
from ......support.dtypes import DType
from ...core.builder import Builder
from ...core.raising import Raised
from ...core.table import handles
from ...core.values import Object, Value, expect, is_quantized, tensor_facts
from .values import (
    dequantize,
    in_float,
    integers_of,
    overwrite,
    per_tensor_grid,
    quantize,
    quantized,
    rank_of,
    with_fused_relu,
)

_RESIZES = "a quantized out= tensor must have the shape of the result"


def _spellings(*forms: str) -> list[str]:
    """The forms have a place for the operator and one for `_relu`."""
    return [
        f"quantized.{x.format(name, end)}" for x in forms for name in ("add", "mul") for end in ("", "_relu")
    ]


def _is_sum(op: AtenOp) -> bool:
    return op.name.startswith("quantized.add")


def into_out(b: Builder, op: AtenOp, out: Value, result: Object) -> Value:
    if rank_of(out) != rank_of(result):
        raise CompileError(_RESIZES)
    for axis in range(rank_of(out)):
        sizes = (b.emit("aten.size.int", integers_of(each), axis) for each in (out, result))
        b.require(b.emit("aten.eq.int", *sizes), True, Raised(op, _RESIZES))
    return overwrite(b, op, out, with_fused_relu(b, op, result))


@handles(*_spellings("{}{}"))
def binary(b: Builder, op: AtenOp, x: Value, y: Value, scale: Value, zero_point: Value) -> Value:
    return with_fused_relu(b, op, _combined(b, op, x, y, scale, zero_point))


@handles(*_spellings("{}{}.out", "{}{}_out"))
def binary_out(b: Builder, op: AtenOp, x: Value, y: Value, out: Value) -> Value:
    grid = per_tensor_grid(out)
    return into_out(b, op, out, _combined(b, op, x, y, grid.scale, grid.zero_point))


def _combined(b: Builder, op: AtenOp, x: Value, y: Value, scale: Value, zero_point: Value) -> Object:
    name = "aten.add.Tensor" if _is_sum(op) else "aten.mul.Tensor"
    per_tensor_grid(y)
    return in_float(b, per_tensor_grid(x).at(scale, zero_point), name, x, y)


@handles("quantized.matmul")
def matmul(b: Builder, x: Value, y: Value, scale: Value, zero_point: Value) -> Value:
    return in_float(b, per_tensor_grid(x).at(scale, zero_point), "aten.matmul", x, y)


@handles(
    *_spellings("{}{}.Scalar", "{}{}.Scalar2", "{}_scalar{}", "{}_scalar{}.Tensor"),
    *_spellings("{}{}.Scalar_out", "{}_scalar{}_out", "{}_scalar{}_out.Tensor"),
)
def with_number(b: Builder, op: AtenOp, x: Value, number: Value, out: Value = None) -> Value:
    if op.name.endswith("Scalar2"):
        x, number = number, x
    if is_quantized(number):
        number = dequantize(b, number)
    number = b.emit("aten.Float.Tensor" if tensor_facts(number) else "aten.Float.Scalar", number)
    result = expect((_shifted if _is_sum(op) else _scaled)(b, x, number), Object)
    return with_fused_relu(b, op, result) if out is None else into_out(b, op, out, result)


def _shifted(b: Builder, x: Value, number: Value) -> Value:
    """The zero point moves by whole steps. If it would leave the levels, they are spread to reach it."""
    grid = per_tensor_grid(x)
    low, high = grid.limits
    steps = b.emit("aten.Int.float", b.emit("aten.round.float", b.emit("aten.div.float", number, grid.scale)))
    moved = b.emit("aten.sub.int", grid.zero_point, steps)
    zero_point = b.emit("prim.max.int", low, b.emit("prim.min.int", high, moved))

    def spread() -> Value:
        span = b.emit("aten.sub.int", b.emit("prim.max.int", high, moved), b.emit("prim.min.int", low, moved))
        scale = b.emit("aten.mul.float", b.emit("aten.div.int", span, high - low), grid.scale)
        total = b.emit("aten.add.Scalar", dequantize(b, x), b.emit("aten.mul.int_float", steps, grid.scale))
        return quantize(b, total, grid.at(scale, zero_point))

    fits = b.emit("aten.eq.int", moved, zero_point)
    return b.select(fits, lambda: _relabelled(b, x, "aten.clone", grid.scale, moved), spread)


def _scaled(b: Builder, x: Value, number: Value) -> Value:
    """A negative factor mirrors the levels."""
    grid = per_tensor_grid(x)
    scale = b.emit("aten.mul.float", b.emit("prim.abs.float", number), grid.scale)

    def mirrored() -> Value:
        ends = sum(grid.limits)
        wide = b.emit("aten.to.dtype", integers_of(x), DType.I32.torch)
        integers = b.emit("aten.to.dtype", b.emit("aten.rsub.Scalar", wide, ends), grid.dtype.torch)
        return quantized(b, integers, grid.at(scale, b.emit("aten.sub.int", ends, grid.zero_point)))

    def not_positive() -> Value:
        is_zero = b.emit("aten.eq.float", number, 0.0)
        return b.select(is_zero, lambda: _relabelled(b, x, "aten.zeros_like", 1.0, 0), mirrored)

    is_positive = b.emit("aten.gt.float", number, 0.0)
    return b.select(
        is_positive, lambda: _relabelled(b, x, "aten.clone", scale, grid.zero_point), not_positive
    )


def _relabelled(b: Builder, x: Value, name: str, scale: Value, zero_point: Value) -> Object:
    return quantized(b, b.emit(name, integers_of(x)), per_tensor_grid(x).at(scale, zero_point))
