"""Every decomposition against PyTorch, through `decompose` and then ONNX."""

import runpy
from math import inf, nan
from pathlib import Path

import torch

from support.decomposing import First, decomposed, in_floats, overloads_for
from support.edge_values import EDGES, HOLES, pairs
from support.harness import bools, f32, i64, reseed
from torchdown.transforms.decompositions.table import decomposed_names

reseed()
X, Y, ROW, POINT, EMPTY = f32(5, 7), f32(5, 7), f32(7), f32(), f32(0, 3)
CUBE, IMAGE, VOLUME = f32(2, 5, 4), f32(2, 4, 5, 7), f32(1, 2, 3, 5, 4)
WHOLE, MASK, SMALL = i64(5, 7), bools(5, 7), f32(4, 6)
FINITE = EDGES[EDGES.isfinite()]
INTEGERS = [(i64(4),), (i64(4).to(torch.int8),)]
UNARY = [*in_floats(EDGES), (POINT,), (EMPTY,)]
BINARY = [*in_floats(*pairs(EDGES)), (POINT, f32(3)), (EMPTY, f32(3))]
SHAPED = [(X,), (CUBE.half(),), (MASK,), (EMPTY,)]
ANY_RANK = [(POINT,), (ROW,), *SHAPED]

test_activations = decomposed(
    {
        "relu6 hardsigmoid hardswish selu silu mish log_sigmoid hardshrink softshrink": UNARY,
        "hardtanh": [*in_floats(EDGES, -0.5, 2), (i64(6), -2, 3)],
        "elu": [*UNARY, (EDGES, 0.3, 1.5, 2.0)],
        "celu leaky_relu": [*UNARY, (EDGES, -0.3), (EDGES.double(), 0.1)],
        "gelu": [*in_floats(FINITE), *in_floats(FINITE, {"approximate": "tanh"}), (POINT,), (EMPTY,)],
        "softplus": [*UNARY, (EDGES, 2, 3)],
        "log_sigmoid_forward": [(EDGES,)],
        "prelu": [*in_floats(CUBE, f32(5)), (POINT, f32(1)), (EDGES, POINT)],
        "_prelu_kernel": [(X, ROW)],
        "rrelu": [(EDGES, 0.1, 0.3), (EDGES, 0.25, 0.25, True)],
        "rrelu_with_noise_functional": [(X, Y, 0.1, 0.3)],
        "threshold": [*in_floats(EDGES, 0.5, -2), (i64(6), 1, 7)],
        "glu": [*in_floats(f32(5, 4)), (SMALL, 0), (f32(0, 2),)],
        "softmax log_softmax special_softmax special_log_softmax _safe_softmax": [
            *in_floats(X * 50, 0),
            *((x, -1) for x in (HOLES, POINT, EMPTY, EMPTY.T)),
        ],
        "softmax log_softmax": [(i64(3, 4), 1, torch.float64)],
        "_softmax _log_softmax": [(X, 1, False)],
        "dropout feature_dropout alpha_dropout feature_alpha_dropout": [
            (CUBE, *how) for how in ((0.5, False), (0.0, True), (1.0, True), (1e-12, True))
        ],
    }
)

