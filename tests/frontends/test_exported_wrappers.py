"""Calls that a .pt2 holds inside `with_effects`, `invoke_subgraph` and `auto_functionalized`."""

import copy
import functools

import pytest
import torch
from torch import Tensor, nn
from torch._higher_order_ops.print import print as print_in_graph

from support.harness import Function, assert_same, convert, f32, leaves, op_types, run
from support.zips import members, written_by, zipped
from torchdown import CompileError

pytestmark = pytest.mark.filterwarnings("ignore")

GRAPH = "models/model.json"
ROWS = ({0: torch.export.Dim("rows", min=3)},)
PLUGIN = """
from torchdown import OnnxBuilder, Value, lowers

@lowers("wrapped::tap")
def tap(b: OnnxBuilder, x: Value, shift: float = 0.0, *, gain: float = 1.0) -> Value:
    return x * gain + shift

@lowers("wrapped::mix_")
def mix(b: OnnxBuilder, y: Value, x: Value, gain: float = 2.0) -> Value:
    return y * gain + x

@lowers("wrapped::swap_")
def swap(b: OnnxBuilder, p: Value, q: Value) -> tuple[Value, Value]:
    return q, p

@lowers("wrapped::spread")
def spread(b: OnnxBuilder, ys: list[Value], x: Value, extra: Value | None):
    return x * 2, x * 3, [y + x for y in ys]
"""


@torch.library.custom_op("wrapped::tap", mutates_args=())
def tap(x: Tensor, shift: float = 0.0, *, gain: float = 1.0) -> Tensor:
    return x * gain + shift


@torch.library.custom_op("wrapped::log", mutates_args=())
def log(x: Tensor) -> None:
    pass


@torch.library.custom_op("wrapped::announce", mutates_args=())
def announce(text: str) -> None:
    pass


@torch.library.custom_op("wrapped::mix_", mutates_args=["y"])
def mix_(y: Tensor, x: Tensor, gain: float = 2.0) -> None:
    y.mul_(gain).add_(x)


@torch.library.custom_op("wrapped::swap_", mutates_args=["p", "q"])
def swap_(p: Tensor, q: Tensor) -> None:
    kept = p.clone()
    p.copy_(q)
    q.copy_(kept)


@torch.library.custom_op("wrapped::spread", mutates_args=["ys", "extra"])
def spread(ys: list[Tensor], x: Tensor, extra: Tensor | None) -> tuple[Tensor, Tensor]:
    for y in ys:
        y.add_(x)
    return x * 2, x * 3


tap.register_fake(lambda x, shift=0.0, *, gain=1.0: torch.empty_like(x))
log.register_fake(lambda x: None)
announce.register_fake(lambda text: None)
spread.register_fake(lambda ys, x, extra: (torch.empty_like(x), torch.empty_like(x)))
for operator in (tap, log, announce):
    operator.register_effect(torch.library.EffectType.ORDERED)


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    (path := tmp_path_factory.mktemp("wrapped") / "lowerings.py").write_text(PLUGIN)
    return [path]


@functools.cache
def decomposed(function, wrapper, symbolic=False):
    shapes = {"args": ROWS} if symbolic else None
    program = torch.export.export(Function(function), (f32(3, 4),), dynamic_shapes=shapes)
    with torch._export.config.patch(enable_auto_functionalized_v2_for_export=wrapper.endswith("v2")):
        archive = written_by(torch.export.save, program.run_decompositions({}))
    assert f'higher_order.{wrapper}"'.encode() in archive
    return archive


def check(function, archive, rows=3, **options):
    x, model = f32(rows, 4), convert(archive, **options)
    assert_same(run(model, [x]), leaves(function(x.clone())))
    return model


def effects(x):
    torch.ops.aten._print("start")
    print_in_graph("x is {x}", x=x)
    log(x)
    return torch.linalg.inv(tap(x.T @ x, 0.5, gain=0.1) + torch.eye(4))


def test_effects(plugins):
    check(effects, decomposed(effects, "with_effects"), plugins=plugins, remove_ops=["wrapped::log"])


def test_an_unknown_operator_with_effects_is_reported_by_its_own_name():
    with pytest.raises(CompileError, match="(?s)wrapped::log has no lowering.*wrapped::tap has no lowering"):
        convert(decomposed(effects, "with_effects"))


def announces(x):
    announce("start")
    return x + 1


def test_an_effect_without_tensors_can_only_be_dropped():
    archive = decomposed(announces, "with_effects")
    for keep in (False, True):
        with pytest.raises(CompileError, match="drop it with --remove-ops") as refusal:
            convert(archive, keep_custom_ops=keep)
        assert "--keep-custom-ops" not in str(refusal.value)
    check(announces, archive, remove_ops=["wrapped::announce"])


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(4, 4)

    @torch.compiler.nested_compile_region
    def forward(self, x):
        return self.linear(x).relu() + x


