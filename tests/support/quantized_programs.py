"""Random programs of one layer between grids, as export-based quantization writes them.

One layer only, since a value that falls on the next level may move what a second layer gives by several.
"""

import random
import tempfile
from pathlib import Path

import onnx
import onnxruntime
import torch
import torch.ao.quantization.fx._decomposed
import torch.nn.functional as F

q = torch.ops.quantized_decomposed
SPANS = [(0, 255, torch.uint8)] * 3 + [(-128, 127, torch.int8)] * 2
NARROW_SPANS = [(0, 127, torch.uint8), (-127, 127, torch.int8), (-8, 7, torch.int8)]
CHANNELS = 4
SHAPE = (2, CHANNELS, 6, 8)


def optimised(model):
    """The operators that ONNX Runtime runs, with its default options."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = str(Path(folder, "optimised.onnx"))
        onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        return list(_op_types(onnx.load(options.optimized_model_filepath).graph))


def _op_types(graph):
    for node in graph.node:
        yield node.op_type
        for attribute in node.attribute:
            yield from _op_types(attribute.g)


def grid(scale, zero, span=SPANS[0]):
    return lambda x: q.dequantize_per_tensor(q.quantize_per_tensor(x, scale, zero, *span), scale, zero, *span)


def channel_grid(scales, zeros, axis, span):
    def function(x):
        levels = q.quantize_per_channel(x, scales, zeros, axis, *span)
        return q.dequantize_per_channel(levels, scales, zeros, axis, *span)

    return function


def chosen_grid(span):
    def function(x):
        parameters = *q.choose_qparams.tensor(x, *span[:2], 1e-7, span[2]), *span
        return q.dequantize_per_tensor.tensor(q.quantize_per_tensor.tensor(x, *parameters), *parameters)

    return function


def chain(*functions):
    def function(x):
        for each in functions:
            x = each(x)
        return x

    return function


class Program:
    """`function` takes an image of `SHAPE`, or a batch of another length. `step` is the error allowed."""

    def __init__(self, seed):
        torch.manual_seed(seed)
        self.random, self.words, self.step = random.Random(seed), [], 0
        self.is_dynamic = seed % 7 == 0
        sample = torch.randn(SHAPE) * 2
        before = [self.grid_for(sample), *(self.keeping_shape() for _ in range(self.random.randrange(3)))]
        steps = [*before, self.choose(**self.layers())()]
        self.step = 0
        for _ in range(self.choose(no_grid=0, one_grid=1, a_grid=1, still_one=1, two_grids=2)):
            steps += [self.after() for _ in range(self.random.randrange(3))]
            steps.append(self.grid_for(chain(*steps)(sample)))
        self.function = chain(*steps)

    def choose(self, **options):
        self.words.append(name := self.random.choice([*options]))
        return options[name]

    def grid_for(self, sample):
        low, high, _ = span = self.random.choice(SPANS * 2 + NARROW_SPANS)
        least, most = min(sample.min().item(), 0), max(sample.max().item(), 1e-3)
        scale = (min(most, 1e3) - max(least, -1e3)) / (high - low) * self.random.choice([1, 1, 1, 0.4, 3])
        zero = self.random.choice([low - round(least / scale)] * 3 + [low, (low + high + 1) // 2])
        zero = min(max(zero, low), high)
        self.words.append(f"grid({scale:.3g}, {zero}, {span})")
        self.step += scale
        if self.step == scale and self.is_dynamic:
            self.is_dynamic = False
            self.words.append("chosen at run time")
            return chosen_grid(span)
        if self.random.random() < 0.12:
            self.words.append("per channel")
            scales = scale * (1 - torch.rand(sample.size(1)) / 2)
            return channel_grid(scales, torch.full([sample.size(1)], zero), 1, span)
        return grid(scale, zero, span)

    def keeping_shape(self):
        return self.choose(
            relu=F.relu,
            reshape=lambda x: x.flatten(2).unflatten(2, SHAPE[:1:-1]).transpose(2, 3),
            flip=lambda x: x.flip(3),
            pool=lambda x: F.max_pool2d(x, 3, 1, 1),
            pad=lambda x: F.pad(x[:, :, 1:], [0, 0, 1, 0]),
            off_the_grid=torch.sin,
            plus_zero=lambda x: x + 0.0,
            split=lambda x: torch.cat(x.chunk(2, 1)[::-1], 1),
            resize=lambda x: F.interpolate(x[:, :, ::2, ::2], scale_factor=2),
        )

    def after(self):
        return self.choose(
            relu=F.relu,
            clamp=lambda x: x.clamp(-0.317, 0.739),
            relu6=F.relu6,
            flatten=lambda x: x.flatten(1),
            transpose=lambda x: x.transpose(1, -1),
            unsqueeze=lambda x: x.unsqueeze(-1),
            every_other=lambda x: x[:, ::2],
        )

    def weight(self, *shape, axis=0):
        levels = torch.randint(-128, 128, shape).to(torch.int8) // self.choose(full=1, wide=1, seven_bits=2)
        scale, span = 1 / 100 / levels[0].numel() ** 0.5, SPANS[-1]
        scales, zeros = scale * (0.5 + torch.rand(shape[axis])), torch.zeros(shape[axis], dtype=torch.int64)
        real, others = torch.randn(shape) / 4, scale * (0.5 + torch.rand(shape[1 - axis]))
        tiny, uneven = torch.cat([scales[:1] * 1e-7, scales[1:]]), torch.randint_like(zeros, -20, 20)
        unsigned = levels.to(torch.uint8)
        rows, groups = levels.flatten(1), scale * (0.5 + torch.rand(shape[0], 1 + (shape[1] % 2 == 0)))
        in_groups = groups, None, *span, rows.size(1) // groups.size(1), torch.float32
        return self.choose(
            groups=lambda: q.dequantize_per_channel_group(rows, *in_groups).view(shape),
            per_tensor=lambda: q.dequantize_per_tensor(levels, scale, 0, *span),
            asymmetric=lambda: q.dequantize_per_tensor(levels, scale, -9, *span),
            unsigned=lambda: q.dequantize_per_tensor(unsigned, scale, 120, *SPANS[0]),
            per_channel=lambda: q.dequantize_per_channel(levels, scales, zeros, axis, *span),
            no_zero_points=lambda: q.dequantize_per_channel(levels, scales, None, axis, *span),
            zero_point_per_channel=lambda: q.dequantize_per_channel(levels, scales, uneven, axis, *span),
            dead_channel=lambda: q.dequantize_per_channel(levels, tiny, zeros, axis, *span),
            other_axis=lambda: q.dequantize_per_channel(levels, others, None, 1 - axis, *span),
            fake=lambda: channel_grid(scales, zeros, axis, (-127, 127, torch.int8))(real),
            float_weight=lambda: real,
        )

    def bias(self, count):
        real, levels = torch.randn(count), torch.randint(-1000, 1000, [count], dtype=torch.int32)
        return self.choose(
            no_bias=lambda: None,
            bias=lambda: real,
            a_bias=lambda: real,
            own_grid=lambda: q.dequantize_per_tensor(levels, 1e-3, 0, -(2**31), 2**31 - 1, torch.int32),
        )

    def layers(self):
        def with_weights(function, *shape, axis=0, count=None, **options):
            def make():
                weight, bias = self.weight(*shape, axis=axis), self.bias(count or shape[axis])
                return lambda x: function(x, weight(), bias(), **options)

            return make

        def with_other(function):
            def make():
                other = self.grid_for(torch.randn(SHAPE) * 2)
                return lambda x: function(x, other(x.flip(2) * 0.737))

            return make

        def plain(**functions):
            return lambda: self.choose(**functions)

        def product(x, w, b):
            return x @ w if b is None else x @ w + b

        return {
            "conv": with_weights(F.conv2d, 6, CHANNELS, 3, 3, padding=1),
            "grouped": with_weights(F.conv2d, 6, 2, 2, 2, groups=2, stride=2),
            "depthwise": with_weights(F.conv2d, CHANNELS, 1, 3, 3, groups=CHANNELS, padding=1),
            "conv1d": with_weights(lambda x, *rest: F.conv1d(x.flatten(2), *rest), 16, CHANNELS, 1),
            "transposed": with_weights(F.conv_transpose2d, CHANNELS, CHANNELS, 2, 2, axis=1),
            "linear": with_weights(lambda x, *rest: F.linear(x.flatten(1), *rest), 5, 192),
            "linear_3d": with_weights(lambda x, *rest: F.linear(x.flatten(2), *rest), 5, 48),
            "matmul": with_weights(lambda x, *rest: product(x.flatten(2), *rest), 48, 5, axis=1),
            "table": with_weights(lambda x, w, _: F.embedding((x > 0).sum(1), w), 5, 7),
            "attention": with_other(lambda x, y: x @ y.mT),
            "add": with_other(torch.add),
            "mul": with_other(torch.mul),
            "cat": with_other(lambda x, y: torch.cat([x, y], 1)),
            "where": with_other(lambda x, y: torch.where(y > 0, x, y)),
            "pointwise": plain(
                sigmoid=torch.sigmoid,
                leaky=F.leaky_relu,
                hardswish=F.hardswish,
                masked=lambda x: x.masked_fill(x > 1, -1e9),
                masked_a_little=lambda x: x.masked_fill(x > 1, 0.77),
                softmax=lambda x: x.softmax(-1),
                softmax_of_two=lambda x: x[:, :2].softmax(1),
                softmax_of_one=lambda x: x[:, :1].softmax(1),
                nothing=lambda x: x,
            ),
            "pool": plain(
                average=lambda x: F.avg_pool2d(x, 2),
                padded=lambda x: F.avg_pool2d(x, 3, 2, 1, count_include_pad=False),
                ceil=lambda x: F.avg_pool2d(x, 3, 2, 1, ceil_mode=True),
                overhanging=lambda x: F.avg_pool2d(x, 3, 2, ceil_mode=True),
                adaptive=lambda x: F.adaptive_avg_pool2d(x, (3, 2)),
                whole=lambda x: F.adaptive_avg_pool2d(x, 1),
                bilinear=lambda x: F.interpolate(x, scale_factor=2, mode="bilinear"),
            ),
        }
