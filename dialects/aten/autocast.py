"""Which operands autocast converts. Eager mode and TorchScript each have their own lists."""

from ...support.dtypes import DType
from .schema import named

NARROW = frozenset({DType.F16, DType.BF16})
CASTABLE = NARROW | {DType.F32}

_ALWAYS_NARROWING = named("""
    linear matmul mm bmm mv addmm addbmm baddbmm prelu
    conv_tbc convolution _convolution conv1d conv2d conv3d conv_transpose1d
""")
EAGER_NARROWING = _ALWAYS_NARROWING | named("""
    _addmm_activation linalg_vecdot scaled_dot_product_attention conv_transpose2d conv_transpose3d
""")
"""These round all their operands to the narrow type."""

SCRIPT_NARROWING = _ALWAYS_NARROWING | named("""
    addmv addr chain_matmul lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell
""")
"""These round their f32 operands to the narrow type."""
SCRIPT_WIDENING = named("""
    acos asin cosh erfinv exp expm1 gelu log log10 log1p log2 pow reciprocal rsqrt sinh softplus tan
    group_norm layer_norm native_layer_norm
    cdist cosine_similarity dist frobenius_norm logsumexp nuclear_norm pdist renorm
    binary_cross_entropy_with_logits cosine_embedding_loss hinge_embedding_loss kl_div l1_loss
    margin_ranking_loss mse_loss multi_margin_loss multilabel_margin_loss nll_loss nll_loss2d
    smooth_l1_loss soft_margin_loss triplet_margin_loss
    cumprod cumsum log_softmax prod sum
""")
"""These take their narrow operands in f32, unless the call names a dtype."""
SCRIPT_PROMOTING = named("add addcdiv addcmul atan2 bilinear cross div dot equal index_put mul sub tensordot")
"""So do these, if an operand may be f32. The dtype of one that is no constant counts as unknown."""
