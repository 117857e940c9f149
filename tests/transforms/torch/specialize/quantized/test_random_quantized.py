"""Random scripts on quantized tensors: each agrees with PyTorch, or is refused.

One level that rounds the other way could grow through later ops. So a program has exact ops only, apart
from one last op for each result.
"""

import io
import os
import random

import pytest
import torch

from support.harness import convert, leaves, load, run
from support.quantized_tensors import assert_within_a_step
from torchdown import CompileError

PROGRAMS = int(os.environ.get("PROGRAMS", 25))
NAMES = ("a", "b", "c")
EXACT = [
    *("{x}", "{x}.relu()", "{x}.clamp(-0.7, 0.9)", "{x}.flip(1)", "{x}.clone()", "{x}.contiguous()"),
    *("{x}.transpose(1, 2)", "{x}.flatten(1).reshape({x}.shape)", "{x}[:, :]", "{x}.unsqueeze(0)[0]"),
    *("torch.max_pool2d({x}, 3, 1, 1)", "torch.cat([{x}[:, 1:], {x}[:, :1]], 1)"),
    *("{x}.masked_fill({y} > 0.21, -0.4)", "torch.constant_pad_nd({x}, [1, -1], 0.3)"),
    *("ops.quantized.mul_scalar({x}, -0.5)", "ops.quantized.mul_scalar_relu({x}, 2.0)"),
    *("({x} if x.sum() > 0 else {y})", "[{x}, {y}][int(x[0, 0, 0] > 0)]"),
    "torch.quantize_per_tensor({x}.dequantize(), {x}.q_scale(), {x}.q_zero_point(), {x}.dtype)",
    "torch.quantize_per_tensor(x.flip(2), 0.0625, {zero}, {x}.dtype)",
]
WRITES = ["{x}.relu_()", "ops.aten.hardtanh_({x}[0], -0.5, 0.5)", "{x}.masked_fill_({y} < -0.33, 0.6)"]
ROUNDING = [
    *(
        "{x}",
        "{x}.sigmoid()",
        "{x}.tanh()",
        "ops.aten.leaky_relu({x}, 0.13)",
        "ops.aten.avg_pool2d({x}, [3, 3], [1, 1], [1, 1])",
    ),
    *("ops.quantized.add({x}, {y}, 0.0371, {zero})", "ops.quantized.mul_relu({x}, {y}, 0.0291, {zero})"),
    *("ops.quantized.matmul({x}, {y}, 0.0713, {zero})", "ops.quantized.cat([{x}, {y}], 1, 0.0413, {zero})"),
    *("ops.quantized.hardswish({x}, 0.0173, {zero})", "ops.quantized.add_scalar({x}, 3.7)", "{x}.mean(2)"),
]


def program(rng):
    def filled(options):
        return rng.choice(options).format(
            x=rng.choice(NAMES), y=rng.choice(NAMES), zero=rng.choice([0, 9, 100])
        )

    def statements(depth):
        for _ in range(rng.randint(2, 5) if depth == 1 else rng.randint(1, 2)):
            kind, indent = rng.random(), "  " * depth
            if kind < 0.25 and depth < 3:
                yield indent + rng.choice(
                    ["if x[0, 0, 1] > 0:", "for _ in range(x.size(0)):", "for _ in range(2):"]
                )
                yield from statements(depth + 1)
            else:
                yield indent + (filled(WRITES) if kind < 0.45 else f"{rng.choice(NAMES)} = {filled(EXACT)}")

    dtype, zeros = rng.choice([(13, (0, 64, 128)), (12, (-128, 0, 5))])
    grids = [f"{rng.choice([2**-5, 2**-6])}, {rng.choice(zeros)}, {dtype}" for _ in NAMES]
    lines = [
        f"  {name} = torch.quantize_per_tensor(x * {factor}, {grid})"
        for name, factor, grid in zip(NAMES, (1.0, -0.7, 1.3), grids)
    ]
    lines += [*statements(1), *(f"  r{i} = {filled(ROUNDING)}" for i in range(2))]
    ending = "  return [(r.dequantize(), r.q_scale()) for r in (r0, r1, a, b, c)]"
    return "\n".join(["def forward(x):", *lines, ending, ""])


def converts(seed):
    source, stream = program(random.Random(seed)), io.BytesIO()
    torch.jit.save(torch.jit.CompilationUnit(source.replace("ops.", "torch.ops.")).forward, stream)
    try:
        model = convert(stream.getvalue(), ["f32[n,4,4]"])
    except CompileError:
        return False
    generator = torch.Generator().manual_seed(seed)
    for count in (1, 2, 3, 3):
        x = torch.randn(count, 4, 4, generator=generator)
        got, want = run(model, [x]), leaves(load(stream.getvalue())(x))
        try:
            for i in range(0, len(want), 2):
                assert got[i + 1] == pytest.approx(want[i + 1])
                assert_within_a_step(got[i], want[i], want[i + 1], exact=0.5 if i < 4 else 1)
        except AssertionError as error:
            raise AssertionError(f"result {i // 2} of seed {seed} is wrong:\n{source}") from error
    return True


@pytest.mark.filterwarnings("ignore")
def test_random_programs():
    assert sum(map(converts, range(PROGRAMS))) >= 0.85 * PROGRAMS
