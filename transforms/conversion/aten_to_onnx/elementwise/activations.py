"""The activation functions that ONNX has, and softmax."""

from .....dialects.onnx.builder import Scalar, Value
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ....decompositions.pieces import EXACT_SOFTPLUS
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..numerics import Unary, in_f32, lower_table, scaled
from .comparison import clamp

# ONNX holds an activation's parameters as f32 attributes, so f64 often goes by the decomposition.


@lowers("aten.hardtanh")
def hardtanh(b: OnnxBuilder, x: Value, min_val: Scalar, max_val: Scalar) -> Value:
    return clamp(b, x, b.cast(min_val, x.dtype), b.cast(max_val, x.dtype))


@lowers("aten.hardsigmoid")
def hardsigmoid(b: OnnxBuilder, x: Value) -> Value:
    return (
        b.decomposed("aten.hardsigmoid", x)
        if x.dtype is DType.F64
        else b.HardSigmoid(x, alpha=1 / 6, beta=0.5)
    )


@lowers("aten.elu")
def elu(b: OnnxBuilder, x: Value, alpha: float, scale: float = 1, input_scale: float = 1) -> Value:
    if x.dtype is DType.F64 or input_scale != 1:
        return b.decomposed("aten.elu", x, alpha, scale, input_scale)
    return b.Elu(x, alpha=alpha) if scale == 1 else b.Selu(x, alpha=alpha, gamma=scale)


@lowers("aten.celu")
def celu(b: OnnxBuilder, x: Value, alpha: float) -> Value:
    return (
        b.Celu(x, alpha=alpha) if x.dtype is DType.F32 and alpha > 0 else b.decomposed("aten.celu", x, alpha)
    )


_PLAIN: dict[str, Unary] = {
    "relu": lambda b, x: b.Relu(x),
    "mish": lambda b, x: b.Mish(x),
    "hardswish": lambda b, x: b.HardSwish(x),
}
lower_table(_PLAIN)


@lowers("aten.gelu")
def gelu(b: OnnxBuilder, x: Value, approximate: str) -> Value:
    if approximate not in ("none", "tanh"):
        raise invalid(f"there is no approximation {approximate!r}")
    return b.Gelu(x, approximate=None if approximate == "none" else approximate)


@lowers("aten.leaky_relu")
def leaky_relu(b: OnnxBuilder, x: Value, negative_slope: Scalar) -> Value:
    if x.dtype is DType.F64 or isinstance(negative_slope, Value):
        return b.decomposed("aten.leaky_relu", x, negative_slope)
    return b.LeakyRelu(x, alpha=negative_slope)


@lowers("aten._prelu_kernel")
def prelu_broadcast(b: OnnxBuilder, x: Value, weight: Value) -> Value:
    missing = 0 if x.facts.shape is None else len(weight.facts.shape or ()) - x.rank  # PRelu adds no axes.
    return b.PRelu(b.unsqueeze(x, range(missing)), weight)


@lowers("aten.softplus")
@in_f32
def softplus_with_threshold(b: OnnxBuilder, x: Value, beta: float, threshold: float) -> Value:
    steep = scaled(b, x, beta)
    smooth = b.Softplus(steep) if beta == 1 else b.Softplus(steep) / beta
    if threshold >= (
        20 if x.dtype is DType.F32 else EXACT_SOFTPLUS
    ):  # From there on, the two sides are equal.
        return smooth
    return b.Where(steep > threshold, x, smooth)


def _register_softmax(name: str, op_type: str) -> None:
    @lowers(f"aten.{name}.int", f"aten.special_{name}", f"aten._{name}")
    def softmax(
        b: OnnxBuilder, x: Value, dim: int, *, dtype: DType | None = None, half_to_float: bool = False
    ) -> Value:
        x = b.cast(x, DType.F32 if half_to_float else dtype or x.dtype)  # The input, not the result.
        if not x.dtype.is_float:
            raise invalid(f"PyTorch has no softmax of {x.dtype}")
        if x.facts.shape == ():  # ONNX needs an axis to normalise over.
            return b.squeeze(b.one(op_type, b.unsqueeze(x, [0]), axis=0), [0])
        return b.one(op_type, x, axis=dim)


_register_softmax("softmax", "Softmax")
_register_softmax("log_softmax", "LogSoftmax")
