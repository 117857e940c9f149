"""`extract=` and `outline=` against PyTorch."""

import io

import onnx
import pytest
import torch
from torch import nn

import torchdown
from support.harness import assert_same, check, convert, f32, i64, leaves, op_types, run, save
from support.scoped_models import VIAS, Block, Branching, Stateful, convolutional, encoder, made
from torchdown import CompileError
from torchdown.tools import cli


def agrees(converted, module, *args):
    with torch.no_grad():
        assert_same(run(converted, args), leaves(module(*args)))


def names(ports):
    return [port.name for port in ports]


@pytest.mark.parametrize("via", VIAS)
def test_a_layer_has_its_own_arguments_although_layers_share_work(via):
    model, archive, specs = encoder(via)
    for index in (0, 2):
        layer = convert(archive, specs, extract=f"layer.{index}")
        assert (names(layer.graph.input), names(layer.graph.output)) == (["input", "mask"], ["output"])
        agrees(layer, model.layer[index], f32(3, 7, 8), f32(3, 7))


@pytest.mark.parametrize("via", VIAS)
def test_modules_that_would_be_fused_come_out_apart(via):
    model, archive, specs = convolutional(via)
    for path in ("blocks.1.conv", "blocks.1.bn", "blocks.1"):
        agrees(convert(archive, specs, extract=path), model.get_submodule(path), f32(3, 3, 4, 4))


def test_state_stays_state():
    part = convert(save(made(Stateful), via="script"), ["f32[2]"], extract="sum")
    assert (names(part.graph.input), names(part.graph.output)) == (
        ["sum.total", "input"],
        ["output", "sum.total.next"],
    )
    x = f32(2)
    assert_same(run(part, [x]), leaves([(x + 1) * 2, x + 1]))


class WritesHalf(nn.Module):
    def forward(self, a):
        return a.chunk(2, 1)[1].relu_()


class WritesAll(nn.Module):
    def forward(self, a):
        return a.mul_(2)


class WritesAndReads(nn.Module):
    def forward(self, a):
        a[:, 0] = 1
        return a.exp()


class WritesItsOwn(nn.Module):
    def forward(self, a):
        return a.sin().t()[1:].add_(1)


class OnlyViews(nn.Module):
    def forward(self, a):
        return a.t()[1:]


class Around(nn.Module):
    """Writes the result of its part, and then reads the part's input again."""

    def __init__(self, part):
        super().__init__()
        self.part = part

    def forward(self, x):
        a = x.tanh()
        return self.part(a).neg_().sigmoid(), a.cos()


@pytest.mark.parametrize("via", VIAS)
@pytest.mark.parametrize("kind", [WritesHalf, WritesAll, WritesAndReads, WritesItsOwn, OnlyViews])
def test_views_and_writes_belong_to_the_module_that_makes_them(kind, via):
    part = convert(save(Around(kind()).eval(), [f32(3, 4)], via), ["f32[3,4]"], extract="part")
    writes = kind not in (WritesItsOwn, OnlyViews)
    assert names(part.graph.output) == ["output", *["input.next"] * writes]
    a = f32(3, 4)
    got = run(part, [a])
    assert_same(got, leaves([kind()(a), *[a] * writes]))


@pytest.mark.parametrize("via", VIAS)
@pytest.mark.parametrize("kind", [WritesHalf, WritesAll, WritesAndReads])
def test_an_argument_of_the_whole_model_that_the_module_writes(kind, via):
    archive = save(nn.Sequential(kind(), nn.Tanh()).eval(), [f32(3, 4)], via)
    part, a = convert(archive, ["input:f32[3,4]"], extract="0"), f32(3, 4)
    assert names(part.graph.output) == ["output", "input.next"]
    got = run(part, [a])
    assert_same(got, leaves([kind()(a), a]))
    agrees(
        convert(archive, ["input:f32[3,4]"], extract="1"), torch.tanh, f32(3, 2 if kind is WritesHalf else 4)
    )


class CallsTwice(nn.Module):
    def __init__(self):
        super().__init__()
        self.part = WritesAndReads()

    def forward(self, x):
        a = x.tanh()
        first = self.part(a)
        return first, self.part(a.neg_())


def test_a_tensor_that_is_written_between_two_calls_enters_twice():
    part = convert(save(CallsTwice().eval(), via="script"), ["f32[3,4]"], extract="part")
    a, b = f32(3, 4), f32(3, 4)
    got = run(part, [a, b])
    assert_same(got, leaves([WritesAndReads()(a), WritesAndReads()(b), a, b]))


class Pieces(nn.Module):
    def forward(self, xs: list[torch.Tensor], count: int):
        return torch.cat(xs)[:count].chunk(1), count + 1


class WithNumbers(nn.Module):
    def __init__(self):
        super().__init__()
        self.pieces = Pieces()

    def forward(self, x):
        parts, count = self.pieces([x.sin(), x.cos()], int(x.sum()))
        return torch.stack(parts) * count


def test_lists_are_spread_out_and_numbers_are_tensors():
    part = convert(save(WithNumbers(), via="script"), ["f32[3]"], extract="pieces")
    agrees(part, Pieces(), [f32(3), f32(3)], 4)


def test_a_module_in_a_branch_or_loop():
    model = made(Branching)
    for path in ("b", "step"):
        part = convert(save(model, via="script"), ["f32[n,2]"], extract=path)
        agrees(part, model.get_submodule(path), f32(3, 2))


