"""Layers with packed weights, as PyTorch's modules save them."""

import pickletools

import pytest
import torch
import torch.ao.nn.intrinsic.quantized as fused
import torch.ao.nn.quantized as nnq
from torch import Tensor, nn

from support import harness
from support.harness import convert, f32, leaves, load, run, save
from support.quantized_tensors import assert_within_a_step, engine, q, weight
from support.zips import members, zipped
from torchdown import CompileError

STEP = 0.0377


class Between(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.quantize, self.layer = nnq.Quantize(0.0231, 117, torch.quint8), layer

    def forward(self, x):
        return self.layer(self.quantize(x)).dequantize()


def filled(layer, bias=True, **how):
    shape = layer.weight().shape
    outputs = getattr(layer, "out_channels", shape[0])
    layer.set_weight_bias(weight(*shape, **how), f32(outputs) if bias else None)
    layer.scale, layer.zero_point = STEP, 109
    return layer


def check(model, x, via):
    archive = save(model.eval(), [x], "script" if via == "frozen" else via)
    if via == "frozen":
        archive = save(torch.jit.freeze(load(archive)), via="script")
    check_archive(archive, x)


def check_archive(archive, x):
    converted = convert(archive, [f"f32[n,{','.join(map(str, x.shape[1:]))}]"])
    for got, want in zip(run(converted, [x]), leaves(load(archive)(x)), strict=True):
        assert_within_a_step(got, want, STEP)


LINE, IMAGE, VOLUME = (2, 4, 9), (2, 4, 7, 6), (2, 4, 4, 5, 3)
LAYERS = {
    "linear": (lambda: filled(nnq.Linear(9, 7)), (8, 9)),
    "linear_per_channel": (lambda: filled(fused.LinearReLU(9, 7), axis=0), LINE),
    "linear_asymmetric": (lambda: filled(nnq.Linear(9, 7), bias=False, axis=0, zero_point=3), LINE),
    "conv1d": (lambda: filled(nnq.Conv1d(4, 6, 3, 2, 1, 2, 2), axis=0), LINE),
    "conv1d_relu": (lambda: filled(fused.ConvReLU1d(4, 6, 3), bias=False), LINE),
    "conv2d": (lambda: filled(nnq.Conv2d(4, 6, (3, 2), (2, 1), (1, 2), (1, 2)), zero_point=-2), IMAGE),
    "conv2d_depthwise": (lambda: filled(fused.ConvReLU2d(4, 4, 3, 1, 1, groups=4), axis=0), IMAGE),
    "conv2d_reflected": (lambda: filled(nnq.Conv2d(4, 2, 3, 1, 1, padding_mode="reflect")), IMAGE),
    "conv3d": (lambda: filled(nnq.Conv3d(4, 6, (2, 3, 1), (1, 2, 1), (1, 0, 0)), axis=0), VOLUME),
    "conv3d_relu": (lambda: filled(fused.ConvReLU3d(4, 2, 2, groups=2)), VOLUME),
    "transposed1d": (lambda: filled(nnq.ConvTranspose1d(4, 3, 3, 2, 1, 1)), LINE),
    "transposed2d": (lambda: filled(nnq.ConvTranspose2d(4, 6, (3, 2), (2, 3), (1, 0), (1, 2), 2)), IMAGE),
    "transposed3d": (lambda: filled(nnq.ConvTranspose3d(4, 2, 2, (1, 2, 1), dilation=(2, 1, 1))), VOLUME),
}


@pytest.mark.parametrize("via", ["trace", "script", "frozen"])
@pytest.mark.parametrize("name", LAYERS)
def test_layers(name, via):
    make, shape = LAYERS[name]
    check(Between(make()), f32(*shape), via)


class WithResidual(Between):
    def forward(self, x):
        x = self.quantize(x)
        return self.layer(x, x).dequantize()


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (lambda: Between(filled(fused.LinearLeakyReLU(9, 7, 0.2), axis=0)), LINE),
        (lambda: Between(filled(fused.LinearTanh(9, 7))), LINE),
        (lambda: WithResidual(filled(fused.ConvAdd2d(4, 4, 3, 1, 1), axis=0)), IMAGE),
        (lambda: WithResidual(filled(fused.ConvAddReLU2d(4, 4, 1))), IMAGE),
    ],
)
def test_fusions_of_onednn(make, shape):
    with engine("onednn"):
        check(make(), f32(*shape), "trace")


def test_a_transposed_convolution_per_channel_of_qnnpack():
    with engine("qnnpack"):
        check(Between(filled(nnq.ConvTranspose2d(4, 6, 3, 2), axis=1)), f32(*IMAGE), "trace")


def test_a_weight_with_a_scale_for_each_input_is_refused():
    levels, ops = weight(4, 4, axis=1), torch.ops.quantized
    archive = save(lambda x: ops.linear(q(x), ops.linear_prepack(levels), 0.1, 0).dequantize(), [f32(2, 4)])
    with pytest.raises(CompileError, match="quantized along its axis 1, and not by output"):
        convert(archive)


