"""Dropout. It vanishes unless the model asks for it at inference too, as Monte Carlo dropout does."""

from collections.abc import Sequence

from .....dialects.onnx.builder import Scalar, Size, Value
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers

_SELU_SATURATION = -1.7580993408473766


def _kept(b: OnnxBuilder, shape: Sequence[Size], p: float) -> Value:
    return b.RandomUniformLike(b.full(shape, 0, DType.F32)) >= p


def _register(name: str, whole_channels: bool, alpha: bool) -> None:
    @lowers(name)
    def dropout(b: OnnxBuilder, x: Value, p: Scalar, train: bool) -> Value:
        if not train or _probability(p) == 0:
            return x
        p, shape = _probability(p), b.sizes(x)
        if p == 1:
            return x * 0
        kept = _kept(b, [*shape[:2], *[1] * (x.rank - 2)] if whole_channels else shape, p)
        if not alpha:
            return x * (b.cast(kept, x.dtype) / (1 - p))
        # Dropped elements saturate, and an affine map restores the mean and the variance.
        gain = ((1 - p) * (1 + p * _SELU_SATURATION**2)) ** -0.5
        return (b.Where(kept, x, _SELU_SATURATION) - p * _SELU_SATURATION) * gain


def _probability(p: Scalar) -> float:
    if isinstance(p, Value) or not 0 <= p <= 1:
        raise CompileError("the probability of dropout must be a known number from 0 to 1")
    return p


_register("aten.dropout", whole_channels=False, alpha=False)
_register("aten.feature_dropout", whole_channels=True, alpha=False)
_register("aten.alpha_dropout", whole_channels=False, alpha=True)
_register("aten.feature_alpha_dropout", whole_channels=True, alpha=True)


@lowers("aten.native_dropout")
def native_dropout(b: OnnxBuilder, x: Value, p: float, train: bool | None) -> tuple[Value, Value]:
    if train is False or _probability(p) == 0:
        return x, b.full_like(x, True, DType.BOOL)
    kept = _kept(b, b.sizes(x), p)
    return x * (b.cast(kept, x.dtype) * (0 if p == 1 else 1 / (1 - p))), kept
