"""Random programs with views and writes run as in PyTorch, and `--check` has no fault to find with us.

PROGRAMS=300 runs more of them.
"""

import io
import os

import pytest
import torch

import torchdown
from support.harness import assert_same, leaves, load
from support.writing_programs import RUNS, VOCABULARIES, Generator

COUNT = int(os.environ.get("PROGRAMS", "10"))
# The interpreter refuses a read that a write may or may not have reached, and a write that races its reads.
REFUSALS = ("may or may not share memory", "order in which PyTorch visits", "lies in memory")

pytestmark = pytest.mark.filterwarnings("ignore")


def specialized(seed, vocabulary):
    source, stream = Generator(seed, vocabulary).program(), io.BytesIO()
    torch.jit.save(torch.jit.CompilationUnit(source).forward, stream)
    module = torchdown.load(stream.getvalue(), ["f32[n,n]", "bool[]", "bool[]", "i64[]"])
    return source, load(stream.getvalue()), torchdown.run_passes(module, "inline,specialize")


def as_in_pytorch(seed, vocabulary):
    source, saved, module = specialized(seed, vocabulary)
    noise, right = torch.Generator().manual_seed(seed), 0
    for p, q, trips, size in RUNS[:3]:
        args = (torch.randn(size, size, generator=noise), p, q, trips)
        try:
            with torch.jit.optimized_execution(False):
                want = leaves(saved(*args))
        except (RuntimeError, IndexError):
            continue
        try:
            assert_same(list(torchdown.run(module, leaves(args)).values()), want)
            right += 1
        except (torchdown.CompileError, AssertionError) as error:
            if not any(reason in str(error) for reason in REFUSALS):
                pytest.fail(f"seed {seed} at size {size} with {args[1:]}:\n{source}\n{error}")
    return right


@pytest.mark.parametrize(("vocabulary", "pinned"), [("plain", 30), ("overlapping", 25), ("transposed", 30)])
def test_programs_run_as_in_pytorch(vocabulary, pinned):
    right = [as_in_pytorch(seed, vocabulary) for seed in range(max(COUNT, 10))]
    assert sum(right[:10]) == pinned


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_functionalize_is_found_right(vocabulary):
    checked = 0
    for seed in range(max(COUNT // 3, 3)):
        source, _, module = specialized(seed, vocabulary)
        try:
            torchdown.run_passes(module.clone(), "functionalize")
        except torchdown.CompileError:
            continue
        try:
            checked += len(torchdown.check(module, "functionalize").passes)
        except torchdown.CompileError as error:
            if "rejects all the inputs" not in str(error):
                pytest.fail(f"seed {seed}:\n{source}\n{error}")
    assert checked