class OldSpellings(nn.Module):
    def __init__(self):
        super().__init__()
        self.flat, self.deep = weight(3, 4, 2, 2), weight(4, 4, 2, 2, 1)

    def forward(self, x):
        image = torch.quantize_per_tensor(x, 0.0231, 117, torch.quint8)
        one, none, ones, zeros, volume = [1, 1], [0, 0], [1, 1, 1], [0, 0, 0], image.unsqueeze(4)
        flat = torch.ops.quantized.conv_prepack(self.flat, None, one, none, one, 1)
        deep = torch.ops.quantized.conv3d_prepack(self.deep, None, ones, zeros, ones, 1)
        back = torch.ops.quantized.conv_transpose3d_prepack(
            self.deep, None, [3, 2, 2], ones, [2, 0, 1], ones, 1
        )
        results = [
            torch.ops.quantized.conv2d(image, flat, one, none, one, 1, 0.0377, 99),
            torch.ops.quantized.conv2d_relu(image, flat, one, none, one, 1, 0.0377, 99),
            torch.ops.quantized.conv3d(volume, deep, ones, zeros, ones, 1, 0.0377, 99),
            torch.ops.quantized.conv3d_relu(volume, deep, ones, zeros, ones, 1, 0.0377, 99),
            torch.ops.quantized.conv_unpack(flat)[0],
            torch.ops.quantized.conv3d_unpack(deep)[0],
            torch.ops.quantized.conv_transpose3d_unpack(back)[0],
        ]
        settings = back.stride() + torch.ops.quantized.conv_transpose3d_output_padding(back)
        settings.append(torch.ops.quantized.conv_transpose3d_transpose(back))
        return torch.dequantize(results), torch.tensor(settings)


def test_old_spellings():
    check(OldSpellings(), f32(*IMAGE), "script")


class Inspecting(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = filled(nnq.Conv2d(4, 6, (3, 2), (2, 1), (1, 2), (1, 3), 2), axis=0)
        self.line, self.linear = filled(nnq.Conv1d(4, 6, 3, 2)), filled(nnq.Linear(9, 7))

    def forward(self, x):
        packed = self.conv._packed_params
        numbers = packed.stride() + packed.padding() + packed.dilation() + packed.output_padding()
        numbers += [packed.groups(), int(packed.transpose())]
        numbers += self.line._packed_params.stride()
        weights = [packed.weight(), packed.unpack()[0], self.line.weight(), self.linear.weight()]
        weights += [self.line._packed_params.weight(), self.linear._packed_params._packed_params.unpack()[0]]
        bias = packed.bias()
        assert bias is not None
        return x, torch.tensor(numbers), bias, [each.dequantize() for each in weights]


def test_methods_and_unpacking():
    check(Inspecting(), f32(*LINE), "script")


Version1 = tuple[Tensor, Tensor | None, list[Tensor], list[Tensor], list[Tensor], Tensor]
Version3 = tuple[int, list[int], list[Tensor | None]]


def in_format(state, annotation):
    """The archive of a convolution whose packed weights are saved with this state."""

    class Old(nn.Module):
        state: annotation

        def __init__(self):
            super().__init__()
            self.state, self.packed = state, nnq.Conv2d(1, 1, 1)._packed_params

        def forward(self, x):
            x = torch.quantize_per_tensor(x, 0.0231, 117, torch.quint8)
            return torch.ops.quantized.conv2d(x, self.packed, 0.0377, 109).dequantize()

    records = members(save(Old().eval(), via="script"))
    return zipped(records | {"data.pkl": _with_state_moved(records["data.pkl"])})


def _with_state_moved(data):
    """The pickle, in which the packed object is built from the attribute before it."""
    ops = list(pickletools.genops(data))
    key = next(i for i, (_, argument, _) in enumerate(ops) if argument == "packed")
    new = next(i for i in range(key, len(ops)) if ops[i][0].name == "NEWOBJ")
    build = next(i for i in range(new, len(ops)) if ops[i][0].name == "BUILD")
    own, (key, start, end) = b"q\xff", (ops[i][2] for i in (key, new + 1, build))
    return data[:key] + own + data[key:start] + b"h\xff" + data[end:]


def test_the_first_format():
    settings = [[torch.tensor([n], dtype=torch.int16) for n in each] for each in ((2, 1), (1, 2), (1, 2))]
    state = weight(6, 2, 3, 2, axis=0), f32(6), *settings, torch.tensor([2], dtype=torch.int16)
    check_archive(in_format(state, Version1), f32(*IMAGE))


def test_the_third_format():
    state = 3, [2, 2, 1, 1, 2, 1, 2, 0, 0, 2, 0], [None, weight(6, 2, 3, 2), None]
    check_archive(in_format(state, Version3), f32(*IMAGE))


@pytest.mark.parametrize("settings", [[], [2, 1, 1], [2, 1, 1, 0, 0, 1, 1, 0, 0, 1, 2]])
def test_an_unknown_format_is_refused(settings):
    archive = in_format((3, settings, [None, weight(6, 4, 3, 2), None]), Version3)
    with pytest.raises(CompileError, match="quantized.conv2d.new: .* saved in an unknown format"):
        convert(archive, ["f32[2,4,7,6]"])


def test_an_extracted_layer_keeps_its_weight():
    quantization = torch.ao.quantization
    model = torch.nn.Sequential(
        quantization.QuantStub(), torch.nn.Conv1d(4, 4, 3), quantization.DeQuantStub()
    )
    model.qconfig = quantization.get_default_qconfig("x86")
    model = quantization.prepare(model.eval())
    model(torch.randn(2, 4, 8))
    archive = harness.save(quantization.convert(model), via="script")
    assert len(harness.convert(archive, ["f32[n,4,8]"], extract="1").graph.input) == 1
