"""The cases for other runtimes: a folder each, with the archive, its specs, and PyTorch's results."""

import json
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace

sys.path.extend(str(Path(__file__).parents[2] / name) for name in ("benchmarks", "scripts", "tests"))

import numpy as np
import torch
import torch.nn.functional as F
from models import Attention, Bottleneck, stock_encoder
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from support import harness

Run = tuple[torch.Tensor, ...]


class Packed(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, x: torch.Tensor, lengths: torch.Tensor) -> tuple[torch.Tensor, object]:
        y, state = self.layer(pack_padded_sequence(x, lengths))
        return pad_packed_sequence(y)[0], state


def masked_attention(x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    places = torch.arange(x.size(2))
    allowed = (places <= places[:, None]) & mask.bool()[:, None, None]
    return F.scaled_dot_product_attention(x, x, x, allowed) + mask.bool().cumsum(1)[:, None, :, None]


def spectrogram(x: torch.Tensor) -> torch.Tensor:
    return torch.stft(x, 32, 8, window=torch.hann_window(32), return_complex=True).abs()


def halved(x: torch.Tensor) -> torch.Tensor:
    while bool(x.abs().max() > 1):
        x = x / 2
    return x


def models() -> Iterator[tuple[str, object, list[str], list[Run]]]:
    """Each has symbolic sizes, and runs at two sets of them."""

    def floats(spec: str, *shapes: Sequence[int]) -> tuple[list[str], list[Run]]:
        return [spec], [(torch.randn(*shape),) for shape in shapes]

    images = floats("f32[n,8,h,w]", (2, 8, 12, 10), (3, 8, 17, 21))
    tokens = floats("f32[n,s,768]", (2, 5, 768), (3, 9, 768))
    waves = floats("f32[n,t]", (2, 128), (3, 201))
    steps = [(torch.randn(t, len(each), 3), torch.tensor(each)) for t, each in ((5, [5, 2]), (7, [7, 4, 1]))]
    masks = [
        (torch.randn(n, 2, s, 8), (torch.arange(s) < s - 1).long().repeat(n, 1)) for n, s in ((2, 5), (3, 7))
    ]
    yield "resnet", nn.Sequential(Bottleneck(8, 4, 2), nn.AdaptiveAvgPool2d(1), nn.Flatten()), *images
    yield (
        "unet",
        nn.Sequential(nn.MaxPool2d(2), nn.GroupNorm(2, 8), nn.Upsample(None, 2, "bilinear")),
        *images,
    )
    yield "pyramid", nn.Sequential(nn.AdaptiveAvgPool2d(3), nn.Upsample((6, 7), mode="bilinear")), *images
    yield (
        "excitation",
        lambda x: x.sin() * F.adaptive_avg_pool2d(x, 1).sigmoid() - x.std((2, 3), keepdim=True),
        *images,
    )
    yield "encoder", Attention(causal=False), *tokens
    yield "decoder", Attention(causal=True), *tokens
    yield "stock_encoder", stock_encoder()[0].layers[0], *floats("f32[n,s,256]", (2, 5, 256), (3, 9, 256))
    yield "masked_attention", masked_attention, ["f32[n,2,s,8]", "i64[n,s]"], masks
    yield "gru", nn.GRU(3, 4, 2), *floats("f32[t,b,3]", (5, 2, 3), (7, 3, 3))
    yield "packed_gru", Packed(nn.GRU(3, 4)), ["f32[t,b,3]", "i64[b]"], steps
    yield "packed_lstm", Packed(nn.LSTM(3, 4, 2, bidirectional=True)), ["f32[t,b,3]", "i64[b]"], steps
    yield "spectrogram", spectrogram, *waves
    yield "fft_filter", lambda x: torch.fft.irfft(torch.fft.rfft(x) * 0.5, x.size(1)), *waves
    yield "top_k", lambda x: x.masked_fill(x < 0, -torch.inf).softmax(1).topk(3), *waves
    yield "warp", lambda x: F.grid_sample(x[:, None], x[:, None, ..., :3].tanh()), *images
    yield "loop", torch.jit.script(halved), *waves


def write(folder: Path, archive: bytes, specs: list[str], runs: list[Run]) -> None:
    results = [harness.leaves(harness.load(archive)(*(x.clone() for x in run))) for run in runs]
    folder.mkdir(parents=True)
    (folder / "model.pt").write_bytes(archive)
    (folder / "specs.json").write_text(json.dumps(specs))
    for number, (run, outputs) in enumerate(zip(runs, results)):
        np.savez(folder / f"inputs{number}.npz", *harness.leaves(run))
        np.savez(folder / f"outputs{number}.npz", *outputs)


def write_operators(folder: Path) -> None:
    """One sample in f32 of each operator of PyTorch's own tests, traced, at its own sizes."""
    from sweep_operators import op_db, samples_of

    choice = SimpleNamespace(
        gradients=False, edge_cases=False, dtypes=["f32"], seed=0, every=1, max_samples=1
    )
    for op in op_db:
        for _, call in samples_of(op, choice):
            if call.obstacle() or not (inputs := call.inputs()):
                continue
            try:
                write(folder / op.full_name, harness.save(call, inputs), harness.specs_of(inputs), [inputs])
            except Exception:
                continue  # PyTorch cannot trace it, or cannot run the trace.


@torch.no_grad()
def write_all(folder: Path, with_operators: bool) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    for name, model, specs, runs in models():
        via = "script" if isinstance(model, torch.jit.ScriptFunction) else "trace"
        model = model.eval() if isinstance(model, nn.Module) else model
        write(folder / "models" / name, harness.save(model, runs[0], via), specs, runs)
    if with_operators:
        write_operators(folder / "operators")


if __name__ == "__main__":
    write_all(Path(sys.argv[1]), "--models-only" not in sys.argv)
