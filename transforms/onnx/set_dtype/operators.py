"""What each operator does to the numbers that it gets. One that is in no list here is never narrowed."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


JOIN = "(join)"
"""Stands for where values meet: in a result of a branch, around a loop, or in a sequence."""
PORT = "(port)"
"""Stands for an input or an output."""

LOOKUPS = _names("Gather GatherElements GatherND")
MOVES = LOOKUPS | _names(
    f"""{JOIN} Identity Cast CastLike Reshape Flatten Squeeze Unsqueeze Transpose Slice Split Concat Expand
    Tile Pad Where Trilu Compress DepthToSpace SpaceToDepth CenterCropPad ReverseSequence ScatterElements
    ScatterND Scatter TensorScatter OneHot ConstantOfShape MaxPool GlobalMaxPool MaxUnpool ReduceMax ReduceMin
    TopK"""
)
"""Each element of their results is one of their operands'."""

RECURRENT = _names("LSTM GRU RNN")
PRODUCTS = RECURRENT | _names("MatMul Gemm Einsum Conv ConvTranspose Attention")
"""They gain most from a narrow type, and runtimes add their terms in a wider one."""

SQUASHING = _names("Sigmoid Tanh HardSigmoid Erf Softsign Sign")
ACTIVATIONS = _names("Relu LeakyRelu PRelu Elu Selu Celu Gelu HardSwish Swish ThresholdedRelu")
TERMS = _names("Add Sub Sum")
ARITHMETIC = TERMS | _names("Mul Div Neg Abs Min Max Clip")
BLENDS = _names("Resize Upsample AveragePool")
DECISIONS = _names("Equal Less LessOrEqual Greater GreaterOrEqual ArgMax ArgMin IsNaN IsInf NonZero")

FOLLOWING = MOVES | SQUASHING | ACTIVATIONS | ARITHMETIC | BLENDS | DECISIONS
"""They are safe in a narrow type if their operands are, but not worth a cast."""

BOUNDED = SQUASHING | RECURRENT | _names("Softmax Hardmax Sin Cos LpNormalization Bernoulli EyeLike")
"""Their results lie between -1 and 1."""
NORMS = _names(
    """LayerNormalization RMSNormalization BatchNormalization InstanceNormalization GroupNormalization
    MeanVarianceNormalization"""
)
MEANS = _names("ReduceMean GlobalAveragePool GridSample RoiAlign RotaryEmbedding Dropout")
"""They are computed wide, but their results are like their first operand."""
SUMS = _names("ReduceSum ReduceL1 CumSum")
GROWING = _names("Exp Expm1 Sinh Cosh Pow ReduceSumSquare ReduceProd CumProd Det")
"""Their results can leave the range of f16 for ordinary operands."""
SHRINKING = _names("Sqrt Log Log1p ReduceLogSum Asinh Acosh Atan")
"""They undo that."""

EXACT = _names(
    """Floor Ceil Round Mod Sin Cos Tan Range AffineGrid NonMaxSuppression DequantizeLinear QLinearConv
    QLinearMatMul"""
)
"""They take positions, angles or scales, which need all their digits."""
EXACT_OPERANDS = {
    **dict.fromkeys(["GridSample", "RoiAlign", "MaxRoiPool", "Upsample", "QuantizeLinear"], (1,)),
    **{"Resize": (1, 2), "DeformConv": (2,), "OneHot": (0, 1)},
}
"""The same for single operands."""

TYPE_ATTRIBUTES = {
    **dict.fromkeys(["RandomNormal", "RandomUniform", "RandomNormalLike", "RandomUniformLike"], "dtype"),
    **dict.fromkeys(["Bernoulli", "EyeLike", "SequenceEmpty"], "dtype"),
    **dict.fromkeys(["HannWindow", "HammingWindow", "BlackmanWindow", "MelWeightMatrix"], "output_datatype"),
    "Cast": "to",
}
"""The attribute that names the element type of the result."""
MEASURES = _names("Shape Size SequenceLength OptionalHasElement RandomNormalLike RandomUniformLike EyeLike")
"""They do not look at the elements of their operand."""
