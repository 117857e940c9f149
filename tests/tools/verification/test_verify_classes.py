"""`verify` on .pt2 files whose arguments and results have classes that the process does not know."""

import collections
import dataclasses
import io
import logging
import sys
import types

import pytest
import torch
from torch import nn
from torch.export.pt2_archive._package import package_pt2
from torch.utils import _pytree as pytree

import torchdown
from support.harness import Function, convert, f32
from support.planted import altered, as_file


class Net(nn.Linear):
    def forward(self, batch, shift):
        x = batch.x if batch.x.size(0) % 2 == 0 else -batch.x
        y = super().forward(x) + batch.pair.left + batch.pair.right * shift["by"]
        return self.result(logits=y, rest=type(batch.pair)(y.sin(), None))


@pytest.fixture(scope="module")
def archive():
    """Its classes are gone once it is saved."""
    sys.modules["gone"] = gone = types.ModuleType("gone")
    gone.Batch = dataclasses.make_dataclass("Batch", ["x", "pair"])
    gone.Pair = collections.namedtuple("Pair", ["left", "right"], module="gone")
    gone.Output = type("Output", (collections.OrderedDict,), {})  # As a ModelOutput is.
    gone.Batch.__module__ = "gone"
    torch.export.register_dataclass(gone.Batch, serialized_type_name="gone.Batch")
    pytree._register_namedtuple(gone.Pair, serialized_type_name="gone.Pair")
    pytree.register_pytree_node(
        gone.Output,
        lambda output: (list(output.values()), list(output)),
        lambda values, keys: gone.Output(zip(keys, values)),
        serialized_type_name="gone.Output",
    )
    model = Net(3, 2).eval()
    model.result = gone.Output
    batch = gone.Batch(f32(6, 3), gone.Pair(f32(2), f32(2)))
    sizes = torch.export.ShapesCollection()
    sizes[batch.x] = {0: torch.export.Dim.AUTO}
    shift = collections.defaultdict(list, by=f32(1))
    torch.export.save(torch.export.export(model, (batch, shift), dynamic_shapes=sizes), file := io.BytesIO())
    for kind in (gone.Batch, gone.Pair, gone.Output):
        pytree._deregister_pytree_node(kind)
    pytree.treespec_loads.cache_clear()
    del sys.modules["gone"]
    return file.getvalue()


def test_no_module_that_the_file_names_is_imported(archive, tmp_path, monkeypatch):
    (tmp_path / "gone.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    found = torchdown.verify(archive, inputs=["batch.x:f32[n,3]"])
    assert found and list(found.errors) == ["logits", "rest.left"], str(found)
    assert found.samples[0] == "recorded inputs, n=6" and "gone" not in sys.modules


def test_faults_and_guards_still_show(archive):
    assert torchdown.verify(archive, as_file(altered(convert(archive), "bias"))).wrong == [
        "logits",
        "rest.left",
    ]
    found = torchdown.verify(archive, as_file(convert(archive, checks=False)))
    assert "ONNX Runtime answers, but PyTorch rejects them" in found.mismatch


def test_one_of_several_programs():
    programs = {name: torch.export.export(nn.Linear(2, 2), (f32(2),)) for name in ("model", "other")}
    package_pt2(file := io.BytesIO(), exported_programs=programs)
    converted = as_file(convert(file.getvalue(), method="other"))
    assert torchdown.verify(file, converted, method="other")
    assert not torchdown.verify(file, converted)


def test_a_later_pickle_protocol_logs_no_traceback(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("torch._export.serde.serialize"), "handlers", [caplog.handler])
    program = torch.export.export(nn.Linear(2, 2), (f32(2),))
    torch.export.save(program, file := io.BytesIO(), pickle_protocol=4)
    assert torchdown.verify(file).samples[0] == "recorded inputs"
    assert all(record.levelno < logging.WARNING for record in caplog.records)


def test_a_program_with_effects():
    def prints(x):
        torch.ops.aten._print("start")
        return x + 1

    program = torch.export.export(Function(prints), (f32(2),)).run_decompositions({})
    torch.export.save(program, file := io.BytesIO())
    assert b"with_effects" in file.getvalue() and torchdown.verify(file)
