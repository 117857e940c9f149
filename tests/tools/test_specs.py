"""Wildcards and formulas in input specs, in every format and every command."""

import io
from functools import cache

import numpy as np
import onnx
import pytest
import torch

import torchdown
from support import caffe2_nets as c2
from support.harness import assert_same, convert, f32, leaves, run, save
from torchdown import CompileError
from torchdown.ir.equations import solve
from torchdown.ir.sizes import parse_dim
from torchdown.ir.specs import parse_spec
from torchdown.tools import cli, opt

SPECS = ["x:f32[b,seq]", "mask:f32[b,past+seq]", "past.*.*:f32[b,past]"]
NAMES = ["x", "mask", "past.0.0", "past.0.1", "past.1.0", "past.1.1"]
Pair = tuple[torch.Tensor, torch.Tensor]


class Step(torch.nn.Module):
    def forward(self, x, mask, past: tuple[Pair, Pair]):
        return torch.cat([past[0][0] * past[0][1] - past[1][0] + past[1][1], x], 1) * mask


def arguments(b, past, seq):
    return f32(b, seq), f32(b, past + seq), tuple((f32(b, past), f32(b, past)) for _ in range(2))


@cache
def step(via):
    if via == "onnx":
        return convert(step("trace"), [f"{name}:f32[?,?]" for name in NAMES]).SerializeToString()
    free = dict.fromkeys((0, 1), torch.export.Dim.AUTO)
    return save(Step(), arguments(2, 3, 4), via, (free, free, ((free, free),) * 2))


def shapes(ports):
    return {x.name: [d.dim_param or d.dim_value for d in x.type.tensor_type.shape.dim] for x in ports}


@pytest.mark.parametrize("via", ["trace", "script", "export", "onnx"])
def test_a_cache_takes_one_spec_and_its_mask_a_formula(via):
    model = convert(step(via), SPECS)
    wanted = {"x": ["b", "seq"], "mask": ["b", "past+seq"]} | {name: ["b", "past"] for name in NAMES[2:]}
    assert list(shapes(model.graph.input).items()) == list(wanted.items())
    for sizes in ((2, 3, 4), (1, 0, 5), (3, 6, 1)):
        assert_same(run(model, args := arguments(*sizes)), leaves(Step()(*args)))


def test_the_check_of_a_formula_stands_for_the_guards_that_follow_from_it():
    def checks(specs):
        found = torchdown.convert(io.BytesIO(step("export")), io.BytesIO(), specs).checks
        return [check for check in found if "==" in check]

    assert checks(SPECS) == ["Step needs mask.size(1) == past+seq (its spec says so)"]
    assert checks([SPECS[0], "mask:f32[b,total]", SPECS[2]])


def means(x, y):
    return x.sum() / x.size(0) + y.sum() / y.size(0)


@pytest.mark.parametrize("options", [{}, {"opset": 13}])
@pytest.mark.parametrize(
    ("first", "second", "fitting", "others"),
    [
        ("n", "2*n+1", (2, 5), [(2, 4), (2, 6)]),
        ("3*n", "m", (6, 1), [(7, 1)]),
        ("n+2", "n+m", (5, 3), [(1, 3), (5, 2)]),
        ("n", "min(n//2,3)", (9, 3), [(9, 4), (5, 3)]),
    ],
)
def test_inputs_that_break_a_formula_fail(first, second, fitting, others, options):
    archive, specs = save(means, via="script"), [f"f32[{first}]", f"f32[{second}]"]
    model = convert(archive, specs, **options)
    assert_same(run(model, args := tuple(map(f32, fitting))), leaves(means(*args)))
    for lengths in others:
        with pytest.raises(Exception, match="its spec says so"):
            run(model, tuple(map(f32, lengths)))
    assert not torchdown.convert(io.BytesIO(archive), io.BytesIO(), specs, checks=False).checks


