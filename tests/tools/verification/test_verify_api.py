"""`torchdown.verify`, its result, and live modules."""

import io
import subprocess
import sys
import threading
from dataclasses import dataclass

import numpy as np
import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.harness import convert, f32, save
from support.planted import altered, as_file, with_frozen_state
from support.scoped_models import Convolutional, Stateful, convolutional, made

IMAGES = ["x:f32[batch,3,4,4]"]


def from_live(model, specs=None, **options):
    torchdown.convert(model, file := io.BytesIO(), specs, **options)
    return onnx.load_from_string(file.getvalue())


@pytest.fixture(scope="module")
def net():
    model, archive, specs = convolutional("trace")
    return model, archive, convert(archive, specs)


def test_the_result_can_be_asserted_on(net, capsys):
    _, archive, converted = net
    found = torchdown.verify(archive, as_file(converted))
    assert found and (found.mismatch, found.wrong, found.module) == ("", [], None)
    assert found.errors["output"] < 1e-5 and "generated inputs, batch=1" in found.samples
    assert repr(found).startswith("<Verification passed: 4 samples") and str(found).endswith("with PyTorch")
    found = torchdown.verify(archive, as_file(altered(converted, "head.bias")))
    assert not found and (found.wrong, found.module) == (["output"], "head")
    assert found.errors["output"] == pytest.approx(0.5) and "WRONG output" in str(found)
    assert "output is off by 5.0e-01; the first module that diverges is head" in repr(found)
    assert torchdown.verify(archive, as_file(altered(converted, "head.bias")), atol=0.6)
    assert capsys.readouterr().out == ""


def test_the_forms_of_data(net, tmp_path):
    _, archive, converted = net
    x, right, wrong = f32(7, 3, 4, 4), as_file(converted), as_file(altered(converted, "head.bias"))
    np.savez(tmp_path / "x.npz", x=x.numpy())
    for data, count in [
        (x, 1),
        ([x.numpy()], 1),
        ({"x": x}, 1),
        ([(x,), tmp_path / "x.npz", {"x": x[:0]}], 3),
    ]:
        found = torchdown.verify(archive, right, data=data)
        assert found and len(found.samples) == count
    assert not torchdown.verify(archive, wrong, data=(x,))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": {"y": np.ones(1)}}, "data holds 'y', but the inputs are: x"),
        ({"data": {"x": "text"}}, "the input 'x' is a str"),
        ({"data": []}, "data is empty"),
        ({"rtol": -1}, "rtol is a number"),
        ({"calls": 0}, "calls is a whole number from 1"),
        ({"example_args": ()}, "an example is for a live PyTorch model"),
    ],
)
def test_what_cannot_be_verified_is_an_error(net, options, message):
    with pytest.raises(torchdown.CompileError, match=message):
        torchdown.verify(net[1], as_file(net[2]), **options)


def test_an_unknown_option_is_a_type_error():
    with pytest.raises(TypeError, match="'tolerance'"):
        torchdown.verify("model.pt", tolerance=1)


def test_the_function_imports_neither_runtime():
    program = (
        "import sys, torchdown; torchdown.verify; sys.exit(len({'torch', 'onnxruntime'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_live_module_is_not_exported_again(net, monkeypatch):
    model, _, converted = net
    monkeypatch.delattr(torch.export, "export")
    assert torchdown.verify(model, as_file(converted))
    found = torchdown.verify(model, as_file(altered(converted, "blocks.1.conv.bias.folded")))
    assert found.module == "blocks.1.conv", str(found)


def test_a_live_module_with_a_changed_precision():
    found = torchdown.verify(made(Convolutional), inputs=IMAGES, dtype="f16", top=0)
    assert found and 1e-5 < found.cost < 1e-2, str(found)


def test_a_live_script_module(net):
    assert torchdown.verify(torch.jit.script(net[0]), example_args=f32(2, 3, 4, 4))


class WarmingUp(nn.Module):
    def __init__(self):
        super().__init__()
        self.seen, self.lock = [], threading.Lock()

    def forward(self, x):
        self.seen.append(1)
        return x * 2 if len(self.seen) < 20 else x


def test_a_branch_that_export_has_baked_in_shows():
    found = torchdown.verify(model := WarmingUp().eval(), example_args=f32(2))
    assert not found and "call 20 of 130" in str(found) and "records one path" in found.notes[0]
    assert model.seen == []


class Single(nn.Module):
    def forward(self, x):
        return x.sin() if x.size(0) == 1 else x.cos()


def test_a_branch_on_a_size_shows():
    model, specs = Single().eval(), ["x:f32[n]"]
    guarded, traced = as_file(from_live(model, specs)), as_file(convert(save(model, [f32(3)]), specs))
    found = torchdown.verify(model, traced)
    assert not found and found.samples[-1].endswith("n=1")
    found = torchdown.verify(model, guarded)
    assert found and "the module accepts the generated inputs, n=1, but the file does not" in found.notes[0]
    assert not torchdown.verify(model, guarded, data=f32(1))


def test_a_live_module_keeps_its_own_state():
    converted = from_live(model := made(Stateful), ["f32[2]"], grad=["output:x", "output:first.bias"])
    found = torchdown.verify(model, as_file(converted), calls=4)
    assert found and {"sum.total.next", "output.grad.first.bias"} <= found.errors.keys(), str(found)
    assert torchdown.verify(model, as_file(with_frozen_state(converted, "sum.total"))).wrong == [
        "sum.total.next"
    ]
    assert model.sum.total.tolist() == [1, 1] and model.first.bias.grad is None


@dataclass
class Memory:
    last: torch.Tensor


class Keywords(nn.Module):
    def forward(self, x, *, memory, gain=1.0):
        before, memory.last = memory.last, x + 1
        return {"sum": x + before * gain, "product": x * before}


def test_keywords_and_dataclasses():
    model, example = Keywords().eval(), {"x": f32(3), "memory": Memory(f32(3)), "gain": 2.0}
    converted = from_live(model, example_kwargs=example, outputs=["product"])
    data = {"x": f32(3), "memory": Memory(f32(3))}
    found = torchdown.verify(
        model, as_file(converted), example_kwargs=example, outputs=["product"], data=data
    )
    assert found and list(found.errors) == ["product", "memory.last.next"], str(found)
    stale = as_file(with_frozen_state(converted, "memory.last"))
    assert not torchdown.verify(model, stale, example_kwargs=example, outputs=["product"])


def test_names_of_another_exporter_go_by_position(net):
    renamed = convert(net[1], IMAGES, input_names=["pixels"])
    del renamed.graph.input[0].metadata_props[:]
    assert torchdown.verify(net[0], as_file(renamed))
    assert not torchdown.verify(net[0], as_file(altered(renamed, "head.bias")))


class Span(nn.Module):
    def forward(self, x):
        return {"start": x.sin(), "end": x.cos()}


@pytest.mark.parametrize("via", ["script", "export", "live"])
def test_right_values_under_swapped_names(via):
    archive, names = save(Span(), [f32(3)], "export" if via == "export" else "script"), ["end", "start"]
    model = Span() if via == "live" else archive
    swapped = as_file(convert(archive, ["f32[3]"], output_names=names))
    assert "outputs are end, start, but PyTorch gives start, end" in torchdown.verify(model, swapped).mismatch
    assert torchdown.verify(model, swapped, output_names=names)
    assert torchdown.verify(model, as_file(convert(archive, ["f32[3]"], outputs=names)), outputs=names)
