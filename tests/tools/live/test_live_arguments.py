"""Keyword arguments, containers and dataclasses, with an example or with specs alone."""

import copy
import io
import warnings
from collections import OrderedDict, UserDict
from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple

import onnx
import pytest
import torch
from torch import nn
from torch.utils import _pytree as pytree

import torchdown
from support.harness import f32
from support.live import Converted, assert_close
from torchdown import CompileError


@dataclass(frozen=True)
class Batch:
    x: torch.Tensor
    extra: dict
    scale: float = 2.0
    absent: torch.Tensor | None = None


@dataclass
class Scores:
    total: torch.Tensor
    parts: list
    absent: None = None


class Pair(NamedTuple):
    a: torch.Tensor
    b: torch.Tensor


class Scorer(nn.Module):
    def forward(self, batch: Batch, *, bias=None, power=1):
        total = (batch.x * batch.scale - batch.extra["y"]) ** power
        return Scores(total if bias is None else total + bias, [batch.x.sum(1), {"top": total.amax(1)}])


class Calls(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def test_dataclasses_and_keywords():
    specs = ["batch.*:f32[n,3]", "batch.extra.*:f32[n,3]"]
    file = Converted(Scorer(), specs, power=2, bias=f32(3), batch=Batch(f32(1, 3), {"y": f32(1, 3)}, 3.0))
    assert file.inputs == ["batch.x", "batch.extra.y", "bias"]
    for n in (1, 4):
        x, y, bias = f32(n, 3), f32(n, 3), f32(3)
        want = Scorer()(Batch(x, {"y": y}, 3.0), bias=bias, power=2)
        parts = {"parts.0": want.parts[0], "parts.1.top": want.parts[1]["top"]}
        assert_close(file(x, y, bias), {"total": want.total, **parts})
    assert not {Batch, Scores} & {*pytree.SUPPORTED_NODES, *pytree.SUPPORTED_SERIALIZED_TYPES}


def test_what_post_init_made_is_an_input_too():
    @dataclass
    class Image:
        pixels: torch.Tensor

        def __post_init__(self):
            self.pixels = self.pixels / 255
            self.mean = self.pixels.mean(0)

    file = Converted(Calls(lambda image: image.pixels - image.mean), None, Image(f32(2, 3)))
    other = Image(f32(2, 3))
    assert_close(file(other.pixels, other.mean)["output"], other.pixels - other.mean)


def test_keywords_count_in_the_order_of_the_signature():
    model = Calls(lambda a, b, **rest: a - b * next(iter(rest.values())))
    file = Converted(model, ["f32[n]"], z=f32(1), b=f32(1), y=f32(1), a=f32(1))
    assert file.inputs == ["a", "b", "z", "y"]
    assert_close(file(a := f32(3), b := f32(1), z := f32(1), f32(1))["output"], a - b * z)


def test_any_mapping_and_any_keyword():
    model = Calls(lambda *xs, **rest: xs[1] - xs[0] * rest["more"]["gain"])
    file = Converted(model, ["f32[n]", "f32[n]"], f32(2), f32(2), more=UserDict(gain=f32(1)))
    assert file.inputs == ["xs_0", "xs_1", "more.gain"]
    assert_close(file(a := f32(3), b := f32(3), c := f32(1))["output"], b - a * c)


class Dotted(dict):
    def __init__(self, **members):
        super().__init__(members)
        self.__dict__ = self


class Mirrored(dict):
    def __init__(self, **members):
        super().__init__(members)
        vars(self).update(members)


class Wrapped(UserDict):
    __copy__ = None  # As in a mapping that is written from scratch.
    a = property(lambda self: self["a"])


class Slotted(Scores):
    __slots__ = ("a",)

    def __init__(self, a):
        self.a = a


class Tagged(NamedTuple("Tagged", [("a", torch.Tensor)])):
    gain = 2


@pytest.mark.parametrize("kind", [Dotted, Mirrored, Wrapped, Slotted, Tagged])
def test_attributes_of_a_container_lead_to_the_inputs(kind):
    example = kind(a=(a := f32(2)))
    example.gain = 3
    file = Converted(Calls(lambda batch: batch.a * batch.gain), None, batch=example)
    assert_close(file(x := f32(2))["output"], x * 3)
    assert example.a is a


def test_a_tensor_beside_the_members_is_refused():
    example = Mirrored(a=f32(2))
    example.b = f32(2)
    with pytest.raises(CompileError, match="'batch' holds a tensor in its attribute 'b'"):
        Converted(Calls(lambda batch: batch.a * batch.b), None, batch=example)


def test_a_replaced_number_comes_back():
    def step(x, state):
        state["seen"] += x.shape[0]
        return x * state["seen"]

    file = Converted(Calls(step), ["x:f32[n]", "state.seen:i64[]"], f32(1), {"seen": 0})
    assert_close(file(x := f32(3), 4), {"output": x * 7, "state.seen.next": torch.tensor(7)})


def test_a_member_that_is_written_and_replaced_is_refused():
    def step(state):
        state["sum"] = state["sum"].add_(1) * 2

    with torch.inference_mode(), pytest.raises(CompileError, match="writes into 'state.sum' and also"):
        Converted(Calls(step), None, {"sum": f32(2)})


def test_replaced_and_written_members_come_back():
    def step(x, state):
        state["sum"] = state["sum"] + x
        state["last"] = x * 2
        state["count"] += 1
        return x - state["kept"]

    state = {"sum": f32(2), "count": torch.zeros(1), "kept": f32(2)}
    before = copy.deepcopy(state)
    file = Converted(Calls(step), None, f32(2), state)
    assert_close(state, before)
    got = file(x := f32(2), *before.values())
    output = step(x, state)
    assert_close(got, {"output": output} | {f"state.{x}.next": state[x] for x in ("sum", "last", "count")})


def test_specs_alone():
    model = nn.Sequential(nn.Conv2d(3, 4, 7, 4), nn.MaxPool2d(4), nn.AdaptiveAvgPool2d(1)).eval()
    file = Converted(model, ["f32[batch,3,height,width]"])
    for x in (f32(1, 3, 40, 50), f32(2, 3, 100, 70)):
        assert_close(file(x)["output"], model(x))


def test_specs_alone_make_containers_by_the_annotations():
    file = Converted(Scorer(), ["batch.x:f32[n,3]", "batch.extra.y:f32[n,3]", "power=3"])
    x, y = f32(2, 3), f32(2, 3)
    assert_close(file(x, y)["total"], (x * 2 - y) ** 3)

    def forward(pair: Pair, xs, size):
        return (pair.a - pair.b + xs[1] * xs[0]).reshape(size)

    specs = ["pair.a:f32[4]", "pair.b:f32[4]", "xs.0:f32[4]", "xs.1:f32[1]", "size=[2,2]"]
    a, b, *xs = f32(4), f32(4), f32(4), f32(1)
    assert_close(Converted(Calls(forward), specs)(a, b, *xs)["output"], forward(Pair(a, b), xs, [2, 2]))


def test_specs_alone_find_sizes_that_the_model_takes():
    table = f32(16)
    file = Converted(Calls(lambda x: x + table[: x.size(1)]), ["x:f32[n,length]"])
    assert_close(file(x := f32(1, 16))["output"], x + table)


def test_specs_overrule_the_constants_of_the_example():
    model = Calls(lambda x, steps, mask, gain: (x if mask is None else x * mask) * gain + steps)
    file = Converted(model, ["x:f32[2]", "steps:i64[]", "mask=None", "gain=3"], f32(2), 1, f32(2), 5)
    assert file.inputs == ["x", "steps"]
    assert_close(file(x := f32(2), 7)["output"], x * 3 + 7)


class Stateful(nn.Module):
    def __init__(self):
        super().__init__()
        self.model = nn.Linear(3, 3)
        self.register_buffer("total", torch.zeros(3))
        self.calls, self.seen = 0, []

    def forward(self, x):
        self.calls += 1
        self.seen.append("call")
        self.total += self.model(x).sum(0).detach()
        return self.total * 2

    def encode(self, x):
        return self.model(x).relu()


def test_the_model_keeps_its_names_and_stays_as_it_was():
    model = Stateful().eval()
    seen = model.seen
    with warnings.catch_warnings(action="error", category=UserWarning):
        file = Converted(model, ["x:f32[n,3]"], x=f32(1, 3))
    assert (model.calls, seen, model.total.tolist()) == (0, [], [0, 0, 0]) and model.seen is seen
    assert (file.inputs, file.outputs) == (["x", "total"], ["output", "total.next"])
    graph = onnx.load_from_string(file.content).graph
    scopes = {entry.value for node in graph.node for entry in node.metadata_props if entry.key == "namespace"}
    assert scopes == {"Stateful", "Stateful/Linear[model]"}
    assert "model.bias" in [weight.name for weight in graph.initializer]


def test_a_graph_module_keeps_the_scopes_of_its_nodes():
    model = nn.Sequential(OrderedDict(model=nn.Linear(3, 3)))
    file = Converted(torch.export.export(model, (f32(2, 3),)).module(), ["f32[2,3]"])
    assert (
        onnx.load_from_string(file.content).graph.node[0].metadata_props[0].value
        == "Sequential/Linear[model]"
    )
    assert_close(file(x := f32(2, 3))["output"], model(x))


def test_another_method():
    model = Stateful().eval()
    file = Converted(model, ["f32[n,3]"], options={"method": "encode"})
    assert_close(file(x := f32(2, 3))["output"], model.encode(x))


def test_keywords_of_a_scripted_model():
    class Scaled(nn.Module):
        def forward(self, x, y, gain: int = 1):
            return x - y * gain

    file = Converted(torch.jit.script(Scaled()), None, gain=3, y=f32(2), x=f32(2))
    assert_close(file(x := f32(2), y := f32(2))["output"], x - y * 3)
    with pytest.raises(CompileError, match="example_kwargs has 'x', but .* are: y, gain"):
        Converted(torch.jit.script(Scaled()), None, f32(2), x=f32(2))


X = torch.ones(2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "missing a required argument: 'x'; give it in example_args"),
        ({"example_kwargs": {"z": X}}, r"takes \(x\): .* 'z'"),
        ({"example_args": (X,), "example_kwargs": {"x": X}}, "multiple values"),
        ({"example_args": {"x": X}}, "give arguments by name in example_kwargs"),
        ({"example_kwargs": [X]}, "maps the names of arguments"),
        ({"example_args": (SimpleNamespace(a=X),)}, "'x' is a SimpleNamespace"),
        ({"example_args": ({"a.b": X, "a": {"b": X}},)}, "two members have the name 'x.a.b'"),
        ({"example_args": X, "inputs": ["x:i64[n]"]}, r"is a f32\[2\], and does not fit"),
        ({"example_args": (0.5,), "inputs": ["x:f32[]"]}, "is the constant 0.5"),
        ({"inputs": ["x.*:f32[2]"]}, "cannot tell which members 'x' has"),
        ({"inputs": ["f32[2]", "f32[2]"]}, "more input specs than arguments"),
        ({"inputs": ["x:f32[2]", "x:f32[3]"]}, "two input specs"),
        ({"inputs": ["x:f32[2]"], "method": "encode"}, "no method 'encode'"),
        ({"inputs": ["x:f32[2]", "y:f32[2]"]}, "'y'"),
    ],
)
def test_wrong_examples(options, message):
    with pytest.raises(CompileError, match=message):
        torchdown.convert(Calls(lambda x: x + 1), io.BytesIO(), **options)
