"""The ops that make quantized tensors, and those that take them apart."""

from ......dialects.aten import SAVED, AtenOp
from ......support.diagnostics import CompileError
from ...core.builder import Builder
from ...core.table import handles, on_quantized
from ...core.values import Value, tensor_facts, unexpected
from .values import TORCH_NUMBERS, Grid, dequantize, quantize, quantized


@handles("aten._make_per_tensor_quantized_tensor", "aten._make_per_channel_quantized_tensor")
def make(
    b: Builder, op: AtenOp, integers: Value, scale: Value, zero_point: Value, axis: int | None = None
) -> Value:
    if (facts := tensor_facts(integers)) is None:
        raise unexpected(integers)
    if facts.dtype not in TORCH_NUMBERS:
        raise CompileError(f"cannot make a quantized tensor of {facts.dtype}")
    own = integers if op.get(SAVED) else b.emit("aten.clone", integers)
    return quantized(b, own, Grid(facts.dtype, scale, zero_point, axis))


@handles("aten.quantize_per_tensor")
def quantize_per_tensor(b: Builder, x: Value, scale: Value, zero_point: Value, dtype: int) -> Value:
    found = {number: each for each, number in TORCH_NUMBERS.items()}
    return quantize(b, x, Grid(found[dtype], scale, zero_point))


@on_quantized("aten.dequantize.self", "aten.dequantize.tensor")
def dequantize_tensor(b: Builder, x: Value) -> Value:
    return dequantize(b, x)
