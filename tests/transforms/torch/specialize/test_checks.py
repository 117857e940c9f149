"""Assertions and guards: the ONNX file fails for just those inputs that PyTorch rejects."""

import io
import itertools
import os
import random

import onnx
import pytest
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.export import Dim
from torch.utils._sympy.value_ranges import ValueRangeError

import torchdown
from support.harness import Function, assert_same, check, convert, f32, leaves, load, op_types, run, save


def agree(archive, via, inputs, runs, **options):
    """Convert once, compare every run, and return the model and whether each run is accepted."""
    model, reference, accepted = convert(archive, inputs, **options), load(archive, via), []
    for args in runs:
        try:
            want = leaves(reference(*args))
        except (AssertionError, RuntimeError, torch.jit.Error):
            with pytest.raises(Exception, match="check: "):
                run(model, args)
            accepted.append(False)
        else:
            assert_same(run(model, args), want)
            accepted.append(True)
    return model, accepted


def checks_of(archive, inputs=None):
    return torchdown.convert(io.BytesIO(archive), io.BytesIO(), inputs).checks


def vectors(*lengths):
    return [tuple(map(f32, each if isinstance(each, tuple) else (each,))) for each in lengths]


class Halves(nn.Module):
    def forward(self, x):
        if x.size(-1) % 2 != 0:
            raise ValueError(f"the width {x.size(-1)} is odd")
        return x.view(2, -1).flip(0).flatten()