test_arithmetic = decomposed(
    {
        "frac exp2 special_exp2 deg2rad rad2deg special_entr special_ndtr logit special_logit": UNARY,
        "sinc special_sinc": [*in_floats(FINITE), *INTEGERS],
        "exp2 deg2rad rad2deg special_ndtr": INTEGERS,
        "square isfinite isreal isposinf isneginf nan_to_num": [*UNARY, *INTEGERS, (bools(4),)],
        "round special_round": [(x, {"decimals": n}) for x in (EDGES * 7, FINITE.half()) for n in (-1, 0, 2)],
        "nan_to_num": [(EDGES, 1.0, 2.0, -3.0)],
        "logit": in_floats(EDGES, 0.125),
        "hypot logaddexp logaddexp2 xlogy special_xlogy special_xlog1py fmax fmin heaviside isclose": BINARY,
        "xlogy special_xlogy special_xlog1py float_power": [(2.0, EDGES), (EDGES, 2), (i64(4), i64(4))],
        "fmax fmin heaviside isclose": [(i64(6), i64(6)), (bools(6), bools(6))],
        "isclose allclose": [(X, X + 1e-3, 1e-2, 1e-2), (HOLES, HOLES, 0.0, 0.0, True), (X, Y)],
        "ldexp": in_floats(EDGES, i64(16)),
        "rsub": [*in_floats(X, ROW, {"alpha": 2}), (WHOLE, 1.5), (X.half(), 3, 2)],
        "floor_divide": [(X, Y), (WHOLE, -3), (WHOLE, 0.5)],
        "remainder": [(7, i64(4, low=1)), (-2.5, f32(4))],
        "bitwise_and bitwise_or bitwise_xor": [(6, i64(4).int()), (True, bools(4))],
        "addcmul addcdiv": [*in_floats(X, ROW, Y + 9, {"value": 0.5}), (POINT, POINT, POINT)],
        "addcmul": [(WHOLE, WHOLE, WHOLE, {"value": 2})],
        "lerp": [*in_floats(X, Y, ROW), (X, Y, 0.25), (X, Y, 1.0)],
        "clamp_max clamp_min clip": [(EDGES, 0.5), pairs(EDGES), (i64(6), 0.5)],
        "where": [(MASK, 1, 2.5), (MASK, X.half(), 1), (MASK, -inf, WHOLE), (MASK,), (POINT,)],
        "masked_fill": [*in_floats(X, MASK, -inf), (WHOLE, bools(7), 2.5), (X, MASK, POINT.double())],
    }
)

test_aliases = decomposed(
    {
        "absolute negative positive fix sgn arcsin arccos arctan arcsinh arccosh arctanh": [
            (FINITE,),
            *INTEGERS,
        ],
        "special_erf special_expit special_expm1 special_log1p argwhere": [(EDGES,), *INTEGERS],
        "detach detach_copy alias_copy lift lift_fresh lift_fresh_copy resolve_conj resolve_neg numel": [
            (X,)
        ],
        "divide true_divide multiply subtract arctan2 max min": [(X, ROW), (WHOLE, ROW.half())],
        "divide true_divide multiply subtract": [(WHOLE, 2.5)],
        "divide": [(WHOLE, other, {"rounding_mode": "floor"}) for other in (3, i64(7, low=1))],
        "greater greater_equal less less_equal not_equal": [pairs(EDGES), (i64(9), 2)],
        "__and__ __or__ __xor__": [(MASK, bools(7)), (WHOLE, 6)],
        "_is_all_true _is_any_true": [(MASK,)],
        "_unsafe_index index": [(X, [i64(3, low=0, high=5)])],
        "_unsafe_index_put index_put": [(X, [torch.tensor([3, 0])], ROW, True)],
        "as_strided_copy": [(SMALL, [3, 2], [2, 5], 1)],
        "diagonal_copy linalg_diagonal": [(CUBE,)],
        "permute_copy": [(CUBE, [2, 0, 1])],
        "select_copy slice_copy": [(X, 1, 2)],
        "unsqueeze_copy squeeze_copy size": [(f32(5, 1), 1)],
        "squeeze_copy": [(f32(3, 1), [1])],
        "expand_copy broadcast_to": [(ROW, [3, -1])],
        "view_copy": [(SMALL, torch.float32)],
        "concat concatenate": [([X, WHOLE], 1)],
        "cdist": [(X, Y), (X, Y, 1.0)],
        "pdist": [(SMALL,)],
        "adaptive_avg_pool2d": [(IMAGE, [2, 3])],
        "adaptive_avg_pool3d": [(VOLUME, [1, 1, 1])],
    },
    keep=("view",),
)

