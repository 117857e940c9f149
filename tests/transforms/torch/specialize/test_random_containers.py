"""Random programs that share and change lists and dicts, in branches and loops. Each is right or refused.

PROGRAMS=3000 runs that many.
"""

import io
import os
import random
import warnings

import pytest
import torch

from support import stock_passes
from support.harness import assert_same, convert, leaves, load, run
from torchdown import CompileError

COUNT = int(os.environ.get("PROGRAMS", "60"))
CONVERTED = {0: 18, 30: 17}
"""How many of the 30 programs from each seed on convert. A change that refuses more must show here."""
HEAD = """def forward(x: Tensor, p: bool, trips: int):
    k, a, b, d = 1, [1], [2, 3], {"v": x * 2}
    rows, pairs, dicts = [[4]], [(x + 1, 0)], [{"v": x * 3}]
"""
TAIL = """    total = x * (k + sum(a) + 3 * len(b) + 5 * b[-1]) + d["v"]
    for row in rows:
        total = total * 0.5 + sum(row) + len(row)
    for tensor, number in pairs:
        total = total * 0.5 + tensor * number
    for entry in dicts:
        total = total * 0.5 + entry["v"]
    return total
"""
STATEMENTS = [
    *("k += 1", "k = rows[-1][0] + len(rows)", "a = [k, 7]", "b = [k]", "a = b", "b = a.copy()"),
    *("a.append(k)", "b[0] = k + 2", "a = rows[-1]", "rows.append(a)", "rows.append([k])"),
    *("rows.append(b + a)", "rows[0] = [k, k]", "rows[-1].append(k)", "rows.reverse()", "rows = rows[-2:]"),
    *("pairs.append((x * k, k))", 'pairs.insert(0, (d["v"], len(a)))', "pairs = pairs + pairs[:1]"),
    *("k = pairs[-1][1] + 1", "pairs[0][0].add_(1)", 'd = {"v": x + k}', 'd["v"] = d["v"] + k'),
    *("dicts.append(d)", 'dicts.append({"v": x - k})', "d = dicts[-1]", 'dicts[0]["v"] = x * k'),
]
OPENERS = ["if p:", "if k % 2 == 0:", "for _ in range(trips):"]


def block(rng, depth):
    for _ in range(rng.randint(1, 4)):
        if depth < 3 and rng.random() < 0.45 / depth:
            yield "    " * depth + (opener := rng.choice(OPENERS)) + "\n"
            yield from block(rng, depth + 1)
            if opener.startswith("if") and rng.random() < 0.4:
                yield "    " * depth + "else:\n"
                yield from block(rng, depth + 1)
        else:
            yield "    " * depth + rng.choice(STATEMENTS) + "\n"


def is_converted(seed, convert=convert):
    rng = random.Random(seed)
    source, stream = "".join([HEAD, *block(rng, 1), *block(rng, 1), TAIL]), io.BytesIO()
    torch.jit.save(torch.jit.CompilationUnit(source).forward, stream)
    try:
        model = convert(stream.getvalue(), ["f32[2]", "bool[]", "i64[]"])
    except CompileError:
        return False
    for p, trips in [(True, 0), (True, 3), (False, 2), (False, 1)]:
        args = torch.tensor([0.5, -2.0]), p, trips
        try:
            with torch.jit.optimized_execution(False):
                want = leaves(load(stream.getvalue())(*args))
        except RuntimeError:  # TorchScript's interpreter loses a value in some of these loops.
            continue
        try:
            assert_same(run(model, args), want)
        except Exception as error:
            pytest.fail(f"seed {seed} with {args[1:]}:\n{source}\n{error}")
    return True


@pytest.mark.parametrize("start", range(0, COUNT, 30))
def test_programs_are_right_or_refused(start):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        converted = sum(map(is_converted, range(start, start + 30)))
    assert converted == CONVERTED[start] if start in CONVERTED else converted >= 8


@pytest.mark.filterwarnings("ignore")
def test_stock_passes_keep_results():
    converted = [is_converted(seed, stock_passes.convert) for seed in range(max(COUNT // 4, 15))]
    assert sum(converted[:15]) == 9