@pytest.mark.parametrize("via", ["trace", "export", "onnx"])
def test_commands_draw_sizes_that_meet_a_formula(via, tmp_path, capsys):
    (path := tmp_path / "step").write_bytes(step(via))
    flags = [word for spec in SPECS for word in ("--input", spec)]
    assert cli.main(["convert", str(path), *flags, "-o", str(out := tmp_path / "out.onnx")]) == 0
    assert cli.main(["inspect", str(path), *flags]) == 0
    assert opt.main([str(path), *flags, "-p", "to-onnx", "--check", "-o", str(tmp_path / "out.mlir")]) == 0
    if via != "onnx":
        capsys.readouterr()
        assert cli.main(["verify", str(path), str(out), *flags]) == 0
        assert "tried only" not in capsys.readouterr().out


def test_the_narrowest_spec_wins_and_keeps_the_place():
    specs = ["past.*.*:f32[b,p]", "past.1.*:f32[1,p]", "past.0.1:f32[b,1]", "f32[b,s]", "f32[b,p+s]"]
    found = shapes(convert(step("trace"), specs).graph.input)
    assert list(found) == [*NAMES[2:], "x", "mask"]
    assert list(found.values())[:4] == [["b", "p"], ["b", 1], [1, "p"], [1, "p"]]


@pytest.mark.parametrize("via", ["trace", "onnx"])
@pytest.mark.parametrize(
    ("specs", "message"),
    [
        (["cache.*:f32[n,2]"], r"matches no input; the inputs are: x, mask, past.0.0, past.0.1, past.1.0"),
        (["past.*:f32[n,2]"], r"a \* stands for one member, so try past.\*.\*"),
        (["past.*.0:f32[n,2]", "past.0.*:f32[n,3]"], "both .* match 'past.0.0'; give it a spec of its own"),
        (["past.*.*:f32[n,2]", "past.*.*:f32[n,3]"], "both .* match 'past.0.0'"),
    ],
)
def test_a_wildcard_that_is_unclear_is_refused(via, specs, message):
    with pytest.raises(CompileError, match=message):
        convert(step(via), specs)


def test_a_scripted_list_has_no_known_members_but_its_tuples_have():
    def total(pairs: list[tuple[torch.Tensor, torch.Tensor]]):
        return torch.cat([a + b for a, b in pairs])

    archive = save(total, via="script")
    with pytest.raises(CompileError, match=r"does not record which members 'pairs' has.* as in pairs.0"):
        convert(archive, ["pairs.*.*:f32[n]"])
    found = shapes(convert(archive, ["pairs.0.*:f32[n]", "pairs.1.*:f32[m]"]).graph.input)
    assert found == {"pairs.0.0": ["n"], "pairs.0.1": ["n"], "pairs.1.0": ["m"], "pairs.1.1": ["m"]}


class Accumulator(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(2))

    def forward(self, x):
        self.total += x
        return self.total * 2


class Layers(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(Accumulator(), Accumulator())

    def forward(self, x):
        return self.layers(x)


@pytest.mark.parametrize("via", ["script", "export"])
def test_a_wildcard_reaches_state_only_if_it_starts_with_a_name(via):
    archive = save(Layers(), (f32(2),), via)
    graph = convert(archive, ["x:f32[2]", "layers.*.total:f32[2]"]).graph
    required = shapes(graph.input).keys() - {each.name for each in graph.initializer}
    assert required == {"x", "layers.0.total", "layers.1.total"}
    with pytest.raises(CompileError, match="matches no input"):
        convert(archive, ["x:f32[2]", "*.*.*:f32[2]"])


def test_a_wildcard_leaves_the_weights_of_a_caffe2_net_alone():
    ops = [c2.op("Relu", "in_a", "in_a"), c2.op("Concat", "in_a in_b", "c _", axis=0)]
    net = c2.net([*ops, c2.op("Mul", "c in_scale", "y", broadcast=1)], "in_a in_b in_scale", "y")
    init = io.BytesIO(c2.net([c2.fill("in_scale", np.float32([2, 3]))]).SerializeToString())
    model = convert(net.SerializeToString(), ["in_*:f32[n,2]", "in_b:f32[n+1,2]"], init_net=init)
    assert shapes(model.graph.input) == {"in_a": ["n", 2], "in_b": ["n+1", 2]}
    assert shapes(model.graph.output) == {"y": ["2*n+1", 2]}
    a, b = f32(1, 2), f32(2, 2)
    assert_same(run(model, (a, b)), leaves(torch.cat([a.relu(), b]) * torch.tensor([2, 3])))


def test_a_star_in_a_real_name_is_no_wildcard():
    graph = onnx.parser.parse_graph('g (float[n] "a*", float[m] ab) => (float[k] y) {y = Add("a*", ab)}')
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 20)], ir_version=10)
    assert shapes(convert(model.SerializeToString(), ["a*:f32[1]"]).graph.input) == {"a*": [1], "ab": ["m"]}


