"""`with torch.autocast(...)` in scripted code gives the dtypes and values of the saved file."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from support.harness import check, convert, f32, leaves, load, run, save
from torchdown import CompileError
from torchdown.dialects.aten import autocast
from torchdown.dialects.aten.schema import find_schema

pytestmark = pytest.mark.filterwarnings("ignore")


def check_half(model, *runs, inputs, via="script"):
    """What is computed from a half result has its precision, whatever the dtype."""
    archive = save(model, runs[0], via)
    converted = convert(archive, inputs)
    for args in runs:
        got, want = run(converted, args), leaves(load(archive)(*args))
        assert [(a.dtype.name, a.shape) for a in got] == [(a.dtype.name, a.shape) for a in want]
        for actual, expected in zip(got, want):
            np.testing.assert_allclose(actual.astype(float), expected.astype(float), 4e-3, 4e-3)


def in_full(x: Tensor):
    with torch.autocast("cpu", enabled=False):
        y = x @ x.t()
    return y


def only_for_cuda(x: Tensor):
    with torch.cuda.amp.autocast(enabled=False):
        y = x @ x.t()
    return y


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.norm = nn.Linear(3, 3), nn.LayerNorm(3)

    def forward(self, x):
        with torch.autocast("cpu", dtype=torch.float16):
            y = self.linear(x)
            results = [y, y.relu(), y.softmax(1), y.log_softmax(1), self.norm(y), y + y, y * 2, F.gelu(y)]
            results += [y.sum(), y.sum(dtype=torch.float16), torch.cat([y, y]), y.clone().add_(y)]
            results += [
                torch.einsum("ab,cb", x, x),
                x.double() @ x.double().t(),
                in_full(x),
                only_for_cuda(x),
            ]
            with torch.cpu.amp.autocast(dtype=torch.bfloat16):
                coarse = x @ x.t()
            for _ in range(x.size(0)):
                y = self.linear(y) if bool(x.sum() > 0) else y.tanh()
        return results, coarse.dtype == torch.bfloat16, y, self.linear(x)


def test_regions_nest_and_reach_into_calls():
    check_half(Mixed(), [f32(2, 3).abs()], [-f32(3, 3).abs()], inputs=["f32[n,3]"])


class Configured(nn.Module):
    def __init__(self, dtype):
        super().__init__()
        self.dtype, self.weight = dtype, nn.Parameter(torch.eye(3) * 1.001)

    def forward(self, x):
        with torch.autocast("cpu", dtype=self.dtype):
            y = (x @ self.weight).exp()
        return y


def test_a_frozen_module_has_its_casts_in_the_code():
    check(torch.jit.freeze(torch.jit.script(Configured(torch.bfloat16).eval())), [f32(2, 3)], via="script")


def test_a_dtype_that_pytorch_ignores_is_refused():
    x, archive = f32(2, 3), save(Configured(torch.float16), via="script")
    check(Configured(torch.bfloat16), [x], via="script")
    assert torch.equal(load(archive)(x), torch.jit.script(Configured(torch.bfloat16))(x))
    with pytest.raises(CompileError, match="write it as a literal"):
        convert(archive, ["f32[2,3]"])


def rounded(x: Tensor, identity: Tensor):
    with torch.autocast("cpu"):
        narrow = x @ identity
    with torch.cuda.amp.autocast():
        wide = x @ identity
    return narrow.float(), wide


def test_the_default_rounds_to_bf16_and_cuda_does_nothing():
    check(rounded, [f32(4, 3), torch.eye(3)], via="script")


def test_the_tables_are_those_of_pytorch():
    """PyTorch shows its casts in the graph, here for one call of each operator that takes only tensors."""
    tables = {
        "reduced": autocast.SCRIPT_NARROWING,
        "full": autocast.SCRIPT_WIDENING | autocast.SCRIPT_PROMOTING,
    }
    schemas = [
        find_schema(name) for name in sorted({*tables["reduced"], *tables["full"], *autocast.EAGER_NARROWING})
    ]
    calls = {
        schema.base_name: f"torch.ops.{schema.base_name}({', '.join('x' * schema.required_count)})"
        for schema in filter(None, schemas)
        if all(each.type.kind == "Tensor" for each in schema.arguments[: schema.required_count])
    }
    assert len(calls) > 50
    torch.jit.script(in_full)  # It registers the class.
    for name, call in calls.items():
        lines = ["manager = Autocast('cpu', 5)", "with manager:", f"    y = {call}", "return y"]
        source = "def f(x):\n" + "".join(f"    {line}\n" for line in lines)
        graph = torch.jit.CompilationUnit(source).f.inlined_graph
        torch._C._jit_pass_constant_propagation(graph)
        torch._C._jit_pass_autocast(graph)
        found = [kind for kind in tables if f"_autocast_to_{kind}_precision" in str(graph)]
        assert found == [kind for kind, names in tables.items() if name in names], name


Autocast = torch.autocast


class Convolution(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(2, 2, 1)

    def forward(self, x):
        with torch.autocast("cpu", dtype=torch.float16):
            y = self.conv(x)
        return y


def test_an_optional_bias_is_refused_as_in_pytorch_and_its_advice_works():
    archive, x = save(Convolution(), via="script"), f32(1, 2, 3)
    with pytest.raises(RuntimeError, match="bias type"):
        load(archive)(x)
    with pytest.raises(CompileError, match="Optional bias.*trace or export"):
        convert(archive, ["f32[1,2,3]"])
    check_half(Convolution(), [x], inputs=["f32[1,2,3]"], via="trace")
    check(Convolution(), [x], via="export")
