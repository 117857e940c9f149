"""ONNX files: whatever is read must be written or refused."""

import io
from pathlib import Path

import numpy as np

import torchdown
from support.fuzzing import fuzz, mutate_bytes
from support.onnx_models import parse
from torchdown.frontends import onnx
from torchdown.ir.weights import Source

MODELS = [
    parse(
        """net (float[n,1,8,8] x, float[1] b) => (float[n,k] y) <int64[2] s = {0, -1}> {
          [conv] c = Conv<pads = [1,1,1,1], strides = [2,2]>(x, w, b)  p = MaxPool<kernel_shape = [2,2]>(c)
          r = Reshape(p, s)  t = Constant<value_strings = ["a"]>()
          y = com.microsoft.Gelu<none: ints = []>(r) }""",
        w=np.ones((1, 1, 3, 3), np.float32),
        b=np.ones(1, np.float32),
    ),
    parse("""net (int64 n, bool go, seq(float[2]) xs) => (seq(float[2]) ys, float[m,2] z) {
          ys, z = Loop(n, go, xs) <body = body (int64 i, bool c, seq(float[2]) s)
              => (bool c, seq(float[2]) t, float[2] e) {
            e = SequenceAt(s, i)  l = local.Leak<slope = 0.5>(e)  t = SequenceInsert(s, l, "") }> }
        <domain: "local", opset_import: ["" : 20]>
        Leak <slope: float = 0.25> (x) => (y) { y = LeakyRelu<alpha: float = @slope>(x) }"""),
    parse("net (float[n,17] x) => (float[n,17] y) { y = MatMul(x, w) }", 11, w=np.eye(17, dtype=np.float32)),
]


def target(content):
    module = onnx.read(Source(Path("fuzzed.onnx"), content))
    torchdown.save(module, io.BytesIO(), format="mlir")
    torchdown.save(module, io.BytesIO())


def mutate(rng, sample, seeds):
    """Most changes of length break the framing, and never reach our own code."""
    if not sample or rng.random() < 0.2:
        return mutate_bytes(rng, sample, seeds)
    at = rng.randrange(len(sample))
    return sample[:at] + bytes([rng.choice([rng.randrange(32), rng.choice(sample), 255])]) + sample[at + 1 :]


def test_onnx_files():
    fuzz(target, [model.SerializeToString() for model in MODELS], mutate)
