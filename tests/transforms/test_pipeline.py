"""What holds across the passes: scopes, whole reports, resuming from text, and that each pass is needed."""

import io
import itertools

import onnx
import pytest
import torch
import torch.nn.functional as F
from torch import nn

import torchdown
from support.harness import assert_same, check_archive, convert, f32, i64, leaves, op_types, run, save
from torchdown.analysis.promotion import Operand, Tier, result_type
from torchdown.analysis.stages import WORK_FOR
from torchdown.dialects.aten import op_class
from torchdown.dialects.prim import CheckOp
from torchdown.ir import program
from torchdown.ir.rewriting import add_operand
from torchdown.ir.types import BOOL, TENSOR, tensor_type
from torchdown.support.dtypes import DType
from torchdown.transforms.pass_table import PASSES
from torchdown.transforms.pipeline import route


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(inplace=True), nn.MaxPool2d(2))
        self.blocks = nn.ModuleList([nn.Tanh()])

    def forward(self, x):
        return F.log_softmax(self.blocks[0](self.blocks[0](self.features(x))), 1)


def nodes(graph):
    for node in graph.node:
        yield node
        yield from (inner for each in node.attribute if each.HasField("g") for inner in nodes(each.g))


def scope(node):
    return {entry.key: entry.value for entry in node.metadata_props}["namespace"]


@pytest.mark.parametrize("via", ["script", "trace", "export"])
def test_nodes_have_their_modules_scopes_and_names(via):
    model = convert(save(Net().eval(), (f32(1, 3, 8, 8),), via), ["f32[1,3,8,8]"])
    assert [scope(node) for node in model.graph.node] == [
        "Net/Sequential[features]/Conv2d[0]",
        "Net/Sequential[features]/ReLU[1]",
        "Net/Sequential[features]/MaxPool2d[2]",
        "Net/Tanh[blocks.0]",
        "Net/Tanh[blocks.0]",
        "Net",
    ]
    assert model.graph.node[0].name == "/features/0/Conv"
    assert model.graph.node[0].input[1] == "features.0.weight"


class Everything(nn.Module):
    def __init__(self):
        super().__init__()
        self.net, self.rnn = Net(), nn.GRU(4, 20)
        self.register_buffer("total", torch.zeros(20))

    def forward(self, x, lengths):
        y = self.net(F.interpolate(x, scale_factor=2.0)).flatten(2).permute(2, 0, 1)
        packed, _ = self.rnn(nn.utils.rnn.pack_padded_sequence(y, lengths))
        out = nn.utils.rnn.pad_packed_sequence(packed)[0].clone()
        rows = [out[0] * 2]
        for i in range(out.size(0)):
            if bool(out[i].sum() > 0):
                out[i, :, 1:] *= lengths.unsqueeze(1)
                rows.append(out[i] + 1)
        self.total += out.sum([0, 1])
        return torch.stack(rows) + self.total, len(rows)


SPECS = ["f32[n,3,h,w]", "i64[n]"]


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    path = tmp_path_factory.mktemp("everything") / "model.pt"
    path.write_bytes(save(Everything().eval(), via="script"))
    return path


def test_every_node_has_a_scope_and_a_name_of_its_own(everything):
    found = list(nodes(convert(everything.read_bytes(), SPECS).graph))
    assert {"If", "Loop", "GRU"} <= {node.op_type for node in found}
    assert all(scope(node).startswith("Everything") for node in found)
    assert len({node.name for node in found}) == len(found)


def assert_resumes(path, specs, **options):
    module, printed = torchdown.load(path, specs, **options), {}

    def print_text(step=None):
        text = path.with_name(f"{len(printed)}-{step and step.name}.mlir")
        torchdown.save(module, text)
        printed.setdefault(text.read_text(), text)

    print_text()
    torchdown.run_passes(module, after=print_text)
    torchdown.convert(path, direct := io.BytesIO(), specs, **options)
    assert len(printed) > 4
    for text in printed.values():
        torchdown.convert(text, resumed := io.BytesIO())
        assert resumed.getvalue() == direct.getvalue(), text.name


@pytest.mark.parametrize(
    "options", [{}, {"opset": 13, "checks": False}, {"extract": "net"}, {"outline": ["Net"]}], ids=str
)
def test_text_printed_after_any_pass_resumes_to_the_same_bytes(everything, options):
    assert_resumes(everything, SPECS, **options)


def test_a_norm_in_training_resumes_to_the_same_bytes(tmp_path):
    model = nn.Sequential(nn.BatchNorm1d(3), nn.ReLU(inplace=True))
    (tmp_path / "model.pt").write_bytes(save(model, via="script"))
    assert_resumes(tmp_path / "model.pt", ["f32[n,3]"], mode="saved")


