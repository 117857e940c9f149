"""The runtimes that `--target` names. Each keeps ONNX Runtime's repairs, so that the file runs there too."""

from xdsl.dialects.builtin import ModuleOp

from ..ir import program
from .onnxruntime import CPU
from .others.opencv import OPENCV
from .others.openvino import OPENVINO
from .others.tract import TRACT
from .target import Target

TARGETS = {"onnxruntime": CPU, "openvino": OPENVINO, "opencv": OPENCV, "tract": TRACT}


def target_of(module: ModuleOp) -> Target:
    return TARGETS[program.target(program.get(module, program.TARGET, "onnxruntime"))]
