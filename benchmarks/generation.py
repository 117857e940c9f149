"""Time one token of a language model with a cache, in our graphs and in PyTorch's. Print a Markdown table.

The model has the sizes of SmolLM2-135M, and random weights. It needs transformers and onnxscript.
"""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers

import torchdown

LAYERS, HEADS, WIDTH = 30, 3, 64
SPECS = ["ids:i64[b,s]", "mask:i64[b,total]", "positions:i64[b,s]", f"past.*.*:f32[b,{HEADS},past,{WIDTH}]"]
OURS = {
    "torchdown": {},
    "`--opset 23`": {"opset": 23},
    "`--opset 23 --quantize int8`": {"opset": 23, "quantize": "int8"},
    "`--opset 23 --quantize int4`": {"opset": 23, "quantize": "int4"},
}
PASTS = 32, 1024

Past = list[tuple[torch.Tensor, torch.Tensor]]


class Step(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sizes = {"vocab_size": 49152, "hidden_size": 576, "intermediate_size": 1536}
        counts = {"num_hidden_layers": LAYERS, "num_attention_heads": 9, "num_key_value_heads": HEADS}
        config = transformers.LlamaConfig(**sizes, **counts, tie_word_embeddings=True)
        self.model = transformers.LlamaForCausalLM(config)
        for parameter in self.parameters():  # The scales of norms start as ones, which would be left out.
            parameter.data += 1e-3 * torch.randn_like(parameter)

    def forward(
        self, ids: torch.Tensor, mask: torch.Tensor, positions: torch.Tensor, past: Past
    ) -> tuple[torch.Tensor, Past]:
        cache = transformers.DynamicCache(config=self.model.config)
        for layer, (key, value) in enumerate(past):
            cache.update(key, value, layer)
        logits = self.model(ids, mask, positions, cache, use_cache=True).logits
        return logits, [(layer.keys, layer.values) for layer in cache.layers]


def export(archive: Path, theirs: Path) -> None:
    past = [(torch.randn(2, HEADS, 5, WIDTH), torch.randn(2, HEADS, 5, WIDTH)) for _ in range(LAYERS)]
    example = torch.ones(2, 3).long(), torch.ones(2, 8).long(), torch.arange(5, 8).repeat(2, 1), past
    free = torch.export.Dim.DYNAMIC
    shapes = *[{0: free, 1: free}] * 3, [({0: free, 2: free},) * 2] * LAYERS
    program = torch.export.export(Step().eval(), example, dynamic_shapes=shapes)
    torch.export.save(program, archive)
    torch.onnx.export(program, (), theirs, opset_version=21, verbose=False)


def token(session: onnxruntime.InferenceSession, past: int) -> tuple[float, np.ndarray]:
    """Milliseconds of CPU time, and the logits."""
    cache = np.linspace(-1, 1, HEADS * past * WIDTH, dtype=np.float32).reshape(1, HEADS, past, WIDTH)
    values = [np.array([[5]]), np.ones((1, past + 1), np.int64), np.array([[past]]), *[cache] * (2 * LAYERS)]
    feeds = {port.name: value for port, value in zip(session.get_inputs(), values, strict=True)}
    start = time.process_time()
    logits = session.run(None, feeds)[0]
    return 1000 * (time.process_time() - start), logits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the model and PyTorch's export are saved, once")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    archive, theirs, ours = (folder / name for name in ("step.pt2", "step.pytorch.onnx", "step.onnx"))
    if not theirs.exists():
        export(archive, theirs)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    peer = onnxruntime.InferenceSession(theirs, options)
    print(f"| Graph | {' | '.join(f'After {past} tokens' for past in PASTS)} | Difference |")
    print("| --- " * (len(PASTS) + 2) + "|")
    for name, settings in OURS.items():
        torchdown.convert(archive, ours, SPECS, **settings)
        sessions, cells = (peer, onnxruntime.InferenceSession(ours, options)), []
        for past in PASTS:
            rounds = [[token(session, past)[0] for session in sessions] for _ in range(21)]
            before, after = map(statistics.median, zip(*rounds))
            cells.append(f"{after:.1f} ms ({before:.1f}), {before / after:.2f}x")
        expected, found = (token(session, PASTS[-1])[1] for session in sessions)
        print(
            f"| {name} | {' | '.join(cells)} | {abs(found - expected).max() / np.ptp(expected):.0e} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