def test_no_checks_keeps_those_of_writes_also_when_resuming(tmp_path):
    def model(x):
        y = x * 2
        y[:, -3:] = y[:, :3]
        return y

    (tmp_path / "model.pt").write_bytes(save(model, via="script"))
    assert torchdown.convert(tmp_path / "model.pt", io.BytesIO(), ["f32[n,m]"], checks=False).checks
    assert_resumes(tmp_path / "model.pt", ["f32[n,m]"], checks=False)


def test_a_second_run_legalizes_what_a_pass_has_added():
    def narrow(b, relu):
        return [b.cast(b.Relu(b.cast(b.wrap(relu.operands[0]), DType.BF16)), DType.F32)]

    module = torchdown.run_passes(torchdown.load(io.BytesIO(save(nn.ReLU(), via="script")), ["f32[4]"]))
    torchdown.rewrite(module, torchdown.OnnxBuilder(), {"onnx.Relu": narrow})
    torchdown.save(torchdown.run_passes(module), output := io.BytesIO())
    x = f32(4)
    assert_same(run(onnx.load_from_string(output.getvalue()), (x,)), leaves(x.bfloat16().relu().float()))


def checked_and_converted():
    def model(x):
        assert x.size(0) > 1
        return x.relu()

    module = torchdown.load(io.BytesIO(save(model, via="script")), ["f32[n]"])
    torchdown.run_passes(module, "inline,specialize,convert-aten-to-onnx,convert-prim-to-onnx")
    return module, program.main_function(module)


def finished(module):
    torchdown.save(torchdown.run_passes(module), output := io.BytesIO())
    return onnx.load_from_string(output.getvalue())


def test_a_check_can_be_added_to_those_that_are_lowered():
    module, main = checked_and_converted()
    body = main.body.block
    total = op_class("aten.sum").make(body.args, [tensor_type(DType.F32, ())])
    holds = op_class("aten.Bool.Tensor").make(total.results, [BOOL])
    body.insert_ops_before([total, holds, CheckOp.make(holds.results, message="all zero")], body.last_op)
    model, x = finished(module), f32(3)
    assert_same(run(model, (x,)), leaves(x.relu()))
    for rejected in (x[:1], x * 0):
        with pytest.raises(Exception, match="Gather"):
            run(model, (rejected,))


def test_an_output_can_be_added_after_that_of_the_checks():
    module, main = checked_and_converted()
    program.put(main, "outputs", [*program.output_names(main), "given"])
    add_operand(main.body.block.last_op, main.body.block.args[0])
    program.update_signature(main)
    x = f32(3)
    assert_same(run(finished(module), (x,)), leaves([x.relu(), x]))


def test_inlining_again_keeps_local_functions():
    archive, args = save(Net().eval(), via="script"), (f32(1, 3, 8, 8),)
    module = torchdown.run_passes(torchdown.load(io.BytesIO(archive), ["f32[1,3,8,8]"], outline=["Tanh"]))
    model = finished(torchdown.run_passes(module, "inline"))
    assert len(model.functions) == 1
    assert_same(run(model, args), leaves(torch.jit.load(io.BytesIO(archive))(*args)))


def test_optimising_goes_on_for_as_long_as_it_gains():
    model = nn.Sequential(*(nn.ZeroPad1d(1) for _ in range(45)), nn.Conv1d(1, 1, 3))  # One Pad per round.
    assert list(op_types(convert(save(model, (f32(1, 1, 4),)), ["f32[1,1,4]"]))) == ["Conv"]


def test_legalized_text_takes_narrower_specs(tmp_path):
    def model(x):
        return x.flatten(1).softmax(1).reshape(x.size())

    archive, x = io.BytesIO(save(model, via="script")), f32(4, 2, 3)
    torchdown.save(
        torchdown.run_passes(torchdown.load(archive, ["f32[n,h,w]"], opset=13)), tmp_path / "m.mlir"
    )
    assert_same(run(finished(torchdown.load(tmp_path / "m.mlir", ["f32[4,2,3]"])), (x,)), leaves(model(x)))


def test_an_op_that_is_added_without_its_type_gets_one():
    def model(x):
        return x.add_(1).relu()

    def untyped_tanh(b, relu):
        return b.add(op_class("aten.tanh").make(relu.operands, [TENSOR])).results

    module = torchdown.load(io.BytesIO(save(model, via="script")), ["f32[n]"])
    torchdown.run_passes(module, "inline,specialize,functionalize")
    torchdown.rewrite(module, torchdown.OnnxBuilder(), {"aten.relu": untyped_tanh})
    torchdown.save(torchdown.run_passes(module), output := io.BytesIO())
    x = f32(4)
    assert_same(run(onnx.load_from_string(output.getvalue()), (x,)), leaves([(x + 1).tanh(), x + 1]))


