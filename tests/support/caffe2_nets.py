"""Caffe2 nets for tests: build one, convert it, and run the result in ONNX Runtime."""

import io
from pathlib import Path

import numpy as np
import onnx

import torchdown
from support.onnx_graphs import run
from support.verified import run_verified
from torchdown.dialects.caffe2 import netdef
from torchdown.ir.weights import Source
from torchdown.support.dtypes import DType

FILLS = {"float32": "", "float64": "Double", "int32": "Int", "int64": "Int64", "bool": "Bool"}


def op(op_type, inputs="", outputs="", /, **arguments):
    """`op("FC", "x w b", "y", axis=1)`. An argument that is a NetDef, or a list of ops, is a subnet."""
    proto = netdef.new_message("OperatorDef")
    proto.type = op_type.encode()
    proto.input.extend(inputs.encode().split())
    proto.output.extend(outputs.encode().split())
    for name, value in arguments.items():
        argument = proto.arg.add(name=name.encode())
        if name.endswith("net"):
            argument.n.CopyFrom(net(value) if isinstance(value, list) else value)
        elif isinstance(value, list):
            kind = type(value[0]) if value else int
            field = {float: "floats", str: "strings"}.get(kind, "ints")
            getattr(argument, field).extend(x.encode() if kind is str else kind(x) + 0 for x in value)
        elif isinstance(value, str):
            argument.s = value.encode()
        else:
            setattr(argument, "f" if isinstance(value, float) else "i", value + 0)
    return proto


def net(ops, inputs="", outputs=""):
    proto = netdef.new_message("NetDef")
    proto.op.extend(ops)
    proto.external_input.extend(inputs.encode().split())
    proto.external_output.extend(outputs.encode().split())
    return proto


def fill(name, array):
    op_type = f"GivenTensor{FILLS[array.dtype.name]}Fill"
    return op(op_type, "", name, shape=list(array.shape), values=array.reshape(-1).tolist())


def source(proto, name="net.pb"):
    return Source(Path(name), proto if isinstance(proto, bytes) else proto.SerializeToString())


def spec(name, array, symbolic=False):
    """With `symbolic`, equal sizes above 1 share a symbol."""
    dims = [f"n{size}" if symbolic and size > 1 else str(size) for size in array.shape]
    return f"{name}:{DType.from_numpy(array.dtype)}[{','.join(dims)}]"


def convert(predict, inputs=(), init=None, **options):
    output = io.BytesIO()
    init_net = None if init in (None, net([])) else source(init, "init.pb")
    module = torchdown.load(source(predict), list(inputs), init_net=init_net, **options)
    torchdown.save(run_verified(module), output)
    model = onnx.load_from_string(output.getvalue())
    onnx.checker.check_model(model, full_check=True)
    return model


def outputs_of(predict, init=None, remove_ops=None, **feeds):
    arrays = {name: np.asarray(value) for name, value in feeds.items()}
    model = convert(predict, [spec(*item) for item in arrays.items()], init, remove_ops=remove_ops)
    return run(model, *arrays.values())
