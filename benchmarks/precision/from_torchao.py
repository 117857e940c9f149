"""Size, error and CPU time of four 1024x1024 linear layers that torchao has quantized, on 16 rows.

The error is that of the first layer, beside PyTorch running the same quantized model.
"""

import tempfile
from pathlib import Path

import torch
import torchao.quantization as ao
from measuring import megabytes, milliseconds, relative_error, row, runner

import torchdown

GROUPS = torch.int4, ao.PerGroup(32)
CONFIGS = {
    "float": None,
    "Int8WeightOnly": ao.Int8WeightOnlyConfig(),
    "Int8DynamicActivationInt8Weight": ao.Int8DynamicActivationInt8WeightConfig(),
    "IntxWeightOnly": ao.IntxWeightOnlyConfig(*GROUPS),
    "Int8DynamicActivationIntxWeight": ao.Int8DynamicActivationIntxWeightConfig(*GROUPS),
}


def converted(model, x, opset, folder):
    saved, output = Path(folder, "model.pt2"), Path(folder, "model.onnx")
    torch.export.save(torch.export.export(model.eval(), (x,)), saved)
    torchdown.convert(saved, output, opset=opset)
    return runner(output), megabytes(output)


def main(folder):
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    row("Config", "Opset", "MB", "Error", "ms", "PyTorch, ms")
    for name, config in CONFIGS.items():
        torch.manual_seed(0)
        model = torch.nn.Sequential(*(torch.nn.Linear(1024, 1024) for _ in range(4)))
        x = torch.randn(16, 1024)
        if config:
            ao.quantize_(model, config)
        for opset in (20, 21) if "Intx" in name else (20,):
            error = relative_error(converted(model[:1], x, opset, folder)[0](x)[0], model[0](x))
            run, size = converted(model, x, opset, folder)
            row(name, str(opset), size, error, milliseconds(run, x), milliseconds(model, x))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