@pytest.mark.parametrize(
    ("passes", "missing"),
    [
        ("specialize", "inline"),
        ("convert-aten-to-onnx", "inline"),
        ("inline,functionalize", "specialize"),
        ("inline,scalar-type-analysis", "specialize"),
        ("inline,specialize,push-packing-past-rnn", "functionalize"),
        ("inline,specialize,convert-prim-to-onnx", "functionalize"),
        ("inline,specialize,functionalize,onnx-legalize", "convert-aten-to-onnx"),
    ],
)
def test_a_pass_says_which_to_run_first(everything, passes, missing):
    with pytest.raises(torchdown.CompileError, match=f"run {missing} first, before {passes.split(',')[-1]}"):
        torchdown.run_passes(torchdown.load(everything, SPECS), passes)


def test_every_need_is_one_that_the_ops_can_show():
    needs = {need for factory in PASSES.values() for need in getattr(factory(), "needs", ())}
    assert needs == set(WORK_FOR)


def with_steps(archive, specs, change):
    module, output = torchdown.load(io.BytesIO(archive), specs), io.BytesIO()
    torchdown.save(torchdown.run_passes(module, change(route(module))), output)
    return onnx.load_from_string(output.getvalue())


def without(name):
    return lambda steps: [step for step in steps if step != name]


def test_the_two_conversions_run_in_either_order():
    def model(x, trips: int):
        rows = [x]
        for i in range(trips):
            rows.append(x * i if i > x.size(0) else x)
        return torch.cat(rows), len(rows)

    def swapped(steps):
        first = steps.index("convert-aten-to-onnx")
        return [*steps[:first], steps[first + 1], steps[first], *steps[first + 2 :]]

    x = f32(2)
    converted = with_steps(save(model, via="script"), ["f32[n]", "i64[]"], swapped)
    assert_same(run(converted, (x, 5)), leaves(model(x, 5)))


def test_mixed_types_need_scalar_type_analysis():
    args = (i64(3), f32(3))
    archive = save(lambda i, x: i * 0.5 + x, args)
    check_archive(archive, args)
    with pytest.raises(torchdown.CompileError, match="run scalar-type-analysis"):
        with_steps(archive, None, without("scalar-type-analysis"))


def test_interpolation_is_worse_without_substitute_functions():
    def model(x):
        return F.interpolate(x, scale_factor=2.0, mode="bilinear", recompute_scale_factor=True)

    archive, specs = save(model, via="script"), ["f32[n,3,h,w]"]
    inlined = with_steps(archive, specs, without("substitute-functions"))
    assert len(op_types(convert(archive, specs))) < len(op_types(inlined))


def test_all_unsupported_operators_are_in_one_report_but_dead_ones_are_not():
    class Rare(nn.Module):
        def forward(self, x):
            return torch.linalg.ldl_factor_ex(x)[0]

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.rare = Rare()

        def forward(self, x):
            if x.dim() == 5:
                x = torch.linalg.ldl_factor(x)[0]
            y = self.rare(x).relu()
            return torch.linalg.eig(y[: y.size(0) // 2])[0].real

    with pytest.raises(torchdown.CompileError) as caught:
        convert(save(Model(), via="script"), ["f32[4,2]"])
    found = [(each.operator, each.scope) for each in caught.value.blockers]
    assert found == [("aten.linalg_ldl_factor_ex", "Model/Rare[rare]"), ("aten.linalg_eig", "Model")]
    assert all("test_pipeline.py:" in each.source for each in caught.value.blockers)


def test_promotion_agrees_with_pytorch_for_every_pair():
    dtypes = [dtype for dtype in DType if dtype not in (DType.U16, DType.U32, DType.U64)]
    numbers = {DType.BOOL: True, DType.I64: 1, DType.F64: 1.0, DType.C128: 1j}
    operands = {Operand(dtype, Tier.NUMBER): number for dtype, number in numbers.items()}
    for dtype, (tier, shape) in itertools.product(dtypes, [(Tier.ZERO_DIM, ()), (Tier.DIMENSIONED, (1,))]):
        operands[Operand(dtype, tier)] = torch.ones(shape, dtype=getattr(torch, dtype.long))
    for a, b in itertools.product(operands, repeat=2):
        wanted = torch.result_type(operands[a], operands[b])
        if wanted is torch.complex32:
            with pytest.raises(torchdown.CompileError):
                result_type([a, b])
        else:
            assert getattr(torch, result_type([a, b]).long) is wanted, (a, b)


def test_equal_layers_of_a_trace_are_read_once_and_keep_their_own_weights_and_scopes():
    args = (f32(2, 3),)
    archive = save(nn.Sequential(*(nn.Linear(3, 3, bias=i != 4) for i in range(6))), args)
    assert sum(op.name == "aten.linear" for op in torchdown.load(io.BytesIO(archive)).walk()) < 6
    model = check_archive(archive, args)
    assert [scope(node) for node in model.graph.node] == [f"Sequential/Linear[{i}]" for i in range(6)]