class Stack(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(Halves(), nn.Tanh(), Halves(), Halves())

    def forward(self, x):
        return self.layers(x)


def test_a_failure_names_the_condition_and_the_module_before_another_op_can_fail():
    archive = save(Stack(), via="script")
    model, accepted = agree(archive, "script", ["f32[n]"], vectors(4, 5, 2))
    assert accepted == [True, False, True]
    with pytest.raises(Exception, match=r"Halves\[0\] needs n % 2 == 0 \(the width n is odd\)"):
        run(model, [f32(3)])


def test_equal_checks_on_different_tensors_are_one():
    class Twice(nn.Module):
        def forward(self, x):
            assert x.size(0) <= 8 and x.size(0) != 1
            y = x.tanh()
            assert y.size(0) < 16
            assert y.size(0) + 1 <= 9
            assert 2 * y.size(0) < 20
            return y

    (first, second) = checks_of(save(Twice(), via="script"), ["f32[n]"])
    assert ("n <= 8" in first, "n != 1" in second) == (True, True)


def test_specs_settle_a_check():
    archive = save(Stack(), via="script")
    assert checks_of(archive, ["f32[6]"]) == ()
    with pytest.raises(torchdown.CompileError, match=r"the width 7 is odd, since 7 % 2 != 0\n.*Halves\[0\]"):
        convert(archive, ["f32[7]"])


def test_no_checks_leaves_out_all_that_they_compute():
    def model(x):
        assert bool(torch.linalg.eigvals(x).abs().max() < 9)
        return x.tanh()

    archive = save(model, via="script")
    assert op_types(convert(archive, ["f32[n,n]"], checks=False)) == ["Tanh"]
    with pytest.raises(torchdown.CompileError, match="linalg_eigvals.*--no-checks"):
        convert(archive, ["f32[n,n]"])


def test_no_checks_also_works_on_a_finished_file():
    checked = convert(save(Stack(), via="script"), ["f32[n]"])
    unchecked = convert(checked.SerializeToString(), checks=False)
    assert not any(node.name.startswith("check") for node in unchecked.graph.node)
    assert_same(run(unchecked, [torch.arange(4.0)]), run(checked, [torch.arange(4.0)]))


def on_data(x):
    assert x.min() >= 0, "no negative numbers"
    return x.sqrt()


def in_a_branch(x):
    if x.sum() > 0:
        assert x.size(0) % 2 == 0
    return x + 1


def in_a_loop(x):
    for i in range(x.size(0)):
        if x[i] < 0 and i > 0:
            raise RuntimeError("negative")
    return x + 1


def in_the_first_trip(x):
    for _ in range(int(x[0])):
        raise RuntimeError("no trips")
    return x + 1


def before_an_endless_loop(x):
    step, total = int(x[0]), 0
    assert step > 0
    while total < 5:
        total += step
    return x * total


def before_a_nested_endless_loop(x):
    step, total = int(x[0]), 0
    assert step > 0
    for limit in range(x.size(0)):
        while total < limit:
            total += step
    return total


def behind_a_short_circuit(x):
    assert x.size(0) == 3 or 12 % (x.size(0) - 3) == 1
    return x + 1


def in_a_missing_key(x):
    table = {"a": x}
    return table["a"] if x[0] > 0 else table["b"]


def giving_a_list(x):
    assert x.size(0) < 3
    return [x[i] for i in range(x.size(0))]


def giving_a_constant(x):
    assert x.size(0) < 3
    return torch.tensor(True)


def giving_its_input(x):
    assert x.size(0) < 3
    return x


@pytest.mark.parametrize("opset", [13, 20])
@pytest.mark.parametrize(
    "model",
    [
        *(on_data, in_a_branch, in_a_loop, in_the_first_trip, before_an_endless_loop, behind_a_short_circuit),
        *(before_a_nested_endless_loop, in_a_missing_key, giving_a_list, giving_a_constant, giving_its_input),
    ],
)
def test_an_assertion_holds_wherever_it_stands(model, opset):
    runs = [(torch.tensor(each),) for each in ([1.0, 2], [1.0, 2, 3], [-1.0, -2, -3], [0.0, 1], [2.0, -1])]
    _, accepted = agree(save(model, via="script"), "script", ["f32[n]"], runs, opset=opset)
    assert set(accepted) == {True, False}


def test_a_check_keeps_the_state_that_it_reads():
    class Limited(nn.Module):
        def __init__(self):
            super().__init__()
            self.calls = 0

        def forward(self, x):
            self.calls += 1
            assert self.calls < 3
            return x + 1

    summary = torchdown.convert(io.BytesIO(save(Limited(), via="script")), io.BytesIO(), ["f32[2]"])
    assert (summary.states, len(summary.checks)) == (("calls",), 1)


def test_checks_copy_no_large_tensor():
    def model(x: Tensor):
        assert x.size(2) % 2 == 0
        return x.relu() * 2

    converted = onnx.shape_inference.infer_shapes(convert(save(model, via="script"), ["f32[n,64,h,w]"]))
    values = [*converted.graph.value_info, *converted.graph.output]
    images = {value.name for value in values if len(value.type.tensor_type.shape.dim) == 4}
    on_images = [node.op_type for node in converted.graph.node if node.output[0] in images]
    assert on_images == ["Reshape", "Relu", "Mul"]


def export(function, example, *shapes):
    return save(function, example, "export", (shapes,))


def pad_to_four(x):
    return (F.pad(x, [0, 4 - x.shape[0] % 4]) if x.shape[0] % 4 else x).mean()


def test_a_guard_is_checked_or_settled():
    archive = export(pad_to_four, [f32(8)], {0: Dim.AUTO})
    _, accepted = agree(archive, "export", ["f32[length]"], vectors(8, 6, 4))
    assert accepted == [True, False, True]
    assert "needs length % 4 == 0" in checks_of(archive, ["f32[length]"])[0]
    assert checks_of(archive, ["f32[12]"]) == ()
    with pytest.raises(
        torchdown.CompileError, match=r"args_0.size\(0\) % 4 == 0, but with these inputs 6 % 4 != 0"
    ):
        convert(archive, ["f32[6]"])


def test_without_examples_pytorch_enforces_no_guard():
    program = torch.export.export(Function(pad_to_four), (f32(8),), dynamic_shapes=(({0: Dim.AUTO},),))
    program.example_inputs = None
    torch.export.save(program, stream := io.BytesIO())
    assert agree(stream.getvalue(), "export", ["f32[n]"], vectors(8, 6))[1] == [True, True]


def test_a_range_admits_0_and_1_below_2():
    archive = export(torch.tanh, [f32(4)], {0: Dim("n", min=2, max=6)})
    assert agree(archive, "export", ["f32[n]"], vectors(0, 1, 6, 7))[1] == [True, True, True, False]
    archive = export(torch.tanh, [f32(4)], {0: Dim("n", min=3)})
    assert agree(archive, "export", ["f32[n]"], vectors(1, 2, 3))[1] == [False, False, True]


@pytest.mark.parametrize("inputs", [None, ["f32[a]", "f32[b]"], ["f32[?]", "f32[?]"]])
@pytest.mark.parametrize("factors", [(1, 2), (2, 1), (2, 4), (3, 2)])
def test_derived_sizes_must_agree(inputs, factors):
    root = Dim("k", max=5)
    shapes = [{0: root if factor == 1 else factor * root + i} for i, factor in enumerate(factors)]
    example = [f32(3 * factor + i * (factor != 1)) for i, factor in enumerate(factors)]
    archive = export(lambda x, y: x.sum() + y.sum(), example, *shapes)
    _, accepted = agree(archive, "export", inputs, vectors(*itertools.product(range(2, 14), repeat=2)))
    assert set(accepted) == {True, False}


def test_one_symbol_for_two_inputs():
    size = Dim("size")
    archive = export(lambda x, y: x.sum() + y.sum(), [f32(3), f32(3)], {0: size}, {0: size})
    assert agree(archive, "export", ["f32[a]", "f32[b]"], vectors((2, 2), (2, 3)))[1] == [True, False]
    assert checks_of(archive, ["f32[a]", "f32[a]"]) == ()


def test_an_integer_has_guards():
    archive = export(lambda x, k: x * k if k > 3 else x, [f32(2), 5], None, Dim.DYNAMIC)
    assert agree(archive, "export", None, [(f32(2), 4), (f32(2), 3)])[1] == [True, False]
    with pytest.raises(torchdown.CompileError, match="args_1"):
        convert(archive, ["f32[2]", "args_1=2"])


def test_guards_reach_into_containers():
    class Nested(nn.Module):
        def forward(self, data, *, other):
            return (
                data["a"][1].sum() * (2 if data["a"][1].size(0) % 2 else 3) + other[: other.size(0) % 3].sum()
            )

    shapes = {"data": {"a": [None, {0: Dim.AUTO}]}, "other": {0: Dim.AUTO}}
    program = torch.export.export(
        Nested(), ({"a": [f32(1), f32(5)]},), {"other": f32(8)}, dynamic_shapes=shapes
    )
    torch.export.save(program, stream := io.BytesIO())
    found = checks_of(stream.getvalue(), ["f32[1]", "f32[n]", "f32[m]"])
    assert any("n % 2 != 0" in check and "data.a.1.size(0)" in check for check in found)


def test_assertions_on_data_in_an_exported_program():
    def model(x):
        count = x[0].long().item()
        torch._check(count >= 1)
        torch._assert_async(x[1] > 0, "positive")
        return x[x > 1].sum() * count

    archive = save(model, [torch.tensor([2.0, 1])], "export")
    runs = [(torch.tensor(each),) for each in ([2.0, 3], [0.0, 3], [2.0, -1])]
    assert agree(archive, "export", None, runs)[1] == [True, False, False]
    assert not any(">= 0" in check for check in checks_of(archive))


def random_size(rng, depth):
    if depth == 0:
        return rng.choice(["n", "m", "n", "m", str(rng.randint(1, 6))])
    a, b = random_size(rng, depth - 1), random_size(rng, rng.randrange(depth))
    k = rng.randint(2, 4)
    forms = [
        f"({a} + {b})",
        f"({a} - {b})",
        f"({a} * {b})",
        f"({a} // {k})",
        f"({a} % {k})",
        f"min({a}, {b})",
    ]
    return rng.choice([*forms, f"max({a}, {b})", f"({a} % ({rng.choice('nm')} + 1))", f"int({a} / {k})"])


def random_condition(rng, depth=1):
    if depth and rng.random() < 0.4:
        a, b = random_condition(rng, depth - 1), random_condition(rng, depth - 1)
        return rng.choice([f"({a} and {b})", f"({a} or {b})", f"not ({a} or {b})"])
    relation = rng.choice(["==", "!=", "!=", "<", "<=", ">", ">="])
    return f"{random_size(rng, rng.randint(0, 2))} {relation} {random_size(rng, rng.randint(0, 1))}"


def random_model(seed, via):
    """Assertions for a script, and for an export branches, which leave guards."""
    rng = random.Random(seed)
    lines = ["def model(x, y):", "    n, m, z = x.size(0), y.tanh().size(0), x.sum() + y.sum()"]
    for _ in range(rng.randint(1, 3)):
        a, b = random_condition(rng), random_condition(rng)
        checks = [f"assert {a}", f"if {a}:\n        raise ValueError('no')", f"if {a}:\n        assert {b}"]
        lines.append("    " + (rng.choice(checks) if via == "script" else f"z = z * 2 if {a} else z + 1"))
    source = "\n".join([*lines, "    return z\n"])
    if via == "script":
        torch.jit.save(torch.jit.CompilationUnit(source).model, stream := io.BytesIO())
        return stream.getvalue()
    exec(source, names := {})
    return export(names["model"], [f32(rng.randint(2, 7)), f32(rng.randint(2, 7))], *[{0: Dim.AUTO}] * 2)


def converts_rightly(seed, via):
    try:
        archive, runs = random_model(seed, via), vectors(*itertools.product(range(8), repeat=2))
    except (ValueError, ValueRangeError):  # Faults of torch.export's own reasoning.
        return False
    try:
        agree(archive, via, ["f32[n]", "f32[m]"], runs)
    except torchdown.CompileError as error:
        if "was fixed to" not in str(error):
            for args in runs:
                with pytest.raises((AssertionError, torch.jit.Error)):
                    load(archive, via)(*args)
        return False
    return True


@pytest.mark.parametrize(("via", "pinned", "converting"), [("script", 60, 51), ("export", 15, 13)])
def test_random_conditions(via, pinned, converting):
    """PROGRAMS=1500 runs that many scripted ones, and a quarter as many exports."""
    seeds = max(pinned, pinned * int(os.environ.get("PROGRAMS", "0")) // 60)
    converted = [converts_rightly(seed, via) for seed in range(seeds)]
    print(f"{sum(converted)} of {seeds} convert")
    assert sum(converted[:pinned]) == converting


def with_a_zero(x):
    assert bool(x.sum() < 100)
    return x.relu(), 0


def with_a_false(x):
    assert bool(x.sum() < 100)
    return x.relu(), False


@pytest.mark.parametrize("model", [with_a_zero, with_a_false])
def test_a_constant_output_does_not_swallow_the_checks(model):
    converted = check(model, [f32(2, 4)], inputs=["f32[n,4]"], via="script")
    with pytest.raises(Exception, match="Gather"):
        run(converted, [f32(3, 4) + 100])
