"""Size, error and CPU time of four 1024x1024 linear layers that torchao has quantized.

The error is that of one layer, as the largest difference from PyTorch over the largest result.
"""

import io
import time
from functools import partial

import numpy as np
import onnxruntime
import torch
import torchao.quantization as ao

import torchdown

GROUPS = torch.int4, ao.PerGroup(32)
CONFIGS = {
    "float": None,
    "Int8WeightOnly": ao.Int8WeightOnlyConfig(),
    "Int8DynamicActivationInt8Weight": ao.Int8DynamicActivationInt8WeightConfig(),
    "IntxWeightOnly": ao.IntxWeightOnlyConfig(*GROUPS),
    "Int8DynamicActivationIntxWeight": ao.Int8DynamicActivationIntxWeightConfig(*GROUPS),
}


def converted(model, x, opset):
    saved, output = io.BytesIO(), io.BytesIO()
    torch.export.save(torch.export.export(model, (x,)), saved)
    torchdown.convert(io.BytesIO(saved.getvalue()), output, opset=opset)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(output.getvalue(), options)
    return partial(session.run, None, {session.get_inputs()[0].name: x.numpy()}), len(output.getvalue())


def milliseconds(run):
    def once():
        start = time.process_time()
        run()
        return time.process_time() - start

    return min(once() for _ in range(20)) * 1000


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    print("| Config | Opset | MB | Error | ms | PyTorch, ms |\n| --- | --- | --- | --- | --- | --- |")
    for name, config in CONFIGS.items():
        torch.manual_seed(0)
        model, x = (
            torch.nn.Sequential(*(torch.nn.Linear(1024, 1024) for _ in range(4))),
            torch.randn(16, 1024),
        )
        if config:
            ao.quantize_(model, config)
        for opset in (20, 21) if "Intx" in name else (20,):
            run, size = converted(model.eval(), x, opset)
            want = model[0](x).numpy()
            error = np.abs(converted(model[:1].eval(), x, opset)[0]()[0] - want).max() / np.abs(want).max()
            times = f"{milliseconds(run):.1f} | {milliseconds(partial(model, x)):.1f}"
            print(f"| {name} | {opset} | {size / 1e6:.1f} | {error:.0e} | {times} |")
