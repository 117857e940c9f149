"""A pretrained encoder after `quantize_dynamic`: size, error and latency, beside the float model and PyTorch.

    python benchmarks/precision/dynamic_bert.py [google-bert/bert-base-uncased]

Needs transformers. Errors are relative, of the last hidden states of some sentences. Times are of 128 tokens.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from measuring import SENTENCES, megabytes, milliseconds, relative_error, row, runner
from torch.ao import quantization

import torchdown


class Encoder(torch.nn.Module):
    def __init__(self, name):
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained(name, attn_implementation="eager")

    def forward(self, ids, mask):
        # A quantized table takes only contiguous indices, and the default token types are not.
        return self.model(input_ids=ids, attention_mask=mask, token_type_ids=ids * 0).last_hidden_state


class SideBySide(torch.nn.ModuleList):
    def forward(self, *inputs):
        return tuple(layer(x) for layer, x in zip(self, inputs))


def error(got, want):
    return relative_error(*(np.concatenate([np.ravel(each) for each in side]) for side in (got, want)))


def converted(model, example, specs, archive):
    torch.jit.trace(model, example, check_trace=False).save(archive)
    torchdown.convert(archive, archive.with_suffix(".onnx"), specs)
    return archive.with_suffix(".onnx")


def integer_kernels(path):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.optimized_model_filepath = 3, str(path.with_name("optimised.onnx"))
    onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    nodes = onnx.load(options.optimized_model_filepath).graph.node
    return sum(node.op_type == "MatMulIntegerToFloat" for node in nodes)


def nudged(archive):
    """The saved model with the weights of its norms moved by one unit in the last place."""
    model = torch.jit.load(archive)
    for name, weight in model.named_parameters():
        if "norm" in name.lower():
            weight.copy_(torch.nextafter(weight, weight + 1))
    return model


def by_layer(model, samples, folder):
    """The error of the linear layers on their inputs in PyTorch, so that none builds on another."""
    calls = {}
    hooks = [
        each.register_forward_hook(lambda layer, x, y: calls.setdefault(layer, []).append((x[0], y)))
        for each in model.modules()
        if type(each).__name__ == "Linear"
    ]
    for args in samples:
        model(*args)
    for hook in hooks:
        hook.remove()
    inputs, outputs = zip(*(zip(*sample) for sample in zip(*calls.values())))
    specs = [f"f32[{'?,' * (x.dim() - 1)}{x.size(-1)}]" for x in inputs[0]]
    run = runner(converted(SideBySide(calls), inputs[0], specs, folder / "layers.pt"))
    return error([y for xs in inputs for y in run(*xs)], [y for ys in outputs for y in ys])


def variants(model):
    tables = {torch.nn.Embedding: quantization.float_qparams_weight_only_qconfig}
    by_channel = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
    yield "f32", model
    yield "int8", quantization.quantize_dynamic(model, {torch.nn.Linear})
    yield "int8 by channel, with tables", quantization.quantize_dynamic(model, by_channel | tables)
    yield "f16", quantization.quantize_dynamic(model, {torch.nn.Linear}, torch.float16)


def main(name, folder):
    tokenizer, model = transformers.AutoTokenizer.from_pretrained(name), Encoder(name).eval()

    def tokens(text, **options):
        encoded = tokenizer(text, return_tensors="pt", **options)
        return encoded["input_ids"], encoded["attention_mask"]

    samples, archive = [*map(tokens, SENTENCES)], folder / "model.pt"
    timed = tokens(" ".join(SENTENCES), truncation=True, max_length=128)
    exact = [model(*args) for args in samples]
    errors = "By layer", "Ours to PyTorch", "PyTorch, nudged, to itself", "Ours to f32", "PyTorch to f32"
    row("Weights", "MB", *errors, "ms", "PyTorch ms", "Integer kernels")
    row(*["---"] * 10)
    for label, variant in variants(model):
        path = converted(variant, tokens(SENTENCES[:2], padding=True), ["i64[n,t]"] * 2, archive)
        run, saved = runner(path), torch.jit.load(archive)
        ours, theirs, again = ([each(*args) for args in samples] for each in (run, saved, nudged(archive)))
        row(
            label,
            megabytes(path),
            by_layer(variant, samples, folder),
            *(error(*pair) for pair in ((ours, theirs), (again, theirs), (ours, exact), (theirs, exact))),
            *(milliseconds(each, *timed) for each in (run, saved)),
            str(integer_kernels(path)),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="sentence-transformers/all-MiniLM-L6-v2")
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        main(parser.parse_args().name, Path(scratch))
