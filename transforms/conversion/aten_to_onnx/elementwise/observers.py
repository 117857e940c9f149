"""Fake quantization with a built-in observer. `specialize` turns the forms that write into this one."""

import math

from .....dialects.onnx.builder import Value
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from .quantization import fake_quantize, is_in_range, is_on, nearest_level

_SMALLEST_STEP = 6.1e-5
_STEP_OF_NO_RANGE = 0.1


@lowers("aten._fused_moving_avg_obs_fq_helper_functional")
def observe_and_fake_quantize(
    b: OnnxBuilder,
    x: Value,
    observer_on: Value,
    fake_quant_on: Value,
    running_min: Value,
    running_max: Value,
    scale: Value,
    zero_point: Value,
    averaging_const: float,
    quant_min: int,
    quant_max: int,
    ch_axis: int,
    per_row_fake_quant: bool,
    symmetric_quant: bool,
) -> tuple[Value, ...]:
    """The parameters come from the observed range on every call, even if the observer is stopped."""
    axis = x.axis(ch_axis) if per_row_fake_quant else None
    if 0 in running_min.shape:
        raise CompileError("its observer has seen no data; run the model on some before saving it")

    def moved(running: Value, extreme: str) -> Value:
        others = [each for each in range(x.rank + 1) if each != axis]
        seen = b.cast(b.one(extreme, b.unsqueeze(x, [x.rank]), others, keepdims=0), running.dtype)
        average = b.Where(b.IsInf(running), seen, running + (seen - running) * averaging_const)
        return b.Where(b.Size(x) > 0, average, running)

    least, most = b.branch(
        is_on(b, observer_on),
        lambda: [moved(running_min, "ReduceMin"), moved(running_max, "ReduceMax")],
        lambda: [running_min, running_max],
    )

    def rounded() -> list[Value]:
        ends = (b.reshape(b.cast(end, DType.F32), [] if axis is None else [-1]) for end in (least, most))
        step, zero = _parameters(b, *ends, low=quant_min, high=quant_max, is_symmetric=symmetric_quant)
        grid = step, zero, axis, quant_min, quant_max
        saved = (
            b.reshape(b.cast(new, old.dtype), b.Shape(old))
            for new, old in ((step, scale), (zero, zero_point))
        )
        return [fake_quantize(b, x, *grid), is_in_range(b, x, *grid), *saved]

    y, mask, *parameters = b.branch(
        is_on(b, fake_quant_on), rounded, lambda: [x, b.full_like(x, True, DType.BOOL), scale, zero_point]
    )
    return y, mask, least, most, *parameters


def _parameters(
    b: OnnxBuilder, least: Value, most: Value, *, low: int, high: int, is_symmetric: bool
) -> tuple[Value, Value]:
    """The step and the zero point that spread the levels over a range, once that includes 0."""
    below, above = b.Max(-least, 0), b.Max(most, 0)
    is_centred, count = (below > 0) & (above > 0), high - low
    if is_symmetric:
        downward, upward = count // 2 + 1, count // 2
        unit = b.Max(below / downward, above / upward)
        below, above = b.Where(is_centred, unit * downward, below), b.Where(is_centred, unit * upward, above)
    below, above = b.cast(below, DType.F64), b.cast(above, DType.F64)
    step = b.cast((below + above) / count, DType.F32)
    step = b.Where(b.Equal(1 / step, math.inf), _STEP_OF_NO_RANGE, step)
    # Of the two ends, that with the smaller numbers places the zero point more exactly.
    below, above = (end / b.cast(step, DType.F64) for end in (below, above))
    zero = b.Where(below + abs(low) < above + abs(high), below + low, high - above)
    if is_symmetric:
        zero = b.Where((below > 0) & (above > 0), (low + high) / 2, zero)
    return b.Max(step, _SMALLEST_STEP), nearest_level(b, zero, low, high)
