"""A dynamically quantized LSTM as our Loop, and as ONNX's LSTM on its dequantized weights, against PyTorch.

    python benchmarks/precision/dynamic_lstm.py

Errors are the largest and the root mean square, in steps of the state's quantization. The weights are
PyTorch's random initial ones, times `gain`.
"""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from measuring import First, milliseconds, row, runner

import torchdown

CASES = [  # Width, batch, steps, gain.
    *((32, 1, 20, 1), (32, 1, 2000, 1), (32, 4, 200, 3)),
    *((256, 1, 20, 1), (256, 1, 2000, 1), (256, 16, 200, 1), (256, 1, 200, 3)),
    *((1024, 1, 100, 1), (1024, 16, 100, 3)),
]


def converted(lstm, x):
    with tempfile.TemporaryDirectory() as folder:
        archive, path = Path(folder, "model.pt"), Path(folder, "model.onnx")
        torch.jit.trace(lstm, x[:1]).save(archive)
        torchdown.convert(archive, path, [f"f32[t,n,{x.size(2)}]"])
        return runner(path)


def measure(width, batch, steps, gain):
    torch.manual_seed(0)
    plain, x = First(torch.nn.LSTM(width, width)).eval(), torch.randn(steps, batch, width)
    for weight in plain.parameters():
        weight *= gain
    quantized = torch.ao.quantization.quantize_dynamic(plain)
    for name, weight in quantized.model.get_weight().items():
        getattr(plain.model, name).copy_(weight.dequantize())
    runs, want = [converted(quantized, x), converted(plain, x)], quantized(x).numpy()
    step = np.ptp(want, axis=(1, 2)).mean() / 127
    differences = [(run(x)[0] - want) / step for run in runs]
    errors = [f"{abs(each).max():.2f}, {np.sqrt(np.mean(each**2)):.2f}" for each in differences]
    return [*errors, *(milliseconds(run, x, runs=5) for run in (*runs, quantized))]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    row("Width", "Batch", "Steps", "Gain", "Loop error", "LSTM error", "Loop ms", "LSTM ms", "PyTorch ms")
    row(*["---"] * 9)
    with torch.no_grad():
        for case in CASES:
            row(*map(str, case), *measure(*case))
