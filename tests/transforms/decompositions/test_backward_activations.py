"""The backward ops of activation functions against PyTorch's."""

import torch

from support.decomposing import decomposed
from support.harness import f32, reseed

reseed()
X = torch.tensor([0, 1, -1, 0.5, -0.5, 3, -3, 0.25, 200, -200])
GRAD = f32(10)

test_activations = decomposed(
    {
        "sigmoid_backward tanh_backward silu_backward mish_backward gelu_backward": [(GRAD, X)],
        "hardsigmoid_backward hardswish_backward": [(GRAD, X)],
        "logit_backward": [(GRAD, X), (GRAD, X, 0.25)],
        "threshold_backward hardshrink_backward softshrink_backward": [(GRAD, X, 0.5)],
        "hardtanh_backward": [(GRAD, X, -1, 3)],
        "leaky_relu_backward": [(GRAD, X, 0.2, False), (GRAD, X, 0.2, True)],
        "_prelu_kernel_backward": [(GRAD, X, f32(10))],
        "elu_backward": [(GRAD, 1.5, 2, 0.5, False, X), (GRAD, 1.5, 2, 0.5, True, X)],
        "softplus_backward": [(GRAD, X, 2, 1)],
        "log_sigmoid_backward": [(GRAD, X, torch.ops.aten.log_sigmoid_forward(X)[1])],
        "glu_backward": [(GRAD[:5], X, 0)],
    }
)
