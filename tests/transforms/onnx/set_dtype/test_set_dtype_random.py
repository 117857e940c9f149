"""Random networks give in a narrow type nearly what they give in f32, also if every op rounds."""

import os

import numpy as np
import pytest
from onnx import TensorProto

from support.onnx_graphs import build, run, serialized
from support.rounding import run_rounding
from support.verified import run_verified
from torchdown.ir import program
from torchdown.support.dtypes import DType

WIDTH = 24


class Network:
    """Each block takes and gives activations of ordinary size, and may go far from that inside."""

    def __init__(self, b, seed):
        self.b, self.random = b, np.random.default_rng(seed)

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def linear(self, x):
        weight = self.random.standard_normal((WIDTH, WIDTH), np.float32) / 5
        return self.b.MatMul(x, weight) + self.b.constant(weight[0])

    def gated(self, x):
        return self.b.one(self.pick("Tanh", "Sigmoid", "Softsign", "Erf"), self.linear(x)) * x + x

    def norm(self, x):
        b, y = self.b, self.linear(x * self.pick(1, 100, 1e4, 1e9)) * self.pick(1, 300)
        root = b.Sqrt(b.ReduceMean(self.pick(y * y, b.Pow(y, 2)), [-1]) + self.pick(1e-6, 1e-12))
        return self.pick(
            y / root, y * b.Reciprocal(root), b.LayerNormalization(y, np.ones(WIDTH, np.float32))
        )

    def attention(self, x):
        b, at = self.b, self.b.arange(self.b.size(x, 0))
        scores = b.MatMul(self.linear(x), b.Transpose(x)) / 16 - 30
        visible, lowest = b.unsqueeze(at, [1]) > at, self.pick(-1e9, -1e30, -1e38)  # None in the first row.
        mask = b.Where(visible, b.constant(0.0), lowest)
        scores = self.pick(scores + mask, scores + mask + mask, b.Where(visible, scores, lowest))
        weights = b.Exp(scores - b.ReduceMax(scores, [-1]) + 15)
        return b.MatMul(self.pick(b.Softmax(scores), weights / b.ReduceSum(weights, [-1])), x) + x

    def positions(self, x):
        b = self.b
        at = b.cast(b.unsqueeze(b.arange(b.size(x, 0)) + self.pick(0, 2049, 70_001), [1]), DType.F32)
        return x + b.Sin(at * b.constant(self.random.random(WIDTH, np.float32)))

    def branch(self, x):
        taken = self.b.size(x, 0) > self.pick(0, 9)
        return self.b.branch(taken, lambda: [self.plain(x)], lambda: [self.plain(x)])[0]

    def loop(self, x):
        b, seed = self.b, self.random.integers(2**32)

        def body(_, y, pieces):
            return [b.refine_like(Network(b, seed).plain(y), x), b.SequenceInsert(pieces, y)]

        last, pieces = b.loop(b.size(x, 0) - 3, [x, b.SequenceEmpty(dtype=DType.F32)], body)
        return b.refine_like(last + b.SequenceAt(pieces, -1), x) * 0.5

    def plain(self, x):
        return self.pick(self.linear, self.gated, self.norm, self.attention, self.positions)(x)

    def whole(self, x):
        for _ in range(4):
            x = self.pick(self.plain, self.plain, self.branch, self.loop)(x)
        return self.linear(x)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROGRAMS", 16))))
def test_random_networks(seed):
    x = np.random.default_rng(seed).standard_normal((5, WIDTH), np.float32)

    def converted(dtype):
        module = build(lambda b, x: Network(b, seed).whole(x), x, dims="named", opset=(13, 18, 23)[seed % 3])
        program.put(module, program.DTYPE, dtype)
        program.put(module, program.KEEP_IO_TYPES, dtype and True)
        return serialized(run_verified(module))

    dtype, stored, tolerance = [("bf16", TensorProto.BFLOAT16, 0.04), ("f16", TensorProto.FLOAT16, 0.01)][
        seed % 4 > 0
    ]
    (want,), model = run(converted(None), x), converted(dtype)
    for (got,) in (run(model, x), run_rounding(model, x)):
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * np.abs(want).max(), equal_nan=False)
    assert {each.data_type for each in model.graph.initializer if each.dims == [WIDTH, WIDTH]} == {stored}
