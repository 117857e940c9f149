"""Random programs that mix gradients, modes, flags, views and writes give PyTorch's answer, or are refused.

PROGRAMS=1500 runs more of them.
"""

import itertools
import linecache
import os
import random
from collections import Counter
from contextlib import suppress

import torch

from support.harness import assert_same, convert, leaves, load, run, save
from torchdown import CompileError

COUNT = int(os.environ.get("PROGRAMS", "30"))
CONVERTED = 25
"""How many of the first 30 programs convert. Raise it when more do."""
STATEMENTS = """
    {a} = {b} + {c}; {a} = torch.sin({b} + {c}); {a} = {b}.clone() * {c}.clone(); {a} = {b} * 0.5
    {a} = {b}; {a} = {b}.view(2); {a} = {b}.contiguous(); {a} = {b}.reshape(2); {a} = {b}.clone()
    {a} = torch.cat([{b}[1:], {c}[:1]]); {a} = torch.stack([{b}, {c}]).unbind(0)[1]
    {a} = {b}.detach(); {a} = {b}.data; {a} = {b}.detach().requires_grad_(); {a}.detach_()
    {a}.requires_grad_(); {a}.requires_grad_(); {a}.requires_grad_(False)
    {a}.add_({b}.clone()); {a}.mul_(1.5); {a}[0] = {b}[1] * 2; {a}[1:].add_({b}[:1] * 3)
    {a}.detach().add_(0.5); {a}.data.mul_(0.5)
    {a} = slope({b}, {c}, False); {a} = slope({b} * {b}, {c}, True)
    total = total + slope({a} + {b}, {c}, False)
    total = total + slope({a} * {b}, {c}, False); total = total + float({a}.requires_grad)
    total = total + slope_or_nine({a}, {b})
"""
HEADS = "if p:", "if not p:", "for _ in range(n):", "for _ in range(2):", "with_no_grad"
PRELUDE = """
def forward(x, p: bool, n: int):
    leaf = x.clone().requires_grad_()
    a, b, c, total = leaf, leaf * 2, x * 3, x * 0
"""
END = """
    for each in [a, b, c]:
        total = total + each
    return total, slope(total * total + leaf, leaf, False)
"""
RUNS = [*itertools.product([torch.tensor([0.3, -0.7])], [True, False], [0, 2])]


def slope(y, x, keep: bool):
    found = torch.autograd.grad([y.sum()], [x], retain_graph=True, create_graph=keep)[0]
    assert found is not None
    return found.clone()


def slope_or_nine(y, x):
    found = torch.autograd.grad([y.sum()], [x], retain_graph=True, allow_unused=True)[0]
    return torch.full([2], 9.0) if found is None else found.clone()


def block(rng, size, depth=0):
    statements = [each.strip() for each in STATEMENTS.strip().replace("\n", ";").split(";")]
    for _ in range(size):
        if depth == 2 or rng.random() < 0.7:
            yield rng.choice(statements).format(**{name: rng.choice("abc") for name in "abc"})
        elif (head := rng.choice(HEADS)) == "with_no_grad":
            yield "torch.set_grad_enabled(False)"
            yield from block(rng, rng.randint(1, 2), 2)
            yield "torch.set_grad_enabled(True)"
        else:
            yield head
            yield from (f"    {line}" for line in block(rng, rng.randint(1, 3), depth + 1))


def results(function, runs):
    """For the runs that PyTorch accepts."""
    found = []
    for args in runs:
        with suppress(RuntimeError), torch.enable_grad(), torch.jit.optimized_execution(False):
            found.append((args, leaves(function(*args))))
    return found


def outcome(seed):
    rng, wanted, name = random.Random(seed), [], f"<program {seed}>"
    while len(wanted) < 2:  # Most programs raise, which Python finds out sooner than TorchScript.
        source = PRELUDE + "\n".join(f"    {line}" for line in block(rng, rng.randint(3, 6))) + END
        exec(compile(source, name, "exec"), names := dict(globals()))
        wanted = results(names["forward"], RUNS)
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    archive = save(names["forward"], via="script")
    if not (wanted := results(load(archive), [args for args, _ in wanted])):
        return "never run"
    try:
        model = convert(archive, ["f32[2]", "bool[]", "i64[]"])
        for args, want in wanted:
            assert_same(run(model, args), want)
    except CompileError:
        return "refused"
    except Exception as error:
        error.add_note(f"seed {seed}:{source}")
        raise
    return "right"


def test_random_programs():
    outcomes = [*map(outcome, range(COUNT))]
    assert Counter(outcomes[:30])["right"] >= CONVERTED
