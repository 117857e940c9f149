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
        "native_dropout_backward": [(X, bools(5, 7), 1.5)],
    }
)