test_numbers = decomposed(
    {
        "to": [
            *((X * 9, dtype) for dtype in (torch.int32, torch.float32, torch.bool)),
            *((X, *rest) for rest in ((), ("cpu", torch.half), (WHOLE,), ({"dtype": torch.double},))),
        ],
        "type_as": [(WHOLE, ROW.half())],
        "contiguous cpu as_tensor to_dense prim.data zero _shape_as_tensor size sym_size": [(X,), (POINT,)],
        "len": [(X,)],
        "fill": [(X, torch.tensor(3))],
        "zeros ones": [([2, 3],), ([], {"dtype": torch.int8})],
        "zeros_like ones_like": [*ANY_RANK, (X, {"dtype": torch.bool})],
        "new_zeros new_ones": [(WHOLE, [2]), (X, [2, 0], {"dtype": torch.half})],
        "new_full": [(WHOLE, [2], 2.5), (X.double(), [], 0.1)],
        "empty_like": [(EMPTY,)],
        "new_empty": [(WHOLE, [0, 2])],
        "new_empty_strided": [(WHOLE, [0, 2], [2, 1])],
        "empty_permuted": [([0, 2], [1, 0])],
        "arange": [(4,), (2.5,), (1, 4), (0.5, 3, {"dtype": torch.double})],
        "linspace logspace": [
            *((start, end, 6) for start in (-1, torch.tensor(0.5)) for end in (2.5, torch.tensor(3))),
            *(
                (0, 3, steps, {"dtype": dtype})
                for steps, dtype in ((0, torch.half), (1, torch.long), (4, torch.double))
            ),
        ],
        "rand_like randn_like": [(EMPTY,), (EMPTY, {"dtype": torch.half})],
        "uniform": [(X, 2.0, 2.0)],
        "_dim_arange": [(X, 1)],
        "one_hot": [(WHOLE.abs(),), (WHOLE.abs(), 12), (torch.tensor(1), 3)],
        "prim.NumToTensor": [(3,), (0.1,), (True,)],
        "tensor as_tensor": [
            (True,),
            (3,),
            ([[1, 2], [3, 4]],),
            ([2],),
            ([0.1, 2.0], {"dtype": torch.double}),
        ],
        "tensor": [(0.5,)],
        "as_tensor": [(0.5, {"dtype": torch.half})],
        "item Int Float Bool is_nonzero": [(torch.tensor(x),) for x in (-2.5, [0], True)],
        "ScalarImplicit IntImplicit": [(torch.tensor(3),)],
        "FloatImplicit": [(POINT,)],
    }
)

test_views = decomposed(
    {
        "reshape _reshape_copy _unsafe_view view_copy": [(X, [-1]), (POINT, [1, 1]), (EMPTY, [3, 0])],
        "view_as reshape_as": [(X, Y.T), (POINT, f32(1))],
        "flatten ravel numpy_T atleast_1d atleast_2d atleast_3d": ANY_RANK,
        "atleast_1d atleast_2d atleast_3d broadcast_tensors": [([POINT, ROW, MASK],), ([f32(5, 1), ROW],)],
        "flatten": [(IMAGE, 1, 2), (IMAGE, 2, 2), (f32(0, 2, 3), 1)],
        "unflatten": [(CUBE, -1, [2, -1]), (EMPTY, 1, [-1, 1])],
        "squeeze squeeze_copy": [(f32(1, 3, 1),), (POINT,), (SMALL,)],
        "expand_as": [(ROW, X), (POINT, EMPTY), (X, Y)],
        "meshgrid": [([ROW, f32(5), POINT],), ([ROW, f32(2)], {"indexing": "xy"})],
        "narrow narrow_copy": [(X, 1, 2, 3), (X, 0, -2, 2), (X, 0, 1, 0)],
        "narrow": [(X, 1, torch.tensor(-3), 2)],
        "transpose transpose_copy swapaxes swapdims movedim moveaxis": [(CUBE, 0, -1), (POINT, 0, -1)],
        "movedim moveaxis": [(IMAGE, [0, 1], [-1, 1])],
        "t t_copy mT mH adjoint matrix_H": [(X,), (POINT,), (EMPTY,)],
        "pixel_shuffle": [(IMAGE, 2), (i64(8, 2, 3), 2)],
        "pixel_unshuffle": [(f32(5, 1, 4, 6), 2), (f32(0, 4, 6), 2)],
        "channel_shuffle native_channel_shuffle": [(IMAGE, 2)],
    }
)

