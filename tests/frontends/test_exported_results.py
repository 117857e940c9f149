"""Exported programs against PyTorch: control flow, size arithmetic, wrappers and state."""

import math

import pytest
import torch
from torch import nn
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan, while_loop

from support.harness import (
    assert_same,
    check,
    check_archive,
    convert,
    f32,
    leaves,
    load,
    op_types,
    run,
    save,
    session,
)
from support.zips import written_by
from torchdown import CompileError

AUTO = torch.export.Dim.AUTO


def check_rows(function):
    """Export with a variable number of rows, and run with other numbers and either sign."""
    archive = save(function, [f32(4, 3)], "export", (({0: AUTO},),))
    runs = [(f32(4, 3).abs(),), (-f32(7, 3).abs(),), (f32(10, 3),)]
    return check_archive(archive, *runs, inputs=["f32[rows,3]"], via="export")


def nested(x):
    def doubled(x):
        return while_loop(lambda y: y.sum() < 100, lambda y: (y * 2,), (x.abs() + 1,))[0]

    return torch.cond(x.sum() > 0, doubled, lambda x: -x, (x,))


def without_grad(x):
    with torch.enable_grad():
        y = x + 1
    return y * x


def sizes(x):
    n = x.shape[0]
    whole = (-n // 3, -n % 3, n**2, torch.sym_max(n, 5), torch.sym_min(n, 5), math.trunc(n * 0.7))
    return [x[0] * number for number in (*whole, n / 4, torch.sym_float(n) ** 0.5)], n - 1


FUNCTIONS = {
    "cond": lambda x: torch.cond(x.sum() > 0, lambda x: (x.sin(), x + 1), lambda x: (x.cos(), x * 2), (x,)),
    "cond_on_size": lambda x: torch.cond(x.shape[0] > 5, torch.sin, torch.cos, (x,)),
    "while_loop": lambda x: while_loop(
        lambda i, y: i < x.sum(), lambda i, y: (i + 1, y + x), (torch.tensor(0), x * 2)
    ),
    "nested": nested,
    "map": lambda x: map_rows(lambda row, y: (row + y, row.sum()), x, x.sum(0)),
    "scan": lambda x: scan(lambda total, row: (total + row, total * row), torch.ones(3), x),
    "scan_backwards": lambda x: scan(lambda c, row: (c + row, c * row), torch.ones(3), x, reverse=True),
    "grad_mode": without_grad,
    "sizes": sizes,
    "literals": lambda x: (x.masked_fill(x > 0, -math.inf), 1 / (x.abs() * -0.0), x.to(torch.int16), None, 3),
    "lists": lambda x: (torch.cat(x.split([1, 2], 1)[::-1], 1), x.max(1)[1], x[:, torch.tensor([2, 0])]),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(name):
    check_rows(FUNCTIONS[name])


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(3, 3)

    def forward(self, x):
        with torch.autocast("cpu", dtype=torch.float16):
            narrow = self.linear(x)
            with torch.autocast("cpu", enabled=False):
                wide = self.linear(x)
            return narrow, wide, narrow.prod(1), narrow + x, torch.cat([narrow, x]), x.double() @ x.double().T


def test_autocast():
    archive, x = save(Mixed(), [f32(2, 3)], "export"), f32(2, 3)
    got, want = run(convert(archive), [x]), leaves(load(archive, "export")(x))
    assert [a.dtype.name for a in got] == ["float16", *["float32"] * 4, "float64"]
    # What is computed from a half result has its precision, whatever the dtype.
    assert_same([a.astype("float16") for a in got], [a.astype("float16") for a in want])
    assert_same(got[1:2], want[1:2])


def test_autocast_inside_an_operator_is_refused():
    class Recurrent(nn.GRUCell):
        def forward(self, x):
            with torch.autocast("cpu"):
                return super().forward(x)

    with pytest.raises(CompileError, match="gru_cell.*autocast.*run_decompositions"):
        convert(save(Recurrent(3, 3), [f32(2, 3)], "export"))


class Counter(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.ones(3))

    def forward(self, x):
        before = self.total * 2
        self.total.add_(x)
        return {"before": before, "after": self.total + 1}


@pytest.mark.parametrize("functional", [False, True])
def test_changed_buffers_are_state(functional):
    exported = torch.export.export(Counter(), (f32(3),))
    runner = session(
        convert(written_by(torch.export.save, exported.run_decompositions({}) if functional else exported))
    )
    assert [output.name for output in runner.get_outputs()] == ["before", "after", "total.next"]
    model, state = Counter(), {}
    for x in f32(3, 3):
        *got, total = runner.run(None, {"x": x.numpy(), **state})
        assert_same([*got, total], leaves([model(x), model.total]))
        state = {"total": total}


class Scaled(nn.Module):
    def forward(self, data, scale):
        return data["coord"] * scale


def test_names_symbols_and_baked_in_arguments():
    archive = save(Scaled(), [{"coord": f32(2, 3)}, 5], "export", ({"coord": {0: AUTO}}, None))
    model = convert(archive, ["data.coord:f32[points,3]", "scale=5"])
    (given,), (result,) = model.graph.input, model.graph.output
    assert (given.name, result.name) == ("data.coord", "output")
    assert result.type.tensor_type.shape.dim[0].dim_param == "points"
    x = f32(6, 3)
    assert_same(run(convert(archive), [x]), leaves(x * 5))
    for specs in (["data.coord:f32[points,3]", "scale=6"], ["data.coord:f32[points,width]"]):
        with pytest.raises(CompileError, match="scale|width"):
            convert(archive, specs)


def test_sizes_outside_the_exported_range_are_refused():
    def branches(x):
        return x + 1 if 5 < x.shape[0] <= 20 else x

    archive = save(branches, [f32(8)], "export", (({0: AUTO},),))
    for size in (6, 20):
        check_archive(archive, [f32(size)], via="export")
    assert op_types(convert(archive, ["f32[n]"], checks=False)) == ["Add"]
    for size, message in ((5, "at least 6"), (21, "at most 20")):
        with pytest.raises(CompileError, match=message):
            convert(archive, [f"f32[{size}]"])


def test_number_inputs_need_no_spec():
    archive = save(lambda x, n: x * n, [f32(2), 5], "export", ((None, AUTO),))
    x = f32(2)
    assert_same(run(convert(archive), [x, 7]), leaves(x * 7))


def test_specs_by_position_skip_baked_in_arguments():
    archive = save(lambda x, mask, scale, y: x * scale + y, [f32(2), None, 2.5, f32(2)], "export")
    x, y = f32(2), f32(2)
    assert_same(run(convert(archive, ["f32[2]", "f32[2]"]), [x, y]), leaves(x * 2.5 + y))


@pytest.mark.parametrize("dim", [0, 1])
def test_a_split_at_places_that_a_tensor_gives(dim):
    """The program asserts that no piece has a negative storage offset."""
    runs = [(f32(5, 4), torch.tensor(places)) for places in ([1, 3], [0, 4], [2, 2])]
    check(lambda x, places: torch.tensor_split(x, places, dim), *runs, via="export")
