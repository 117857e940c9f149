"""Random modules with state, called several times on inputs of changing sizes. Each is right or refused.

PROGRAMS=1500 runs that many scripted ones, and as many traces.
"""

import copy
import io
import os
import random
import re
import warnings

import pytest
import torch
from torch import Tensor, nn

from support import stock_passes
from support.harness import assert_same, convert, leaves, load, save, session
from support.streaming import names
from torchdown import CompileError

BATCH = 30
COUNT = int(os.environ.get("PROGRAMS", BATCH))
SPECS = ["x:f32[n,3]", "cache:f32[2,3]"]


class Holder(nn.Module):
    lazy: Tensor | None
    table: Tensor | None
    pair: tuple[Tensor, int] | None
    slots: list[Tensor | None]

    def __init__(self, rng):
        super().__init__()
        self.a, self.count, self.seen = torch.tensor([1.0, 2.0, 3.0]), 0, torch.zeros(0, 3)
        self.b = rng.choice([self.a, self.a.clone(), torch.zeros(3), torch.ones(3)])
        self.register_buffer("c", torch.full([3], 0.5))
        self.ring, self.spare = [torch.zeros(3), torch.ones(3)], [torch.ones(3) * 2, torch.ones(3) * 3]
        self.lazy, self.table, self.pair, self.slots = None, None, None, [None, None]


def made_once(attribute, value, use):
    return f"v = self.{attribute}\nif v is None:\n    v = {value}\n    self.{attribute} = v\n{use}"


def if_made(attribute, use):
    return f"v = self.{attribute}\nif v is not None:\n    {use}"


WRITES = [
    *(
        "y = y + self.a",
        "y = y * 0.5 + self.b",
        "y = y + self.c",
        "y = y + self.a[1:].sum()",
        "y = y + cache[0]",
    ),
    *("self.a.add_(y)", "y = y + self.b.mul_(0.5)", "self.b[0] = y[1]", "self.a[1:].copy_(y[:2])"),
    *(
        "y = y + self.a[:1].add_(y[2])",
        "self.c.sub_(y * 0.25)",
        "self.c[2] = y[0]",
        "t = self.a[:]",
        "t = self.b",
    ),
    *("t = cache[1]", "t = y * 2", "t.add_(1)", "t.copy_(y)", "y = y + t", "y = torch.cat([t, y])[1:4]"),
    *("cache[0] = y", "cache.mul_(0.5)", "x.mul_(2)", "x[:1] = y", "y = y + x.sum(0)", "x = x + 1"),
    *(
        "t = self.a.double().add_(1).float()",
        "t = torch.tensor([1.0, 0.0, 2.0])",
        "t = t.mul_(0.5) + 1",
        "cache = cache.add_(1) * 0.5",
    ),
]
ASSIGNMENTS = [
    *("self.a = y * 0.5", "self.a = self.b", "self.b = self.a.clone()", "self.a, self.b = self.b, self.a"),
    *("self.count += 1", "y = y + self.count", "self.count = x.size(0)", "self.b = x.sum(0)"),
    *("self.seen = torch.cat([self.seen, x])[-4:]", "y = y + self.seen.sum(0)", "self.ring.reverse()"),
    *("self.ring[0] = y * 1", "self.ring[1].add_(y)", "y = y + self.ring[0] - self.spare[1]"),
    *("self.spare = self.ring", "self.ring = [y * 1, self.ring[0]]", "self.spare[1] = y * 2"),
    *("self.lazy = None", "self.lazy = y * 1", "self.lazy = self.a", "y = y + float(self.lazy is None)"),
    *("self.pair = (y * 1, x.size(0))", "self.slots[1] = y * 1", "self.slots.reverse()"),
    *(
        made_once("lazy", value, "y = y + v")
        for value in ("torch.ones(3)", "y * 2", "torch.ones(3) * x.size(0)")
    ),
    *(made_once("lazy", "torch.zeros(3)", use) for use in ("v.add_(y)\ny = y + v", "v[1] = y[0]", "t = v")),
    made_once("table", "torch.arange(x.size(0)) + 1.0", "y = y + v.sum() + v.size(0)"),
    made_once("table", "torch.arange(4) + 1.0", "y = y + v.sum()"),
    made_once("table", "x[:, 0].clone()", "y = y + v.mul_(2).sum()"),
    *(if_made("lazy", use) for use in ("y = y + v", "v.mul_(2)", "self.a = v")),
    *(if_made("slots[0]", "y = y + v"), if_made("pair", "y = y + v[0] * v[1]")),
]
OPENERS = [
    *("if x.size(0) > 1:", "if bool(cache[0, 0] > 0):", "if self.count % 2 == 0:", "if self.lazy is None:"),
    *("for _ in range(x.size(0)):", "for _ in range(2):"),
]


