"""The backward ops of losses against PyTorch's."""

import torch

from support.decomposing import decomposed
from support.harness import f32, i64, reseed

reseed()
X, TARGET, ONE = f32(5, 3), f32(5, 3), f32()
PAIRS = [(f32(5, 3), X, TARGET, 0), (ONE, X, TARGET, 1), (ONE, X, TARGET, 2)]
CLASSES, TOTAL = torch.tensor([0, 2, 1, 1, 2]), torch.tensor(2.5)

test_losses = decomposed(
    {
        "mse_loss_backward soft_margin_loss_backward": PAIRS,
        "huber_loss_backward smooth_l1_loss_backward": [(*pair, 0.7) for pair in PAIRS],
        "smooth_l1_loss_backward": [(*PAIRS[1], 0.0)],
        "binary_cross_entropy_backward": [
            (ONE, X.clamp(0, 1), TARGET.sigmoid()),
            (X, X.sigmoid(), TARGET.sigmoid(), f32(3), 0),
        ],
        "nll_loss_backward": [
            (ONE, X, CLASSES, f32(3), 1, 1, TOTAL),
            (f32(5), X, CLASSES, None, 0, -100, TOTAL),
            (ONE, f32(3), torch.tensor(2), None, 2, -100, TOTAL),
        ],
        "nll_loss2d_backward": [(ONE, f32(5, 3, 2, 7), i64(5, 2, 7, low=0, high=3), f32(3), 1, 2, TOTAL)],
    }
)