def test_an_unknown_module_or_class_is_refused_with_those_there_are():
    _, archive, specs = convolutional("trace")
    with pytest.raises(CompileError, match=r"no module called 'block.1'.*blocks\.1"):
        convert(archive, specs, extract="block.1")
    with pytest.raises(CompileError, match="class Blok; the classes are: Block, Conv2d"):
        convert(archive, specs, outline=["Blok"])


def test_onnx_is_cut_between_the_nodes_that_it_has():
    model, archive, specs = convolutional("trace")
    whole = convert(archive, specs).SerializeToString()
    agrees(convert(whole, extract="blocks.1"), model.blocks[1], f32(1, 3, 4, 4))


def test_the_passes_take_a_model_that_has_just_been_read():
    _, archive, specs = convolutional("script")
    module = torchdown.load(io.BytesIO(archive), specs)
    torchdown.run_passes(module, 'extract-scope{scope="blocks"},outline-scopes{classes=Block}')
    torchdown.save(module, output := io.BytesIO())
    assert onnx.load_from_string(output.getvalue()) == convert(
        archive, specs, extract="blocks", outline=["Block"]
    )


@pytest.mark.parametrize("via", VIAS)
def test_equal_layers_share_one_function(via):
    model, archive, specs = encoder(via)
    outlined = convert(archive, specs, outline=["Layer", "Linear"])
    assert [function.name for function in outlined.functions] == ["Linear", "Layer"]
    assert op_types(outlined).count("Layer") == 3
    assert "layer.2.query.bias" in names(outlined.graph.initializer)
    agrees(outlined, model, i64(3, 4, low=0), f32(3, 4))


def test_bodies_are_shared_across_sizes_but_not_across_attributes():
    model = nn.Sequential(Block(3), nn.Conv2d(3, 5, 1), Block(5), nn.Conv2d(5, 2, 1, stride=2)).eval()
    outlined = check(model, [f32(1, 3, 4, 4)], outline=["Block", "Conv2d"], opset=13)
    assert sorted(names(outlined.functions)) == ["Block", "Conv2d", "Conv2d_1", "Conv2d_2"]


@pytest.mark.parametrize("classes", [["Linear"], ["Branching"]])
def test_functions_in_and_around_control_flow(classes):
    runs = [f32(3, 2)], [torch.zeros(2, 2)]
    outlined = check(made(Branching), *runs, inputs=["f32[n,2]"], via="script", outline=classes)
    assert [function.name for function in outlined.functions] == classes


class Careful(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(2, 2), nn.Linear(2, 2)

    def forward(self, x):
        assert x.size(0) < 5, "too long"
        y = self.first(x)
        assert bool(y.abs().max() < 50), "too large"
        return self.second(y)


class Guarded(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(Careful(), Careful(), Careful())

    def forward(self, x, cache):
        assert x.size(0) != 3, "unlucky"
        cache.add_(x.sum())
        return self.layers(x).tanh()


def test_an_extracted_module_has_its_own_checks_and_no_others():
    model = made(Guarded)
    archive, specs = save(model, via="script"), ["f32[n,2]", "f32[2]"]
    for index in (0, 1):
        part = convert(archive, specs, extract=f"layers.{index}")
        assert (len(part.graph.input), names(part.graph.output)) == (1, ["output"])
        agrees(part, model.layers[index], f32(3, 2))
        for x, message in ((f32(5, 2), "too long"), (f32(2, 2) * 1e6, "too large")):
            with pytest.raises(Exception, match=message):
                run(part, [x])
    unchecked = convert(archive, specs, extract="layers.1", checks=False)
    agrees(unchecked, nn.Sequential(*model.layers[1].children()), f32(5, 2))


class Crops(nn.Module):
    def forward(self, x, count):
        torch._check(count <= 9)
        return x.sin()


class Counts(nn.Module):
    def __init__(self):
        super().__init__()
        self.part = Crops()

    def forward(self, x, other):
        return self.part(x * 2, other.size(0)) + other.sum()


def test_a_guard_on_the_sizes_of_other_tensors_adds_no_input():
    shapes = [{0: torch.export.Dim.AUTO}] * 2
    archive = save(Counts().eval(), [f32(3), f32(4)], "export", shapes)
    agrees(convert(archive, ["f32[n]", "f32[m]"], extract="part"), torch.sin, f32(3))


def test_checks_stay_in_the_caller_where_they_name_their_module():
    model = made(Guarded)
    outlined = convert(save(model, via="script"), ["f32[n,2]", "f32[2]"], outline=["Careful"])
    assert names(outlined.functions) == ["Careful"] and op_types(outlined).count("Careful") == 3
    x, cache = f32(2, 2), f32(2)
    got = run(outlined, [x, cache])
    assert names(outlined.graph.output) == ["output", "cache.next"]
    assert_same(got, leaves([model(x, cache), cache]))
    for x, message in ((f32(5, 2), "too long"), (f32(3, 2), "unlucky"), (f32(2, 2) * 1e6, "too large")):
        with pytest.raises(Exception, match=message):
            run(outlined, [x, cache])


def test_from_the_command_line(tmp_path):
    model, archive, _ = convolutional("trace")
    (tmp_path / "m.pt").write_bytes(archive)
    assert cli.main(["convert", str(tmp_path / "m.pt"), "--extract", "blocks", "--outline", "Block"]) == 0
    written = onnx.load(tmp_path / "m.onnx")
    assert op_types(written) == ["Block", "Block"]
    agrees(written, model.blocks, f32(2, 3, 4, 4))
