"""ONNX models with a fault, which `verify` must find."""

import io

import onnx
from onnx import numpy_helper


def as_file(model):
    return io.BytesIO(model.SerializeToString())


def altered(model, name, element=0, by=0.5):
    """A copy in which one element of an initializer is off."""
    model = onnx.load_from_string(model.SerializeToString())
    (tensor,) = [each for each in model.graph.initializer if each.name == name]
    array = numpy_helper.to_array(tensor).copy()
    array.flat[element] += by
    tensor.CopyFrom(numpy_helper.from_array(array, name))
    return model


def with_frozen_state(model, name):
    """A copy that gives back a piece of state as it came."""
    model = onnx.load_from_string(model.SerializeToString())
    for names in (each for node in model.graph.node for each in (node.input, node.output)):
        names[:] = ["unused" if each == f"{name}.next" else each for each in names]
    model.graph.node.append(onnx.helper.make_node("Identity", [name], [f"{name}.next"]))
    return model
