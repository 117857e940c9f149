"""Random programs that mix views, writes, branches and loops must give PyTorch's answer, or be refused.

PROGRAMS=5000 runs more of them.
"""

import io
import os
import random
import warnings

import pytest
import torch
from harness import assert_same, convert, leaves, load, run

from torchdown import CompileError

COUNT = int(os.environ.get("PROGRAMS", "60"))
MATRIX_VIEWS = [
    "{m}",
    "{m}.t()",
    "{m}.detach()",
    "{m}.contiguous()",
    "{m}.reshape(-1).view(n, n)",
    "{m}.unsqueeze(0).permute(2, 0, 1).squeeze(1)",
    "{m}.to(torch.float32)",
    "torch.dropout({m}, 0.5, False)",
    "({m} if {c} else {other})",
    "[{m}, {other}][{k} % 2]",
]
VECTOR_VIEWS = [
    "{v}",
    "{m}[{k}]",
    "{m}[:, {k}]",
    "{m}.diagonal()",
    "{m}.narrow(1, 1, 1).squeeze(1)",
    "{m}.flatten()[:n]",
]
PARTS = [
    "{m}",
    "{v}",
    "{m}[1:]",
    "{m}[:, ::2]",
    "{v}[:-1]",
    "{m}.split([1, n - 1], 1)[1]",
    "{v}.unfold(0, 2, 2)",
]
WRITES = [
    "{part}.add_({number})",
    "{part}.mul_(-0.5)",
    "{part}.fill_({number})",
    "{part}.clamp_(-0.5, 0.75)",
    "{m}[{k}] = {v} * 0.5",
    "{m}.add_({other}.sin())",
    "{v}.copy_({m}.mean(0))",
    "{m}[{other} > 0.1234] = {number}",
    "{m}[{k}, 1] += {number}",
    "torch.add({other}.cos(), 1.0, out={m})",
]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []

    def fill(self, template):
        pick = self.random.choice
        template = template.replace("{part}", pick(PARTS))
        conditions = ["p", "q", "not p", "n > 3", *(f"{counter} == 1" for counter in self.counters)]
        return template.format(
            m=pick("abc"),
            other=pick("abc"),
            v=pick("uv"),
            c=pick(conditions),
            k=pick(["0", "1", "-1", *self.counters]),
            number=pick(["0.25", "-1.0", "2"]),
        )

    def statement(self, depth):
        pick, roll = self.random.choice, self.random.random()
        if roll < 0.4:
            return [self.fill(pick(WRITES))]
        if roll < 0.55:
            return [self.fill(f"{pick('abc')} = {pick(MATRIX_VIEWS)}")]
        if roll < 0.67:
            return [self.fill(f"{pick('uv')} = {pick(VECTOR_VIEWS)}")]
        if roll < 0.77 or depth == 2:
            return [
                self.fill(
                    pick(
                        [
                            "{m} = {other}.cos() + {v}",
                            "{v} = {m}.sum(1) * 0.25",
                            "{m} = {other}.clone()",
                            "a, b = b, a",
                        ]
                    )
                )
            ]
        if roll < 0.89:
            return [self.fill("if {c}:"), *self.block(depth + 1), "else:", *self.block(depth + 1)]
        counter = f"i{depth}"
        self.counters.append(counter)
        body = self.block(depth + 1)
        if self.random.random() < 0.3:
            body = [self.fill("    if {c}:"), f"        {pick(['break', 'continue'])}", *body]
        self.counters.pop()
        return [f"for {counter} in range({pick(['2', 'trips', 'trips'])}):", *body]

    def block(self, depth):
        count = self.random.randint(1, 3) if depth else self.random.randint(3, 7)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth)]

    def program(self):
        results = ", ".join(self.random.sample("abcuv", self.random.randint(1, 4)))
        return "\n".join(
            [
                "def forward(x, p: bool, q: bool, trips: int):",
                "    n = x.size(0)",
                "    a, b, c, u, v = x.sin(), x * 0.5, x.cos(), x.sum(0), x.mean(1)",
                *self.block(0),
                f"    return {results}\n",
            ]
        )


def outcome(seed):
    source = Generator(seed).program()
    stream = io.BytesIO()
    torch.jit.save(torch.jit.CompilationUnit(source).forward, stream)
    symbolic = seed % 2
    try:
        specs = ["f32[n,n]" if symbolic else "f32[4,4]", "bool[]", "bool[]", "i64[]"]
        model = convert(stream.getvalue(), specs)
    except CompileError:
        return "refused"
    saved, noise = load(stream.getvalue()), torch.Generator().manual_seed(seed)
    for p, q, trips, size in [
        (True, True, 0, 4),
        (True, False, 3, 3),
        (False, True, 2, 5),
        (False, False, 1, 4),
    ]:
        args = (torch.randn((size, size) if symbolic else (4, 4), generator=noise), p, q, trips)
        try:
            with torch.jit.optimized_execution(False):
                want = leaves(saved(*args))
        except RuntimeError:
            continue
        try:
            assert_same(run(model, args), want)
        except Exception as error:
            pytest.fail(f"seed {seed} with {args[1:]}:\n{source}\n{error}")
    return "right"


@pytest.mark.parametrize("start", range(0, COUNT, 30))
def test_programs_are_right_or_refused(start):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        outcomes = [outcome(seed) for seed in range(start, start + 30)]
    print(outcomes.count("right"), "right")
    assert outcomes.count("right") >= 15
