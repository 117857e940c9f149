"""Small ONNX models and IR texts for the tests of the reader, the writer and the commands."""

import io

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

import torchdown


def parse(text, opset=20, **weights):
    """A model from ONNX's text syntax, with `weights` as further initializers."""
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1, "com.microsoft" : 1]>'
    model = onnx.parser.parse_model(header + text)
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
    return model


def weighted(seed=0, size=160):
    weight = np.random.default_rng(seed).standard_normal((size, size), np.float32)
    return parse(f"net (float[n,{size}] x) => (float[n,{size}] y) {{ y = MatMul(x, w) }}", w=weight)


def saved(model, path, **options):
    onnx.save(model, path, **options)
    return path


def load(model, *args, **options):
    content = model.encode() if isinstance(model, str) else model.SerializeToString()
    return torchdown.load(io.BytesIO(content), *args, **options)


def to_bytes(module, **options):
    torchdown.save(module, output := io.BytesIO(), **options)
    return output.getvalue()


def to_model(module, **options):
    model = onnx.load_from_string(to_bytes(module, **options))
    onnx.checker.check_model(model, full_check=True)
    return model


def run(model, **feeds):
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else str(model)
    return onnxruntime.InferenceSession(source, providers=["CPUExecutionProvider"]).run(None, feeds)


def names(items):
    return [item.name for item in items]


def dims(port):
    return [
        dim.dim_param or (dim.dim_value if dim.HasField("dim_value") else None)
        for dim in port.type.tensor_type.shape.dim
    ]