def test_regions_that_pytorch_compiles_once():
    model = nn.Sequential(Block(), Block(), Block()).eval()  # The last ones share a subgraph.
    with torch._dynamo.config.patch(inline_single_use_invoke_subgraph=False):
        program = torch.export.export(model, (f32(3, 4),), dynamic_shapes=ROWS, strict=True)
    archive = written_by(torch.export.save, program)
    assert archive.count(b'"target": "torch.ops.higher_order.invoke_subgraph"') == 3
    converted = check(model, archive, rows=5)
    products = [node.name for node in converted.graph.node if node.op_type in ("Gemm", "MatMul")]
    assert products == [f"/{i}/linear/Gemm" for i in range(3)]


def writes(x):
    y, z = x.sin(), x.cos()
    mix_(y, x)
    mix_(y[1:], x[:-1], 3.0)
    mix_(y[:, 1], x[:, 0])
    mix_(y.view(-1, 4), x)
    swap_(z[:, :2], z[:, 2:])
    _, thrice = spread([y, z], x, None)
    return y, z + thrice


@pytest.mark.parametrize("wrapper", ["auto_functionalized", "auto_functionalized_v2"])
def test_a_lowering_gives_new_values_for_what_its_operator_writes(wrapper, plugins):
    check(writes, decomposed(writes, wrapper, symbolic=True), rows=5, plugins=plugins)


def apart(x):
    y = x.sin()
    swap_(y[:, 0], y[:, 3])
    swap_(y[:1], y.view(-1)[8:].view(1, 4))
    return y


def overlapping(x):
    y = x.sin()
    swap_(y[:2], y[1:])
    swap_(y[0, :3], y[:, 0])
    swap_(y, y)
    return y


def test_written_views_of_one_tensor_must_lie_apart(plugins):
    check(apart, decomposed(apart, "auto_functionalized_v2"), plugins=plugins)
    with pytest.raises(CompileError, match="two arguments that may share memory") as refusal:
        convert(decomposed(overlapping, "auto_functionalized_v2"), plugins=plugins)
    assert len(refusal.value.blockers) == 3


def test_strides_that_follow_a_transposed_example_are_refused(plugins):
    program = torch.export.export(Function(lambda x: swap_(x[:, 0], x[:, 3]) or x + 1), (f32(4, 4).T,))
    with torch._export.config.patch(enable_auto_functionalized_v2_for_export=True):
        archive = written_by(torch.export.save, program.run_decompositions({}))
    with pytest.raises(CompileError, match=r"export the model with contiguous\(\) examples"):
        convert(archive, plugins=plugins)


def test_a_kept_node_gives_the_new_values():
    model = convert(decomposed(apart, "auto_functionalized_v2"), keep_custom_ops=True)
    kept = [(node.op_type, len(node.input), len(node.output)) for node in model.graph.node if node.domain]
    assert kept == [("swap_", 2, 2)] * 2


def test_a_removed_operator_writes_nothing():
    check(torch.sin, decomposed(apart, "auto_functionalized_v2"), remove_ops=["wrapped::swap_"])


class Accumulator(nn.Module):
    def __init__(self):
        super().__init__()
        self.total = nn.Buffer(f32(4))

    def forward(self, x):
        mix_(self.total, x)
        return self.total + 1


def test_a_written_buffer_is_state_once_the_advice_is_followed(plugins):
    model, x = Accumulator(), f32(4)
    program = torch.export.export(copy.deepcopy(model), (x,))
    with pytest.raises(CompileError, match=r"seems to write.*run_decompositions\(\)"):
        convert(written_by(torch.export.save, program), plugins=plugins)
    converted = convert(written_by(torch.export.save, program.run_decompositions({})), plugins=plugins)
    assert_same(run(converted, [x]), leaves([model(x), model.total]))


def without_gradients(x):
    with torch.no_grad():
        y = x.sin()
    return y + x


def test_pytorch_2_4_names_a_wrapper_by_its_python_module():
    program = torch.export.export(Function(without_gradients), (f32(3, 4),))
    records = members(written_by(torch.export.save, program))
    graph = records[GRAPH].replace(b"torch.ops.higher_order.wrap", b"torch._higher_order_ops.wrap.wrap")
    assert graph != records[GRAPH]
    assert op_types(check(without_gradients, zipped(records | {GRAPH: graph}))) == ["Sin", "Add"]
