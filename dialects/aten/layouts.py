"""What is known of where each operator puts its results. A test holds it to PyTorch.

Of an operator that is not here, nothing is known but what its schema says.
"""

from dataclasses import dataclass
from enum import Enum, auto

from xdsl.traits import OpTrait

from .schema import Schema, named


class Rule(Enum):
    CONTIGUOUS = auto()
    """New and contiguous, whatever the operands are."""
    ELEMENTWISE = auto()
    """New and without gaps, its axes in the order of the operands'. Each element comes from one of theirs."""
    LIKE_FIRST = auto()
    """As for an elementwise operator of the first operand alone."""
    BY_FORMAT = auto()
    """As `FOLLOWS`, and also contiguous if it has too few axes to be channels-last."""
    FOLLOWS = auto()
    """New, and contiguous if the axes of every operand lie in their own order."""
    KEEPS_STRIDES = auto()
    """A copy of the first operand, with its gaps."""
    SAME = auto()
    """The first operand itself, or else a copy."""
    RESHAPE = auto()
    """The first operand's elements in their row-major order."""
    PERMUTE = auto()
    """A view with the axes in another order."""
    PART = auto()
    """A view of some of the elements, each once."""
    SPREAD = auto()
    """A view that may show an element more than once."""
    ELEMENT = auto()
    """A tensor that a list holds."""


@dataclass(frozen=True)
class ResultLayout(OpTrait):
    rule: Rule


