"""Random scripted programs with branches, loops, lists and writes: their gradients are right, or refused."""

import io
import os
import random

import torch

from support.gradients import check_scripted
from torchdown import CompileError

PROGRAMS = int(os.environ.get("PROGRAMS", "14"))
FIRST = int(os.environ.get("FIRST", "0"))

NAMES = {"m": "ab", "other": "ab", "v": "uv"}
STATEMENTS = [
    "{m} = ({other} * {v}).tanh()",
    "{m} = {other}.sin() + {m} * 0.5",
    "{m} = {other} * {m}.detach().cos()",
    "{m} = {other}",
    "{m} = x",
    "a, b = b, a",
    "{v} = ({m}.sum(0) * 0.3).sin() + w",
    "{v} = {m}[{k} % x.size(0)] * {v}.cos()",
    "{v} = w",
    "{v} = torch.zeros(3)",
    "{m} = {other}.clone(); {m}[0] = {v} * 0.5",
    "{m} = {other} + 1; {m}[:, {k} % 3] *= 0.5",
    "memory[{k} % 2] += {v}.sin()",
    "{v} = memory[{k} % 2].clone()",
    "pile = torch.cat([pile.sin(), {m}[:2]])",
    "items.append({v}.cos())",
    "items.append({v})",
    "items[{k} % len(items)] = {v} * 0.7",
    "{v} = items[-1] * items[{k} % len(items)].sin()",
    "{v} = torch.stack(items).sin().sum(0) * 0.3",
    "{v} = torch.stack(items[-2:] + {m}.unbind(0)[:1]).sin().sum(0)",
    "steep = ({m} * 0).sqrt()",  # Its slope is infinite, so that a zero in place of no gradient shows.
]
CONDITIONS = ["n > 1", "{k} % 2 == 0", "float({m}.sum()) > 0.0123", "x.size(0) > 2", "len(items) > 2"]
LOOPS = ["for {i} in range(n):", "for {i} in range(x.size(0) - 1):", "for {i} in range(2):"]
FRAME = """
def f(x: Tensor, w: Tensor, n: int):
    a, b, u, v = x, x.cos(), w, w * 2
    memory, pile, items, steep = torch.zeros(2, 3), x, [w], x
{body}
    y = (a * u).sum(0) + {result}
    return y + steep.sum() if n > 9 else y
"""
RESULTS = ["b.sum(0) * v", "pile.sin().sum(0) + memory[0]", "items[-1] * v", "torch.cat(items).sin().sum()"]


def lines(rng, depth, counters):
    def filled(text):
        names = {key: rng.choice(each) for key, each in (*NAMES.items(), ("k", counters))}
        return text.format(**names, i=f"i{depth}")

    def body(counters):
        return [f"    {line}" for line in lines(rng, depth + 1, counters)]

    for _ in range(rng.randint(2, 3 if depth else 4)):
        kind = rng.random() + depth / 4
        if kind < 0.3:
            yield filled(rng.choice(LOOPS))
            yield from body([*counters, f"i{depth}"])
            if rng.random() < 0.3:
                yield from (f"    if {filled(rng.choice(CONDITIONS))}:", "        break")
        elif kind < 0.6:
            yield f"if {filled(rng.choice(CONDITIONS))}:"
            yield from body(counters)
            if rng.random() < 0.5:
                yield from ("else:", *body(counters))
        else:
            yield from filled(rng.choice(STATEMENTS)).split("; ")


def test_random_programs():
    refused = {}
    for seed in range(FIRST, FIRST + PROGRAMS):
        rng = random.Random(seed)
        body = "\n".join(f"    {line}" for line in lines(rng, 0, ["n"]))
        source = FRAME.format(body=body, result=rng.choice(RESULTS))
        torch.manual_seed(seed)
        torch.jit.save(torch.jit.CompilationUnit(source).f, archive := io.BytesIO())
        runs = [(torch.randn(rows, 3), torch.randn(3), n) for rows, n in [(1, 0), (4, 1), (2, 3), (3, 2)]]
        try:
            check_scripted(archive.getvalue(), ["x:f32[rows,3]", "w:f32[3]", "n:i64[]"], runs)
        except CompileError as error:
            refused[seed] = str(error)
        except Exception as error:
            raise AssertionError(f"program {seed}:\n{source}") from error
    assert len(refused) <= PROGRAMS // 100, refused
