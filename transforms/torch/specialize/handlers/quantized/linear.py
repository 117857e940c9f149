"""Linear layers."""

from xdsl.ir import Operation

from ...core.builder import Builder
from ...core.table import Several, handles
from ...core.values import Value
from .packed import pack, require_by_output, snapshot, state_of
from .values import dequantize, named, per_tensor_grid, quantize, with_fused_relu


def linear_weights(packed: Value) -> tuple[Value, Value]:
    """The weight, which is quantized unless it was packed as f16, and the bias or None."""
    weight, bias = state_of(packed, 2)
    return weight, bias


@handles("quantized.linear_prepack")
def prepack(b: Builder, op: Operation, weight: Value, bias: Value = None) -> Value:
    return pack(b, op, (snapshot(b, weight), bias))


@handles("quantized.linear_unpack")
def unpack(b: Builder, packed: Value) -> Several:
    weight, bias = linear_weights(packed)
    return Several([snapshot(b, weight), bias])


@handles(*named("quantized", "linear linear_relu linear_leaky_relu linear_tanh"))
def linear(
    b: Builder, op: Operation, x: Value, packed: Value, scale: Value, zero: Value, *slope: Value
) -> Value:
    grid, (weight, bias) = per_tensor_grid(x).at(scale, zero), linear_weights(packed)
    require_by_output(weight, 0)
    result = b.emit("aten.linear", dequantize(b, x), dequantize(b, weight), bias)
    if op.name.endswith(("leaky_relu", "tanh")):
        return quantize(b, b.emit(op.name.replace("quantized.linear_", "aten."), result, *slope), grid)
    return with_fused_relu(b, op, quantize(b, result, grid))
