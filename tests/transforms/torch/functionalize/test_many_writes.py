"""Each further write through views costs the same number of ops, however many came before."""

import io

import pytest
import torch

import torchdown
from support.harness import check, check_archive, f32
from torchdown.ir.xdsl_internals import QuickOperation

ROWS = 40
PROGRAMS = {
    "transposes": ("z = y", "z = z.t().mul_(1.1)"),
    "reshapes": ("", "y = y.view(-1, 2, 2).sub_(0.1).view(-1, 4); y += y.sin()"),
    "tails": ("z = y", "z = z[1:].add_(1.0)"),
    "tails with reads above": ("z = y", "w = z[1:].t().t().t().t().t().t(); z = z[1:]; w += z.sum() / 99"),
    "rows": ("rows = y.unbind(0)", "rows[{i}].add_(rows[{i} - 1])"),
    "chunks": (f"rows = y.chunk({ROWS})", "rows[{i}].add_(rows[{i} - 1])"),
    "uneven pieces": (f"rows = y.split([0, 2] * {ROWS // 2}, -2)", "rows[{i}].mul_({i})"),
}


def archive(name, count):
    first, repeated = PROGRAMS[name]
    lines = [first, *(part for i in range(count) for part in repeated.format(i=i).split("; "))]
    source = "\n    ".join(["def forward(x):", "y = x * 2", *lines, "return y\n"])
    torch.jit.save(torch.jit.CompilationUnit(source).forward, saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("name", PROGRAMS)
def test_values(name):
    check_archive(archive(name, 12), (f32(ROWS, 4),))


@pytest.mark.parametrize("name", [name for name in PROGRAMS if "reads above" not in name])
def test_the_ops_that_are_made_grow_in_proportion(name, monkeypatch):
    def ops_made(count):
        module = torchdown.load(io.BytesIO(archive(name, count)), [f"f32[{ROWS},4]"])
        torchdown.run_passes(module, "inline,specialize")
        made, create = [], QuickOperation.create.__func__

        def counting(cls, **parts):
            made.append(max(len(parts["result_types"]), 1))
            return create(cls, **parts)

        with monkeypatch.context() as patch:
            patch.setattr(QuickOperation, "create", classmethod(counting))
            torchdown.run_passes(module, "functionalize")
        return sum(made)

    few, many = ops_made(10), ops_made(40)
    assert few < many < min(5 * few, 40 * 30)


def test_more_pieces_than_the_builder_follows_sizes_of():
    def model(x):
        y = x * 2
        y.chunk(70, 1)[69].add_(1)
        return y.split(1, 1)[5].t()

    check(model, (f32(2, 70),), (f32(3, 70),), inputs=["f32[n,70]"])


def test_a_chain_deeper_than_pythons_stack():
    check_archive(archive("transposes", 1100), (f32(2, 2) * 1e-30,))
