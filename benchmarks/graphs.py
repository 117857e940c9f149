"""Count the nodes of our graphs and of PyTorch's after onnxslim, time both, and print a Markdown table."""

import argparse
import statistics
import subprocess
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import onnxslim
from models import MODELS
from run import PYTORCH, saved

import torchdown


def row(name: str, folder: Path, scratch: Path) -> str:
    archive, spec = saved(name, folder)
    theirs, slimmed, ours = files = [scratch / f"{who}.onnx" for who in ("pytorch", "slimmed", "torchdown")]
    subprocess.run([*PYTORCH, "export", name, archive, theirs], check=True, capture_output=True)
    onnx.save(onnxslim.slim(onnx.load(theirs)), slimmed)
    torchdown.convert(archive, ours, [spec])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    sessions = [onnxruntime.InferenceSession(file, options) for file in files]
    example = MODELS[name].example().numpy()
    x = (example * np.random.default_rng(0).uniform(1, 9, example.shape)).astype(example.dtype)
    calls = [partial(each.run, None, {each.get_inputs()[0].name: x}) for each in sessions]
    expected, _, found = (call()[0] for call in calls)
    rounds = [[timeit.timeit(call, number=1) for call in calls] for _ in range(31)]
    cells = [
        f"{len(onnx.load(file, load_external_data=False).graph.node)} nodes, "
        f"{1000 * statistics.median(seconds):.0f} ms"
        for file, seconds in zip(files, zip(*rounds))
    ]
    return f"| {name} | {' | '.join(cells)} | {abs(found - expected).max() / np.ptp(expected):.0e} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the models are saved, once")
    parser.add_argument("names", nargs="*", default=["resnet50", "encoder", "decoder"])
    args = parser.parse_args()
    print("| Model | PyTorch | After onnxslim | torchdown | Difference |\n" + "| --- " * 5 + "|")
    for name in args.names:
        with tempfile.TemporaryDirectory() as scratch:
            print(row(name, args.folder, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
