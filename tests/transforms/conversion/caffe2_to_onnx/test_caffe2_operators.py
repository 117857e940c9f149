"""Every Caffe2 operator against NumPy or PyTorch, with fixed sizes and with symbolic ones."""

from typing import NamedTuple

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from support.caffe2_nets import convert, fill, net, op, spec
from support.onnx_graphs import assert_close, run
from torchdown import CompileError
from torchdown.dialects.caffe2 import OP_TYPES
from torchdown.transforms.conversion.caffe2_to_onnx.converter_table import CONVERTERS

RANDOM = np.random.default_rng(0)


def f32(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def i32(*values):
    return np.array(values, np.int32)


def i64(*values):
    return np.array(values, np.int64)


class Case(NamedTuple):
    op_type: str
    inputs: list
    expected: list
    arguments: dict
    data: int

    def nets(self):
        """The first `data` inputs are fed, and the init net fills the others."""
        names = [f"in{i}" for i in range(len(self.inputs))]
        outputs = " ".join(f"out{i}" for i in range(len(self.expected)))
        predict = net(
            [op(self.op_type, " ".join(names), outputs, **self.arguments)], " ".join(names), outputs
        )
        return predict, net(map(fill, names[self.data :], self.inputs[self.data :]))


CASES = []


def case(op_types, inputs, function, /, data=1, **arguments):
    """`function` gets the inputs as PyTorch tensors."""
    inputs = inputs if isinstance(inputs, list) else [inputs]
    results = function(*map(torch.from_numpy, inputs))
    expected = [np.asarray(each) for each in (results if isinstance(results, tuple) else [results])]
    CASES.extend(Case(op_type, inputs, expected, arguments, data) for op_type in op_types.split())


def nhwc(array):
    return np.ascontiguousarray(np.moveaxis(array, 1, -1))


def in_nhwc(function):
    return lambda *inputs: function(*(x.movedim(-1, 1) if x.ndim > 2 else x for x in inputs)).movedim(1, -1)


X, Y, IMAGE = f32(2, 3, 4), f32(2, 3, 4), f32(2, 4, 7, 6)
UNIT, POSITIVE, CHANNELS, SHIFT = np.tanh(X) * 0.9, np.abs(X) + 0.5, f32(4), f32(4)
INTEGERS, DIVISORS, FLAGS = i32(7, -7, 9, -4, 0), i32(2, 2, -4, -3, 5), X > 0

# Element by element
for name in "Relu Sigmoid Tanh Abs Exp Sin Cos Tan Asin Acos Atan Sinh Cosh Erf Sign Negative".split():  # noqa: SIM905
    case(name, UNIT, getattr(torch, name.lower()))
for name in ("Log", "Sqrt", "Rsqrt", "Reciprocal", "Ceil", "Floor"):
    case(name, POSITIVE, getattr(torch, name.lower()))
for name in ("Softsign", "Softplus", "Elu", "Selu", "Gelu", "Mish", "Glu"):
    case(name, X, getattr(F, name.lower()))
case("Copy StopGradient Alias EnsureDense EnsureCPUOutput CopyFromCPUInput", X, lambda x: x)
case("CopyCPUToGPU CopyGPUToCPU", X, lambda x: x)
case("Dropout", X, lambda x: x, is_test=1, ratio=0.3)
case("IsNaN", np.float32([1, "nan"]), lambda x: x.isnan().byte())
case("Sqr", X, torch.square)
case("Cube", X, lambda x: x**3)
case("Swish", X, F.silu)
case("Gelu", X, lambda x: F.gelu(x, approximate="tanh"), fast_gelu=1)
case("Elu", X, lambda x: F.elu(x, 0.3), alpha=0.3)
case("LeakyRelu", X, F.leaky_relu)
case("ThresholdedRelu", X, lambda x: F.threshold(x, 1, 0))
case("HardSigmoid", X * 3, lambda x: (x * 0.2 + 0.5).clamp(0, 1))
case("ReluN", X * 5, F.relu6)
case("Clip", X, lambda x: x.clamp(-0.5, 0.25), min=-0.5, max=0.25)
case("Clip", X, lambda x: x.clamp(max=0.25), max=0.25)
case("Clip", X, lambda x: torch.full_like(x, 0.25), min=0.7, max=0.25)
case("Logit", X, lambda x: x.logit(0.1), eps=0.1)
case("ReplaceNaN", np.where(FLAGS, X, np.float32("nan")), lambda x: x.nan_to_num(2), value=2.0)
case("Scale", X, lambda x: x * 0.3, scale=0.3)
case("Not", FLAGS, lambda x: ~x)
case("Cast", X * 4, lambda x: x.int(), to=2)
case("Cast", INTEGERS, lambda x: x.double(), to="double")
case("Cast", INTEGERS, lambda x: x.bool(), to=5)
case("FloatToHalf", X, lambda x: x.half())
case("HalfToFloat", X.astype(np.float16), lambda x: x.float())
case("Mod", INTEGERS, lambda x: x.fmod(4), divisor=4)
case("Mod", INTEGERS, lambda x: x % -4, divisor=-4, sign_follow_divisor=1)
case("Pow", POSITIVE, lambda x: x**1.5, exponent=1.5)
case("Pow", [POSITIVE, f32(3)], lambda x, y: x ** y[:, None], broadcast=1, axis=1)
for name in ("Add", "Sub", "Mul", "Div"):
    case(name, [f32(3, 1), X], getattr(torch, name.lower()), data=2)
for name in ("EQ", "NE", "LT", "LE", "GT", "GE"):
    case(name, [INTEGERS, i32(0)], getattr(torch, name.lower()), broadcast=1)
for name in ("And", "Or", "Xor"):
    case(f"{name} Bitwise{name}", [FLAGS, Y > 0], getattr(torch, f"logical_{name.lower()}"), data=2)
    case(f"Bitwise{name}", [INTEGERS, DIVISORS], getattr(torch, f"bitwise_{name.lower()}"))
case("Div", [INTEGERS, DIVISORS], lambda x, y: x.div(y, rounding_mode="trunc"), data=2)
case("Add", [X, f32(2, 3)], lambda x, y: x + y[..., None], broadcast=1, axis=0)
case("Add", [X, f32(1, 3, 1)], torch.add, broadcast=1)
case("Add", [f32(3), f32(1, 1)], lambda x, y: x + y[0], broadcast=1)
case("Mul", [IMAGE, CHANNELS], lambda x, y: x * y[:, None, None], broadcast=1, axis_str="C")
case("Sum", [X, Y, X], lambda x, y, z: x + y + z, data=2)
case("SumInt", [INTEGERS, DIVISORS], torch.add)
case("Mean", [X, Y, X], lambda x, y, z: (x + y + z) / 3, data=2)
case("Max", [X, Y], torch.maximum, data=2)
case("Min", [X, Y], torch.minimum, data=2)
case("WeightedSum", [X, f32(1), Y, f32(1)], lambda x, a, y, b: x * a + y * b, data=3)
case("Where", [FLAGS, X, Y], torch.where, data=3)
case("Where", [np.array([True, False]), X, Y], lambda _, x, y: torch.stack([x[0], y[1]]), broadcast_on_rows=1)
case("Conditional", [np.array([False, True]), X, Y], lambda _, x, y: torch.stack([y[0], x[1]]), data=3)

# Fills
for dtype in ("float32", "float64", "int32", "int64", "bool"):
    for values in (np.arange(6).reshape(2, 3).astype(dtype), (np.arange(5000) % 7).astype(dtype)):
        given = fill("", values)
        arguments = {"shape": list(values.shape), "values": values.reshape(-1).tolist()}
        CASES.append(Case(given.type.decode(), [], [values], arguments, 0))
case("GivenTensorInt16Fill", [], lambda: np.int16([3, -4]), shape=[2], values=[3, -4])
case("GivenTensorByteStringToUInt8Fill", [], lambda: np.uint8([97, 98]), shape=[2], values=["ab"])
case("GivenTensorFill", [], lambda: i64(3, 4), shape=[2], values=[3, 4], dtype=10)
case("GivenTensorDoubleFill", [], lambda: np.float64(np.float32([0.1])), shape=[1], values=[0.1])
case("ConstantFill", [], lambda: np.zeros((), np.float32))
case("ConstantFill", [], lambda: i64(3, 3), shape=[2], value=3)
case("ConstantFill", [], lambda: np.ones((300, 300), bool), shape=[300, 300], value=1, dtype=5)
case("ConstantFill", X, lambda x: torch.full((*x.shape, 2), 0.5), value=0.5, extra_shape=[2])
case("ConstantFill", i64(2, 3), lambda _: np.full((2, 3), 7, np.int32), value=7, dtype=2, input_as_shape=1)
case("Range", np.array(4), torch.arange)
case("Range", [np.array(each, np.int32) for each in (9, 2, -3)], lambda *_: i32(9, 6), data=3)

# Windows
WEIGHT, BIAS = f32(6, 2, 3, 3), f32(6)
CONV = [IMAGE, WEIGHT, BIAS]
case("Conv Conv2D", CONV, lambda *x: F.conv2d(*x, 2, 1, groups=2), kernel=3, stride=2, pad=1, group=2)
case("Conv", CONV[:2], lambda *x: F.conv2d(*x, None, 1, 0, (2, 1), 2), kernel=3, dilations=[2, 1], group=2)
case(
    "Conv",
    CONV,
    lambda x, *rest: F.conv2d(F.pad(x, (0, 1, 2, 3)), *rest, (2, 1), groups=2),
    **{"kernel_h": 3, "kernel_w": 3, "stride_h": 2, "stride_w": 1, "group": 2},
    **{"pad_t": 2, "pad_l": 0, "pad_b": 3, "pad_r": 1},
)
SAME = {"kernel": 3, "stride": 2, "legacy_pad": 2}
case("Conv", CONV, lambda x, *rest: F.conv2d(F.pad(x, (0, 1, 1, 1)), *rest, 2, groups=2), group=2, **SAME)
case("Conv", [IMAGE, f32(3, 4, 1, 1)], lambda x, w: F.conv2d(x, w, None, 2), kernel=1, stride=2, legacy_pad=2)
case("Conv", [nhwc(IMAGE), f32(5, 3, 2, 4)], in_nhwc(F.conv2d), kernels=[3, 2], order="NHWC")
case("Conv Conv1D", [X, f32(5, 3, 2)], lambda x, w: F.conv1d(F.pad(x, (1, 0)), w), kernels=[2], pads=[1, 0])
case("Conv3D", [f32(2, 3, 4, 5, 4), f32(2, 3, 2, 2, 2)], F.conv3d, kernels=[2, 2, 2])
UP = [IMAGE, f32(4, 3, 3, 3), f32(3)]
case("ConvTranspose", UP, lambda *x: F.conv_transpose2d(*x, 2, 1, 1), kernel=3, stride=2, pad=1, adj=1)
case("ConvTranspose", [*UP[:2], BIAS], lambda *x: F.conv_transpose2d(*x, groups=2), kernel=3, group=2)
case("ConvTranspose", UP, lambda *x: F.conv_transpose2d(*x, 2), kernel=3, stride=2, legacy_pad=2)
case("ConvTranspose", [*map(nhwc, UP[:2]), UP[2]], in_nhwc(F.conv_transpose2d), kernel=3, order="NHWC")
case("MaxPool MaxPool2D", IMAGE, lambda x: F.max_pool2d(x, 3, 2, 1), kernel=3, stride=2, pad=1)
case("MaxPool", IMAGE, lambda x: F.max_pool2d(x, 2, 1), kernel=2, legacy_pad=1)
case("MaxPool", IMAGE, lambda x: F.max_pool2d(F.pad(x, (0, 1, 1, 1), value=-99), 3, 2), **SAME)
case("AveragePool", IMAGE, lambda x: F.avg_pool2d(F.pad(x, (0, 1, 1, 1)), 3, 2), count_include_pad=1, **SAME)
for kernel, stride, pad in ((3, 2, 0), (3, 2, 1), (2, 2, 1), (3, 3, 1), (4, 3, 2)):
    CEIL = {"kernel": kernel, "stride": stride, "pad": pad, "legacy_pad": 3}
    SIZES = (kernel, stride, pad)
    case("MaxPool", IMAGE, lambda x, s=SIZES: F.max_pool2d(x, *s, ceil_mode=True), **CEIL)
    case("AveragePool", IMAGE, lambda x, s=SIZES: F.avg_pool2d(x, *s, True, False), **CEIL)
    case(
        "AveragePool",
        IMAGE,
        lambda x, s=SIZES: F.avg_pool2d(x, *s, True, True, s[0] ** 2),
        count_include_pad=1,
        **CEIL,
    )
case(
    "AveragePool AveragePool2D", nhwc(IMAGE), in_nhwc(lambda x: F.avg_pool2d(x, 2, 1)), kernel=2, order="NHWC"
)
case("MaxPool1D", X, lambda x: F.max_pool1d(x, 2, 1), kernels=[2])
case("AveragePool1D", X, lambda x: F.avg_pool1d(x, 2, 2), kernels=[2], strides=[2])
case("MaxPool3D", f32(2, 2, 4, 5, 4), lambda x: F.max_pool3d(x, 2, 1), kernels=[2, 2, 2])
case("AveragePool3D", f32(2, 2, 4, 5, 4), lambda x: F.avg_pool3d(x, 2, 1), kernels=[2, 2, 2])
case("MaxPool", IMAGE, lambda x: x.amax((2, 3), True), global_pooling=1)
case("AveragePool", IMAGE, lambda x: x.mean((1, 2), True), global_pooling=1, order="NHWC")
case("PadImage", IMAGE, lambda x: F.pad(x, (2, 0, 1, 3), value=2), pads=[1, 2, 3, 0], value=2.0)
case("PadImage", IMAGE, lambda x: F.pad(x, (2,) * 4, "reflect"), pad=2, mode="reflect")
case(
    "PadImage",
    nhwc(IMAGE),
    in_nhwc(lambda x: F.pad(x, (1,) * 4, "replicate")),
    pad=1,
    mode="edge",
    order="NHWC",
)
ZOOMED = lambda x: x[:, :, [0, 0, 1, 2, 2, 3, 4, 4, 5, 6]].repeat_interleave(3, 3)  # noqa: E731
case("ResizeNearest", IMAGE, ZOOMED, height_scale=1.5, width_scale=3.0)
case("ResizeNearest", [IMAGE, np.float32([1.5, 3])], lambda x, _: ZOOMED(x))
case("ResizeNearest", nhwc(IMAGE), in_nhwc(lambda x: x[..., ::2]), width_scale=0.5, order="NHWC")
BILINEAR = {"mode": "bilinear", "align_corners": True}
case(
    "UpsampleBilinear",
    IMAGE,
    lambda x: F.interpolate(x, (10, 12), **BILINEAR),
    height_scale=1.5,
    width_scale=2.0,
)
# One sample in the middle of each 2 by 2 bin falls on a pixel.
BINS = {"pooled_h": 2, "pooled_w": 2, "sampling_ratio": 1, "spatial_scale": 0.5}
case("RoIAlign", [IMAGE, np.float32([[1, 0, 2, 8, 10]])], lambda x, _: x[1:, :, 2:5:2, 1:4:2], data=2, **BINS)
case("RoIAlign", [IMAGE, np.float32([[1, 3, 9, 11]])], lambda x, _: x[:1, :, 2:5:2, 1:4:2], aligned=1, **BINS)

# Layers
case("FC", [X, f32(5, 3, 4), f32(5)], lambda x, w, b: F.linear(x.flatten(1), w.flatten(1), b))
case("FC", [X, f32(2, 3, 4), f32(6)], lambda x, w, b: F.linear(x, w.flatten(0, 1), b), axis=2, axis_w=2)
case("FC", [f32(4), f32(5, 4), f32(5)], F.linear, axis=0)
case("FCTransposed", [X, f32(12, 5), f32(5)], lambda x, w, b: x.flatten(1) @ w + b)
case("MatMul", [f32(3, 2), f32(4, 3)], lambda x, y: x.T @ y.T, data=2, trans_a=1, trans_b=1)
case("MatMul", [X, f32(4, 5)], lambda x, y: x.flatten(0, 1) @ y, axis_a=2)
case("BatchMatMul", [X, Y], lambda x, y: x.mT @ y, data=2, trans_a=1)
case("BatchMatMul", [X, f32(5, 4)], lambda x, y: x @ y.T, trans_b=1, broadcast=1)
case("BatchMatMul", [X, f32(4)], torch.matmul, broadcast=1)
case("BatchMatMul", [f32(4), f32(4)], lambda x, y: (x @ y)[None], broadcast=1)
case("DotProduct", [X, Y], lambda x, y: (x * y).sum((1, 2)), data=2)
case("DotProduct", [CHANNELS, SHIFT], torch.mul)
case("L1Distance", [X, Y], lambda x, y: (x - y).abs().sum((1, 2)), data=2)
case("SquaredL2Distance", [X, Y], lambda x, y: (x - y).square().sum((1, 2)) / 2, data=2)
case("CosineSimilarity", [X, Y], lambda x, y: F.cosine_similarity(x.flatten(1), y.flatten(1)), data=2)
case("Softmax", X, lambda x: x.flatten(1).softmax(1).view(x.shape))
case("Softmax", X, lambda x: x.softmax(2), axis=-1)
case("Softmax", f32(2, 5, 1, 1), lambda x: x.softmax(1))
case("ElementwiseLinear", [X, f32(12), f32(12)], lambda x, w, b: x * w.view(3, 4) + b.view(3, 4))
case("PRelu", [IMAGE, CHANNELS], F.prelu)
case("PRelu", [f32(3, 4), CHANNELS], F.prelu)
case("PRelu", [IMAGE, f32(1)], F.prelu)
case("PRelu", [nhwc(IMAGE), CHANNELS], in_nhwc(F.prelu), order="NHWC")
case("AffineChannel", [IMAGE, CHANNELS, SHIFT], lambda x, s, b: x * s[:, None, None] + b[:, None, None])
case("ChannelShuffle", f32(2, 6, 3, 3), lambda x: F.channel_shuffle(x, 3), group=3, kernel=1)
MOMENTS = [CHANNELS, SHIFT, f32(4), np.abs(f32(4)) + 0.1]
for x in (IMAGE, f32(3, 4, 5)):
    case("SpatialBN", [x, *MOMENTS], lambda x, s, b, m, v: F.batch_norm(x, m, v, s, b), is_test=1)
case("InstanceNorm", [IMAGE, CHANNELS, SHIFT], lambda x, s, b: F.instance_norm(x, None, None, s, b))
case(
    "GroupNorm",
    [nhwc(IMAGE), CHANNELS, SHIFT],
    in_nhwc(lambda x, s, b: F.group_norm(x, 2, s, b)),
    group=2,
    order="NHWC",
)


def layer_norm(x, *affine):
    rows = x.flatten(1)
    deviation = (rows.var(1, correction=0, keepdim=True) + 1e-5).sqrt()
    return F.layer_norm(rows, [12], *affine).view(x.shape), rows.mean(1, True), deviation


def local_response(x):
    y = F.local_response_norm(x, 3, 0.5, 0.75, 2)
    return y, (x / y) ** (1 / 0.75)


case("LayerNorm", X, layer_norm)
case("LayerNorm", [X, f32(12), f32(12)], layer_norm, elementwise_affine=1)
case("LRN", IMAGE, local_response, size=3, alpha=0.5, beta=0.75, bias=2.0)
case("Normalize", X, lambda x: F.normalize(x, dim=-1))
case("NormalizeL1", X, lambda x: F.normalize(x, 1, 1), axis=1)

# Shapes
case("Reshape", X, lambda x: (x.view(2, 2, 6), i64(2, 3, 4)), shape=[0, -1, 6])
case("Reshape", [X, i32(-1, 0)], lambda x, _: (x.view(8, 3), i32(2, 3, 4)), data=2)
case("Reshape", X[:0, :1, :1], lambda x: (x.view(0, 0), i64(0, 1, 1)), shape=[0, -1])
case("ResizeLike", [X, f32(6, 4)], torch.Tensor.view_as, data=2)
case("Flatten", X, lambda x: x.flatten(1))
case("Flatten", X, lambda x: x.view(1, -1), axis=0)
case("Flatten", X, lambda x: x.view(-1, 1), axis=3)
case("FlattenToVec", X, torch.flatten)
case("PrependDim", f32(6, 5), lambda x: x.view(2, 3, 5), dim_size=2)
case("MergeDim", X, lambda x: x.flatten(0, 1))
case("Squeeze", f32(1, 3, 1, 1), lambda x: x[0, :, :, 0], dims=[3, 0])
case("ExpandDims", X, lambda x: x[None, :, :, None], dims=[3, 0])
case("Transpose", X, lambda x: x.permute(2, 1, 0))
case("Transpose", X, lambda x: x.permute(1, 2, 0), axes=[1, 2, 0])
case("NCHW2NHWC", IMAGE, lambda x: x.movedim(1, -1))
case("NHWC2NCHW", IMAGE, lambda x: x.movedim(-1, 1))
case("Shape", X, lambda _: i64(2, 3, 4))
case("Shape", X, lambda _: i64(4, 2), axes=[2, 0])
case("Size", X, lambda _: np.array(24))
case("Concat DepthConcat", [X, f32(2, 5, 4)], lambda *x: (torch.cat(x, 1), i32(3, 5)), data=2)
case("Concat", [IMAGE, IMAGE], lambda *x: (torch.cat(x, 3), i32(6, 6)), order="NHWC")
case("Concat", [X, Y], lambda *x: (torch.stack(x, -1), i32(1, 1)), axis=-1, add_axis=1)
case("Split DepthSplit", IMAGE, lambda x: x.chunk(2, 1))
case("Split", X, lambda x: x.split([1, 3], 2), axis=-1, split=[1, 3])
case("Split", [X, i32(2, 0, 1)], lambda x, _: x.split([2, 0, 1], 1), data=2)
case("Split", X, lambda x: x.unbind(1), axis=1, add_axis=1)
case("Slice", X, lambda x: x[:, :, 1:-1], starts=[0, 0, -4], ends=[-1, -1, -2])
case("Slice", X, lambda x: x[:, 1:], starts=[0, 1, 0], ends=[-1, -1, -1])
for data in (1, 3):
    case("Slice", [X, i32(0, -3, 0), i32(-1, -1, 4)], lambda x, *_: x[:, 1:], data=data)
case("Tile", X, lambda x: x.tile(1, 2, 1), tiles=2, axis=1)
case("Tile", [X, i32(3), i32(2)], lambda x, *_: x.tile(1, 1, 3), data=2)
case("Expand", [f32(3, 1), i64(2, -1, 4)], lambda x, _: x.expand(2, 3, 4), data=2)
case("Gather", [X, i32([1, 0], [1, 1])], lambda x, i: x[i], data=2)
case("Gather", [X, i64(3, 0)], lambda x, i: x[..., i], axis=2)
case("BatchGather", [X, i32([2, 0])], lambda x, i: x[:, i])
case("OneHot", [i64(2, 0, 1), np.array(4)], lambda x, _: F.one_hot(x, 4).float())

# Reductions
REDUCTIONS = {"Sum": torch.sum, "Mean": torch.mean, "Max": torch.amax}
for name, reduction in REDUCTIONS.items():
    case(f"ReduceFront{name}", X, lambda x, f=reduction: f(x, (0, 1)), num_reduce_dim=2)
    case(f"ReduceBack{name}", X, lambda x, f=reduction: f(x, 2))
REDUCTIONS |= {"Min": torch.amin, "L1": lambda x, *a: x.norm(1, *a), "L2": lambda x, *a: x.norm(2, *a)}
for name, reduction in REDUCTIONS.items():
    case(f"Reduce{name}", X, lambda x, f=reduction: f(x, (0, 1, 2), True))
    case(f"Reduce{name}", X, lambda x, f=reduction: f(x, (0, 2)), axes=[-1, 0], keepdims=0)
case("SumElements", X, torch.sum)
case("SumElements", X, torch.mean, average=1)
case("SumElementsInt", INTEGERS, lambda x: x.sum().int())
case("SumSqrElements", X, lambda x: x.square().sum())
case("LpNorm", X, lambda x: x.square().sum()[None])
case("LpNorm", X, lambda x: x.abs().mean()[None], p=1, average=1)
case("RowwiseMax", X, lambda x: x.amax(2))
case("ColwiseMax", X, lambda x: x.amax(1))
case("ArgMax", X, lambda x: x.argmax(-1, True))
case("ArgMin", X, lambda x: x.argmin(1), axis=1, keepdims=0)
case("TopK", X, lambda x: tuple(x.topk(2)), k=2)
case("TopK", [X, i64(2)], lambda x, _: tuple(x.topk(2)), data=2)
case("TopK", [X, i64(2)], lambda x, _: tuple(x.topk(1)), k=1)
case(
    "TopK",
    f32(3, 4),
    lambda x: (*x.topk(2, 0), (x.topk(2, 0)[1] * 4 + torch.arange(4)).flatten()),
    k=2,
    axis=0,
)


def runs(rows, reduction):
    return torch.stack([reduction(rows[:2], 0), torch.zeros(rows.shape[1:]), reduction(rows[2:], 0)])


TABLE, ROWS, LENGTHS, FACTORS = f32(6, 4), i64(5, 0, 2, 2, 1), i32(2, 0, 3), f32(5)
for name in ("Sum", "Mean", "Max"):
    case(f"Lengths{name}", [f32(5, 4), LENGTHS], lambda x, _, f=REDUCTIONS[name]: runs(x, f), data=2)
for name in ("Sum", "Mean"):
    case(
        f"SparseLengths{name}",
        [TABLE, ROWS, LENGTHS],
        lambda t, i, _, f=REDUCTIONS[name]: runs(t[i], f),
        data=3,
    )
case(
    "LengthsWeightedSum",
    [f32(5, 4), FACTORS, LENGTHS],
    lambda x, w, _: runs(x * w[:, None], torch.sum),
    data=3,
)
case(
    "SparseLengthsWeightedSum",
    [TABLE, FACTORS, ROWS, LENGTHS],
    lambda t, w, i, _: runs(t[i] * w[:, None], torch.sum),
    data=4,
)

RANDOM_FILLS = ["XavierFill", "MSRAFill", "GaussianFill", "UniformFill", "UniformIntFill"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("each", CASES, ids=[each.op_type for each in CASES])
def test_operator(each):
    fed = each.inputs[: each.data]
    predict, init = each.nets()
    for symbolic in (False, True) if fed else (False,):
        # How many sizes a list of them holds must be known.
        specs = [
            spec(f"in{i}", x, symbolic and (x.dtype.kind != "i" or x.size > 3)) for i, x in enumerate(fed)
        ]
        assert_close(run(convert(predict, specs, init), *fed), each.expected, 1e-4)


def test_every_operator_has_a_case_and_an_op():
    assert {each.op_type for each in CASES} == CONVERTERS.keys() - {"Print", "CreateScope", *RANDOM_FILLS}
    assert CONVERTERS.keys() | {"If", "AsyncIf", "While", "Do"} == OP_TYPES


@pytest.mark.parametrize(
    ("operator", "message"),
    [
        *((op(name, "x", "y"), "random numbers") for name in RANDOM_FILLS),
        (op("Dropout", "x", "y"), "training mode"),
        (op("Relu", "x", "z y"), "output number 2, 'y'"),
        (op("SpatialBN", "x x x x x", "y"), "training mode"),
        (op("Relu", "x x", "y"), "with 2 inputs"),
        (op("AffineChannel", "x x x", "y"), "for each channel"),
        (op("PadImage", "x", "y", pad=4, mode="reflect"), "cannot pad a dimension of 4 by 4"),
        (op("TopK", "x", "y z", k=0), "at least 1"),
        (op("TopK", "x", "y z", k=5), "its k is 5, more than dimension 3"),
        (op("Cast", "x", "y", to=4), "data type 4"),
        (op("Softmax", "x", "y", axis=1.0), "'axis' must be an integer"),
        (op("MaxPool", "x", "y"), "'kernel' must be at least 1"),
        (op("MaxPool", "x", "y", kernel=1, stride=2, legacy_pad=3), "last window lies outside"),
        (op("MaxPool", "x", "y", kernel=2, order="CHWN"), "neither NCHW nor NHWC"),
        (op("GivenTensorFill", "", "y", shape=[3], values=[1.0]), r"1 values for the shape \[3\]"),
        (op("ConstantFill", "", "y", shape=[1 << 20, 1 << 20]), "over the limit of 1 GB"),
    ],
)
def test_refusal(operator, message):
    with pytest.raises(CompileError, match=f"caffe2.{operator.type.decode()}: .*{message}"):
        convert(net([operator], "x", "y"), ["f32[1,2,4,4]"])


def test_a_scale_for_one_channel_does_not_broadcast_to_more():
    predict, init = net([op("AffineChannel", "x s s", "y")], "x s", "y"), net([fill("s", np.float32([2]))])
    model = convert(predict, ["f32[n,c,h,w]"], init)
    assert_close(run(model, IMAGE[:, :1]), [IMAGE[:, :1] * 2 + 2])
    with pytest.raises(Exception, match="GatherElements"):
        run(model, IMAGE)
