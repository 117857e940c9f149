"""Levels must be equal to PyTorch's. Random inputs do not fall within rounding of a tie."""

import math

import pytest
import torch
import torch.ao.quantization.fx._decomposed

from support.harness import case, check, f32, i64, op_types, table
from torchdown import CompileError

q = torch.ops.quantized_decomposed
I8, U8, I16, I32 = (
    (torch.iinfo(dtype).min, torch.iinfo(dtype).max, dtype)
    for dtype in (torch.int8, torch.uint8, torch.int16, torch.int32)
)
SCALES, ZEROS = torch.tensor([0.011, 0.02, 0.5]), torch.tensor([3, -7, 0])
TIES = torch.tensor([0.125, 0.375, -0.125, -0.375, math.inf, -math.inf, 1e30, -1e30, -0.0])


def exported(function, *args):
    return case(function, *args, via="export", dims=("static",))


def levels(*shape, dtype=torch.int8):
    return i64(*shape, low=-128, high=128).to(dtype)


def there_and_back(x, *parameters):
    whole = q.quantize_per_tensor(x, *parameters)
    return whole, q.dequantize_per_tensor(whole, *parameters)


def chosen(choose, low, high, dtype):
    def function(x):
        scale, zero = choose.tensor(x, low, high, 1e-7, dtype)
        whole = q.quantize_per_tensor.tensor(x, scale, zero, low, high, dtype)
        return zero, q.dequantize_per_tensor.tensor(whole, scale, zero, low, high, dtype)

    return function


def by_token(choose):
    def function(x):
        scales, zeros = choose(x, torch.int8)
        whole = q.quantize_per_token(x, scales, zeros, *I8)
        return zeros, whole, q.dequantize_per_token(whole, scales, zeros, *I8, torch.float32)

    return function


test_per_tensor = table(
    signed=exported(lambda x: there_and_back(x, 0.013, 3, *I8), f32(4, 5)),
    traced=case(lambda x: there_and_back(x, 0.013, 130, *U8), f32(4, 5)),
    ties_and_infinities=exported(lambda x: there_and_back(x, 0.25, 3, *I8), TIES),
    narrow=exported(lambda x: there_and_back(x, 0.1, 2, -8, 7, torch.int8), f32(4, 5)),
    sixteen_bits=exported(lambda x: there_and_back(x, 2.0**-14, -5, *I16), f32(4, 5)),
    thirty_two_bits=exported(lambda x: there_and_back(x, 2.0**-20, 0, *I32), f32(4, 5)),
    zero_point_is_no_level=exported(lambda x: there_and_back(x, 0.01, 200, *I8), f32(4, 5)),
    half=exported(lambda x: there_and_back(x, 0.013, 3, *I8), f32(4, 5).half()),
    no_axes=exported(lambda x: there_and_back(x, 0.013, 3, *I8), f32()),
    empty=exported(lambda x: there_and_back(x, 0.013, 3, *I8), f32(0, 3)),
    to_half=exported(lambda x: q.dequantize_per_tensor(x, 0.1, 3, *I8, out_dtype=torch.half), levels(9)),
    to_double=exported(lambda x: q.dequantize_per_tensor(x, 0.1, 3, *I8, out_dtype=torch.double), levels(9)),
    bounds_at_run_time=case(
        lambda x, *given: q.quantize_per_tensor.tensor2(x, *given, torch.int8),
        *(f32(4, 5), torch.tensor([0.03]), torch.tensor([300]), torch.tensor(-9), torch.tensor(99)),
    ),
    converted=exported(lambda x: q.convert_element_type.no_fuse(x, torch.half), f32(3)),
)

test_per_channel = table(
    first=exported(lambda x: q.quantize_per_channel(x, SCALES, ZEROS, 0, *I8), f32(3, 5)),
    last=exported(lambda x: q.quantize_per_channel(x, SCALES.double(), ZEROS, -1, -9, 9, I8[2]), f32(5, 3)),
    back=exported(lambda x: q.dequantize_per_channel(x, SCALES, ZEROS, 1, *I8), levels(2, 3, 4)),
    no_zero_points=exported(lambda x: q.dequantize_per_channel(x, SCALES, None, 1, *I8), levels(2, 3)),
    wraps_around=exported(
        lambda x: q.dequantize_per_channel(x, SCALES, ZEROS.char() * 9, 0, *I8), levels(3, 40)
    ),
    one_for_all=exported(lambda x: q.dequantize_per_channel(x, SCALES[:1], ZEROS[:1], 0, *I8), levels(3, 4)),
    at_run_time=exported(
        lambda x, s, z: q.dequantize_per_channel(x, s, z, 0, *I8), levels(3, 4), SCALES, ZEROS * 100
    ),
    bias=exported(lambda x: q.dequantize_per_channel(x, SCALES, ZEROS * 0, 0, *I32), i64(3).int()),
    empty=exported(lambda x: q.quantize_per_channel(x, SCALES, ZEROS, 1, *I8), f32(0, 3)),
    fake=exported(lambda x: q.fake_quant_per_channel(x, SCALES, ZEROS, 1, -128, 127), f32(2, 3, 4)),
)

test_groups = table(
    there=exported(
        lambda x, s, z: q.quantize_per_channel_group(x, s, z, -8, 7, torch.int8, 4),
        *(f32(3, 8), f32(3, 2).abs(), i64(3, 2)),
    ),
    back=exported(
        lambda x, s, z: q.dequantize_per_channel_group(x, s, z, *I8, 4, torch.half),
        *(levels(3, 8), f32(3, 2), f32(3, 2)),
    ),
    longer_than_a_row=exported(
        lambda x: q.dequantize_per_channel_group(x, SCALES[:, None], None, *I8, 32, torch.float), levels(3, 8)
    ),
)

test_chosen_parameters = table(
    affine=exported(chosen(q.choose_qparams, *I8), f32(4, 5)),
    positive=exported(chosen(q.choose_qparams, 0, 127, torch.uint8), f32(4, 5).abs() + 1),
    all_zero=exported(chosen(q.choose_qparams, *U8), torch.zeros(3)),
    symmetric=exported(chosen(q.choose_qparams_symmetric, -127, 127, torch.int8), f32(4, 5)),
    symmetric_unsigned=exported(chosen(q.choose_qparams_symmetric, *U8), torch.tensor([3.0, -1.1, 0.3])),
    tokens=exported(by_token(q.choose_qparams_per_token), f32(2, 3, 5)),
    asymmetric_tokens=exported(by_token(q.choose_qparams_per_token_asymmetric), f32(2, 3, 5)),
)


@pytest.mark.parametrize("opset", [13, 18, 19, 21, 23, 25, 27])
def test_every_opset_has_the_standard_operators(opset):
    def function(x):
        whole = q.quantize_per_channel(x, SCALES, ZEROS, 0, *I8)
        return q.dequantize_per_channel(whole, SCALES, ZEROS, 0, *I8), there_and_back(x, 0.013, 3, *U8)

    model = check(function, (f32(3, 5),), via="export", opset=opset)
    assert {"QuantizeLinear", "DequantizeLinear"} <= set(op_types(model))


def test_levels_of_another_type_are_refused():
    with pytest.raises(CompileError, match="expected levels of type i8, found u8"):
        check(lambda x: q.dequantize_per_tensor(x, 0.1, 0, *I8), (levels(3),), inputs=["u8[3]"])
