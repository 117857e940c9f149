"""On random nets with branches and loops, rewriting, removal and conversion keep what the net computes."""

import os
import random

import numpy as np
import onnxruntime
import pytest

import torchdown
from support.caffe2_nets import convert, fill, net, op, source, spec
from support.onnx_graphs import assert_close, run
from torchdown import CompileError
from torchdown.backend.netdef import netdef_bytes
from torchdown.dialects.caffe2 import netdef
from torchdown.ir import structure

pytestmark = pytest.mark.filterwarnings("ignore:.*no operator .* to remove")

NETS = int(os.environ.get("NETS", "120"))

# Numbered names invite collisions with the versions of others.
BLOBS = ["x", "x_1", "x_1_1", "y", "y_1", "t"]
CONDITIONS = ["c0", "c1", "c2"]
FUNCTIONS = {
    **dict.fromkeys(["Copy", "StopGradient"], np.copy),
    **{"Tanh": np.tanh, "Negative": np.negative, "Relu": lambda x: np.maximum(x, 0), "Sin": np.sin},
    **{"Add": np.add, "Sub": np.subtract, "LT": np.less, "Not": np.logical_not},
}


class Generator:
    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def ops(self, known, depth):
        """`known` holds the blobs that surely have a value, and grows."""
        ops = []
        for _ in range(self.random.randrange(4) if depth else self.random.randrange(4, 9)):
            draw = self.random.random() if depth < 3 else 1
            ops += (self.branch if draw < 0.3 else self.loop if draw < 0.42 else self.plain)(known, depth)
        return ops

    def plain(self, known, depth):
        kind = self.random.choice([name for name in FUNCTIONS if name != "LT"])
        if kind == "Not":
            return [op(kind, *self.random.choices(CONDITIONS, k=2))]
        inputs = self.random.choices(sorted(known), k=1 + (kind in ("Add", "Sub")))
        known.add(output := self.random.choice(BLOBS))
        return [op(kind, " ".join(inputs), output)]

    def branch(self, known, depth):
        sides = {"then_net": set(known), "else_net": set(known)}
        names = list(sides)[: self.random.choice([1, 2])]
        subnets = {name: self.ops(sides[name], depth + 1) for name in names}
        known |= sides["then_net"] & sides["else_net"]
        stale = self.random.choice(["", *sorted(known)])
        return [op(self.random.choice(["If", "AsyncIf"]), self.random.choice(CONDITIONS), stale, **subnets)]

    def loop(self, known, depth):
        self.loops += 1
        count, going = f"count{self.loops}", f"going{self.loops}"
        test, step = op("LT", f"{count} rounds", going), op("Add", f"{count} one", count)
        start = op("Sub", "one one", count)
        if self.random.random() < 0.5:
            return [start, test, op("While", going, loop_net=[*self.ops(set(known), depth + 1), step, test])]
        cond_net = [*self.ops(known, depth + 1), test]
        body = [*self.ops(set(known), depth + 1), step]
        return [start, test, op("While", going, loop_net=body, cond_net=cond_net)]

    def net(self):
        known = {"x", "x_1"}
        ops = self.ops(known, 0)
        outputs = self.random.sample(sorted(known), self.random.randint(1, len(known)))
        return net(ops, " ".join(self.feeds()), " ".join(outputs))

    def feeds(self):
        tensors = {name: np.float32([self.random.uniform(-2, 2) for _ in range(3)]) for name in BLOBS[:2]}
        flags = {name: np.array(self.random.random() < 0.5) for name in CONDITIONS}
        return tensors | flags | {"rounds": np.array(self.random.randrange(3)), "one": np.array(1)}


def interpret(proto, blobs, removed=()):
    """Run a net in one flat workspace, as Caffe2 does."""
    for each in proto.op:
        kind, subnets = each.type.decode(), {argument.name: argument.n for argument in each.arg}
        if kind in ("If", "AsyncIf"):
            interpret(
                subnets.get(b"then_net" if blobs[each.input[0]] else b"else_net", net([])), blobs, removed
            )
        elif kind == "While":
            while interpret(subnets.get(b"cond_net", net([])), blobs, removed)[each.input[0]]:
                interpret(subnets[b"loop_net"], blobs, removed)
        elif kind == "ConstantFill":
            blobs[each.output[0]] = np.zeros(each.arg[0].ints, np.float32)
        else:
            blobs[each.output[0]] = FUNCTIONS["Copy" if kind in removed else kind](
                *map(blobs.get, each.input)
            )
    return blobs


def results(proto, feeds, removed=()):
    blobs = interpret(proto, {name.encode(): value for name, value in feeds.items()}, removed)
    return [blobs[name] for name in proto.external_output]


def rewritten(proto, removed):
    module = torchdown.load(source(proto), remove_ops=removed)
    torchdown.run_passes(
        module, "caffe2-ssa-rewrite,remove-ops-by-type", after=lambda _: structure.verify(module)
    )
    assert not any(each.name.removeprefix("caffe2.") in removed for each in module.walk())
    return netdef.new_message("NetDef").FromString(netdef_bytes(module))


@pytest.mark.parametrize("seed", range(NETS))
def test_random_net(seed):
    generator = Generator(seed)
    proto, removed = generator.net(), generator.random.sample(["Copy", "StopGradient", "Relu"], seed % 4)
    written = rewritten(proto, removed)
    assert (written.external_input, written.external_output) == (proto.external_input, proto.external_output)
    specs = [spec(name, value, symbolic=True) for name, value in generator.feeds().items()]
    models = [convert(proto, specs, remove_ops=removed), convert(written, specs)] if seed % 3 == 0 else []
    for feeds in (generator.feeds() for _ in range(4)):
        expected = results(proto, feeds, removed)
        assert_close(results(written, feeds), expected, 0)
        for model in models:
            assert_close(run(model, *feeds.values()), expected, 1e-3)


def check_runs(seed):
    """One workspace serves several runs of a net with a weight. False if the net is refused."""
    generator = Generator(seed)
    proto, weight = generator.net(), generator.feeds()["x_1"]
    unsure = generator.random.choice(["y", "y_1", "t"]).encode()
    proto.external_output.extend({unsure} - {*proto.external_output})
    specs = [spec(name, value) for name, value in generator.feeds().items() if name != "x_1"]
    try:
        model = convert(proto, specs, net([fill("x_1", weight)]))
    except CompileError as error:
        assert "nothing writes" in str(error)
        return False
    session, state = onnxruntime.InferenceSession(model.SerializeToString()), {}
    for _ in range(4):
        feeds = {name: value for name, value in generator.feeds().items() if name != "x_1"}
        blobs = interpret(proto, {b"x_1": weight} | {name.encode(): value for name, value in feeds.items()})
        if unsure not in blobs:
            with pytest.raises(Exception, match="a path that writes"):
                session.run(None, feeds | state)
            continue
        found = dict(zip([port.name for port in model.graph.output], session.run(None, feeds | state)))
        expected = [blobs[name] for name in proto.external_output]
        assert_close([*found.values()][: len(expected)], expected, 1e-3)
        weight, state = blobs[b"x_1"], {"x_1": found["x_1.next"]} if "x_1.next" in found else {}
    return True


def test_state_and_unwritten_outputs():
    """The long form of both tests is NETS=3000."""
    converted = [check_runs(seed) for seed in range(NETS // 2)]
    assert sum(converted[:60]) >= 47
