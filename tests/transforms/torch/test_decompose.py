"""The pass on whole models, and the decompositions of plug-ins."""

import io

import onnx
import pytest
import torch
from torch import nn

import torchdown
from support import harness
from support.harness import f32
from support.verified import run_verified
from torchdown import CompileError, InternalError
from torchdown.dialects.aten import AtenOp
from torchdown.dialects.aten.schema import core_names
from torchdown.ir.scopes import scope_of

TO_CORE = "substitute-functions,inline,specialize,decompose{core=true}"


def finished(module):
    torchdown.save(run_verified(module), file := io.BytesIO())
    return onnx.load_from_string(file.getvalue())


def through_core(model, *runs, inputs, via="trace", passes=TO_CORE):
    archive = harness.save(model, runs[0], via)
    module = run_verified(torchdown.load(io.BytesIO(archive), inputs), passes)
    on_tensors = [op for op in module.walk() if isinstance(op, AtenOp) and op.schema.is_on_tensors]
    assert {op.name for op in on_tensors} <= core_names()
    assert all(map(scope_of, on_tensors))
    converted = finished(module)
    for args in runs:
        want = harness.load(archive, via)(*(x.clone() for x in args))
        harness.assert_same(harness.run(converted, args), harness.leaves(want))


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(2, 8, 3, padding=1), nn.BatchNorm2d(8), nn.Hardswish(inplace=True)
        )
        self.resize = nn.Upsample(scale_factor=1.5, mode="bicubic")
        self.layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)

    def forward(self, x):
        return self.layer(self.resize(self.stem(x)).flatten(2).transpose(1, 2)).log_softmax(-1)


@pytest.mark.parametrize("via", ["trace", "script"])
def test_a_model_reaches_core_aten_at_symbolic_sizes(via):
    through_core(Network().eval(), [f32(2, 2, 4, 4)], [f32(1, 2, 3, 5)], inputs=["f32[n,2,h,w]"], via=via)


def writes_through_views(x):
    y = x * 1
    view, copy = y.t().narrow(0, 1, 2), y.t().reshape(-1)
    view.square_()
    copy.add_(1)
    y.unbind(0)[0].masked_fill_(y[1] > 0, 7)
    return y, view, copy


def reads_memory(x):
    """`roll` gives a contiguous tensor. Its decomposition need not."""
    return x.t().contiguous().roll(1, 0).as_strided([2, 2], [1, 3])


def loops(x, count):
    for _ in range(int(count)):
        x = torch.lerp(x, x.flipud(), 0.25) if bool(x.sum() > 0) else x.square()
    return x


def test_writes_and_views():
    through_core(writes_through_views, [f32(2, 3)], inputs=["f32[2,3]"])
    through_core(reads_memory, [f32(2, 3)], inputs=["f32[2,3]"])


def test_control_flow():
    runs = [(f32(size, 2), torch.tensor(count)) for size, count in ((3, 3), (1, 0), (4, 2))]
    through_core(loops, *runs, inputs=["f32[n,2]", "i64[]"], via="script")


def test_a_decomposition_needs_no_rank_where_the_operator_does_not():
    harness.check(lambda x: torch.std_mean(x.squeeze()), [f32(3, 4)], [f32(1, 4)], inputs=["f32[n,4]"])


CUSTOM = b"""
func.func @main(%x: tensor<?xf32, ["n"]>) -> !prim.tensor {
  %factor = prim.constant 3.0 : !prim.float
  %y = prim.custom(%x, %factor) {operator = "demo::swish"} : !prim.tensor
  return %y : !prim.tensor
}
"""


@pytest.fixture
def load(tmp_path):
    def load(body, also=""):
        head = "from torchdown import CompileError, decomposes\n@decomposes('demo::swish')\n"
        plugin = tmp_path / f"plugin{len(also)}.py"  # A file is run only once.
        plugin.write_text(f"{head}def swish(b, x, factor):\n    {body}\n{also}")
        return torchdown.load(io.BytesIO(CUSTOM), plugins=[plugin])

    return load


@pytest.mark.parametrize(
    "passes", ["specialize", "specialize,decompose{core=true}", 'decompose{ops="demo::swish"}']
)
def test_a_custom_operator(load, passes):
    module = run_verified(load("return b.aten.silu(x * factor)"), passes)
    assert any(op.name == "prim.custom" for op in module.walk()) == (passes == "specialize")
    x = f32(5)
    harness.assert_same(harness.run(finished(module), [x]), [nn.functional.silu(x * 3).numpy()])


def test_a_plugin_replaces_our_lowering_for_its_own_model(load):
    module = load("return b.aten.relu(x)", "decomposes('aten.relu')(lambda b, x: b.aten.sin(x))")
    assert harness.op_types(finished(module)) == ["Sin"]
    assert harness.op_types(finished(load("return b.aten.relu(x)"))) == ["Relu"]


@pytest.mark.parametrize(
    ("lowering", "model", "nodes"),
    [
        ("lowers('aten.sigmoid')(lambda b, x: b.Sin(x))", nn.SiLU(), ["Sin", "Mul"]),
        ("lowers('aten.hardtanh')(lambda b, x: b.Sin(x))", nn.functional.relu6, ["Clip"]),
        ("lowers('aten.hardtanh')(lambda b, x, low, high: b.call('aten.relu6', x))", nn.ReLU6(), ["Clip"]),
    ],
    ids=["serves", "refuses", "leads back"],
)
def test_a_lowering_of_a_plugin_within_our_decomposition(lowering, model, nodes, tmp_path):
    (plugin := tmp_path / "plugin.py").write_text(f"from torchdown import lowers\n{lowering}\n")
    converted = harness.convert(harness.save(model, [f32(2)]), ["f32[2]"], plugins=[plugin])
    assert harness.op_types(converted) == nodes


@pytest.mark.parametrize("passes", ["to-onnx", "decompose{core=true}"])
@pytest.mark.parametrize(
    ("body", "also", "error", "message"),
    [
        ("raise CompileError('not today')", "", CompileError, "demo::swish not today"),
        ("return b.aten.swosh(x)", "", CompileError, "there is no operator aten.swosh"),
        (
            "return b.aten.silu(x)",
            "decomposes('aten.silu')(lambda b, x: b.aten.silu(x))",
            InternalError,
            "without end",
        ),
    ],
)
def test_a_faulty_decomposition(load, passes, body, also, error, message):
    with pytest.raises(error, match=message):
        torchdown.run_passes(load(body, also), passes)


def test_it_needs_types():
    with pytest.raises(CompileError, match="run inline first|run specialize first"):
        torchdown.run_passes(torchdown.load(io.BytesIO(harness.save(nn.SiLU(), [f32(2)]))), "decompose")
