"""`--check`, `--run`, `inspect` and `view` on quantized models, and with a changed precision."""

import io
import json
from dataclasses import dataclass

import numpy as np
import pytest
from torch import nn
from xdsl.passes import ModulePass

import torchdown
from support.deep_quantized import deep, static_archive
from support.harness import f32, save
from torchdown import CompileError
from torchdown.dialects import onnx
from torchdown.ir.tensors import DenseAttr, tensor_data
from torchdown.tools import cli, opt


@pytest.fixture(scope="module")
def quantized():
    return static_archive(depth=6, size=8)


@pytest.fixture(scope="module")
def plain():
    return save(nn.Sequential(*deep(lambda: nn.Linear(64, 64), 2), nn.Softmax(1)).eval(), [f32(2, 64)])


def test_flips_to_the_next_level_are_no_change(quantized):
    report = torchdown.check(torchdown.load(io.BytesIO(quantized)), "to-onnx")
    assert "were let fall on either" in str(report) and "so sensitive" not in str(report)


@dataclass(frozen=True)
class Rescale(ModulePass):
    """One QuantizeLinear gets a scale that is 2% off."""

    name = "rescale"

    def apply(self, ctx, op):
        rounding = [each for each in op.walk() if each.name == "onnx.QuantizeLinear"][3]
        scale = tensor_data(rounding.operands[1].owner.value).read()
        wrong = onnx.ConstantOp.of(DenseAttr.of(np.asarray(scale * np.float32(1.02))))
        rounding.parent.insert_op_before(wrong, rounding)
        rounding.operands[1] = wrong.result


def test_a_wrong_scale_is_a_change(quantized):
    module = torchdown.run_passes(torchdown.load(io.BytesIO(quantized)))
    with pytest.raises(CompileError, match=r"rescale changes the results, first in Sequential/Conv2d\[3\]"):
        torchdown.check(module, [Rescale()])


@pytest.mark.parametrize(
    "options",
    [
        {"dtype": "f16"},
        {"dtype": "bf16", "keep_io_types": True},
        {"dtype": "f16", "quantize": "int4", "opset": 21},
    ],
    ids=str,
)
def test_what_an_option_asks_for_is_told_and_does_not_fail(plain, options):
    report = torchdown.check(torchdown.load(io.BytesIO(plain), **options), "to-onnx")
    (narrowing,) = (each for each in report.passes if each.name == "onnx-set-dtype")
    assert 1e-5 < narrowing.error < 0.1


@pytest.mark.parametrize("step", ["onnx-set-dtype{dtype=bf16}", "onnx-quantize{quantize=int8}"])
def test_the_pass_alone_is_as_any_lossy_one(plain, step):
    def checked(**options):
        return torchdown.check(torchdown.load(io.BytesIO(plain)), step, **options)

    with pytest.raises(CompileError, match=f"{step.partition('{')[0]} changes the results"):
        checked()
    assert "within 0.2" in str(checked(tolerance=0.2))


@pytest.mark.parametrize(
    ("kind", "flags", "dtype"),
    [("quantized", [], "f32"), ("plain", ["--dtype=bf16", "--quantize=int4", "--opset=21"], "bf16")],
)
def test_the_other_tools(request, tmp_path, capsys, kind, flags, dtype):
    (model := tmp_path / "m.pt").write_bytes(request.getfixturevalue(kind))
    assert cli.main(["inspect", str(model), "--json", *flags]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["converts"] and found["outputs"]["output"].startswith(dtype)
    assert all(flag in found["command"] for flag in flags)
    assert cli.main(["view", str(model), "-o", str(tmp_path / "page.html"), *flags]) == 0
    assert "DequantizeLinear" in (tmp_path / "page.html").read_text()
    assert opt.main([str(model), "-p", "to-onnx", "--run", *flags]) == 0
