"""`verify --extract`."""

import pytest
import torch
from torch import nn

import torchdown
from support.harness import convert, f32, save
from support.planted import altered, as_file, with_frozen_state
from support.scoped_models import VIAS, Branching, Stateful, convolutional, encoder, made
from torchdown.tools.verification.pytorch import kernels
from torchdown.transforms.common.extract_scope.cut import Cut


@pytest.mark.parametrize("via", VIAS)
def test_a_layer_is_held_to_what_it_gives_in_the_model(via):
    _, archive, specs = encoder(via)
    part = convert(archive, specs, extract="layer.1")
    found = torchdown.verify(archive, as_file(part), specs, extract="layer.1")
    assert found and "generated inputs, batch=1, seq=1" in found.samples, str(found)
    wrong = as_file(altered(part, "layer.1.out.bias", by=0.01))
    assert torchdown.verify(archive, wrong, specs, extract="layer.1").module == "layer.1.out"
    assert not torchdown.verify(archive, as_file(part), specs, extract="layer.2")


def test_data_describes_the_whole_model():
    model, archive, specs = convolutional("trace")
    for each in (archive, model):
        found = torchdown.verify(each, None, specs, extract="head", data=f32(7, 3, 4, 4))
        assert found and "output float32[7,2]" in str(found)


def test_a_module_that_is_called_twice_and_writes_to_its_input():
    _, archive, specs = convolutional("script")
    part = convert(archive, specs, extract="blocks.0.act")
    found = torchdown.verify(archive, as_file(part), specs, extract="blocks.0.act")
    assert found and "input_1.next" in found.errors, str(found)
    stale = as_file(with_frozen_state(part, "input_1"))
    assert "input_1.next" in torchdown.verify(archive, stale, specs, extract="blocks.0.act").wrong


def test_state():
    archive = save(made(Stateful), [f32(2)], "export")
    part = convert(archive, extract="sum")
    assert "4 calls in succession: ok" in str(
        torchdown.verify(archive, as_file(part), extract="sum", calls=4)
    )
    assert not torchdown.verify(archive, as_file(altered(part, "sum.total")), extract="sum")


def test_modules_in_branches_and_loops():
    archive = save(made(Branching), via="script")
    assert torchdown.verify(archive, None, ["f32[n,2]"], extract="step")
    with pytest.raises(torchdown.CompileError, match="no inputs made the model call b"):
        torchdown.verify(archive, None, ["f32[2,2]"], extract="b")
    assert torchdown.verify(archive, None, ["f32[2,2]"], extract="b", data=torch.zeros(2, 2))


def test_the_rest_of_the_model_need_not_convert():
    class Airy(nn.Sequential):
        def forward(self, x):
            return torch.special.airy_ai(self[0](x))

    archive = save(Airy(nn.Linear(2, 2)).eval(), [f32(2)], "export")
    with pytest.raises(torchdown.CompileError):
        convert(archive)
    assert torchdown.verify(archive, extract="0")


def test_a_fault_in_reading_or_cutting_does_not_hide_on_both_sides(monkeypatch):
    _, archive, specs = convolutional("trace")
    with monkeypatch.context() as patch:
        patch.setitem(kernels._OURS, "aten.relu_", torch.sigmoid_)
        assert (
            "differs from PyTorch before it is cut"
            in torchdown.verify(archive, None, specs, extract="head").mismatch
        )
    monkeypatch.setattr(Cut, "_as_output", lambda cut, _: cut.block.args[0])
    assert "gives other values alone" in torchdown.verify(archive, None, specs, extract="blocks.1").mismatch
