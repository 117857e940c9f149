"""Norms, whose weights and statistics are floats."""

from ......dialects.aten import AtenOp
from ...core.builder import Builder
from ...core.table import handles, on_quantized
from ...core.values import Value
from .values import in_float, per_tensor_grid, with_fused_relu


@handles(*(f"quantized.batch_norm{rank}{end}" for rank in ("", "1d", "2d", "3d") for end in ("", "_relu")))
@on_quantized("aten.quantized_batch_norm")
def batch_norm(b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    *tensors, eps, scale, zero_point = rest
    grid = per_tensor_grid(x).at(scale, zero_point)
    return with_fused_relu(b, op, in_float(b, grid, "aten.batch_norm", x, *tensors, False, 0.0, eps, False))


@handles("quantized.layer_norm", "quantized.group_norm")
def layer_or_group_norm(b: Builder, op: AtenOp, x: Value, *rest: Value) -> Value:
    *operands, scale, zero_point = rest
    name = op.name.replace("quantized", "aten")
    return in_float(b, per_tensor_grid(x).at(scale, zero_point), name, x, *operands)


@handles("quantized.instance_norm")
def instance_norm(b: Builder, x: Value, weight: Value, bias: Value, eps: Value, *parameters: Value) -> Value:
    grid = per_tensor_grid(x).at(*parameters)
    return in_float(b, grid, "aten.instance_norm", x, weight, bias, None, None, True, 0.0, eps, False)
