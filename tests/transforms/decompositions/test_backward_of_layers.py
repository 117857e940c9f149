"""The backward ops of views, indexing and layers against PyTorch's."""

import torch

from support.decomposing import decomposed
from support.harness import bools, f32, i64, reseed

reseed()
X, INDICES = f32(5, 7), i64(5, 2, low=0, high=4)

test_movement = decomposed(
    {
        "slice_backward": [(f32(5, 2), [5, 6], 1, -3, 5, 1), (f32(2, 3), [4, 3], 0, 1, 9, 2)],
        "select_backward": [(X, [5, 3, 7], -2, -1)],
        "diagonal_backward": [(f32(2, 3), [4, 2, 3], -1, 0, 2)],
        "trace_backward": [(f32(), [3, 4])],
        "unfold_backward": [(f32(3, 2, 4), [9, 2], 0, 4, 2), (f32(1), [], 0, 1, 1)],
        "reflection_pad1d_backward replication_pad1d_backward": [(f32(5, 6), f32(5, 4), [3, -1])],
        "reflection_pad2d_backward replication_pad2d_backward": [(f32(2, 4, 6), f32(2, 3, 4), [1, 1, 0, 1])],
        "reflection_pad3d_backward replication_pad3d_backward": [(f32(1, 4, 4, 4), f32(1, 2, 2, 2), [1] * 6)],
        "index_select_backward": [(X, [3, 7], 0, torch.tensor([0, 2, 2, 0, 0]))],
        "gather_backward": [(f32(5, 2), X, 1, INDICES, False)],
        "masked_select_backward": [(f32(3), f32(2, 2), torch.tensor([[True, False], [True, True]]))],
        "masked_scatter_backward": [(X, bools(5, 7), [6, 6])],
        "embedding_dense_backward": [(f32(5, 2, 7), INDICES, 6, 1, True)],
        "embedding_backward": [(f32(5, 2, 7).half(), INDICES, 6, -1, False, False)],
        "native_dropout_backward": [(X, bools(5, 7), 1.5), (i64(3), bools(3), 1.0), (X.half(), X, 2.5)],
    }
)

aten, ALL = torch.ops.aten, [True] * 3
IMAGE, VOLUME, SMALL, CUBE = f32(5, 4, 4, 6), f32(1, 2, 4, 4, 6), f32(5, 4, 2, 3), f32(1, 2, 2, 2, 3)
IN_SMALL, IN_CUBE = aten.max_pool2d_with_indices(IMAGE, 2)[1], aten.max_pool3d_with_indices(VOLUME, 2)[1]

test_windows = decomposed(
    {
        "convolution_backward": [
            (SMALL, IMAGE, f32(4, 2, 3, 3), [4], [2, 2], [1, 1], [1, 1], False, [0, 0], 2, ALL),
            (IMAGE, SMALL, f32(4, 4, 2, 2), [4], [2], [0], [1], True, [0], 1, ALL),
        ],
        "max_pool2d_with_indices_backward": [(SMALL, IMAGE, 2, 2, 0, 1, False, IN_SMALL)],
        "max_pool3d_with_indices_backward": [(CUBE, VOLUME, 2, 2, 0, 1, False, IN_CUBE)],
        "adaptive_max_pool2d_backward": [(SMALL, IMAGE, IN_SMALL)],
        "adaptive_max_pool3d_backward": [(CUBE, VOLUME, IN_CUBE)],
        "fractional_max_pool2d_backward": [(SMALL, IMAGE, 2, [2, 3], IN_SMALL)],
        "fractional_max_pool3d_backward": [(CUBE, VOLUME, 2, [2, 2, 3], IN_CUBE)],
        "avg_pool2d_backward": [(SMALL, IMAGE, [3, 3], [2, 2], [1, 1], False, False, None)],
        "avg_pool3d_backward": [(CUBE, VOLUME, 2, [], 0, False, True, 3)],
        "_adaptive_avg_pool2d_backward": [(SMALL, IMAGE), (IMAGE, SMALL)],
        "_adaptive_avg_pool3d_backward": [(CUBE, VOLUME)],
    }
)

GAIN, QUERY, KEY, VALUE = f32(4), f32(1, 4, 5, 3), f32(1, 2, 7, 3), f32(1, 2, 7, 3)
MASKED = {"attn_mask": f32(5, 7).index_fill(0, torch.tensor(1), -torch.inf)}
ATTENDED = aten._scaled_dot_product_flash_attention_for_cpu(QUERY, KEY, VALUE, **MASKED)

test_norms = decomposed(
    {
        "_softmax_backward_data _log_softmax_backward_data": [(f32(5, 7), X, 0, torch.float32)],
        "native_layer_norm_backward": [(f32(5, 4), f32(5, 4), [4], f32(5, 1), f32(5, 1), GAIN, GAIN, ALL)],
        "native_batch_norm_backward": [
            (f32(5, 4, 2, 3), SMALL, GAIN, f32(4), f32(4).exp(), f32(4), f32(4), train, 0.1, ALL)
            for train in (True, False)
        ],
        "native_group_norm_backward": [
            (f32(2, 4, 3), f32(2, 4, 3), f32(2, 2), f32(2, 2), GAIN, 2, 4, 3, 2, ALL)
        ],
        "_weight_norm_interface_backward": [(f32(5, 7), X, f32(5, 1), f32(5, 1).exp(), 0)],
        "_scaled_dot_product_flash_attention_for_cpu_backward": [
            (f32(1, 4, 5, 3), QUERY, KEY, VALUE, *ATTENDED, 0.0, False, MASKED)
        ],
    }
)

test_resampling = decomposed(
    {
        "upsample_nearest1d_backward _upsample_nearest_exact1d_backward": [
            (f32(1, 2, 6), [6], [1, 2, 4], 1.6)
        ],
        "upsample_nearest2d_backward _upsample_nearest_exact2d_backward": [(CUBE[0], [2, 3], [2, 2, 1, 4])],
        "upsample_nearest3d_backward _upsample_nearest_exact3d_backward": [
            (CUBE, [2, 2, 3], [1, 2, 1, 3, 2])
        ],
        "upsample_linear1d_backward": [(f32(1, 2, 6), [6], [1, 2, 4], False, 1.6)],
        "upsample_bilinear2d_backward upsample_bicubic2d_backward": [(CUBE[0], [2, 3], [2, 2, 4, 2], True)],
        "_upsample_bilinear2d_aa_backward _upsample_bicubic2d_aa_backward _upsample_lanczos2d_aa_backward": [
            (CUBE[0], [2, 3], [2, 2, 6, 2], False)
        ],
        "upsample_trilinear3d_backward": [(CUBE, [2, 2, 3], [1, 2, 1, 3, 2], False)],
        "grid_sampler_2d_backward": [(CUBE[0], f32(2, 2, 4, 3), f32(2, 2, 3, 2), 2, 0, False, ALL[:2])],
        "grid_sampler_3d_backward": [(CUBE, VOLUME, f32(1, 2, 2, 3, 3), 0, 1, True, ALL[:2])],
        "affine_grid_generator_backward": [(f32(1, 2, 1, 4, 3), [1, 6, 2, 1, 4], True)],
    },
    keep=("aten.affine_grid_generator",),
)
