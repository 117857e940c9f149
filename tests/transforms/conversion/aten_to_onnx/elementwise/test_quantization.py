import pytest
import torch

from support.harness import case, convert, f32, save, table
from torchdown import CompileError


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


@pytest.mark.filterwarnings("ignore")
def test_a_quantized_model_is_told_what_to_do():
    model = torch.ao.quantization.quantize_dynamic(torch.nn.Sequential(torch.nn.Linear(4, 3)))
    with pytest.raises(CompileError, match="quantized.linear_dynamic: .* quantize the ONNX file"):
        convert(save(model, [f32(2, 4)]))
