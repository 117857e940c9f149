"""The verifier in its places, how many false types it finds in real IR, and that true ones are kept."""

import io
import random

import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.harness import f32, save
from torchdown.ir import sizes, types
from torchdown.ir.xdsl_internals import retype
from torchdown.support.dtypes import DType
from torchdown.tools import opt
from torchdown.transforms.common.verify_types import verify_types

MISLEADING = """func.func @main(%x: tensor<4xf32>) -> tensor<1xi64> {
  %y = onnx.Neg(%x) : tensor<9xf32>
  %size = onnx.Shape(%y) : tensor<1xi64>
  return %size : tensor<1xi64>
}"""

SPOILER = """
from dataclasses import dataclass
from xdsl.passes import ModulePass
import torchdown

@torchdown.register_pass
@dataclass(frozen=True)
class Spoil(ModulePass):
    name = "spoil"

    def apply(self, ctx, module):
        cast = next(op for op in module.walk() if op.name == "onnx.Cast")
        cast.attributes["to"] = cast.attributes["test.other"]
"""


def test_text_with_a_false_type_is_not_converted(tmp_path):
    (path := tmp_path / "model.mlir").write_text(MISLEADING)
    with pytest.raises(torchdown.CompileError, match=r"^model\.mlir:2:8: onnx\.Neg: does not verify"):
        torchdown.convert(path, io.BytesIO())


def test_disable_verify_opens_it_and_prints_no_position(tmp_path, capfd):
    (path := tmp_path / "model.mlir").write_text(MISLEADING)
    assert opt.main([str(path), "--disable-verify", "--print-debuginfo"]) == 0
    printed = capfd.readouterr().out
    assert "tensor<9xf32>" in printed and "model.mlir" not in printed


def test_the_pass_that_breaks_a_type_is_named(tmp_path, capfd):
    (plugin := tmp_path / "spoiler.py").write_text(SPOILER)
    (path := tmp_path / "model.mlir").write_text(
        "func.func @main(%x: tensor<4xf32>) -> tensor<4xi64> {\n"
        "  %y = onnx.Cast(%x) {to = 7, test.other = 6} : tensor<4xi64>\n"
        "  return %y : tensor<4xi64>\n}"
    )
    assert opt.main([str(path), "--plugin", str(plugin), "-p", "onnx-dce,spoil,onnx-cse"]) == 1
    assert "after spoil:\nmodel.mlir:2:8: onnx.Cast: does not verify" in capfd.readouterr().err


EXACT = "tensor<5x3xf32>"
UNPROVABLE = {
    "lowered": f"%y = aten.relu(%x) : {EXACT}",
    "lowered_to_nothing": f"%y = aten.clone(%x) : {EXACT}",
    "promoted": f"%n = prim.constant 2 : !prim.int  %y = aten.mul.Scalar(%x, %n) : {EXACT}",
    "written_in_place": f"%new = aten.cos(%x) : tensor<?x3xf32>  %y = aten.relu_(%new) : {EXACT}",
    "rank": f"%some = aten.squeeze(%x) : {EXACT}  %y = aten.tril(%some) : {EXACT}",
    "folded": "%go = prim.constant true : !prim.bool"
    f"  %y = prim.if(%go) ({{ prim.yield(%x) }}, {{ prim.yield(%x) }}) : {EXACT}",
    "canonicalized": f"%y = onnx.Cast(%x) {{to = 1}} : {EXACT}",
    "merged": f"%first = onnx.Neg(%x) : tensor<?x3xf32>  %y = onnx.Neg(%x) : {EXACT}",
}


@pytest.mark.parametrize("name", UNPROVABLE)
def test_a_more_exact_type_reaches_the_output(name):
    body = f"{UNPROVABLE[name]}  return %y : {EXACT}"
    module = torchdown.load(
        io.BytesIO(f"func.func @main(%x: tensor<?x3xf32>) -> {EXACT} {{ {body} }}".encode())
    )
    lowering = "functionalize,scalar-type-analysis,convert-aten-to-onnx,convert-prim-to-onnx"
    torchdown.run_passes(module, [lowering, "onnx-cse,to-onnx"], after=lambda _: verify_types(module))
    torchdown.save(module, output := io.BytesIO())
    (port,) = onnx.load_from_string(output.getvalue()).graph.output
    assert [dim.dim_value for dim in port.type.tensor_type.shape.dim] == [5, 3]


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.mix = nn.Conv1d(3, 8, 3), nn.LayerNorm(8), nn.Linear(8, 16)

    def forward(self, x):
        keys, values = self.mix(self.norm(self.conv(x).relu().transpose(1, 2))).chunk(2, -1)
        mixed = (keys @ keys.transpose(1, 2)).softmax(-1) @ values
        if bool(mixed.sum() > 0):
            mixed = mixed.cumsum(1)
        while bool(mixed.abs().max() > 1):
            mixed = mixed * 0.5
        return torch.cat([mixed, keys], 1).flatten(1), mixed.argmax(-1)


def falsified(info, rng):
    """Another element type, another rank, or another size."""
    shape = list(info.shape)
    known = [axis for axis, size in enumerate(shape) if size is not None]
    change = rng.choice(["dtype", "rank", "size"] if known else ["dtype", "rank"])
    if change == "dtype":
        return types.tensor_type(DType.I32 if info.dtype is not DType.I32 else DType.F32, info.shape)
    if change == "rank":
        shape.insert(rng.randint(0, len(shape)), 1)
    else:
        axis = rng.choice(known)
        shape[axis] = sizes.add(shape[axis], 1)
    return types.tensor_type(info.dtype, tuple(shape))


def count_caught(module, rng, count):
    results = [x for op in module.walk() for x in op.results if types.shape_of(x) is not None]
    caught = 0
    for value in rng.choices(results, k=count):
        true = value.type
        retype(value, falsified(types.tensor_info(true), rng))
        try:
            verify_types(module)
        except torchdown.CompileError:
            caught += 1
        retype(value, true)
    return caught


@pytest.mark.parametrize("passes", ["inline,specialize", "to-onnx"])
def test_every_false_type_is_found_in_a_model(passes):
    module = torchdown.load(io.BytesIO(save(Net().eval(), [f32(2, 3, 9)], "script")), ["f32[n,3,9]"])
    verify_types(torchdown.run_passes(module, passes))
    assert count_caught(module, random.Random(0), 60) == 60
