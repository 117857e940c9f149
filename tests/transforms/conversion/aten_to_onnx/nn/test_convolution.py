import pytest
import torch
import torch.nn.functional as F

from support.harness import case, check, convert, f32, i64, op_types, save, table
from torchdown import CompileError

aten = torch.ops.aten


def plain(x, w, bias):
    return (
        F.conv2d(x, w, bias, groups=2),
        F.conv2d(x, w, None, (2, 1), (1, 3), (1, 2), 2),
        F.conv2d(x, w, bias, [2], [1], [2], 2),
        F.conv2d(x[0], w, bias, padding="valid", groups=2),
        F.conv2d(x, w, bias, padding="same", dilation=(3, 1), groups=2),
        F.conv1d(x[:, :2, 0], w[:, :, 0], bias, 2, 1),
        F.conv3d(x[:, :2, None], w[:, :, None], bias, padding=1),
    )


def transposed(x, w, bias):
    return (
        F.conv_transpose2d(x, w, bias, (2, 3), (1, 0), (1, 2), 2),
        F.conv_transpose2d(x[0], w, None, 2, 3, 1, dilation=2),
        F.conv_transpose2d(x, w, None, 1, 0, 1, dilation=2),
        F.conv_transpose1d(x[:, :, 0], w[:, :, 0], stride=2),
        F.conv_transpose3d(x[:, :, None], w[:, :, None], stride=2, output_padding=1),
    )


def spellings(x, w):
    return (
        aten.convolution(x, w, None, [1], [1], [1], False, [0], 1),
        aten.convolution(x, w, None, [2, 2], [1, 0], [1, 1], True, [1, 0], 1),
        aten._convolution.deprecated(
            x, w, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1, False, False, True
        ),
        aten._convolution_mode(x, w, None, [1, 1], "same", [1, 1], 1),
        torch.conv_tbc(x[0], w[0].permute(1, 2, 0)[:, :1].expand(-1, 5, -1), w[0, :, 0, 0], 1),
    )


test_convolution = table(
    traced=case(plain, f32(2, 4, 7, 6), f32(6, 2, 2, 3), f32(6)),
    exported=case(plain, f32(2, 4, 7, 6), f32(6, 2, 2, 3), f32(6), via="export", dims=["static"]),
    transposed=case(transposed, f32(2, 4, 5, 6), f32(4, 3, 2, 3), f32(6)),
    transposed_integers=case(transposed, i64(2, 4, 5, 6), i64(4, 3, 2, 3), i64(6), dims=["static"]),
    transposed_double=case(
        transposed, *(f32(*s).double() for s in ((2, 4, 5, 6), (4, 3, 2, 3), (6,))), dims=["unknown"]
    ),
    spellings=case(spellings, f32(2, 3, 4, 5), f32(3, 3, 2, 2), via="export", dims=["static"]),
    empty_batch=case(F.conv2d, f32(0, 2, 4, 4), f32(3, 2, 3, 3)),
)


def test_a_layer_is_one_node_whose_sizes_follow_the_input():
    runs = (f32(2, 3, 8, 9),), (f32(1, 3, 5, 4),)
    model = check(torch.nn.Conv2d(3, 4, 3, 2, 1), *runs, inputs=["f32[n,3,h,w]"], via="script")
    assert op_types(model) == ["Conv"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("f32[1,5,8,8]", "has 5 channels, but the convolution takes 3"),
        ("f32[1,3,2,8]", "smaller than the kernel"),
        ("f16[1,3,8,8]", "the input is f16"),
        ("f32[3,8]", "2 spatial dimensions"),
    ],
)
def test_input_that_contradicts_the_weights_is_refused(spec, message):
    with pytest.raises(CompileError, match=message):
        convert(save(torch.nn.Conv2d(3, 4, 3), [f32(1, 3, 8, 8)]), [spec])


@pytest.mark.parametrize("opset", [13, 20])
def test_a_number_of_groups_that_is_known_only_at_run_time(opset):
    def model(x, kernels, bias):
        n, flat = x.size(0), x.flatten(0, 1)
        plain = F.conv2d(flat[None], kernels.flatten(0, 1), bias.flatten(), padding=1, groups=n)
        return plain, F.conv_transpose2d(flat, kernels.transpose(1, 2).flatten(0, 1), stride=2, groups=n)

    runs = [(f32(n, 3, 5, 4), f32(n, 2, 3, 3, 3), f32(n, 2)) for n in (2, 1, 3)]
    check(model, *runs, inputs=["f32[n,3,h,4]", "f32[n,2,3,3,3]", "f32[n,2]"], via="script", opset=opset)
