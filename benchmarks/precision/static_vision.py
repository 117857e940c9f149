"""Statically quantized torchvision models beside their float forms: size, CPU time and distance from PyTorch.

    python benchmarks/precision/static_vision.py save FOLDER    # needs torchvision
    python benchmarks/precision/static_vision.py measure FOLDER

The weights are random, with statistics and ranges from random images. Distances are in steps of the result.
"""

import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch.ao import quantization

MODELS = ("resnet18", "mobilenet_v2", "mobilenet_v3_large", "shufflenet_v2_x0_5", "googlenet", "inception_v3")
SHAPE = (1, 3, 224, 224)


def save(name, folder):
    from torchvision.models import quantization as models

    options = {"init_weights": False, "aux_logits": False} if name in ("googlenet", "inception_v3") else {}
    model, images = getattr(models, name)(**options), torch.randn(4, *SHAPE[1:])
    for norm in (each for each in model.modules() if isinstance(each, torch.nn.BatchNorm2d)):
        norm.momentum = None
    model.train()(images)
    torch.jit.trace(model.eval(), images[:1], check_trace=False).save(folder / f"{name}.float.pt")
    model.fuse_model(is_qat=False)
    observer = quantization.MinMaxObserver.with_args(reduce_range=True)
    model.qconfig = quantization.get_default_qconfig("x86")._replace(activation=observer)
    quantization.prepare(model, inplace=True)(images)
    torch.jit.trace(quantization.convert(model), images[:1], check_trace=False).save(
        folder / f"{name}.int8.pt"
    )


def converted(archive, image):
    """The result, the megabytes, the least CPU time in ms, and the kernels that ONNX Runtime runs."""
    import onnx
    import onnxruntime

    import torchdown

    onnxruntime.set_default_logger_severity(3)
    torchdown.convert(archive, file := archive.with_suffix(".onnx"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.optimized_model_filepath = 1, str(archive.with_suffix(".run.onnx"))
    session, times = onnxruntime.InferenceSession(file, options), []
    for _ in range(10):
        start = time.process_time()
        (result,) = session.run(None, {session.get_inputs()[0].name: image.numpy()})
        times.append(time.process_time() - start)
    kernels = Counter(node.op_type for node in onnx.load(options.optimized_model_filepath).graph.node)
    return result, file.stat().st_size / 1e6, min(times) * 1e3, kernels


def in_pytorch(archive, image, engine):
    torch.backends.quantized.engine = engine
    return torch.jit.load(archive)(image).numpy()


def measure(name, folder):
    image, archive = torch.randn(SHAPE), folder / f"{name}.int8.pt"
    _, float_size, float_time, _ = converted(folder / f"{name}.float.pt", image)
    result, size, milliseconds, kernels = converted(archive, image)
    want, other = (in_pytorch(archive, image, engine) for engine in ("x86", "qnnpack"))
    step, pairs = np.diff(np.unique(want)).min(), ((result, want), (result, other), (other, want))
    to_x86, to_qnnpack, between = (np.abs(a - b).mean() / step for a, b in pairs)
    print(
        f"{name}: {float_size:.1f} -> {size:.1f} MB, {float_time:.1f} -> {milliseconds:.1f} ms, "
        f"{to_x86:.1f} steps from x86 and {to_qnnpack:.1f} from qnnpack, which are {between:.1f} apart, "
        f"{kernels['QLinearConv']} integer and "
        f"{kernels['Conv'] + kernels['FusedConv']} float convolutions, "
        f"{kernels['DequantizeLinear']} DequantizeLinear"
    )


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("save", "measure"):
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    Path(sys.argv[2]).mkdir(exist_ok=True)
    for model_name in MODELS:
        torch.manual_seed(0)
        (save if sys.argv[1] == "save" else measure)(model_name, Path(sys.argv[2]))
