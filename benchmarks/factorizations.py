"""Time the matrix factorizations in ONNX Runtime and in PyTorch, each on one thread.

python benchmarks/factorizations.py
"""

import sys
import time
import timeit
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import torch

from support import harness

SHAPES = [(3, 3), (10_000, 3, 3), (64, 64), (256, 256)]


def milliseconds(function):
    return min(timeit.repeat(function, timer=time.process_time, repeat=3, number=1)) * 1000


def measure(function, shape):
    """The nodes of the file, and both times."""
    a = harness.f32(*shape)
    model = harness.convert(harness.save(lambda a: tuple(function(a)), [a]), harness.specs_of([a]))
    session, feed = harness.session(model), {"a": a.numpy()}
    ours, theirs = milliseconds(lambda: session.run(None, feed)), milliseconds(lambda: function(a))
    return len(harness.op_types(model)), f"{ours:.1f} ({theirs:.2f})"


if __name__ == "__main__":
    print("| Operator | Nodes |", " | ".join("x".join(map(str, shape)) for shape in SHAPES), "|")
    print("| --- " * (len(SHAPES) + 2) + "|")
    for name in ("svd", "eigh", "qr", "lu_factor"):
        counts, times = zip(*(measure(getattr(torch.linalg, name), shape) for shape in SHAPES))
        print(f"| `{name}` | {max(counts)} |", " | ".join(times), "|")
