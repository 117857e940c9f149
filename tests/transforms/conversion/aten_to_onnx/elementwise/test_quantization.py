import torch

from support.harness import case, f32, table


def fake_quantized(x, scales, zeros):
    return (
        torch.fake_quantize_per_tensor_affine(x, 0.1, 3, 0, 15),
        torch.fake_quantize_per_tensor_affine(x, scales[:1], zeros[:1], -128, 127),
        torch.fake_quantize_per_channel_affine(x, scales, zeros, 1, -8, 7),
    )


PARAMETERS = torch.tensor([0.1, 0.5, 0.03]), torch.tensor([1, -3, 0], dtype=torch.int32)
test_fake_quantize = table(
    random=case(fake_quantized, f32(2, 3, 4), *PARAMETERS),
    ties=case(fake_quantized, torch.arange(-12, 12).reshape(2, 3, 4) * 0.25, *PARAMETERS),
)
