"""Step 2 of 2: convert what save.py saved, and require ONNX Runtime to agree with PyTorch's results.

Needs onnxruntime, and no PyTorch.

    python examples/pretrained/check.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime

import torchdown

TOLERANCE = 1e-4  # Of the range of each output.
SPECS = {
    "resnet": ["pixels:f32[batch,3,224,224]"],
    "bert": ["ids:i64[batch,seq]", "mask:i64[batch,seq]"],
}


def errors(folder, name):
    summary = torchdown.convert(folder / f"{name}.pt", folder / f"{name}.onnx", SPECS[name])
    session = onnxruntime.InferenceSession(folder / f"{name}.onnx")
    for number in range(2):
        sample = np.load(folder / f"{name}.{number}.npz")
        outputs = session.run(None, {key: sample[key] for key in summary.inputs})
        for i, output in enumerate(outputs):
            expected = sample[f"expected_{i}"]
            fits = output.shape == expected.shape
            error = np.abs(output - expected).max() / np.ptp(expected) if fits else np.inf
            print(f"{name} output {i} {output.shape}: the error is {error:.1e} of the range")
            yield error


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    found = [error for name in SPECS for error in errors(Path(sys.argv[1]), name)]
    sys.exit(0 if all(error <= TOLERANCE for error in found) else f"an error is above {TOLERANCE}")
