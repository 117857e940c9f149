"""An op points at the model's own line, and not at that of a decorator's wrapper."""

import importlib
import io
import runpy
import sys
import warnings

import pytest
import torch

import torchdown
from support.harness import f32, save
from torchdown.ir.scopes import source_of

PACKAGE = """
import functools
import torch

def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper

def timed(method):
    def measure(self, x):
        return method(self, x)
    return measure

def as_kernel(function):
    class Kernel(torch.nn.Module):
        def forward(self, *args, **kwargs):
            return function(*args, **kwargs)
    return Kernel()

class Layer(torch.nn.Module):
    def forward(self, x):
        return x.exp()
"""

MODEL = """
import torch
from wrappers import Layer, as_kernel, logged, timed

class Logged(torch.nn.Module):
    @logged
    def forward(self, x):
        return x.sin()

class Frozen(torch.nn.Module):
    @torch.no_grad()
    def forward(self, x):
        return x.cos()

class Scriptable(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.logged, self.frozen, self.layer = Logged(), Frozen(), Layer()

    def forward(self, x):
        return self.layer(self.frozen(self.logged(x)))

class Timed(torch.nn.Tanh):
    forward = timed(torch.nn.Tanh.forward)

def negated(function):
    def wrapper(x):
        return -function(x)
    return wrapper

erf = logged(torch.erf)
atan = negated(torch.atan)

class Wrapped(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.timed, self.kernel = Timed(), as_kernel(lambda x: x.abs())

    def forward(self, x):
        x = self.timed(x)
        x = erf(x)
        x = atan(x)
        return self.kernel(x)
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own_lines")
    (folder / "wrappers").mkdir()
    (folder / "wrappers/__init__.py").write_text(PACKAGE)
    (folder / "decorated.py").write_text(MODEL)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("decorated")
    del sys.modules["decorated"], sys.modules["wrappers"]


def places(archive):
    module = torchdown.run_passes(torchdown.load(archive, inputs=["f32[2]"]), "inline,specialize")
    return {
        op.name: source_of(op).rpartition(":")[::2] for op in module.walk() if op.name.startswith("aten.")
    }


def texts(archive):
    found = places(archive).items()
    sources = {"decorated.py": MODEL, "__init__.py": PACKAGE}
    return {op: sources[file.split("/")[-1]].split("\n")[int(line) - 1].strip() for op, (file, line) in found}


@pytest.mark.parametrize("via", ["trace", "script", "export"])
def test_a_decorated_forward_and_a_layer_of_another_package_keep_their_lines(model, via):
    archive = save(model.Scriptable().eval(), [f32(2)], via)
    assert texts(archive) == {
        "aten.sin": "return x.sin()",
        "aten.cos": "return x.cos()",
        "aten.exp": "return x.exp()",
    }


def test_a_scripted_function_alone_in_its_file_is_named_after_its_module(model):
    alone = type("Alone", (model.Logged,), {"__module__": "layers.alone"})
    assert places(save(alone().eval(), via="script"))["aten.sin"] == ("layers/alone.py", "8")


def test_a_decorated_function_of_the_main_script(model):
    names = runpy.run_path(model.__file__, run_name="__main__")
    assert places(save(names["Scriptable"]().eval(), via="script"))["aten.sin"] == (model.__file__, "8")


@pytest.mark.parametrize("via", ["trace", "export"])
def test_a_wrapper_of_another_file_gives_way_to_the_line_that_calls_it(model, via):
    found = texts(save(model.Wrapped().eval(), [f32(2)], via))
    assert (found["aten.tanh"], found["aten.erf"]) == ("x = self.timed(x)", "x = erf(x)")
    # A trace sees the wrapped functions too. An export records only those named forward.
    assert found["aten.neg"] == {"trace": "return -function(x)", "export": "x = atan(x)"}[via]
    assert ("lambda x: x.abs()" if via == "trace" else "return self.kernel(x)") in found["aten.abs"]


class Rows(torch.nn.Module):
    def forward(self, x):
        return x.view(x.size(0), 3, 1)


def test_a_size_that_pytorch_reads_itself_does_not_point_into_pytorch():
    sizes = ({0: torch.export.Dim("n")},)
    module = torchdown.load(save(Rows(), [f32(2, 3)], "export", sizes))
    found = {op.name: source_of(op).partition(":")[0] for op in module.walk() if op.name.startswith("aten.")}
    assert found == {"aten.size.int": "", "aten.view": __file__}


def test_wrappers_in_a_strict_export(model):
    with warnings.catch_warnings(action="ignore"):
        program = torch.export.export(model.Wrapped().eval(), (f32(2),), strict=True)
    torch.export.save(program, stream := io.BytesIO())
    found = texts(stream.getvalue())
    assert (found["aten.tanh"], found["aten.erf"]) == ("x = self.timed(x)", "x = erf(x)")
