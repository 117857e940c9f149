"""Small programs that would take for ever, or all the memory, to work out."""

import io

import pytest
import torch

from support.harness import assert_same, convert, f32, leaves, op_types, run
from torchdown import CompileError


def archive(*lines):
    stream = io.BytesIO()
    body = "".join(f"    {line}\n" for line in lines)
    torch.jit.save(torch.jit.CompilationUnit(f"def forward(x):\n{body}").forward, stream)
    return stream.getvalue()


NESTED = ["a0 = [x, x]", *(f"a{i + 1} = [a{i}, a{i}]" for i in range(40))]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["a = [1]", "for _ in range(60):", "    a = a + a", "return x + len(a)"], "list of more than"),
        (["a = 'x'", "for _ in range(60):", "    a = a + a", "return x + len(a)"], "string of more than"),
        (["return x + len([1] * (x.dim() << 50))"], "list of more than"),
        ([*NESTED, "return a40"], "steps to work out"),
        ([*NESTED, "return x + len(str(a40))"], "nested lists"),
        (["return torch.stack(x.expand(1 << 40, 2).unbind(0))"], "more than 10,000 ONNX ops"),
    ],
)
def test_a_program_past_a_limit_is_refused(lines, message):
    with pytest.raises(CompileError, match=message):
        convert(archive(*lines), ["f32[2]"])


def test_calls_that_multiply_are_refused_before_they_are_inlined():
    def function(i):
        calls = (
            f'%a = prim.call(%x) {{callee = "f{i + 1}"}} : T\n%b = prim.call(%a) {{callee = "f{i + 1}"}} : T'
        )
        body = f"{calls}\nreturn %b : T" if i < 50 else "return %x : T"
        return f"func.func @{f'f{i}' if i else 'main'}(%x: T) -> T {{\n{body}\n}}\n"

    text = "".join(map(function, range(51))).replace("T", "tensor<2xf32>")
    with pytest.raises(CompileError, match="once its calls are inlined"):
        convert(text.encode())


def test_long_loops_and_large_fills_are_left_for_run_time():
    lines = ["n = 0", "while n < 20000:", "    n += 1", "return x + n, torch.ones(3000, 3000).sum(0)[:2]"]
    model, x = convert(archive(*lines), ["f32[2]"]), f32(2)
    assert "Loop" in op_types(model)
    assert model.ByteSize() < 100_000
    assert_same(run(model, [x]), leaves([x + 20000, torch.full([2], 3000.0)]))
