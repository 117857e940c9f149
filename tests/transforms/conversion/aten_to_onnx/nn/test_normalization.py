import pytest
import torch
import torch.nn.functional as F

from support.harness import case, check, convert, f32, op_types, save, table
from torchdown import CompileError

aten = torch.ops.aten


def by_channel(x, weight, bias, mean, variance):
    return (
        F.batch_norm(x, mean, variance, weight, bias),
        F.batch_norm(x[:, :, 0, 0], mean, variance, eps=0.1),
        F.batch_norm(x, None, None, weight, bias, training=True),
        F.instance_norm(x, weight=weight, bias=bias),
        F.instance_norm(x[:, :, 0]),
        F.instance_norm(x, mean, variance, use_input_stats=False),
        F.group_norm(x, 2, weight, bias),
        F.group_norm(x[:, :, 0, 0], 1),
    )


def by_row(x, weight, bias):
    return (
        F.layer_norm(x, (3, 5), weight, bias),
        F.layer_norm(x, (3, 5), None, bias, 0.1),
        F.layer_norm(x, x.shape[-1:]),
        F.rms_norm(x, (3, 5), weight, 1e-6),
        F.rms_norm(x * 1e-3, (5,)),
    )


def native(x, weight, bias, mean, variance):
    return (
        aten.native_batch_norm(x, weight, bias, mean, variance, False, 0.1, 1e-5),
        aten._native_batch_norm_legit.no_stats(x, weight, None, True, 0.1, 1e-5),
        aten._native_batch_norm_legit_no_training(x, None, bias, mean, variance, 0.1, 1e-5),
        aten._native_batch_norm_legit_functional(x, weight, bias, mean, variance, True, 0.3, 1e-5),
        aten._batch_norm_with_update_functional(x, weight, bias, mean, variance, 0.3, 1e-5),
        aten._batch_norm_no_update(x, weight, bias, mean, variance, 0.3, 1e-5)[0],
        aten._native_batch_norm_legit(x, weight, bias, mean + 1, variance + 1, True, 0.3, 1e-5),
        aten._batch_norm_with_update(x, weight, bias, mean + 1, variance + 1, 0.3, 1e-5),
        aten.native_group_norm(x, weight, bias, 2, 4, 15, 2, 1e-5),
        aten.native_layer_norm(x, [3, 5], None, None, 1e-5),
        aten._fused_rms_norm(x, [5], None, 1e-5),
    )


def weight_norms(v):
    return [torch._weight_norm(v, torch.norm_except_dim(v + 1, 2, dim), dim) for dim in (0, 1, 2, -1)]


CHANNELS = f32(2, 4, 3, 5), f32(4), f32(4), f32(4), f32(4).abs() + 0.1
ROWS = f32(2, 3, 5), f32(3, 5), f32(3, 5)

test_normalization = table(
    by_channel=case(by_channel, *CHANNELS),
    by_channel_double=case(by_channel, *(x.double() for x in CHANNELS), dims=["static"]),
    half_with_f32_parameters=case(by_channel, CHANNELS[0].half(), *CHANNELS[1:], dims=["static"]),
    by_row=case(by_row, *ROWS),
    by_row_double=case(by_row, *(x.double() for x in ROWS), dims=["static"]),
    by_row_half=case(by_row, *(x.half() for x in ROWS), dims=["static"]),
    empty_batch=case(lambda x: (F.layer_norm(x, (5,)), F.group_norm(x, 2)), f32(0, 4, 5)),
    native=case(native, *CHANNELS),
    weight_norm=case(weight_norms, f32(3, 4, 2)),
    local_response=case(lambda x: F.local_response_norm(x, 2, 0.5), f32(2, 5, 3, 4), dims=["static"]),
)

LAYERS = {
    "BatchNormalization": (torch.nn.BatchNorm1d(4), "has 6 channels"),
    "InstanceNormalization": (torch.nn.InstanceNorm1d(4, affine=True), "has 6 channels"),
    "LayerNormalization": (torch.nn.LayerNorm(4), r"does not end in the normalized_shape \[4\]"),
}


@pytest.mark.parametrize("op_type", LAYERS)
def test_a_layer_is_one_node(op_type):
    assert op_types(check(LAYERS[op_type][0].eval(), (f32(2, 4, 4),), inputs=["f32[n,4,4]"])) == [op_type]


@pytest.mark.parametrize(("layer", "message"), LAYERS.values(), ids=list(LAYERS))
def test_input_that_contradicts_the_parameters_is_refused(layer, message):
    with pytest.raises(CompileError, match=message):
        convert(save(layer.eval(), [f32(2, 4, 4)]), ["f32[2,6,6]"])


def test_groups_that_span_samples_are_refused():
    archive = save(lambda x: aten.native_group_norm(x, None, None, 1, 8, 6, 2, 1e-5)[0], [f32(2, 4, 6)])
    with pytest.raises(CompileError, match="must be those of its input"):
        convert(archive, ["f32[2,4,6]"])