test_joining = decomposed(
    {
        "stack": [([X, WHOLE], -1), ([POINT, POINT],), ([EMPTY],)],
        "hstack vstack row_stack dstack column_stack block_diag": [([X, WHOLE],), ([ROW, ROW],), ([POINT],)],
        "cartesian_prod": [([ROW],), ([ROW, f32(2)],)],
        "_chunk_cat": [([CUBE, f32(2, 7)], 1, 3)],
        "split split_copy unsafe_split chunk unsafe_chunk": [(f32(5, 6), 4, 1), (EMPTY, 2), (SMALL, 2)],
        "split split_with_sizes_copy unsafe_split_with_sizes": [(CUBE, [1, 3], 2)],
        "unbind unbind_copy": [(CUBE, -1), (i64(2),)],
        "tensor_split": [(X, 3), (X, [2, 1, 9], 1)],
        "vsplit hsplit dsplit": [(f32(2, 4, 6), 2), (CUBE, [1])],
        "hsplit": [(ROW, [3])],
        "pad": [(CUBE, [1, 2], mode) for mode in ("constant", "reflect", "replicate", "circular")],
        "_pad_enum": [(IMAGE, [2, -1, 0, 1], mode) for mode in range(4)],
        "replication_pad1d _pad_circular": [(X, [2, 0]), (WHOLE, [-1, 3])],
    }
)

