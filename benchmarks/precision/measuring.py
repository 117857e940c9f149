"""What the benchmarks of precision share."""

import statistics
import time

import numpy as np
import onnxruntime
import torch

SENTENCES = [
    "A compiler reads a program in one language and writes a program with the same meaning in another.",
    "The river behind the old mill freezes in January, and the children walk across it to school.",
    "To make bread, mix flour, water, salt and yeast, leave the dough to rise, and bake it in a hot oven.",
    "In 1848 a series of revolutions swept across Europe, and most of them were crushed within a year.",
    "In the chloroplasts of a leaf, water is split and carbon dioxide from the air is fixed into sugars.",
    "Yesterday my sister called to say that she had finally sold the house by the lake.",
    "The central bank left interest rates unchanged, but warned that prices were still rising too fast.",
    "A prime number has no divisors but itself and one, and there are infinitely many of them.",
]


class First(torch.nn.Module):
    """A Hugging Face model that gives its first result alone."""

    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, *args):
        return self.model(*args)[0]


def runner(path):
    """The file as a function of arrays, in ONNX Runtime on one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    names = [port.name for port in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, map(np.asarray, arrays), strict=True)))


def milliseconds(function, *args, runs=15):
    """The median CPU time of a call."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        function(*args)
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times)


def megabytes(path):
    return sum(file.stat().st_size for file in path.parent.glob(f"{path.name}*")) / 1e6


def relative_error(got, want):
    got, want = np.asarray(got, np.float64), np.asarray(want, np.float64)
    return np.linalg.norm(got - want) / np.linalg.norm(want)


def row(*cells):
    """Print a line of a Markdown table."""
    print("|", " | ".join(f"{x:.3g}" if isinstance(x, float) else x for x in cells), "|", flush=True)
