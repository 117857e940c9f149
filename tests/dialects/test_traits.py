"""The traits are what PyTorch and ONNX say, and they keep xDSL's own passes from changing results."""

import io
import sys

import pytest
import torch
from onnx import defs
from torch import Tensor, nn
from xdsl.traits import MemoryEffect, RecursiveMemoryEffect

import torchdown
from support import stock_passes
from support.harness import assert_same, f32, leaves, load, op_types, run, save, session
from torchdown.dialects import aten, onnx, prim
from torchdown.dialects.aten.schema import find_schema
from torchdown.ir.traits import Draws

pytestmark = pytest.mark.filterwarnings("ignore")


def test_every_op_states_its_effects():
    dialects = (*map(aten.dialect, aten.NAMESPACES), prim.dialect(), onnx.dialect())
    assert all(op.has_trait(MemoryEffect) for dialect in dialects for op in dialect.operations)


def test_random_ops_are_those_that_pytorch_tags():
    seeded, always = set(), set()
    for op in aten.op_classes("aten"):
        schema = find_schema(op.name)
        overload = getattr(
            getattr(torch.ops.aten, schema.operator[6:], None), schema.overload or "default", 0
        )
        if torch.Tag.nondeterministic_seeded in getattr(overload, "tags", ()):
            assert op.has_trait(Draws), op.name
            seeded.add(schema.base_name)
        if op.has_trait(Draws()):
            always.add(schema.base_name)
    assert len(seeded) > 60
    assert always - seeded == {
        "aten._no_grad_normal_",
        "aten._no_grad_uniform_",
    }  # Only TorchScript has them.


def test_onnx_ops_with_seeds_draw_and_those_with_graphs_have_their_effects():
    for schema in (each for each in defs.get_all_schemas() if not each.domain):
        op, kinds = onnx.op_class(schema.name), map(onnx.attribute_kind, schema.attributes.values())
        assert op.has_trait(Draws) == ("seed" in schema.attributes), schema.name
        assert op.has_trait(RecursiveMemoryEffect) == ("GRAPH" in kinds), schema.name


def bump(x: Tensor):
    x.add_(1)


class Holder:
    def __init__(self, x: Tensor):
        self.x = x


def twin_is_written(x):
    a, b = x.sin(), x.sin()
    b.add_(1)
    return a * 3 + b


def twin_is_written_through_a_view(x):
    a, b = x.sin(), x.sin()
    a.t()[0].add_(1)
    return a * 3 + b


def twin_is_written_in_a_list(x):
    a, b = x.sin(), x.sin()
    items = [x]
    items.append(b)
    items.copy()[1].add_(1)
    return a * 3 + b


def twin_is_written_in_a_dict(x):
    a, b = x.sin(), x.sin()
    for each in {"b": b}.values():
        each.add_(1)
    return a * 3 + b


def twin_is_written_in_an_object(x):
    a, b = x.sin(), x.sin()
    Holder(b).x.add_(1)
    return a * 3 + b


def twin_is_written_by_a_call(x):
    a, b = x.sin(), x.sin()
    bump(b)
    return a * 3 + b


def twins(x):
    return x.sin(), x.sin()


def twin_is_written_by_the_caller(x):
    a, b = twins(x)
    b.add_(1)
    return a * 3 + b


def twin_is_written_after_a_branch(x):
    a, b = x.sin(), x.sin()
    (b if bool(x.abs().sum() > 0) else x.cos()).add_(1)
    return a * 3 + b


def twin_changes_shape(x):
    a, b = x.sin(), x.sin()
    b.unsqueeze_(0)
    return a, b


def read_across_a_loop(x):
    y = x.sin()
    view = y[0]
    before = view.sum()
    for _ in range(int(x.abs().sum() > 0)):
        y.add_(1)
    return before * 3 + view.sum()


def read_around(read: Tensor, written: Tensor):
    before = read.sum()
    written.add_(1)
    return before * 3 + read.sum()


def arguments_are_one_tensor(x):
    y = x.sin()
    return read_around(y, y)


def lists_have_identity(x):
    a, b = [1, 2], [1, 2]
    before = len(b)
    b.append(3)
    return x * (len(a) + 10 * len(b) + 100 * before)


def list_changes_before_it_is_unpacked(x):
    items = [x.sin(), x.cos()]
    items.reverse()
    a, b = items
    return a - b


