"""Fuzz Caffe2 nets: as bytes, as text, as IR, and operator by operator."""

import io

import numpy as np
from google.protobuf import text_format

import torchdown
from support.caffe2_nets import fill, net, op, source
from support.fuzzing import ODD_NUMBERS, fuzz, mutate_bytes, mutate_text
from torchdown.backend.netdef import netdef_bytes
from torchdown.dialects.caffe2 import OP_TYPES
from torchdown.ir import structure, text

WEIGHTS = {"w": np.ones((2, 2, 3, 3), np.float32), "b": np.ones(2, np.float32), "i": np.array([1, 0])}
INIT = net([*map(fill, WEIGHTS, WEIGHTS.values()), op("ConstantFill", "", "one", shape=[1], value=1)])
SPECS = ["x:f32[n,2,5,6]", "c:bool[]"]
LOOP = op("While", "c", loop_net=[op("Relu", "y", "y")], cond_net=[op("Not", "c", "c")])
NETS = [
    net(ops, "x c w b i one", "y")
    for ops in (
        [op("Conv", "x w b", "t", kernel=3, pad=1), op("MaxPool", "t", "y", kernel=2, legacy_pad=3)],
        [op("Alias", "x", "y"), op("If", "c", then_net=[op("Scale", "x", "x", scale=0.5)]), LOOP],
        [
            op("Concat", "x x", "t s", axis=1),
            op("Split", "t s", "y z"),
            op("Reshape", "y", "y s", shape=[0, -1]),
        ],
    )
]
BLOBS = ["x", "x", "x", "w", "b", "b", "i", "one", "c", "scalar", "vague"]
ARGUMENTS = """
    axis axes add_axis adj alpha beta broadcast dim dims dim_size divisor dtype ends epsilon exponent
    global_pooling group height_scale input_as_shape is_test k keepdims kernel kernels legacy_pad max min
    num_reduce_dim order pad pads pooled_h shape size split starts stride tiles to trans_a value values
""".split()  # noqa: SIM905


def convert(content):
    torchdown.convert(source(content), io.BytesIO(), SPECS, init_net=source(INIT))


def rewrite_and_convert(content):
    module = torchdown.load(source(content))
    structure.verify(module)
    netdef_bytes(module)
    netdef_bytes(torchdown.run_passes(module, "caffe2-ssa-rewrite", after=lambda _: structure.verify(module)))
    convert(content)


def test_bytes():
    fuzz(rewrite_and_convert, [each.SerializeToString() for each in NETS], mutate_bytes, rounds=200)


def test_text():
    seeds = [text_format.MessageToString(each) for each in NETS]
    fuzz(lambda content: rewrite_and_convert(content.encode()), seeds, mutate_text, rounds=150)


def test_ir():
    def target(content):
        module = torchdown.load(source(content.encode(), "net.mlir"))
        torchdown.run_passes(module, "caffe2-ssa-rewrite")
        netdef_bytes(module)
        torchdown.run_passes(module)

    modules = [torchdown.load(source(each), SPECS, init_net=source(INIT)) for each in NETS]
    seeds = [text.to_text(module) for module in modules]
    seeds += [text.to_text(torchdown.run_passes(module, "caffe2-ssa-rewrite")) for module in modules]
    fuzz(target, seeds, mutate_text, rounds=100)


def random_operator(rng, _sample, _seeds):
    def number():
        return rng.choice([0, 1, 1, 1, 2, 2, 3, -1, -2, 4, rng.choice(ODD_NUMBERS[:9])])

    def value(name):
        if rng.random() < 0.03:
            return rng.choice(["NHWC", 0.5, float("nan"), [], [0.5], ["a"], number()])
        if name.endswith("s") or name in ("shape", "split"):
            return [number() for _ in range(rng.choice([1, 2, 2, 4]))]
        return "NHWC" if name == "order" else number()

    arguments = {name: value(name) for name in rng.sample(ARGUMENTS, rng.choice([0, 4, 12, 24]))}
    inputs = rng.choices(BLOBS, k=rng.choice([0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5]))
    outputs = rng.choice(["y", "y", "y z", "z y", "z t y"])
    # The rank of `vague` depends on the branch.
    ops = [op("SumElements", "x", "scalar"), op("Copy", "x", "vague")]
    ops += [op("If", "c", then_net=[op("Copy", "b", "vague")])] * ("vague" in inputs)
    ops.append(op(rng.choice(sorted(OP_TYPES)), " ".join(inputs), outputs, **arguments))
    return net(ops, "x c w b i one", "y")


def test_operators():
    fuzz(convert, NETS, random_operator, rounds=300)
