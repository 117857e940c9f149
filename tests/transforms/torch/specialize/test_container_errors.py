"""Where PyTorch raises on a position, a key or a count that only the run tells, the ONNX file fails too."""

import io
import itertools

import pytest
import torch

import torchdown
from support.harness import assert_same, convert, f32, leaves, load, run

SPECS = ["f32[n,2]", "i64[]"]
BODIES = {
    "get": "return [x, x * 2, x * 3][k]",
    "get_from_one": "return [x][k]",
    "get_from_tuple": "return (x, x + 1)[k]",
    "get_in_longer_loop": "xs = [x, x * 2]\nfor i in range(k):\n    x = x + xs[i]\nreturn x",
    "set": "xs = [x, x * 2]\nxs[k] = x * 9\nreturn torch.cat(xs)",
    "set_in_varying": "ns = [i for i in range(len(x))]\nns[k] = 9\nreturn x * sum(ns)",
    "set_tensor_in_varying": "xs = [row for row in x]\nxs[k] = x.sum(0)\nreturn torch.stack(xs)",
    "delete": "ns = [1, 2, 4]\ndel ns[k]\nreturn x * sum(ns)",
    "pop": "ns = [1, 2, 4]\nns.pop(k)\nreturn x * sum(ns)",
    "pop_key": "d = {0: x, 2: x * 2}\nreturn d.pop(k)",
    "unpack": "a, b = [x * i for i in range(k)]\nreturn a + b",
    "unpack_numbers": "a, b = [1, 2, 3, 4][k:]\nreturn x * a * b",
    "unpack_tuples": "a, b = [(x * i, i) for i in range(k)]\nreturn a[0] + b[0] * b[1]",
    "unpack_chunks": "a, b, c = x.chunk(3)\nreturn a.sum() + b.sum() * 2 + c.sum() * 3",
    "unpack_pieces": "a, b = x.split(2)\nreturn a.sum() + b.sum() * 2",
    "unwrap": "return torch.jit._unwrap_optional(x if k > 0 else None) + 1",
}


def scripted(body):
    source = "def model(x: Tensor, k: int):\n    " + body.replace("\n", "\n    ") + "\n"
    torch.jit.save(torch.jit.CompilationUnit(source).model, stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("body", BODIES.values(), ids=list(BODIES))
def test_the_file_fails_where_pytorch_raises(body):
    archive = scripted(body)
    model, reference, accepted = convert(archive, SPECS), load(archive), set()
    for args in itertools.product([f32(rows, 2) for rows in range(6)], range(-4, 4)):
        try:
            want = leaves(reference(*args))
        except (RuntimeError, torch.jit.Error):
            with pytest.raises(Exception, match="ONNXRuntimeError"):
                run(model, args)
            accepted.add(False)
        else:
            assert_same(run(model, args), want)
            accepted.add(True)
    assert accepted == {True, False}


@pytest.mark.parametrize(
    "body",
    [
        "for y in [x, x * 2, x * 3]:\n    if bool(y.sum() > k):\n        break\n    x = x + y\nreturn x",
        "return [x, x * 2][0 if k > 0 else 1]",
        "a, b = torch.cat([x, x]).chunk(2)\nreturn a * b",
    ],
)
def test_what_cannot_fail_is_not_checked(body):
    assert not torchdown.convert(io.BytesIO(scripted(body)), io.BytesIO(), SPECS).checks


def test_a_dict_that_lost_an_unknown_key_cannot_be_read():
    with pytest.raises(torchdown.CompileError, match="which keys a dict has"):
        convert(scripted("d = {0: x, 2: x * 2}\ndel d[k]\nreturn x * len(d)"), SPECS)


def test_a_step_of_zero_raises():
    archive = scripted("return x * sum([1, 2][:: x.dim() - 2]) if k > 0 else x")
    model, x = convert(archive, SPECS), f32(1, 2)
    assert_same(run(model, (x, 0)), leaves(load(archive)(x, 0)))
    with pytest.raises(RuntimeError):
        load(archive)(x, 1)
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        run(model, (x, 1))
