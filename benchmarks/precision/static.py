"""Statically quantized models beside their float originals: size, error and latency on ONNX Runtime.

    python benchmarks/precision/static.py

The weights are random. The error is the largest difference from the quantized model in PyTorch, beside that
model's own from the float one, both in percent of the range of the output. Times are the least CPU time of
several runs on one thread. `Float layers` counts the convolutions and products that got no integer kernel.
"""

import copy
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn
from torch.ao.quantization import get_default_qconfig_mapping, quantize_fx
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e
from torchao.quantization.pt2e.quantizer import x86_inductor_quantizer as x86

import torchdown

FLOAT_LAYERS = {"Conv", "FusedConv", "Gemm", "FusedGemm", "MatMul", "FusedMatMul"}


class Residual(nn.Sequential):
    def forward(self, x):
        return (x + super().forward(x)).relu()


def conv(inputs, outputs, size, stride=1, groups=1):
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups), nn.BatchNorm2d(outputs)


def plain_block(width):
    return Residual(*conv(width, width, 3), nn.ReLU(), *conv(width, width, 3))


def depthwise_block(width):
    wide = 4 * width
    middle = conv(wide, wide, 3, groups=wide)
    return Residual(*conv(width, wide, 1), nn.ReLU(), *middle, nn.ReLU(), *conv(wide, width, 1))


def classifier(block):
    layers = [*conv(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1), block(64)]
    for width in (128, 256):
        layers += [*conv(width // 2, width, 1, 2), nn.ReLU(), block(width), block(width)]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(256, 1000))


def feed_forward():
    return nn.Sequential(*(Residual(nn.Linear(768, 3072), nn.ReLU(), nn.Linear(3072, 768)) for _ in range(2)))


MODELS = {
    "Residual CNN": (lambda: classifier(plain_block), (1, 3, 224, 224)),
    "Depthwise CNN": (lambda: classifier(depthwise_block), (1, 3, 224, 224)),
    "Feed-forward, 128 tokens": (feed_forward, (1, 128, 768)),
}


def by_fx(model, x, samples):
    prepared = quantize_fx.prepare_fx(copy.deepcopy(model), get_default_qconfig_mapping("x86"), (x,))
    for sample in samples:
        prepared(sample)
    return quantize_fx.convert_fx(prepared)


def by_export(model, x, samples):
    quantizer = x86.X86InductorQuantizer().set_global(x86.get_default_x86_inductor_quantization_config())
    prepared = prepare_pt2e(torch.export.export(copy.deepcopy(model), (x,)).module(), quantizer)
    for sample in samples:
        prepared(sample)
    return convert_pt2e(prepared)


def measured(model, x, suffix):
    """The size in MB, the result, the time in ms and the number of float layers."""
    with tempfile.TemporaryDirectory() as folder:
        saved, output = Path(folder, f"model{suffix}"), Path(folder, "model.onnx")
        if suffix == ".pt2":
            torch.export.save(torch.export.export(model, (x,)), saved)
        else:
            torch.jit.save(torch.jit.trace(model, x), saved)
        torchdown.convert(saved, output, inputs=[f"f32{list(x.shape)}"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.optimized_model_filepath = str(Path(folder, "optimised.onnx"))
        session = onnxruntime.InferenceSession(output, options, ["CPUExecutionProvider"])
        nodes, size = onnx.load(options.optimized_model_filepath).graph.node, output.stat().st_size
    feeds, times = {session.get_inputs()[0].name: x.numpy()}, []
    for _ in range(20):
        start = time.process_time()
        (result,) = session.run(None, feeds)
        times.append(time.process_time() - start)
    return size / 1e6, result, 1000 * min(times), sum(node.op_type in FLOAT_LAYERS for node in nodes)


def rows(name):
    torch.manual_seed(0)
    make, shape = MODELS[name]
    model, (x, *samples) = make().eval(), torch.randn(5, *shape)
    original = model(x).numpy()
    forms = [("f32", model, ".pt"), ("FX", by_fx(model, x, samples), ".pt")]
    for form, each, suffix in [*forms, ("export", by_export(model, x, samples), ".pt2")]:
        size, got, milliseconds, in_floats = measured(each, x, suffix)
        want = each(x).numpy()
        errors = (f"{100 * abs(a - want).max() / np.ptp(original):.2f}" for a in (got, original))
        yield [name, form, f"{size:.1f}", *errors, f"{milliseconds:.1f}", in_floats]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    print("| Model | Form | MB | Our error, % | Quantization error, % | ms | Float layers |")
    print("| --- | --- " + "| ---: " * 5 + "|")
    with torch.no_grad():
        for name in MODELS:
            for row in rows(name):
                print("|", " | ".join(map(str, row)), "|", flush=True)