@pytest.mark.parametrize(("size", "tried"), [("2*n", (0, 2, 6)), ("n-1", (0, 1, 4)), ("min(n,4)", (0, 1, 4))])
def test_a_symbol_may_occur_only_in_a_formula(size, tried):
    def halves(x):
        assert x.size(0) < 9
        return x[: x.size(0) // 2].sum() + torch.arange(x.size(0) + 1), x.reshape(x.size(0), 1)

    model = convert(save(halves, via="script"), [f"x:f32[{size}]"])
    for length in tried:
        assert_same(run(model, (x := f32(length),)), leaves(halves(x)))


def test_lowered_text_with_a_formula_can_be_narrowed(tmp_path):
    module = torchdown.run_passes(torchdown.load(io.BytesIO(step("trace")), SPECS))
    torchdown.save(module, path := tmp_path / "step.mlir")
    found = shapes(convert(path.read_bytes(), ["x:f32[1,2]", "mask:f32[1,5]"]).graph.input)
    assert found["past.1.1"] == [1, 3]
    with pytest.raises(CompileError, match="'mask:f32.1,1.' contradicts the model"):
        convert(path.read_bytes(), ["x:f32[1,2]", "mask:f32[1,1]"])
    with pytest.raises(CompileError, match="leaves past open"):
        convert(path.read_bytes(), ["mask:f32[1,5]"])


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("seq + past", "past+seq"),
        ("2*(n+1), n-n", "2*n+2,0"),
        ("min(n, max(2, m)),3", "min(max(2,m),n),3"),
        ("in+1,in", "'in'+1,in"),
        ("(länge+1)//2", "(('länge'+1)//2)"),
    ],
)
def test_a_formula_has_one_spelling(text, spelled):
    spec = parse_spec(f"f32[{text}]")
    assert str(spec) == f"f32[{spelled}]"
    assert parse_spec(str(spec)) == spec


@pytest.mark.parametrize("text", ["n/2", "n+", "1-2", "-n-1", "n//0", "n**2", "f(n)", "n m", "1.5*n", "n+?"])
def test_what_is_no_size_is_refused(text):
    with pytest.raises(CompileError, match="nor a formula"):
        parse_spec(f"x:f32[{text}]")


@pytest.mark.parametrize(
    ("equations", "values"),
    [
        ({"a+b": 5, "b": 2}, {"a": 3, "b": 2}),
        ({"a*b": 6, "2*b+1": 5}, {"a": 3, "b": 2}),
        ({"a+b": 5}, {}),
        ({"a//2": 5}, {}),
        ({"a*b": 0, "b": 0}, {"b": 0}),
        ({"2*a": 5}, None),
        ({"a+2": 1}, None),
        ({"a+b": 5, "a": 1, "b": 1}, None),
    ],
)
def test_sizes_tell_their_symbols(equations, values):
    assert solve((parse_dim(text), size) for text, size in equations.items()) == values