INDEX = torch.tensor([3, 0, 1])
test_indexing = decomposed(
    {
        "unfold unfold_copy": [(X, 0, 2, 2), (MASK, 1, 3, 1), (POINT, 0, 1, 1)],
        "tile": [(X, [2]), (ROW, [2, 0]), (POINT, [3])],
        "repeat_interleave": [(X, 2, 0), (WHOLE, 3), (X, 0, -1)],
        "roll": [(X, [2, -9], [0, 1]), (MASK, [3]), (EMPTY, [1], [0])],
        "fliplr flipud trace diag diagflat diag_embed tril triu": [(X,), (WHOLE,), (EMPTY,)],
        "diag diagflat diag_embed": [(ROW, 2), (HOLES, -1), (bools(3), 1)],
        "diag_embed": [(X, 1, 2, 0)],
        "tril triu": [(HOLES, 1), (MASK, -2), (CUBE.half(),)],
        "rot90": [(CUBE, k, [2, 1]) for k in range(-1, 3)],
        "take": [(X, WHOLE), (POINT, torch.tensor(0))],
        "take_along_dim": [(X, INDEX[None], 1), (ROW[None], WHOLE.abs() % 7, -1), (X, INDEX)],
        "masked_select": [(X, bools(7)), (POINT, MASK)],
        "nonzero_numpy": [(WHOLE,), (POINT,)],
        "index_add index_copy": [*in_floats(X, 1, INDEX, f32(5, 3)), (POINT, 0, torch.tensor(0), POINT)],
        "index_add": [(WHOLE, 0, torch.tensor([1, 1]), i64(2, 7), {"alpha": 2})],
        "index_fill": [(X, 1, INDEX, nan), (WHOLE, 0, INDEX, torch.tensor(4)), (EMPTY, 1, INDEX[1:], 1)],
        "argsort msort": [(X,), (POINT,)],
        "argsort": [(X, 0, True)],
        "put": [(X, INDEX, f32(3)), (WHOLE, INDEX * 0, i64(3), True), (POINT, torch.tensor(0), f32())],
        "index_reduce": [(X, 1, INDEX // 2, f32(5, 3), "amax"), (POINT, 0, INDEX[1:2], f32(), "prod")],
        "diagonal_scatter": [(X, f32(5)), (CUBE.half(), f32(5, 1).half(), -3, 2, 0), (MASK, bools(0), 9)],
        "eye": [(3,), (2, 4, {"dtype": torch.bool}), (0,)],
    }
)

ALONG = [*in_floats(CUBE, [1]), (CUBE, [0, -1], True), (HOLES, [1]), (POINT, [0]), (EMPTY, [0])]
test_reductions = decomposed(
    {
        "sum all count_nonzero nansum": [*ANY_RANK, (HOLES,), (WHOLE.to(torch.uint8),)],
        "max min aminmax _aminmax": [(X,), (WHOLE,), (POINT,), (HOLES,)],
        "all _aminmax count_nonzero": [(MASK, 1), (WHOLE, 0)],
        "all": [(MASK, []), (MASK, [0, 1], True)],
        "aminmax": [(X, {"dim": 0, "keepdim": True})],
        "nansum nanmean logsumexp special_logsumexp": ALONG,
        "logsumexp count_nonzero": [(WHOLE, [1])],
        "frobenius_norm": [(CUBE, [0, 1])],
        "sum_to_size": [(CUBE, [1, 4]), (SMALL, [4, 6]), (WHOLE, [])],
        "var std var_mean std_mean": [
            *in_floats(CUBE + 9, [1], {"correction": 2, "keepdim": True}),
            *((x,) for x in (X, POINT, EMPTY)),
            (CUBE, [0, 2], False),
            (EMPTY, [0], {"correction": -1}),
        ],
        "cov corrcoef": [*in_floats(SMALL), (i64(3, 9),), (f32(4),)],
        "cov": [(SMALL, {"fweights": i64(6, low=1), "aweights": f32(6).abs()})],
        "linalg_vector_norm norm": [(X, p, [1]) for p in (0, 1, 2, 3.5, -1, inf, -inf)],
        "norm": [
            *in_floats(X),
            (X, 1, {"dtype": torch.double}),
            (X, None, [0], True, {"dtype": torch.double}),
        ],
        "dist pairwise_distance cosine_similarity": [*in_floats(X, Y), (X, f32(5, 1)), (X * 0, ROW)],
        "pairwise_distance": [
            (torch.tensor([1, 5], dtype=torch.uint8), torch.tensor([4, 2], dtype=torch.uint8))
        ],
        "linalg_norm": [(X,), (CUBE, 1, [1], True), (X, "fro")],
        "renorm": in_floats(X, 2, 0, 2.5),
    },
    keep=("linalg_matrix_norm",),
)

test_differences = decomposed(
    {
        "diff": [(X,), (MASK, 2, 0), (WHOLE, 1, 1, X, Y), (X, 0), (EMPTY,)],
        "trapezoid trapz cumulative_trapezoid": [
            *in_floats(SMALL, {"dim": 0}),
            (WHOLE, ROW),
            (CUBE, f32(5), {"dim": 1}),
            (X, Y),
            (WHOLE,),
        ],
        "gradient": [
            (X,),
            (X.half(), {"dim": [1]}),
            (WHOLE, {"spacing": 0.5, "dim": [0], "edge_order": 2}),
            (X, {"spacing": [2.0, 3.0]}),
            (X, {"spacing": [2.0], "dim": [1]}),
            *((X, {"spacing": [ROW.abs().cumsum(0).double()], "dim": dim}) for dim in (1, [1])),
        ],
    }
)

FACTORS = [{}, {"beta": 0.5, "alpha": 2}]
test_products = decomposed(
    {
        "matmul linalg_matmul": [
            *((x, ROW) for x in (ROW, X, IMAGE)),
            *((x, Y.T) for x in (ROW, X, IMAGE)),
            *((x, f32(4, 7, 2)) for x in (ROW, X, f32(5, 1, 3, 7))),
            (WHOLE, WHOLE.T),
            (f32(2, 3, 0), f32(2, 0, 3)),
            (f32(0, 2, 3), f32(3, 4)),
        ],
        "mv": [(X, ROW)],
        "dot vdot inner outer ger kron": [*in_floats(ROW, f32(7)), (i64(3), i64(3))],
        "linalg_vecdot": [*in_floats(X, ROW), (ROW, ROW)],
        "inner kron": [(IMAGE, X), (POINT, X)],
        "linear": [*in_floats(IMAGE, Y, f32(5)), (ROW, Y, f32(5)), (X, Y), (X, Y, f32(5, 5)), (X, ROW)],
        "linalg_multi_dot chain_matmul": [([X, Y.T, X],)],
        "addmm": [*((f32(5), X, Y.T, how) for how in FACTORS), (HOLES[0], SMALL, SMALL.T, {"beta": 0})],
        "baddbmm addbmm": [(f32(3), CUBE, f32(2, 4, 3), how) for how in FACTORS],
        "addmv": [*((f32(5), X, ROW, how) for how in FACTORS), (f32(1), SMALL, f32(6))],
        "addr": [*((X, f32(5), ROW, how) for how in FACTORS), (WHOLE, i64(5), i64(7), {"alpha": 3})],
        "bilinear": [(X, f32(5, 2), f32(3, 7, 2), f32(3)), (ROW, f32(2), f32(3, 7, 2))],
        "cross linalg_cross": [(f32(4, 3), f32(1, 3)), (i64(3), i64(3))],
        "einsum": [
            ("ij,kj", [X, Y]),
            ("...ij,j...k->k...", [IMAGE, f32(7, 1, 4, 3)]),
            ("iji->j", [f32(3, 5, 3)]),
            ("ij,ij,j->", [WHOLE, WHOLE, i64(1)]),
            ("i,j,->ji", [ROW, f32(0), POINT]),
        ],
        "tensordot": [(IMAGE, Y.T, [2, 3], [1, 0]), (POINT, ROW, [], [])],
        "_trilinear": [(X, f32(3, 7, 2), f32(5, 2), [1, 3], [0], [1, 2], [2, 3])],
    }
)

REDUCTIONS = range(3)
CHANCES, SIGNS, LABELS, WEIGHT = (
    X.sigmoid(),
    bools(5).float() * 2 - 1,
    torch.tensor([3, 0, 1, 6, 1]),
    ROW.abs(),
)
test_losses = decomposed(
    {
        "l1_loss mse_loss smooth_l1_loss huber_loss soft_margin_loss": [
            *((X, Y, how) for how in REDUCTIONS),
            *((x, x * 2) for x in (SMALL.half(), POINT, EMPTY)),
        ],
        "smooth_l1_loss": [(SMALL, -SMALL, 0, 0.0)],
        "binary_cross_entropy": [*in_floats(CHANCES, Y.sigmoid(), WEIGHT), (MASK.float(), CHANCES, None, 0)],
        "binary_cross_entropy_with_logits": [
            *in_floats(X * 30, CHANCES, WEIGHT, WEIGHT),
            (X, Y, None, None, 0),
        ],
        "kl_div": [(X, CHANCES * MASK, 0), (X, Y, 2, {"log_target": True})],
        "poisson_nll_loss": [(CHANCES, WHOLE.abs(), log, not log, 1e-3, 0) for log in (False, True)],
        "margin_ranking_loss": [(X[:, 0], Y[:, 0], SIGNS, 0.5, 0)],
        "hinge_embedding_loss": [(X.T, SIGNS, 0.5, 0)],
        "cosine_embedding_loss": [(X, Y, SIGNS, 0.1, 0)],
        "triplet_margin_loss": [(X, Y, CHANCES), (X, Y, CHANCES, 2.0, 1.0, 1e-6, True, 0)],
        "nll_loss nll_loss_nd nll_loss_forward cross_entropy_loss": [
            *((X, LABELS, WEIGHT, how, 1) for how in REDUCTIONS),
            (ROW.half(), torch.tensor(2), None, 1, -100),
        ],
        "nll_loss2d nll_loss2d_forward": [(IMAGE, i64(2, 5, 7, low=0, high=4), None, 1, 2)],
        "cross_entropy_loss": [
            (X, target, WEIGHT, 1, -100, smoothing)
            for target in (LABELS, CHANCES)
            for smoothing in (0.2, -0.2)
        ],
        "multi_margin_loss": [(X, LABELS, 2, 0.5, WEIGHT, 0), (ROW, torch.tensor(2))],
        "multilabel_margin_loss multilabel_margin_loss_forward": [
            (X, i64(5, 7, low=-1, high=7), 0),
            (f32(3), torch.tensor([2, -1, 0]), 1),
        ],
    }
)

AFFINE, SAVED = (f32(4), f32(4)), (f32(4), f32(4).abs())
STATISTICS = [(IMAGE, *AFFINE, *SAVED, False, 0.1, 1e-5), (IMAGE.half(), None, None, *SAVED, True, 0.1, 1e-5)]
test_normalization = decomposed(
    {
        "batch_norm": [
            *in_floats(IMAGE, *AFFINE, *SAVED, False, 0.1, 1e-3, False),
            (IMAGE, None, None, None, None, True, 0.1, 1e-5, False),
            (f32(0, 4), *AFFINE, *SAVED, False, 0.1, 1e-5, False),
        ],
        "native_batch_norm _native_batch_norm_legit": STATISTICS,
        "_native_batch_norm_legit_functional": STATISTICS,  # On its own, since those write to their operands.
        "_native_batch_norm_legit": [(IMAGE, *AFFINE, True, 0.1, 1e-5)],
        "_native_batch_norm_legit_no_training _batch_norm_no_update _batch_norm_with_update_functional": [
            (IMAGE, *AFFINE, *SAVED, 0.1, 1e-5)
        ],
        "instance_norm": [
            *in_floats(IMAGE, *AFFINE, None, None, True, 0.1, 1e-5, False),
            (IMAGE, None, None, *SAVED, False, 0.1, 1e-5, False),
        ],
        "group_norm": [*in_floats(IMAGE, 2, *AFFINE), (f32(0, 4, 3), 4)],
        "native_group_norm": [(f32(5, 4, 3), *AFFINE, 5, 4, 3, 2, 1e-5)],
        "layer_norm native_layer_norm": [
            *in_floats(CUBE, [4], *AFFINE, 1e-5),
            (EMPTY, [3], None, None, 1e-5),
        ],
        "rms_norm _fused_rms_norm": [*in_floats(CUBE, [4], AFFINE[0], None), (SMALL, [4, 6], None, 0.1)],
        "norm_except_dim": [(CUBE, 2, 1), (CUBE, 1, -1), (ROW, 2, 0)],
        "_weight_norm _weight_norm_interface": [
            *in_floats(CUBE, f32(2, 1, 1)),
            (CUBE, f32(1, 1, 4), 2),
            (f32(3, 3), f32(3), 0),
        ],
    }
)

QKV, NOWHERE = (f32(2, 4, 5, 8), f32(2, 4, 7, 8), f32(2, 4, 7, 8)), MASK & (LABELS != 0)[:, None]
TOKENS, HEADS = f32(2, 5, 4), (4, 2, f32(12, 4), f32(12), f32(4, 4), f32(4))
BLOCK = (1e-5, *AFFINE, *AFFINE, f32(6, 4), f32(6), f32(4, 6), f32(4))
PADDING = torch.tensor([[False] * 5, [False] * 3 + [True] * 2])
test_attention = decomposed(
    {
        "scaled_dot_product_attention": [
            *in_floats(*QKV, NOWHERE),
            (*QKV, None, 0.0, True, {"scale": 0.3}),
            (QKV[0], QKV[1][:, :2], QKV[2][:, :2], X, {"enable_gqa": True}),
            (X, f32(2, 3, 7), f32(2, 3, 2)),
        ],
        "_scaled_dot_product_flash_attention_for_cpu": [(*QKV, 0.0, True), (*QKV, {"attn_mask": X})],
        "_native_multi_head_attention": [
            (*[TOKENS] * 3, *HEADS),
            (*[TOKENS] * 3, *HEADS, PADDING, True, False, 1),
        ],
        "_transformer_encoder_layer_fwd": [
            (TOKENS, *HEADS, True, True, *BLOCK),
            (TOKENS, *HEADS, False, False, *BLOCK, PADDING, 1),
        ],
    }
)

KERNEL, BAGS = f32(6, 2, 2, 3), (X, LABELS % 5, torch.tensor([0, 2]))
test_layers = decomposed(
    {
        "conv1d": [(IMAGE[0], f32(2, 5, 2), None, [2]), (f32(4, 7), f32(3, 4, 2), f32(3), [1], "same")],
        "conv2d _convolution_mode": [
            (IMAGE, KERNEL, f32(6), [1], how, [1, 2], 2) for how in ("same", "valid")
        ],
        "conv2d": [(IMAGE, KERNEL, None, [2, 1], [1], [1], 2)],
        "conv3d": [(VOLUME, f32(3, 2, 1, 2, 3), None, [1], how) for how in ([1], "same")],
        "_convolution": [
            (IMAGE, KERNEL, None, [1, 1], [0, 1], [1, 1], False, [0, 0], 2, *[False] * count)
            for count in (3, 4)
        ],
        "conv_transpose1d": [(f32(4, 7), f32(4, 3, 2), f32(3), [2], [1], [1])],
        "conv_transpose2d": [(IMAGE, f32(4, 3, 2, 2), None, [2], [0], [1], 2)],
        "conv_transpose3d": [(VOLUME, f32(2, 1, 2, 2, 2))],
        "conv_tbc": [(f32(7, 2, 4), f32(3, 4, 6), f32(6), 1)],
        "max_pool1d max_pool1d_with_indices": [(X, [2]), (CUBE, [3], [2], [1], [1], True)],
        "max_pool2d": [(IMAGE, [2, 3], [1, 2])],
        "max_pool3d": [(VOLUME, [2, 2, 2])],
        "grid_sampler": [(IMAGE, f32(2, 3, 3, 2), 0, 0, False)],
        "embedding_bag _embedding_bag_forward_only": [
            First(*BAGS),
            First(*BAGS, False, 1, False, None, False),
        ],
        "embedding_bag": [First(*BAGS, False, 0, False, None, False, row) for row in (None, -4)],
    }
)


def resizings(x, *corners):
    count = x.dim() - 2
    size, factors = [8, 3, 6][:count], [1.7, 0.5, 2.0][:count]
    scaled = [int(n * factor) for n, factor in zip(x.shape[2:], factors)]
    return [
        (x, size, *corners),
        (x.double(), size, *corners, None),
        (x, None, *corners, factors),
        (x, scaled, *corners, *factors),
    ]


test_resampling = decomposed(
    {
        "upsample_nearest1d _upsample_nearest_exact1d": resizings(CUBE),
        "upsample_nearest2d _upsample_nearest_exact2d": [*resizings(IMAGE), (IMAGE.abs().byte(), [10, 7])],
        "upsample_nearest3d _upsample_nearest_exact3d": resizings(VOLUME),
        "upsample_linear1d": resizings(CUBE, True),
        "upsample_bilinear2d upsample_bicubic2d": [*resizings(IMAGE, False), (IMAGE.half(), [1, 9], True)],
        "upsample_trilinear3d": resizings(VOLUME, False),
        "_upsample_bilinear2d_aa _upsample_bicubic2d_aa _upsample_lanczos2d_aa": resizings(IMAGE, False)[1:3]
        + resizings(IMAGE, True)[:1],
        "__interpolate": [
            (IMAGE, 3, None, "area"),
            (IMAGE, None, 2.0),
            (IMAGE, [4, 9], None, "bicubic", True),
            (IMAGE, None, [1.5, 0.75], "bilinear", False, True),
        ],
    }
)

SQUARE = f32(5, 5) + 4 * torch.eye(5)
test_matrices = decomposed(
    {
        "linalg_matrix_norm": [(X, "fro"), (X, -inf), (CUBE, 2, [2, 0], True), (EMPTY, 1)],
        "nuclear_norm": [(SMALL,), (CUBE, [0, 2])],
        "linalg_cond": [(SMALL,), (SQUARE, "fro")],
        "linalg_vander vander": [(X[0],), (WHOLE[0], {"N": 3})],
        "linalg_tensorinv": [(SQUARE[:4, :4].reshape(2, 2, 4),)],
        "linalg_tensorsolve": [(SQUARE[:4, :4].reshape(2, 2, 4), f32(4), [0, 1])],
    },
    keep=("linalg_svdvals", "linalg_inv", "linalg_inv_ex", "linalg_solve", "cumprod"),
)

test_quantiles = decomposed(
    {
        "quantile nanquantile": [
            *((X, 0.4, 1, {"interpolation": way}) for way in ("lower", "higher", "nearest", "midpoint")),
            (HOLES, torch.tensor([0, 0.3, 1]), -1, True),
            (CUBE, torch.tensor(0.5), None, True),
            (POINT, 0.5),
        ]
    }
)

UNCALLABLE = {"aten.cuda", "aten.tensor.complex", "aten._batch_norm_with_update"}
"""These need a GPU, refuse all operands, or write to theirs. Each shares a function that is tested."""


test_spectrograms = decomposed(
    {
        "stft": [
            (f32(20), 8, {"return_complex": False}),
            (f32(5, 20), 8, 3, 5, f32(5), True, False, False),
            (f32(5, 20), 8, 3, 6, f32(6), True, "reflect", False, True, False),
        ]
    },
    keep=("aten.fft_rfft", "aten.fft_fft", "aten.view_as_real", "aten.transpose"),
)


def test_every_overload_has_a_row():
    files = [*Path(__file__).parent.glob("test_backward*.py"), Path(__file__).with_name("test_primitives.py")]
    others = (runpy.run_path(str(path)) for path in files)
    tests = [test for module in (globals(), *others) for test in module.values()]
    rows = [row for test in tests for row in getattr(test, "__dict__", {}).get("rows", {}).items()]
    tested = {
        schema.op_name for names, calls in rows for call in calls for schema in overloads_for(names, call)
    }
    assert set(decomposed_names()) - tested == UNCALLABLE