# quantize_per_tensor has no rule: it also ends the quantized kernels, of which some give channels-last.
# Nor have the per-channel ops, whose strides follow those of an expanded operand.
_OPERATORS = {
    Rule.CONTIGUOUS: """
        arange empty eye full linspace logspace ones rand randint randn randperm range scalar_tensor tensor
        zeros new_empty new_full new_ones new_zeros prim.NumToTensor _dim_arange _shape_as_tensor
        bartlett_window blackman_window hamming_window hann_window kaiser_window fft_fftfreq fft_rfftfreq
        all amax amin any argmax argmin mean prod sum
        addbmm addmm baddbmm bmm linear matmul mm
        embedding gather index_select masked_fill masked_select one_hot repeat tile
        layer_norm native_layer_norm log_softmax softmax _log_softmax _softmax
        aten.pow.Scalar aten.float_power.Scalar
    """,
    Rule.ELEMENTWISE: """
        abs absolute add addcdiv addcmul ceil clamp clamp_max clamp_min clip copysign deg2rad div divide
        fix float_power floor floor_divide fmax fmin fmod frac frexp gcd heaviside hypot lcm lerp maximum
        minimum mul multiply nan_to_num neg negative nextafter pow rad2deg reciprocal remainder round rsqrt
        rsub sgn sign signbit sqrt square sub subtract true_divide trunc complex polar
        aten.where.self aten.where.Scalar aten.where.ScalarSelf aten.where.ScalarOther
        acos acosh arccos arccosh arcsin arcsinh arctan arctan2 arctanh asin asinh atan atan2 atanh cos cosh
        exp exp2 expm1 log log10 log1p log2 logaddexp logaddexp2 logit sin sinc sinh tan tanh xlogy
        digamma erf erfc erfinv i0 igamma igammac lgamma polygamma
        eq ge greater greater_equal gt le less less_equal lt ne not_equal isneginf isposinf isnan
        __and__ __lshift__ __or__ __rshift__ __xor__ bitwise_and bitwise_left_shift bitwise_not bitwise_or
        bitwise_right_shift bitwise_xor logical_and logical_not logical_or logical_xor
        celu elu gelu hardshrink hardsigmoid hardswish hardtanh leaky_relu mish relu relu6 selu sigmoid silu
        softplus softshrink threshold
        special_bessel_j0 special_bessel_j1 special_bessel_y0 special_bessel_y1 special_digamma special_entr
        special_erf special_erfc special_erfcx special_erfinv special_exp2 special_expit special_expm1
        special_gammainc special_gammaincc special_gammaln special_i0 special_i0e special_i1 special_i1e
        special_log1p special_log_ndtr special_logit special_ndtri special_polygamma special_psi special_round
        special_sinc special_xlog1py special_xlogy special_zeta special_spherical_bessel_j0
        special_modified_bessel_i0 special_modified_bessel_i1 special_modified_bessel_k0
        special_modified_bessel_k1 special_scaled_modified_bessel_k0 special_scaled_modified_bessel_k1
        special_chebyshev_polynomial_t special_chebyshev_polynomial_u special_chebyshev_polynomial_v
        special_chebyshev_polynomial_w special_hermite_polynomial_h special_hermite_polynomial_he
        special_laguerre_polynomial_l special_legendre_polynomial_p special_shifted_chebyshev_polynomial_t
        special_shifted_chebyshev_polynomial_u special_shifted_chebyshev_polynomial_v
        special_shifted_chebyshev_polynomial_w aten.max.other aten.min.other
    """,
    Rule.LIKE_FIRST: """
        clone _to_copy empty_like full_like ones_like rand_like randint_like randn_like
        zeros_like
    """,
    Rule.BY_FORMAT: "cat concat concatenate constant_pad_nd pad stack",
    Rule.FOLLOWS: """
        aminmax count_nonzero dist logsumexp max median min mode nanmean nanmedian nansum norm std std_mean
        trace var var_mean linalg_vector_norm linalg_norm
        frobenius_norm special_logsumexp cummax cummin cumprod cumsum logcumsumexp cumulative_trapezoid diff
        trapezoid trapz argsort kthvalue msort sort topk bincount bucketize histc isin searchsorted
        angle isclose isfinite isinf isreal ldexp mvlgamma special_multigammaln special_ndtr
        addmv addr bilinear cdist cross dot ger inner kron linalg_cross linalg_matmul linalg_vecdot mv outer
        pairwise_distance pdist tensordot vdot cosine_similarity det logdet _cdist_forward _euclidean_dist
        _pdist_forward _trilinear
        block_diag column_stack combinations diag diag_embed diagflat dstack flip fliplr flipud hstack
        repeat_interleave roll row_stack tril tril_indices triu triu_indices vstack _chunk_cat
        index index_add index_copy index_fill index_put index_reduce masked_scatter put scatter scatter_add
        scatter_reduce segment_reduce take take_along_dim nonzero_static _unsafe_index _unsafe_masked_index
        fill zero lift_fresh_copy embedding_bag _embedding_bag_forward_only
        alias_copy as_strided_copy diagonal_copy expand_copy narrow_copy permute_copy select_copy slice_copy
        split_with_sizes_copy squeeze_copy t_copy transpose_copy unbind_copy unfold_copy unsqueeze_copy
        view_copy
        conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution _convolution
        _convolution_mode im2col col2im channel_shuffle pixel_shuffle pixel_unshuffle
        adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool1d adaptive_max_pool2d
        adaptive_max_pool3d _adaptive_avg_pool2d _adaptive_avg_pool3d avg_pool1d avg_pool2d avg_pool3d
        fractional_max_pool2d fractional_max_pool3d max_pool1d max_pool1d_with_indices max_pool2d
        max_pool2d_with_indices max_pool3d max_pool3d_with_indices max_unpool2d max_unpool3d
        reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d replication_pad2d
        replication_pad3d _pad_circular
        __interpolate upsample_bicubic2d upsample_bilinear2d upsample_linear1d upsample_nearest1d
        upsample_nearest2d upsample_nearest3d upsample_trilinear3d _upsample_bicubic2d_aa
        _upsample_bilinear2d_aa _upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d
        affine_grid_generator grid_sampler grid_sampler_2d grid_sampler_3d
        batch_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_functional
        _native_batch_norm_legit_no_training _batch_norm_with_update group_norm native_group_norm
        instance_norm rms_norm _fused_rms_norm renorm _weight_norm
        glu log_sigmoid log_sigmoid_forward prelu _prelu_kernel rrelu special_log_softmax special_softmax
        _safe_softmax gru_cell lstm_cell rnn_relu_cell rnn_tanh_cell
        binary_cross_entropy binary_cross_entropy_with_logits cosine_embedding_loss cross_entropy_loss
        ctc_loss hinge_embedding_loss huber_loss kl_div l1_loss margin_ranking_loss mse_loss
        multi_margin_loss multilabel_margin_loss nll_loss nll_loss2d nll_loss_nd poisson_nll_loss
        smooth_l1_loss soft_margin_loss triplet_margin_loss
        bernoulli multinomial native_dropout normal
        quantized_decomposed.dequantize_per_tensor
        quantized_decomposed.quantize_per_token quantized_decomposed.dequantize_per_token
        fake_quantize_per_channel_affine fake_quantize_per_tensor_affine
    """,
    Rule.KEEPS_STRIDES: "as_strided_scatter copy diagonal_scatter select_scatter slice_scatter",
    Rule.SAME: """
        alias detach lift lift_fresh prim.data cpu cuda positive resolve_conj resolve_neg
        contiguous to type_as as_tensor dropout feature_dropout alpha_dropout feature_alpha_dropout
    """,
    Rule.RESHAPE: """
        view view_as _unsafe_view squeeze unsqueeze unflatten atleast_1d atleast_2d atleast_3d
        reshape reshape_as flatten ravel
    """,
    Rule.PERMUTE: "permute transpose swapaxes swapdims t numpy_T mT matrix_H mH adjoint movedim moveaxis",
    Rule.PART: """
        select slice narrow diagonal linalg_diagonal split split_with_sizes chunk unbind tensor_split hsplit
        vsplit dsplit unsafe_split unsafe_split_with_sizes unsafe_chunk
    """,
    Rule.SPREAD: "expand expand_as broadcast_to unfold as_strided",
    Rule.ELEMENT: "aten.__getitem__.t",
}
RULES = {name: rule for rule, names in _OPERATORS.items() for name in named(names)}
"""By the name of one overload, or of all."""
MAY_COPY = named("reshape reshape_as flatten")
WINDOWS = named("unfold as_strided")
"""Their elements may overlap in any way."""
GIVEN_STRIDES = named("empty_strided new_empty_strided _reshape_alias")
READING_LAYOUT = named("""
    as_strided as_strided_copy as_strided_scatter _reshape_alias _reshape_alias_copy is_contiguous
    sym_is_contiguous stride sym_stride storage_offset sym_storage_offset is_set_to
""")
"""Their results depend on how an operand lies in memory."""
MEMBERWISE = named("broadcast_tensors meshgrid atleast_1d atleast_2d atleast_3d")
"""Each tensor that they give views the one at the same position in their list."""
CONTIGUOUS_FORMAT, PRESERVE_FORMAT = 0, 1
CHANNELS_LAST_FORMATS = {4: 2, 5: 3}
"""By rank."""
QUESTIONS = (
    "aten.is_contiguous",
    "aten.is_contiguous.memory_format",
    "aten.stride.int",
    "aten.storage_offset",
)
"""All that `specialize` leaves of the questions about a layout."""


def rule_of(schema: Schema) -> Rule | None:
    return RULES.get(schema.op_name) or RULES.get(schema.base_name)
