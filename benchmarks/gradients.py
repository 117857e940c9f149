"""Count and time graphs with and without a gradient, beside autograd, and print a Markdown table."""

import argparse
import statistics
import tempfile
import time
import timeit
import warnings
from pathlib import Path

import onnx
import onnxruntime
import torch
from models import MODELS
from run import saved
from torch import nn

import torchdown
from torchdown.ir import program


def source_of(archive: str, spec: str, model: nn.Module) -> str:
    """The input if it is of floats, and else the first weight, which is the table of embeddings."""
    if not spec.startswith("f32"):
        return next(name for name, _ in model.named_parameters())
    return program.input_names(program.main_function(torchdown.load(archive)))[0]


def row(name: str, folder: Path, scratch: Path, runs: int) -> str:
    archive, spec = saved(name, folder)
    model = torch.export.load(archive).module() if archive.endswith(".pt2") else torch.jit.load(archive)
    example, source = MODELS[name].example(), source_of(archive, spec, model)
    x = (example * (1 + 8 * torch.rand(example.shape))).to(example.dtype)
    weights = {key: each.requires_grad_(key == source) for key, each in model.named_parameters()}
    leaf = weights[source] if source in weights else x.requires_grad_()

    files = [scratch / "forward.onnx", scratch / "both.onnx"]
    torchdown.convert(archive, files[0], [spec])
    torchdown.convert(archive, files[1], [spec], grad=[f"output:{source}"])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    forward, both = (onnxruntime.InferenceSession(file, options) for file in files)
    feed = {forward.get_inputs()[0].name: x.detach().numpy()}

    calls = [
        lambda: forward.run(None, feed),
        lambda: both.run(None, feed)[1],
        torch.no_grad()(lambda: model(x)),
        lambda: torch.autograd.grad(model(x).sum(), leaf)[0].numpy(),
    ]
    _, found, _, expected = (call() for call in calls)
    rounds = [[timeit.timeit(call, timer=time.process_time, number=1) for call in calls] for _ in range(runs)]
    times = [f"{1000 * statistics.median(seconds):.0f} ms" for seconds in zip(*rounds)]
    nodes = [len(onnx.load(file, load_external_data=False).graph.node) for file in files]
    cells = [f"{count} nodes, {spent}" for count, spent in zip(nodes, times)] + times[2:]
    return f"| {name} | {' | '.join(cells)} | {abs(found - expected).max() / abs(expected).max():.0e} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the models are saved, once")
    parser.add_argument("names", nargs="*", default=["resnet50", "encoder", "decoder", "deep"])
    parser.add_argument("--runs", type=int, default=9, help="of each call, in turn; the median counts")
    args = parser.parse_intermixed_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    print(
        "| Model | Forward | With gradient | PyTorch forward | With backward | Difference |\n"
        + "| --- " * 6
        + "|"
    )
    for name in args.names:
        with tempfile.TemporaryDirectory() as scratch:
            print(row(name, args.folder, Path(scratch), args.runs), flush=True)


if __name__ == "__main__":
    main()
