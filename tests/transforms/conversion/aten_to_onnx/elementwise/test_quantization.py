import pytest
import torch

from support.harness import case, check, f32, op_types, table

aten = torch.ops.aten


def fake_quantized(x, scales, zeros):
    return (
        torch.fake_quantize_per_tensor_affine(x, 0.1, 3, 0, 15),
        torch.fake_quantize_per_tensor_affine(x, scales[:1], zeros[:1], -128, 127),
        torch.fake_quantize_per_channel_affine(x, scales, zeros, 1, -8, 7),
        torch.fake_quantize_per_channel_affine(x, scales / 99, zeros, 1, -1000, 1000),
    )


def with_masks(x, scales, zeros, is_on):
    return (
        aten.fake_quantize_per_tensor_affine_cachemask(x, 0.1, 3, 0, 15),
        aten.fake_quantize_per_channel_affine_cachemask(x, scales, zeros, 1, -8, 7),
        aten._fake_quantize_per_tensor_affine_cachemask_tensor_qparams(x, scales[0], zeros[0], is_on, -8, 7),
    )


def with_real_zero_points(x, scales, zeros):
    return (
        torch.fake_quantize_per_tensor_affine(x, scales[:1], zeros[:1], -8, 7),
        torch.fake_quantize_per_channel_affine(x, scales, zeros, 1, -8, 7),
        aten._fake_quantize_learnable_per_tensor_affine(x, scales, zeros, -8, 7),
        aten._fake_quantize_learnable_per_channel_affine(x, scales, zeros, 1, 0, 15),
    )


PARAMETERS = torch.tensor([0.1, 0.5, 0.03]), torch.tensor([1, -3, 0], dtype=torch.int32)
test_fake_quantize = table(
    random=case(fake_quantized, f32(2, 3, 4), *PARAMETERS),
    ties=case(fake_quantized, torch.arange(-12, 12).reshape(2, 3, 4) * 0.25, *PARAMETERS),
    half=case(fake_quantized, f32(2, 3, 4).half(), *PARAMETERS),
    double=case(fake_quantized, f32(2, 3, 4).double(), *PARAMETERS),
    oldest_opset=case(fake_quantized, f32(2, 3, 4), *PARAMETERS, opset=13),
    newest_opset=case(fake_quantized, f32(2, 3, 4), *PARAMETERS, opset=28),
    masks=case(with_masks, f32(2, 3, 4), *PARAMETERS, torch.tensor([1])),
    disabled=case(with_masks, f32(2, 3, 4), *PARAMETERS, torch.tensor([0])),
    real_zero_points=case(with_real_zero_points, f32(2, 3, 4), PARAMETERS[0], torch.tensor([1.6, -0.3, 99])),
)


class Rounded(torch.nn.Module):
    """The largest element of each row lies between two levels, as a symmetric observer puts it."""

    def __init__(self, rows):
        super().__init__()
        self.weight = torch.nn.Parameter(-f32(rows, 100).abs())
        self.register_buffer("scales", self.weight.detach().abs().amax(1) / 7.5)
        self.register_buffer("zeros", torch.zeros(rows, dtype=torch.int32))

    def forward(self, x):
        return x + torch.fake_quantize_per_channel_affine(self.weight, self.scales, self.zeros, 0, -8, 7)


@pytest.mark.parametrize("rows", [3, 700])
def test_a_weight_is_stored_as_the_levels_that_pytorch_gives_it(rows):
    model = check(Rounded(rows).eval(), [f32(100)])
    assert op_types(model) == ["DequantizeLinear", "Add"]


NOT_FINITE = torch.tensor([torch.nan, torch.inf, -torch.inf, 0.3]).repeat(3, 9)


def all_quantizers(x, scales, zeros):
    return (
        *(torch.fake_quantize_per_tensor_affine(x, 0.1, 3, -most, most) for most in (7, 127, 1000)),
        torch.fake_quantize_per_tensor_affine(x, scales[:1], zeros[:1], -8, 7),
        torch.fake_quantize_per_tensor_affine(NOT_FINITE, 0.1, 3, -8, 7),
        torch.fake_quantize_per_channel_affine(x.clamp(-9, 9), scales, zeros, 0, -8, 7),
        torch.quantize_per_tensor(NOT_FINITE, 0.1, 3, torch.qint8).int_repr(),
        *(torch.quantize_per_tensor(x, 0.1, 3, dtype).int_repr() for dtype in (torch.quint8, torch.qint8)),
        torch.quantize_per_channel(x[:, 1:4], scales, zeros, 0, torch.qint8).int_repr(),
    )


@pytest.mark.parametrize("opset", [20, 28])
def test_nan_and_infinities_get_the_levels_that_pytorch_gives_them(opset):
    check(all_quantizers, [NOT_FINITE, *PARAMETERS], opset=opset)


def test_a_large_weight_that_the_program_quantizes_is_stored_as_levels():
    weight = f32(700, 100).index_fill(0, torch.tensor([1]), torch.nan)
    model = check(
        lambda x: x + torch.quantize_per_tensor(weight, 0.1, 3, torch.qint8).dequantize(), [f32(100)]
    )
    assert op_types(model) == ["DequantizeLinear", "Add"]
