"""Compare torchdown with PyTorch: save a module, convert the file, and run both.

test_softmax = table(
    last_axis=case(lambda x: x.softmax(-1), f32(2, 3)),
    scalar=case(lambda x: x.softmax(0), f32()),
)
"""

import copy
import io
import warnings
from dataclasses import dataclass, field

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

import torchdown
from support.verified import run_verified

torch.set_num_threads(1)
onnxruntime.set_default_logger_severity(4)

TOLERANCES = {"float16": (4e-3, 4e-3), "float32": (1e-4, 1e-5), "float64": (1e-7, 1e-9)}
_RANDOM = torch.Generator().manual_seed(0)


def reseed():
    _RANDOM.manual_seed(0)
    torch.manual_seed(0)


def f32(*shape):
    return torch.randn(shape, generator=_RANDOM)


def i64(*shape, low=-9, high=10):
    return torch.randint(low, high, shape, generator=_RANDOM)


def bools(*shape):
    return i64(*shape, low=0, high=2).bool()


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *args):
        return self.function(*args)


def save(model, args=(), via="trace", dynamic_shapes=None):
    """The bytes of the archive. `model` is a module or a function; `via` is trace, script or export."""
    stream = io.BytesIO()
    if not isinstance(model, torch.nn.Module) and via != "script":
        model = Function(model).eval()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        args = copy.deepcopy(tuple(args))
        if via == "export":
            torch.export.save(torch.export.export(model, args, dynamic_shapes=dynamic_shapes), stream)
        elif via == "script":
            torch.jit.save(torch.jit.script(model), stream)
        else:
            torch.jit.save(torch.jit.trace(model, args, check_trace=False, strict=False), stream)
    return stream.getvalue()


def load(archive, via="trace"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        stream = io.BytesIO(archive)
        return torch.export.load(stream).module() if via == "export" else torch.jit.load(stream)


def leaves(value):
    """A result as a flat list of arrays, the way an ONNX graph returns it."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list):
        return [leaf for item in value for leaf in leaves(item)]
    if isinstance(value, torch.Tensor):
        return [value.numpy(force=True).copy()]
    return [] if value is None else [np.asarray(value)]


def specs_of(args, dims="static"):
    """`static` specs have the sizes; for each size but 1, `named` ones have a symbol and `unknown` a ?."""
    spell = {"static": str, "named": lambda size: f"n{size}", "unknown": lambda size: "?"}[dims]
    return [
        f"{array.dtype.name}[{','.join(spell(size) if size != 1 else '1' for size in array.shape)}]"
        for array in leaves(args)
    ]


def convert(archive, inputs=None, **options):
    """Convert the bytes of an archive, check the result, and return it as a ModelProto."""
    output = io.BytesIO()
    torchdown.save(run_verified(torchdown.load(io.BytesIO(archive), inputs, **options)), output)
    model = onnx.load_from_string(output.getvalue())
    onnx.checker.check_model(model, full_check=True)
    return model


def session(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def run(model, args):
    runner = session(model)
    names = [value.name for value in runner.get_inputs()]
    return leaves(runner.run(None, dict(zip(names, leaves(args), strict=True))))


def assert_same(got, want):
    assert [(a.dtype, a.shape) for a in got] == [(a.dtype, a.shape) for a in want]
    for actual, expected in zip(got, want):
        if expected.dtype.name in TOLERANCES:
            np.testing.assert_allclose(actual, expected, *TOLERANCES[expected.dtype.name])
        else:
            np.testing.assert_array_equal(actual, expected)


def op_types(model):
    """The operator of every node, those in subgraphs too."""
    graph = getattr(model, "graph", model)
    nested = [op_types(a.g) for node in graph.node for a in node.attribute if a.HasField("g")]
    return [node.op_type for node in graph.node] + [name for names in nested for name in names]


def check(model, *runs, inputs=None, via="trace", **options):
    """Save with the first run's arguments, convert once, and require PyTorch's results for every run."""
    archive = save(model, runs[0], via)
    return check_archive(archive, *runs, inputs=inputs, via=via, **options)


def check_archive(archive, *runs, inputs=None, via="trace", **options):
    converted = convert(archive, inputs or specs_of(runs[0]), **options)
    for args in runs:
        with torch.no_grad():
            want = leaves(load(archive, via)(*copy.deepcopy(args)))
        assert_same(run(converted, args), want)
    return converted


@dataclass
class Case:
    model: object
    args: tuple
    via: str = "trace"
    dims: tuple = ("static", "unknown")
    options: dict = field(default_factory=dict)


def case(model, *args, via="trace", dims=("static", "unknown"), **options):
    """One row of a table. It is converted once for each way in `dims` of spelling its sizes."""
    return Case(model, args, via, dims, options)


def table(**cases):
    """A test that checks each case."""

    @pytest.mark.parametrize("row", cases.values(), ids=list(cases))
    def test(row):
        archive = save(row.model, row.args, row.via)
        for dims in row.dims:
            check_archive(archive, row.args, inputs=specs_of(row.args, dims), via=row.via, **row.options)

    return test
