"""Fake quantization, which passes a gradient straight through wherever it does not clip."""

from typing import Any

from ....dialects.aten.schema import Schema
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenValue
from ..table import Gradients, derivative

_PARAMETERS = "scale", "zero_point", "running_min", "running_max"


@derivative(
    *(f"aten.fake_quantize_per_{kind}_affine_cachemask" for kind in ("tensor", "channel")),
    "aten._fake_quantize_per_tensor_affine_cachemask_tensor_qparams",
    "aten._fused_moving_avg_obs_fq_helper_functional",
    generic=True,
    ignores=_PARAMETERS,
    broadcasts=False,
)
def with_mask(
    b: TorchBuilder,
    grad: tuple[AtenValue | None, ...],
    schema: Schema,
    arguments: dict[str, Any],
    *,
    result: tuple[AtenValue, ...],
) -> Gradients:
    return None if grad[0] is None else grad[0] * result[1]


@derivative(
    "aten.fake_quantize_per_tensor_affine.*",
    "aten.fake_quantize_per_channel_affine",
    generic=True,
    ignores=_PARAMETERS,
    broadcasts=False,
)
def fake_quantize(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    x, scale, zero_point, *rest = arguments.values()
    if schema.op_name.endswith("tensor_qparams"):
        masking = b.aten._fake_quantize_per_tensor_affine_cachemask_tensor_qparams
        return grad * masking(x, scale, zero_point, b.to(1, DType.I64), *rest)[1]
    return grad * b.emit(f"{schema.op_name}_cachemask", x, scale, zero_point, *rest)[1]
