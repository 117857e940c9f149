"""Random programs that mix views, writes, branches and loops must give PyTorch's answer, or be refused.

PROGRAMS=5000 runs more of them.
"""

import io
import os
from collections import Counter

import pytest
import torch

from support import stock_passes
from support.harness import assert_same, convert, leaves, load, run
from support.writing_programs import RUNS, VOCABULARIES, Generator
from torchdown import CompileError
from torchdown.transforms.torch.functionalize import deferred

COUNT = int(os.environ.get("PROGRAMS", "60"))
CONVERTED = {"plain": 48, "overlapping": 37, "transposed": 51}
"""How many of the first 60 programs convert. Raise these when more do."""


def outcome(seed, vocabulary, convert=convert):
    source = Generator(seed, vocabulary).program()
    stream = io.BytesIO()
    torch.jit.save(torch.jit.CompilationUnit(source).forward, stream)
    fixed = None if seed % 2 else 1 if seed % 10 == 4 else 4
    try:
        shape = f"f32[{fixed},{fixed}]" if fixed else "f32[n,n]"
        model = convert(stream.getvalue(), [shape, "bool[]", "bool[]", "i64[]"])
    except CompileError:
        return "refused"
    saved, noise, result = load(stream.getvalue()), torch.Generator().manual_seed(seed), "never run"
    for p, q, trips, size in RUNS:
        args = (torch.randn((fixed or size,) * 2, generator=noise), p, q, trips)
        try:
            with torch.jit.optimized_execution(False):
                want = leaves(saved(*args))
        except (RuntimeError, IndexError):
            continue
        try:
            assert_same(run(model, args), want)
            result = "right"
        except Exception as error:
            # The two columns at each end of a matrix overlap only if it has three.
            if "before reading it" not in str(error) or size != 3:
                pytest.fail(f"seed {seed} at size {fixed or size} with {args[1:]}:\n{source}\n{error}")
    return result


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_programs_are_right_or_refused(vocabulary):
    outcomes = [outcome(seed, vocabulary) for seed in range(max(COUNT, 60))]
    print(Counter(outcomes))
    assert outcomes[:60].count("right") == CONVERTED[vocabulary]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("steps", [0, 1])
def test_deferring_more_writes_keeps_results(monkeypatch, steps):
    monkeypatch.setattr(deferred, "STEPS_AT_ONCE", steps)
    outcomes = [outcome(seed, "plain") for seed in range(max(COUNT // 5, 12))]
    assert outcomes[:12].count("right") == 10


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("vocabulary", "pinned"), [("plain", 10), ("overlapping", 7), ("transposed", 10)])
def test_stock_passes_keep_results(vocabulary, pinned):
    outcomes = [outcome(seed, vocabulary, stock_passes.convert) for seed in range(max(COUNT // 5, 12))]
    assert outcomes[:12].count("right") == pinned
