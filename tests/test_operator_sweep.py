"""A quick slice of scripts/sweep_operators.py, and proof that the sweep notices each kind of failure."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[1] / "scripts"

SABOTAGE = """
import os, sys
import sweep_operators
from torchdown import lowers
from torchdown.transforms.conversion.aten_to_onnx.indexing.sorting import kthvalue

lowers("aten.sin")(lambda b, x: b.Cos(x))
lowers("aten.cos")(lambda b, x: os._exit(9))
lowers("aten.exp")(lambda b, x: x.no_such_attribute)
lowers("aten.tan")(lambda b, x: b.Gather(b.reshape(x, [-1]), b.cast(b.Abs(x), b.constant(0).dtype) + 10**6))
lowers("aten.log")(lambda b, x: bool(x))
lowers("aten.multinomial")(lambda b, x, count, replacement: x)
lowers("aten.kthvalue")(
    lambda b, x, k, dim, keep: (kthvalue(b, x, k, dim, keep)[0], b.ArgMax(x, axis=dim, keepdims=keep))
)
sys.exit(sweep_operators.main())
"""
STEEPER = """
import sweep_operators, torchdown

torchdown.derivative("aten.tanh")(lambda b, grad, x: b.aten.tanh_backward(grad, b.aten.tanh(x)) * 1.01)
sweep_operators.main()
"""

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the sweep forks")


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=SCRIPTS, capture_output=True, text=True)


def test_a_slice_of_the_samples_is_right():
    chosen = "--max-ops=80", "--max-samples=1", "--dtypes=f32,i64,f16"
    done = python("sweep_operators.py", *chosen, "--quiet", "--at-least=185")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_slice_of_the_samples_is_right_when_emptied():
    ops = "einsum|bmm|view|reshape|roll|cat|cumsum|softmax|sort|repeat|unfold|.*layer_norm"
    chosen = ops, "--max-samples=3", "--dtypes=f32", "--dims=named", "--empty"
    done = python("sweep_operators.py", *chosen, "--opset=13", "--at-least=43")
    assert done.returncode == 0, done.stdout + done.stderr


def test_gradients_are_right_but_for_a_planted_fault():
    ops = "tanh|softmax|native_layer_norm|logcumsumexp|lu_solve|gather|nn.functional.conv1d"
    done = python("-c", STEEPER, ops, "--gradients", "--max-samples=2")
    assert "tanh: 1 wrong" in done.stdout and "total: 14 ok, 1 wrong" in done.stdout, done.stdout


def test_refusing_everything_fails():
    done = python("-c", SABOTAGE, "log", "--dtypes=f32")
    assert done.returncode == 1 and "fewer than 1 samples are ok" in done.stderr


def test_only_values_without_a_single_answer_are_skipped():
    ops = "normal.in_place|multinomial|empty_like|kthvalue"
    done = python("-c", SABOTAGE, ops, "--dtypes=f32", "--max-samples=1")
    lines = done.stdout.splitlines()
    assert "1 skipped: the values are uninitialised memory (empty_like 1)" in lines
    assert "1 skipped: the values are random (normal.in_place 1)" in lines
    assert "multinomial: 1 wrong" in lines and "kthvalue: 1 wrong" in lines


def test_failures_are_reported():
    done = python(
        "-c", SABOTAGE, "sin", "cos", "exp", "tan", "log", "abs", "--dtypes=f32,f16", "--max-samples=1"
    )
    assert done.returncode == 1, done.stderr
    verdicts = dict(line.split(": ", 1) for line in done.stdout.splitlines() if not line.startswith(" "))
    del verdicts["total"]
    kinds = {
        "sin": "wrong",
        "cos": "crashed",
        "exp": "crashed",
        "tan": "invalid",
        "log": "refused",
        "abs": "ok",
    }
    assert verdicts == {name: f"2 {kind}" for name, kind in kinds.items()}
