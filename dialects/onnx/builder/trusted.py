"""Where ONNX's shape inference is known to give the shape that a runtime gives. Elsewhere it is ignored.

It differs for pooling with `ceil_mode`, for Resize and Einsum, and in corner cases of several others.
"""

from collections.abc import Callable, Sequence

from .facts import Facts
from .shapes import RULES, Attributes, may_wrap_around

_ALWAYS = frozenset(
    """
    Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Cast CastLike Ceil Celu Clip Cos Cosh Dropout Elu Erf Exp
    Expm1 Floor Gelu HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log Log1p Mish Neg Not Reciprocal
    Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu

    Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less LessOrEqual Max
    Mean Min Mod Mul Or Pow Sub Sum Where Xor

    ArgMax ArgMin CumProd CumSum Hardmax LogCumSumExp LogSoftmax ReduceL1 ReduceL2 ReduceLogSum
    ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Softmax TopK Unique

    BatchNormalization GroupNormalization InstanceNormalization LRN LayerNormalization LpNormalization
    MeanVarianceNormalization RMSNormalization NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss

    CenterCropPad Compress Concat ConstantOfShape DepthToSpace Expand EyeLike Flatten Gather GatherElements
    GatherND OneHot Pad Reshape ReverseSequence Scatter ScatterElements ScatterND Shape Size SpaceToDepth
    Split TensorScatter Tile Transpose Trilu Unsqueeze

    AffineGrid Attention Col2Im Conv ConvInteger DeformConv Det GRU Gemm GlobalAveragePool GlobalLpPool
    GlobalMaxPool GridSample LSTM MatMul MatMulInteger MaxRoiPool MaxUnpool NonMaxSuppression QLinearConv
    QLinearMatMul RNN RoiAlign RotaryEmbedding

    BlackmanWindow DFT HammingWindow HannWindow MelWeightMatrix STFT
    DequantizeLinear DynamicQuantizeLinear QuantizeLinear
    Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike
    ConcatFromSequence SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert SequenceLength
    """.split()  # noqa: SIM905
)


def _has_axes(_: Attributes, _x: Facts, axes: Facts | None = None) -> bool:
    """ONNX Runtime takes an empty list of axes for all of them."""
    return axes is None or bool(axes.elements)


def _has_plain_bounds(_: Attributes, _x: Facts, *bounds: Facts | None) -> bool:
    ends, steps = (*bounds, None, None, None, None)[1:4:2]
    return not (ends and steps) or not any(map(may_wrap_around, ends.elements or (), steps.elements or ()))


def _counts_exactly(_: Attributes, *numbers: Facts) -> bool:
    return all(x.dtype.is_integer or (x.array is not None and (x.array % 1 == 0).all()) for x in numbers)


def _has_an_axis(_: Attributes, x: Facts) -> bool:
    return x.shape != ()


def _keeps_its_axis(attributes: Attributes, _x: Facts, lengths: Facts | None = None) -> bool:
    return lengths is None or attributes.get("keepdims", 1) == 1


_WHERE: dict[str, Callable[..., bool]] = {
    "NonZero": _has_an_axis,
    "Range": _counts_exactly,
    "Slice": _has_plain_bounds,
    "SplitToSequence": _keeps_its_axis,
    "Squeeze": _has_axes,
}


def is_known(op_type: str) -> bool:
    """Whether we may learn anything of the operator's shapes, from ONNX or from a rule of ours."""
    return op_type in _ALWAYS or op_type in _WHERE or op_type in RULES


def is_trusted(op_type: str, attributes: Attributes, inputs: Sequence[Facts | None]) -> bool:
    return op_type in _ALWAYS or (op_type in _WHERE and _WHERE[op_type](attributes, *inputs))
