"""What a call does to an argument comes back as the output `NAME.next`."""

import copy

import pytest
import torch
from torch import Tensor, nn

from support.harness import assert_same, convert, f32, i64, leaves, load, run, save, session
from support.streaming import names
from torchdown import CompileError

pytestmark = pytest.mark.filterwarnings("error::torchdown.ConversionWarning")

VIAS = ["script", "trace", "export"]


def changes(model, args, specs, want, via="script", archive=None):
    """`want` gives the outputs after the model's own, by name, from the arguments as PyTorch leaves them."""
    archive = archive or save(model, args, via)
    converted, after = convert(archive, specs), copy.deepcopy(args)
    own = leaves(load(archive, via)(*after))
    assert names(converted.graph.output)[len(own) :] == list(want(*after))
    assert_same(run(converted, args), own + leaves(want(*after)))
    return converted


class Caches(nn.Module):
    def forward(self, x, keys, layers: list[Tensor], named: dict[str, Tensor]):
        named["v"].mul_(2)
        keys[:, 1] = x.tanh()
        layers[1].view(-1)[:2].zero_()
        return keys.mean(1) + layers[0].sum() + named["v"].sum()


CACHES = f32(2, 4), f32(2, 3, 4), [f32(2), f32(2, 2)], {"v": f32(3)}
SPECS = ["x:f32[2,4]", "keys:f32[2,3,4]", "layers.0:f32[2]", "layers.1:f32[2,2]", "named.v:f32[3]"]


def written_caches(x, keys, layers, named):
    return {"keys.next": keys, "layers.1.next": layers[1], "named.v.next": named["v"]}


@pytest.mark.parametrize("via", VIAS)
def test_writes_reach_the_caller(via):
    changes(Caches().eval(), CACHES, SPECS, written_caches, via)


def test_a_functional_export_has_them_as_outputs_already(tmp_path):
    program = torch.export.export(Caches().eval(), copy.deepcopy(CACHES)).run_decompositions()
    torch.export.save(program, tmp_path / "m.pt2")
    changes(None, CACHES, SPECS, written_caches, "export", (tmp_path / "m.pt2").read_bytes())


class Counts(nn.Module):
    def __init__(self):
        super().__init__()
        self.calls = 0

    def forward(self, a, b):
        self.calls += 1
        return a.relu_() + b.mul_(self.calls)


def test_they_come_in_the_order_of_the_inputs_and_before_state():
    model = convert(save(Counts(), via="script"), ["b:f32[n]", "a:f32[n]"], output_names=["y"])
    assert names(model.graph.output) == ["y", "b.next", "a.next", "calls.next"]


@pytest.mark.parametrize("via", VIAS)
def test_a_write_to_a_copy_adds_no_output(via):
    def normalise(x):
        return x.float().div_(255) + x.t().contiguous().add_(1).t()

    changes(normalise, (i64(2, 3),), ["i64[2,3]"], lambda x: {}, via)


def in_a_loop(x, trips: int):
    for _ in range(trips):
        if bool(x.sum() > 0):
            x -= 1
    return x * 2


def on_the_first_trip(x, trips: int):
    for trip in range(trips):
        x = x.mul_(2) - trip
    return x


def after_no_trips(x, trips: int):
    for _ in range(trips):
        x = x * 2
    return x.add_(1)


@pytest.mark.parametrize("trips", [0, 1, 3])
@pytest.mark.parametrize("function", [in_a_loop, on_the_first_trip, after_no_trips])
def test_a_write_that_may_not_happen(function, trips):
    changes(function, (f32(3) + 2, trips), ["f32[n]", "i64[]"], lambda x, _: {"x.next": x})


@pytest.mark.parametrize("rows", [1, 2])
def test_a_write_to_what_is_a_copy_unless_a_size_is_1(rows):
    def scale(x):
        return x.t().contiguous().div_(255)

    changes(scale, (f32(rows, 3),), ["f32[n,m]"], lambda x: {"x.next": x})


def test_a_change_of_shape():
    def lift(x):
        return x.unsqueeze_(0) + 1

    changes(lift, (f32(3),), ["f32[n]"], lambda x: {"x.next": x})


def test_a_model_may_return_nothing_else():
    def step(weight, gradient) -> None:
        weight.sub_(gradient)

    changes(step, (f32(3), f32(3)), ["f32[n]", "f32[n]"], lambda weight, _: {"weight.next": weight})


def test_a_result_of_the_same_name_gives_way():
    def clash(x):
        return {"x.next": x.add_(1) * 2}

    assert names(convert(save(clash, via="script"), ["f32[2]"]).graph.output) == ["x.next_", "x.next"]


def results(function, specs, **feed):
    """By name. TorchScript copies a list that Python passes, so PyTorch cannot say what they should be."""
    model = convert(save(function, via="script"), specs)
    arrays = {name.replace("_", "."): torch.tensor(value).numpy() for name, value in feed.items()}
    found = dict(zip(names(model.graph.output), session(model).run(None, arrays)))
    return {name: [x.tolist() for x in value] for name, value in found.items() if name != "output"}


def test_members_that_are_replaced_or_added():
    def step(data: dict[str, Tensor], xs: list[Tensor], sizes: list[int]):
        data["y"] = data["x"] * 2
        data["x"] = data["x"]
        xs.reverse()
        xs.append(data["x"] + 1)
        sizes.append(7)
        return xs[0]

    specs = ["data.x:f32[1]", "xs.0:f32[1]", "xs.1:f32[1]", "sizes:i64[1]"]
    found = results(step, specs, data_x=[1.0], xs_0=[3.0], xs_1=[4.0], sizes=[5])
    want = {"data.y.next": [2], "xs.0.next": [4], "xs.1.next": [3], "xs.2.next": [2], "sizes.next": [5, 7]}
    assert list(found.items()) == list(want.items())


@pytest.mark.parametrize(("count", "left"), [("=1", [[3]]), ("=2", []), (":i64[]", [[3]])])
def test_a_list_that_shrinks_comes_back_as_a_sequence(count, left):
    def take(xs: list[Tensor], count: int):
        total = xs[0] * 0
        for _ in range(count):
            total = total + xs.pop()
        return total

    specs, feed = ["xs.0:f32[1]", "xs.1:f32[1]", f"count{count}"], {} if "=" in count else {"count": 1}
    assert results(take, specs, xs_0=[3.0], xs_1=[4.0], **feed) == {"xs.next": left}


def removes(data: dict[str, Tensor]):
    return data.pop("x")


def may_add(data: dict[str, Tensor]):
    if bool(data["x"].sum() > 0):
        data["y"] = data["x"]
    return torch.ones(1)


def clears(data: dict[str, Tensor | None]):
    x = data["x"]
    data["x"] = None
    return x


@pytest.mark.parametrize("function", [removes, may_add, clears])
def test_a_change_that_no_output_can_show_is_refused(function):
    with pytest.raises(CompileError, match="changes the argument 'data"):
        convert(save(function, via="script"), ["data.x:f32[2]"])
