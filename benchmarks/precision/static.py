"""Statically quantized models beside their float originals: size, error and latency on ONNX Runtime.

    python benchmarks/precision/static.py

The weights are random. Our error is relative to the quantized model in PyTorch, and that model's own to the
float one. `Float layers` counts the convolutions and products that got no integer kernel.
"""

import copy
import tempfile
import warnings
from pathlib import Path

import onnx
import onnxruntime
import torch
from measuring import megabytes, milliseconds, relative_error, row, runner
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


def float_layers(path):
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath, options.log_severity_level = str(path.with_name("optimised.onnx")), 3
    onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return sum(
        node.op_type in FLOAT_LAYERS for node in onnx.load(options.optimized_model_filepath).graph.node
    )


def measure(name, folder):
    torch.manual_seed(0)
    make, shape = MODELS[name]
    original, (x, *samples) = make().eval(), torch.randn(5, *shape)
    forms = {"f32": original, "FX": by_fx(original, x, samples), "export": by_export(original, x, samples)}
    for form, model in forms.items():
        saved, path = folder / ("model.pt2" if form == "export" else "model.pt"), folder / "model.onnx"
        if form == "export":
            torch.export.save(torch.export.export(model, (x,)), saved)
        else:
            torch.jit.save(torch.jit.trace(model, x), saved)
        torchdown.convert(saved, path, inputs=[f"f32{list(shape)}"])
        run, want = runner(path), model(x)
        errors = relative_error(run(x)[0], want), relative_error(want, original(x))
        row(name, form, megabytes(path), *errors, milliseconds(run, x), str(float_layers(path)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    row("Model", "Form", "MB", "Our error", "Error of quantizing", "ms", "Float layers")
    row("---", "---", *["---:"] * 5)
    with torch.no_grad(), tempfile.TemporaryDirectory() as folder:
        for name in MODELS:
            measure(name, Path(folder))
