"""A quick slice of scripts/sweep_operators.py, and proof that the sweep notices each kind of failure."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[1] / "scripts"

SABOTAGE = """
import os, sys
import sweep_operators
from torchdown.transforms.lowerings.registry import lowers

lowers("aten.sin")(lambda b, x: b.Cos(x))
lowers("aten.cos")(lambda b, x: os._exit(9))
lowers("aten.exp")(lambda b, x: x.no_such_attribute)
lowers("aten.tan")(lambda b, x: b.Gather(b.reshape(x, [-1]), b.cast(b.Abs(x), b.constant(0).dtype) + 10**6))
lowers("aten.log")(lambda b, x: bool(x))
sys.exit(sweep_operators.main())
"""

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the sweep forks")


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=SCRIPTS, capture_output=True, text=True)


def test_a_slice_of_the_samples_is_right():
    done = python("sweep_operators.py", "--max-ops=80", "--max-samples=1", "--dtypes=f32,i64,f16", "--quiet")
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(done.stdout.splitlines()[-1].split()[1]) > 100, done.stdout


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