class TwinStates(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b = torch.zeros(2, 3), torch.zeros(2, 3)

    def forward(self, x):
        self.a.add_(1)
        y = self.a * 3 + self.b
        self.a, self.b = x.sin(), x.sin()
        return y


class TwinNorms(nn.Module):
    def __init__(self):
        super().__init__()
        self.mean, self.var = torch.zeros(3), torch.ones(3)

    def forward(self, x):
        before = self.mean.sum()
        torch.batch_norm(x, None, None, self.mean, self.var, True, 0.1, 1e-5, False)
        y = torch.batch_norm(x, None, None, self.mean, self.var, True, 0.1, 1e-5, False)
        return before * 3 + self.mean.sum() + y


class TwinBuffers(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b = nn.Buffer(torch.ones(3)), nn.Buffer(torch.ones(3))

    def forward(self, x):
        self.b.mul_(2)
        return x * self.a + self.b


PROGRAMS = [
    *(twin_is_written, twin_is_written_through_a_view, twin_is_written_in_a_list, twin_is_written_in_a_dict),
    *(twin_is_written_in_an_object, twin_is_written_by_a_call, twin_is_written_by_the_caller),
    *(twin_is_written_after_a_branch, twin_changes_shape, read_across_a_loop, arguments_are_one_tensor),
    *(lists_have_identity, list_changes_before_it_is_unpacked, TwinStates(), TwinNorms(), TwinBuffers()),
]


def lowered(archive, stage, **options):
    return stock_passes.lower(torchdown.load(io.BytesIO(archive), ["f32[2,3]"], **options), [stage])


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda each: getattr(each, "__name__", type(each).__name__))
def test_writes_are_respected_at_each_stage(program):
    archive = save(program, via="script")
    for stage in stock_passes.STAGES:
        runner, saved, state = session(lowered(archive, stage)), load(archive), {}
        names = [port.name for port in runner.get_outputs()]
        for x in (f32(2, 3), f32(2, 3)):
            got = dict(zip(names, runner.run(None, {"x": x.numpy(), **state})))
            state = {name.removesuffix(".next"): got.pop(name) for name in names if name.endswith(".next")}
            with torch.jit.optimized_execution(False):
                assert_same(list(got.values()), leaves(saved(x)))


def test_an_update_of_statistics_is_spelled_out_once():
    module = torchdown.load(io.BytesIO(save(TwinNorms(), via="script")), ["f32[2,3]"])
    once = str(torchdown.run_passes(module, "inline,specialize,functionalize"))
    assert str(torchdown.run_passes(module, "functionalize")) == once


def noisy(x):
    draws = [torch.rand_like(x), torch.rand_like(x), torch.dropout(x, 0.5, True), torch.dropout(x, 0.5, True)]
    draws.append(nn.functional.scaled_dot_product_attention(x, x, x, dropout_p=0.5))
    draws.append(nn.functional.scaled_dot_product_attention(x, x, x, dropout_p=0.5))
    return torch.stack(draws)


@pytest.mark.parametrize("stage", stock_passes.STAGES)
def test_every_draw_stays(stage):
    model = lowered(save(noisy, via="script"), stage, mode="saved")
    assert sum(name.startswith("Random") for name in op_types(model)) == 6


def guarded(x):
    assert bool(x.sum() > 0), "must be positive"
    return x * 2


@pytest.mark.parametrize("stage", stock_passes.STAGES)
def test_a_check_stays(stage):
    model = lowered(save(guarded, via="script"), stage)
    assert run(model, [torch.ones(2, 3)])[0].sum() == 12
    with pytest.raises(Exception, match="must be positive"):
        run(model, [-torch.ones(2, 3)])


def calls_to_simplify(lines):
    text = "\n".join(["func.func @main(%v0: tensor<4xf32>) {", *lines, "return\n}"])
    module, calls = torchdown.load(io.BytesIO(text.encode())), iter(range(sys.maxsize))
    sys.setprofile(lambda *_: next(calls))
    try:
        stock_passes.run_stock_passes(module)
    finally:
        sys.setprofile(None)
    return next(calls)


@pytest.mark.parametrize("op", ["aten.relu(%v0)", "aten.t(%v{last})", "aten.relu_(%v{last})"])
def test_the_work_grows_linearly(op, monkeypatch):
    monkeypatch.setattr("torchdown.ir.traits._MOST_USES", 8)
    monkeypatch.setattr("torchdown.ir.traits._MOST_NAMES", 8)
    line = f"%v{{next}} = {op} : tensor<4xf32>"
    small, large = (calls_to_simplify(line.format(last=i, next=i + 1) for i in range(n)) for n in (50, 200))
    assert large < 5 * small