def block(rng, statements, openers, depth):
    for _ in range(rng.randint(1, 3) if depth > 1 else rng.randint(3, 7)):
        if openers and depth < 3 and rng.random() < 0.25 / depth:
            yield "    " * depth + rng.choice(openers)
            yield from block(rng, statements, openers, depth + 1)
        else:
            variable = f"v{rng.getrandbits(20)}"  # TorchScript gives a name one type.
            for line in rng.choice(statements).split("\n"):
                yield "    " * depth + re.sub(r"\bv\b", variable, line)


def source_of(rng, statements, openers=()):
    head = ["def forward(self, x, cache):", "    y, t = x.sum(0), torch.zeros_like(cache[0])"]
    return "\n".join([*head, *block(rng, statements, openers, 1), "    return y + t * 0.25\n"])


def scripted(rng):
    # A few statements, used again and again, meet each other more often than many would.
    source = source_of(rng, rng.sample(WRITES, 4) + rng.sample(ASSIGNMENTS, 7), OPENERS)
    own_class = type("Scripted", (Holder,), {"__annotations__": Holder.__annotations__})
    module, stream = torch.jit.script(own_class(rng).eval()), io.BytesIO()
    module.define(source)
    torch.jit.save(module, stream)
    return source, stream.getvalue()


def traced(rng):
    source, namespace = source_of(rng, rng.sample(WRITES, 10)), {"torch": torch}
    exec(source, namespace)
    module = type("Traced", (Holder,), {"forward": namespace["forward"]})(rng)
    return source, save(module.eval(), (torch.ones(2, 3), torch.ones(2, 3)))


def is_converted(make, seed, convert=convert):
    rng, numbers = random.Random(seed), torch.Generator().manual_seed(seed)
    source, archive = make(rng)
    try:
        model = convert(archive, SPECS)
    except CompileError:
        return False
    runner, saved, state = session(model), load(archive), {}
    for number, rows in enumerate(rng.sample([0, 1, 1, 2, 3, 4], 5)):
        given = {"x": torch.randn(rows, 3, generator=numbers), "cache": torch.randn(2, 3, generator=numbers)}
        after = copy.deepcopy(given)
        try:
            with torch.jit.optimized_execution(False):
                want = saved(*after.values())
        except RuntimeError as error:  # TorchScript's interpreter loses a value in some nested loops.
            assert "but got None" in str(error)
            break
        try:
            feed = {name: value.numpy() for name, value in given.items()}
            got = dict(zip(names(model.graph.output), runner.run(None, feed | state)))
            arguments = [got.pop(f"{name}.next", value) for name, value in feed.items()]
            assert_same([got.pop("output"), *arguments], leaves([want, after]))
        except Exception as error:
            pytest.fail(f"seed {seed}, call {number} with {rows} rows:\n{source}\n{error}")
        state = {name.removesuffix(".next"): value for name, value in got.items()}
    return True


@pytest.mark.parametrize("start", range(0, COUNT, BATCH))
@pytest.mark.parametrize(("make", "pinned"), [(scripted, 28), (traced, 30)])
def test_modules_are_right_or_refused(make, pinned, start):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        converted = sum(is_converted(make, seed) for seed in range(start, start + BATCH))
    assert converted >= BATCH * 2 // 3
    assert start > 0 or converted == pinned


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("make", "pinned"), [(scripted, 9), (traced, 10)])
def test_stock_passes_keep_results(make, pinned):
    converted = [is_converted(make, seed, stock_passes.convert) for seed in range(max(COUNT // 3, 10))]
    assert sum(converted[:10]) == pinned
